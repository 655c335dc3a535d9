"""The paths that a site's scripts post to or delete. No GET is sent to them."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from cachetools import LRUCache

from wsdlhunter.extract.discovery.scripts import UNKNOWN
from wsdlhunter.items import Gap
from wsdlhunter.urls import origin_of, resolve, site_of

WRITTEN = "written"  # The reason of the notes that keep these paths in the catalog.

_ANY = "*"
_MOST = 500  # On one site.


class Writes:
    def __init__(self) -> None:
        self._patterns: LRUCache[str, set[str]] = LRUCache(1000)  # By site.

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def __contains__(self, url: str) -> bool:
        """A script may leave out the start of a path."""
        path = unquote(url.partition("?")[0]).rstrip("/").lower()
        return any(_ends_as(path, each) for each in self._patterns.get(site_of(url), ()))

    def learn(self, base: str, addresses: Iterable[str]) -> Iterator[Gap]:
        """Yields notes for a resumed run and for other workers. Being closed, they are no gaps."""
        for address in addresses:
            origin = origin_of(resolve(base, address.partition(UNKNOWN)[0]) or base)
            path = re.sub(r"^(?:\w+:)?//[^/]*|^[./]+(?=/)|[?#].*", "", address).rstrip("/")
            start = "" if path.startswith(("/", UNKNOWN)) else "/"
            pattern = (start + unquote(path)).lower().replace(UNKNOWN, _ANY)
            if re.search(r"\w", path) and self.add(origin, pattern):
                yield Gap("limit", f"{origin}/{pattern}", WRITTEN, pattern, closed=True)

    def add(self, url: str, pattern: str) -> bool:
        patterns = self._patterns.setdefault(site_of(url), set())
        if has_room := len(patterns) < _MOST:
            patterns.add(pattern)
        return has_room


def _ends_as(path: str, pattern: str) -> bool:
    *firsts, last = pattern.split(_ANY)
    if not path.endswith(last):
        return False
    at, rest = 0, path.split("/", 2)[-1].removesuffix(last)
    for part in firsts:
        if (at := rest.find(part, at)) < 0:
            return False
        at += len(part)
    return True
