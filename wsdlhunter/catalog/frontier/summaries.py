"""Total up a run, and say what came of each start URL."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, null, select, union, update

from wsdlhunter.catalog.frontier.queue import FINISHED, queue_counts
from wsdlhunter.catalog.frontier.results import Result, result_of
from wsdlhunter.catalog.recording import pages
from wsdlhunter.catalog.schema import change, cut, listing, seed, service, url
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.catalog.status import failures_of
from wsdlhunter.items import ENDPOINT, IMPORT, WSDL
from wsdlhunter.jobs import SeedResult, Summary
from wsdlhunter.text import counted
from wsdlhunter.urls import site_of

LOGIN = ("http-401", "http-403", "http-407", "login")

# What leaves part of a site unread. The other limits end traps, which hide nothing.
_SHORTENING = ("depth", "WSDLHUNTER_MAX_LINKS")
_OUTAGES = (
    "timeout",
    "refused",
    "connection",
    "cut-off",
    "retry-after",
    "too-large",
    "http-429",
    "http-502",
    "http-503",
    "http-504",
)

# An outcome, its reason and its detail.
_Obstacle = tuple[str, str, str]


def summarise(connection: Connection, run_id: int, whole_sites: bool) -> Summary:
    mine, listed = url.c.run_id == run_id, listing.c.run_id == run_id
    found = services_by_seed(run_id).subquery()

    def count(query: Select[Any]) -> int:
        return int(connection.scalar(query) or 0)

    def tally(column: Any, amount: Any, *where: Any) -> dict[str, int]:
        rows = connection.execute(select(column, amount).where(*where).group_by(column))
        return dict(Counter({name: int(number) for name, number in rows}).most_common())

    queues = queue_counts(connection, run_id)
    hit_count, hits = pages.hits(connection, run_id)
    return Summary(
        run_id,
        queues,
        services=count(select(func.count(found.c.id.distinct()))),
        wsdls=count(select(func.count(url.c.root_id.distinct())).where(mine)),
        listings=count(select(func.count()).where(listed)),
        dead_listings=count(select(func.count(listing.c.wsdl_error)).where(listed)),
        failures=failures_of(connection, run_id),
        cuts=tally(cut.c.name, func.sum(cut.c.links), cut.c.run_id == run_id),
        changes=tally(change.c.severity, func.count(), change.c.run_id == run_id),
        seeds=_seeds(connection, run_id, whole_sites),
        endpoints=count(select(func.count()).where(*_bare_endpoints(run_id))),
        hit_count=hit_count,
        hits=hits,
    )


def store_seeds(connection: Connection, summary: Summary) -> None:
    rows = [
        {"seed_number": number, "outcome": each.outcome, "services": each.services}
        | {"url": each.url, "reason": each.reason, "detail": each.detail}
        for number, each in enumerate(summary.seeds)
    ]
    this = (seed.c.run_id == summary.run_id, seed.c.number == bindparam("seed_number"))
    if rows:
        connection.execute(update(seed).where(*this), rows)


def _bare_endpoints(run_id: int) -> tuple[Any, ...]:
    return service.c.run_id == run_id, service.c.kind == ENDPOINT


def services_by_seed(run_id: int) -> Any:
    return union(
        select(url.c.seed, service.c.id, service.c.wsdl_url)
        .join(service, service.c.root_id == url.c.root_id)
        .where(url.c.run_id == run_id, service.c.gone_at.is_(None)),
        select(listing.c.seed, listing.c.service_id, null()).where(
            listing.c.run_id == run_id, listing.c.service_id.is_not(None)
        ),
        select(service.c.seed, service.c.id, null()).where(*_bare_endpoints(run_id)),
    )


def _seeds(connection: Connection, run_id: int, whole_sites: bool) -> list[SeedResult]:
    query = select(seed).where(seed.c.run_id == run_id).order_by(seed.c.number)
    rows = connection.execute(query).all()
    # A URL is credited to the first start URL that reaches it, so those of a site are pooled.
    pools = {row.number: row.source if whole_sites else row.key for row in rows}
    own: dict[int, set[int]] = defaultdict(set)
    pooled: dict[Any, set[int]] = defaultdict(set)
    for number, service_id, wsdl_url in connection.execute(services_by_seed(run_id)):
        own[number].add(service_id)
        pooled[pools.get(number)].add(service_id)
        if whole_sites and wsdl_url:
            pooled[site_of(wsdl_url)].add(service_id)
    obstacles = _obstacles(connection, run_id, pools, rows) if whole_sites else {}
    results = []
    for row in rows:
        end = result_of(connection, run_id, row.key)
        result = _start(connection, row, end)
        pool = pools[row.number]
        if end and end.row.root_id and end.row.content == "wsdl":
            result.services = _services_at(connection, end.row.root_id)
        elif result.outcome != "none":
            result.services = len(own[row.number])
        elif end and end.row.reason == ENDPOINT:
            result.services = len(own[row.number] or pooled[pool])
        else:
            result.services = len(pooled[pool] | pooled[end and site_of(end.row.url)])
        if result.services:
            result.outcome = "found"
        elif result.outcome == "none" and pool in obstacles:
            result.outcome, result.reason, result.detail = obstacles[pool]
        results.append(result)
    return results


def _services_at(connection: Connection, root_id: int) -> int:
    current = service.c.root_id == root_id, service.c.gone_at.is_(None)
    return int(connection.scalar(select(func.count()).where(*current)) or 0)


def _start(connection: Connection, row: AnyRow, end: Result | None) -> SeedResult:
    """What the start URL's own answer says."""
    if end is None or end.pending:
        return SeedResult(row.row, row.url, "cut-short", 0, "unfinished", "it was not fetched")
    failed, last, address = end.row.state == "error" or end.looped, end.row, row.url
    reason = end.failure("") if failed else last.reason
    if last.key != row.key or end.looped:
        first = connection.execute(
            select(url).where(url.c.run_id == row.run_id, url.c.key == row.key)
        ).one()
        if first.reason != "redirect":  # A bare host, which was tried on http after https.
            if not failed:
                address = address.replace("https://", "http://", 1)
            elif end.looped or (first.reason.startswith("http-") and reason in _OUTAGES):
                last, reason = first, first.reason
    if not failed and reason != "login":
        remark = (reason, last.detail) if reason in ("parked", "soft-404") else (None, None)
        return SeedResult(row.row, address, "none", 0, *remark)
    return SeedResult(row.row, address, _outcome(reason), 0, reason, last.detail, failed)


