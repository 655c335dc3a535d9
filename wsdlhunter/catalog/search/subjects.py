"""Gather what the catalog says of each service: the text to search and the facts to filter by."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote

from sqlalchemy import Connection, Select, Table, func, select

from wsdlhunter.catalog.schema import (
    endpoint,
    listing,
    operation,
    outage,
    probe,
    seed_row,
    seed_service,
    service,
    usage,
)
from wsdlhunter.catalog.search.tokens import listed
from wsdlhunter.catalog.statements import AMONG, AnyRow, Values, fetch_among
from wsdlhunter.urls import host_of

_OF_INVENTORY = ("state", "owner", "environment")
FACETS = (
    "provider",
    "host",
    "country",
    "tag",
    "protocol",
    "stack",
    "has_wsdl",
    "up",
    *_OF_INVENTORY,
)
# The columns of a listing that its page fills, and that the index or the inventory holds.
LISTED = (
    "name",
    "provider",
    "country",
    "description",
    "tags",
    "category",
    "environment",
    "unnamed",
)
OUTER_FIELDS = 8  # Field names come outermost first, and the first say most about a service.


class Fields(NamedTuple):
    """The terms of a service. The order is that of the index's slots."""

    name: str
    operations: str
    labels: str
    documentation: str
    outer_fields: str
    inner_fields: str
    address: str


@dataclass(slots=True)
class Subject:
    row: AnyRow
    operations: list[AnyRow] = field(default_factory=list)
    listings: list[AnyRow] = field(default_factory=list)
    endpoints: list[AnyRow] = field(default_factory=list)
    probes: list[AnyRow] = field(default_factory=list)
    facts: list[AnyRow] = field(default_factory=list)  # One row, with what the inventory needs.
    inventory: Values = field(default_factory=dict)  # Its row there, once that has been made.

    def listed_as(self, column: str) -> list[str]:
        return _distinct([getattr(each, column) for each in self.listings])

    def names(self) -> list[str]:
        return _distinct([self.row.name, *self.listed_as("name")])

    def tags(self) -> list[str]:
        return _distinct([tag for each in self.listings for tag in each.tags])

    def labels(self) -> list[str]:
        return [*self.listed_as("provider"), *self.tags(), *self.listed_as("category")]

    def prose(self) -> list[str]:
        notes = [each.documentation for each in self.operations]
        return _distinct([*self.listed_as("description"), self.row.documentation, *notes])

    def field_names(self) -> list[str]:
        return str(self.row.fields or "").split()

    def hosts(self) -> list[str]:
        """Its WSDL's, and those of its endpoints that name a real machine."""
        real = (each for each in self.endpoints if each.flag not in ("localhost", "placeholder"))
        ports = [host_of(each.address or "") for each in real]
        return _distinct([self.row.host, *ports, self.inventory.get("host")])

    def address(self) -> list[str]:
        """The hosts and the file name, which is often the best name that a service has."""
        path = (self.row.wsdl_url or "").partition("?")[0].rstrip("/")
        name = re.sub(r"\.\w{1,5}$", "", unquote(path.rpartition("/")[2]))
        return _distinct([*self.hosts(), name])

    def fields(self) -> Fields:
        names = self.field_names()
        return Fields(
            listed(self.names()),
            listed(each.name for each in self.operations),
            listed(self.labels()),
            listed(self.prose()),
            listed(names[:OUTER_FIELDS]),
            listed(names[OUTER_FIELDS:]),
            listed(self.address()),
        )

    def facets(self) -> list[list[str]]:
        """Its values for each of `FACETS`."""
        return [
            self.listed_as("provider"),
            self.hosts(),
            self.listed_as("country"),
            self.tags(),
            _distinct([each.protocol for each in self.endpoints]),
            _distinct([self.row.stack]),
            [json.dumps(self.row.kind in ("service", "interface"))],
            [json.dumps(any(each.up for each in self.probes))] if self.probes else [],
            *(_distinct([self.inventory[name]]) for name in _OF_INVENTORY),
        ]


def _of_services(table: Table, order: str, *columns: str) -> Select[*tuple[Any, ...]]:
    query = select(*table.c["service_id", *columns]).where(table.c.service_id.in_(AMONG))
    return query.order_by(table.c.service_id, table.c[order])


def _latest_probes() -> Select[*tuple[Any, ...]]:
    """The endpoint probes of the last run that made any for the service."""
    earlier = probe.alias()
    last_run = (
        select(earlier.c.run_id)
        .where(earlier.c.service_id == service.c.id, earlier.c.target == "endpoint")
        .order_by(earlier.c.checked_at.desc())
        .limit(1)
        .scalar_subquery()
    )
    last = select(service.c.id, last_run.label("run_id")).where(service.c.id.in_(AMONG)).cte()
    last = last.prefix_with("MATERIALIZED")  # Or it is worked out again for each probe.
    return (
        select(probe.c.service_id, probe.c.up)
        .join(last, (probe.c.service_id == last.c.id) & (probe.c.run_id == last.c.run_id))
        .where(probe.c.target == "endpoint")
    )


def _facts() -> Select[*tuple[Any, ...]]:
    called = usage.c.service_id == service.c.id
    down = select(func.min(outage.c.reason)).where(
        outage.c.service_id == service.c.id, outage.c.back_at.is_(None)
    )
    return (
        select(*service.c["id", "complete", "contract", "target_namespace", "security"])
        .add_columns(seed_row.c.url.label("seed_url"), *seed_row.c["owner", "environment"])
        .add_columns(select(func.sum(usage.c.requests)).where(called).label("requests"))
        .add_columns(select(func.max(usage.c.last_used)).where(called).label("last_used"))
        .add_columns(down.label("outage"))
        .outerjoin(seed_service, seed_service.c.service_id == service.c.id)
        .outerjoin(seed_row, seed_row.c.key == seed_service.c.key)
        .where(service.c.id.in_(AMONG))
    )


_SERVICES = select(
    *service.c["id", "name", "kind", "wsdl_url", "host", "stack", "documentation", "fields"],
    *service.c["copy_key", "gone_at"],
).where(service.c.id.in_(AMONG))
_DETAILS = {
    "operations": _of_services(operation, "position", "name", "documentation"),
    "listings": _of_services(listing, "id", *LISTED, "wsdl_error", "last_seen"),
    "endpoints": _of_services(endpoint, "position", "protocol", "address", "flag"),
    "probes": _latest_probes(),
    "facts": _facts(),
}
WORDS = ("operations", "listings")  # The details that hold text.


def load(
    connection: Connection, ids: Sequence[int], details: Iterable[str] = tuple(_DETAILS)
) -> dict[int, Subject]:
    found = {row.id: Subject(row) for row in fetch_among(connection, _SERVICES, ids)}
    for name in details:
        for row in fetch_among(connection, _DETAILS[name], found):
            getattr(found[row[0]], name).append(row)
    return found


def _distinct(values: Sequence[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))
