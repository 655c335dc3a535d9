"""Compare the fields of two types: which there are, how often they occur, and in what order."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from wsdlhunter.wsdl.diff.fields import Child, compare_field, step
from wsdlhunter.wsdl.diff.models import Runs, compare_models
from wsdlhunter.wsdl.diff.verdicts import (
    DIFFERENT,
    DOUBTFUL,
    EXTENDED,
    NARROWER,
    SAME,
    WIDER,
    Finding,
    Verdict,
    changed,
    match,
    shown,
)
from wsdlhunter.wsdl.schema.automata import Budget
from wsdlhunter.wsdl.schema.fields import Field, Group, Type
from wsdlhunter.wsdl.schema.patterns import PatternError

Place = tuple[int, ...]
"""The position of a particle in each of the groups around it, outermost first."""

_GAINED_REQUIRED = Verdict("breaking", "warning")
_LOST_OPTIONAL = Verdict("breaking", "warning")
_MAX_PAIRWISE = 150
_BOTH_ORDERS = frozenset({True, False})


class Slot(NamedTuple):
    """A field at one place in a type."""

    field: Field
    """With the cardinality that it has in effect."""
    own_minimum: int
    place: Place = ()
    groups: tuple[Group, ...] = ()


def compare_content(
    old: Type, new: Type, children: list[Child], budget: Budget
) -> Iterator[Finding]:
    """Yield what differs at this level, and add to `children` the types to compare next."""
    olds, news = _slots(old), _slots(new)
    pairs, removed, added = match(
        olds,
        news,
        lambda slot: (_key(slot), slot.place),
        _key,
        lambda slot: step(slot.field),
    )
    elements = sorted((pair for pair in pairs if pair[0].place), key=lambda pair: pair[0].place)
    runs, doubts = None, []
    try:
        renamed = [(before.field, after.field) for before, after in elements]
        runs = compare_models(old.content, new.content, renamed, budget)
    except PatternError:
        doubts = [Finding(DOUBTFUL, "fields regrouped, in a way too large to be compared in full")]
    accepts_all = bool(runs and runs.exact and runs.lost is None)
    kept_old = {slot.place[:n] for slot, _ in pairs for n in range(len(slot.place))}
    kept_new = {slot.place[:n] for _, slot in pairs for n in range(len(slot.place))}
    # A name may stand at several places of a type, and is only gone when it has left them all.
    old_names, new_names = ({_key(slot): slot for slot in side} for side in (olds, news))
    again = [(slot, new_names[_key(slot)]) for slot in removed if _key(slot) in new_names]
    again += [(old_names[_key(slot)], slot) for slot in added if _key(slot) in old_names]
    found = []
    for slot in (slot for slot in removed if _key(slot) not in new_names or not runs):
        required = _is_required(slot, kept_old)
        verdict = DIFFERENT if required else _LOST_OPTIONAL
        description = f"{_noun(slot.field, required)} removed"
        if accepts_all if slot.place else _admits([new.any_attribute], slot.field):
            verdict = verdict._replace(request="warning")
            description += ", though a wildcard admits it"
        found.append(Finding(verdict, description, step(slot.field)))
    wildcards = [slot.field for slot in olds if slot.field.wildcard]
    for slot in (slot for slot in added if _key(slot) not in old_names or not runs):
        required = _is_required(slot, kept_new) and not (slot.place and accepts_all)
        verdict = _GAINED_REQUIRED if required else EXTENDED
        description = f"{_noun(slot.field, required)} added"
        if not required and _admits(wildcards, slot.field):
            verdict = DOUBTFUL
            description += ", where a wildcard admitted any value"
        found.append(Finding(verdict, description, step(slot.field)))
    for before, after in pairs + again:
        if not before.place:
            found += _occurrences(before, after)
        found += compare_field(before.field, after.field, step(before.field), children)
    arranged = [finding for pair in elements for finding in _occurrences(*pair)]
    arranged += (*_choices(elements), *_order(elements))
    yield from found + doubts
    yield from _corrected(arranged, runs, found) if runs else arranged


def _corrected(arranged: list[Finding], runs: Runs, others: list[Finding]) -> list[Finding]:
    """Rules name a change well but judge nested groups badly, so the runs have the last word."""
    found = []
    for finding in arranged:
        request, response = finding.verdict
        if runs.exact:
            request = "compatible" if runs.lost is None else request
            response = "compatible" if runs.gained is None else response
        if (request, response) != SAME:
            found.append(finding._replace(verdict=Verdict(request, response)))
    for side, verdict, when, run, among_kept in (
        (0, NARROWER, "no longer", runs.lost, runs.lost_among_kept),
        (1, WIDER, "now", runs.gained, runs.gained_among_kept),
    ):
        if run is None or any(finding.verdict[side] == "breaking" for finding in found):
            continue
        # A field that came or went explains the runs that hold it, but no others.
        explained = ("breaking",) if verdict == NARROWER else ("breaking", "warning")
        if among_kept or not any(finding.verdict[side] in explained for finding in others):
            found.append(Finding(verdict, f"fields regrouped: {when} accepts {among_kept or run}"))
    if not (found or others) and runs.regrouped:
        found.append(Finding(SAME, "fields regrouped, which accepts the same messages"))
    return found


def _key(slot: Slot) -> tuple[str, object]:
    return step(slot.field), slot.field.wildcard or slot.field.namespace


def _admits(fields: Sequence[Field | None], field: Field) -> bool:
    """Is one of the fields a wildcard that takes this one without a declaration?"""
    wildcards = (
        each.wildcard for each in fields if each and each.wildcard and each.kind == field.kind
    )
    lenient = (each for each in wildcards if each.process != "strict")
    return not field.wildcard and any(each.allows(field.namespace) for each in lenient)


def _slots(type_: Type) -> list[Slot]:
    slots = [
        Slot(field, field.min_occurs) for field in (*type_.attributes, type_.any_attribute) if field
    ]
    if not type_.content:
        return slots
    placed = zip(type_.content.fields(), _places(type_.content, (), ()), strict=True)
    return [Slot(field, *where) for field, where in placed] + slots


def _places(
    group: Group, place: Place, around: tuple[Group, ...]
) -> Iterator[tuple[int, Place, tuple[Group, ...]]]:
    around = (*around, group)
    for position, particle in enumerate(group.particles):
        if isinstance(particle, Group):
            yield from _places(particle, (*place, position), around)
        else:
            yield particle.min_occurs, (*place, position), around


def _noun(field: Field, required: bool) -> str:
    noun = "wildcard" if field.name == "*" else "attribute" if step(field)[:1] == "@" else "field"
    return f"{'required' if required else 'optional'} {noun}"


def _is_required(slot: Slot, kept: set[Place]) -> bool:
    """Must it come with the fields that both versions have? `kept` holds their groups."""
    if not slot.own_minimum:
        return False
    for depth, group in reversed(list(enumerate(slot.groups))):
        if slot.place[:depth] in kept:
            return group.compositor != "choice"
        if group.may_be_empty:
            return False
    return True


def _occurrences(old: Slot, new: Slot) -> Iterator[Finding]:
    at = step(old.field)
    before, after = old.field.min_occurs, new.field.min_occurs
    # Within a choice or an optional group, a field may still be required of those who use it.
    if (
        before == after == 0
        and len(old.groups) == len(new.groups)
        and _nested(old)
        and _nested(new)
    ):
        before, after = old.own_minimum, new.own_minimum
    if before != after:
        description = changed("minOccurs", before, after)
        if not (before and after):
            description = "is now required" if after else "is now optional"
        yield Finding(NARROWER if after > before else WIDER, description, at)
    was, now = old.field.max_occurs, new.field.max_occurs
    if was != now:
        more = now is None or (was is not None and now > was)
        limits = changed("maxOccurs", was or "unbounded", now or "unbounded")
        description = f"allows {'more' if more else 'fewer'} repeats: {limits}"
        yield Finding(WIDER if more else NARROWER, description, at)


def _nested(slot: Slot) -> bool:
    if not slot.groups or slot.groups[-1].compositor == "choice":
        return False
    return any(group.compositor == "choice" or not group.min_occurs for group in slot.groups)


def _choices(pairs: Sequence[tuple[Slot, Slot]]) -> Iterator[Finding]:
    """Each branch of a choice is optional, whether or not one of them has to be there."""
    seen = set()
    for old, new in pairs:
        before, after = _choice(old), _choice(new)
        if before and after and (id(before), id(after)) not in seen:
            seen.add((id(before), id(after)))
            if before.may_be_empty != (optional := after.may_be_empty):
                state = "optional" if optional else "required"
                description = f"the choice that holds it is now {state}"
                yield Finding(WIDER if optional else NARROWER, description, step(old.field))


def _choice(slot: Slot) -> Group | None:
    return next((group for group in reversed(slot.groups) if group.compositor == "choice"), None)


def _order(pairs: Sequence[tuple[Slot, Slot]]) -> Iterator[Finding]:
    found: dict[Verdict, str] = {}
    # Neighbours are enough to show any change, unless groups are nested.
    nested = len(pairs) <= _MAX_PAIRWISE and any(len(s.place) > 1 for pair in pairs for s in pair)
    for first, second in combinations(pairs, 2) if nested else pairwise(pairs):
        before, after = _orders(first[0], second[0]), _orders(first[1], second[1])
        if before == after:
            continue
        one, other = shown(first[0].field.name), shown(second[0].field.name)
        if before < after:
            how = "in any order" if before else "together"
            found.setdefault(WIDER, f"{one} and {other} may now come {how}")
        elif after < before:
            how = "in any order" if after else "together"
            found.setdefault(NARROWER, f"{one} and {other} may no longer come {how}")
        else:
            found.setdefault(DIFFERENT, f"sequence reordered: {other} now comes before {one}")
    return (Finding(verdict, description) for verdict, description in found.items())


def _orders(first: Slot, second: Slot) -> frozenset[bool]:
    """Return the orders that two fields may come in; True is the order given."""
    depth = 0
    while first.place[depth] == second.place[depth]:
        depth += 1
    compositor = first.groups[depth].compositor
    if compositor == "sequence":
        return frozenset({first.place < second.place})
    repeats = any(group.max_occurs != 1 for group in first.groups[: depth + 1])
    return _BOTH_ORDERS if compositor == "all" or repeats else frozenset()
