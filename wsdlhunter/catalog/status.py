"""How runs are doing, and how a URL was reached."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.frontier import gaps, leases
from wsdlhunter.catalog.frontier.queue import queue_counts
from wsdlhunter.catalog.schema import listing, run, seed, service, url
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.scope.remedies import Advice, advise
from wsdlhunter.urls import url_key

_LONGEST_TRACE = 200


@dataclass(frozen=True, slots=True)
class RunStatus:
    id: int
    spider: str
    arguments: dict[str, str]
    started_at: datetime
    active_at: datetime
    finished_at: datetime | None
    state: str  # running, stalled, interrupted, finished, failed or abandoned
    message: str | None
    workers: int
    services: int
    queues: dict[str, int]
    failures: dict[str, int]

    @property
    def needs_attention(self) -> bool:
        return self.state in ("failed", "stalled") or bool(
            self.state == "finished" and self.message
        )


@dataclass(frozen=True, slots=True)
class Step:
    run_id: int
    url: str
    kind: str
    depth: int
    state: str
    reason: str | None
    detail: str | None
    attempts: int
    fetched_at: datetime | None
    services: list[int]


def recent_runs(
    connection: Connection, clock: float, limit: int = 10, offset: int = 0
) -> list[RunStatus]:
    rows = connection.execute(select(run).order_by(run.c.id.desc()).limit(limit).offset(offset))
    return [_status(connection, clock, row) for row in rows.all()]


def run_status(connection: Connection, clock: float, run_id: int) -> RunStatus | None:
    row = connection.execute(select(run).where(run.c.id == run_id)).first()
    return _status(connection, clock, row) if row else None


def advice_for(connection: Connection, status: RunStatus, db: str | None) -> list[Advice]:
    """A run stores its gaps when it stops. Until then, what merely waits is none."""
    if status.state in ("running", "stalled"):
        found = gaps.current(connection, status.id, waiting=False)
    else:
        found = gaps.stored(connection, status.id)
    return advise(found, gaps.command_of(connection, status.id, db))


def count_runs(connection: Connection) -> int:
    return connection.scalar(select(func.count(run.c.id))) or 0


def troubled_runs(connection: Connection, clock: float, since: datetime | None) -> list[RunStatus]:
    """Runs that need attention, and that no later run of the same job has superseded."""
    latest = select(func.max(run.c.id)).group_by(run.c.job)
    may_be = run.c.outcome.in_(("failed", "running")) | run.c.message.is_not(None)
    query = select(run).where(run.c.id.in_(latest), may_be)
    rows = connection.execute(query.where(run.c.active_at >= since) if since else query).all()
    statuses = (_status(connection, clock, row) for row in rows)
    return [status for status in statuses if status.needs_attention]


def trace(connection: Connection, address: str) -> list[Step]:
    """The way from a start URL to `address` and on through its redirects, in its latest run."""
    runs = select(run.c.id).order_by(run.c.id.desc())
    latest = select(url).where(url.c.run_id.in_(runs), url.c.key == url_key(address))
    # A run with no start URL rechecks the catalog and follows no link, so it counts last.
    rechecked = ~select(seed.c.number).where(seed.c.run_id == url.c.run_id).exists()
    last = connection.execute(latest.order_by(rechecked, url.c.run_id.desc())).first()
    if last is None:
        return []
    rows, seen = [last], {last.key}

    def step_to(key: int | None) -> AnyRow | None:
        if key is None or key in seen or len(rows) > _LONGEST_TRACE:
            return None
        seen.add(key)
        same_run = select(url).where(url.c.run_id == last.run_id)
        return connection.execute(same_run.where(url.c.key == key)).first()

    while earlier := step_to(url_key(rows[0].via) if rows[0].via else None):
        rows.insert(0, earlier)
    while later := step_to(rows[-1].target):
        rows.append(later)
    return [_step(connection, row) for row in rows]


def failures_of(connection: Connection, run_id: int) -> dict[str, int]:
    query = select(url.c.reason, func.count()).where(url.c.run_id == run_id, url.c.state == "error")
    return dict(
        connection.execute(query.group_by(url.c.reason).order_by(func.count().desc())).all()
    )


def _status(connection: Connection, clock: float, row: AnyRow) -> RunStatus:
    workers = 0 if row.finished_at else len(leases.living(connection, row.id, clock))
    running = row.outcome == "running"
    if running and not workers:
        # The last of them may have left in good order since the row was read.
        latest = connection.execute(select(run).where(run.c.id == row.id)).first()
        if latest and latest != row:
            return _status(connection, clock, latest)
    queues = queue_counts(connection, row.id)
    if row.urls and not any(queues.values()):  # Its URLs have been pruned.
        queues |= {"done": row.urls - row.errors, "error": row.errors}
    return RunStatus(
        *(row.id, row.spider, row.arguments, row.started_at, row.active_at, row.finished_at),
        "stalled" if running and not workers else row.outcome,
        row.message,
        workers,
        _services_so_far(connection, row.id) if running else row.services or 0,
        queues,
        failures_of(connection, row.id),
    )


def _services_so_far(connection: Connection, run_id: int) -> int:
    roots = select(url.c.root_id).where(url.c.run_id == run_id, url.c.root_id.is_not(None))
    listed = select(listing.c.service_id).where(listing.c.run_id == run_id)
    found = service.c.root_id.in_(roots) | service.c.id.in_(listed)
    return connection.scalar(select(func.count(service.c.id)).where(found)) or 0


def _step(connection: Connection, row: AnyRow) -> Step:
    offered = select(service.c.id).where(service.c.root_id == row.root_id)
    return Step(
        *(row.run_id, row.url, row.kind, row.depth, row.state, row.reason, row.detail),
        *(row.attempts, row.fetched_at),
        list(connection.scalars(offered)) if row.root_id else [],
    )
