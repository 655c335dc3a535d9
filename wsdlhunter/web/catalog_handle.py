"""The server's handle on a catalog, which may appear, or be replaced, while it runs."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

from cachetools import LRUCache

from wsdlhunter.catalog.browse.activity import service_ids_of_run
from wsdlhunter.catalog.browse.inventory import NOT_KNOWN, InventoryFilters, inventory_counts
from wsdlhunter.catalog.browse.overview import last_change, rough_size
from wsdlhunter.catalog.browse.paging import Paged
from wsdlhunter.catalog.browse.service_rows import ServiceRow, service_rows
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.status import RunStatus
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError

T = TypeVar("T")

LARGE = 10_000  # Services.

_MOST_KEPT = 16
_FRESH_SECONDS = 30  # After this, the next reader still gets the old figures, and renews them.
_STALE_SECONDS = 600  # After this, the next reader waits.


class _Kept:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._value: object = None
        self._at = -math.inf

    def get(self, read: Callable[[], object]) -> object:
        with self._lock:
            age = time.monotonic() - self._at
            if age > _STALE_SECONDS:
                self._value, self._at = read(), time.monotonic()
            elif age > _FRESH_SECONDS:
                self._at = time.monotonic()
                threading.Thread(target=self._renew, args=(read,), daemon=True).start()
            return self._value

    def _renew(self, read: Callable[[], object]) -> None:
        with suppress(UserError):  # The next page that reads the catalog reports it.
            self._value = read()


class CatalogHandle:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._catalog: Catalog | None = None
        self._file: int | None = None
        self._opening, self._keeping = threading.Lock(), threading.Lock()
        self._kept: LRUCache[Hashable, _Kept] = LRUCache(_MOST_KEPT)
        self._unchanged: LRUCache[Hashable, object] = LRUCache(_MOST_KEPT)

    def catalog(self) -> Catalog:
        with self._opening:
            # Open connections would go on reading a deleted file, and new ones would create it.
            if (file := self._file_id()) != self._file:
                self.close()
            if self._catalog is None:
                self._catalog, self._file = Catalog.open(self.config), file
            return self._catalog

    def totals(self, work: Callable[[Any], T], key: Hashable = None) -> T:
        """Read what takes a scan of the whole catalog. For a large one, that is kept a while."""
        with (catalog := self.catalog()).reading() as connection:
            if rough_size(connection) < LARGE:
                return work(connection)
        with self._keeping:
            kept = self._kept.setdefault(key or work, _Kept())
        return cast(T, kept.get(partial(catalog.read, work)))

    def until_changed(self, work: Callable[[Any], T], key: Hashable) -> T:
        """Read what depends on the inventory alone. It is kept for as long as it is true."""
        with self.catalog().reading() as connection:
            key = key, last_change(connection)
            with self._keeping:
                if key in self._unchanged:
                    return cast(T, self._unchanged[key])
            value = work(connection)
        with self._keeping:
            self._unchanged[key] = value
        return value

    def inventory_facets(self, filters: InventoryFilters) -> dict[str, list[tuple[str, int]]]:
        def count(connection: Any) -> dict[str, list[tuple[str, int]]]:
            return {
                name: [(value or NOT_KNOWN, number) for value, number in counts]
                for name, counts in inventory_counts(connection, filters).items()
            }

        return self.until_changed(count, filters)

    def services_of(self, run: RunStatus, limit: int, offset: int) -> Paged[ServiceRow]:
        # With these in the key, a run that has just ended shows all of its results at once.
        key = run.id, run.state, run.finished_at
        has_stopped = run.state not in ("running", "stalled")
        ids = self.totals(partial(service_ids_of_run, run_id=run.id, has_stopped=has_stopped), key)
        with self.catalog().reading() as connection:
            return Paged(
                len(ids), limit, offset, service_rows(connection, ids[offset : offset + limit])
            )

    def close(self) -> None:
        if self._catalog:
            self._catalog.close()
        self._catalog, self._kept = None, LRUCache(_MOST_KEPT)
        self._unchanged = LRUCache(_MOST_KEPT)

    def _file_id(self) -> int | None:
        with suppress(OSError):
            if path := self.config.sqlite_path:
                return path.stat().st_ino
        return None
