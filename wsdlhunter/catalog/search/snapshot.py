"""The entries in memory, a column at a time. Each search first reads those that have changed.

Counting facets and copies in SQL takes a join for every match, and a common word matches
most of a catalog.
"""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine, select

from wsdlhunter.catalog.search import bitsets
from wsdlhunter.catalog.search.entries import LAST_STAMP, NEXT_FACET, NEXT_VALUE, entry, tidy
from wsdlhunter.catalog.search.subjects import FACETS, Fields
from wsdlhunter.catalog.search.tokens import fold
from wsdlhunter.catalog.statements import AnyRow

T = TypeVar("T")

_REMEMBERED = 256
_SLOTS = len(Fields._fields)
_ENTRIES = select(*entry.c["id", "digest", "copy_key", "sizes", "facets", "words"])


class Snapshot:
    def __init__(self) -> None:
        self.stamp = 0
        self.everything = 0
        self.words: set[str] = set()  # May outlive their services, which does no harm.
        self.copy_keys: list[int | None] = []
        self._present = bytearray()
        self._sizes = bytearray()
        self._columns: dict[str, list[str]] = {name: [] for name in FACETS}
        self._memory: dict[Hashable, Any] = {}

    def catch_up(self, connection: Connection, stamp: int) -> None:
        changed = connection.execute(_ENTRIES.where(entry.c.stamp > self.stamp))
        for rows in changed.partitions(5000):
            self._apply(rows)
        self.stamp, self.everything = stamp, bitsets.from_flags(self._present)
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
            column, wanted = self._columns[facet], fold(tidy(value))
            cells = {cell for cell in set(column) if wanted in fold(cell).split(NEXT_VALUE)}
            return bitsets.from_flags(bytes(map(cells.__contains__, column)))

        return self.remember(("having", facet, value), work)

    def count(self, ids: int) -> int:
        """How many of `ids` there are when copies count once."""
        copied = ids & self._copied()
        groups = set(compress(self.copy_keys, bitsets.to_flags(copied)))
        return (ids ^ copied).bit_count() + len(groups)

    def tally(self, ids: int) -> dict[str, Counter[str]]:
        """For each value of each facet, what `count` would give with that filter added."""
        copied = ids & self._copied()
        single, multiple = bitsets.to_flags(ids ^ copied), list(bitsets.members(copied))
        groups = [self.copy_keys[each] for each in multiple]
        tallies = {}
        for facet, column in self._columns.items():
            counts = tallies[facet] = Counter(compress(column, single))
            for cell in [cell for cell in counts if NEXT_VALUE in cell]:
                number = counts.pop(cell)
                for value in cell.split(NEXT_VALUE):
                    counts[value] = counts.get(value, 0) + number
            cells = set(zip(groups, map(column.__getitem__, multiple), strict=True))
            pairs = {(group, value) for group, cell in cells for value in cell.split(NEXT_VALUE)}
            counts.update(value for _, value in pairs)
            del counts[""]
        return tallies

    def _copied(self) -> int:
        def work() -> int:
            shared = {key for key, n in Counter(self.copy_keys).items() if n > 1} - {None}
            return bitsets.from_flags(bytes(map(shared.__contains__, self.copy_keys)))

        return self.remember("copied", work)

    def _apply(self, rows: Sequence[AnyRow]) -> None:
        more = max(0, max(row[0] for row in rows) + 1 - len(self._present))
        self._present += bytes(more)
        self._sizes += bytes(more * _SLOTS)
        self.copy_keys += [None] * more
        columns = list(self._columns.values())
        for column in columns:
            column += [""] * more
        for number, digest, copy_key, sizes, facets, words in rows:
            self._present[number] = digest is not None
            self._sizes[number * _SLOTS : (number + 1) * _SLOTS] = sizes
            self.copy_keys[number] = copy_key
            self.words.update(words.split())
            for column, cell in zip(columns, facets.split(NEXT_FACET), strict=True):
                column[number] = sys.intern(cell)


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
