"""Search, for services or for pages."""

from dataclasses import asdict
from typing import Literal

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse.paging import Paged
from wsdlhunter.catalog.search.query import facets, search_pages, search_services
from wsdlhunter.web.context import Flag, Narrowed, PageNumber, Store, Words
from wsdlhunter.web.rendering import check_page, render, window

_HITS = 20

router = APIRouter()


@router.get("/search")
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
        counts = facets(connection, q, filters)
    chosen = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in asdict(filters).items()
        if value is not None
    }
    values = {"found": found, "facets": counts, "chosen": chosen, "copies": copies}
    return render(request, "search_services.html", 200, q=q, tab=tab, **values)
