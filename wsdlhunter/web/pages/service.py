"""One service, its copies and its documents."""

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse import evidence
from wsdlhunter.catalog.browse.conditions import conditions
from wsdlhunter.catalog.browse.contracts import contract_of
from wsdlhunter.catalog.browse.detail import list_copies, service_detail
from wsdlhunter.catalog.browse.documents import document_text, stored_version
from wsdlhunter.catalog.browse.families import family_named
from wsdlhunter.catalog.browse.history import list_versions
from wsdlhunter.catalog.browse.holdings import list_importers
from wsdlhunter.catalog.browse.inventory_entry import inventory_entry
from wsdlhunter.catalog.browse.outages import outage_page
from wsdlhunter.catalog.browse.usages import list_usages
from wsdlhunter.web.context import Digest, Id, PageNumber, Store, Words, no_such
from wsdlhunter.web.rendering import check_page, render, window
from wsdlhunter.wsdl.outline import unknown_operations

_OPERATIONS, _VERSIONS, _COPIES, _FEW = 20, 10, 50, 10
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
        entry = inventory_entry(connection, id)
        known = {
            "condition": conditions(connection, [id]).get(id),
            "entry": entry,
            "family": entry and entry.row.family and family_named(connection, entry.row.family),
            "usages": list_usages(connection, _FEW, 0, id),
            "logs": evidence.logs(connection),
            "outages": outage_page(connection, None, id, _FEW, 0),
        }
    operations = contract.operations(operation, *window(page, _OPERATIONS))
    check_page(operations, history)
    return render(
        request,
        "service.html",
        200,
        service=detail,
        documents=contract.documents,
        unknown_operations=unknown_operations(contract.service),
        operation=operation,
        operations=operations,
        versions=history,
        **known,
    )


@router.get("/copies")
def copies(request: Request, catalogs: Store, id: Id, page: PageNumber = 1) -> Response:
    with catalogs.catalog().reading() as connection:
        if not (detail := service_detail(connection, id)):
            raise no_such("service", id)
        found = list_copies(connection, id, *window(page, _COPIES))
        why = conditions(connection, (each.id for each in found.items))
    check_page(found)
    return render(request, "copies.html", service=detail, found=found, why=why)


@router.get("/documents/{sha256}")
def document(
    request: Request, catalogs: Store, id: Id, sha256: Digest, page: PageNumber = 1
) -> Response:
    with catalogs.catalog().reading() as connection:
        stored = stored_version(connection, id)
        if not (stored and (found := document_text(connection, stored, sha256))):
            raise no_such(f"document {sha256[:12]} of a service", id)
        check_page(importers := list_importers(connection, sha256, *window(page, _COPIES)))
    text = {"text": found.text[:_MAX_TEXT], "cut": len(found.text) > _MAX_TEXT}
    values = {"id": id, "name": stored.name, "document": found.document, "importers": importers}
    return render(request, "document.html", 200, **values, **text)
