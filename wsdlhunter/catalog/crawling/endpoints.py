"""List the SOAP endpoints of a run that turned out to publish no WSDL."""

from sqlalchemy import Connection, select

from wsdlhunter.catalog import touched
from wsdlhunter.catalog.crawling.results import result_of
from wsdlhunter.catalog.recording import roots, services
from wsdlhunter.catalog.recording.readings import MAX_NAME
from wsdlhunter.catalog.schema import endpoint, seed, service, url
from wsdlhunter.catalog.statements import AnyRow, update_by_id, upsert
from wsdlhunter.items import ENDPOINT, Origin
from wsdlhunter.urls import canonical, host_of, location_key, url_key


def record(connection: Connection, run_id: int, origin: Origin) -> list[int]:
    query = (
        select(*url.c["url", "detail", "zone", "seed", "fetched_at"], seed.c.source)
        .join(seed, (seed.c.run_id == url.c.run_id) & (seed.c.number == url.c.seed))
        .where(url.c.run_id == run_id, url.c.state == "done", url.c.reason == ENDPOINT)
    )
    rows = {canonical(row.url).partition("?")[0]: row for row in connection.execute(query)}
    described = _described(connection, run_id, list(rows))
    ids = {
        _keep(connection, run_id, origin, a, row) for a, row in rows.items() if a not in described
    }
    touched.services(connection, ids)
    return sorted(ids)


def _described(connection: Connection, run_id: int, addresses: list[str]) -> set[str]:
    """Those that have a WSDL of their own, or that some WSDL names as its port."""
    if not addresses:
        return set()
    ports = select(endpoint.c.address).join(service, service.c.id == endpoint.c.service_id)
    named = connection.scalars(
        ports.where(service.c.root_id.is_not(None), endpoint.c.address != "")
    )
    known = {_loosely(address) for address in named}

    def has_wsdl(address: str) -> bool:
        result = result_of(connection, run_id, url_key(address + "?wsdl"))
        return bool(result and result.row.root_id) or bool(
            roots.root_at(connection, address + "?wsdl")
        )

    return {address for address in addresses if _loosely(address) in known or has_wsdl(address)}


def _loosely(address: str) -> str:
    return canonical(address).partition("://")[2].partition("?")[0].rstrip("/").lower()


def _keep(connection: Connection, run_id: int, origin: Origin, address: str, row: AnyRow) -> int:
    location = location_key(address + "?wsdl")  # So that a WSDL published later takes over the id.
    values = {"last_seen": row.fetched_at, "run_id": run_id, "seed": row.seed}
    values |= {"source": row.source, "zone": row.zone, "origin": origin}
    service_id: int | None = connection.scalar(
        select(service.c.id).where(service.c.location == location)
    )
    if service_id is not None:
        update_by_id(connection, service, [{**values, "row_id": service_id}])
        return service_id
    last_segment = address.rstrip("/").rpartition("/")[2]
    values |= {"location": location, "name": (row.detail or last_segment)[:MAX_NAME]}
    values |= {"kind": "endpoint", "host": host_of(address), "complete": False}
    service_id = services.add(connection, {**values, "first_seen": row.fetched_at})
    port = {"service_id": service_id, "position": 0, "address": address, "protocol": "unknown"}
    upsert(connection, endpoint, [port], "service_id", "position")
    return service_id
