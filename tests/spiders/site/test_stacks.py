"""One crawl of servers whose WSDLs are not where their links or the usual rules put them."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.spiders.site.awkward import FAULT, links
from tests.support.documents import wsdl
from tests.support.hunter import Hunter
from tests.support.web import Reply, Web, xml

POST_ONLY = xml(FAULT.format("POST only"), 500)
DISCO = '<discovery><contractRef ref="{}"/></discovery>'
BACK_END = '<base href="http://app01:8080/axis2/">'
LIST = "<h1>Available services</h1>"
# The start path, the routes, and where the WSDL is.
SITES = {
    "VerbLinked": ("/", {"/": links("/ws/crm/GetCustomer")}, "/ws/crm/GetCustomer?wsdl"),
    "VerbAsStart": ("/ws/crm/GetTax", {"/ws/crm/GetTax": POST_ONLY}, "/ws/crm/GetTax?wsdl"),
    "VerbDeclared": ("/", {"/": xml(DISCO.format("/WS/Unit/AddBox"))}, "/WS/Unit/AddBox"),
    "OperationLinked": ("/", {"/": links("/ws/bank/sendCALL")}, "/ws/bank?wsdl"),
    "OperationAsStart": ("/ws/bank/sendCALL", {}, "/ws/bank?wsdl"),
    "BelowSvc": (
        "/K.svc",
        {"/K.svc": "You have created a service." + links("/K.svc/basic?wsdl", "/K.svc/CALL")},
        "/K.svc/basic?wsdl",
    ),
    "ByOperation": ("/", {"/": links("/gw?operation=getWsdl&id=1")}, "/gw?operation=getWsdl&id=1"),
    "SpringLinked": (
        "/",
        {"/": links("/ws/a?wsdl"), "/ws/a?wsdl": Reply(status=405)},
        "/ws/a.wsdl",
    ),
    "SpringEndpoint": ("/app/orders/", {"/app/orders/": Reply(status=405)}, "/app/orders.wsdl"),
    "Cgi": ("/", {"/": links("/b/S.exe"), "/b/S.exe": links("S.exe/wsdl/IS")}, "/b/S.exe/wsdl/IS"),
    "Isapi": ("/", {"/": "Post to /b/S.dll/soap/IS today."}, "/b/S.dll/wsdl/IS"),
    "Base": (
        "/axis2/",
        {"/axis2/": BACK_END + links("list"), "/axis2/list": BACK_END + links("s/V?wsdl")},
        "/axis2/s/V?wsdl",
    ),
    "BaseRenamed": (
        "/soap/",
        {
            "/soap/": BACK_END + links("services/list"),
            "/soap/services/list": BACK_END + LIST + links("services/V?wsdl"),
        },
        "/soap/services/V?wsdl",
    ),
    "LinkWithoutRoot": ("/shop/docs", {"/shop/docs": links("/ws/B?wsdl")}, "/shop/ws/B?wsdl"),
    "BaseWithoutRoot": (
        "/shop/",
        {"/shop/": '<base href="/">' + links("services"), "/shop/services": links("/shop/B.wsdl")},
        "/shop/B.wsdl",
    ),
}
SILENT = {
    "/axis2/services/Old": xml("<faultstring>Operation not found</faultstring>", 500),
    "/self/Ru": '<title>Служба</title><p class="heading1">Служба</p>httpGetEnabled="true"',
}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    with ExitStack() as stack:
        hunter, webs, starts = (
            stack.enter_context(Hunter(tmp_path_factory.mktemp("stacks"))),
            {},
            [],
        )
        for name, (start, routes, at) in SITES.items():
            webs[name] = web = stack.enter_context(Web())
            web.routes |= {**routes, at: xml(wsdl(name))}
            starts.append(web.url + start)
        silent = stack.enter_context(Web())
        silent.routes |= {"/": links(*SILENT), **SILENT}
        (hunter.folder / "starts.txt").write_text("\n".join([*starts, silent.url]))
        hunter.crawl("site", seeds=hunter.folder / "starts.txt")
        outcomes = dict(hunter.rows("SELECT url, outcome FROM seeds"))
        yield SimpleNamespace(hunter=hunter, webs=webs, outcomes=outcomes)


@pytest.mark.parametrize("name", SITES)
def test_the_service_is_found_and_no_operation_is_called(crawl, name):
    web, (start, _, at) = crawl.webs[name], SITES[name]
    query = "SELECT wsdl_url FROM services WHERE name = :name"
    assert crawl.hunter.column(query, name=name) == [web.url + at]
    assert crawl.outcomes[web.url + start] == "found"
    assert not [target for target in web.targets if "CALL" in target]


def test_a_bare_fault_and_a_translated_help_page_prove_an_endpoint(crawl):
    names = crawl.hunter.column("SELECT name FROM services WHERE kind <> 'service' ORDER BY name")
    assert names == ["Old", "Ru"]
