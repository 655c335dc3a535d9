"""One service, its copies and its documents."""

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse.contracts import contract_of
from wsdlhunter.catalog.browse.detail import list_copies, service_detail
from wsdlhunter.catalog.browse.documents import document_text, stored_version
from wsdlhunter.catalog.browse.history import list_versions
from wsdlhunter.web.context import Id, PageNumber, Store, Words, no_such
from wsdlhunter.web.downloads import Digest
from wsdlhunter.web.rendering import check_page, render, window
from wsdlhunter.wsdl.outline import unknown_operations

_OPERATIONS, _VERSIONS, _COPIES = 20, 10, 50
_MAX_TEXT = 1_000_000

router = APIRouter(prefix="/services/{id}")


@router.get("")
def service(
    request: Request,
    catalogs: Store,
    id: Id,
    operation: Words = "",
    page: PageNumber = 1,
    versions: PageNumber = 1,
) -> Response:
    with catalogs.catalog().reading() as connection:
        if not (detail := service_detail(connection, id)):
            raise no_such("service", id)
        contract = contract_of(connection, id)
        history = list_versions(connection, id, *window(versions, _VERSIONS))
    operations = contract.operations(operation, *window(page, _OPERATIONS))
    check_page(operations, history)
    return render(
        request,
        "service.html",
        service=detail,
        documents=contract.documents,
        unknown_operations=unknown_operations(contract.service),
        operation=operation,
        operations=operations,
        versions=history,
    )


@router.get("/copies")
def copies(request: Request, catalogs: Store, id: Id, page: PageNumber = 1) -> Response:
    with catalogs.catalog().reading() as connection:
        if not (detail := service_detail(connection, id)):
            raise no_such("service", id)
        found = list_copies(connection, id, *window(page, _COPIES))
    check_page(found)
    return render(request, "copies.html", service=detail, found=found)


@router.get("/documents/{sha256}")
def document(request: Request, catalogs: Store, id: Id, sha256: Digest) -> Response:
    with catalogs.catalog().reading() as connection:
        stored = stored_version(connection, id)
        if not (stored and (found := document_text(connection, stored, sha256))):
            raise no_such(f"document {sha256[:12]} of a service", id)
    text = {"text": found.text[:_MAX_TEXT], "cut": len(found.text) > _MAX_TEXT}
    values = {"id": id, "name": stored.name, "document": found.document}
    return render(request, "document.html", 200, **values, **text)
