"""What a webhook is told after a run. A notice stays with its run until it has been delivered."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, select, update

from wsdlhunter.catalog.recording import changes
from wsdlhunter.catalog.schema import run
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.text import counted

Notice = dict[str, Any]

_MOST = 500  # Of each list; the counts are always whole.


def compose(connection: Connection, run_id: int, outages: list[Notice]) -> None:
    """Queue a notice, if the run has anything to tell."""
    row = connection.execute(select(run).where(run.c.id == run_id)).one()
    breaking = changes.list_changes(connection, breaking=True, run_id=run_id)
    failure = None if row.outcome == "abandoned" else row.message  # That one was posted at once.
    if not (breaking or outages or (failure and not _was_told(connection, row))):
        return
    news = f"{counted(len(breaking), 'breaking change')}, {counted(len(outages), 'outage')}"
    notice = {
        "text": f"wsdlhunter run {run_id} ({row.spider}) {row.outcome}: {news}",
        "run": {"id": run_id, "spider": row.spider, "arguments": row.arguments}
        | {"outcome": row.outcome},
        "failure": failure,
        "counts": {"breaking_changes": len(breaking), "outages": len(outages)},
        "breaking_changes": [
            asdict(each) | {"detected_at": each.detected_at.isoformat()}
            for each in breaking[:_MOST]
        ],
        "outages": outages[:_MOST],
    }
    connection.execute(update(run).where(run.c.id == run_id).values(notice=notice))


def undelivered(connection: Connection) -> dict[int, Notice]:
    query = select(run.c.id, run.c.notice).where(run.c.notice.is_not(None)).order_by(run.c.id)
    return dict(connection.execute(query).all())


def mark_delivered(connection: Connection, run_id: int) -> None:
    connection.execute(update(run).where(run.c.id == run_id).values(notice=None))


def _was_told(connection: Connection, this: AnyRow) -> bool:
    """A failure is told each time, and what a finished run can no longer read only once."""
    earlier = select(run.c.message).where(run.c.job == this.job, run.c.id < this.id)
    last = connection.scalar(earlier.order_by(run.c.id.desc()).limit(1))
    return bool(this.outcome == "finished" and this.message == last)
