"""Answer questions about regular languages: patterns over characters, and content over fields.

Nothing backtracks, and every search has a budget, so no pattern can make this slow.
"""

import string
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from collections.abc import Sequence as Several
from dataclasses import dataclass
from functools import lru_cache

from wsdlhunter.wsdl.schema.patterns import (
    XML_CHARACTERS,
    Chars,
    Choice,
    Node,
    PatternError,
    Ranges,
    Sequence,
    parse,
)

States = frozenset[int]

_MAX_STATES = 50_000
_MAX_STEPS = 600_000  # Of one search: about a second.
_MAX_REMEMBERED = 5_000
_START, _END = 0, 1
_READABLE = [
    ord(c) for c in "A1a" + string.ascii_letters + string.digits + "_-.:" + string.punctuation + " "
]


@dataclass(slots=True)
class Budget:
    """Steps that several searches share."""

    steps: int = _MAX_STEPS


class Automaton:
    """Thompson's construction, run on sets of states."""

    def __init__(self, node: Node) -> None:
        self._free: list[list[int]] = [[], []]
        self._moves: dict[int, tuple[Ranges, int]] = {}
        self._steps: dict[tuple[States, int], States] = {}
        self._free[self._add(node, _START)].append(_END)
        self.size = len(self._free)
        self.start = self._closure([_START])
        self.classes = list({id(ranges): ranges for ranges, _ in self._moves.values()}.values())

    def step(self, states: States, symbol: int) -> States:
        if (after := self._steps.get((states, symbol))) is None:
            moves = (self._moves[state] for state in states if state != _END)
            after = self._closure([to for ranges, to in moves if _within(ranges, symbol)])
            if len(self._steps) > _MAX_REMEMBERED:
                self._steps.clear()
            self._steps[states, symbol] = after
        return after

    def _state(self, source: int) -> int:
        if len(self._free) > _MAX_STATES:
            raise PatternError("the pattern is too large")
        self._free[source].append(len(self._free))
        self._free.append([])
        return len(self._free) - 1

    def _add(self, node: Node, source: int) -> int:
        """Add a node after a state, and return the state where it ends."""
        at = self._state(source)
        if isinstance(node, Sequence):
            for item in node.items:
                at = self._add(item, at)
            return at
        end = self._state(at)
        self._free[at].clear()
        if isinstance(node, Chars):
            self._moves[at] = node.ranges, end
        elif isinstance(node, Choice):
            for option in node.options:
                self._free[self._add(option, at)].append(end)
        else:
            for _ in range(node.low):
                at = self._add(node.item, at)
            if node.high is None:
                at = self._state(at)
                self._free[self._add(node.item, at)].append(at)
            for _ in range((node.high or 0) - node.low):
                self._free[at].append(end)
                at = self._add(node.item, at)
            self._free[at].append(end)
        return end

    def _closure(self, states: list[int]) -> States:
        seen = set(states)
        for state in states:  # Grows.
            for other in self._free[state]:
                if other not in seen:
                    seen.add(other)
                    states.append(other)
        return frozenset([state for state in seen if state == _END or state in self._moves])


@lru_cache(maxsize=64)
def automaton_of(pattern: str) -> Automaton:
    return Automaton(parse(pattern))


def matches(pattern: str, text: str) -> bool:
    automaton = automaton_of(pattern)
    states, work = automaton.start, 0
    for character in text:
        states = automaton.step(states, ord(character))
        if (work := work + len(states)) > _MAX_STEPS:
            raise PatternError("the pattern is too large")
    return _END in states


def find_text(
    patterns: Iterable[str],
    min_length: int = 0,
    max_length: int | None = None,
    unless: Iterable[str] = (),
    budget: Budget | None = None,
) -> str | None:
    """Return a shortest text that matches all the patterns, but not all of `unless`."""
    wanted, unwanted = (list(map(automaton_of, each)) for each in (patterns, unless))
    found = find_word(wanted, unwanted, XML_CHARACTERS, min_length, max_length, budget)
    return None if found is None else "".join(map(chr, found))


def find_word(
    wanted: Several[Automaton],
    unless: Several[Automaton],
    alphabet: Ranges,
    min_length: int = 0,
    max_length: int | None = None,
    budget: Budget | None = None,
) -> list[int] | None:
    """Search the automata's product, breadth first. Raise `PatternError` if it is too large."""
    budget = budget or Budget()
    floor = max(budget.steps - _MAX_STEPS, 0)
    automata, count = [*wanted, *unless], len(wanted)
    budget.steps -= sum(each.size for each in automata)
    symbols = _symbols(automata, alphabet, budget, floor)
    start = tuple(each.start for each in automata)
    queue = [(start, 0, -1, 0)]  # States, length, the entry before, and the symbol since.
    seen = {(start, 0)}
    for position, (states, length, _, _) in enumerate(queue):  # Grows.
        ends = [_END in each for each in states]
        if length >= min_length and all(ends[:count]) and not (unless and all(ends[count:])):
            word, at = [], position
            while at:
                _, _, at, symbol = queue[at]
                word.append(symbol)
            return word[::-1]
        _spend(budget, len(symbols) * (2 + sum(map(len, states)) // 2), floor)
        for symbol in symbols if max_length is None or length < max_length else ():
            after = tuple(
                [each.step(own, symbol) for each, own in zip(automata, states, strict=True)]
            )
            if all(after[:count]) and (key := (after, min(length + 1, min_length))) not in seen:
                seen.add(key)
                queue.append((after, length + 1, position, symbol))
    return None


def _spend(budget: Budget, steps: int, floor: int) -> None:
    budget.steps -= steps
    if budget.steps < floor:
        raise PatternError("the search is too large")


def _symbols(automata: list[Automaton], alphabet: Ranges, budget: Budget, floor: int) -> list[int]:
    """Pick one symbol, readable if possible, from each set that no automaton tells apart."""
    classes = list({alphabet: 0, **{ranges: 0 for each in automata for ranges in each.classes}})
    edges = {edge for ranges in classes for low, high in ranges for edge in (low, high + 1)}
    points = sorted(edges.union(_READABLE))
    memberships = dict.fromkeys(points, 0)
    for bit, ranges in enumerate(classes):
        for low, high in ranges:
            inside = points[bisect_left(points, low) : bisect_right(points, high)]
            _spend(budget, len(inside), floor)
            for point in inside:
                memberships[point] |= 1 << bit
    chosen: dict[int, int] = {}
    for point in (
        *_READABLE,
        *(p for p in points if p <= 0x10FFFF and chr(p).isprintable()),
        *points,
    ):
        if memberships[point] & 1:
            chosen.setdefault(memberships[point], point)
    return list(chosen.values())


def _within(ranges: Ranges, symbol: int) -> bool:
    position = bisect_left(ranges, (symbol + 1,))
    return position > 0 and symbol <= ranges[position - 1][1]
