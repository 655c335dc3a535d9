"""The overview, the lists behind its counts, and the API's own page."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse import holdings
from wsdlhunter.catalog.browse.outages import count_down, outage_page
from wsdlhunter.catalog.browse.outcomes import list_runs
from wsdlhunter.catalog.browse.overview import overview
from wsdlhunter.catalog.browse.providers import Order, Providers
from wsdlhunter.catalog.recording.changes import list_changes
from wsdlhunter.catalog.search.query import Filters, facet_values, search_services
from wsdlhunter.catalog.search.snapshot import NOT_KNOWN
from wsdlhunter.web.context import PageNumber, Store, Words
from wsdlhunter.web.pages.inventory import inventory_totals
from wsdlhunter.web.rendering import check_page, render, window

_ROWS, _BARS, _OUTAGES = 50, 8, 4
_CHARTED = ("state", "owner", "environment", "stack", "country", "host")

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Chart:
    commonest: list[tuple[str, int]]
    values: int
    not_known: int


def charts(connection: Any) -> dict[str, Chart]:
    """They are counted by the search that they lead to, so that the two agree."""
    found = {}
    for name in _CHARTED:
        values = facet_values(connection, name, "", Filters(), copies=True)
        found[name] = Chart(values[:_BARS], len(values), _count(connection, name, NOT_KNOWN))
    return found


@router.get("/")
def home(request: Request, catalogs: Store) -> Response:
    totals = catalogs.totals(overview)
    with (catalog := catalogs.catalog()).reading() as connection:
        runs = list_runs(connection, catalog.clock(), 3, 0).items
        changes = list_changes(connection, limit=4)
        outages, down = outage_page(connection, True, None, _OUTAGES, 0), count_down(connection)
    if not (totals.services or totals.pages or runs):
        return render(request, "welcome.html")
    values = {"charts": catalogs.totals(charts), "inventory": inventory_totals(catalogs)}
    values |= {"runs": runs, "changes": changes, "outages": outages, "down": down}
    return render(request, "overview.html", 200, totals=totals, **values)


@router.get("/providers")
def providers(
    request: Request,
    catalogs: Store,
    q: Words = "",
    order: Order = "services",
    page: PageNumber = 1,
) -> Response:
    known = catalogs.totals(Providers)
    check_page(found := known.find(q, order, *window(page, _ROWS)))
    with catalogs.catalog().reading() as connection:
        shared = (each.name for each in found.items if known.has_namesake(each))
        in_all = {name: _count(connection, "provider", name) for name in shared}
    return render(request, "providers.html", found=found, q=q, order=order, in_all=in_all)


@router.get("/wsdls")
def wsdls(request: Request, catalogs: Store, page: PageNumber = 1) -> Response:
    with catalogs.catalog().reading() as connection:
        check_page(found := holdings.list_wsdls(connection, *window(page, _ROWS)))
    return render(request, "wsdls.html", found=found)


@router.get("/operations")
def operations(request: Request, catalogs: Store, q: Words = "", page: PageNumber = 1) -> Response:
    with catalogs.catalog().reading() as connection:
        check_page(found := holdings.list_operations(connection, q, *window(page, _ROWS)))
    return render(request, "operations.html", found=found, q=q)


@router.get("/api")
def api(request: Request) -> Response:
    return render(request, "api.html", routes=request.app.openapi()["paths"])


def _count(connection: Any, facet: str, value: Any) -> int:
    return search_services(connection, "", Filters(**{facet: value}), 0, copies=True).total
