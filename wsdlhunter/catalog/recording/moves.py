"""Keep a service's id and history when its WSDL redirects.

A permanent redirect moves a root. A temporary one leaves it where it is, and only lends it the
bytes. When a whole site redirects, its pages lead straight to the new addresses, and the old ones
are asked last: by then each WSDL has been recorded as new, and the two roots have to be joined.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, func, select, update

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.frontier.results import redirects_to, result_of
from wsdlhunter.catalog.recording import absences, removal, roots, services
from wsdlhunter.catalog.recording.bundles import Bundles
from wsdlhunter.catalog.recording.readings import restore
from wsdlhunter.catalog.schema import alias, listing, root, service, sighting, url, version
from wsdlhunter.catalog.statements import AnyRow, batches, update_by_id, upsert
from wsdlhunter.jobs import Job
from wsdlhunter.urls import location_key, url_key


@dataclass(frozen=True, slots=True)
class Move:
    old_id: int
    new_id: int
    stays_at: str | None  # Where the old root belongs, if a temporary redirect leads on from there.
    url_ids: list[int]  # The run's URLs that gave the new root.


def stands_in_for(
    connection: Connection, run_id: int, row: AnyRow, aliases: Mapping[int, str]
) -> str | None:
    """The address of the known root for which a URL answers by a temporary redirect, if any."""
    if not aliases or roots.is_at(connection, row.url):
        return None
    known = [key for key, address in aliases.items() if roots.is_at(connection, address)]
    homes = [_stays_at(connection, run_id, key) for key in known]
    return homes[0] if homes and all(homes) else None


def find(connection: Connection, run_id: int) -> list[Move]:
    """The known roots whose addresses have led, in this run, to another root."""
    mine = url.c.run_id == run_id
    redirects = connection.execute(
        select(url.c.key, url.c.url).where(mine, url.c.target.is_not(None))
    )
    alive = select(service.c.id).where(service.c.root_id == root.c.id, service.c.gone_at.is_(None))
    unseen = select(root.c.id, root.c.url).where(
        root.c.run_id.is_distinct_from(run_id), alive.exists()
    )
    pairs = []
    for rows in batches(redirects.all()):
        locations = [location_key(row.url) for row in rows]
        for old in connection.execute(unseen.where(root.c.location.in_(locations))).all():
            end = result_of(connection, run_id, url_key(old.url))
            if end and end.row.root_id not in (None, old.id):
                pairs.append((old, end.row.root_id))
    url_ids = defaultdict(list)
    recorded = select(url.c.id, url.c.root_id).where(mine, url.c.root_id.is_not(None))
    for row in connection.execute(recorded) if pairs else ():
        url_ids[row.root_id].append(row.id)
    return [
        Move(old.id, new_id, _stays_at(connection, run_id, url_key(old.url)), url_ids[new_id])
        for old, new_id in pairs
    ]


def follow(
    connection: Connection, move: Move, job: Job, run_id: int, bundles: Bundles
) -> list[int]:
    """Return the services that have taken the place of others."""
    both = select(root).where(root.c.id.in_((move.old_id, move.new_id))).order_by(root.c.id)
    found = {row.id: row for row in connection.execute(both.with_for_update())}
    if len(found) < 2:  # Another worker has joined them, or another root has been joined first.
        return []
    old, new = found[move.old_id], found[move.new_id]
    versions = select(func.min(version.c.captured_at)).where(*_of_root(new.id))
    is_successor = connection.execute(versions).scalar_one() >= old.captured_at
    others = select(sighting).where(sighting.c.root_id == new.id, sighting.c.job != job.key)
    if is_successor and not (move.stays_at and connection.execute(others).first()):
        return _join(connection, old, new, move, job, run_id, bundles)
    if not move.stays_at:
        _retire(connection, old, new, run_id)
    return []


def note_aliases(connection: Connection, run_id: int) -> None:
    """A redirect may have been fetched only after the root that it leads to was recorded."""
    redirect = url.alias("redirect")
    targets = select(redirect.c.target).where(
        redirect.c.run_id == run_id, redirect.c.target.is_not(None)
    )
    query = select(url.c.key, root.c.id, root.c.location).join(root, root.c.id == url.c.root_id)
    ends = connection.execute(query.where(url.c.run_id == run_id, url.c.key.in_(targets))).all()
    leading = redirects_to(connection, run_id, [end.key for end in ends])
    for end in ends:
        roots.add_aliases(connection, end.id, end.location, leading[end.key].values())


def _stays_at(connection: Connection, run_id: int, key: int) -> str | None:
    home = result_of(connection, run_id, key, permanent=True)
    return home.row.url if home and home.row.temporary else None


def _of_root(root_id: int) -> tuple[Any, ...]:
    return version.c.service_id == service.c.id, service.c.root_id == root_id


def _services(connection: Connection, root_id: int) -> dict[str, int]:
    return {row.name: row.id for row in services.current(connection, root_id)}


def _join(
    connection: Connection,
    old: AnyRow,
    new: AnyRow,
    move: Move,
    job: Job,
    run_id: int,
    bundles: Bundles,
) -> list[int]:
    """Delete the new root, and record all that it has been as the old one's later history."""
    history = connection.execute(select(version).where(*_of_root(new.id)))
    captures = {row.last_captured_at: row for row in history}
    names = select(service.c.id, service.c.name).where(service.c.root_id == new.id)
    doubles = connection.execute(names).all()
    sightings = connection.execute(select(sighting).where(sighting.c.root_id == new.id)).all()
    connection.execute(update(alias).where(alias.c.root_id == new.id).values(root_id=old.id))
    removal.delete_rows(connection, [new.id], [row.id for row in doubles])
    if new.bundle:
        bundles.remove(new.bundle, new.bundle_files or ())

    address = move.stays_at or new.url
    if (location := location_key(address)) != old.location:
        roots.move(connection, old, location)
        upsert(connection, alias, [{"location": old.location, "root_id": old.id}], "location")
    for moment, stored in sorted(captures.items()):
        reading = restore(connection, stored, max_fields=job.config.max_fields)
        reading = replace(reading, captured_at=moment, published_at=address)
        current = connection.execute(select(root).where(root.c.id == old.id)).one()
        roots.revise(connection, current, reading, run_id, bundles)

    kept = _services(connection, old.id)
    for row in doubles:
        theirs = update(listing).where(listing.c.service_id == row.id)
        connection.execute(theirs.values(service_id=kept.get(row.name) or min(kept.values())))
    reindex.services(connection, kept.values())
    rows = [row._asdict() | {"root_id": old.id} for row in sightings]
    upsert(connection, sighting, rows, "root_id", "job")
    update_by_id(connection, url, [{"row_id": id_, "root_id": old.id} for id_ in move.url_ids])
    return list(kept.values())


def _retire(connection: Connection, old: AnyRow, new: AnyRow, run_id: int) -> None:
    """The two have been published side by side, so each has an id and a history of its own."""
    successors = _services(connection, new.id)
    for name, service_id in _services(connection, old.id).items():
        why = f"the service is gone: its WSDL has moved to {new.url}"
        if name in successors:
            why += f", which is service {successors[name]}"
        severity = "warning" if name in successors else "breaking"
        absences.mark_gone(connection, [service_id], why, now(), run_id, severity)
    # Without a fingerprint it is read again if it returns, and so comes back to life.
    update_by_id(connection, root, [{"row_id": old.id, "fingerprint": None}])
