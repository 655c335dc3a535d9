"""Follow two messages down their types, and give each change its path.

Each pair of types is compared once, however many messages share it. Paths are then traced only
through the pairs that lead to a change, so recursion and shared types cost nothing extra.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from wsdlhunter.wsdl.diff.content import compare_content
from wsdlhunter.wsdl.diff.fields import Child, abstractness, compare_field
from wsdlhunter.wsdl.diff.values import compare_values
from wsdlhunter.wsdl.diff.verdicts import (
    DIFFERENT,
    DOUBTFUL,
    EXTENDED,
    NARROWER,
    SAME,
    WIDER,
    Change,
    Finding,
    changed,
    match,
    shown,
    verdict_of,
)
from wsdlhunter.wsdl.outline import type_label
from wsdlhunter.wsdl.schema.automata import Budget
from wsdlhunter.wsdl.schema.fields import Field, Group, Type
from wsdlhunter.wsdl.schema.simple_types import is_opaque

_MAX_COMPARED = 1_000_000  # Fields. Two recursive graphs can pair each type with every other.
_COST_OF_PAIRING_AGAIN = 50
_MAX_SEARCHED = 6_000_000  # Steps of automata, after which no more inclusions are shown.
_MAX_TRACED = 200_000  # Steps of paths, after which a change is given one path only.
_MAX_PATHS = 4  # To one changed type within one message.
_MAX_STEPS_SHOWN = 24


@dataclass(slots=True, eq=False)
class _Pair:
    findings: list[Finding] = field(default_factory=list)
    children: list[tuple[str, "_Pair"]] = field(default_factory=list)
    parents: list["_Pair"] = field(default_factory=list)
    affected: bool = False
    traced: set[bool] = field(default_factory=set)
    """The sides of a call for which its findings have been given a path."""


class _Route(NamedTuple):
    steps: tuple[str, ...]
    pairs: tuple[_Pair, ...]
    """The last few, which is enough to notice recursion."""


class Messages:
    def __init__(self) -> None:
        self._pairs: dict[tuple[Type, Type, bool], _Pair] = {}
        self._pending: list[tuple[_Pair, Type, Type]] = []
        self._paired: set[Type] = set()
        self._compared = self._traced = 0
        self._budget = Budget(_MAX_SEARCHED)

    def compare(
        self,
        old: Sequence[Field],
        new: Sequence[Field],
        path: str,
        *,
        request: bool,
        encoded: bool = False,
        body: bool = True,
    ) -> Iterator[Change]:
        """Compare a body or, if not `body`, fields in no order, such as headers."""
        root = _Pair()
        children: list[Child] = []
        if body and _is_wrapper(old) and _is_wrapper(new):
            if old[0].name != new[0].name:
                root.findings.append(
                    Finding(DIFFERENT, changed("element", old[0].name, new[0].name))
                )
            root.findings += compare_field(old[0], new[0], "", children)
        else:
            compositor = "sequence" if body else "all"
            before, after = (
                Type("complex", content=Group(compositor, tuple(fields))) for fields in (old, new)
            )
            root.findings += compare_content(before, after, children, self._budget)
        self._link(root, children, encoded)
        while self._pending:
            self._explore(*self._pending.pop(), encoded)
        return self._trace(root, path, request)

    def _explore(self, pair: _Pair, old: Type, new: Type, encoded: bool) -> None:
        children: list[Child] = []
        if self._compared > _MAX_COMPARED:
            pair.findings = [Finding(DOUBTFUL, "too large to be compared in full", sweeping=True)]
        else:
            pair.findings = list(_compare_types(old, new, encoded, children, self._budget))
        self._compared += 1 + len(children) + len(pair.findings) + len(old.enumeration)
        self._compared += _COST_OF_PAIRING_AGAIN * (old in self._paired and new in self._paired)
        self._paired.update((old, new))
        self._link(pair, children, encoded)

    def _link(self, pair: _Pair, children: list[Child], encoded: bool) -> None:
        for step, old, new in children:
            if old is new:
                continue
            if not (child := self._pairs.get((old, new, encoded))):
                child = self._pairs[old, new, encoded] = _Pair()
                self._pending.append((child, old, new))
            pair.children.append((step, child))
            child.parents.append(pair)
        if pair.findings or any(child.affected for _, child in pair.children):
            rising = [pair]
            for each in rising:
                if not each.affected:
                    each.affected = True
                    rising += each.parents

    def _trace(self, root: _Pair, path: str, request: bool) -> Iterator[Change]:
        routes = [_Route((), (root,))]
        visits = Counter[_Pair]()
        reached: set[tuple[tuple[str, ...], _Pair]] = set()
        said: set[str] = set()
        for steps, pairs in routes:  # Grows, so the shortest paths come first.
            pair = pairs[-1]
            self._traced += len(pair.findings) + len(pair.children)
            for verdict, description, step, sweeping in pair.findings:
                if sweeping and description in said:
                    continue
                said.add(description)
                where = "/".join([path, *_extended(steps, step)])
                yield Change(verdict.request if request else verdict.response, where, description)
            for step, child in pair.children:
                if not child.affected or child in pairs or visits[child] >= _MAX_PATHS:
                    continue
                further = _extended(steps, step)
                spent = self._traced > _MAX_TRACED and request in child.traced
                if not spent and (further, child) not in reached:
                    reached.add((further, child))
                    visits[child] += 1
                    child.traced.add(request)
                    routes.append(_Route(further, (*pairs[-_MAX_STEPS_SHOWN:], child)))


def _extended(steps: tuple[str, ...], step: str) -> tuple[str, ...]:
    if not step:
        return steps
    if len(steps) >= _MAX_STEPS_SHOWN:
        half = _MAX_STEPS_SHOWN // 2
        steps = (*steps[:half], "...", *steps[half + 2 :])
    return (*steps, shown(step))


def _is_wrapper(fields: Sequence[Field]) -> bool:
    """The one element of a document says nothing that the operation's name does not."""
    if len(fields) != 1 or fields[0].kind != "element":
        return False
    return fields[0].type.kind in ("complex", "unresolved")


