"""Runs, and one run with its progress and results."""

from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse import activity
from wsdlhunter.catalog.browse.paging import Paged
from wsdlhunter.catalog.status import run_status
from wsdlhunter.web.context import Id, PageNumber, Store, Words, no_such
from wsdlhunter.web.rendering import check_page, render, window

_RUNS, _ROWS = 10, 50

router = APIRouter(prefix="/runs")


@router.get("")
def runs(request: Request, catalogs: Store, page: PageNumber = 1) -> Response:
    with (catalog := catalogs.catalog()).reading() as connection:
        check_page(found := activity.runs(connection, catalog.clock(), *window(page, _RUNS)))
    live = any(each.state == "running" for each in found.items)
    return render(request, "runs.html", found=found, live=live)


@router.get("/{id}")
def run(
    request: Request,
    catalogs: Store,
    id: Id,
    tab: Literal["services", "pages", "failures"] | None = None,
    reason: Words = "",
    page: PageNumber = 1,
) -> Response:
    span = window(page, _ROWS)
    with (catalog := catalogs.catalog()).reading() as connection:
        if not (status := run_status(connection, catalog.clock(), id)):
            raise no_such("run", id)
        tab = tab or ("pages" if "keyword" in status.arguments else "services")
        found: Paged[Any]
        if tab == "pages":
            found = activity.keyword_hits(connection, id, *span)
        elif tab == "failures":
            found = activity.failed_urls(connection, id, reason, *span)
    if tab == "services":
        found = catalogs.services_of(status, *span)
    check_page(found)
    live = status.state == "running"
    return render(request, "run.html", run=status, tab=tab, reason=reason, found=found, live=live)
