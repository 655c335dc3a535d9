"""One crawl of many start URLs: each gets the outcome that is true of it."""

import socket
import threading
from contextlib import ExitStack
from types import SimpleNamespace
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest

from tests.spiders.site.awkward import LOGIN, links
from tests.support.documents import wsdl
from tests.support.hunter import Hunter
from tests.support.web import Reply, Web, redirect, xml

SERVICE = {"/a?wsdl": xml(wsdl("A"))}
HOME = {"/": links("/a?wsdl"), **SERVICE}
CORNER_LOGIN = "<title>Acme</title><input type=password>" + links(*"abcdef")
# A name, the routes of its site, and its outcome and count of services.
SITES = {
    "linked": (HOME, ("found", 1)),
    "bare host without https": (HOME, ("found", 1)),
    "second way in": (HOME, ("found", 1)),
    "moved to another host": ({}, ("found", 1)),
    "refreshed to another host": ({}, ("found", 1)),
    "unlinked list": ({"/": Reply(status=403), "/cxf": links("/a?wsdl"), **SERVICE}, ("found", 1)),
    "ordinary page at a probed path": (
        {"/": "Hello", "/services": links("/more"), "/more": links("/a?wsdl"), **SERVICE},
        ("found", 1),
    ),
    "empty": ({"/": "<title>Weather</title><p>天\n气</p>" + links("/gone.wsdl")}, ("none", 0)),
    "parked": ({"/": "This domain is for sale"}, ("none", 0)),
    "sign-in box in a corner": ({"/": redirect("/home"), "/home": CORNER_LOGIN}, ("none", 0)),
    "password": ({"/": Reply(status=401)}, ("login", 0)),
    "sign-in page": ({"/": redirect("/auth"), "/auth": LOGIN}, ("login", 0)),
    "WSDL behind a sign-in": (
        {"/": links("/auth", "/a?wsdl"), "/a?wsdl": redirect("/auth"), "/auth": LOGIN},
        ("login", 0),
    ),
    "forbidden": ({"/robots.txt": "User-agent: *\nDisallow: /", **HOME}, ("robots", 0)),
    "missing": ({}, ("unreachable", 0)),
    "deep": ({"/": links("/1"), "/1": links("/2"), "/2": links("/3")}, ("cut-short", 0)),
    "failing": ({"/": links("/1"), "/1": Reply(status=503)}, ("cut-short", 0)),
}
OUTCOMES = {name: outcome for name, (_, outcome) in SITES.items()}
OUTCOMES |= {"first way in": ("found", 1), "down": ("unreachable", 0), "spyne": ("found", 1)}


def spyne_server():
    spyne = pytest.importorskip("spyne", exc_type=ImportError)
    from spyne.protocol.soap import Soap11
    from spyne.server.wsgi import WsgiApplication

    class Library(spyne.ServiceBase):
        @spyne.rpc(spyne.Unicode, _returns=spyne.Integer)
        def count_books(self, author):
            raise AssertionError("discovery called an operation")

    class Quiet(WSGIRequestHandler):
        def log_message(self, *_):
            pass

    application = spyne.Application([Library], "urn:l", in_protocol=Soap11(), out_protocol=Soap11())
    server = make_server("127.0.0.1", 0, WsgiApplication(application), handler_class=Quiet)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    return server


@pytest.fixture(scope="module")
def crawl(tmp_path_factory, new_database):
    with ExitStack() as stack:
        webs = {name: stack.enter_context(Web()) for name in [*SITES, "new", "newer"]}
        for name, web in webs.items():
            web.routes |= SITES[name][0] if name in SITES else HOME
        webs["moved to another host"].routes["/"] = redirect(webs["new"].url)
        refresh = f'<meta http-equiv="refresh" content="0;url={webs["newer"].url}">'
        webs["refreshed to another host"].routes["/"] = refresh
        webs["second way in"].routes["/other"] = links("/a?wsdl")
        real = stack.enter_context(spyne_server())
        stack.callback(real.shutdown)
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))

        urls = {name: webs[name].url for name in SITES}
        urls["bare host without https"] = urls["bare host without https"].removeprefix("http://")
        urls["first way in"] = urls["second way in"] + "/other"
        urls["down"] = f"127.0.0.1:{closed.getsockname()[1]}"
        urls["spyne"] = f"http://127.0.0.1:{real.server_port}"
        folder = tmp_path_factory.mktemp("starts")
        rows = ["System;Host", "Payroll;ask Ann", *(f"{name};{url}" for name, url in urls.items())]
        (folder / "hosts.csv").write_text("\r\n".join(rows), "utf-16")
        hunter = stack.enter_context(Hunter(folder, new_database()))
        log = hunter.crawl(
            "site", seeds=folder / "hosts.csv", probe=1, depth=2, keyword="天气", index_pages=1
        )
        seeds = hunter.rows('SELECT "row", url, outcome, services FROM seeds ORDER BY "row"')
        yield SimpleNamespace(
            hunter=hunter, log=log, webs=webs, seeds=dict(zip(urls, seeds, strict=True))
        )


@pytest.mark.parametrize("name", OUTCOMES)
def test_outcome(crawl, name):
    assert crawl.seeds[name][2:] == OUTCOMES[name]


def test_a_bare_host_is_shown_as_it_answered(crawl):
    name = "bare host without https"
    assert crawl.seeds[name][:2] == (4, crawl.webs[name].url + "/")


def test_a_real_server_that_answers_at_every_path_is_one_service(crawl):
    names = crawl.hunter.column("SELECT name FROM services WHERE name <> 'A' AND kind <> 'listing'")
    assert names == ["Library"]
    assert "count_books" in crawl.hunter.column("SELECT name FROM operations")


def test_summary_tells_no_services_from_could_not_look(crawl):
    assert "9 with services, 3 with no services, 2 cut short, could not look at 6" in crawl.log
    row, url, *_ = crawl.seeds["password"]
    assert f"row {row}, {url}: could not look" in crawl.log


def test_a_row_without_an_address_is_reported(crawl):
    assert "Rows without an address: row 2 ('Payroll ask Ann')" in crawl.log


def test_every_page_is_kept_and_only_those_with_the_keyword_are_listed(crawl):
    titles = dict(crawl.hunter.rows("SELECT url, title FROM pages"))
    assert titles[crawl.webs["sign-in box in a corner"].url + "/home"] == "Acme"
    assert f"'天气': 1\n    1. {crawl.webs['empty'].url}/ Weather\n" in crawl.log


def test_a_run_that_could_read_no_start_url_fails(hunter, web):
    assert "Could not read the start URL" in hunter.crawl("site", url=web.url, status=2)
