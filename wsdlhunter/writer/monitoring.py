"""Choose what the monitor checks."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, select

from wsdlhunter.catalog.frontier.queue import Frontier, QueuedLink
from wsdlhunter.catalog.schema import endpoint, service, sighting, version
from wsdlhunter.catalog.statements import AnyRow, batches
from wsdlhunter.items import ENDPOINT, MEX, WSDL, Link, Zone
from wsdlhunter.scope.availability import probe_address
from wsdlhunter.urls import IN_ZIP, resolve, text_key, url_key


def plant(connection: Connection, frontier: Frontier, origins: Collection[str]) -> None:
    """Queue each WSDL and endpoint once, with the services that its probe is recorded for."""
    zones = _zones(connection, origins)
    leads: dict[int, QueuedLink] = {}

    def add(row: AnyRow, kind: str, known_as: str, address: str | None, **more: Any) -> None:
        if row.id not in zones or address is None:
            return
        # A class of start URL must not lend its reach to services that were found under another.
        key = (
            text_key(f"{kind} {zones[row.id]} {address}") if kind == ENDPOINT else url_key(address)
        )
        link = Link(address, kind, context={"url": known_as, "services": [], **more}, key=key)
        context = leads.setdefault(key, QueuedLink(link, 0, 0, zones[row.id], None)).link.context
        if context and row.id not in context["services"]:
            context["services"].append(row.id)

    # Only what was had by WS-MetadataExchange is asked for in that way again.
    latest = select(service.c.id, version.c.headers).where(
        version.c.id == service.c.version_id, service.c.wsdl_url.endswith("/mex")
    )
    posted = {r.id: {MEX: r.headers[MEX]} for r in connection.execute(latest) if MEX in r.headers}
    for row in connection.execute(select(service.c.id, service.c.wsdl_url, service.c.root_id)):
        if row.wsdl_url and IN_ZIP not in row.wsdl_url:
            more = {"record": bool(row.root_id), **posted.get(row.id, {})}
            add(row, WSDL, row.wsdl_url, resolve("", row.wsdl_url), **more)
    for port in connection.execute(select(endpoint.c.service_id.label("id"), endpoint.c.address)):
        add(port, ENDPOINT, port.address, probe_address(port.address or ""))
    for batch in batches(leads.values(), 2000):
        frontier.wake(connection, frontier.add(connection, batch))


def _zones(connection: Connection, origins: Collection[str]) -> dict[int, Zone]:
    """The services to check, each with the class of the start URL under which it was found."""
    found = select(service.c.id, sighting.c.origin, sighting.c.zone).join(
        sighting, sighting.c.root_id == service.c.root_id
    )
    rootless = select(*service.c["id", "origin", "zone"]).where(service.c.root_id.is_(None))
    zones: dict[int, Zone] = {}
    for row in (*connection.execute(found), *connection.execute(rootless)):
        if row.origin in origins and zones.get(row.id, "public") == "public":
            # A file or an archive says nothing of where its services may be reached from.
            zones[row.id] = row.zone if row.zone and row.origin in ("crawl", "sample") else "public"
    return zones
