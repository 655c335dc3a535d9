"""All that the catalog knows of one service."""

from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection, Select, Table, func, select

from wsdlhunter.catalog.browse.availability import Availability, availability
from wsdlhunter.catalog.browse.paging import MAX_ID, Paged
from wsdlhunter.catalog.browse.service_rows import STATE, ServiceRow, WsdlState, list_services
from wsdlhunter.catalog.schema import endpoint, listing, operation, service, sighting, version
from wsdlhunter.catalog.status import trace

_COPIES_SHOWN = 20


@dataclass(frozen=True, slots=True)
class ListingRow:
    """What a registry says. Its `availability` is a claim, which we did not measure."""

    registry: str
    url: str
    name: str
    provider: str | None
    country: str | None
    description: str | None
    tags: list[str]
    category: str | None
    wsdl_url: str | None
    wsdl_error: str | None
    availability: float | None
    monitored_since: date | None
    facts: dict[str, str]


@dataclass(frozen=True, slots=True)
class EndpointRow:
    name: str | None
    address: str | None
    protocol: str | None
    flag: str | None


@dataclass(frozen=True, slots=True)
class SightingRow:
    source: str
    origin: str
    via: str | None
    run_id: int | None


@dataclass(frozen=True, slots=True)
class ServiceDetail:
    id: int
    name: str
    kind: str
    state: WsdlState
    wsdl_url: str | None
    wsdl_version: str | None
    target_namespace: str | None
    documentation: str | None
    host: str | None
    stack: str | None
    first_seen: datetime
    last_seen: datetime
    gone_at: datetime | None
    security: list[str]
    problems: list[str]
    operation_count: int
    version_count: int
    endpoints: list[EndpointRow]
    listings: list[ListingRow]
    sightings: list[SightingRow]
    trail: list[str]  # The URLs from a start URL to it.
    copies: Paged[ServiceRow]
    availability: list[Availability]


_COPIED = ("id", "name", "kind", "state", "wsdl_url", "wsdl_version", "target_namespace")
_ALSO_COPIED = ("documentation", "host", "stack", "first_seen", "last_seen", "gone_at")


def service_name(connection: Connection, service_id: int) -> str | None:
    name: str | None = connection.scalar(select(service.c.name).where(service.c.id == service_id))
    return name


def services_named(connection: Connection, name: str) -> dict[int, str | None]:
    """The id and WSDL address of each, whatever the case of its ASCII letters."""
    query = select(service.c.id, service.c.wsdl_url).order_by(service.c.id)
    rows = connection.execute(query.where(func.lower(service.c.name) == func.lower(name)))
    return {row.id: row.wsdl_url for row in rows}


def service_detail(connection: Connection, service_id: int) -> ServiceDetail | None:
    query = select(service, STATE).where(service.c.id == service_id)
    if not (0 < service_id <= MAX_ID and (row := connection.execute(query).first())):
        return None

    def count(table: Table) -> int:
        return connection.scalar(select(func.count()).where(table.c.service_id == service_id)) or 0

    ports = _select(endpoint, EndpointRow).where(endpoint.c.service_id == service_id)
    endpoints = [EndpointRow(*each) for each in connection.execute(ports.order_by("position"))]
    listed = _select(listing, ListingRow).where(listing.c.service_id == service_id)
    listings = [ListingRow(*each) for each in connection.execute(listed.order_by(listing.c.id))]
    seen = _select(sighting, SightingRow).where(sighting.c.root_id == row.root_id).distinct()
    sightings = [SightingRow(*each) for each in connection.execute(seen.order_by("source"))]
    if row.kind == "endpoint" and row.source:
        sightings.append(SightingRow(row.source, row.origin, None, row.run_id))
    address = row.wsdl_url or next((each.address for each in endpoints), None)
    referrers = [*(each.via for each in sightings), *(each.url for each in listings)]
    return ServiceDetail(
        **{name: getattr(row, name) for name in (*_COPIED, *_ALSO_COPIED)},
        security=row.security or [],
        problems=row.problems or [],
        operation_count=count(operation),
        version_count=count(version),
        endpoints=endpoints,
        listings=listings,
        sightings=sightings,
        trail=_trail(connection, next(filter(None, referrers), None), address),
        copies=list_copies(connection, service_id, _COPIES_SHOWN, 0),
        availability=availability(connection, service_id),
    )


def list_copies(
    connection: Connection, service_id: int, limit: int, offset: int
) -> Paged[ServiceRow]:
    """Services elsewhere with the same name, contract and endpoints."""
    key = connection.scalar(select(service.c.copy_key).where(service.c.id == service_id))
    if key is None:
        return Paged(0, limit, offset, [])
    others = (service.c.copy_key == key, service.c.id != service_id)
    return list_services(connection, limit, offset, *others)


def _trail(connection: Connection, referrer: str | None, address: str | None) -> list[str]:
    # The address itself is traced last of all: the monitor fetches it without following a link.
    start = referrer or address
    steps = [step.url for step in trace(connection, start)] if start else []
    return list(dict.fromkeys(filter(None, (*steps, referrer, address))))


def _select(table: Table, shape: Any) -> Select[*tuple[Any, ...]]:
    return select(*(table.c[spec.name] for spec in fields(shape)))
