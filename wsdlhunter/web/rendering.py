"""Turn a template into a page, and serve its assets from package data, as an egg needs."""

from datetime import timedelta
from functools import cache, lru_cache
from hashlib import sha256
from importlib.resources import files
from typing import Any
from urllib.parse import quote_plus

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from wsdlhunter import __version__
from wsdlhunter.catalog.browse.inventory import STATE_NAMES
from wsdlhunter.catalog.browse.paging import Paged
from wsdlhunter.catalog.search.tallies import SHOWN
from wsdlhunter.catalog.search.tokens import fold
from wsdlhunter.web import formats
from wsdlhunter.web.context import server_of

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}

router = APIRouter(include_in_schema=False)


@cache
def _bodies() -> dict[str, bytes]:
    folder = files("wsdlhunter.web") / "static"
    return {each.name: each.read_bytes() for each in folder.iterdir()}


@cache
def asset_url(name: str) -> str:
    """It changes with the content, so browsers may keep the file for ever."""
    return f"/static/{name}?v={sha256(_bodies()[name]).hexdigest()[:10]}"


@router.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in _bodies():
        raise HTTPException(404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_bodies()[name], headers=headers, media_type=_TYPES[name.rpartition(".")[2]])


_templates = Environment(
    loader=PackageLoader("wsdlhunter.web"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=formats.shown,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {each.__name__: each for each in formats.FILTERS}
_templates.globals.update(
    asset=asset_url,
    release=__version__,
    state_names=STATE_NAMES,
    timedelta=timedelta,
    fold=fold,
    facet_size=SHOWN,
)


_quoted = lru_cache(maxsize=1024)(quote_plus)  # Each of a page's many links repeats its query.


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    path, query = request.scope["path"], dict(request.query_params)

    def here(other_path: str = "", /, **changes: object) -> str:
        """This page's parameters with some changed, on any path. An empty one is left out."""
        pairs = (
            f"{_quoted(name)}={_quoted(str(value))}"
            for name, value in (query | changes).items()
            if value or value == 0
        )
        return f"{other_path or path}?{'&'.join(pairs)}".rstrip("?")

    can_crawl = server_of(request).crawls is not None
    page = _templates.get_template(template)
    html = page.render(values, path=path, query=query, here=here, can_crawl=can_crawl)
    return HTMLResponse(html, status, {"Cache-Control": "no-cache"})


def window(page: int, size: int) -> tuple[int, int]:
    """The limit and offset of a page."""
    return size, (page - 1) * size


def check_page(*lists: Paged[Any]) -> None:
    for found in lists:
        if found.offset and not found.items:
            page, last = found.offset // found.limit + 1, max(1, -(-found.total // found.limit))
            raise HTTPException(404, f"There is no page {page:,}: this list ends at page {last:,}.")
