"""What is still unread: the gaps of each job's latest run, unless a wider crawl has followed."""

from collections import defaultdict
from dataclasses import dataclass, fields

from sqlalchemy import Connection, except_, func, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.schema import gap, run, seed
from wsdlhunter.catalog.statements import AnyRow

# A run's gaps are stored when a worker leaves it, so until then the run before it speaks.
LATEST_RUNS = select(func.max(run.c.id)).where(run.c.urls.is_not(None)).group_by(run.c.job)

# The remedies of gaps add these arguments. What one of them leaves unread is a gap again.
_WIDENING = ("scope", "depth", "render", "mex", "robots", "every_page")
_WITHOUT_EFFECT = ("pace", "delay", "fresh", "retry")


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
    """Those of one run, else those that are still open."""
    still_open = gap.c.run_id.in_(LATEST_RUNS) & gap.c.run_id.not_in(superseded_runs(connection))
    query = (
        select(*(gap.c[each.name] for each in fields(GapRow)))
        .where(gap.c.run_id == run_id if run_id else still_open)
        .order_by(gap.c.run_id.desc(), gap.c.kind, gap.c.host)
    )
    return paged(connection, query, GapRow, limit, offset)


def superseded_runs(connection: Connection) -> list[int]:
    """The latest runs of jobs that have since been crawled to the end with a wider reach.

    The command that closes a gap has other arguments, and so is another job.
    """
    alike: dict[tuple[object, ...], list[AnyRow]] = defaultdict(list)
    query = select(*run.c["id", "spider", "arguments", "outcome"]).where(run.c.id.in_(LATEST_RUNS))
    for row in connection.execute(query.order_by(run.c.id.desc())):
        fixed = (e for e in row.arguments.items() if e[0] not in (*_WIDENING, *_WITHOUT_EFFECT))
        alike[row.spider, *sorted(fixed)].append(row)
    with_gaps = set(connection.scalars(select(gap.c.run_id).distinct()))
    return [
        row.id
        for rows in alike.values()
        for place, row in enumerate(rows)
        if row.id in with_gaps and any(_covers(connection, later, row) for later in rows[:place])
    ]


def _covers(connection: Connection, later: AnyRow, earlier: AnyRow) -> bool:
    if later.outcome != "finished":
        return False
    for name in earlier.arguments.keys() & _WIDENING:
        old, new = earlier.arguments[name], later.arguments.get(name, "")
        is_deeper = name == "depth" and new.isdecimal() and old.isdecimal() and int(new) > int(old)
        if not (is_deeper or set(old.split(",")) <= set(new.split(","))):
            return False
    # One name of a seeds file may have stood for other start URLs.
    starts = (select(seed.c.key).where(seed.c.run_id == each.id) for each in (earlier, later))
    return connection.scalar(except_(*starts).limit(1)) is None
