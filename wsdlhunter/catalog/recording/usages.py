"""Keep who calls which address, and link each address to the service that answers there."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, func, select, update

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.frontier.summaries import services_by_seed
from wsdlhunter.catalog.recording import removal, roots
from wsdlhunter.catalog.schema import endpoint, seed, service, usage, usage_file
from wsdlhunter.catalog.statements import batches, insert_one, update_by_id, upsert
from wsdlhunter.extract.usages.addresses import is_local, place_key
from wsdlhunter.items import Seed, UsageFile, UsageFiles
from wsdlhunter.scope.addresses import with_query
from wsdlhunter.urls import host_of, origin_of, site_of

_OF_A_LOG = ("marks", "site", "hosts", "requests", "unreadable", "first_request", "last_request")


def store(connection: Connection, read: UsageFiles) -> None:
    """A file replaces what it said before. A log that has been rotated away keeps its counts."""
    reindex.addresses(connection)
    _drop(connection, ~usage_file.c.is_log & _is_under(read.path))
    hosts = {host_of(each.address) for file in read.files for each in file.unproven}
    known = set(_services_by_place(connection, hosts))
    known.update(connection.scalars(select(usage.c.place).distinct()) if hosts else ())
    for file in read.files:
        values: dict[str, Any] = {"path": file.path, "is_log": file.is_log, "read_at": now()}
        if file.is_log:
            if not _make_way(connection, file):
                continue
            values |= {name: getattr(file, name) for name in _OF_A_LOG}
            values["first_mark"] = file.marks[0]
        file_id = insert_one(connection, usage_file, values)
        proven = [each for each in file.unproven if place_key(each.address) in known]
        rows = (
            {"file_id": file_id, "position": position, "place": place_key(each.address)}
            | {"address": each.address, "host": host_of(each.address), "line": each.line}
            | {"caller": each.caller, "requests": each.requests, "last_used": each.last_used}
            for position, each in enumerate([*file.usages, *proven])
        )
        for batch in batches(rows, 2000):
            upsert(connection, usage, batch, "file_id", "position")


def link(connection: Connection, run_id: int, asked: Sequence[Seed]) -> None:
    """After any run, since it may have found what a file named long ago.

    `asked` has the run's seeds if they are addresses from such files.
    """
    reindex.addresses(connection)
    if asked:
        connection.execute(update(seed).where(seed.c.run_id == run_id).values(is_usage=True))
    query = select(*usage.c["place", "address", "service_id"], usage_file.c.site).distinct()
    rows = connection.execute(query.join(usage_file, usage_file.c.id == usage.c.file_id)).all()
    # Every project has a localhost of its own. Only one that the user gave as `url` is ours.
    rows = [row for row in rows if not is_local(row.address) or origin_of(row.address) == row.site]
    found = _services_by_place(connection, {host_of(row.address) for row in rows})
    # A WSDL may come from elsewhere, and name its back end.
    for number, service_id, _ in connection.execute(services_by_seed(run_id)) if asked else ():
        found.setdefault(place_key(asked[number].link.url), service_id)
    changed = {}
    for row in rows:
        service_id = found.get(row.place) or _redirected(connection, row.address)
        if service_id and service_id != row.service_id:
            changed[row.place] = {"at": row.place, "service_id": service_id}
    if changed:
        each = update(usage).where(usage.c.place == bindparam("at"))
        connection.execute(each, [changed[place] for place in sorted(changed)])


def prune(connection: Connection, cutoff: datetime) -> None:
    _drop(connection, usage_file.c.read_at < cutoff)


def files_under(connection: Connection, path: str) -> set[int]:
    query = select(usage_file.c.id).where(_is_under(path))
    return set(connection.scalars(query)) if path else set()


def _is_under(path: str) -> ColumnElement[bool]:
    """Not LIKE, which ignores case on SQLite alone."""
    folder = path.rstrip(os.sep) + os.sep
    return (usage_file.c.path == path) | (func.substr(usage_file.c.path, 1, len(folder)) == folder)


def remove(connection: Connection, file_ids: Iterable[int]) -> None:
    if file_ids := list(file_ids):
        reindex.addresses(connection)
    for column in (usage.c.file_id, usage_file.c.id):
        removal.delete_among(connection, column, file_ids)


def on_sites(connection: Connection, is_meant: Callable[[str], bool]) -> set[int]:
    rows = connection.execute(select(usage.c.place, usage.c.address).distinct())
    return {place for place, address in rows if is_meant(site_of(address))}


def forget(connection: Connection, places: Iterable[int], is_meant: Callable[[str], bool]) -> None:
    """Remove those usages, their sites from the logs, and the files that told of nothing else."""
    reindex.addresses(connection)
    removal.delete_among(connection, usage.c.place, places)
    has_usages = select(usage.c.file_id).where(usage.c.file_id == usage_file.c.id).exists()
    for row in connection.execute(select(*usage_file.c["id", "hosts"], has_usages)).all():
        hosts = [each for each in row.hosts or () if not is_meant(each)]
        if not (hosts or row[-1]):
            remove(connection, [row.id])
        elif hosts != (row.hosts or []):
            update_by_id(connection, usage_file, [{"row_id": row.id, "hosts": hosts}])


def _drop(connection: Connection, which: ColumnElement[bool]) -> None:
    remove(connection, connection.scalars(select(usage_file.c.id).where(which)))


def _make_way(connection: Connection, log: UsageFile) -> bool:
    """Drop earlier readings of the log. False if one of them was longer, and so stays."""
    alike = select(usage_file).where(usage_file.c.first_mark == log.marks[0])
    same = [
        row
        for row in connection.execute(alike)
        # Two servers that get the same requests at the same times are told apart by `url`.
        if log.continues(row.marks)
        and (row.path == log.path or row.site == log.site or not (row.site and log.site))
    ]
    longer = [{"row_id": row.id, "read_at": now()} for row in same if row.requests > log.requests]
    if longer:
        update_by_id(connection, usage_file, longer)
    else:
        remove(connection, (row.id for row in same))
    return not longer


def _services_by_place(connection: Connection, hosts: Collection[str]) -> dict[int, int]:
    """The service whose WSDL is published at a place, else one whose port is there."""
    if not hosts:
        return {}
    query = select(*service.c["id", "wsdl_url", "gone_at", "root_id"], endpoint.c.address)
    ranked = []
    for row in connection.execute(query.outerjoin(endpoint, endpoint.c.service_id == service.c.id)):
        home, port = (
            place_key(url) if url and host_of(url) in hosts else None
            for url in (row.wsdl_url, row.address)
        )
        for place in filter(None, {home, port}):
            rank = bool(row.gone_at), not row.root_id, place != home, place != port
            ranked.append((rank, row.id, place))
    return {place: service_id for _, service_id, place in sorted(ranked, reverse=True)}


def _redirected(connection: Connection, address: str) -> int | None:
    root_id = roots.root_at(connection, with_query(address)) or roots.root_at(connection, address)
    return min(removal.services_of(connection, [root_id]), default=None) if root_id else None
