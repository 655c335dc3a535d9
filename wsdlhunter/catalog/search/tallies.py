"""Count the values of facets among a search's hits, with copies counted once.

Going through the hits is slow when they are most of a catalog. So a survey, made now and then,
holds the commonest values as bitsets, and tells which hits have no value that could rival them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest, nsmallest
from itertools import chain, repeat
from operator import itemgetter, ne
from struct import pack

from wsdlhunter.catalog.search import bitsets
from wsdlhunter.catalog.search.entries import NEXT_VALUE

SHOWN = 20  # Values of each facet.
COMMON = 64  # Values of each facet that get a bitset: the bits of a machine word.
FEW = 1 / 32  # So small a share of the catalog is gone through without the survey.
OUTDATED = 1 / 8  # When this share has changed, the survey is made again.

_WITH_BIT = [{byte for byte in range(256) if byte >> bit & 1} for bit in range(8)]

Counts = list[tuple[str, int]]


class Tallies:
    """Reads the snapshot's own lists, which have an item for each id."""

    def __init__(self, columns: dict[str, list[str]], copy_keys: list[int]) -> None:
        self._columns, self._copy_keys = columns, copy_keys
        self._survey: _Survey | None = None
        self._changed_keys: set[int] = set()
        self._unsurveyed: int | None = 0

    def outdate(self, ids: Iterable[int]) -> None:
        """These services have other values, or other copies."""
        if self._survey:
            self._changed_keys.update(map(self._copy_keys.__getitem__, ids))
            self._unsurveyed = None

    def commonest(self, ids: int, copied: int) -> dict[str, Counts]:
        """`copied` holds at least all services that share a copy key."""
        if ids.bit_count() <= FEW * len(self._copy_keys):
            hits = _Hits(ids, copied, self._copy_keys)
            return {name: _leading(hits.tally(cells)) for name, cells in self._columns.items()}
        survey, unsurveyed = self._surveyed()
        recent, ids = _Hits(ids & unsurveyed, copied, self._copy_keys), ids & ~unsurveyed
        arranged, found = survey.arrange(ids), {}
        for name, cells in self._columns.items():
            late, facet = recent.tally(cells), survey.facets[name]
            lead = max((n for value, n in late.items() if value not in facet.common), default=0)
            common = {value: survey.count(arranged & bits) for value, bits in facet.common.items()}
            counts, total = Counter(common), facet.ceiling + 1
            # A look at the next commonest values often raises the bar for all the others.
            for floor in (facet.ceiling * 2 // 3, 0):
                if (needed := max(_least(counts.values()) - lead, floor, 1)) < total:
                    rivals, total = ids & facet.with_rarer(needed), needed
                    counts = _Hits(rivals, copied, self._copy_keys).tally(cells)
                    dict.update(counts, common)  # These were counted among all the hits.
            counts.update(late)
            found[name] = _leading(counts)
        return found

    def every(self, name: str, ids: int, copied: int) -> Counts:
        """All the values of one facet, the commonest first."""
        counts = _Hits(ids, copied, self._copy_keys).tally(self._columns[name])
        return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))

    def _surveyed(self) -> tuple["_Survey", int]:
        """The survey, and the services of which it knows nothing, with their copies."""
        if self._unsurveyed is None:
            changed = bytes(map(self._changed_keys.__contains__, self._copy_keys))
            self._unsurveyed = bitsets.from_flags(changed)
        if not self._survey or self._unsurveyed.bit_count() > OUTDATED * len(self._copy_keys):
            self._survey = _Survey(self._columns, self._copy_keys)
            self._changed_keys, self._unsurveyed = set(), 0
        return self._survey, self._unsurveyed


class _Hits:
    """Services that are counted one by one."""

    def __init__(self, ids: int, copied: int, copy_keys: list[int]) -> None:
        self._single = list(bitsets.members(ids & ~copied))
        self._copied = list(bitsets.members(ids & copied))
        self._keys = [copy_keys[each] for each in self._copied]

    def tally(self, cells: list[str]) -> Counter[str]:
        pairs = {
            (key, value)
            for key, each in zip(self._keys, self._copied, strict=True)
            for value in cells[each].split(NEXT_VALUE)
        }
        single = _values(list(map(cells.__getitem__, self._single)))
        counts = Counter(chain(single, map(itemgetter(1), pairs)))
        del counts[""]
        return counts


class _Survey:
    """Its bitsets are in an order of its own, in which copies are side by side."""

    def __init__(self, columns: dict[str, list[str]], copy_keys: list[int]) -> None:
        order = sorted(range(len(copy_keys)), key=copy_keys.__getitem__)
        keys = [copy_keys[each] for each in order]
        self._size, self._pick = len(order), itemgetter(*order)
        self._last = bitsets.from_flags(bytes(map(ne, keys, [*keys[1:], None])))
        self._others = ((1 << len(order)) - 1) ^ self._last
        self.facets = {name: _Facet(cells, self._pick(cells)) for name, cells in columns.items()}

    def arrange(self, ids: int) -> int:
        return bitsets.from_flags(bytes(self._pick(bitsets.to_flags(ids).ljust(self._size, b"\0"))))

    def count(self, arranged: int) -> int:
        """How many groups of copies have a bit set. The sum carries it to a group's last place."""
        carried = (arranged & self._others) + self._others
        return ((carried | arranged) & self._last).bit_count()


class _Facet:
    def __init__(self, cells: list[str], arranged: Sequence[str]) -> None:
        totals = Counter(_values(cells))
        del totals[""]
        common = [value for value, _ in totals.most_common(COMMON)]
        masks = {value: 1 << bit for bit, value in enumerate(common)}
        grades = {value: _grade(total) for value, total in totals.items() if value not in masks}
        self.ceiling = max(map(totals.__getitem__, grades), default=0)  # Of the other values.
        for cell in set(cells).difference(totals):
            values = set(cell.split(NEXT_VALUE))
            masks[cell] = sum(map(masks.get, values, repeat(0)))
            grades[cell] = max(map(grades.get, values, repeat(0)))
        self._grades = bytes(map(grades.get, cells, repeat(0)))
        words = pack(f"<{len(cells)}Q", *map(masks.get, arranged, repeat(0)))
        self.common = {
            value: bitsets.where(words[bit // 8 :: 8], _WITH_BIT[bit % 8])
            for bit, value in enumerate(common)
        }

    def with_rarer(self, total: int) -> int:
        """At least the services with a value that is not common, but has this many in all."""
        return bitsets.where(self._grades, range(_grade(total), 256))


def _grade(total: int) -> int:
    """A logarithm that fits a byte."""
    return (total**6).bit_length()


def _values(cells: list[str]) -> Iterator[str]:
    text = NEXT_VALUE.join(cells)
    # The cells' own strings are quicker to count, as they know their hashes.
    return iter(text.split(NEXT_VALUE) if text.count(NEXT_VALUE) >= len(cells) else cells)


def _least(counts: Iterable[int]) -> int:
    """What a value needs in order to be shown beside these."""
    return nlargest(SHOWN, chain(counts, [0] * SHOWN))[-1]


def _leading(counts: Counter[str]) -> Counts:
    least = max(_least(counts.values()), 1)
    leading = [(-number, value) for value, number in counts.items() if number >= least]
    return [(value, -number) for number, value in nsmallest(SHOWN, leading)]
