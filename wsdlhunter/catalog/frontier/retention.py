"""Prune what nightly runs pile up. Versions and changes are never pruned."""

from collections.abc import Iterable
from datetime import timedelta

from sqlalchemy import Connection, delete, select

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.recording import blobs, usages
from wsdlhunter.catalog.schema import (
    capture,
    claim,
    cut,
    found,
    gap,
    gap_note,
    hit,
    host,
    outage,
    outlinks,
    pattern,
    probe,
    run,
    seed,
    url,
    worker,
)


def prune(connection: Connection, run_id: int, keep_days: float) -> None:
    """Nothing of the run that has just ended is pruned, however short the retention."""
    started = connection.execute(select(run.c.started_at).where(run.c.id == run_id)).scalar_one()
    cutoff = min(started, now() - timedelta(days=min(keep_days, 36500)))
    has_urls = select(url.c.id).where(url.c.run_id == run.c.id).exists()
    old = connection.scalars(select(run.c.id).where(run.c.finished_at < cutoff, has_urls)).all()
    digests = drop_frontiers(connection, old)
    stale = delete(capture).where(capture.c.seen_at < cutoff).returning(capture.c.sha256)
    digests |= set(connection.scalars(stale))
    past = probe.c.checked_at < cutoff
    current = select(probe.c.service_id).where(~past)
    unknown = select(probe.c.service_id).where(past).except_(current)  # No longer up or down.
    reindex.services(connection, connection.scalars(unknown))
    connection.execute(delete(probe).where(past))
    connection.execute(delete(outage).where(outage.c.back_at < cutoff))
    usages.prune(connection, cutoff)
    blobs.drop_unused(connection, digests - {None})


def drop_frontiers(connection: Connection, run_ids: Iterable[int]) -> set[str]:
    """Delete all but the runs' own rows. Returns the blobs that may have lost their last use."""
    digests: set[str] = set()
    for run_id in run_ids:
        stored = select(url.c.sha256).where(url.c.run_id == run_id, url.c.sha256.is_not(None))
        digests.update(connection.scalars(stored))
        for table in (url, claim, host, seed, cut, found, gap, gap_note, hit, worker):
            connection.execute(delete(table).where(table.c.run_id == run_id))
        drop_working_notes(connection, run_id)
    return digests


def drop_working_notes(connection: Connection, run_id: int) -> None:
    """Delete what only an unfinished run has a use for."""
    for table in (pattern, outlinks):
        connection.execute(delete(table).where(table.c.run_id == run_id))
