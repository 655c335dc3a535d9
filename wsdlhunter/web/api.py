"""The JSON API. Each route's docstring is its description in the OpenAPI document."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query

from wsdlhunter.catalog.browse import activity
from wsdlhunter.catalog.browse.activity import FailedUrl, KeywordHit
from wsdlhunter.catalog.browse.availability import Check, list_checks
from wsdlhunter.catalog.browse.contracts import Documents, OperationDetail, contract_of
from wsdlhunter.catalog.browse.detail import (
    ServiceDetail,
    list_copies,
    service_detail,
    service_name,
)
from wsdlhunter.catalog.browse.history import Version, list_versions
from wsdlhunter.catalog.browse.overview import Overview, overview
from wsdlhunter.catalog.browse.paging import MAX_ID, Paged
from wsdlhunter.catalog.browse.providers import Order, ProviderRow, Providers
from wsdlhunter.catalog.browse.service_rows import ServiceRow, list_services
from wsdlhunter.catalog.recording.changes import ChangeRow
from wsdlhunter.catalog.search import query
from wsdlhunter.catalog.status import RunStatus, run_status
from wsdlhunter.web.catalog_handle import CatalogHandle
from wsdlhunter.web.context import Id, Narrowed, OptionalId, Store, Words, no_such

Limit = Annotated[int, Query(ge=1, le=200)]
Offset = Annotated[int, Query(ge=0, le=MAX_ID // 2)]
LIMIT = 50

router = APIRouter(prefix="/api/v1")


@dataclass(frozen=True, slots=True)
class Problem:
    detail: str


@dataclass(frozen=True, slots=True)
class FacetValue:
    value: str
    services: int


@router.get("/overview")
def totals(catalogs: Store) -> Overview:
    """Counts, and services by country, stack and state of WSDL."""
    return catalogs.totals(overview)


@router.get("/search")
def search(
    catalogs: Store,
    filters: Narrowed,
    q: Words = "",
    copies: bool = False,
    limit: Limit = LIMIT,
    offset: Offset = 0,
) -> Paged[query.Hit]:
    """Services, best first. Each hit's marks are the slices of its snippet or name that match."""
    with catalogs.catalog().reading() as connection:
        results = query.search_services(connection, q, filters, limit, offset, copies)
    return Paged(results.total, limit, offset, results.hits)


@router.get("/search/facets")
def facets(catalogs: Store, filters: Narrowed, q: Words = "") -> dict[str, list[FacetValue]]:
    """For each filter, its commonest values among the hits."""
    with catalogs.catalog().reading() as connection:
        found = query.facets(connection, q, filters)
    return {name: [FacetValue(*each) for each in values] for name, values in found.items()}


@router.get("/search/pages")
def search_pages(
    catalogs: Store, q: Words = "", limit: Limit = LIMIT, offset: Offset = 0
) -> Paged[query.PageHit]:
    """Indexed pages, best first."""
    with catalogs.catalog().reading() as connection:
        results = query.search_pages(connection, q, limit, offset)
    return Paged(results.total, limit, offset, results.hits)


@router.get("/services")
def services(catalogs: Store, limit: Limit = LIMIT, offset: Offset = 0) -> Paged[ServiceRow]:
    """Every service, by id."""
    with catalogs.catalog().reading() as connection:
        return list_services(connection, limit, offset)


@router.get("/services/{id}")
def service(catalogs: Store, id: Id) -> ServiceDetail:
    """A service with its endpoints, listings, measured availability, and how it was found."""
    with catalogs.catalog().reading() as connection:
        if detail := service_detail(connection, id):
            return detail
    raise no_such("service", id)


@router.get("/services/{id}/operations")
def operations(
    catalogs: Store, id: Id, name: Words = "", limit: Limit = LIMIT, offset: Offset = 0
) -> Paged[OperationDetail]:
    """Its operations, or those whose name holds a text, with field trees and sample requests."""
    with _service(catalogs, id) as connection:
        contract = contract_of(connection, id)
    return contract.operations(name, limit, offset)


@router.get("/services/{id}/documents")
def documents(catalogs: Store, id: Id) -> Documents:
    """The documents of its current version, root first, and the imports that are missing."""
    with _service(catalogs, id) as connection:
        return contract_of(connection, id).documents


