"""Compare the text that two types allow, and say how they differ."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from wsdlhunter.wsdl.diff.inclusion import Inclusion
from wsdlhunter.wsdl.diff.verdicts import (
    DIFFERENT,
    DOUBTFUL,
    EXTENDED,
    NARROWER,
    SAME,
    Finding,
    changed,
    listed,
    shown,
    verdict_of,
)
from wsdlhunter.wsdl.schema.automata import Budget
from wsdlhunter.wsdl.schema.fields import Type
from wsdlhunter.wsdl.schema.patterns import PatternError
from wsdlhunter.wsdl.schema.values import ValueSet, value_sets


def compare_values(old: Type, new: Type, encoded: bool, budget: Budget) -> Iterator[Finding]:
    if _spelling(old) == _spelling(new) and not old.members:
        return
    before, after = value_sets(old), value_sets(new)
    if before == after:
        return
    # SOAP encoding names each value's type, and a receiver refuses text for a number.
    if encoded and (old.builtin == "string") != (new.builtin == "string"):
        yield Finding(DIFFERENT, changed("type", old.builtin, new.builtin))
        return
    inclusion = Inclusion(budget)
    lost, gained = inclusion.excess(before, after), inclusion.excess(after, before)
    # A client that knows a list of values is likely to have a case for one that it does not know.
    listed_before = _enumerated(before)
    if not _enumerated(after) <= listed_before:
        gained.more |= bool(gained.values)
        gained.values.clear()
    if gained.more and old.enumeration and not new.enumeration and old.builtin == new.builtin:
        yield Finding(EXTENDED, "values no longer limited to an enumeration")
        gained.more = False
        if not (lost.more or lost.values):
            return
    for verdict, verb, values in (
        (NARROWER, "removed", sorted({*lost.values})),
        (EXTENDED, "added", sorted({*gained.values})),
    ):
        if values:
            noun = "value" if len(values) == 1 else "values"
            yield Finding(verdict, f"enumeration {noun} {listed(values)} {verb}")
    if lost.more or gained.more:
        verb = "changed" if lost.more and gained.more else "narrowed" if lost.more else "widened"
        yield Finding(verdict_of(lost.more, gained.more), _differences(old, new, verb))
    elif (was := _reading(before)) and (now := _reading(after)) and was != now:
        yield Finding(DOUBTFUL, f"{_differences(old, new)}: the same text may mean something else")
    elif not (lost.values or gained.values):
        yield Finding(SAME, f"{_differences(old, new)}, which accepts the same values")


def same_value(type_: Type, one: str | None, other: str | None) -> bool:
    if one == other or one is None or other is None or not type_.builtin:
        return one == other
    return all(each.value(one) == each.value(other) for each in value_sets(type_))


def accepts_empty(type_: Type) -> bool:
    try:
        return not type_.builtin or any(each.accepts("") for each in value_sets(type_))
    except PatternError:
        return False


def _spelling(type_: Type) -> tuple[object, ...]:
    unknown = type_.base if type_.builtin == "anySimpleType" else None
    return type_.builtin, type_.enumeration, type_.facets, unknown


def _enumerated(sets: Sequence[ValueSet]) -> set[str]:
    """The families of the sets that list their values."""
    return {one.family for each in sets for one in (each, *each.items) if one.enumeration}


def _reading(sets: Sequence[ValueSet]) -> set[int]:
    """How free text is read. Two types may accept the same text, and only one of them trim it."""
    return {each.white_space for each in sets if each.family == "string" and not each.enumeration}


def _differences(old: Type, new: Type, verb: str = "changed") -> str:
    """Say what is written differently."""
    phrases = []
    if (before := _label(old)) != (after := _label(new)):
        phrases.append(f"type {verb} from {shown(before)} to {shown(after)}")
    if new.enumeration and not old.enumeration:
        phrases.append(f"values limited to {listed(list(new.enumeration))}")
    elif old.enumeration and not new.enumeration:
        phrases.append("values no longer limited to an enumeration")
    if bool(old.members) == bool(new.members):
        facets, others = _facets(old), _facets(new)
        for name in sorted(facets.keys() | others.keys()):
            if facets.get(name) != others.get(name):
                phrases.append(changed(name, facets.get(name), others.get(name)))
    return (
        "; ".join(phrases)
        or f"its values are {'written differently' if verb == 'changed' else verb}"
    )


def _facets(type_: Type) -> dict[str, str]:
    steps = groupby(type_.facets, itemgetter(0))
    return {name: " and ".join(value for _, value in facets) for name, facets in steps}


def _label(type_: Type, depth: int = 0) -> str:
    """Such as `int`, or `union(date, string maxLength 0)`."""
    label = type_.builtin or "unknown"
    if label == "anySimpleType" and type_.base and type_.base.name:
        label = type_.base.name.local
    if type_.members and depth < 2:
        label += f"({', '.join(_label(member, depth + 1) for member in type_.members[:8])})"
    if depth:
        label += "".join(f" {name} {shown(value)}" for name, value in type_.facets)
        label += f" one of {listed(list(type_.enumeration))}" if type_.enumeration else ""
    return label
