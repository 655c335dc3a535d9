"""List the SOAP endpoints of a run that turned out to publish no WSDL."""

from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import Connection, select

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.frontier.queue import FINISHED
from wsdlhunter.catalog.frontier.results import result_of
from wsdlhunter.catalog.recording import roots
from wsdlhunter.catalog.recording.readings import MAX_NAME
from wsdlhunter.catalog.schema import endpoint, seed, service, url
from wsdlhunter.catalog.statements import AnyRow, batches, insert_one, update_by_id, upsert
from wsdlhunter.items import ENDPOINT, PAGE, WSDL, Origin, Task
from wsdlhunter.scope.addresses import with_query
from wsdlhunter.urls import canonical, host_of, location_key, url_key


def attach(connection: Connection, run_id: int, tasks: Sequence[Task]) -> None:
    """Tell tasks of endpoints above them, which this process may not have met itself."""
    above: dict[int, list[Task]] = {}
    for task in tasks:
        for place in _places_above(task.url) if task.kind == PAGE else ():
            for query in ("", "?wsdl", "?WSDL"):
                above.setdefault(url_key(place + query), []).append(task)
    known = select(*url.c["key", "url", "kind", "state", "content", "reason"]).where(
        url.c.run_id == run_id
    )
    for keys in batches(above):
        for row in connection.execute(known.where(url.c.key.in_(keys))):
            is_wsdl = row.content == "wsdl" or (row.kind == WSDL and row.state not in FINISHED)
            if row.reason == ENDPOINT or (is_wsdl and "?" in row.url):
                for task in above[row.key]:
                    task.endpoint = row.url


def _places_above(address: str) -> Iterator[str]:
    place, has_query, _ = address.partition("?")
    place = place.rstrip("/") if has_query else place.rstrip("/").rpartition("/")[0]
    while place.count("/") > 2:
        yield place
        place = place.rpartition("/")[0]


def record(connection: Connection, run_id: int, origin: Origin) -> list[int]:
    query = (
        select(*url.c["url", "detail", "zone", "seed", "fetched_at"], seed.c.source)
        .join(seed, (seed.c.run_id == url.c.run_id) & (seed.c.number == url.c.seed))
        .where(url.c.run_id == run_id, url.c.state == "done", url.c.reason == ENDPOINT)
    )
    rows = {canonical(row.url).partition("?")[0]: row for row in connection.execute(query)}
    had = described(connection, run_id, [row.url for row in rows.values()])
    ids = {
        _keep(connection, run_id, origin, a, row) for a, row in rows.items() if row.url not in had
    }
    reindex.services(connection, ids)
    return sorted(ids)


def described(connection: Connection, run_id: int, urls: Collection[str]) -> set[str]:
    """The endpoints that have a WSDL of their own, or that some WSDL names as its port."""
    if not urls:
        return set()
    ports = select(endpoint.c.address).join(service, service.c.id == endpoint.c.service_id)
    named = connection.scalars(
        ports.where(service.c.root_id.is_not(None), endpoint.c.address != "")
    )
    known = {_loosely(address) for address in named}

    def has_wsdl(at: str) -> bool:
        result = result_of(connection, run_id, url_key(at))
        return bool((result and result.row.root_id) or roots.root_at(connection, at))

    return {
        each
        for each in urls
        if _loosely(each) in known
        or any(has_wsdl(with_query(at)) for at in (canonical(each).partition("?")[0], each))
    }


def _loosely(address: str) -> str:
    return canonical(address).partition("://")[2].partition("?")[0].rstrip("/").lower()


def _keep(connection: Connection, run_id: int, origin: Origin, address: str, row: AnyRow) -> int:
    location = location_key(address + "?wsdl")  # So that a WSDL published later takes over the id.
    values = {"last_seen": row.fetched_at, "run_id": run_id, "seed": row.seed}
    values |= {"source": row.source, "zone": row.zone, "origin": origin}
    known = connection.execute(
        select(service.c.id, service.c.kind).filter_by(location=location)
    ).first()
    if known and known.kind != "listing":
        update_by_id(connection, service, [{**values, "row_id": known.id}])
        return int(known.id)
    last_segment = address.rstrip("/").rpartition("/")[2]
    values |= {"location": location, "name": (row.detail or last_segment)[:MAX_NAME]}
    values |= {"kind": "endpoint", "host": host_of(address), "complete": False}
    if known:  # Until now it was only listed.
        service_id = int(known.id)
        update_by_id(connection, service, [{**values, "wsdl_url": None, "row_id": service_id}])
    else:
        service_id = insert_one(connection, service, {**values, "first_seen": row.fetched_at})
    port = {"service_id": service_id, "position": 0, "address": address, "protocol": "unknown"}
    upsert(connection, endpoint, [port], "service_id", "position")
    return service_id
