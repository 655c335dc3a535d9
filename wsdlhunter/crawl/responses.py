"""What every spider reads of a response: its headers, and where it redirects."""

from collections.abc import Iterator
from functools import lru_cache

from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from wsdlhunter.extract.discovery.fingerprints import is_login
from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.frontier.engine import header_values
from wsdlhunter.items import IMPORT, KEPT_HEADERS, MEX, Link, Outcome, Output, Task
from wsdlhunter.text import storable
from wsdlhunter.urls import resolve, url_key

_SPELT = {name: name.title().encode() for name in KEPT_HEADERS}
_SIGN_IN_BYTES = 256 * 1024
_class_for = lru_cache(maxsize=256)(responsetypes.from_content_type)


def response_class(content_type: str, url: str, body: bytes) -> type[Response]:
    kind = _class_for(content_type)
    return responsetypes.from_args(url=url, body=body) if kind is Response else kind


def header(response: Response, name: str) -> str:
    return _last(response, _SPELT.get(name) or name.title().encode())


def kept_headers(response: Response) -> dict[str, str]:
    """With what is amiss with the connection, if anything is, under `tls`, and with `mex`."""
    kept = {
        name: storable(value) for name, key in _SPELT.items() if (value := _last(response, key))
    }
    meta = response.request.meta if response.request else {}
    return kept | {name: meta[name] for name in ("tls", MEX) if meta.get(name)}


def no_document(response: Response, task: Task) -> Outcome:
    """For a successful answer that should have been a WSDL or a schema."""
    page = Page(response.url, response.body[:_SIGN_IN_BYTES], header(response, "content-type"))
    if is_login(page, redirected="redirects" in task.context):
        return Outcome("login", "it asks for a sign-in", failed=True)
    if task.kind == IMPORT:
        return Outcome("not-xml", "it is neither a WSDL nor a schema", failed=True)
    return Outcome("not-wsdl", "the answer is not a WSDL", failed=True)


def _last(response: Response, key: bytes) -> str:
    values = header_values(response.headers, key)
    return values[-1].decode(errors="surrogateescape") if values else ""


# Sites bounce a client through a page that sets a cookie, so one return to a URL is no loop.
_RETURNS = 1
_PERMANENT = (301, 308)


def follow_redirect(task: Task, status: int, location: str, most: int) -> Iterator[Output]:
    target = resolve(task.url, location)
    if target is None:
        yield Outcome("bad-redirect", "it redirects to something other than http", failed=True)
        return
    chain = [*task.context.get("redirects", ()), task.key]
    returns = chain.count(url_key(target))
    if returns > _RETURNS or len(chain) > most:
        cause = (
            "in a loop" if returns > _RETURNS else f"more than {most} times (REDIRECT_MAX_TIMES)"
        )
        yield Outcome("redirect-loop", f"it redirects {cause}", failed=True)
        return
    yield Outcome("redirect", target)
    context = {**task.context, "redirects": chain}
    link = Link(target, task.kind, task.priority + 1, 0, context, redirect=True, again=returns > 0)
    link.temporary = status not in _PERMANENT
    yield link
