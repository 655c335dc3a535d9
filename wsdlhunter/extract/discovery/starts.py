"""Start URLs, and what is tried on their hosts besides."""

from collections.abc import Iterable, Iterator
from typing import Any

from wsdlhunter.extract.discovery import kinds
from wsdlhunter.extract.discovery.fallbacks import asking_parent
from wsdlhunter.items import ENDPOINT, PAGE, WSDL, Link, Task
from wsdlhunter.scope.addresses import Role, classify, is_named_like_a_verb
from wsdlhunter.urls import origin_of, resolve

WELL_KNOWN = (
    "/services",
    "/axis/services",
    "/axis/servlet/AxisServlet",
    "/axis2/services/listServices",
    "/axis2/services/",
    "/services/listServices",
    "/cxf",
    "/cxf/services",
    "/jbossws/services",
    "/ws",
    "/soap",
    "/webservices",
    "/wsdl/",
    "/default.disco",
    "/default.vsdisco",
    "/inspection.wsil",
    "/sap/bc/srt/wsil",
)


def start_link(written: str, bare: bool) -> Link:
    url, role = classify(written)
    if is_verb := is_named_like_a_verb(written):
        url = written.partition("?")[0]
    context: dict[str, Any] = {kinds.START: True}
    if bare:
        context[kinds.ELSE] = [resolve("", "http" + url.removeprefix("https"))]
    kind = {Role.WSDL: WSDL, Role.ENDPOINT: ENDPOINT}.get(role, PAGE)
    link = Link(url, kind, 0, 0, context)
    return asking_parent(link) if is_verb else link


def sitemaps(task: Task, named: Iterable[str]) -> Iterator[Link]:
    """Those that robots.txt names, else the one at the customary address."""
    context = kinds.context_from(task, {kinds.LISTS_ONLY: True})
    urls = [url for each in named if (url := resolve(task.url, each))]
    for url in urls or [origin_of(task.url) + "/sitemap.xml"]:
        yield Link(url, kinds.PROBE, kinds.INDEX_PRIORITY, 0, context)


def probes(task: Task, lists_only: bool) -> Iterator[Link]:
    for path in WELL_KNOWN:
        may_be_endpoint = path[1:].isalpha() and not lists_only
        context = kinds.context_from(task, None if may_be_endpoint else {kinds.LISTS_ONLY: True})
        yield Link(origin_of(task.url) + path, kinds.PROBE, kinds.INDEX_PRIORITY, 0, context)
