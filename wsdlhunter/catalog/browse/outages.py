"""Outages, a page at a time."""

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.recording.outages import Outage
from wsdlhunter.catalog.schema import outage, service

_LASTS = outage.c.back_at.is_(None)
_NOT_GONE = outage.join(
    service, (service.c.id == outage.c.service_id) & service.c.gone_at.is_(None)
)


def outage_page(
    connection: Connection, down: bool | None, service_id: int | None, limit: int, offset: int
) -> Paged[Outage]:
    """Those that last come first, and then the latest. A service that has gone is not down."""
    query = (
        select(outage.c.service_id, service.c.name)
        .add_columns(*outage.c["target", "url", "reason", "down_at", "back_at"])
        .select_from(_NOT_GONE)
        .order_by(~_LASTS, outage.c.down_at.desc(), outage.c.id)
    )
    if down is not None:
        query = query.where(_LASTS if down else ~_LASTS)
    if service_id is not None:
        query = query.where(outage.c.service_id == service_id)
    return paged(connection, query, Outage, limit, offset)


def count_down(connection: Connection) -> int:
    """Services, each of which may have several outages."""
    query = select(func.count(outage.c.service_id.distinct())).select_from(_NOT_GONE)
    return connection.scalar(query.where(_LASTS)) or 0
