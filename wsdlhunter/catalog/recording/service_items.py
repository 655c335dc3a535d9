"""The flat record of a service, as feeds and users' pipelines get it."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, select

from wsdlhunter.catalog.schema import endpoint, listing, operation, service
from wsdlhunter.catalog.statements import AMONG, AnyRow, batches, fetch
from wsdlhunter.items import ServiceItem

_SERVICES = select(
    *service.c["id", "kind", "name", "wsdl_url", "wsdl_version", "target_namespace"],
    *service.c["documentation", "complete", "stack"],
).where(service.c.id.in_(AMONG))
_LISTINGS = (
    select(
        *listing.c["service_id", "registry", "url", "provider", "country", "description", "tags"],
        *listing.c["category", "availability", "monitored_since", "wsdl_error"],
    )
    .where(listing.c.service_id.in_(AMONG))
    .order_by(listing.c.last_seen)
)
_NAMES = {
    column.table: select(column.table.c.service_id, column)
    .where(column.table.c.service_id.in_(AMONG))
    .order_by(*column.table.primary_key)
    for column in (operation.c.name, endpoint.c.address)
}


def service_items(connection: Connection, service_ids: Iterable[int]) -> list[ServiceItem]:
    items = []
    for ids in batches(service_ids):
        listed = {row.service_id: row for row in fetch(connection, _LISTINGS, among=ids)}
        operations, addresses = (
            _grouped(fetch(connection, each, among=ids)) for each in _NAMES.values()
        )
        items += [
            _item(row, listed.get(row.id), operations.get(row.id, []), addresses.get(row.id, []))
            for row in fetch(connection, _SERVICES, among=ids)
        ]
    return items


def _grouped(rows: Iterable[Any]) -> dict[int, list[str]]:
    groups: dict[int, list[str]] = {}
    for service_id, value in rows:
        if value:
            groups.setdefault(service_id, []).append(value)
    return groups


def _item(
    row: AnyRow, listed: AnyRow | None, operations: list[str], addresses: list[str]
) -> ServiceItem:
    facts = listed._asdict() if listed else {}
    since = facts.get("monitored_since")
    return ServiceItem(
        id=row.id,
        kind=row.kind,
        name=row.name,
        wsdl_url=row.wsdl_url,
        wsdl_version=row.wsdl_version,
        target_namespace=row.target_namespace,
        documentation=row.documentation,
        complete=row.complete,
        stack=row.stack,
        operations=operations,
        endpoints=list(dict.fromkeys(addresses)),
        registry=facts.get("registry"),
        listing_url=facts.get("url"),
        provider=facts.get("provider"),
        country=facts.get("country"),
        description=facts.get("description"),
        tags=facts.get("tags", []),
        category=facts.get("category"),
        availability=facts.get("availability"),
        monitored_since=since.isoformat() if since else None,
        wsdl_error=facts.get("wsdl_error"),
    )
