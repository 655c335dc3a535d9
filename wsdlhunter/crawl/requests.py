"""Keep a spider's own `scrapy.Request` as a row of the frontier, and make it again from the row."""

import inspect
import math
from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from scrapy import Request, Spider
from scrapy.http.request import NO_CALLBACK

from wsdlhunter.errors import UserError
from wsdlhunter.frontier.engine import has_proxy_from_environment
from wsdlhunter.items import PAGE, WSDL, WSDL_PRIORITY, Link, Task
from wsdlhunter.scope.addresses import Role, classify
from wsdlhunter.urls import origin_of, resolve, without_password

REQUEST = "request"  # The key of a link's context that holds the rest of the request.

# `meta=response.meta` hands on what the chain has noted of the last download.
_NOT_HANDED_ON = frozenset(
    {"task", "timing", "wanted", "verbatim_url", "depth", "zone", "live", "address", "tls"}
    | {"refusal", "sitemaps", "captured_at", "max_links", "session_renewed", "download_latency"}
)
_SECRET_HEADERS = ("Authorization", "Proxy-Authorization")


class UnstorableRequest(UserError):
    def __init__(self, request: Request, cause: str) -> None:
        super().__init__(
            f"The request for {without_password(request.url)} was refused, since it cannot be "
            f"kept in the catalog: {cause}"
        )


def as_link(
    request: Request, spider: Spider, place: str, inherited: Mapping[str, Any] | None = None
) -> Link:
    """`place` tells this request from an equal one, and is the same after a resume.

    `inherited` is the meta of the response that it came of.
    """
    if (url := resolve("", request.url)) is None:
        raise UnstorableRequest(request, "only http and https addresses are crawled.")
    if without_password(request.url) != request.url or any(
        name in request.headers for name in _SECRET_HEADERS
    ):
        raise UnstorableRequest(request, "it holds a login. Give that in WSDLHUNTER_CREDENTIALS.")
    stored = {
        "callback": _method_name(request, spider, "callback"),
        "errback": _method_name(request, spider, "errback"),
        "method": request.method != "GET" and request.method,
        "headers": _headers(request),
        "body": b64encode(request.body).decode(),
        "meta": _json(request, "meta", _own_meta(request, inherited or {})),
        "cb_kwargs": _json(request, "cb_kwargs", request.cb_kwargs),
        "flags": request.flags,
        "unique": request.dont_filter and place,
    }
    is_wsdl = request.method == "GET" and classify(url) == (url, Role.WSDL)
    priority = max(-WSDL_PRIORITY, min(WSDL_PRIORITY, request.priority + is_wsdl * WSDL_PRIORITY))
    return _with(Link(url, WSDL if is_wsdl else PAGE, priority), stored)


def restored(request: Request, task: Task) -> Request:
    """Give the request for a task's URL all that was stored with it, but for its callbacks."""
    stored = task.context.get(REQUEST, {})
    request.headers.update(stored.get("headers", {}))
    return request.replace(
        method=stored.get("method", request.method),
        body=b64decode(stored.get("body", "")) or request.body,
        meta={**stored.get("meta", {}), **request.meta, "depth": task.depth},
        cb_kwargs=stored.get("cb_kwargs"),
        flags=stored.get("flags"),
    )


def redirected(link: Link, task: Task, status: int) -> Link:
    """Change a stored request as a browser would on its way to another address."""
    if not (stored := dict(task.context.get(REQUEST, {}))):
        return link
    dropped = [] if origin_of(link.url) == origin_of(task.url) else ["Cookie"]
    if status not in (307, 308) and stored.get("method") != "HEAD":
        stored |= {"method": None, "body": None}
        dropped += ["Content-Type", "Content-Length"]
    stored["headers"] = {k: v for k, v in stored.get("headers", {}).items() if k not in dropped}
    return _with(link, stored)


def may_leave_site(link: Link) -> bool:
    stored = (link.context or {}).get(REQUEST, {})
    return bool(stored.get("unique") or stored.get("meta", {}).get("allow_offsite"))


def _with(link: Link, stored: dict[str, Any]) -> Link:
    stored = {name: value for name, value in stored.items() if value}
    context = {name: value for name, value in (link.context or {}).items() if name != REQUEST}
    # As in Scrapy, the method and the body tell requests apart, and headers and callbacks do not.
    marks = [stored[name] for name in ("method", "body", "unique") if name in stored]
    return replace(
        link,
        context=context | {REQUEST: stored} if stored else context or None,
        identity=" ".join([link.url, *marks]) if marks else None,
    )


def _method_name(request: Request, spider: Spider, role: str) -> str | None:
    method = getattr(request, role)
    if method in (None, NO_CALLBACK) or (role == "callback" and method == spider.parse):
        return None
    if inspect.ismethod(method) and getattr(spider, method.__name__, None) == method:
        return method.__name__
    raise UnstorableRequest(
        request, f"its {role} is not a method of the spider. Use one, and pass values in cb_kwargs."
    )


def _headers(request: Request) -> dict[str, str]:
    headers = {str(k).title(): v for k, v in request.headers.to_unicode_dict().items()}
    cookies = request.cookies
    pairs = (
        cookies.items() if isinstance(cookies, dict) else [(c["name"], c["value"]) for c in cookies]
    )
    sent = ["=".join(x.decode() if isinstance(x, bytes) else str(x) for x in p) for p in pairs]
    if sent:
        headers["Cookie"] = "; ".join(filter(None, [headers.get("Cookie"), *sent]))
    return headers


def _own_meta(request: Request, inherited: Mapping[str, Any]) -> dict[str, Any]:
    meta = {
        name: value
        for name, value in request.meta.items()
        if name not in _NOT_HANDED_ON and name not in ("_auth_proxy", "_scheme_proxy")
        if _is_json(value) or value is not inherited.get(name)
    }
    if has_proxy_from_environment(request):  # Scrapy will choose one again.
        meta.pop("proxy", None)
    if isinstance(proxy := meta.get("proxy"), str) and without_password(proxy) != proxy:
        raise UnstorableRequest(request, "its proxy has a password. Set https_proxy instead.")
    return meta


def _json(request: Request, part: str, values: dict[str, Any]) -> dict[str, Any]:
    for name, value in values.items():
        if not _is_json({name: value}):
            raise UnstorableRequest(
                request,
                f"{part}[{name!r}] is not plain JSON (it is a {type(value).__name__}). Use text, "
                "numbers, lists, and dicts whose keys are text.",
            )
    return values


def _is_json(value: object) -> bool:
    if type(value) is dict:
        return all(isinstance(key, str) and _is_json(each) for key, each in value.items())
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or isinstance(value, str | int)
