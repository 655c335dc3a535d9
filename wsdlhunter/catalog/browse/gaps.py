"""What is still unread: the gaps of each job's latest run."""

from dataclasses import dataclass, fields

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.schema import gap, run

# A run's gaps are stored when a worker leaves it, so until then the run before it speaks.
LATEST_RUNS = select(func.max(run.c.id)).where(run.c.urls.is_not(None)).group_by(run.c.job)


@dataclass(frozen=True, slots=True)
class GapRow:
    """As in the view."""

    run_id: int
    kind: str
    host: str
    url: str
    via: str | None
    count: int
    reason: str
    detail: str | None
    remedy: str


def list_gaps(
    connection: Connection, limit: int, offset: int, run_id: int | None = None
) -> Paged[GapRow]:
    """Those of one run, else of each job's latest."""
    query = (
        select(*(gap.c[each.name] for each in fields(GapRow)))
        .where(gap.c.run_id == run_id if run_id else gap.c.run_id.in_(LATEST_RUNS))
        .order_by(gap.c.run_id.desc(), gap.c.kind, gap.c.host)
    )
    return paged(connection, query, GapRow, limit, offset)
