"""Services, and the parts of one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fastapi import APIRouter

from wsdlhunter.catalog.browse import holdings
from wsdlhunter.catalog.browse.availability import Check, list_checks
from wsdlhunter.catalog.browse.contracts import Documents, OperationDetail, contract_of
from wsdlhunter.catalog.browse.detail import (
    ServiceDetail,
    list_copies,
    service_detail,
    service_name,
)
from wsdlhunter.catalog.browse.history import Version, list_versions
from wsdlhunter.catalog.browse.holdings import OperationRow, WsdlRow
from wsdlhunter.catalog.browse.paging import Paged
from wsdlhunter.catalog.browse.service_rows import ServiceRow, list_services
from wsdlhunter.web.api.lists import Span, listed
from wsdlhunter.web.catalog_handle import CatalogHandle
from wsdlhunter.web.context import Digest, Id, Store, Words, no_such

router = APIRouter()


@listed(router, "/services")
def services(catalogs: Store, span: Span) -> Paged[ServiceRow]:
    """Every service, by id."""
    with catalogs.catalog().reading() as connection:
        return list_services(connection, span.limit, span.offset)


@router.get("/services/{id}")
def service(catalogs: Store, id: Id) -> ServiceDetail:
    """A service with its endpoints, listings, measured availability, and how it was found."""
    with catalogs.catalog().reading() as connection:
        if detail := service_detail(connection, id):
            return detail
    raise no_such("service", id)


@listed(router, "/services/{id}/operations")
def operations(catalogs: Store, id: Id, span: Span, name: Words = "") -> Paged[OperationDetail]:
    """Its operations, or those whose name holds a text, with field trees and sample requests."""
    with reading_service(catalogs, id) as connection:
        contract = contract_of(connection, id)
    return contract.operations(name, span.limit, span.offset)


@router.get("/services/{id}/documents")
def documents(catalogs: Store, id: Id) -> Documents:
    """The documents of its current version, root first, and the imports that are missing."""
    with reading_service(catalogs, id) as connection:
        return contract_of(connection, id).documents


@listed(router, "/services/{id}/versions")
def versions(catalogs: Store, id: Id, span: Span) -> Paged[Version]:
    """Its versions, newest first, each with its differences from the one before."""
    with reading_service(catalogs, id) as connection:
        return list_versions(connection, id, span.limit, span.offset)


@listed(router, "/services/{id}/copies")
def copies(catalogs: Store, id: Id, span: Span) -> Paged[ServiceRow]:
    """Services elsewhere with the same name, contract and endpoints."""
    with reading_service(catalogs, id) as connection:
        return list_copies(connection, id, span.limit, span.offset)


@listed(router, "/services/{id}/probes")
def probes(catalogs: Store, id: Id, span: Span) -> Paged[Check]:
    """Our own availability checks, newest first."""
    with reading_service(catalogs, id) as connection:
        return list_checks(connection, id, span.limit, span.offset)


@listed(router, "/wsdls")
def wsdls(catalogs: Store, span: Span) -> Paged[WsdlRow]:
    """Every root WSDL, with the first of its services."""
    with catalogs.catalog().reading() as connection:
        return holdings.list_wsdls(connection, span.limit, span.offset)


@listed(router, "/operations")
def all_operations(catalogs: Store, span: Span, q: Words = "") -> Paged[OperationRow]:
    """The operations of all services, or those whose name holds a text."""
    with catalogs.catalog().reading() as connection:
        return holdings.list_operations(connection, q, span.limit, span.offset)


@listed(router, "/documents/{sha256}/services")
def importers(catalogs: Store, sha256: Digest, span: Span) -> Paged[ServiceRow]:
    """The services whose current version has this document."""
    with catalogs.catalog().reading() as connection:
        return holdings.list_importers(connection, sha256, span.limit, span.offset)


@contextmanager
def reading_service(catalogs: CatalogHandle, service_id: int | None) -> Iterator[Any]:
    """A connection, unless a service is named that does not exist."""
    with catalogs.catalog().reading() as connection:
        if service_id and service_name(connection, service_id) is None:
            raise no_such("service", service_id)
        yield connection
