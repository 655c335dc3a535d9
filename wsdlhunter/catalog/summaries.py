"""Total up a run, and say what came of each start URL."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, select, union, update

from wsdlhunter.catalog.frontier import queue_counts
from wsdlhunter.catalog.results import result_of
from wsdlhunter.catalog.schema import change, cut, listing, seed, service, url
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.jobs import SeedResult, Summary

LOGIN = ("http-401", "http-403", "http-407", "login")


def summarise(connection: Connection, run_id: int) -> Summary:
    mine, listed = url.c.run_id == run_id, listing.c.run_id == run_id
    found = _services_by_seed(run_id).subquery()

    def count(query: Select[Any]) -> int:
        return int(connection.scalar(query) or 0)

    def tally(column: Any, amount: Any, *where: Any) -> dict[str, int]:
        rows = connection.execute(select(column, amount).where(*where).group_by(column))
        return dict(Counter({name: int(number) for name, number in rows}).most_common())

    queues = queue_counts(connection, run_id)
    return Summary(
        run_id,
        queues,
        services=count(select(func.count(found.c.id.distinct()))),
        wsdls=count(select(func.count(url.c.root_id.distinct())).where(mine)),
        listings=count(select(func.count()).where(listed)),
        dead_listings=count(select(func.count(listing.c.wsdl_error)).where(listed)),
        failures=tally(url.c.reason, func.count(), mine, url.c.state == "error"),
        cuts=tally(cut.c.name, func.sum(cut.c.links), cut.c.run_id == run_id),
        changes=tally(change.c.severity, func.count(), change.c.run_id == run_id),
        seeds=_seeds(connection, run_id),
    )


def store_seeds(connection: Connection, summary: Summary) -> None:
    rows = [
        {"seed_number": number, "outcome": each.outcome, "services": each.services}
        | {"reason": each.reason, "detail": each.detail}
        for number, each in enumerate(summary.seeds)
    ]
    this = (seed.c.run_id == summary.run_id, seed.c.number == bindparam("seed_number"))
    if rows:
        connection.execute(update(seed).where(*this), rows)


def _services_by_seed(run_id: int) -> Any:
    return union(
        select(url.c.seed, service.c.id)
        .join(service, service.c.root_id == url.c.root_id)
        .where(url.c.run_id == run_id, service.c.gone_at.is_(None)),
        select(listing.c.seed, listing.c.service_id).where(
            listing.c.run_id == run_id, listing.c.service_id.is_not(None)
        ),
    )


def _seeds(connection: Connection, run_id: int) -> list[SeedResult]:
    found = _services_by_seed(run_id).subquery()
    counts = select(found.c.seed, func.count()).group_by(found.c.seed)
    services: dict[int, int] = dict(connection.execute(counts).all())
    rows = connection.execute(select(seed).where(seed.c.run_id == run_id).order_by(seed.c.number))
    return [_seed(connection, row, services.get(row.number, 0)) for row in rows.all()]


def _seed(connection: Connection, row: AnyRow, services: int) -> SeedResult:
    result = result_of(connection, row.run_id, row.key)
    failed = result is not None and (result.row.state == "error" or result.looped)
    reason, detail = (result.failure(""), result.row.detail) if result and failed else (None, None)
    if services:
        outcome = "found"
    elif reason:
        outcome = "login" if reason in LOGIN else "robots" if reason == "robots" else "unreachable"
    else:
        outcome = "cut-short" if result is None or result.pending else "none"
    return SeedResult(row.row, row.url, outcome, services, reason, detail)
