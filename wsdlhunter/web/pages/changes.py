"""Changes to contracts, and outages."""

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse import activity
from wsdlhunter.catalog.browse.detail import service_name
from wsdlhunter.catalog.browse.outages import count_down, outage_page
from wsdlhunter.web.api.services import reading_service
from wsdlhunter.web.context import Flag, OptionalId, PageNumber, Store
from wsdlhunter.web.rendering import check_page, render, window

_ROWS, _OUTAGES = 50, 6

router = APIRouter(prefix="/changes")


@router.get("")
def changes(
    request: Request,
    catalogs: Store,
    breaking: Flag = None,
    service: OptionalId = None,
    page: PageNumber = 1,
) -> Response:
    with reading_service(catalogs, service) as connection:
        found = activity.changes(connection, None, bool(breaking), service, *window(page, _ROWS))
        outages = outage_page(connection, True, service, _OUTAGES, 0)
        down = 1 if service else count_down(connection)
        name = service and service_name(connection, service)
    check_page(found)
    values = {"breaking": breaking, "name": name, "outages": outages, "down": down}
    return render(request, "changes.html", 200, found=found, **values)


@router.get("/outages")
def outages(
    request: Request, catalogs: Store, service: OptionalId = None, page: PageNumber = 1
) -> Response:
    with reading_service(catalogs, service) as connection:
        check_page(found := outage_page(connection, None, service, *window(page, _ROWS)))
        name = service and service_name(connection, service)
    return render(request, "outages.html", found=found, name=name)
