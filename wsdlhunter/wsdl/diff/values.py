"""Compare the text that two types allow."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from wsdlhunter.wsdl.diff.verdicts import (
    DIFFERENT,
    EXTENDED,
    NARROWER,
    WIDER,
    Finding,
    Verdict,
    changed,
    listed,
)
from wsdlhunter.wsdl.schema.fields import Type
from wsdlhunter.wsdl.schema.simple_types import INTEGER_RANGES

_EXACT_INTEGERS = {"float": 2**24, "double": 2**53, "decimal": float("inf")}
_PARENTS = {
    "float": "double",
    "dateTimeStamp": "dateTime",
    "dayTimeDuration": "duration",
    "yearMonthDuration": "duration",
    **dict.fromkeys(("ID", "IDREF", "ENTITY"), "NCName"),
    **dict.fromkeys(("language", "NCName"), "Name"),
    "Name": "NMTOKEN",
    "NMTOKEN": "token",
    "token": "normalizedString",
    "normalizedString": "string",
}
# A string can hold their spelling, but then it no longer means the same.
_ENCODED_TEXT = ("base64Binary", "hexBinary", "QName")


def compare_values(old: Type, new: Type, encoded: bool) -> Iterator[Finding]:
    if old.builtin != new.builtin:
        wider, narrower = _holds(new.builtin, old.builtin), _holds(old.builtin, new.builtin)
        # SOAP encoding names each value's type, and a receiver refuses text for a number.
        if wider == narrower or (encoded and "string" in (old.builtin, new.builtin)):
            yield Finding(DIFFERENT, changed("type", old.builtin, new.builtin))
            return
        verdict, verb = (WIDER, "widened") if wider else (NARROWER, "narrowed")
        yield Finding(verdict, f"type {verb} from {old.builtin} to {new.builtin}")
    yield from _enumerations(old.enumeration, new.enumeration)
    before, after = dict(old.facets), dict(new.facets)
    for facet in sorted(before.keys() | after.keys()):
        if verdict_of_facet := _facet(facet, before.get(facet), after.get(facet)):
            yield Finding(verdict_of_facet, changed(facet, before.get(facet), after.get(facet)))


def compare_constraint(old: str | None, new: str | None) -> Verdict:
    """Judge a constraint that has no order, such as a pattern or a fixed value."""
    return NARROWER if old is None else WIDER if new is None else DIFFERENT


def _holds(wide: str, narrow: str) -> bool:
    """Is every value of the built-in type `narrow` also one of `wide`?"""
    if not narrow or wide == "anySimpleType":
        return bool(narrow)
    if wide == "string":
        return narrow not in _ENCODED_TEXT
    if span := INTEGER_RANGES.get(narrow):
        most = _EXACT_INTEGERS.get(wide, 0)
        low, high = INTEGER_RANGES.get(wide, (-most, most))
        return low <= span[0] and span[1] <= high
    while narrow and narrow != wide:
        narrow = _PARENTS.get(narrow, "")
    return bool(narrow)


def _enumerations(old: tuple[str, ...], new: tuple[str, ...]) -> Iterator[Finding]:
    if old and new:
        for verdict, verb, values in (
            (NARROWER, "removed", sorted({*old} - {*new})),
            (EXTENDED, "added", sorted({*new} - {*old})),
        ):
            if values:
                noun = "value" if len(values) == 1 else "values"
                yield Finding(verdict, f"enumeration {noun} {listed(values)} {verb}")
    elif new:
        yield Finding(NARROWER, f"values limited to {listed(list(new))}")
    elif old:
        yield Finding(EXTENDED, "values no longer limited to an enumeration")


def _facet(facet: str, old: str | None, new: str | None) -> Verdict | None:
    if old == new:
        return None
    if old is None or new is None or facet in ("pattern", "length"):
        return compare_constraint(old, new)
    try:
        if Decimal(old) == Decimal(new):
            return None
        grew = Decimal(new) > Decimal(old)
    except InvalidOperation:
        grew = new > old  # Dates and times sort as text.
    return NARROWER if grew == facet.startswith("min") else WIDER
