"""Keep the full-text index and the inventory in step with each commit."""

from collections.abc import Mapping, Sequence
from itertools import chain

from sqlalchemy import Connection, select, text, update

from wsdlhunter.catalog.inventory import rows as inventory
from wsdlhunter.catalog.inventory.entries import of_service
from wsdlhunter.catalog.schema import page, service
from wsdlhunter.catalog.search import divisions, entries, subjects
from wsdlhunter.catalog.search.entries import entry
from wsdlhunter.catalog.search.fulltext import PAGES, SERVICES, FullText
from wsdlhunter.catalog.search.tokens import terms
from wsdlhunter.catalog.statements import AMONG, batches, fetch, fetch_value, upsert
from wsdlhunter.urls import text_key

_LOCK = text(f"SELECT pg_advisory_xact_lock({0x77736478})")
_NO_SERVICE = 0  # Its entry is stamped for the inventory's rows that have no service.
_DIGESTS = select(entry.c.id, entry.c.digest).where(entry.c.id.in_(AMONG))
_PAGES = select(*page.c["id", "title", "text"]).where(page.c.id.in_(AMONG))


def refresh(
    connection: Connection, service_ids: set[int], page_ids: set[int], addresses: bool
) -> None:
    """Index these rows as they now are, and drop those that have been deleted."""
    if connection.dialect.name == "postgresql":
        # Writers take turns from here to their commit, so that stamps appear in order.
        connection.execute(_LOCK)
    if addresses:
        service_ids = service_ids | inventory.update_addresses(connection) | {_NO_SERVICE}
    while service_ids:
        # A service may take its owner from another that tells of the same endpoint.
        others = [_index_services(connection, ids) for ids in batches(sorted(service_ids))]
        service_ids = set[int]().union(*others)
    for ids in batches(sorted(page_ids), 100):
        rows = fetch(connection, _PAGES, among=ids)
        PAGES.remove(connection, ids)
        _add(connection, PAGES, {r.id: (terms(r.title or ""), terms(r.text or "")) for r in rows})


def rebuild(connection: Connection) -> None:
    """Index everything anew."""
    SERVICES.clear(connection)
    PAGES.clear(connection)
    divisions.clear(connection)
    connection.execute(update(entry).values(digest=None))
    services = connection.scalars(select(service.c.id).union(select(entry.c.id)))
    refresh(connection, set(services), set(connection.scalars(select(page.c.id))), True)


def _add(connection: Connection, index: FullText, fields: Mapping[int, Sequence[str]]) -> None:
    index.add(connection, fields)
    divisions.learn(connection, chain.from_iterable(fields.values()))


def _index_services(connection: Connection, ids: list[int]) -> set[int]:
    """Returns the other services whose rows in the inventory have changed."""
    found = subjects.load(connection, ids)
    changed = {id_: of_service(found[id_]) if id_ in found else None for id_ in ids}
    listed = inventory.update(connection, changed)
    old = {row.id: row.digest for row in fetch(connection, _DIGESTS, among=ids)}
    stamp = fetch_value(connection, entries.LAST_STAMP) + 1
    rows, stale, fresh = [], [], {}
    for service_id in ids:
        values = entries.DELETED
        if subject := found.get(service_id):
            subject.inventory = listed[service_id]
            fields = subject.fields()
            values = {"digest": text_key("\n".join(fields)), **entries.describe(subject, fields)}
            if values["digest"] != old.get(service_id):
                fresh[service_id] = fields
        if old.get(service_id) not in (None, values["digest"]):
            stale.append(service_id)
        rows.append({"id": service_id, "stamp": stamp, **values})
    SERVICES.remove(connection, stale)
    _add(connection, SERVICES, fresh)
    upsert(connection, entry, rows, "id")
    return {each for each in listed.keys() - changed if each > 0}
