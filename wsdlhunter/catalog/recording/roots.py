"""Record a root WSDL. Crawls, local files and archives all come through here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select, update

from wsdlhunter.catalog.recording import services
from wsdlhunter.catalog.recording.bundles import Bundles
from wsdlhunter.catalog.recording.readings import Reading, Unchanged
from wsdlhunter.catalog.schema import alias, document, root, service, sighting, version
from wsdlhunter.catalog.statements import (
    AMONG,
    AnyRow,
    Values,
    fetch_among,
    fetch_first,
    fetch_value,
    insert_one,
    update_by_id,
    upsert,
)
from wsdlhunter.items import Origin, Zone
from wsdlhunter.urls import host_of, location_key, url_key, variant_rank

_AT = select(root).where(root.c.location == bindparam("location")).with_for_update()
_FINGERPRINT = select(root.c.fingerprint).where(root.c.location == bindparam("location"))
_ID_AT = select(root.c.id).where(root.c.location == bindparam("location"))
_ALIAS_AT = select(alias.c.root_id).where(alias.c.location == bindparam("location"))
_PARTS = (
    select(version.c.parts)
    .join(service, service.c.version_id == version.c.id)
    .where(service.c.root_id == root.c.id, service.c.gone_at.is_(None))
    .limit(1)
)
_KNOWN = select(
    *root.c["location", "fingerprint", "complete", "captured_at", "bundle"],
    _PARTS.scalar_subquery().label("parts"),
).where(root.c.location.in_(AMONG))


@dataclass(frozen=True)
class Sighting:
    job: int  # The key of the command that found it.
    source: str  # The registry, site or folder; `forget` goes by this.
    origin: Origin
    zone: Zone | None = None
    via: str | None = None
    run_id: int | None = None


@dataclass(frozen=True, slots=True)
class Recorded:
    root_id: int
    service_ids: list[int]


def record(
    connection: Connection,
    reading: Reading,
    seen: Sighting,
    bundles: Bundles,
    aliases: Sequence[str] = (),
    listed: Sequence[int] = (),
) -> Recorded:
    """`aliases` are URLs that redirect to it. Its bytes must be among the blobs already."""
    old = _find(connection, reading, aliases, seen.run_id)
    recorded = revise(connection, old, reading, seen.run_id, bundles, listed)
    _note_sighting(connection, recorded.root_id, reading.location, seen, aliases)
    return recorded


def confirm(
    connection: Connection, same: Unchanged, seen: Sighting, aliases: Sequence[str]
) -> Recorded | None:
    """None if another writer has changed the root since it was found to be the same."""
    old = fetch_first(connection, _AT, location=same.location)
    if not old or old.fingerprint != same.fingerprint or same.captured_at < old.captured_at:
        return None
    values = {"run_id": seen.run_id, "missed_run": None, "captured_at": same.captured_at}
    update_by_id(connection, root, [{**values, "row_id": old.id}])
    _note_sighting(connection, old.id, same.location, seen, aliases)
    return Recorded(old.id, services.confirm(connection, old.id, same.captured_at))


def revise(
    connection: Connection,
    old: AnyRow | None,
    reading: Reading,
    run_id: int | None,
    bundles: Bundles,
    listed: Sequence[int] = (),
) -> Recorded:
    if old and (kept := _keep(connection, old, reading, run_id, bundles)):
        return kept
    return _replace(connection, old, reading, run_id, bundles, listed)


def is_at(connection: Connection, url: str) -> bool:
    return fetch_value(connection, _ID_AT, location=location_key(url)) is not None


def root_at(connection: Connection, url: str) -> int | None:
    """The root that is, or was last, published at `url`."""
    location = location_key(url)
    root_id: int | None = fetch_value(connection, _ID_AT, location=location)
    return root_id or fetch_value(connection, _ALIAS_AT, location=location)


def is_stored(connection: Connection, reading: Reading) -> bool:
    stored = fetch_value(connection, _FINGERPRINT, location=reading.location)
    return bool(stored == reading.fingerprint)


def known(connection: Connection, urls: Iterable[str]) -> dict[int, AnyRow]:
    """By location, the roots at `urls`, each with the `parts` of its closure."""
    return {row.location: row for row in fetch_among(connection, _KNOWN, map(location_key, urls))}


def add_aliases(connection: Connection, root_id: int, location: int, urls: Iterable[str]) -> None:
    others = set(map(location_key, urls)) - {location}
    rows = [{"location": each, "root_id": root_id} for each in others]
    upsert(connection, alias, rows, "location")


def _note_sighting(
    connection: Connection, root_id: int, location: int, seen: Sighting, aliases: Sequence[str]
) -> None:
    if seen.origin != "monitor":  # It only rechecks what others have found.
        upsert(connection, sighting, [{**vars(seen), "root_id": root_id}], "root_id", "job")
    add_aliases(connection, root_id, location, aliases)


def _find(
    connection: Connection, reading: Reading, aliases: Sequence[str], run_id: int | None
) -> AnyRow | None:
    if found := fetch_first(connection, _AT, location=reading.location):
        return found
    candidates = [root_at(connection, each) for each in aliases]
    # An address that used to redirect to a root, and now has the same service itself.
    if former := fetch_value(connection, _ALIAS_AT, location=reading.location):
        names = connection.scalars(select(service.c.name).where(service.c.root_id == former))
        if {parsed.name for parsed in reading.services}.intersection(names):
            candidates.append(former)
    for root_id in filter(None, candidates):
        moved = connection.execute(select(root).where(root.c.id == root_id).with_for_update()).one()
        if (run_id is None or moved.run_id != run_id) and moved.captured_at <= reading.captured_at:
            move(connection, moved, reading.location)
            return fetch_first(connection, _AT, location=reading.location)
    return None


def move(connection: Connection, moved: AnyRow, location: int) -> None:
    """Its old address now redirects here: it is the same root, with the same ids and history."""
    taken = select(service.c.name).where(service.c.location == location)
    theirs = update(service).where(service.c.root_id == moved.id)
    connection.execute(theirs.where(service.c.name.not_in(taken)).values(location=location))
    update_by_id(connection, root, [{"row_id": moved.id, "location": location}])


def _keep(
    connection: Connection, old: AnyRow, reading: Reading, run_id: int | None, bundles: Bundles
) -> Recorded | None:
    """Deal with a reading that does not replace the stored one; None if it does."""
    complete = reading.closure.complete
    values: Values = {"row_id": old.id, "run_id": run_id, "missed_run": None}
    past = reading.captured_at < old.captured_at and _is_same_variant(old, reading)
    if _is_lesser_variant(old, reading, run_id) or (past and not complete):
        return Recorded(old.id, [row.id for row in services.current(connection, old.id)])
    if past:
        return Recorded(old.id, services.record_past(connection, old, reading, run_id))
    if old.fingerprint == reading.fingerprint:
        ids = services.confirm(connection, old.id, reading.captured_at)
        values["captured_at"] = reading.captured_at
        if not bundles.has(old.bundle):
            values |= bundles.write(connection, reading, old)
    elif old.complete and not complete:
        lack = next(iter(reading.closure.missing))
        note = f"the last whole copy is kept: {lack.location} could not be had ({lack.reason})"
        ids = services.confirm(connection, old.id, reading.captured_at, note)
        values["fingerprint"] = None
    else:
        return None
    update_by_id(connection, root, [values])
    return Recorded(old.id, ids)


def _is_same_variant(old: AnyRow, reading: Reading) -> bool:
    return variant_rank(old.url) == variant_rank(reading.url)


def _is_lesser_variant(old: AnyRow, reading: Reading, run_id: int | None) -> bool:
    """Is this `?WSDL`, `?singleWsdl` or `?wsdl2` of a root that has been read another way?"""
    if url_key(old.url) == url_key(reading.url):
        return False
    theirs, ours = variant_rank(old.url), variant_rank(reading.url)
    if ours > 1 >= theirs:
        return True
    if run_id is None or old.run_id != run_id:
        return False
    if old.complete != reading.closure.complete:
        return bool(old.complete)
    return ours >= theirs


def _replace(
    connection: Connection,
    old: AnyRow | None,
    reading: Reading,
    run_id: int | None,
    bundles: Bundles,
    listed: Sequence[int],
) -> Recorded:
    values = {
        "location": reading.location,
        "url": reading.url,
        "host": host_of(reading.url),
        "complete": reading.closure.complete,
        "fingerprint": reading.fingerprint,
        "captured_at": reading.captured_at,
        "run_id": run_id,
        "missed_run": None,
        # Written before the commit, so that a crash leaves the root to be recorded again.
        **bundles.write(connection, reading, old),
    }
    if old is None:
        root_id = insert_one(connection, root, values)
    else:
        root_id = old.id
        update_by_id(connection, root, [{**values, "row_id": root_id}])
    _list_documents(connection, reading)
    return Recorded(root_id, services.record(connection, root_id, reading, listed, run_id))


def _list_documents(connection: Connection, reading: Reading) -> None:
    rows = {
        url_key(each.url): {"url": each.url, "kind": each.kind, "sha256": each.sha256}
        | {"size": each.size, "captured_at": reading.captured_at}
        for each in reading.closure.documents
    }
    listed = [{"key": key, **row} for key, row in rows.items()]
    upsert(connection, document, listed, "key", newer="captured_at")
