"""How a run ended, beyond the fact that it did: its start URLs, its gaps and what was down."""

from dataclasses import dataclass, fields

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.schema import gap, outage, probe, seed, url
from wsdlhunter.catalog.status import RunStatus, count_runs, recent_runs, run_status

_READ = ("found", "none")  # The outcomes of a start URL that leave nothing to do.


@dataclass(frozen=True, slots=True)
class RunOutcome(RunStatus):
    verdict: str  # Its `state`, unless that is "finished" and would hide something.
    seeds: dict[str, int]  # Start URLs by outcome.
    gaps: int
    down: int  # Services that failed its checks.
    pruned: bool  # Only its counts are still kept.


@dataclass(frozen=True, slots=True)
class SeedRow:
    row: int
    url: str
    outcome: str | None
    services: int | None
    reason: str | None
    detail: str | None


def list_runs(connection: Connection, clock: float, limit: int, offset: int) -> Paged[RunOutcome]:
    rows = [_outcome(connection, each) for each in recent_runs(connection, clock, limit, offset)]
    return Paged(count_runs(connection), limit, offset, rows)


def run_outcome(connection: Connection, clock: float, run_id: int) -> RunOutcome | None:
    status = run_status(connection, clock, run_id)
    return _outcome(connection, status) if status else None


def list_seeds(connection: Connection, run_id: int, limit: int, offset: int) -> Paged[SeedRow]:
    """Those that could not be read come first."""
    query = select(*(seed.c[each.name] for each in fields(SeedRow))).where(seed.c.run_id == run_id)
    query = query.order_by(seed.c.outcome.in_(_READ), seed.c.number)
    return paged(connection, query, SeedRow, limit, offset)


def _outcome(connection: Connection, run: RunStatus) -> RunOutcome:
    by_outcome = select(seed.c.outcome, func.count()).group_by(seed.c.outcome)
    by_outcome = by_outcome.where(seed.c.run_id == run.id, seed.c.outcome.is_not(None))
    seeds = dict(connection.execute(by_outcome.order_by(seed.c.outcome)).all())
    gaps = connection.scalar(select(func.count()).where(gap.c.run_id == run.id)) or 0
    has_urls = connection.scalar(select(url.c.id).where(url.c.run_id == run.id).limit(1))
    pruned = any(run.queues.values()) and not has_urls
    down = _down(connection, run.id) if run.spider == "monitor" else 0
    status = {each.name: getattr(run, each.name) for each in fields(run)}
    verdict = _verdict(run, seeds, gaps, down, pruned)
    return RunOutcome(**status, verdict=verdict, seeds=seeds, gaps=gaps, down=down, pruned=pruned)


def _verdict(run: RunStatus, seeds: dict[str, int], gaps: int, down: int, pruned: bool) -> str:
    unread = [outcome for outcome in seeds if outcome not in _READ]
    if run.state != "finished":
        return run.state
    if len(unread) == len(seeds) == 1:
        return unread[0]
    doubts = {
        "down": down,
        "attention": run.message,
        "gaps": gaps or unread,
        "pruned": pruned,
        "empty": not (run.services or "keyword" in run.arguments),
    }
    return next((verdict for verdict, holds in doubts.items() if holds), "finished")


def _down(connection: Connection, run_id: int) -> int:
    # Probes are indexed by service alone, and few services have ever been down.
    failed = select(func.count(probe.c.service_id.distinct())).where(
        probe.c.service_id.in_(select(outage.c.service_id)), probe.c.run_id == run_id, ~probe.c.up
    )
    return connection.scalar(failed) or 0
