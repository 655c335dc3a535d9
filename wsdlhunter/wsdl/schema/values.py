"""The text that a type accepts, in a form that does not depend on which facets spelled it."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from wsdlhunter.wsdl.schema.automata import matches
from wsdlhunter.wsdl.schema.fields import Type
from wsdlhunter.wsdl.schema.lexical import LEXICAL
from wsdlhunter.wsdl.schema.particles import number
from wsdlhunter.wsdl.schema.simple_types import INTEGER_RANGES, is_opaque

WHITE_SPACE = ("preserve", "replace", "collapse")
PRESERVE, REPLACE, COLLAPSE = range(3)

_FAMILIES = {
    **dict.fromkeys(("string", "normalizedString", "token", "language", "anyURI"), "string"),
    **dict.fromkeys(("Name", "NCName", "NMTOKEN", "ID", "IDREF", "ENTITY"), "string"),
    **dict.fromkeys(("anySimpleType", "anyAtomicType"), "string"),
    **dict.fromkeys(("decimal", *INTEGER_RANGES), "decimal"),
    **dict.fromkeys(("float", "double"), "double"),
    **dict.fromkeys(("duration", "dayTimeDuration", "yearMonthDuration"), "duration"),
    "dateTimeStamp": "dateTime",
}
_OWN_WHITE_SPACE = {
    **dict.fromkeys(("string", "anySimpleType", "anyAtomicType"), PRESERVE),
    "normalizedString": REPLACE,
}
_TIMES = "date dateTime time duration gYear gYearMonth gMonth gMonthDay gDay"
_LISTS = {"NMTOKENS": "NMTOKEN", "IDREFS": "IDREF", "ENTITIES": "ENTITY"}
_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,400}(?:\.[0-9]{0,400})?|\.[0-9]{1,400})")
_SPACES = str.maketrans("\t\n\r", "   ")
_MAX_DIGITS = 400
_MAX_NESTING = 8
_MAX_MEMBERS = 200


class Bound(NamedTuple):
    value: Any
    """A number, a date or a duration; the text itself if it could not be read."""
    exclusive: bool = False

    def within(self, outer: "Bound", upper: bool) -> bool:
        """Is what this bound admits admitted by `outer` too?"""
        one, other = (self.value, outer.value) if upper else (outer.value, self.value)
        # A time without a zone has no fixed place among those with one.
        if (getattr(one, "tzinfo", None) is None) != (getattr(other, "tzinfo", None) is None):
            return False
        with suppress(TypeError, OverflowError):
            if one == other:
                return self.exclusive or not outer.exclusive
            return not isinstance(one, str) and bool(one < other)
        return False


@dataclass(frozen=True, slots=True)
class ValueSet:
    """An atomic type or a list, with the facets of all its derivation steps."""

    builtin: str
    """`list`, a built-in type, or the full name of a type that is known by its name only."""
    white_space: int = COLLAPSE
    patterns: tuple[str, ...] = ()
    enumeration: tuple[str, ...] | None = None
    min_length: int = 0
    max_length: int | None = None
    lows: tuple[Bound, ...] = ()
    highs: tuple[Bound, ...] = ()
    digits: int | None = None
    fraction: int | None = None
    items: tuple["ValueSet", ...] = ()

    @property
    def family(self) -> str:
        """Types of one family have values that can be compared."""
        return _FAMILIES.get(self.builtin, self.builtin)

    def normalised(self, text: str) -> str:
        text = text.translate(_SPACES) if self.white_space else text
        return " ".join(filter(None, text.split(" "))) if self.white_space == COLLAPSE else text

    def value(self, text: str) -> Any:
        """Equal for two spellings of one value."""
        return _value(self.family, self.normalised(text))

    def accepts(self, text: str) -> bool:
        """Raise `PatternError` if a pattern cannot be run."""
        text = self.normalised(text)
        if self.builtin == "list":
            words = text.split()
            written = all(any(item.accepts(word) for item in self.items) for word in words)
        elif self.family in _TIMES.split() and isinstance(self.value(text), str):
            written = False
        else:
            lexical = LEXICAL.get(self.builtin)
            written = matches(lexical, text) if lexical else self.family == "string"
        return written and self.has_value(text) and all(matches(p, text) for p in self.patterns)

    def has_value(self, text: str) -> bool:
        """Apply the facets that look at a value and not at its spelling."""
        text = self.normalised(text)
        value, length = self.value(text), self._length(text)
        if length < self.min_length or (self.max_length is not None and length > self.max_length):
            return False
        if self.enumeration is not None and value not in _values(self.family, self.enumeration):
            return False
        if self.family == "decimal":
            whole, _, places = text.lstrip("+-0").partition(".")
            fraction = len(places.rstrip("0"))
            for count, most in ((fraction, self.fraction), (len(whole) + fraction, self.digits)):
                if most is not None and count > most:
                    return False
        point = Bound(value)
        above = all(point.within(low, False) for low in self.lows)
        return above and all(point.within(high, True) for high in self.highs)

    def _length(self, text: str) -> int:
        if self.builtin == "base64Binary":
            return len(text.replace(" ", "").rstrip("=")) * 3 // 4
        if self.builtin == "list":
            return len(text.split())
        return len(text) // 2 if self.builtin == "hexBinary" else len(text)


def value_sets(type_: Type) -> tuple[ValueSet, ...]:
    """Return one set, or one for each member of a union. A text must be in any of them."""
    return tuple(dict.fromkeys(_sets(type_, (), iter(range(_MAX_MEMBERS)))))


def _sets(type_: Type, around: tuple[Type, ...], room: Iterator[int]) -> list[ValueSet]:
    root = type_
    while root.base and root.builtin == "anySimpleType":
        root = root.base
    builtin = str(root.name) if is_opaque(root) else type_.builtin
    if type_ in around or len(around) > _MAX_NESTING or next(room, None) is None:
        return [ValueSet(f"{type_.name}, which has too many members")]
    members = [each for m in type_.members for each in _sets(m, (*around, type_), room)]
    if builtin == "list":
        members = [ValueSet("list", items=tuple(members))]
    elif builtin in _LISTS:
        members = [ValueSet("list", min_length=1, items=(ValueSet(_LISTS[builtin]),))]
    elif builtin != "union":
        members = [ValueSet(builtin, _OWN_WHITE_SPACE.get(builtin, COLLAPSE))]
    return [_restricted(each, type_) for each in members]


def _restricted(base: ValueSet, type_: Type) -> ValueSet:
    def given(*names: str) -> list[str]:
        return [text for name, text in type_.facets if name in names]

    levels = [WHITE_SPACE.index(text) for text in given("whiteSpace") if text in WHITE_SPACE]
    base = replace(base, white_space=max([base.white_space, *levels]))

    def counts(*names: str) -> list[int]:
        return [n for text in given(*names) if (n := number(text.lstrip("+"))) is not None]

    def least(own: int | None, *names: str) -> int | None:
        return min([*counts(*names), *([] if own is None else [own])], default=None)

    def bounds(side: str) -> tuple[Bound, ...]:
        return tuple(
            Bound(base.value(text), kind == "Exclusive")
            for kind in ("Inclusive", "Exclusive")
            for text in given(side + kind)
        )

    enumeration = base.enumeration
    if type_.enumeration:
        values = {base.normalised(text) for text in type_.enumeration}
        enumeration = tuple(sorted(values if enumeration is None else values & {*enumeration}))
    found = replace(
        base,
        patterns=tuple(sorted({*base.patterns, *type_.patterns})),
        enumeration=enumeration,
        min_length=max([base.min_length, *counts("length", "minLength")]),
        max_length=least(base.max_length, "length", "maxLength"),
        lows=base.lows + bounds("min"),
        highs=base.highs + bounds("max"),
        digits=least(base.digits, "totalDigits"),
        fraction=least(base.fraction, "fractionDigits"),
    )
    return _tightened(found) if found.family == "decimal" else found


def _tightened(values: ValueSet) -> ValueSet:
    """Fold a number's built-in range and its digits into one bound on each side."""
    if any(isinstance(bound.value, str) for bound in values.lows + values.highs):
        return values
    digits, fraction = values.digits, values.fraction
    low, high = INTEGER_RANGES.get(values.builtin, (-math.inf, math.inf))
    if values.builtin in INTEGER_RANGES:
        fraction = 0
    if digits is not None and digits <= _MAX_DIGITS:
        low, high = max(low, 1 - 10**digits), min(high, 10**digits - 1)
        fraction = digits if fraction is None else min(fraction, digits)
        digits = digits if fraction else None
    scale = 10**fraction if fraction is not None and fraction <= _MAX_DIGITS else 0

    def tightest(bounds: tuple[Bound, ...], limit: float, sign: int) -> tuple[Bound, ...]:
        """A lower bound is the upper one of the negated numbers."""
        found = [(sign * value, not exclusive) for value, exclusive in bounds]
        if abs(limit) != math.inf:
            found.append((sign * Fraction(limit), True))
        if not found:
            return ()
        value, inclusive = min(found)
        if scale:
            steps = math.floor(value * scale) if inclusive else math.ceil(value * scale) - 1
            value, inclusive = Fraction(steps, scale), True
        return (Bound(sign * value, not inclusive),)

    lows, highs = tightest(values.lows, low, -1), tightest(values.highs, high, 1)
    return replace(values, lows=lows, highs=highs, digits=digits, fraction=fraction)


@lru_cache(maxsize=64)
def _values(family: str, texts: tuple[str, ...]) -> frozenset[Any]:
    return frozenset(_value(family, text) for text in texts)


def _value(family: str, text: str) -> Any:
    if family == "decimal":
        return Fraction(text) if _DECIMAL.fullmatch(text) else text
    if family == "boolean":
        return {"1": "true", "0": "false"}.get(text, text)
    with suppress(ValueError, ArithmeticError):
        if family == "double" and text != "NaN":
            return float(text)
        if family in _TIMES.split():
            from elementpath.datatypes import builtin_atomic_types  # Slow to import.

            reader: Any = builtin_atomic_types[f"xs:{family}"]
            return reader.fromstring(text)
    return text.upper() if family == "hexBinary" else text
