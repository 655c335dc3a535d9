"""Runs and changes, a page at a time, and what one run found or could not fetch."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.frontier.runs import services_found
from wsdlhunter.catalog.recording.changes import ChangeRow, count_changes, list_changes
from wsdlhunter.catalog.schema import found, hit, page, run, service, url


@dataclass(frozen=True, slots=True)
class KeywordHit:
    url: str
    title: str | None


@dataclass(frozen=True, slots=True)
class FailedUrl:
    url: str
    reason: str | None
    detail: str | None
    via: str | None


def changes(
    connection: Connection,
    since: datetime | None,
    breaking: bool,
    service_id: int | None,
    limit: int,
    offset: int,
) -> Paged[ChangeRow]:
    rows = list_changes(connection, since, breaking, service_id, limit, offset)
    return Paged(count_changes(connection, since, breaking, service_id), limit, offset, rows)


def run_exists(connection: Connection, run_id: int) -> bool:
    return connection.scalar(select(run.c.id).where(run.c.id == run_id)) is not None


def service_ids_of_run(connection: Connection, run_id: int, has_stopped: bool) -> list[int]:
    """They are stored when it stops. For a run of an older release, they are worked out."""
    ranges = service.join(found, service.c.id.between(found.c.first_id, found.c.last_id))
    stored = select(service.c.id).select_from(ranges).where(found.c.run_id == run_id)
    ids = sorted(connection.scalars(stored)) if has_stopped else []
    return ids or services_found(connection, run_id)


def keyword_hits(connection: Connection, run_id: int, limit: int, offset: int) -> Paged[KeywordHit]:
    query = select(page.c.url, page.c.title).join(hit, hit.c.page_id == page.c.id)
    query = query.where(hit.c.run_id == run_id).order_by(hit.c.page_id)
    return paged(connection, query, KeywordHit, limit, offset)


def failed_urls(
    connection: Connection, run_id: int, reason: str | None, limit: int, offset: int
) -> Paged[FailedUrl]:
    query = select(*url.c["url", "reason", "detail", "via"]).order_by(url.c.id)
    query = query.where(url.c.run_id == run_id, url.c.state == "error")
    if reason:
        query = query.where(url.c.reason == reason)
    return paged(connection, query, FailedUrl, limit, offset)
