"""Build the closure of a WSDL. Crawls, files, zips, archives and commands only supply the bytes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from hashlib import sha256
from operator import attrgetter
from typing import Self
from urllib.parse import urlsplit

from cachetools import LRUCache

from wsdlhunter.config import MIB
from wsdlhunter.errors import Unreadable
from wsdlhunter.urls import IN_ZIP, canonical, origin_of, resolve
from wsdlhunter.wsdl.closure import Closure, Missing, gather, is_local
from wsdlhunter.wsdl.document import Document, Reference, parse
from wsdlhunter.wsdl.limits import DEFAULT_LIMITS, Limits
from wsdlhunter.wsdl.mex import section_url

PENDING = "pending"
NOT_FETCHED = "not-fetched"
NOT_ASKED_FOR = "well-known"  # The same, of a standard's schema.

# At the root's own site these say that the address may be right, and the moment wrong.
_PASSING = ("timeout", "refused", "connection", "cut-off", "http-429", "http-503", "robots")
# Bytes of source; the parsed trees are about ten times that.
_CACHED_BYTES = 4 * MIB
_CACHED_LARGE_BYTES = 32 * MIB
_LARGE = MIB
_identity = attrgetter("url", "sha256", "charset")


@dataclass(frozen=True, slots=True)
class Original:
    """A document's bytes. They are only read if the document has not been parsed lately."""

    url: str
    sha256: str
    read: Callable[[], bytes]
    charset: str | None = None  # From HTTP.

    @classmethod
    def of(cls, url: str, body: bytes, charset: str | None = None) -> Self:
        return cls(url, sha256(body).hexdigest(), lambda: body, charset)


# Gives the bytes at an address, or the reason why there are none, or PENDING.
Find = Callable[[str], Original | str]


class ClosureBuilder:
    def __init__(self, limits: Limits = DEFAULT_LIMITS) -> None:
        self._limits = limits
        # Many roots import the same schemas.
        self._recent: LRUCache[object, Document] = LRUCache(_CACHED_BYTES, attrgetter("size"))
        # Only a root with large imports adds to this, so most crawls never pay for it.
        self._large: LRUCache[object, Document] = LRUCache(_CACHED_LARGE_BYTES, attrgetter("size"))

    def build(self, root: Original, find: Find, web: bool) -> Closure:
        """Raise `Unreadable` if the root is.

        With `web`, `find` can answer for http addresses, and is asked for an import's public
        address where the WSDL names a back end. It gets any other location as it stands.
        """
        notes: list[str] = []
        unreadable: dict[str, Unreadable] = {}

        def fetch(address: str) -> Document | str:
            if isinstance(found := find(address), str):
                return found
            try:
                return self.parse(found)
            except Unreadable as error:
                unreadable[found.url] = error
                return error.reason

        def load(reference: Reference) -> Document | Missing:
            found: Document | str
            if section := section_url(reference.location, root.url):
                found = self.parse(replace(root, url=section))
            elif web and not is_local(reference.location):
                found = _download(reference, root.url, fetch, notes)
            else:
                found = fetch(reference.location)
            if isinstance(found, Document):
                return found
            known = found == NOT_FETCHED and reference.well_known
            return Missing(reference.location, NOT_ASKED_FOR if known else found)

        closure = gather(self.parse(root), load, self._limits)
        imports = [each for each in closure.documents[1:] if each.size <= _CACHED_LARGE_BYTES]
        if sum(each.size for each in imports) > _LARGE:
            self._large.update((_identity(each), each) for each in imports)
        return replace(closure, notes=tuple(notes), unreadable=unreadable)

    def parse(self, original: Original) -> Document:
        key = _identity(original)
        if (document := self._large.get(key) or self._recent.get(key)) is None:
            document = parse(original.read(), original.url, original.charset, self._limits)
            if document.size <= _CACHED_BYTES:
                self._recent[key] = document
        return document


def _download(
    reference: Reference, root_url: str, fetch: Callable[[str], Document | str], notes: list[str]
) -> Document | str:
    if reference.needs_no_download:
        return NOT_FETCHED
    if (address := resolve("", reference.location)) is None:
        return "bad-url"
    found = fetch(address)
    if isinstance(found, str) and _may_be_back_end(reference, found, root_url):
        for guess in public_addresses(address, root_url):
            if (other := fetch(guess)) == PENDING:
                break
            # The same query may well name another schema there.
            if isinstance(other, Document) and (reference.namespace or "") in (
                "",
                other.target_namespace,
            ):
                notes.append(f"the import {address} could not be had, and was read at {guess}")
                return other
    return found


def _may_be_back_end(reference: Reference, failure: str, root_url: str) -> bool:
    if failure == PENDING or reference.well_known:
        return False
    if IN_ZIP in root_url or not root_url.startswith("http"):
        return False
    if origin_of(reference.location) == origin_of(root_url) and failure in _PASSING:
        return False
    # A relative import is at the public address already.
    return "://" in reference.written or reference.written.startswith("/")


def public_addresses(location: str, root_url: str) -> list[str]:
    """Guesses at `location` as seen from where its root WSDL was fetched, the likeliest first."""
    wanted, root = urlsplit(location), urlsplit(root_url)
    query = "?" + wanted.query if wanted.query else ""
    if query:
        # `?xsd=1` belongs to the endpoint, whatever path a proxy has given that.
        paths = [root.path, wanted.path]
        if _name(wanted.path) != _name(root.path):
            paths.reverse()
    else:
        paths = [wanted.path, root.path.rpartition("/")[0] + "/" + wanted.path.rpartition("/")[2]]
    guesses = dict.fromkeys(origin_of(root_url) + path + query for path in paths)
    tried = (canonical(location), canonical(root_url))
    return [guess for guess in guesses if canonical(guess) not in tried]


def _name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].lower()
