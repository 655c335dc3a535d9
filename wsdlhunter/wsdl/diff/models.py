"""Compare content models as languages: which runs of fields does each of them accept?"""

from collections.abc import Callable, Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from wsdlhunter.wsdl.diff.verdicts import listed
from wsdlhunter.wsdl.schema.automata import Automaton, Budget, find_word
from wsdlhunter.wsdl.schema.fields import Field, Group
from wsdlhunter.wsdl.schema.patterns import (
    Chars,
    Choice,
    Node,
    PatternError,
    Repeat,
    Sequence,
    joined,
)
from wsdlhunter.wsdl.xml.namespaces import QName

Symbols = Callable[[Field], list[int]]
"""The numbers of the elements that a field admits. A field without any is left out."""

_NOTHING = Sequence(())
_MAX_COUNT = 24
_MAX_UNORDERED = 5
_ELSEWHERE = " "  # A namespace that no wildcard can name.


class Runs(NamedTuple):
    """Shortest runs of fields that only one of two models accepts, put into words."""

    lost: str | None = None
    gained: str | None = None
    lost_among_kept: str | None = None
    """The same, when only the fields that both models have are looked at."""
    gained_among_kept: str | None = None
    exact: bool = True
    """False if counts were too large to write out, and smaller ones stood in for them."""
    regrouped: bool = True


def compare_models(
    old: Group | None, new: Group | None, pairs: Iterable[tuple[Field, Field]], budget: Budget
) -> Runs | None:
    """Return None where it is enough to compare field by field. `pairs` are old and new fields.

    Raise `PatternError` if it is not enough, and the models are too large.
    """
    if _is_flat(old) and _is_flat(new):
        return None
    before, after = (_outline(group, _occurring) for group in (old, new))
    if before == after:
        return Runs(regrouped=False)
    models = _Models(old, new, pairs, budget)
    try:
        whole, among_kept = models.differences(models.admitted), models.differences(models.kept)
    except PatternError:
        before, after = (_outline(group, lambda f: models.kept(f) or None) for group in (old, new))
        if before == after:
            return None
        raise
    return Runs(*whole, *among_kept, exact=not models.counts)


class _Models:
    def __init__(
        self,
        old: Group | None,
        new: Group | None,
        pairs: Iterable[tuple[Field, Field]],
        budget: Budget,
    ) -> None:
        self._groups, self._budget = (old, new), budget
        particles = [each for group in (old, new) if group for each in _particles(group)]
        counts = {count or 0 for each in particles for count in (each.min_occurs, each.max_occurs)}
        large = sorted(count for count in counts if count > _MAX_COUNT)
        self.counts = {count: _MAX_COUNT + rank for rank, count in enumerate(large, 1)}
        fields = [each for each in particles if isinstance(each, Field)]
        # One name stands for all that a wildcard admits in a namespace, and no field declares.
        namespaces = {_ELSEWHERE}.union(
            *(each.wildcard.namespaces for each in fields if each.wildcard)
        )
        names = [*map(_name, fields), *(QName(each, "*") for each in sorted(namespaces))]
        self._names = list(dict.fromkeys(names))
        self._numbers = {name: number for number, name in enumerate(self._names)}
        self._kept: set[QName] = set()
        for before, after in pairs:  # A field that moved to another namespace is reported as such.
            self._kept.update((_name(before), _name(after)))
            self._numbers[_name(after)] = self._numbers[_name(before)]

    def admitted(self, field: Field) -> list[int]:
        if not (wildcard := field.wildcard):
            return [self._numbers[_name(field)]]
        self._budget.steps -= len(self._numbers)
        return [
            number
            for name, number in self._numbers.items()
            if name.local and wildcard.allows(name.namespace)
            if name.local == "*" or wildcard.process != "strict"
        ] or [self._numbers[_name(field)]]

    def kept(self, field: Field) -> list[int]:
        return [self._numbers[_name(field)]] if _name(field) in self._kept else []

    def differences(self, symbols: Symbols) -> tuple[str | None, str | None]:
        before, after = (
            Automaton((group and self._node(group, symbols)) or _NOTHING) for group in self._groups
        )
        alphabet = joined(span for each in (before, after) for c in each.classes for span in c)
        lost, gained = (
            self._spelled(find_word([one], [other], alphabet, budget=self._budget))
            for one, other in ((before, after), (after, before))
        )
        return lost, gained

    def _spelled(self, run: list[int] | None) -> str | None:
        if run is None:
            return None
        names = listed([self._names[number].local or "*" for number in run])
        return f"just {names}" if run else "none of them"

    def _node(self, particle: Field | Group, symbols: Symbols) -> Node | None:
        node: Node
        if self._budget.steps < 0:
            raise PatternError("the search is too large")
        if isinstance(particle, Field):
            if not (numbers := symbols(particle)):
                return None
            node = Chars(joined((number, number) for number in numbers))
        else:
            found = [(each, self._node(each, symbols)) for each in particle.particles]
            if not (nodes := tuple(node for _, node in found if node)):
                return None
            if particle.compositor == "choice":
                # A branch that is left out is never taken, but it may still be empty.
                empty = any(not node and _may_be_empty(each) for each, node in found)
                node = Choice(nodes + (_NOTHING,) * empty)
            elif particle.compositor == "sequence":
                node = Sequence(nodes)
            elif len(nodes) <= _MAX_UNORDERED:
                node = Choice(tuple(map(Sequence, permutations(nodes))))
            else:
                raise PatternError("too many fields may come in any order")
        low, high = particle.min_occurs, particle.max_occurs
        return Repeat(node, self.counts.get(low, low), high and self.counts.get(high, high))


def _name(field: Field) -> QName:
    return QName("", "") if field.wildcard else QName(field.namespace, field.name)


def _occurring(field: Field) -> object:
    return field.name, field.min_occurs, field.max_occurs


def _is_flat(group: Group | None) -> bool:
    """Is it one plain list of different fields?"""
    if not group:
        return True
    names = {each.name for each in group.particles if isinstance(each, Field) and not each.wildcard}
    plain = group.compositor != "choice" and group.min_occurs == group.max_occurs == 1
    return plain and len(names) == len(group.particles)


def _particles(group: Group) -> Iterator[Field | Group]:
    """Yield the group and all that is in it."""
    yield group
    for particle in group.particles:
        yield from _particles(particle) if isinstance(particle, Group) else (particle,)


def _outline(group: Group | None, label: Callable[[Field], object]) -> object:
    """The groups of a model, and a label for each field. Fields labelled None are left out."""
    if not group:
        return None
    inner = (_outline(p, label) if isinstance(p, Group) else label(p) for p in group.particles)
    members = [each for each in inner if each is not None]
    if group.compositor != "sequence":
        members.sort(key=repr)
    return (group.compositor, group.min_occurs, group.max_occurs, members) if members else None


def _may_be_empty(particle: Field | Group) -> bool:
    return particle.may_be_empty if isinstance(particle, Group) else not particle.min_occurs