def _compare_types(
    old: Type, new: Type, encoded: bool, children: list[Child], budget: Budget
) -> Iterator[Finding]:
    labels = type_label(old), type_label(new)
    if is_opaque(old) or is_opaque(new):
        if old.name != new.name and old.name and new.name and is_opaque(old) == is_opaque(new):
            yield Finding(DIFFERENT, changed("type", old.name, new.name))
        elif "unresolved" in (old.kind, new.kind) and old.kind != new.kind:
            side = "old" if old.kind == "unresolved" else "new"
            yield Finding(DOUBTFUL, f"cannot be compared: its {side} type is not defined")
        elif old.name != new.name:
            yield Finding(DIFFERENT, changed("type", *labels))
        return
    if "any" in (old.kind, new.kind):
        yield Finding(WIDER if new.kind == "any" else NARROWER, changed("type", *labels))
        return
    if bool(old.builtin) != bool(new.builtin) or (old.kind == "array") != (new.kind == "array"):
        lost, gained = not _takes_text_of(new, old), not _takes_text_of(old, new)
        yield Finding(verdict_of(lost, gained), changed("type", *labels))
        if not (lost and gained):
            before, after = (replace(each, content=None) for each in (old, new))
            yield from compare_content(before, after, children, budget)
        return
    if encoded and old.name != new.name and old.builtin == new.builtin:
        description = changed("type name, which SOAP encoding sends,", old.name, new.name)
        yield Finding(DIFFERENT, description)
    was, now = (t.base.name if t.base and is_opaque(t.base) else None for t in (old, new))
    if was != now:
        yield Finding(DOUBTFUL, changed("base type, whose fields are unknown,", was, now))
    elif old.builtin:
        yield from compare_values(old, new, encoded, budget)
    if old.kind == "array" and len(old.fields) == len(new.fields) == 1:
        children.append(("item", old.fields[0].type, new.fields[0].type))  # Its name is free.
    else:
        yield from compare_content(old, new, children, budget)
    if old.mixed != new.mixed:
        description = f"text between the fields is {'now' if new.mixed else 'no longer'} allowed"
        yield Finding(EXTENDED if new.mixed else NARROWER, description)
    if old.abstract != new.abstract:
        yield abstractness("type", new.abstract)
    yield from _subtypes(old, new, children)


def _takes_text_of(wide: Type, narrow: Type) -> bool:
    """Mixed content without required fields takes any text, and free text takes no content."""
    if "array" in (wide.kind, narrow.kind):
        return False
    if narrow.builtin:
        return wide.mixed and (not wide.content or wide.content.may_be_empty)
    return not narrow.content and wide.builtin == "string" and not (wide.facets or wide.enumeration)


def _subtypes(old: Type, new: Type, children: list[Child]) -> Iterator[Finding]:
    pairs, removed, added = match(old.derived, new.derived, lambda each: each.name, type_label)
    if removed or added:  # One that moved up or down the hierarchy may still be sent.
        pairs, removed, added = match(
            old.subtypes(), new.subtypes(), lambda each: each.name, type_label
        )
        if not (removed or added):
            yield Finding(SAME, "subtypes now derive from other bases")
    for before, after in pairs:
        # With no step of their own, the fields that they inherit are reported only once.
        children.append(("", before, after))
        if before.name and after.name and before.name != after.name:
            description = changed("namespace", before.name.namespace, after.name.namespace)
            yield Finding(DIFFERENT, description, sweeping=True)
    yield from (Finding(NARROWER, f"subtype {type_label(each)} removed") for each in removed)
    yield from (Finding(EXTENDED, f"subtype {type_label(each)} added") for each in added)
