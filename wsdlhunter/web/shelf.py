"""The server's hold on a catalog, which may appear, or be replaced, while it runs."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from wsdlhunter.catalog.browse.overview import rough_size
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError

T = TypeVar("T")

LARGE = 10_000  # Services.

_FRESH_SECONDS = 30  # After this, the next reader still gets the old figures, and renews them.
_STALE_SECONDS = 600  # After this, the next reader waits.


@dataclass(slots=True)
class _Kept:
    value: Any
    at: float = field(default_factory=time.monotonic)


class Shelf:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._catalog: Catalog | None = None
        self._file: int | None = None
        self._opening, self._counting = threading.Lock(), threading.Lock()
        self._kept: dict[Callable[[Any], Any], _Kept] = {}

    def catalog(self) -> Catalog:
        with self._opening:
            # Open connections would go on reading a deleted file, and new ones would create it.
            if (file := self._file_id()) != self._file:
                self.close()
            if self._catalog is None:
                self._catalog, self._file = Catalog.open(self.config), file
            return self._catalog

    def totals(self, work: Callable[[Any], T]) -> T:
        """Read what takes a scan of the whole catalog. For a large one, that is kept a while."""
        with (catalog := self.catalog()).reading() as connection:
            if rough_size(connection) < LARGE:
                return work(connection)
        with self._counting:
            kept = self._kept.get(work)
            if kept is None or time.monotonic() > kept.at + _STALE_SECONDS:
                kept = self._kept[work] = _Kept(catalog.read(work))
            elif time.monotonic() > kept.at + _FRESH_SECONDS:
                kept.at = time.monotonic()
                threading.Thread(target=_renew, args=(kept, catalog, work), daemon=True).start()
        return cast(T, kept.value)

    def close(self) -> None:
        if self._catalog:
            self._catalog.close()
        self._catalog, self._kept = None, {}

    def _file_id(self) -> int | None:
        with suppress(OSError):
            if path := self.config.sqlite_path:
                return path.stat().st_ino
        return None


def is_absence(error: UserError) -> bool:
    """Is there just no catalog yet, as opposed to one that cannot be used?"""
    return str(error).startswith("There is no catalog")


def _renew(kept: _Kept, catalog: Catalog, work: Callable[[Any], Any]) -> None:
    with suppress(UserError):  # The next page that reads the catalog reports it.
        kept.value = catalog.read(work)