@router.get("/services/{id}/versions")
def versions(catalogs: Store, id: Id, limit: Limit = LIMIT, offset: Offset = 0) -> Paged[Version]:
    """Its versions, newest first, each with its differences from the one before."""
    with _service(catalogs, id) as connection:
        return list_versions(connection, id, limit, offset)


@router.get("/services/{id}/copies")
def copies(catalogs: Store, id: Id, limit: Limit = LIMIT, offset: Offset = 0) -> Paged[ServiceRow]:
    """Services elsewhere with the same name, contract and endpoints."""
    with _service(catalogs, id) as connection:
        return list_copies(connection, id, limit, offset)


@router.get("/services/{id}/probes")
def probes(catalogs: Store, id: Id, limit: Limit = LIMIT, offset: Offset = 0) -> Paged[Check]:
    """Our own availability checks, newest first."""
    with _service(catalogs, id) as connection:
        return list_checks(connection, id, limit, offset)


@router.get("/providers")
def providers(
    catalogs: Store,
    q: Words = "",
    order: Order = "services",
    limit: Limit = LIMIT,
    offset: Offset = 0,
) -> Paged[ProviderRow]:
    """Providers, or those whose name or country holds a text."""
    return catalogs.totals(Providers).find(q, order, limit, offset)


@router.get("/changes")
def changes(
    catalogs: Store,
    since: datetime | None = None,
    breaking: bool = False,
    service: OptionalId = None,
    limit: Limit = LIMIT,
    offset: Offset = 0,
) -> Paged[ChangeRow]:
    """Changes, newest first. A time without a zone is UTC."""
    try:
        since = since and since.replace(tzinfo=since.tzinfo or UTC).astimezone(UTC)
    except OverflowError:
        raise HTTPException(400, "Bad value for “since”. It is out of range.") from None
    with catalogs.catalog().reading() as connection:
        return activity.changes(connection, since, breaking, service, limit, offset)


@router.get("/runs")
def runs(catalogs: Store, limit: Limit = LIMIT, offset: Offset = 0) -> Paged[RunStatus]:
    """Runs, newest first."""
    with (catalog := catalogs.catalog()).reading() as connection:
        return activity.runs(connection, catalog.clock(), limit, offset)


@router.get("/runs/{id}")
def run(catalogs: Store, id: Id) -> RunStatus:
    """A run with its live queue counts and its failures by cause."""
    with (catalog := catalogs.catalog()).reading() as connection:
        if status := run_status(connection, catalog.clock(), id):
            return status
    raise no_such("run", id)


@router.get("/runs/{id}/services")
def run_services(
    catalogs: Store, id: Id, limit: Limit = LIMIT, offset: Offset = 0
) -> Paged[ServiceRow]:
    """The services that it found."""
    return catalogs.services_of(run(catalogs, id), limit, offset)


@router.get("/runs/{id}/pages")
def run_pages(
    catalogs: Store, id: Id, limit: Limit = LIMIT, offset: Offset = 0
) -> Paged[KeywordHit]:
    """The pages in which it found its keyword."""
    with _run(catalogs, id) as connection:
        return activity.keyword_hits(connection, id, limit, offset)


@router.get("/runs/{id}/failures")
def run_failures(
    catalogs: Store, id: Id, reason: Words = "", limit: Limit = LIMIT, offset: Offset = 0
) -> Paged[FailedUrl]:
    """The URLs that ended in an error, or in one with a given reason."""
    with _run(catalogs, id) as connection:
        return activity.failed_urls(connection, id, reason, limit, offset)


@contextmanager
def _service(catalogs: CatalogHandle, service_id: int) -> Iterator[Any]:
    with catalogs.catalog().reading() as connection:
        if service_name(connection, service_id) is None:
            raise no_such("service", service_id)
        yield connection


@contextmanager
def _run(catalogs: CatalogHandle, run_id: int) -> Iterator[Any]:
    with catalogs.catalog().reading() as connection:
        if not activity.run_exists(connection, run_id):
            raise no_such("run", run_id)
        yield connection
