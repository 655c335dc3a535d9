"""What the sample registry answers to each URL."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from wsdlhunter.sample import interfaces, pages, wsdl
from wsdlhunter.sample.model import Registry, Service

# Pages that say nothing of services, and that a focused crawl therefore never asks for.
DECOYS = ("/tags/", "/login", "/about")

_PAGE_NUMBER = re.compile(r"(?:^|&)p=([0-9]{1,9})(?:&|$)")


class Reply(NamedTuple):
    status: int
    content_type: str
    body: bytes


def html(text: str, status: int = 200) -> Reply:
    return Reply(status, "text/html; charset=utf-8", text.encode())


MISSING = html("<title>404</title><p>There is nothing at this address.</p>", 404)
_FAULTS = {
    "404": MISSING,
    "500": html("<title>500</title><p>The application failed to start.</p>", 500),
    "parked": html("<title>Expired</title><p>Make an offer on this great domain name!</p>"),
}


def reply(registry: Registry, target: str, origin: str) -> Reply:
    """`origin` is the scheme and host that the client asked for; absolute URLs start with it."""
    path, _, query = target.partition("?")
    number = _PAGE_NUMBER.search(query)
    page = int(number[1]) if number else 0
    match unquote(path).strip("/").split("/"):
        case [""]:
            return html(pages.home(registry))
        case ["robots.txt"]:
            return Reply(200, "text/plain", b"User-agent: *\nDisallow: /login\n")
        case ["providers"]:
            return html(pages.provider_list(registry, page))
        case ["providers", name] if provider := registry.find_provider(name):
            return html(pages.provider_page(registry, provider, page))
        case ["providers", owner, name] if service := registry.find_service(owner, name):
            return html(pages.service_page(service, origin))
        case ["interfaces", *_] if text := interfaces.page(path, origin):
            return html(text)
        case ["hosts", owner, *_, file]:
            listed = registry.find_service(owner, file.partition(".")[0])
            service = listed or interfaces.service_at(path)
            if service and path == service.endpoint_path:
                return endpoint(service, query, origin)
    if path.startswith(DECOYS):
        return html(pages.layout("Elsewhere", "<p>No service is described on this page.</p>"))
    return MISSING


def endpoint(service: Service, query: str, origin: str) -> Reply:
    if service.fault:
        return _FAULTS[service.fault]
    if not query:
        link = f'<a href="{service.wsdl_path}">service description</a>'
        return html(f"<title>{service.name}</title><p>This endpoint has a {link}.</p>")
    body = wsdl.document(service, query, origin)
    return Reply(200, f"text/xml; charset={service.encoding}", body) if body else MISSING
