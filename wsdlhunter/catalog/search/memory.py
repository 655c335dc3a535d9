"""Remember sets of services across commits. A crawl adds high ids, so the rest of a set holds."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import zip_longest

_REMEMBERED = 256


@dataclass
class _Known:
    sets: list[int] = field(default_factory=list)
    stale_from: int | None = 0


class Memory:
    def __init__(self) -> None:
        self.kept: set[Hashable] = set()  # Keys that newer ones do not crowd out.
        self._known: dict[Hashable, _Known] = {}

    def get(self, key: Hashable, read: Callable[[int], list[int]]) -> list[int]:
        """`read(first)` gives the sets from that id on, with `first` as their bit 0."""
        known = self._known[key] = self._known.pop(key, _Known())
        if len(self._known) > _REMEMBERED:
            del self._known[next(each for each in self._known if each not in self.kept)]
        if (first := known.stale_from) is not None:
            lower, pairs = (1 << first) - 1, zip_longest(known.sets, read(first), fillvalue=0)
            known.sets = [(old & lower) | (new << first) for old, new in pairs]
            known.stale_from = None
        return known.sets

    def outdate(self, first: int) -> None:
        """Services from this id on may have changed."""
        for known in self._known.values():
            if known.stale_from is None or first < known.stale_from:
                known.stale_from = first
