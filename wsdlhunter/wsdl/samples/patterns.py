"""Make up text that matches a pattern of XML Schema, whose dialect Python's `re` cannot read.

The pattern is never run, so no pattern can make this slow.
"""

import re
import string
import unicodedata
from collections.abc import Callable
from functools import lru_cache

_MAX_PATTERN = 4000
_MAX_TEXT = 2000
_MAX_NESTING = 40

_ESCAPE = r"\\[pP]\{[\w-]*+\}|\\."
_TOKEN = re.compile(
    rf"(\[(?:{_ESCAPE}|-\[(?:\\.|[^\]\\])*+\]|[^\]\\])*+\]|{_ESCAPE}|.)"
    r"([?*+]|\{\d{1,6}(?:,\d{0,6})?\})?",
    re.DOTALL,
)
_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-(\\.|[^\\]))?", re.DOTALL)
_CANDIDATES = "A1a" + string.ascii_letters + string.digits + "_-.: " + string.punctuation
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_CLASSES: dict[str, Callable[[str], bool]] = {
    "d": str.isdecimal,
    "s": str.isspace,
    "w": lambda c: unicodedata.category(c)[0] not in "PZC",
    "i": lambda c: c.isalpha() or c in "_:",
    "c": lambda c: c.isalnum() or c in "_:.-",
}
_QUANTIFIERS = {"": (1, 1), "?": (0, 1), "*": (0, _MAX_TEXT), "+": (1, _MAX_TEXT)}


def matching(pattern: str, length: int) -> str:
    """Return a match of the first alternative, stretched towards `length` if it can be."""
    tokens = _TOKEN.findall(pattern[:_MAX_PATTERN])
    shortest = _spell(tokens, 0)
    return _spell(tokens, length - len(shortest)) if len(shortest) < length else shortest


def _spell(tokens: list[tuple[str, str]], spare: int) -> str:
    """`spare` is how many more characters are wanted than the pattern demands."""
    text, done = "", False  # Of the innermost group, which is done once its first branch has ended.
    outer: list[tuple[str, bool, int]] = []
    for atom, quantifier in tokens:
        low, high = _repeats(quantifier)
        if atom == "(" and len(outer) < _MAX_NESTING:
            outer.append((text, done, spare))
            text = ""
            continue
        if atom == "|":
            done |= bool(text)  # An empty branch makes a poor example.
            continue
        if atom == ")" and outer:
            piece, (text, done, spare_before) = text, outer.pop()
            spare = spare if low else spare_before
        else:
            piece = _character(atom)
        if piece and not done:
            extra = max(0, min(high - low, -(-spare // len(piece))))
            spare -= extra * len(piece)
            text = (text + piece * min(low + extra, _MAX_TEXT // len(piece)))[:_MAX_TEXT]
    return text


def _repeats(quantifier: str) -> tuple[int, int]:
    if quantifier in _QUANTIFIERS:
        return _QUANTIFIERS[quantifier]
    low, comma, high = quantifier[1:-1].partition(",")
    return int(low), int(high or (_MAX_TEXT if comma else low))


@lru_cache(maxsize=256)
def _character(atom: str) -> str:
    if len(atom) == 1:
        return "A" if atom == "." else atom
    body = atom[1:-1] if atom[0] == "[" else atom
    candidates = _CANDIDATES + body[:20] + "\n\r\t"
    return next((each for each in candidates if _allows(body, each)), "A")


def _allows(body: str, character: str) -> bool:
    """Is the character in the class whose text, without its brackets, is `body`?"""
    body, minus, excluded = body.partition("-[") if body.endswith("]") else (body, "", "")
    if minus and "-[" not in excluded and _allows(excluded[:-1], character):
        return False
    members = _MEMBER.findall(body.removeprefix("^"))
    return any(_is(first, last, character) for first, last in members) != body.startswith("^")


def _is(first: str, last: str, character: str) -> bool:
    letter = first[1:2]
    if letter in ("p", "P"):
        name = first[3:-1]
        within = name.startswith("Is") or unicodedata.category(character).startswith(name)
        return within == (letter == "p")
    if test := _CLASSES.get(letter.lower()):
        return test(character) == letter.islower()
    low = _CONTROLS.get(letter, first[-1])
    return low <= character <= (last[-1] if last else low)
