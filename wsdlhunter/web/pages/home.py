"""The overview, providers, changes, and the API's own page."""

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse import activity
from wsdlhunter.catalog.browse.detail import service_name
from wsdlhunter.catalog.browse.overview import overview
from wsdlhunter.catalog.browse.providers import Order, Providers
from wsdlhunter.catalog.recording.changes import list_changes
from wsdlhunter.catalog.status import recent_runs
from wsdlhunter.web.context import Flag, OptionalId, PageNumber, Store, Words, no_such
from wsdlhunter.web.rendering import check_page, render, window

_ROWS = 50

router = APIRouter()


@router.get("/")
def home(request: Request, catalogs: Store) -> Response:
    totals = catalogs.totals(overview)
    with (catalog := catalogs.catalog()).reading() as connection:
        runs = recent_runs(connection, catalog.clock(), 3)
        changes = list_changes(connection, limit=4)
    if not (totals.services or totals.pages or runs):
        return render(request, "welcome.html")
    return render(request, "overview.html", totals=totals, runs=runs, changes=changes)


@router.get("/providers")
def providers(
    request: Request,
    catalogs: Store,
    q: Words = "",
    order: Order = "services",
    page: PageNumber = 1,
) -> Response:
    check_page(found := catalogs.totals(Providers).find(q, order, *window(page, _ROWS)))
    return render(request, "providers.html", found=found, q=q, order=order)


@router.get("/changes")
def changes(
    request: Request,
    catalogs: Store,
    breaking: Flag = None,
    service: OptionalId = None,
    page: PageNumber = 1,
) -> Response:
    with catalogs.catalog().reading() as connection:
        if (name := service and service_name(connection, service)) is None and service:
            raise no_such("service", service)
        found = activity.changes(connection, None, bool(breaking), service, *window(page, _ROWS))
    check_page(found)
    return render(request, "changes.html", found=found, breaking=breaking, name=name)


@router.get("/api")
def api(request: Request) -> Response:
    return render(request, "api.html", routes=request.app.openapi()["paths"])
