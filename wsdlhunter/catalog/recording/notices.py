"""What a webhook is told after a run. A notice stays with its run until it has been delivered."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, func, select, update

from wsdlhunter.catalog.frontier.results import result_of
from wsdlhunter.catalog.recording import changes
from wsdlhunter.catalog.schema import probe, root, run, service, sighting
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.text import counted
from wsdlhunter.urls import url_key

Notice = dict[str, Any]

_MOST = 500  # Of each list; the counts are always whole.


def compose(connection: Connection, run_id: int) -> None:
    """Queue a notice, if the run has anything to tell."""
    row = connection.execute(select(run).where(run.c.id == run_id)).one()
    breaking = changes.list_changes(connection, breaking=True, run_id=run_id)
    outages = _probed_outages(connection, run_id) + _crawled_outages(connection, row)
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


def _probed_outages(connection: Connection, run_id: int) -> list[Notice]:
    """Down now, and not known to have been down before."""
    earlier = probe.alias("earlier")
    was_up = (
        select(earlier.c.up)
        .where(earlier.c.service_id == probe.c.service_id, earlier.c.run_id != run_id)
        .where(earlier.c.url == probe.c.url, earlier.c.target == probe.c.target)
        .order_by(earlier.c.checked_at.desc())
        .limit(1)
        .scalar_subquery()
    )
    query = (
        select(
            probe.c.service_id, service.c.name.label("service"), *probe.c["target", "url", "reason"]
        )
        .join(service, service.c.id == probe.c.service_id)
        .where(probe.c.run_id == run_id, ~probe.c.up, service.c.gone_at.is_(None))
        .where(func.coalesce(was_up, service.c.kind != "listing"))
    )
    return [row._asdict() for row in connection.execute(query)]


def _crawled_outages(connection: Connection, this: AnyRow) -> list[Notice]:
    """WSDLs that the job had when it last asked for them, and that this run could not get."""
    earlier = (run.c.job == this.job, run.c.id < this.id)
    # A run that failed or was abandoned may never have got as far as a WSDL.
    whole = connection.scalar(
        select(func.max(run.c.id)).where(*earlier, run.c.outcome == "finished")
    )
    since = connection.scalars(select(run.c.id).where(*earlier, run.c.id >= (whole or 0))).all()
    query = (
        select(service.c.id, service.c.name, root.c.url, sighting.c.run_id)
        .join(root, root.c.id == service.c.root_id)
        .join(sighting, sighting.c.root_id == root.c.id)
        .where(sighting.c.job == this.job, sighting.c.run_id.between(whole or 0, this.id - 1))
        .where(service.c.gone_at.is_(None))
    )
    return [
        {"service_id": row.id, "service": row.name, "target": "wsdl", "url": row.url}
        | {"reason": reason}
        for row in connection.execute(query).all()
        if (reason := _failure(connection, this.id, row.url))
        and not any(_failure(connection, each, row.url) for each in since if each > row.run_id)
    ]


def _failure(connection: Connection, run_id: int, address: str) -> str | None:
    """Why a run that asked for a WSDL did not get it. One that is now only imported is fine."""
    result = result_of(connection, run_id, url_key(address))
    if not result or result.pending or (result.row.state, result.row.content) == ("done", "wsdl"):
        return None
    return result.failure("not-wsdl")
