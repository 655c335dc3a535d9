"""Choose what the monitor checks."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, delete, select

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.frontier.queue import Frontier, QueuedLink
from wsdlhunter.catalog.schema import endpoint, probe, service, sighting, version
from wsdlhunter.catalog.statements import AnyRow, batches
from wsdlhunter.items import ENDPOINT, MEX, WSDL, Link, Zone
from wsdlhunter.scope.availability import probe_address
from wsdlhunter.urls import IN_ZIP, resolve, text_key, url_key
from wsdlhunter.wsdl.reading.addresses import means_another_machine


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
    ports = select(service.c.id, service.c.wsdl_url, endpoint.c.address).join(
        endpoint, endpoint.c.service_id == service.c.id
    )
    for port in connection.execute(ports.where(endpoint.c.address.is_not(None))).all():
        if means_another_machine(port.address, port.wsdl_url):
            _forget_probes(connection, port)
        else:
            add(port, ENDPOINT, port.address, probe_address(port.address))
    for batch in batches(leads.values(), 2000):
        frontier.wake(connection, frontier.add(connection, batch))


def _forget_probes(connection: Connection, port: AnyRow) -> None:
    """Earlier releases asked such an address, and took it to be down."""
    mine = probe.c.service_id == port.id, probe.c.target == ENDPOINT, probe.c.url == port.address
    if connection.execute(delete(probe).where(*mine)).rowcount:
        reindex.services(connection, [port.id])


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
