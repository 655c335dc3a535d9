"""Give the general reader the pages that a profile was tried on in vain."""

from sqlalchemy import Connection, select

from wsdlhunter.catalog.frontier.queue import REQUEUED, Frontier
from wsdlhunter.catalog.schema import claim, listing, url
from wsdlhunter.catalog.statements import update_by_id
from wsdlhunter.extract.discovery import kinds
from wsdlhunter.items import PAGE


def hand_over(connection: Connection, frontier: Frontier, page_types: tuple[str, ...]) -> bool:
    """Queue them again, unless the profile has found a WSDL's address. True if work is left."""
    run_id = frontier.run_id
    fits = select(listing.c.id).where(
        listing.c.run_id == run_id, listing.c.reader.is_(None), listing.c.wsdl_url.is_not(None)
    )
    if not page_types or connection.execute(fits.limit(1)).first():
        return False
    was_read = select(claim.c.id).where(claim.c.run_id == run_id, claim.c.about == url.c.key)
    pages = select(*url.c["id", "url", "host", "depth", "context"]).where(
        url.c.run_id == run_id,
        url.c.kind.in_((PAGE, *page_types)),
        url.c.target.is_(None),
        url.c.content.is_(None),
        (url.c.state == "done") | (url.c.reason == "unexpected-page"),
        ~was_read.exists(),
    )
    rows = [
        row
        for row in connection.execute(pages.order_by(url.c.id).with_for_update())
        if kinds.GENERAL not in (row.context or {})
    ]
    again = [
        {**REQUEUED, "row_id": row.id, "kind": PAGE, "context": kinds.general(row.url, row.depth)}
        for row in rows
    ]
    update_by_id(connection, url, again)
    frontier.wake(connection, {row.host for row in rows})
    # Another worker may have queued them a moment ago.
    return frontier.has_work(connection)
