"""Remember sets of services across commits. A crawl adds high ids, so the rest of a set holds."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from cachetools import LRUCache

_REMEMBERED = 256


@dataclass
class _Known:
    sets: list[int] = field(default_factory=list)
    stale_from: int | None = 0


class Memory:
    def __init__(self) -> None:
        self.kept: dict[Hashable, _Known] = {}
        self._recent: LRUCache[Hashable, _Known] = LRUCache(_REMEMBERED)

    def keep(self, key: Hashable) -> None:
        """Newer keys do not crowd this one out."""
        self.kept.setdefault(key, self._recent.pop(key, _Known()))

    def get(self, key: Hashable, read: Callable[[int], list[int]]) -> list[int]:
        """`read(first)` gives the sets from that id on, with `first` as their bit 0."""
        known = self.kept.get(key) or self._recent.setdefault(key, _Known())
        if (first := known.stale_from) is not None:
            lower, pairs = (1 << first) - 1, zip_longest(known.sets, read(first), fillvalue=0)
            known.sets = [(old & lower) | (new << first) for old, new in pairs]
            known.stale_from = None
        return known.sets

    def outdate(self, first: int) -> None:
        """Services from this id on may have changed."""
        for known in chain(self.kept.values(), list(self._recent.values())):
            if known.stale_from is None or first < known.stale_from:
                known.stale_from = first
