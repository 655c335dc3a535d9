"""Link analysis of a site's kept pages: PageRank for search, HITS hubs for the next crawl."""

import math
from array import array
from collections.abc import Sequence

from sqlalchemy import Connection, select

from wsdlhunter.catalog.schema import page
from wsdlhunter.catalog.statements import batches, update_by_id

MAX_LIFT = 200

_DAMPING = 0.85
_ROUNDS = 40
_SETTLED = 1e-3  # The total change in a round, as a share of all scores, at which to stop.

Graph = Sequence[Sequence[int]]  # For each page, the numbers of its neighbours.


def update(connection: Connection, source: str) -> None:
    """Give each page of the site an `authority` and a `hub` score from 0 to 1."""
    of_site = select(page.c.id, page.c.key).where(page.c.source == source).order_by(page.c.id)
    pages = connection.execute(of_site).all()
    numbers = {row.key: number for number, row in enumerate(pages)}
    outward, inward = ([array("I") for _ in pages] for _ in range(2))
    for keys in batches(numbers):
        rows = connection.execute(select(page.c.key, page.c.links).where(page.c.key.in_(keys)))
        for key, links in rows:
            for link in links or ():
                if link != key and link in numbers:
                    outward[numbers[key]].append(numbers[link])
                    inward[numbers[link]].append(numbers[key])
    scores = zip(pages, _authorities(outward, inward), _hubs(outward, inward), strict=True)
    for batch in batches(scores):
        changes = [{"row_id": row.id, "authority": rank, "hub": hub} for row, rank, hub in batch]
        update_by_id(connection, page, changes)


def lifts(connection: Connection, keys: list[int]) -> dict[int, int]:
    """What to add to the priority of the URLs with these keys, for those that are known hubs."""
    hubs = select(page.c.key, page.c.hub).where(page.c.hub >= 1 / MAX_LIFT)
    return {
        key: round(hub * MAX_LIFT)
        for batch in batches(keys)
        for key, hub in connection.execute(hubs.where(page.c.key.in_(batch)))
    }


def _authorities(outward: Graph, inward: Graph) -> list[float]:
    ranks = [1.0] * len(outward)
    for _ in range(_ROUNDS):
        shares = [rank / (len(links) or 1) for rank, links in zip(ranks, outward, strict=True)]
        old, ranks = ranks, [1 - _DAMPING + _DAMPING * got for got in _sums(shares, inward)]
        if _settled(old, ranks):
            break
    # Ranks span orders of magnitude. A page that nothing links to gets 0.
    return _scaled([math.log(rank / (1 - _DAMPING)) for rank in ranks])


def _hubs(outward: Graph, inward: Graph) -> list[float]:
    hubs = [1.0] * len(outward)
    for _ in range(_ROUNDS):
        # The mean, not the sum: or the menu that every page links to would make all pages hubs.
        totals = zip(_sums(hubs, inward), inward, strict=True)
        worth = [total / (len(links) or 1) for total, links in totals]
        old, hubs = hubs, _scaled(_sums(worth, outward))
        if _settled(old, hubs):
            break
    return hubs


def _sums(scores: list[float], graph: Graph) -> list[float]:
    return [sum(map(scores.__getitem__, neighbours)) for neighbours in graph]


def _scaled(scores: list[float]) -> list[float]:
    top = max(scores, default=0) or 1
    return [score / top for score in scores]


def _settled(old: list[float], new: list[float]) -> bool:
    return sum(abs(a - b) for a, b in zip(old, new, strict=True)) <= _SETTLED * sum(new)
