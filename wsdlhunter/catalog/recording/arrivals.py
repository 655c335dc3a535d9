"""Notice the services that are new since a job last finished."""

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.frontier.summaries import services_by_seed
from wsdlhunter.catalog.recording import changes
from wsdlhunter.catalog.schema import change, run, service
from wsdlhunter.jobs import Job

_NEW = "the service is new"


def record(connection: Connection, job: Job, run_id: int) -> None:
    """For a run that has reached its end. Until then, what looks new may only have moved."""
    own = run.c.job == job.key
    finished = select(func.max(run.c.id)).where(own, run.c.id < run_id, run.c.outcome == "finished")
    # Releases that kept no command found less, so what their runs lack need not be new.
    finished = finished.where(run.c.command.is_not(None))
    # To a first crawl everything is new. A recheck starts from what is known.
    if (last := connection.scalar(finished)) is None and job.rechecks is None:
        return
    # Runs that were abandoned since then have told of nothing.
    first = run.c.id > last if job.rechecks is None else run.c.id == run_id
    since = connection.scalar(select(func.min(run.c.started_at)).where(own, first))
    told = select(change.c.id).where(
        change.c.service_id == service.c.id, change.c.description == _NEW
    )
    found = select(services_by_seed(run_id).subquery().c.id)
    new = select(service.c.id).where(service.c.id.in_(found), service.c.first_seen >= since)
    for service_id in connection.scalars(new.where(~told.exists()).order_by(service.c.id)).all():
        changes.add(connection, service_id, [("compatible", "", _NEW)], now(), run_id)
