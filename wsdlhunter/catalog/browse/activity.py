"""Runs and changes, a page at a time, and what one run found or could not fetch."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.frontier.summaries import services_by_seed
from wsdlhunter.catalog.recording.changes import ChangeRow, count_changes, list_changes
from wsdlhunter.catalog.schema import hit, page, run, url
from wsdlhunter.catalog.status import RunStatus, count_runs, recent_runs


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


def runs(connection: Connection, clock: float, limit: int, offset: int) -> Paged[RunStatus]:
    rows = recent_runs(connection, clock, limit, offset)
    return Paged(count_runs(connection), limit, offset, rows)


def run_exists(connection: Connection, run_id: int) -> bool:
    return connection.scalar(select(run.c.id).where(run.c.id == run_id)) is not None


def service_ids_of_run(connection: Connection, run_id: int) -> list[int]:
    found = services_by_seed(run_id).subquery()
    return sorted(set(connection.scalars(select(found.c.id))))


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
