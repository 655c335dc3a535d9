"""Record archived WSDLs, so that the catalog ends the same whatever order they came in."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import BigInteger, Connection, Select, bindparam, delete, select, update

from wsdlhunter.catalog import touched
from wsdlhunter.catalog.archived import archived, need
from wsdlhunter.catalog.bundles import Bundles
from wsdlhunter.catalog.imports import Imported, Importer, Root
from wsdlhunter.catalog.readings import Reading
from wsdlhunter.catalog.roots import Sighting
from wsdlhunter.catalog.schema import (
    alias,
    change,
    endpoint,
    listing,
    operation,
    probe,
    root,
    service,
    sighting,
    version,
)
from wsdlhunter.catalog.statements import AnyRow, update_by_id
from wsdlhunter.extract.documents import is_root
from wsdlhunter.urls import canonical, text_key, variant_rank

_JOB = text_key("import WARC")
_ONE_VISIT = timedelta(days=1)
_MAX_ALIASES = 50

_WSDLS = select(archived.c.url, archived.c.serves).where(archived.c.kind == "wsdl").distinct()
_KEY = bindparam("key", type_=BigInteger)
_IMPORTERS = _WSDLS.join(need, need.c.key == archived.c.key).where(
    need.c.target == _KEY, need.c.imported
)
_IMPORTED = _WSDLS.join(need, need.c.target == archived.c.key).where(
    need.c.key == _KEY, need.c.imported
)
_ITSELF = _WSDLS.where(archived.c.key == _KEY)
_HERE = select(archived).where(
    archived.c.location == bindparam("location"), archived.c.kind == "wsdl"
)
_REDIRECTS_TO = (
    select(archived.c.url)
    .where(archived.c.target == _KEY, archived.c.kind == "redirect")
    .distinct()
    .limit(_MAX_ALIASES)
)


@dataclass(frozen=True, slots=True)
class Verdict:
    row: AnyRow
    reading: Reading | None  # None for one that is not to be recorded.


def captures_at(connection: Connection, location: int, stage: int) -> list[AnyRow]:
    query = _HERE.where(archived.c.stage == stage).order_by(archived.c.captured_at, archived.c.id)
    return list(connection.execute(query, {"location": location}))


def stands_alone(connection: Connection, row: AnyRow) -> bool:
    """Is it a root, and not just another form of a WSDL that was captured with it?"""
    if importers := _ranks(connection, _IMPORTERS, row.key):
        [rank] = _ranks(connection, _ITSELF, row.key)
        reaches = {name for _, name in _ranks(connection, _IMPORTED, row.key)}
        if not is_root(rank, reaches, importers):
            return False
    if not (form := variant_rank(row.url)):
        return True
    near = archived.c.captured_at.between(
        row.captured_at - _ONE_VISIT, row.captured_at + _ONE_VISIT
    )
    others = connection.execute(_HERE.where(near, archived.c.complete), {"location": row.location})
    return all(variant_rank(other.url) >= form for other in others)


def commit(
    connection: Connection, verdicts: Sequence[Verdict], importer: Importer
) -> list[Imported]:
    services = []
    for each in verdicts:
        row, reading = each.row, each.reading
        if reading:
            if row.fingerprint not in (None, reading.fingerprint):
                _withdraw_versions(connection, reading)
            aliases = [row.url, *connection.scalars(_REDIRECTS_TO, {"key": row.key})]
            seen = Sighting(_JOB, row.host, "archive")
            services += importer.add(connection, Root(reading, seen, aliases=aliases))
        done = {"row_id": row.id, "stage": None, "fingerprint": reading and reading.fingerprint}
        update_by_id(connection, archived, [done])
        if row.fingerprint is not None and not reading:
            others = connection.execute(_HERE, {"location": row.location}).all()
            if not any(stands_alone(connection, other) for other in others):
                withdraw_root(connection, row.location, importer.bundles)
    return services


def only_archived(connection: Connection, root_id: int) -> bool:
    """Is nothing known of this root but what WARC files told?"""
    seen = select(sighting.c.job).where(sighting.c.root_id == root_id, sighting.c.job != _JOB)
    theirs = select(service.c.id).where(service.c.root_id == root_id)
    listed = select(listing.c.id).where(listing.c.service_id.in_(theirs))
    return not (connection.scalar(select(seen.exists() | listed.exists())))


def withdraw_root(connection: Connection, location: int, bundles: Bundles) -> None:
    """What an earlier import took for a root has turned out to be part of another."""
    old = connection.execute(select(root).where(root.c.location == location)).first()
    if old is None or not only_archived(connection, old.id):
        return
    ids = connection.scalars(select(service.c.id).where(service.c.root_id == old.id)).all()
    for table in (operation, endpoint, version, change, probe):
        connection.execute(delete(table).where(table.c.service_id.in_(ids)))
    for table in (service, sighting, alias):
        connection.execute(delete(table).where(table.c.root_id == old.id))
    connection.execute(delete(root).where(root.c.id == old.id))
    touched.services(connection, ids)
    if old.bundle:
        bundles.remove(old.bundle, old.bundle_files or ())


def _ranks(connection: Connection, query: Select[Any], key: int) -> list[tuple[bool, str]]:
    """Each WSDL once, however many captures it has."""
    serves: dict[str, bool] = {}
    for row in connection.execute(query, {"key": key}):
        name = canonical(row.url)
        serves[name] = serves.get(name, False) or row.serves
    return [(not flag, name) for name, flag in serves.items()]


def _withdraw_versions(connection: Connection, reading: Reading) -> None:
    """An import nearer in time has turned up, so the version that began here never was."""
    if not reading.closure.complete:
        return
    offers = {offer.name: (offer.contract, offer.addresses) for offer in reading.offers}
    began = select(version).join(service, service.c.id == version.c.service_id)
    began = began.where(service.c.location == reading.location, version.c.complete)
    for old in connection.execute(began.where(version.c.captured_at == reading.captured_at)).all():
        if offers.get(old.name) in (None, (old.contract, old.addresses)):
            continue
        if old.last_captured_at > old.captured_at:
            later = {"row_id": old.id, "captured_at": old.last_captured_at}
            update_by_id(connection, version, [later])
        else:
            connection.execute(delete(version).where(version.c.id == old.id))
        connection.execute(delete(change).where(change.c.version_id == old.id))
    stale = update(root).where(root.c.location == reading.location)
    connection.execute(stale.values(fingerprint=None))
