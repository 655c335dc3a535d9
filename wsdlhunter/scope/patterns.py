"""Learn which patterns of link lead to services, and choose which pattern to follow next.

A pattern's promise is the credit that its next link is expected to earn. It is the host's mean,
times a factor for each feature of the pattern: a Poisson regression with gamma priors. So what
one pattern shows counts for all that share its shape, its place or its parent. A factor starts
at 1 and sinks with each try in vain, which makes untried features the next to be tried.
"""

import heapq
import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from wsdlhunter.scope.shapes import steps_of

# A page that links to a service earns 1, and each page on the way to it this share of the next.
_DISCOUNT = 0.7
_LEAST_CREDIT = 0.01
# For a page with new links. Before the first find, this is all that tells an index from a leaf.
OPENING_CREDIT = 0.03

_SCORE_PER_HINT = 60
_BEST_HINT = 4
_LIFT_PER_HINT = 2.5
_LIFT_BESIDE_SERVICE = 2.0
_ROUNDS = 2

# A pattern is favoured if it promises this many times as much as the next link in plain order.
_CLEARLY_BETTER = 3
# One turn in so many goes to the plain order, with a favoured pattern and without.
_PLAIN_TURN_IF_FAVOURED, _PLAIN_TURN = 8, 2
_LEAST_TRIED_TURN = 16


class Pattern(NamedTuple):
    """What links have in common that are likely to lead to the same sort of page."""

    shape: str = ""
    hint: int = 0  # What the words of its URL and text promise.
    place: str = ""  # Where on its page the link stands.
    parent: str = ""  # The shape of that page's URL.
    beside_service: bool = False  # That page names a service.
    depth: int = 0


@dataclass(slots=True)
class Tally:
    tried: int = 0
    credit: float = 0.0
    waiting: bool = False  # The frontier may have more of its links.


class Choice(NamedTuple):
    pattern: Pattern | None  # None stands for the next link in plain order.
    is_favoured: bool = False


@dataclass(slots=True)
class _Factor:
    """`credit` was earned, and `expected` would have been without it. Both include the prior."""

    prior: float
    credit: float
    expected: float
    value: float


def hint_of(score: int) -> int:
    return max(-1, min(_BEST_HINT, round(score / _SCORE_PER_HINT)))


def credit_above(credit: float) -> float:
    return credit * _DISCOUNT if credit > _LEAST_CREDIT else 0


class Chooser:
    """Fitted to one host's tallies. It follows later tries, but only a new one sees new credit."""

    def __init__(self, tallies: Mapping[Pattern, Tally]) -> None:
        self._factors: dict[Hashable, _Factor] = {}
        self._factors_of: dict[Pattern, list[_Factor]] = {}
        for pattern, tally in tallies.items():
            for factor in self._add(pattern):
                factor.credit += tally.credit
        tried = sum(each.tried for each in tallies.values())
        self._mean = (sum(each.credit for each in tallies.values()) + 1) / (tried + 10)
        self._turn = tried
        self._fit({pattern: each.tried for pattern, each in tallies.items() if each.tried})
        self._waiting = {pattern for pattern, each in tallies.items() if each.waiting}
        self._best = [(-self.promise(pattern), pattern) for pattern in self._waiting]
        heapq.heapify(self._best)
        self._queued = set(self._waiting)  # Those in the heap, which is cleared only at its top.

    @property
    def tries(self) -> int:
        return self._turn

    def promise(self, pattern: Pattern) -> float:
        return self._mean * math.prod([each.value for each in self._add(pattern)])

    def choose(self, next_in_order: Pattern) -> Choice:
        if (best := self._top()) is None:
            return Choice(None)
        is_favoured = self.promise(best) > _CLEARLY_BETTER * self.promise(next_in_order)
        if self._turn % (_PLAIN_TURN_IF_FAVOURED if is_favoured else _PLAIN_TURN) == 0:
            return Choice(None)
        if is_favoured and self._turn % _LEAST_TRIED_TURN == 1:
            return Choice(min(self._waiting, key=self._experience))
        return Choice(best, is_favoured)

    def note_try(self, pattern: Pattern) -> None:
        """It counts as in vain until its credit comes, so one lease is spread over patterns."""
        self._turn += 1
        promise = self.promise(pattern)
        for each in self._factors_of[pattern]:
            each.expected += promise / each.value
            each.value = each.credit / each.expected

    def note_waiting(self, pattern: Pattern) -> None:
        self._waiting.add(pattern)
        if pattern not in self._queued:
            self._queued.add(pattern)
            heapq.heappush(self._best, (-self.promise(pattern), pattern))

    def note_empty(self, pattern: Pattern) -> None:
        self._waiting.discard(pattern)

    def _add(self, pattern: Pattern) -> list[_Factor]:
        if (factors := self._factors_of.get(pattern)) is None:
            factors = self._factors_of[pattern] = []
            for feature, weight, lift in _features(pattern):
                if (factor := self._factors.get(feature)) is None:
                    factor = _Factor(weight / lift, weight, weight / lift, lift)
                    self._factors[feature] = factor
                factors.append(factor)
        return factors

    def _fit(self, tried: Mapping[Pattern, float]) -> None:
        """Iterative proportional fitting: one feature at a time, with the others held."""
        expected = [count * self.promise(pattern) for pattern, count in tried.items()]
        columns = list(zip(*map(self._factors_of.__getitem__, tried), strict=True))
        for column in columns * _ROUNDS:
            expected = [each / f.value for each, f in zip(expected, column, strict=True)]
            for factor in column:
                factor.expected = factor.prior
            for each, factor in zip(expected, column, strict=True):
                factor.expected += each
            for factor in column:
                factor.value = factor.credit / factor.expected
            expected = [each * f.value for each, f in zip(expected, column, strict=True)]

    def _top(self) -> Pattern | None:
        """Tries only lower a promise, so the heap's old values need checking at the top alone."""
        while self._best:
            old, pattern = self._best[0]
            if pattern not in self._waiting:
                self._queued.remove(heapq.heappop(self._best)[1])
            elif (new := -self.promise(pattern)) > old:
                heapq.heapreplace(self._best, (new, pattern))
            else:
                return pattern
        return None

    def _experience(self, pattern: Pattern) -> tuple[float, Pattern]:
        shape, *_, whole = self._factors_of[pattern]
        return shape.expected * whole.expected, pattern


@lru_cache(maxsize=2048)
def _features(pattern: Pattern) -> tuple[tuple[Hashable, float, float], ...]:
    """Each with the credit that its prior is worth, and the factor that it starts at."""
    steps = steps_of(pattern.shape) or [""]
    beside = pattern.beside_service
    return (
        (("shape", pattern.shape), 1, 1),
        (("first step", steps[0], len(steps)), 2, 1),
        (("last step", steps[-1], len(steps)), 2, 1),
        (("place", pattern.place), 2, 1),
        (("parent", pattern.parent), 2, 1),
        (("depth", pattern.depth), 2, 1),
        (("hint", pattern.hint), 3, _LIFT_PER_HINT**pattern.hint),
        (("beside", beside), 3, _LIFT_BESIDE_SERVICE if beside else 1),
        (pattern, 3, 1),
    )
