"""Start, join and finish runs."""

from itertools import groupby
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.frontier import gaps, leases, summaries
from wsdlhunter.catalog.frontier.queue import REQUEUED, Frontier, QueuedLink, queue_counts
from wsdlhunter.catalog.recording import notices, outages
from wsdlhunter.catalog.schema import found, listing, run, seed, url
from wsdlhunter.catalog.statements import AnyRow, batches, update_by_id, upsert
from wsdlhunter.errors import UserError
from wsdlhunter.jobs import Job, Summary
from wsdlhunter.scope.gaps import NO_ANSWER
from wsdlhunter.urls import url_key


def join(connection: Connection, job: Job, worker_id: int, clock: float) -> tuple[Frontier, bool]:
    """Become a worker of the job's unfinished run, or of a new one. The flag tells which."""
    last = _last(connection, job.key)
    if job.retry and last is None:
        raise UserError("There is no earlier run with these arguments to retry. Leave out retry=1.")
    if job.retry and last and last.urls and not any(queue_counts(connection, last.id).values()):
        raise UserError(
            f"The URLs of run {last.id} have been pruned (WSDLHUNTER_KEEP_DAYS), so there is "
            "nothing to retry. Leave out retry=1."
        )
    resumed = last is not None and (job.retry or (last.finished_at is None and not job.fresh))
    if last and last.finished_at is None and job.fresh:
        _set(connection, last.id, finished_at=now(), outcome="abandoned")
        news = outages.record(connection, last.id)
        if job.config.webhook:  # What it has recorded will be no news to the next run.
            notices.compose(connection, last.id, news)
    run_id = last.id if last and resumed else _start(connection, job)
    frontier = Frontier(run_id, worker_id, job.queue, job.full_pace)
    _set(connection, run_id, finished_at=None, outcome="running", message=None, command=job.command)
    leases.beat(connection, frontier, clock)
    if not resumed:
        _plant(connection, frontier, job)
    if job.retry:
        _requeue_errors(connection, frontier)
    return frontier, resumed


def is_over(connection: Connection, run_id: int) -> bool:
    """Has another process finished, abandoned or forgotten the run?"""
    unfinished = select(run.c.id).where(run.c.id == run_id, run.c.finished_at.is_(None))
    return connection.scalar(unfinished) is None


def outcome_of(connection: Connection, run_id: int) -> str | None:
    outcome: str | None = connection.scalar(select(run.c.outcome).where(run.c.id == run_id))
    return outcome


def finish(connection: Connection, summary: Summary, failure: str | None) -> bool:
    """End the run. True for the one worker that does."""
    outcome = "failed" if failure else "finished"
    this = update(run).where(run.c.id == summary.run_id, run.c.finished_at.is_(None))
    values = {"finished_at": now(), "outcome": outcome, "message": failure}
    if not connection.execute(this.values(**values, **_counts(summary))).rowcount:
        return False
    summaries.store_seeds(connection, summary)
    _store_found(connection, summary.run_id)
    gaps.store(connection, summary.run_id, summary.gaps)
    return True


def note_loss(connection: Connection, run_id: int, message: str) -> None:
    """A run that finished has a message only if it needs attention."""
    _set(connection, run_id, message=message)


def pause(connection: Connection, summary: Summary, failure: str | None, clock: float) -> None:
    """Note that the last worker has left an unfinished run."""
    if not leases.living(connection, summary.run_id, clock):
        outcome = "failed" if failure else "interrupted"
        this = update(run).where(run.c.id == summary.run_id, run.c.finished_at.is_(None))
        values = {"outcome": outcome, "message": failure, **_counts(summary)}
        if connection.execute(this.values(values)).rowcount:
            _store_found(connection, summary.run_id)
            gaps.store(connection, summary.run_id, summary.gaps)


def services_found(connection: Connection, run_id: int) -> list[int]:
    """Their ids, in order. Once a later run has found them too, some are missing here."""
    return sorted({row.id for row in connection.execute(summaries.services_by_seed(run_id))})


def _store_found(connection: Connection, run_id: int) -> None:
    rows = []
    for _, pairs in groupby(enumerate(services_found(connection, run_id)), lambda p: p[1] - p[0]):
        ids = [service_id for _, service_id in pairs]
        rows.append({"run_id": run_id, "first_id": ids[0], "last_id": ids[-1]})
    connection.execute(delete(found).where(found.c.run_id == run_id))
    upsert(connection, found, rows, "run_id", "first_id")


def _counts(summary: Summary) -> dict[str, int]:
    return {
        "urls": sum(summary.queues.values()),
        "errors": summary.queues["error"],
        "services": summary.services,
        "wsdls": summary.wsdls,
        "listings": summary.listings,
    }


def _last(connection: Connection, job: int) -> AnyRow | None:
    query = select(run).where(run.c.job == job).order_by(run.c.id.desc()).limit(1)
    return connection.execute(query.with_for_update()).first()


def _set(connection: Connection, run_id: int, **values: Any) -> None:
    connection.execute(update(run).where(run.c.id == run_id).values(values))


def _start(connection: Connection, job: Job) -> int:
    """Of two workers that get here at once, one breaks the unique index, and joins on its retry."""
    values = {"job": job.key, "spider": job.spider, "arguments": job.arguments}
    times = {"started_at": now(), "active_at": now(), "outcome": "running"}
    run_id: int = connection.execute(insert(run).returning(run.c.id), values | times).scalar_one()
    return run_id


def _plant(connection: Connection, frontier: Frontier, job: Job) -> None:
    for batch in batches(enumerate(job.seeds), 2000):
        rows = [
            {"run_id": frontier.run_id, "number": number, "row": each.row, "url": each.link.url}
            | {"key": each.link.key or url_key(each.link.url), "source": each.source}
            for number, each in batch
        ]
        upsert(connection, seed, rows, "run_id", "number")
        leads = (QueuedLink(each.link, 0, number, each.zone, None) for number, each in batch)
        frontier.wake(connection, frontier.add(connection, leads))


def _requeue_errors(connection: Connection, frontier: Frontier) -> None:
    mine = update(url).where(url.c.run_id == frontier.run_id)
    # A guess that got no answer is no error, but it has left a gap.
    unanswered = url.c.reason.in_(NO_ANSWER) & url.c.target.is_(None) & (url.c.state == "done")
    again = mine.where((url.c.state == "error") | unanswered)
    hosts = connection.scalars(again.values(REQUEUED).returning(url.c.host))
    frontier.wake(connection, set(hosts))
    connection.execute(mine.where(url.c.reason == "incomplete").values(unsettled=True))
    dead = select(listing.c.id, listing.c.wsdl_url).where(
        listing.c.run_id == frontier.run_id,
        listing.c.wsdl_error.is_not(None),
        listing.c.wsdl_url.is_not(None),
    )
    rows = [{"row_id": row.id, "awaits": url_key(row.wsdl_url)} for row in connection.execute(dead)]
    update_by_id(connection, listing, rows)
