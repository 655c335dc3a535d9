"""Assemble a crawled root from stored bytes, or tell which imports it still needs."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from wsdlhunter.catalog import blobs
from wsdlhunter.catalog.frontier import Lead
from wsdlhunter.catalog.readings import Reading
from wsdlhunter.catalog.recent import Recent
from wsdlhunter.catalog.results import result_of
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.items import IMPORT, IMPORT_PRIORITY, Link
from wsdlhunter.scope.repair import public_addresses
from wsdlhunter.text import charset_of
from wsdlhunter.urls import IN_ZIP, host_of, origin_of, resolve, url_key, variant_rank
from wsdlhunter.wsdl.closure import Missing, gather
from wsdlhunter.wsdl.document import Document, Reference, Unreadable, parse
from wsdlhunter.wsdl.limits import Limits

_PENDING = "pending"
_PASSING = ("timeout", "refused", "connection", "cut-off", "http-429", "http-503", "robots")
_STANDARDS_HOSTS = ("schemas.xmlsoap.org", "www.w3.org")


@dataclass(slots=True)
class Assembly:
    row: AnyRow
    reading: Reading | None = None
    awaits: int | None = None
    leads: list[Lead] = field(default_factory=list)
    unreadable: dict[int, Unreadable] = field(default_factory=dict)  # By the id of the URL.
    charsets: dict[str, str | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Assembler:
    def __init__(self, run_id: int, limits: Limits) -> None:
        self._run_id, self._limits = run_id, limits
        self._recent = Recent()

    def assemble(self, connection: Connection, row: AnyRow) -> Assembly:
        assembly = Assembly(row, awaits=self._better_variant(connection, row))
        if assembly.awaits is None and (root := self._read(connection, row, assembly)):
            closure = gather(root, lambda ref: self._load(connection, ref, assembly), self._limits)
            if assembly.awaits is None:
                notes = tuple(filter(None, [*assembly.notes, row.headers.get("tls")]))
                assembly.reading = Reading(
                    closure, row.fetched_at, row.headers, assembly.charsets, notes
                )
        return assembly

    def _better_variant(self, connection: Connection, row: AnyRow) -> int | None:
        """`?singleWsdl` and `?wsdl2` wait for `?wsdl`, if the run has it."""
        if not variant_rank(row.url):
            return None
        for query in ("?wsdl", "?WSDL"):
            other = result_of(connection, self._run_id, url_key(row.url.partition("?")[0] + query))
            if other and other.row.id != row.id and (other.pending or other.row.unsettled):
                return int(other.row.awaits or other.row.key)
        return None

    def _load(
        self, connection: Connection, reference: Reference, assembly: Assembly
    ) -> Document | Missing:
        address = resolve("", reference.location)
        if address is None:
            return Missing(reference.location, "bad-url")
        if reference.well_known and host_of(address) in _STANDARDS_HOSTS:
            return Missing(reference.location, "well-known")
        found = self._fetch(connection, address, assembly)
        if isinstance(found, str) and _may_be_back_end(reference, found, assembly.row):
            found = self._repair(connection, reference, assembly) or found
        return Missing(reference.location, found) if isinstance(found, str) else found

    def _repair(
        self, connection: Connection, reference: Reference, assembly: Assembly
    ) -> Document | None:
        for address in public_addresses(reference.location, assembly.row.url):
            found = self._fetch(connection, address, assembly)
            if found == _PENDING:
                break
            # The same query may well name another schema there.
            if isinstance(found, Document) and reference.namespace in (
                None,
                "",
                found.target_namespace,
            ):
                note = (
                    f"the import {reference.location} could not be had, and was read at {address}"
                )
                assembly.notes.append(note)
                return found
        return None

    def _fetch(self, connection: Connection, address: str, assembly: Assembly) -> Document | str:
        """The document at `address`, or why there is none. A new address joins the frontier."""
        key, root = url_key(address), assembly.row
        result = result_of(connection, self._run_id, key)
        if result is None and _is_zipped(root) and host_of(address) == host_of(root.url):
            return "not-in-zip"
        if result is None:
            link = Link(
                address, IMPORT, IMPORT_PRIORITY, hops=0, context={"root": root.url}, key=key
            )
            assembly.leads.append(Lead(link, root.depth, root.seed, root.zone, root.url))
        if result is None or result.pending:
            assembly.awaits = result.row.key if result else key
            return _PENDING
        if result.row.sha256 is None or result.row.state == "error":
            return result.failure("not-xml")
        return (
            self._read(connection, result.row, assembly)
            or assembly.unreadable[result.row.id].reason
        )

    def _read(self, connection: Connection, row: AnyRow, assembly: Assembly) -> Document | None:
        charset = assembly.charsets[row.url] = charset_of(row.headers.get("content-type", ""))

        def read() -> Document:
            return parse(blobs.load(connection, row.sha256) or b"", row.url, charset, self._limits)

        try:
            return self._recent.get((row.sha256, row.url), read)
        except Unreadable as error:
            assembly.unreadable[row.id] = error
            return None


def _is_zipped(root: AnyRow) -> bool:
    return IN_ZIP in root.url and not root.headers


def _may_be_back_end(reference: Reference, failure: str, root: AnyRow) -> bool:
    """A relative import is at the public address already, and so is one that is merely slow."""
    if failure == _PENDING or reference.well_known or _is_zipped(root):
        return False
    if origin_of(reference.location) == origin_of(root.url) and failure in _PASSING:
        return False
    return "://" in reference.written or reference.written.startswith("/")
