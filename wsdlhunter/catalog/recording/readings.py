"""A root WSDL's closure at one moment, as it is recorded and as it is read back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import Any

from sqlalchemy import Connection

from wsdlhunter import __version__
from wsdlhunter.catalog.recording import blobs, contents
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.text import charset_of
from wsdlhunter.urls import location_key, text_key
from wsdlhunter.wsdl.bundle import bundle
from wsdlhunter.wsdl.closure import Closure
from wsdlhunter.wsdl.contract import READER, contract_hash, field_names
from wsdlhunter.wsdl.diff.services import Findings
from wsdlhunter.wsdl.limits import Limits
from wsdlhunter.wsdl.loading import NOT_ASKED_FOR, NOT_FETCHED, ClosureBuilder, Original
from wsdlhunter.wsdl.mex import section_url
from wsdlhunter.wsdl.model import Description, Service
from wsdlhunter.wsdl.reading.describe import describe

MAX_NAME = 500  # Names are indexed, and PostgreSQL limits the size of an index entry.
# What was within the limits when it was stored must stay readable if they are lowered.
STORED_LIMITS = Limits(nesting=2048, depth=10**6, documents=10**6, closure_bytes=2**40)


@dataclass(frozen=True, slots=True)
class ParsedService:
    """A service of a reading, with the hashes that versions and copies are told by."""

    service: Service
    name: str
    contract: str
    addresses: int
    fields: str
    packed_fields: dict[str, str]


@dataclass
class Reading:
    closure: Closure
    captured_at: datetime
    headers: Mapping[str, str] = field(default_factory=dict)  # Of the root's response.
    published_at: str | None = None  # If that redirects, for now, to where the bytes came from.
    # What it has been compared with: stored closures by their bytes, and changes by version.
    restored: dict[str, "Reading"] = field(default_factory=dict, repr=False)
    compared: dict[int, list[tuple[str, str, str]]] = field(default_factory=dict, repr=False)
    findings: Findings = field(default_factory=dict, repr=False)

    @property
    def url(self) -> str:
        return self.published_at or self.closure.root.url

    @property
    def notes(self) -> list[str]:
        """What was amiss in fetching it."""
        return [*self.closure.notes, *filter(None, [self.headers.get("tls")])]

    @cached_property
    def location(self) -> int:
        return location_key(self.url)

    @cached_property
    def digest(self) -> int:
        """Equal when this release has read the same bytes before."""
        digests = [document.sha256 for document in self.closure.documents]
        failed = [each for each in self.closure.waived if each.reason != NOT_ASKED_FOR]
        reasons = [each.reason for each in (*self.closure.missing, *failed)]
        return digest_of(self.url, [*digests, *reasons])

    @cached_property
    def fingerprint(self) -> int:
        """Equal when it has also read them under the same limits."""
        return fingerprint_of(self.digest, self.closure.limits)

    @cached_property
    def description(self) -> Description:
        return describe(self.closure, self.headers)

    @cached_property
    def services(self) -> list[ParsedService]:
        services = (_parse_service(service, self.url) for service in self.description.offers)
        return list({parsed.name: parsed for parsed in services}.values())

    @cached_property
    def parts(self) -> list[dict[str, Any]]:
        found = [(self.url, self.closure.root), *self.closure.resolved.items()]
        parts: list[dict[str, Any]] = [
            {"location": location, "url": document.url, "sha256": document.sha256}
            | {"charset": document.charset}
            for location, document in found
        ]
        places = {
            location: place
            for place, (location, _) in enumerate(found)
            if not section_url(location, self.closure.root.url)
        }
        for part, (_, document) in zip(parts, found, strict=True):
            # The places of what it imports, so that a recrawl can ask for them without parsing it.
            needed = (each.location for each in document.references if not each.well_known)
            if imports := [places[each] for each in needed if each in places]:
                part["imports"] = imports
        return parts + [{"location": m.location, "reason": m.reason} for m in self.closure.missing]

    @cached_property
    def files(self) -> dict[str, bytes]:
        return bundle(self.closure)

    def prepare(self, with_bundle: bool) -> None:
        """Work out all that recording needs, so that no lock is held meanwhile."""
        for step in preparations(with_bundle):
            step(self)

    def named(self, name: str) -> ParsedService:
        """The service of that name, else the first."""
        return next((parsed for parsed in self.services if parsed.name == name), self.services[0])


@dataclass(frozen=True, slots=True)
class Unchanged:
    """Stands in for the reading of a whole closure whose bytes this release has recorded."""

    location: int
    fingerprint: int
    captured_at: datetime


def digest_of(url: str, digests: Iterable[str]) -> int:
    return text_key(" ".join([__version__, str(READER), url, *digests]))


def fingerprint_of(digest: int, limits: Limits) -> int:
    return text_key(f"{digest} {limits}")


def preparations(with_bundle: bool) -> list[Callable[[Reading], object]]:
    """The steps of `Reading.prepare`, in order."""
    return list(map(attrgetter, ["description", "services", "parts", *["files"] * with_bundle]))


def stored(connection: Connection, row: AnyRow) -> Original:
    """The bytes of a row that has a `url`, a `sha256` and the `headers` of a response."""
    charset = charset_of(row.headers.get("content-type", ""))
    return Original(row.url, row.sha256, lambda: blobs.load(connection, row.sha256) or b"", charset)


def restore(
    connection: Connection,
    version: Any,
    builder: ClosureBuilder | None = None,
    max_fields: int = STORED_LIMITS.fields,
) -> Reading:
    """Assemble a stored version again from its original bytes."""
    parts = {part["location"]: part for part in version.parts}

    def original(part: dict[str, Any]) -> Original:
        digest = part["sha256"]
        return Original(
            part["url"], digest, lambda: blobs.load(connection, digest) or b"", part["charset"]
        )

    def find(location: str) -> Original | str:
        part = parts.get(location, {"reason": NOT_FETCHED})
        return original(part) if "sha256" in part else str(part["reason"])

    builder = builder or ClosureBuilder(STORED_LIMITS)
    closure = builder.build(original(version.parts[0]), find, web=False)
    closure = replace(closure, limits=replace(closure.limits, fields=max_fields))
    return Reading(closure, version.captured_at, version.headers, version.parts[0]["location"])


def _parse_service(service: Service, url: str) -> ParsedService:
    name = service.name or url.partition("?")[0].rstrip("/").rpartition("/")[2] or "service"
    addresses = sorted({endpoint.address or "" for endpoint in service.endpoints})
    return ParsedService(
        service,
        name[:MAX_NAME],
        contract_hash(service),
        text_key("\n".join(addresses)),
        " ".join(field_names(service)),
        contents.pack_fields(service),
    )
