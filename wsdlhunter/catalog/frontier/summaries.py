"""Total up a run, and say what came of each start URL."""

from collections import Counter, defaultdict
from typing import Any

from sqlalchemy import Connection, Select, bindparam, func, null, select, union, update

from wsdlhunter.catalog.frontier import gaps
from wsdlhunter.catalog.frontier.queue import queue_counts
from wsdlhunter.catalog.frontier.results import Result, result_of
from wsdlhunter.catalog.recording import pages, services
from wsdlhunter.catalog.recording.listings import IN_PASSING
from wsdlhunter.catalog.schema import change, cut, listing, seed, service, url
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.catalog.status import failures_of
from wsdlhunter.items import ENDPOINT
from wsdlhunter.jobs import SeedResult, Summary
from wsdlhunter.scope.gaps import LOGIN, NO_ANSWER
from wsdlhunter.urls import site_of

# An outcome, its reason and its detail.
_Obstacle = tuple[str, str, str]
_CAUSES = {
    "out-of-scope": "is outside the scope",
    "login": "asks for a sign-in",
    "script": "is filled by scripts",
    "no-metadata": "gave no WSDL",
    "unreachable": "could not be read",
    "robots": "is forbidden by robots.txt",
    "limit": "was cut by a limit",
}
_TOLD_BY_DETAIL = ("document", "form", "plug-in", "welcome-page", "maintenance", "operation")


def summarise(connection: Connection, run_id: int, whole_sites: bool) -> Summary:
    mine, listed = url.c.run_id == run_id, listing.c.run_id == run_id
    found = services_by_seed(run_id).subquery()

    def count(query: Select[Any]) -> int:
        return int(connection.scalar(query) or 0)

    def tally(column: Any, amount: Any, *where: Any) -> dict[str, int]:
        rows = connection.execute(select(column, amount).where(*where).group_by(column))
        return dict(Counter({name: int(number) for name, number in rows}).most_common())

    queues, unread = queue_counts(connection, run_id), gaps.Tally()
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
        seeds=_seeds(connection, run_id, whole_sites, unread),
        gaps=unread.gaps,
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
            listing.c.run_id == run_id,
            listing.c.service_id.is_not(None),
            listing.c.reader.is_distinct_from(IN_PASSING),  # A mention on a site is no find.
        ),
        select(service.c.seed, service.c.id, null()).where(*_bare_endpoints(run_id)),
    )


def _seeds(
    connection: Connection, run_id: int, whole_sites: bool, unread: gaps.Tally
) -> list[SeedResult]:
    """Also fills `unread`, since a large run's gaps should be gone through only once."""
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
    obstacles: dict[Any, _Obstacle] = {}
    own_obstacles: dict[int, _Obstacle] = {}
    # Only their listings show that several sites link to one service elsewhere.
    shared: dict[Any, set[int]] = defaultdict(set)
    linking: dict[str, set[Any]] = defaultdict(set)
    for each in connection.execute(_passed_listings(run_id)) if len(rows) > 1 else ():
        linking[each.wsdl_url].add(pools.get(each.seed))
        if each.root_id and not each.wsdl_error:
            shared[pools.get(each.seed)].add(each.id)
    for gap in gaps.unread(connection, run_id):
        unread.add(gap)
        obstacle = _obstacle(gap, whole_sites)
        own_obstacles.setdefault(gap.seed, obstacle)
        for pool in (pools.get(gap.seed), site_of(gap.url), *linking.get(gap.url, ())):
            if obstacles.setdefault(pool, obstacle)[0] == "cut-short" != obstacle[0]:
                obstacles[pool] = obstacle
    results = []
    for row in rows:
        end = result_of(connection, run_id, row.key)
        result = _start(connection, row, end)
        pool = pools[row.number]
        hindrance = obstacles.get(pool)
        if end and end.row.root_id and end.row.content == "wsdl":
            result.services = len(services.current(connection, end.row.root_id))
        elif result.outcome != "none":
            result.services = len(own[row.number])
        elif end and end.row.reason == ENDPOINT:
            result.services = len(own[row.number] or pooled[pool])
        elif end and end.row.kind == ENDPOINT:
            result.services = len(own[row.number] or own[end.row.seed])
            hindrance = own_obstacles.get(row.number, hindrance)
        else:
            on_site = pooled[pool] | pooled[end and site_of(end.row.url)]
            result.services = len(on_site or shared[pool])
        if result.services:
            result.outcome = "found"
        elif result.outcome == "none" and hindrance:
            result.outcome, result.reason, result.detail = hindrance
        results.append(result)
    return results


def _passed_listings(run_id: int) -> Select[Any]:
    return (
        select(*listing.c["seed", "wsdl_url", "wsdl_error"], *service.c["id", "root_id"])
        .join(service, service.c.id == listing.c.service_id)
        .where(listing.c.run_id == run_id, listing.c.reader == IN_PASSING)
    )


def _start(connection: Connection, row: AnyRow, end: Result | None) -> SeedResult:
    """What the start URL's own answer says."""
    if end is None or end.pending:
        return SeedResult(row.row, row.url, "cut-short", 0, "unfinished", "it was not fetched")
    failed, last, address = end.row.state == "error" or end.looped, end.row, row.url
    reason, detail = end.failure("") if failed else last.reason, last.detail
    if last.key != row.key or end.looped:
        first = connection.execute(
            select(url).where(url.c.run_id == row.run_id, url.c.key == row.key)
        ).one()
        if first.reason != "redirect":  # A bare host, which was tried on http after https.
            if end.looped or (first.reason.startswith("http-") and reason in NO_ANSWER):
                reason, detail = first.reason, first.detail
            elif (reason, detail) != (first.reason, first.detail):
                address = address.replace("https://", "http://", 1)
                if failed:
                    detail = f"{detail}; on https, {first.detail or first.reason}"
    if not failed and reason != "login":
        remark = (reason, detail) if reason in ("parked", "soft-404") else (None, None)
        return SeedResult(row.row, address, "none", 0, *remark)
    return SeedResult(row.row, address, _outcome(reason), 0, reason, detail, failed)


def _outcome(reason: str) -> str:
    return "login" if reason in LOGIN else "robots" if reason == "robots" else "unreachable"


def _obstacle(gap: gaps.Unread, whole_sites: bool) -> _Obstacle:
    """What a gap makes of a start URL that has no services."""
    is_barred = whole_sites and gap.is_service and gap.kind in ("login", "robots")
    reason = "" if gap.reason == gap.kind else f" ({gap.reason})"
    detail = f"{gap.url} {_CAUSES[gap.kind]}{reason}"
    if gap.reason in _TOLD_BY_DETAIL:
        detail = f"{gap.url} was not read: {gap.detail}"
    if gap.reason == "unfinished":
        detail = "the run has not ended"
    return gap.kind if is_barred else "cut-short", gap.reason, detail
