"""Commit visits: each URL's end, what it gave and its links, in one transaction."""

from collections import Counter
from collections.abc import Callable, Sequence
from hashlib import sha256

from sqlalchemy import Connection, select

from wsdlhunter.catalog.frontier import captures, depths
from wsdlhunter.catalog.frontier.queue import Frontier, QueuedLink
from wsdlhunter.catalog.frontier.results import STANDARD
from wsdlhunter.catalog.recording import blobs
from wsdlhunter.catalog.schema import cut, page, url
from wsdlhunter.catalog.search import authority
from wsdlhunter.catalog.statements import AMONG, Values, dialect_insert, fetch_among, update_by_id
from wsdlhunter.items import IMPORT, WSDL_PRIORITY, Visit
from wsdlhunter.jobs import Delivery, Job

_LEASES = (
    select(url.c.id, url.c.kind, url.c.state, url.c.worker)
    .where(url.c.id.in_(AMONG))
    .order_by(url.c.id)
    .with_for_update()
)


def commit(
    connection: Connection,
    frontier: Frontier,
    delivery: Delivery,
    job: Job,
    now: float,
    store_findings: Callable[[Sequence[Visit]], None],
) -> list[Visit]:
    """Gives the visits that were committed: only the holder of a lease may."""
    kinds = {
        row.id: row.kind
        for row in fetch_among(connection, _LEASES, (each.task.id for each in delivery.visits))
        if row.state == "processing" and row.worker == frontier.worker_id
    }
    visits = [visit for visit in delivery.visits if visit.task.id in kinds]
    _store_documents(connection, visits)
    if job.conditional:
        captures.keep(connection, visits)
    update_by_id(connection, url, [_ending(visit, kinds[visit.task.id], now) for visit in visits])
    if job.limits_depth:
        depths.keep_links(connection, frontier.run_id, visits)
    store_findings(visits)
    hosts = frontier.add(connection, (lead for visit in visits for lead in _leads(visit)))
    hosts |= frontier.add(
        connection, (QueuedLink(link, 0, seed, zone, None) for link, seed, zone in delivery.links)
    )
    _count_cuts(connection, frontier.run_id, visits)
    hosts |= {visit.task.host for visit in visits if visit.retry_in is not None}
    frontier.wake(connection, hosts)
    frontier.return_hosts(connection, delivery.turns, now)
    return visits


def knows_hubs(connection: Connection) -> bool:
    return connection.execute(select(page.c.id).where(page.c.hub > 0).limit(1)).first() is not None


def lift_hubs(connection: Connection, visits: Sequence[Visit]) -> None:
    """Pages that led to much in the last crawl of a site go first in this one."""
    links = [link for visit in visits for link in visit.links if link.priority < WSDL_PRIORITY]
    lifts = authority.lifts(connection, [link.key for link in links])
    for link in links:
        link.priority = min(WSDL_PRIORITY - 1, link.priority + lifts.get(link.key, 0))


def _store_documents(connection: Connection, visits: Sequence[Visit]) -> None:
    bodies = {}
    for visit in visits:
        if (found := visit.capture) and found.kind != "page" and found.body is not None:
            found.sha256 = sha256(found.body).hexdigest()
            bodies[found.sha256] = found.body
    blobs.store(connection, bodies)


def _ending(visit: Visit, kind: str, now: float) -> Values:
    document = visit.capture if visit.capture and visit.capture.sha256 else None
    is_optional = kind == IMPORT and STANDARD in visit.task.context
    state = "error" if visit.outcome.failed and not is_optional else "done"
    redirect = next((link for link in visit.links if link.redirect), None)
    return {
        "row_id": visit.task.id,
        "state": state if visit.retry_in is None else "waiting",
        "reason": visit.outcome.reason,
        "detail": visit.outcome.detail,
        "attempts": visit.task.attempts + 1,
        "lost": 0,
        "due_at": now + (visit.retry_in or 0.0),
        "zone": visit.task.zone,
        "fetched_at": visit.fetched_at,
        "target": redirect and redirect.key,
        "temporary": redirect and redirect.temporary,
        "content": document and document.kind,
        "sha256": document and document.sha256,
        "headers": document and document.headers,
        "unsettled": True if document and document.kind == "wsdl" and kind != IMPORT else None,
    }


def _leads(visit: Visit) -> list[QueuedLink]:
    task = visit.task
    return [
        QueuedLink(link, task.depth + link.hops, task.seed, task.zone, task.url)
        for link in visit.links
    ]


def _count_cuts(connection: Connection, run_id: int, visits: Sequence[Visit]) -> None:
    cuts: Counter[tuple[int, str]] = Counter()
    for visit in visits:
        cuts.update({(visit.task.seed, name): count for name, count in visit.cuts.items()})
    for (seed, name), count in sorted(cuts.items()):
        statement = dialect_insert(connection.dialect.name, cut)
        connection.execute(
            statement.values(
                run_id=run_id, seed=seed, name=name, links=count
            ).on_conflict_do_update(
                index_elements=list(cut.primary_key), set_={"links": cut.c.links + count}
            )
        )
