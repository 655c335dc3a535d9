"""Changes, outages and runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, HTTPException

from wsdlhunter.catalog.browse import activity
from wsdlhunter.catalog.browse.activity import FailedUrl, KeywordHit
from wsdlhunter.catalog.browse.gaps import GapRow, list_gaps
from wsdlhunter.catalog.browse.outages import outage_page
from wsdlhunter.catalog.browse.outcomes import (
    RunOutcome,
    SeedRow,
    list_runs,
    list_seeds,
    run_outcome,
)
from wsdlhunter.catalog.browse.paging import Paged
from wsdlhunter.catalog.browse.service_rows import ServiceRow
from wsdlhunter.catalog.recording.changes import ChangeRow
from wsdlhunter.catalog.recording.outages import Outage
from wsdlhunter.web.api.lists import Span, listed
from wsdlhunter.web.api.services import reading_service
from wsdlhunter.web.catalog_handle import CatalogHandle
from wsdlhunter.web.context import Flag, Id, OptionalId, Store, Words, no_such

router = APIRouter()


@listed(router, "/changes")
def changes(
    catalogs: Store,
    span: Span,
    since: datetime | None = None,
    breaking: Flag = None,
    service: OptionalId = None,
) -> Paged[ChangeRow]:
    """Changes, newest first. A time without a zone is UTC."""
    try:
        since = since and since.replace(tzinfo=since.tzinfo or UTC).astimezone(UTC)
    except OverflowError:
        raise HTTPException(400, "Bad value for “since”. It is out of range.") from None
    with catalogs.catalog().reading() as connection:
        return activity.changes(connection, since, bool(breaking), service, span.limit, span.offset)


@listed(router, "/outages")
def outages(
    catalogs: Store, span: Span, down: Flag = None, service: OptionalId = None
) -> Paged[Outage]:
    """When WSDLs and endpoints went down and came back. Those that are still down come first."""
    with reading_service(catalogs, service) as connection:
        return outage_page(connection, down, service, span.limit, span.offset)


@listed(router, "/runs")
def runs(catalogs: Store, span: Span) -> Paged[RunOutcome]:
    """Runs, newest first."""
    with (catalog := catalogs.catalog()).reading() as connection:
        return list_runs(connection, catalog.clock(), span.limit, span.offset)


@router.get("/runs/{id}")
def run(catalogs: Store, id: Id) -> RunOutcome:
    """A run with its verdict, its live queue counts and its failures by cause."""
    with (catalog := catalogs.catalog()).reading() as connection:
        if found := run_outcome(connection, catalog.clock(), id):
            return found
    raise no_such("run", id)


@listed(router, "/runs/{id}/services")
def run_services(catalogs: Store, id: Id, span: Span) -> Paged[ServiceRow]:
    """The services that it found."""
    return catalogs.services_of(run(catalogs, id), span.limit, span.offset)


@listed(router, "/runs/{id}/pages")
def run_pages(catalogs: Store, id: Id, span: Span) -> Paged[KeywordHit]:
    """The pages in which it found its keyword."""
    with _reading_run(catalogs, id) as connection:
        return activity.keyword_hits(connection, id, span.limit, span.offset)


@listed(router, "/runs/{id}/seeds")
def run_seeds(catalogs: Store, id: Id, span: Span) -> Paged[SeedRow]:
    """Its start URLs with their outcomes. Those that could not be read come first."""
    with _reading_run(catalogs, id) as connection:
        return list_seeds(connection, id, span.limit, span.offset)


@listed(router, "/runs/{id}/gaps")
def run_gaps(catalogs: Store, id: Id, span: Span) -> Paged[GapRow]:
    """What it had not read when it last stopped, with the remedies."""
    with _reading_run(catalogs, id) as connection:
        return list_gaps(connection, span.limit, span.offset, id)


@listed(router, "/runs/{id}/failures")
def run_failures(catalogs: Store, id: Id, span: Span, reason: Words = "") -> Paged[FailedUrl]:
    """The URLs that ended in an error, or in one with a given reason."""
    with _reading_run(catalogs, id) as connection:
        return activity.failed_urls(connection, id, reason, span.limit, span.offset)


@contextmanager
def _reading_run(catalogs: CatalogHandle, run_id: int) -> Iterator[Any]:
    with catalogs.catalog().reading() as connection:
        if not activity.run_exists(connection, run_id):
            raise no_such("run", run_id)
        yield connection
