"""Compare two declarations of one field, apart from how often it occurs."""

from collections.abc import Iterator

from wsdlhunter.wsdl.diff.values import accepts_empty, same_value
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
    verdict_of,
)
from wsdlhunter.wsdl.schema.fields import Field, Type
from wsdlhunter.wsdl.schema.identities import Identity
from wsdlhunter.wsdl.schema.wildcards import PROCESSING, Wildcard
from wsdlhunter.wsdl.xml.namespaces import WELL_KNOWN

Child = tuple[str, Type, Type]
"""A step of the path, and the old and new types that lie beyond it."""


def compare_field(old: Field, new: Field, at: str, children: list[Child]) -> Iterator[Finding]:
    if old.wildcard and new.wildcard:
        yield from _wildcards(old.wildcard, new.wildcard, at)
        return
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
    if (old.fixed, old.default) != (new.fixed, new.default):
        yield from _given_values(old, new, at)
    if old.constraints or new.constraints:
        yield from _identities(old.constraints, new.constraints, at)
    if old.type.derived and new.type.derived:
        before, after = set(old.barred), set(new.barred)
        for kind in sorted(before ^ after):
            verdict, when = (NARROWER, "now") if kind in after else (EXTENDED, "no longer")
            yield Finding(verdict, f"subtypes by {kind} are {when} blocked", at)
    children.append((at, old.type, new.type))
    if old.substitutes or new.substitutes:
        pairs, removed, added = match(old.substitutes, new.substitutes, step)
        for field in removed:
            yield Finding(NARROWER, f"substitute {shown(field.name)} removed", at)
        for field in added:
            yield Finding(EXTENDED, f"substitute {shown(field.name)} added", at)
        for one, other in pairs:
            yield from compare_field(one, other, step(one), children)


def abstractness(noun: str, abstract: bool, at: str = "") -> Finding:
    if abstract:
        return Finding(NARROWER, f"{noun} is now abstract", at)
    return Finding(EXTENDED, f"{noun} is no longer abstract", at)


def step(field: Field) -> str:
    return f"@{field.name}" if field.kind == "attribute" else field.name


def _wildcards(old: Wildcard, new: Wildcard, at: str) -> Iterator[Finding]:
    lost, gained = not new.covers(old), not old.covers(new)
    if lost or gained:
        yield Finding(verdict_of(lost, gained), changed("wildcard's namespaces", old, new), at)
    if old.process != new.process:
        stricter = PROCESSING.index(new.process) > PROCESSING.index(old.process)
        description = changed("processContents", old.process, new.process)
        yield Finding(NARROWER if stricter else WIDER, description, at)


def _given_values(old: Field, new: Field, at: str) -> Iterator[Finding]:
    must_fill = _must_be_filled(new)
    if old.fixed != new.fixed:
        verdict = verdict_of(new.fixed is not None, old.fixed is not None)
        if same_value(new.type, old.fixed, new.fixed):
            verdict = SAME
        elif must_fill:
            verdict = verdict._replace(request="warning")
        elif _must_be_filled(old):
            verdict = verdict._replace(response="warning")
        yield Finding(verdict, changed("fixed value", old.fixed, new.fixed), at)
    if old.default != new.default:
        verdict = SAME if same_value(new.type, old.default, new.default) else DOUBTFUL
        description = changed("default", old.default, new.default)
        if must_fill:
            verdict = Verdict("breaking", "warning")
            description += ", so it may no longer be empty"
        yield Finding(verdict, description, at)


def _must_be_filled(field: Field) -> bool:
    """An empty element takes its fixed or default value, and without one its type must allow it."""
    given = field.fixed is not None or field.default is not None
    return field.kind == "element" and not (given or accepts_empty(field.type))


def _identities(old: tuple[Identity, ...], new: tuple[Identity, ...], at: str) -> Iterator[Finding]:
    for verb, own, others in (("added", new, old), ("removed", old, new)):
        for each in (each for each in own if each not in others):
            verdict = NARROWER if verb == "added" else WIDER
            if any(_implies(other, each) for other in others):
                verdict = SAME
            yield Finding(verdict, f"constraint {shown(each)} {verb}", at)


def _implies(strong: Identity, weak: Identity) -> bool:
    """What is distinct in some fields is distinct in more, and among fewer elements."""
    if not set(weak.selector) <= set(strong.selector):
        return False
    if "keyref" in (strong.kind, weak.kind):
        return (strong.fields, strong.refers) == (weak.fields, weak.refers)
    if weak.kind == "key":
        return strong.kind == "key" and set(strong.fields) == set(weak.fields)
    return set(strong.fields) <= set(weak.fields)
