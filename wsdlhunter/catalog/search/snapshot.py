"""The entries in memory, a column at a time. Each search first reads those that have changed.

Counting facets and copies in SQL takes a join for every match, and a common word matches
most of a catalog.
"""

import sys
import threading
from array import array
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from cachetools import LRUCache
from sqlalchemy import Connection, Engine, select

from wsdlhunter.catalog.search import bitsets
from wsdlhunter.catalog.search.compounds import Vocabulary
from wsdlhunter.catalog.search.entries import LAST_STAMP, NEXT_FACET, NEXT_VALUE, entry
from wsdlhunter.catalog.search.memory import Memory
from wsdlhunter.catalog.search.postings import Postings
from wsdlhunter.catalog.search.spellings import Spellings
from wsdlhunter.catalog.search.subjects import FACETS, Fields
from wsdlhunter.catalog.search.tallies import Counts, Tallies
from wsdlhunter.catalog.search.tokens import fold
from wsdlhunter.catalog.statements import AnyRow, batches

T = TypeVar("T")

NOT_KNOWN = "-"  # As a filter's value, it matches the services that have none.

_BATCH = 5000
_TYPED = ("provider", "country", "tag", "owner", "environment")  # By people, in any case.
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
        self._digests = array("q")
        self._present = bytearray()
        self._gone = bytearray()
        # Only services that share a copy key, or once did, need comparing with others.
        self._first_with_key: dict[int, int] = {}
        self._shares_key = bytearray()
        self._copied = 0
        self._sizes = bytearray()
        self._columns: dict[str, list[str]] = {name: [] for name in FACETS}
        self._unsplit: dict[int, str] = {}  # Facets wait here, as many searches need none.
        self._spellings = {name: Spellings() for name in _TYPED}
        self._tallies = Tallies(self._columns, self.copy_keys)
        self._own_keys: list[int] = []  # With these, no service is a copy of another.
        self._tallies_of_copies = Tallies(self._columns, self._own_keys)
        self._sets = Memory()
        self._memory: LRUCache[Hashable, Any] = LRUCache(_REMEMBERED)

    def catch_up(self, connection: Connection, stamp: int) -> None:
        changed = connection.execute(_ENTRIES.where(entry.c.stamp > self.stamp))
        for rows in changed.partitions(_BATCH):
            self._apply(rows)
        self.stamp, self.everything = stamp, bitsets.from_flags(self._present)
        self.live = self.everything & ~bitsets.from_flags(self._gone)
        self._copied = bitsets.from_flags(self._shares_key)
        self._memory.clear()

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        """The result of `work`, kept until the index changes or newer results crowd it out."""
        if key not in self._memory:
            self._memory[key] = work()
        result: T = self._memory[key]
        return result

    def by_size(self, slot: int) -> dict[int, int]:
        """The services that have something in this field, by its size."""

        def read(first: int) -> list[int]:
            sizes = self._sizes[first * _SLOTS + slot :: _SLOTS]
            return [bitsets.where(sizes, [size]) if size in sizes else 0 for size in range(1, 64)]

        return {size: ids for size, ids in enumerate(self._sets.get(slot, read), 1) if ids}

    def having(self, facet: str, value: str) -> int:
        """The services with this value, whatever its case and accents."""

        def read(first: int) -> list[int]:
            column, wanted = self._columns[facet][first:], "" if value == NOT_KNOWN else fold(value)
            cells = {cell for cell in set(column) if wanted in fold(cell).split(NEXT_VALUE)}
            return [bitsets.from_flags(bytes(map(cells.__contains__, column)))]

        self._split_facets()
        return self._sets.get((facet, value), read)[0]

    def count(self, ids: int) -> int:
        """How many of `ids` there are when copies count once."""
        copied = ids & self._copied
        groups = set(compress(self.copy_keys, bitsets.to_flags(copied)))
        return (ids ^ copied).bit_count() + len(groups)

    def facets(self, ids: int, copies: bool) -> dict[str, Counts]:
        """The commonest values of each facet, with the number of hits that the filter leaves."""
        tallies, copied = self._counting(copies)
        return self.remember(("facets", ids, copies), lambda: tallies.commonest(ids, copied))

    def values(self, facet: str, ids: int, copies: bool) -> Counts:
        tallies, copied = self._counting(copies)
        return self.remember((facet, ids, copies), lambda: tallies.every(facet, ids, copied))

    def _counting(self, copies: bool) -> tuple[Tallies, int]:
        self._split_facets()
        if not copies:
            return self._tallies, self._copied
        self._own_keys += range(len(self._own_keys), len(self.copy_keys))
        return self._tallies_of_copies, 0

    def _apply(self, rows: Sequence[AnyRow]) -> None:
        numbers, digests, copy_keys, gone, sizes, facets, words = zip(*rows, strict=True)
        self._grow(max(numbers) + 1)
        # A recheck stamps every service, but changes few: what is known of the others holds.
        reworded, regrouped = [], []
        for number, digest, copy_key, size in zip(numbers, digests, copy_keys, sizes, strict=True):
            if self._digests[number] != (digest or 0):
                self._digests[number] = digest or 0
                reworded.append(number)
            self._present[number] = digest is not None
            self._sizes[number * _SLOTS : (number + 1) * _SLOTS] = size
            if self.copy_keys[number] != (key := copy_key or number):
                self.copy_keys[number] = key
                regrouped.append(number)
            if (first := self._first_with_key.setdefault(key, number)) != number:
                self._shares_key[first] = self._shares_key[number] = 1
        for number, has_gone in zip(numbers, gone, strict=True):
            self._gone[number] = bool(has_gone)
        self._unsplit.update(zip(numbers, facets, strict=True))
        self._tallies.outdate(regrouped)
        if reworded:
            self._sets.outdate(min(reworded))
            self.postings.outdate(min(reworded))
            self.vocabulary.learn(set(" ".join(words).split()))

    def _split_facets(self) -> None:
        changed = set()
        for numbers in batches(self._unsplit, _BATCH):
            all_cells = NEXT_FACET.join(map(self._unsplit.__getitem__, numbers)).split(NEXT_FACET)
            for place, (name, column) in enumerate(self._columns.items()):
                column += [""] * (len(self._present) - len(column))
                cells = all_cells[place :: len(FACETS)]
                cells = self._spellings[name].unify(cells) if name in _TYPED else cells
                for number, cell in zip(numbers, map(sys.intern, cells), strict=True):
                    if column[number] != cell:
                        column[number] = cell
                        changed.add(number)
        self._unsplit.clear()
        if changed:
            self._tallies.outdate(changed)
            if self._own_keys:
                self._own_keys += range(len(self._own_keys), len(self.copy_keys))
                self._tallies_of_copies.outdate(changed)
            self._sets.outdate(min(changed))

    def _grow(self, size: int) -> None:
        more = bytes(max(0, size - len(self._present)))
        self._present += more
        self._gone += more
        self._sizes += more * _SLOTS
        self._shares_key += more
        self._digests.frombytes(more * self._digests.itemsize)
        self.copy_keys += more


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
