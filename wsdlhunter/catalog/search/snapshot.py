"""The entries in memory, a column at a time. Each search first reads those that have changed.

Counting facets and copies in SQL takes a join for every match, and a common word matches
most of a catalog.
"""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, compress
from operator import itemgetter
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine, select

from wsdlhunter.catalog.search import bitsets
from wsdlhunter.catalog.search.compounds import Vocabulary
from wsdlhunter.catalog.search.entries import LAST_STAMP, NEXT_FACET, NEXT_VALUE, entry
from wsdlhunter.catalog.search.postings import Postings
from wsdlhunter.catalog.search.subjects import FACETS, Fields
from wsdlhunter.catalog.search.tokens import fold
from wsdlhunter.catalog.statements import AnyRow

T = TypeVar("T")

_REMEMBERED = 128
_SLOTS = len(Fields._fields)
_ENTRIES = select(*entry.c["id", "digest", "copy_key", "gone", "sizes", "facets", "words"])


class Snapshot:
    def __init__(self) -> None:
        self.stamp = 0
        self.everything = 0
        self.live = 0  # Those that have not gone.
        self.vocabulary = Vocabulary()
        self.postings = Postings()
        self.copy_keys: list[int] = []
        self._present = bytearray()
        self._gone = bytearray()
        # Only services that share a copy key, or once did, need comparing with others.
        self._first_with_key: dict[int, int] = {}
        self._shares_key = bytearray()
        self._copied = 0
        self._sizes = bytearray()
        self._columns: dict[str, list[str]] = {name: [] for name in FACETS}
        self._several: set[str] = set()  # Facets of which some service has more than one value.
        self._memory: dict[Hashable, Any] = {}

    def catch_up(self, connection: Connection, stamp: int) -> None:
        changed = connection.execute(_ENTRIES.where(entry.c.stamp > self.stamp))
        for rows in changed.partitions(5000):
            self._apply(rows)
        self.stamp, self.everything = stamp, bitsets.from_flags(self._present)
        self.live = self.everything & ~bitsets.from_flags(self._gone)
        self._copied = bitsets.from_flags(self._shares_key)
        self._memory.clear()

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, kept until the index changes or newer results crowd it out."""
        result: T = self._memory.pop(key) if key in self._memory else work()
        self._memory[key] = result
        if len(self._memory) > _REMEMBERED:
            del self._memory[next(iter(self._memory))]
        return result

    def by_size(self, slot: int) -> dict[int, int]:
        """The services that have something in this field, by its size."""

        def work() -> dict[int, int]:
            sizes = self._sizes[slot::_SLOTS]
            return {
                size: bitsets.from_flags(sizes.translate(bytes(size) + b"\1" + bytes(255 - size)))
                for size in range(1, 64)
                if size in sizes
            }

        return self.remember(("sizes", slot), work)

    def having(self, facet: str, value: str) -> int:
        """The services with this value, whatever its case and accents."""

        def work() -> int:
            column, wanted = self._columns[facet], fold(value)
            cells = {cell for cell in set(column) if wanted in fold(cell).split(NEXT_VALUE)}
            return bitsets.from_flags(bytes(map(cells.__contains__, column)))

        return self.remember(("having", facet, value), work)

    def count(self, ids: int) -> int:
        """How many of `ids` there are when copies count once."""
        copied = ids & self._copied
        groups = set(compress(self.copy_keys, bitsets.to_flags(copied)))
        return (ids ^ copied).bit_count() + len(groups)

    def tally(self, ids: int) -> dict[str, Counter[str]]:
        """For each value of each facet, what `count` would give with that filter added."""
        copied = ids & self._copied
        single, multiple = bitsets.to_flags(ids ^ copied), bitsets.to_flags(copied)
        groups = list(compress(self.copy_keys, multiple))
        tallies = {}
        for facet, column in self._columns.items():
            cells: Iterator[str] = compress(column, single)
            pairs = set(zip(groups, compress(column, multiple), strict=True))
            if facet in self._several:
                cells = iter(NEXT_VALUE.join(cells).split(NEXT_VALUE))
                pairs = {(key, value) for key, cell in pairs for value in cell.split(NEXT_VALUE)}
            tallies[facet] = Counter(chain(cells, map(itemgetter(1), pairs)))
            del tallies[facet][""]
        return tallies

    def _apply(self, rows: Sequence[AnyRow]) -> None:
        more = max(0, max(row[0] for row in rows) + 1 - len(self._present))
        self._present += bytes(more)
        self._gone += bytes(more)
        self._sizes += bytes(more * _SLOTS)
        self._shares_key += bytes(more)
        self.copy_keys += [0] * more
        numbers, digests, copy_keys, gone, sizes, facets, words = zip(*rows, strict=True)
        self.postings.outdate(min(numbers))
        self.vocabulary.learn(set(" ".join(words).split()))
        for number, digest, copy_key, size in zip(numbers, digests, copy_keys, sizes, strict=True):
            self._present[number] = digest is not None
            self._sizes[number * _SLOTS : (number + 1) * _SLOTS] = size
            key = self.copy_keys[number] = copy_key or number
            if (first := self._first_with_key.setdefault(key, number)) != number:
                self._shares_key[first] = self._shares_key[number] = 1
        for number, has_gone in zip(numbers, gone, strict=True):
            self._gone[number] = bool(has_gone)
        all_cells = NEXT_FACET.join(facets).split(NEXT_FACET)
        for place, (facet, column) in enumerate(self._columns.items()):
            cells = all_cells[place :: len(FACETS)]
            if NEXT_VALUE in "".join(cells):
                self._several.add(facet)
            column += [""] * more
            for number, cell in zip(numbers, map(sys.intern, cells), strict=True):
                column[number] = cell


_snapshots: WeakKeyDictionary[Engine, Snapshot] = WeakKeyDictionary()
_lock = threading.Lock()


@contextmanager
def current(connection: Connection) -> Iterator[Snapshot]:
    """The catalog's snapshot, up to date, for one thread at a time."""
    with _lock:
        stamp = connection.execute(LAST_STAMP).scalar_one()
        snapshot = _snapshots.get(connection.engine)
        if snapshot is None or stamp < snapshot.stamp:  # An older catalog has been restored.
            snapshot = _snapshots[connection.engine] = Snapshot()
        if stamp > snapshot.stamp:
            snapshot.catch_up(connection, stamp)
        yield snapshot
