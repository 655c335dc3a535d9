"""Make the depth limit cut the same links, in whatever order the pages were fetched.

A page may be read before the shortest way to it is known, and its links then count as too deep.
So each page keeps the keys of its links, and shorter ways are passed down at the end of the run.
"""

import struct
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection, delete, select, update

from wsdlhunter.catalog.frontier.queue import REQUEUED, Frontier
from wsdlhunter.catalog.schema import cut, outlinks, url
from wsdlhunter.catalog.statements import AnyRow, Values, batches, update_by_id, upsert
from wsdlhunter.items import DEPTH, Visit

_LINK = struct.Struct("<qh?")  # A link's key, its hops, and whether the limit cut it.
_Link = tuple[int, int, bool]


def keep_links(connection: Connection, run_id: int, visits: Sequence[Visit]) -> None:
    rows = []
    for visit in visits:
        task = visit.task
        links = [(link.key, link.hops, False) for link in visit.links]
        links += [(key, hops, False) for key, hops in set(task.passed_over)]
        links += [(key, 1, True) for key in visit.too_deep]
        if task.depth and links:
            rows.append(_row(run_id, task.id, task.depth, links))
    upsert(connection, outlinks, rows, "run_id", "url_id")


def settle(connection: Connection, frontier: Frontier) -> bool:
    """Queue again each page whose cut links are within the limit after all. True if any is."""
    run_id = frontier.run_id
    the_cuts = (cut.c.run_id == run_id) & (cut.c.name == DEPTH)
    # The lock lets one worker at a time do this.
    locked = select(cut).where(the_cuts).order_by(cut.c.seed).with_for_update()
    if not connection.execute(locked).all():
        return False
    stale = (
        select(*url.c["id", "host", "depth", "seed"], outlinks.c.links)
        .join_from(outlinks, url, url.c.id == outlinks.c.url_id)
        .where(outlinks.c.run_id == run_id, url.c.depth < outlinks.c.depth)
    )
    due = list(connection.scalars(stale.with_only_columns(url.c.id).order_by(url.c.depth)))
    again: dict[int, str] = {}
    uncut: Counter[int] = Counter()
    while due:
        lowered: list[int] = []
        for ids in batches(due, 100):
            pages = connection.execute(stale.where(outlinks.c.url_id.in_(ids))).all()
            reached = _pass_down(connection, run_id, pages, lowered)
            rows = []
            for page in pages:
                links = list(_LINK.iter_unpack(page.links))
                cuts = [key for key, _, is_cut in links if is_cut]
                uncut[page.seed] += len(cuts)
                if not reached.issuperset(cuts):
                    again[page.id] = page.host  # Only the page can tell the links' addresses.
                rows.append(_row(run_id, page.id, page.depth, [(k, h, False) for k, h, _ in links]))
            upsert(connection, outlinks, rows, "run_id", "url_id")
        due = lowered
    for seed, count in uncut.items():
        of_seed = update(cut).where(the_cuts, cut.c.seed == seed)
        connection.execute(of_seed.values(links=cut.c.links - count))
    connection.execute(delete(cut).where(the_cuts, cut.c.links <= 0))
    update_by_id(connection, url, [{**REQUEUED, "row_id": each} for each in again])
    frontier.wake(connection, set(again.values()))
    return frontier.has_work(connection)


def _row(run_id: int, url_id: int, depth: int, links: Sequence[_Link]) -> Values:
    packed = b"".join(_LINK.pack(*each) for each in links)
    return {"run_id": run_id, "url_id": url_id, "depth": depth, "links": packed}


def _pass_down(
    connection: Connection, run_id: int, pages: Sequence[AnyRow], lowered: list[int]
) -> set[int]:
    """Lower the depths of what the pages link to. Gives the keys of the links that the run has."""
    depths: dict[int, int] = {}
    for page in pages:
        for key, hops, _ in _LINK.iter_unpack(page.links):
            depths[key] = min(page.depth + hops, depths.get(key, page.depth + hops))
    of_run = select(*url.c["id", "key", "depth"]).where(url.c.run_id == run_id)
    reached: set[int] = set()
    for keys in batches(depths):
        rows = connection.execute(of_run.where(url.c.key.in_(keys))).all()
        reached.update(row.key for row in rows)
        nearer = [row for row in rows if depths[row.key] < row.depth]
        update_by_id(connection, url, [{"row_id": r.id, "depth": depths[r.key]} for r in nearer])
        lowered += [row.id for row in nearer]
    return reached
