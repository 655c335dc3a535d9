"""The crawl form, and the page that follows a crawl until it has results."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from wsdlhunter.catalog.status import run_status
from wsdlhunter.errors import UserError
from wsdlhunter.web.context import Store, server_of
from wsdlhunter.web.crawls import MAX_DEPTH, Crawl, CrawlForm, Crawls, TooManyCrawls
from wsdlhunter.web.rendering import render

Field = Annotated[str, Form()]
Box = Annotated[bool, Form()]

_BAD_TOKEN = "That is not this server's token."

router = APIRouter(prefix="/crawl")


@router.get("")
def form(request: Request) -> Response:
    return _form(request, CrawlForm())


@router.post("")
def start(
    request: Request,
    form_key: Field = "",
    token: Field = "",
    url: Field = "",
    keyword: Field = "",
    depth: Field = "",
    index_pages: Box = False,
    full_pace: Box = False,
    sample: Box = False,
) -> Response:
    crawls, access = _crawls(request), server_of(request).access
    access.check_form(request, form_key)
    typed = CrawlForm(url, keyword, depth, index_pages, full_pace)
    if not access.admits(token):
        return _form(request, typed, 403, _BAD_TOKEN)
    try:
        crawl = crawls.start({} if sample else typed.arguments())
    except UserError as error:
        return _form(request, typed, 429 if isinstance(error, TooManyCrawls) else 400, str(error))
    return RedirectResponse(f"/crawl/{crawl.id}", 303)


@router.get("/{id}")
def progress(request: Request, catalogs: Store, id: str) -> Response:
    crawl = _crawl(request, id)
    # In this order: a process that is seen to have ended has written all of its log.
    running = crawl.running
    error, run_id, status = None if running else crawl.error, crawl.run_id, None
    if run_id and not (running or error):
        return RedirectResponse(f"/runs/{run_id}", 303)
    if run_id:
        with (catalog := catalogs.catalog()).reading() as connection:
            status = run_status(connection, catalog.clock(), run_id)
    values = {"crawl": crawl, "run": status, "error": error, "live": running}
    return render(request, "progress.html", 200, access=server_of(request).access, **values)


@router.post("/{id}/stop")
def stop(request: Request, id: str, form_key: Field = "", token: Field = "") -> Response:
    crawl, access = _crawl(request, id), server_of(request).access
    access.check_form(request, form_key)
    if not access.admits(token):
        raise HTTPException(403, _BAD_TOKEN)
    crawl.stop()
    return RedirectResponse(f"/crawl/{crawl.id}", 303)


def _form(request: Request, typed: CrawlForm, status: int = 200, problem: str = "") -> Response:
    values = {"form": typed, "problem": problem, "running": _crawls(request).running()}
    access = server_of(request).access
    return render(request, "crawl.html", status, access=access, max_depth=MAX_DEPTH, **values)


def _crawls(request: Request) -> Crawls:
    if (crawls := server_of(request).crawls) is None:
        raise HTTPException(403, "This server only reads. Start it with --allow-crawl to crawl.")
    return crawls


def _crawl(request: Request, crawl_id: str) -> Crawl:
    if crawl := _crawls(request).get(crawl_id):
        return crawl
    raise HTTPException(404, "This server does not know that crawl. Look for it under Runs.")