def _outcome(reason: str) -> str:
    return "login" if reason in LOGIN else "robots" if reason == "robots" else "unreachable"


def _obstacles(
    connection: Connection, run_id: int, pools: dict[int, Any], seeds: Sequence[AnyRow]
) -> dict[Any, _Obstacle]:
    """For each site, the weightiest thing that may have hidden a service behind its start URL."""
    found: dict[Any, _Obstacle] = {}
    mine, goal = url.c.run_id == run_id, url.alias("goal")
    blocked = (*LOGIN, "robots")
    barred = (
        select(url.c.seed, url.c.url, func.coalesce(goal.c.reason, url.c.reason).label("reason"))
        .outerjoin(goal, (goal.c.run_id == run_id) & (goal.c.key == url.c.target))
        .where(mine, url.c.kind.in_((WSDL, ENDPOINT)), url.c.via.is_not(None))
        .where(url.c.reason.in_(blocked) | goal.c.reason.in_(blocked))
    )
    for row in connection.execute(barred.order_by(url.c.id)):
        cause = "is forbidden by robots.txt" if row.reason == "robots" else "asks for a sign-in"
        found.setdefault(
            pools.get(row.seed), (_outcome(row.reason), row.reason, f"{row.url} {cause}")
        )
    for row in connection.execute(
        select(cut).where(cut.c.run_id == run_id, cut.c.name.in_(_SHORTENING))
    ):
        detail = f"the limit {row.name} cut {counted(row.links, 'link')}"
        found.setdefault(pools.get(row.seed), ("cut-short", row.name, detail))
    starts = {row.number: site_of(row.url) for row in seeds}
    lost = select(url.c.seed, url.c.url, url.c.reason).where(
        mine, url.c.state == "error", url.c.reason.in_(_OUTAGES), url.c.kind != IMPORT
    )
    for row in connection.execute(lost.where(url.c.via.is_not(None))):
        if site_of(row.url) == starts.get(row.seed):
            detail = f"{row.url} could not be read ({row.reason})"
            found.setdefault(pools.get(row.seed), ("cut-short", row.reason, detail))
    waiting = select(url.c.seed).where(mine, url.c.state.not_in(FINISHED)).distinct()
    for number in connection.scalars(waiting):
        found.setdefault(pools.get(number), ("cut-short", "unfinished", "the run has not ended"))
    return found
