"""The server's hold on a catalog, which may appear, or be replaced, while it runs."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError

T = TypeVar("T")

_QUICK_SECONDS = 0.05
_KEEP_FACTOR = 60


class Shelf:
    def __init__(self, config: Config) -> None:
        self.config = config
        self._catalog: Catalog | None = None
        self._file: int | None = None
        self._opening, self._counting = threading.Lock(), threading.Lock()
        self._kept: dict[Callable[[Any], Any], tuple[float, Any]] = {}

    def catalog(self) -> Catalog:
        with self._opening:
            # Open connections would go on reading a deleted file, and new ones would create it.
            if (file := self._file_id()) != self._file:
                self.close()
            if self._catalog is None:
                self._catalog, self._file = Catalog.open(self.config), file
            return self._catalog

    def totals(self, work: Callable[[Any], T]) -> T:
        """Read a figure that scans the whole catalog. The slower it is, the longer it is kept."""
        catalog = self.catalog()
        with self._counting:
            until, result = self._kept.get(work, (0.0, None))
            if (start := time.monotonic()) >= until:
                with catalog.reading() as connection:
                    result = work(connection)
                cost = time.monotonic() - start
                self._kept[work] = start + cost * _KEEP_FACTOR * (cost > _QUICK_SECONDS), result
        return result  # type: ignore[no-any-return]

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
