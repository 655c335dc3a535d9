"""Runs, and one run with its progress, its outcome and its results."""

from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse import activity
from wsdlhunter.catalog.browse.conditions import conditions
from wsdlhunter.catalog.browse.gaps import list_gaps
from wsdlhunter.catalog.browse.outcomes import RunOutcome, list_runs, list_seeds, run_outcome
from wsdlhunter.catalog.browse.paging import Paged
from wsdlhunter.catalog.frontier import gaps
from wsdlhunter.config import Config
from wsdlhunter.scope.remedies import advise
from wsdlhunter.web.context import Flag, Id, PageNumber, Store, Words, no_such, server_of
from wsdlhunter.web.crawl_form import CrawlForm, describe_spider
from wsdlhunter.web.rendering import check_page, render, window
from wsdlhunter.web.resuming import obstacle, resumed

_RUNS, _ROWS = 10, 50

router = APIRouter(prefix="/runs")


@router.get("")
def runs(request: Request, catalogs: Store, page: PageNumber = 1) -> Response:
    with (catalog := catalogs.catalog()).reading() as connection:
        check_page(found := list_runs(connection, catalog.clock(), *window(page, _RUNS)))
    live = any(each.state == "running" for each in found.items)
    return render(request, "runs.html", found=found, live=live)


@router.get("/{id}")
def run(
    request: Request,
    catalogs: Store,
    id: Id,
    tab: Literal["services", "pages", "seeds", "gaps", "failures"] | None = None,
    reason: Words = "",
    stopping: Flag = None,
    page: PageNumber = 1,
) -> Response:
    span = window(page, _ROWS)
    with (catalog := catalogs.catalog()).reading() as connection:
        if not (run := run_outcome(connection, catalog.clock(), id)):
            raise no_such("run", id)
        tab = tab or ("pages" if "keyword" in run.arguments else "services")
        values = next_steps(connection, run, catalogs.config)
        found: Paged[Any]
        if tab == "pages":
            found = activity.keyword_hits(connection, id, *span)
        elif tab == "seeds":
            found = list_seeds(connection, id, *span)
        elif tab == "gaps":
            found = list_gaps(connection, *span, id)
        elif tab == "failures":
            found = activity.failed_urls(connection, id, reason, *span)
        else:
            found = catalogs.services_of(run, *span)
            values["why"] = conditions(connection, (each.id for each in found.items))
    check_page(found)
    values |= {"tab": tab, "reason": reason, "found": found, "stopping": stopping}
    values |= {"live": run.state == "running", "access": server_of(request).access}
    values["spider"] = describe_spider(run.spider, run.arguments)
    return render(request, "run.html", run=run, **values)


def next_steps(connection: Any, run: RunOutcome, config: Config) -> dict[str, Any]:
    """For the part of a page that says what a run has left to do, and how to do it."""
    command = gaps.command_of(connection, run.id, None if config.db == Config().db else config.db)
    found = [] if run.state == "running" else gaps.stored(connection, run.id)
    form = CrawlForm.of(run.spider, run.arguments)
    is_too_deep = form and any("depth" in each.reasons for each in found)
    return {
        "start": next(iter(list_seeds(connection, run.id, 1, 0).items), None),
        # What an unfinished run has still to fetch is no gap to close, but the reason to resume.
        "advice": advise((each for each in found if "unfinished" not in each.reasons), command),
        "form": form,
        "deeper": is_too_deep and (2 * command.limits["depth"] or 1),
        "resume": resumed(command),
        "obstacle": obstacle(command, config),
    }
