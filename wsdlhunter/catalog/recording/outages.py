"""When each service went down and came back, as monitors and crawls have seen it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.frontier.results import result_of
from wsdlhunter.catalog.schema import endpoint, outage, probe, root, run, service, sighting, url
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.items import ENDPOINT, WSDL
from wsdlhunter.scope.availability import NOT_CHECKED
from wsdlhunter.urls import url_key

_OPEN = outage.c.back_at.is_(None)


@dataclass(frozen=True, slots=True)
class Outage:
    service_id: int
    service: str
    target: str
    url: str
    reason: str | None
    down_at: datetime
    back_at: datetime | None


def record(connection: Connection, run_id: int) -> list[dict[str, Any]]:
    """Begin and end outages by what a run saw. Returns those that are news to its job."""
    row = connection.execute(select(run).where(run.c.id == run_id)).one()
    news = [*_probed(connection, run_id), *_crawled(connection, row)]
    reindex.services(connection, connection.scalars(select(outage.c.service_id).where(_OPEN)))
    _end(connection, run_id)
    known = {
        _place(*each)
        for each in connection.execute(
            select(*outage.c["service_id", "target", "url"]).where(_OPEN)
        )
    }
    begun = {
        place: {name: each[name] for name in ("service_id", "target", "url", "reason")}
        | {"down_at": now()}
        for each in news
        if each["reason"] not in NOT_CHECKED
        and (place := _place(each["service_id"], each["target"], each["url"])) not in known
    }
    if begun:
        connection.execute(insert(outage), list(begun.values()))
    reindex.services(connection, (service_id for service_id, _ in begun))
    return news


def list_outages(
    connection: Connection, since: datetime | None = None, service_id: int | None = None
) -> list[Outage]:
    """Those that last, or have ended since then; the latest news first. Gone is not down."""
    query = (
        select(outage.c.service_id, service.c.name)
        .add_columns(*outage.c["target", "url", "reason", "down_at", "back_at"])
        .join(service, service.c.id == outage.c.service_id)
        .where(service.c.gone_at.is_(None))
        .order_by(func.coalesce(outage.c.back_at, outage.c.down_at).desc(), outage.c.id)
    )
    if since is not None:
        query = query.where(_OPEN | (outage.c.back_at >= since))
    if service_id is not None:
        query = query.where(outage.c.service_id == service_id)
    return [Outage(*row) for row in connection.execute(query)]


def _place(service_id: int, target: str, address: str) -> tuple[int, str | None]:
    """A service has one WSDL, wherever that moves, and may have several endpoints."""
    return service_id, address if target == ENDPOINT else None


def _end(connection: Connection, run_id: int) -> None:
    is_wsdl = outage.c.target == WSDL
    probed = select(probe.c.id).where(
        probe.c.service_id == outage.c.service_id,
        *(probe.c.run_id == run_id, probe.c.up, probe.c.target == outage.c.target),
        is_wsdl | (probe.c.url == outage.c.url),
    )
    roots = select(url.c.root_id).where(url.c.run_id == run_id, url.c.root_id.is_not(None))
    read = outage.c.service_id.in_(select(service.c.id).where(service.c.root_id.in_(roots)))
    connection.execute(
        update(outage).where(_OPEN, probed.exists() | (is_wsdl & read)).values(back_at=now())
    )
    offered = select(endpoint.c.service_id).where(
        endpoint.c.service_id == outage.c.service_id, endpoint.c.address == outage.c.url
    )
    connection.execute(delete(outage).where(_OPEN, ~is_wsdl, ~offered.exists()))


def _probed(connection: Connection, run_id: int) -> list[dict[str, Any]]:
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


def _crawled(connection: Connection, this: AnyRow) -> list[dict[str, Any]]:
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
    reason = result.failure("not-wsdl")
    return None if reason == "proxy" else reason
