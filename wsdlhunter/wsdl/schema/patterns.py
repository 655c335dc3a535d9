"""Parse the regular expressions of XML Schema (Part 2, appendix F), which are not Python's."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

Ranges = tuple[tuple[int, int], ...]
"""Of code points: inclusive, sorted and apart."""


class PatternError(ValueError):
    """A pattern is malformed, or too large to work with."""


@dataclass(frozen=True, slots=True)
class Chars:
    ranges: Ranges


@dataclass(frozen=True, slots=True)
class Sequence:
    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Choice:
    options: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    item: Node
    low: int
    high: int | None


Node = Chars | Sequence | Choice | Repeat

XML_CHARACTERS: Ranges = ((9, 10), (13, 13), (0x20, 0xD7FF), (0xE000, 0xFFFD), (0x10000, 0x10FFFF))

_MAX_LENGTH = 20_000
_MAX_NESTING = 40
_QUANTIFIER = re.compile(r"[?*+]|\{([0-9]{1,10})(,?)([0-9]{0,10})\}")
_PROPERTY = re.compile(r"\{([\w-]+)\}")
_QUANTIFIERS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_NAME_START = (
    ":A-Z_a-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d\u2070-\u218f"
    "\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufffd\U00010000-\U000effff"
)
_CLASSES = {
    "s": r"[ \t\n\r]",
    "d": r"\p{Nd}",
    "w": r"[^\p{P}\p{Z}\p{C}]",
    "i": f"[{_NAME_START}]",
    "c": f"[{_NAME_START}.0-9\xb7\u0300-\u036f\u203f\u2040-]",
}


@lru_cache(maxsize=512)
def parse(pattern: str) -> Node:
    if len(pattern) > _MAX_LENGTH:
        raise PatternError("the pattern is too long")
    parser = _Parser(pattern)
    node = parser.choice(0)
    if parser.peek():
        raise PatternError("the pattern has an unmatched )")
    return node


def joined(ranges: Iterable[tuple[int, int]]) -> Ranges:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return tuple(merged)


def _without(ranges: Ranges, excluded: Ranges) -> Ranges:
    return _complement(joined(_complement(ranges) + excluded))


def _complement(ranges: Ranges) -> Ranges:
    starts = [0, *(high + 1 for _, high in ranges)]
    ends = [*(low - 1 for low, _ in ranges), 0x10FFFF]
    return tuple((low, high) for low, high in zip(starts, ends, strict=True) if low <= high)


@lru_cache(maxsize=256)
def _property(name: str) -> Ranges:
    """A Unicode category such as `Lu`, or a block such as `IsGreek`."""
    from elementpath.regex import RegexError, unicode_subset  # Slow to import, and seldom needed.

    try:
        points = unicode_subset(name).codepoints
    except RegexError as error:
        raise PatternError(f"{name} is no Unicode category or block") from error
    return joined((p, p) if isinstance(p, int) else (p[0], p[1] - 1) for p in points)


@lru_cache
def _named_class(letter: str) -> Ranges:
    if letter.isupper():
        return _without(XML_CHARACTERS, _named_class(letter.lower()))
    return _Parser(_CLASSES[letter]).characters()


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0

    def peek(self, count: int = 1) -> str:
        return self._text[self._at : self._at + count]

    def _take(self, expected: str) -> bool:
        found = self._text.startswith(expected, self._at)
        self._at += len(expected) * found
        return found

    def _next(self) -> str:
        if not (character := self.peek()):
            raise PatternError("the pattern ends too soon")
        self._at += 1
        return character

    def choice(self, depth: int) -> Node:
        if depth > _MAX_NESTING:
            raise PatternError("the pattern is nested too deeply")
        options: list[Node] = []
        while not options or self._take("|"):
            items = []
            while self.peek() not in ("", "|", ")"):
                items.append(self._piece(depth))
            options.append(items[0] if len(items) == 1 else Sequence(tuple(items)))
        return options[0] if len(options) == 1 else Choice(tuple(options))

    def _piece(self, depth: int) -> Node:
        if self._take("("):
            atom = self.choice(depth + 1)
            self._next()
        elif self.peek() in _QUANTIFIERS:
            raise PatternError(f"the pattern has a {self.peek()} that repeats nothing")
        else:
            atom = Chars(self.characters())
        if not (found := _QUANTIFIER.match(self._text, self._at)):
            return atom
        self._at = found.end()
        if found[0] in _QUANTIFIERS:
            return Repeat(atom, *_QUANTIFIERS[found[0]])
        low, comma, high = found.groups()
        if high and int(high) < int(low):
            raise PatternError(f"the pattern's {found[0]} counts backwards")
        return Repeat(atom, int(low), int(high) if high else None if comma else int(low))

    def characters(self) -> Ranges:
        if self._take("."):
            return _without(XML_CHARACTERS, ((10, 10), (13, 13)))
        return self._class(0) if self._take("[") else self._member()

    def _class(self, depth: int) -> Ranges:
        negated = self._take("^")
        members: list[tuple[int, int]] = []
        excluded: Ranges = ()
        while not self._take("]"):
            if members and depth < _MAX_NESTING and self._take("-["):
                excluded = self._class(depth + 1)
                continue
            member = self._member()
            single = len(member) == 1 and member[0][0] == member[0][1]
            if single and self.peek(2) not in ("-]", "-[") and self._take("-"):
                last = self._member()
                if len(last) != 1 or last[0][0] < member[0][0]:
                    raise PatternError("the pattern has a range with no proper end")
                member = ((member[0][0], last[0][1]),)
            members += member
        ranges = _without(XML_CHARACTERS, joined(members)) if negated else joined(members)
        return _without(ranges, excluded) if excluded else ranges

    def _member(self) -> Ranges:
        character = self._next()
        if character == "\\":
            character = self._next()
            if character.lower() in _CLASSES:
                return _named_class(character)
            if character in "pP" and (found := _PROPERTY.match(self._text, self._at)):
                self._at = found.end()
                ranges = _property(found[1])
                return ranges if character == "p" else _without(XML_CHARACTERS, ranges)
            if character.isalnum() and character not in _CONTROLS:
                raise PatternError(f"\\{character} means nothing in XML Schema")
            character = _CONTROLS.get(character, character)
        return ((ord(character), ord(character)),)
