"""Compare the fields of two types: which there are, how often they occur, and in what order."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from wsdlhunter.wsdl.diff.values import compare_constraint
from wsdlhunter.wsdl.diff.verdicts import (
    DIFFERENT,
    DOUBTFUL,
    EXTENDED,
    NARROWER,
    WIDER,
    Finding,
    Verdict,
    changed,
    match,
    shown,
)
from wsdlhunter.wsdl.schema.fields import Field, Group, Type
from wsdlhunter.wsdl.xml.namespaces import WELL_KNOWN

Child = tuple[str, Type, Type]
"""A step of the path, and the old and new types that lie beyond it."""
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


def compare_content(old: Type, new: Type, children: list[Child]) -> Iterator[Finding]:
    """Yield what differs at this level, and add to `children` the types to compare next."""
    pairs, removed, added = match(
        _slots(old),
        _slots(new),
        lambda slot: (step(slot.field), slot.field.namespace),
        lambda slot: step(slot.field),
    )
    kept_old = {slot.place[:n] for slot, _ in pairs for n in range(len(slot.place))}
    kept_new = {slot.place[:n] for _, slot in pairs for n in range(len(slot.place))}
    for slot in removed:
        required = _is_required(slot, kept_old)
        description = f"{_noun(slot.field, required)} removed"
        yield Finding(DIFFERENT if required else _LOST_OPTIONAL, description, step(slot.field))
    for slot in added:
        required = _is_required(slot, kept_new)
        description = f"{_noun(slot.field, required)} added"
        yield Finding(_GAINED_REQUIRED if required else EXTENDED, description, step(slot.field))
    for before, after in pairs:
        yield from _occurrences(before, after)
        yield from compare_field(before.field, after.field, step(before.field), children)
    elements = sorted((pair for pair in pairs if pair[0].place), key=lambda pair: pair[0].place)
    yield from _choices(elements)
    yield from _order(elements)


def compare_field(old: Field, new: Field, at: str, children: list[Child]) -> Iterator[Finding]:
    if old.namespace != new.namespace:
        if old.namespace and new.namespace:
            description = changed("namespace", old.namespace, new.namespace)
        else:
            description = f"{old.kind} is now {'qualified' if new.namespace else 'unqualified'}"
        yield Finding(DIFFERENT, description, at, sweeping=True)
    elif old.namespace in WELL_KNOWN:
        return
    if old.nillable != new.nillable:
        # A client that copes with an absent field is likely to cope with a nil one.
        wider = WIDER if old.min_occurs else EXTENDED
        description = "may now be nil" if new.nillable else "may no longer be nil"
        yield Finding(wider if new.nillable else NARROWER, description, at)
    if old.abstract != new.abstract:
        yield abstractness("element", new.abstract, at)
    if old.fixed != new.fixed:
        verdict = compare_constraint(old.fixed, new.fixed)
        yield Finding(verdict, changed("fixed value", old.fixed, new.fixed), at)
    if old.default != new.default:
        yield Finding(DOUBTFUL, changed("default", old.default, new.default), at)
    children.append((at, old.type, new.type))
    if old.substitutes or new.substitutes:
        pairs, removed, added = match(old.substitutes, new.substitutes, step)
        for field in removed:
            yield Finding(NARROWER, f"substitute {shown(field.name)} removed", at)
        for field in added:
            yield Finding(EXTENDED, f"substitute {shown(field.name)} added", at)
        for before, after in pairs:
            yield from compare_field(before, after, step(before), children)


def abstractness(noun: str, abstract: bool, at: str = "") -> Finding:
    if abstract:
        return Finding(NARROWER, f"{noun} is now abstract", at)
    return Finding(EXTENDED, f"{noun} is no longer abstract", at)


def step(field: Field) -> str:
    return f"@{field.name}" if field.kind == "attribute" else field.name


def _slots(type_: Type) -> list[Slot]:
    slots = [Slot(field, field.min_occurs) for field in type_.attributes]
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
