"""Search, for services or for pages."""

from dataclasses import asdict
from typing import Literal

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse.conditions import conditions
from wsdlhunter.catalog.browse.paging import Paged, sliced
from wsdlhunter.catalog.search.query import facet_values, facets, search_pages, search_services
from wsdlhunter.web.context import Facet, Flag, Narrowed, PageNumber, Store, Words, chosen, holding
from wsdlhunter.web.rendering import check_page, render, window

_HITS, _VALUES = 20, 120

router = APIRouter(prefix="/search")


@router.get("")
def search(
    request: Request,
    catalogs: Store,
    filters: Narrowed,
    q: Words = "",
    tab: Literal["services", "pages"] = "services",
    copies: Flag = None,
    page: PageNumber = 1,
) -> Response:
    limit, offset = window(page, _HITS)
    with catalogs.catalog().reading() as connection:
        if tab == "pages":
            pages = search_pages(connection, q, limit, offset)
            check_page(kept := Paged(pages.total, limit, offset, pages.hits))
            return render(request, "search_pages.html", q=q, tab=tab, found=kept)
        results = search_services(connection, q, filters, limit, offset, bool(copies))
        check_page(found := Paged(results.total, limit, offset, results.hits))
        values = {
            "facets": facets(connection, q, filters, bool(copies)),
            "why": conditions(connection, (hit.id for hit in found.items)),
            "chosen": chosen(asdict(filters)),
            "copies": copies,
            "grouped": search_services(connection, q, filters, 0, 0, True).total - found.total,
        }
    return render(request, "search_services.html", 200, q=q, tab=tab, found=found, **values)


@router.get("/facets/{name}")
def facet(
    request: Request,
    catalogs: Store,
    name: Facet,
    filters: Narrowed,
    q: Words = "",
    copies: Flag = None,
    find: Words = "",
    page: PageNumber = 1,
) -> Response:
    with catalogs.catalog().reading() as connection:
        values = holding(find, facet_values(connection, name, q, filters, bool(copies)))
    check_page(found := sliced(values, *window(page, _VALUES)))
    return render(request, "facet.html", found=found, name=name, find=find, target="/search")
