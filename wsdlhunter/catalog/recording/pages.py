"""Pages kept by `keyword` and `index_pages`."""

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.schema import hit, page
from wsdlhunter.catalog.statements import upsert
from wsdlhunter.items import Found, KeptPage
from wsdlhunter.urls import host_of, url_key

_MOST_LISTED = 1000


def store(connection: Connection, run_id: int, found: list[Found[KeptPage]]) -> None:
    by_key = {url_key(each.item.url): each for each in found}
    rows = [
        {
            "key": key,
            "url": each.item.url,
            "host": host_of(each.item.url),
            "source": each.source,
            "title": each.item.title,
            "text": each.item.text,
            "links": sorted({url_key(link) for link in each.item.links}) or None,
            "seen_at": each.visit.fetched_at,
        }
        for key, each in by_key.items()
    ]
    upsert(connection, page, rows, "key", fill="new")
    ids = dict(
        connection.execute(select(page.c.key, page.c.id).where(page.c.key.in_(by_key))).all()
    )
    hits = [{"run_id": run_id, "page_id": ids[k]} for k, e in by_key.items() if e.item.has_keyword]
    upsert(connection, hit, hits, "run_id", "page_id")
    reindex.pages(connection, ids.values())


def hits(connection: Connection, run_id: int) -> tuple[int, list[tuple[str, str]]]:
    """How many pages held the run's keyword, and the URLs and titles of the first."""
    mine = hit.c.run_id == run_id
    query = select(page.c.url, page.c.title).join(hit, hit.c.page_id == page.c.id).where(mine)
    rows = connection.execute(query.order_by(page.c.url).limit(_MOST_LISTED))
    first = [(row.url, row.title or "") for row in rows]
    return int(connection.scalar(select(func.count()).where(mine)) or 0), first
