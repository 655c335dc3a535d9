"""Assemble a crawled root from stored bytes, or tell which imports it still needs."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from wsdlhunter.catalog.frontier.queue import QueuedLink
from wsdlhunter.catalog.frontier.results import STANDARD, result_of
from wsdlhunter.catalog.recording.bundles import Bundles
from wsdlhunter.catalog.recording.readings import (
    Reading,
    Unchanged,
    digest_of,
    fingerprint_of,
    stored,
)
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.items import IMPORT, IMPORT_PRIORITY, Link
from wsdlhunter.urls import IN_ZIP, host_of, resolve, url_key, variant_rank
from wsdlhunter.wsdl.document import Unreadable
from wsdlhunter.wsdl.limits import Limits
from wsdlhunter.wsdl.loading import PENDING, ClosureBuilder, Original


@dataclass(slots=True)
class Assembly:
    row: AnyRow
    reading: Reading | Unchanged | None = None
    size: int = 0  # Of the documents that were parsed for it.
    awaits: int | None = None
    leads: list[QueuedLink] = field(default_factory=list)
    unreadable: dict[int, Unreadable] = field(default_factory=dict)  # By the id of the URL.


class Assembler:
    def __init__(self, run_id: int, limits: Limits, bundles: Bundles) -> None:
        self._run_id, self._limits, self._bundles = run_id, limits, bundles
        self._builder = ClosureBuilder(limits)

    def assemble(self, connection: Connection, row: AnyRow, known: AnyRow | None) -> Assembly:
        """`known` is the catalog's root at the row's address, as `roots.known` gives it."""
        assembly = Assembly(row, awaits=self._better_variant(connection, row))
        if assembly.awaits is not None:
            return assembly
        if known and (recalled := self._recall(connection, row, known)):
            return recalled
        ids: dict[str, int] = {}

        def original(found: AnyRow) -> Original:
            ids[found.url] = found.id
            return stored(connection, found)

        def find(address: str) -> Original | str:
            found = self._fetched(connection, assembly, address)
            return found if isinstance(found, str) else original(found)

        try:
            closure = self._builder.build(original(row), find, web=True)
        except Unreadable as error:
            assembly.unreadable[row.id] = error
            return assembly
        assembly.size = sum(each.size for each in closure.documents)
        assembly.unreadable = {ids[url]: error for url, error in closure.unreadable.items()}
        standards = {resolve("", each.location) for each in closure.waived}
        for lead in assembly.leads:
            if lead.link.url in standards:
                lead.link.context = {"root": row.url, STANDARD: True}
        if assembly.awaits is None:
            assembly.reading = Reading(closure, row.fetched_at, row.headers)
        return assembly

    def _recall(self, connection: Connection, row: AnyRow, known: AnyRow) -> Assembly | None:
        """The same bytes name the same imports. None if a document has to be parsed after all."""
        if not (known.complete and known.parts) or row.fetched_at < known.captured_at:
            return None
        own, *imports = known.parts
        digests = {part["url"]: part["sha256"] for part in known.parts}
        if (own["url"], own["sha256"]) != (row.url, row.sha256) or (
            fingerprint_of(digest_of(row.url, digests.values()), self._limits) != known.fingerprint
        ):
            return None
        assembly, named = Assembly(row), set(own.get("imports", ()))
        # Parts are breadth first, so each comes after a document that names it.
        for place, part in enumerate(imports, 1):
            if place not in named and assembly.awaits is not None:
                continue  # What names it may be pending, and may have changed.
            found = self._fetched(connection, assembly, resolve("", part["location"]) or "")
            if isinstance(found, str):
                if found != PENDING or place not in named:
                    return None
            elif (found.url, found.sha256) != (part["url"], part["sha256"]):
                return None
            elif place in named:
                named.update(part.get("imports", ()))
        if assembly.awaits is None:
            if not self._bundles.has(known.bundle):
                return None
            assembly.reading = Unchanged(known.location, known.fingerprint, row.fetched_at)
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

    def _fetched(self, connection: Connection, assembly: Assembly, address: str) -> AnyRow | str:
        """The row of `address`, or why there is none. A new address joins the frontier."""
        key, root = url_key(address), assembly.row
        result = result_of(connection, self._run_id, key)
        zipped = IN_ZIP in root.url and not root.headers
        if result is None and zipped and host_of(address) == host_of(root.url):
            return "not-in-zip"
        if result is None:
            link = Link(
                address, IMPORT, IMPORT_PRIORITY, hops=0, context={"root": root.url}, key=key
            )
            assembly.leads.append(QueuedLink(link, root.depth, root.seed, root.zone, root.url))
        if result is None or result.pending:
            assembly.awaits = result.row.key if result else key
            return PENDING
        if result.row.sha256 is None or result.row.state == "error":
            return result.failure("not-xml")
        return result.row
