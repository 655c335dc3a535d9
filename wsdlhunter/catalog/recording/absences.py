"""Notice the services that are no longer there."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import Connection, select, update

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.frontier.queue import Frontier, QueuedLink
from wsdlhunter.catalog.frontier.results import result_of
from wsdlhunter.catalog.recording import changes
from wsdlhunter.catalog.schema import root, seed, service, sighting, url
from wsdlhunter.catalog.statements import AnyRow, batches, update_by_id
from wsdlhunter.items import WSDL, WSDL_PRIORITY, Link
from wsdlhunter.urls import IN_ZIP, location_key, url_key

GONE = ("http-404", "http-410")


def revisit(connection: Connection, frontier: Frontier, job: int) -> bool:
    """Queue the job's known WSDLs that nothing links to any more. True if work is left."""
    alive = select(service.c.id).where(service.c.root_id == root.c.id, service.c.gone_at.is_(None))
    unseen = connection.execute(
        select(root.c.url, *sighting.c["source", "zone", "via"])
        .join(sighting, sighting.c.root_id == root.c.id)
        .where(sighting.c.job == job, sighting.c.run_id != frontier.run_id, alive.exists())
    ).all()
    seeds = _readable_seeds(connection, frontier.run_id, {row.source for row in unseen})
    leads = [
        QueuedLink(Link(row.url, WSDL, WSDL_PRIORITY), 0, seeds[row.source], row.zone, row.via)
        for row in unseen
        if row.source in seeds
        and IN_ZIP not in row.url
        and result_of(connection, frontier.run_id, url_key(row.url)) is None
    ]
    frontier.wake(connection, frontier.add(connection, leads))
    # Another worker may have queued them a moment ago.
    return frontier.has_work(connection)


def count_misses(connection: Connection, run_id: int) -> None:
    """For a run that has reached its end. A second miss in a row makes a root's services gone."""
    missed = {url_key(each.url): each for each in _answered_gone(connection, run_id)}
    for batch in batches(missed.values()):
        known = select(*root.c["id", "url", "run_id", "missed_run", "captured_at"]).where(
            root.c.location.in_([location_key(each.url) for each in batch])
        )
        for row in connection.execute(known).all():
            # Another variant of its URL may be the dead one, or may have answered.
            miss = missed.get(url_key(row.url))
            if miss is None or run_id in (row.run_id, row.missed_run):
                continue
            if row.captured_at > miss.fetched_at:
                continue  # Another run has had it since, while this one was interrupted.
            if row.missed_run is not None:
                ids = connection.scalars(select(service.c.id).where(service.c.root_id == row.id))
                why = "the service is gone: its WSDL answered 404 or 410 in two runs"
                mark_gone(connection, ids.all(), why, now(), run_id)
            values = {"row_id": row.id, "missed_run": run_id}
            # Without a fingerprint it is read again when it returns, and so comes back to life.
            update_by_id(connection, root, [values | {"fingerprint": None}])


def mark_gone(
    connection: Connection, ids: Iterable[int], why: str, moment: datetime, run_id: int | None
) -> None:
    living = update(service).where(service.c.id.in_(ids), service.c.gone_at.is_(None))
    gone = connection.scalars(living.values(gone_at=moment).returning(service.c.id)).all()
    for service_id in gone:
        changes.add(connection, service_id, [("breaking", "", why)], moment, run_id)
    reindex.services(connection, gone)


def _answered_gone(connection: Connection, run_id: int) -> list[AnyRow]:
    mine = select(*url.c["key", "url", "target", "fetched_at"]).where(url.c.run_id == run_id)
    gone = {row.key: row for row in connection.execute(mine.where(url.c.reason.in_(GONE)))}
    redirects = connection.execute(mine.where(url.c.target.is_not(None))).all()
    while more := {row.key: row for row in redirects if row.target in gone and row.key not in gone}:
        gone |= more
    return list(gone.values())


def _readable_seeds(connection: Connection, run_id: int, sources: set[str]) -> dict[str, int]:
    """A start URL that failed must leave its run empty, not look as if all were well."""
    readable = {}
    for row in connection.execute(select(seed).where(seed.c.run_id == run_id)).all():
        if row.source in sources and row.source not in readable:
            answered = select(url.c.id).where(url.c.run_id == run_id, url.c.state == "done")
            answered = answered.where(url.c.seed == row.number, url.c.target.is_(None))
            if connection.execute(answered.limit(1)).first():
                readable[row.source] = row.number
    return readable
