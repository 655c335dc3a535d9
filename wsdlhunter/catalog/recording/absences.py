"""Notice the services that are no longer there."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, select, update

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.frontier.queue import ANSWERED, Frontier, QueuedLink
from wsdlhunter.catalog.frontier.results import result_of
from wsdlhunter.catalog.recording import changes
from wsdlhunter.catalog.schema import root, seed, service, sighting, url
from wsdlhunter.catalog.statements import AnyRow, batches, update_by_id
from wsdlhunter.items import WSDL, WSDL_PRIORITY, Link
from wsdlhunter.urls import IN_ZIP, location_key, url_key

GONE = ("http-404", "http-410")


def known_roots(connection: Connection, job: int) -> list[AnyRow]:
    """The roots that a job has found and that are not gone, with how it last found each."""
    alive = select(service.c.id).where(service.c.root_id == root.c.id, service.c.gone_at.is_(None))
    query = (
        select(*root.c["id", "url", "missed_run"], *sighting.c["source", "zone", "via", "run_id"])
        .join(sighting, sighting.c.root_id == root.c.id)
        .where(sighting.c.job == job, alive.exists())
    )
    return list(connection.execute(query.order_by(root.c.id)))


def revisit(connection: Connection, frontier: Frontier, job: int) -> bool:
    """Queue the job's known WSDLs that nothing links to any more. True if work is left."""
    unseen = [row for row in known_roots(connection, job) if row.run_id != frontier.run_id]
    # A start URL that failed must leave its run empty, not look as if all were well.
    is_page = (url.c.state == "done") & url.c.reason.in_(("login", "parked", "soft-404"))
    seeds = _seeds_with(connection, frontier.run_id, ANSWERED | is_page) if unseen else {}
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


def count_misses(connection: Connection, run_id: int, has_failed: bool) -> None:
    """For a run that has reached its end. A second miss in a row makes a root's services gone."""
    misses = _credible(connection, run_id, _answered_gone(connection, run_id), has_failed)
    missed = {url_key(each.url): each for each in misses}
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
    connection: Connection,
    ids: Iterable[int],
    why: str,
    moment: datetime,
    run_id: int | None,
    severity: str = "breaking",
) -> None:
    living = update(service).where(service.c.id.in_(ids), service.c.gone_at.is_(None))
    gone = connection.scalars(living.values(gone_at=moment).returning(service.c.id)).all()
    for service_id in gone:
        changes.add(connection, service_id, [(severity, "", why)], moment, run_id)
    reindex.services(connection, gone)


def _answered_gone(connection: Connection, run_id: int) -> list[AnyRow]:
    mine = select(*url.c["key", "url", "target", "seed", "fetched_at"]).where(
        url.c.run_id == run_id
    )
    gone = {row.key: row for row in connection.execute(mine.where(url.c.reason.in_(GONE)))}
    redirects = connection.execute(mine.where(url.c.target.is_not(None))).all()
    while more := {row.key: row for row in redirects if row.target in gone and row.key not in gone}:
        gone |= more
    return list(gone.values())


def _seeds_with(connection: Connection, run_id: int, *conditions: Any) -> dict[str, int]:
    """The sites that have such a URL in the run, each with the number of a start URL."""
    numbers = select(url.c.seed).where(url.c.run_id == run_id, *conditions).distinct()
    query = select(seed.c.source, func.min(seed.c.number)).where(
        seed.c.run_id == run_id, seed.c.number.in_(numbers)
    )
    return dict(connection.execute(query.group_by(seed.c.source)).all())


def _credible(
    connection: Connection, run_id: int, misses: list[AnyRow], has_failed: bool
) -> list[AnyRow]:
    """A site of which nothing could be read is down or locked, whatever status it gives."""
    seeds = connection.execute(select(seed).where(seed.c.run_id == run_id)).all()
    if not (seeds and misses):  # A recheck has no start URLs.
        return misses
    readable = {} if has_failed else _seeds_with(connection, run_id, ANSWERED)
    numbers = {row.number for row in seeds if row.source in readable}
    starts = {row.key for row in seeds}
    while more := {row.target for row in misses if row.key in starts} - starts:
        starts |= more
    return [row for row in misses if row.seed in numbers or row.key in starts]
