"""The crawl form, the page that follows a crawl until it has results, and Stop and Resume."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from wsdlhunter.catalog.browse.outcomes import run_outcome
from wsdlhunter.catalog.frontier.gaps import command_of
from wsdlhunter.errors import UserError
from wsdlhunter.web import resuming
from wsdlhunter.web.api.activity import run as outcome_of
from wsdlhunter.web.context import Id, Store, server_of
from wsdlhunter.web.crawl_form import MAX_DEPTH, CrawlForm, describe_spider
from wsdlhunter.web.crawls import Crawl, Crawls, TooManyCrawls
from wsdlhunter.web.pages.runs import next_steps
from wsdlhunter.web.rendering import render

Field = Annotated[str, Form()]
Box = Annotated[bool, Form()]

_BAD_TOKEN = "That is not this server's token."

router = APIRouter()


def _crawls(request: Request) -> Crawls:
    if (crawls := server_of(request).crawls) is None:
        raise HTTPException(403, "This server only reads. Start it with --allow-crawl to crawl.")
    return crawls


def _admitted(request: Request, form_key: Field = "", token: Field = "") -> Crawls:
    crawls, access = _crawls(request), server_of(request).access
    access.check_form(request, form_key)
    if not access.admits(token):
        raise HTTPException(403, _BAD_TOKEN)
    return crawls


Admitted = Annotated[Crawls, Depends(_admitted)]


@router.get("/crawl")
def form(request: Request, typed: Annotated[CrawlForm, Depends()]) -> Response:
    return _form(request, typed)


@router.post("/crawl")
def start(
    request: Request,
    form_key: Field = "",
    token: Field = "",
    url: Field = "",
    keyword: Field = "",
    depth: Field = "",
    index_pages: Box = False,
    full_pace: Box = False,
    spider: Field = "",
    sample: Box = False,
) -> Response:
    crawls, access = _crawls(request), server_of(request).access
    access.check_form(request, form_key)
    typed = CrawlForm(url, keyword, depth, index_pages, full_pace, spider)
    if not access.admits(token):
        return _form(request, typed, 403, _BAD_TOKEN)
    try:
        crawl = crawls.start("seekda-like", {}) if sample else crawls.start(*typed.job())
    except UserError as error:
        return _form(request, typed, 429 if isinstance(error, TooManyCrawls) else 400, str(error))
    return RedirectResponse(f"/crawl/{crawl.id}", 303)


@router.get("/crawl/{id}")
def progress(request: Request, catalogs: Store, id: str) -> Response:
    crawl = _crawl(request, id)
    # In this order: a process that is seen to have ended has written all of its log.
    running = crawl.running
    error, run_id, run = None if running else crawl.error, crawl.run_id, None
    if run_id and not (running or error):
        return RedirectResponse(f"/runs/{run_id}", 303)
    values: dict[str, Any] = {"crawl": crawl, "error": error, "live": running}
    if run_id:
        with (catalog := catalogs.catalog()).reading() as connection:
            if (run := run_outcome(connection, catalog.clock(), run_id)) and error:
                values |= next_steps(connection, run, catalogs.config)
    values["form"] = CrawlForm.of(crawl.spider, crawl.arguments)
    values["spider"] = describe_spider(crawl.spider, crawl.arguments)
    access = server_of(request).access
    return render(request, "progress.html", 200, run=run, access=access, **values)


@router.post("/crawl/{id}/stop")
def stop(request: Request, crawls: Admitted, id: str) -> Response:
    crawls.stop(crawl := _crawl(request, id))
    return RedirectResponse(f"/crawl/{crawl.id}", 303)


@router.post("/runs/{id}/stop")
def stop_run(catalogs: Store, crawls: Admitted, id: Id) -> Response:
    crawls.stop_run(outcome_of(catalogs, id).id)
    return RedirectResponse(f"/runs/{id}?stopping=true", 303)


@router.post("/runs/{id}/resume")
def resume(catalogs: Store, crawls: Admitted, id: Id) -> Response:
    run = outcome_of(catalogs, id)
    if run.finished_at or run.state == "running":  # The page was out of date.
        return RedirectResponse(f"/runs/{id}", 303)
    with catalogs.catalog().reading() as connection:
        command = resuming.resumed(command_of(connection, id))
    if obstacle := resuming.obstacle(command, catalogs.config):
        raise HTTPException(409, f"Run {id} must be resumed in a terminal, since {obstacle}.")
    settings = resuming.settings_for(command, catalogs.config)
    try:
        crawl = crawls.start(command.spider, dict(command.arguments), settings)
    except TooManyCrawls as error:
        raise HTTPException(429, str(error)) from None
    return RedirectResponse(f"/crawl/{crawl.id}", 303)


def _form(request: Request, typed: CrawlForm, status: int = 200, problem: str = "") -> Response:
    values = {"form": typed, "problem": problem, "running": _crawls(request).running(), "plan": ""}
    with suppress(UserError):  # It is reported when the form is sent.
        values["plan"] = describe_spider(*typed.job())
    access = server_of(request).access
    return render(request, "crawl.html", status, access=access, max_depth=MAX_DEPTH, **values)


def _crawl(request: Request, crawl_id: str) -> Crawl:
    if crawl := _crawls(request).get(crawl_id):
        return crawl
    raise HTTPException(404, "This server does not know that crawl. Look for it under Runs.")
