"""One crawl, without a browser, of a site whose services no link shows."""

import json
from types import SimpleNamespace

import pytest

from tests.support.documents import wsdl
from tests.support.hunter import Hunter
from tests.support.web import Reply, Web, redirect, xml


def script(text):
    return Reply(text, content_type="text/javascript")


def as_json(value):
    return Reply(json.dumps(value), content_type="application/json")


def shell(name):
    return f'<div id="app"></div><script src="{name}"></script>'


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    with Web() as web, Hunter(tmp_path_factory.mktemp("scripts")) as hunter:
        pages = ("portal/", "opaque", "feed", "menu.xml", "form")
        web.routes = {
            "/": "".join(f'<a href="/{each}">{each}</a>' for each in pages),
            "/portal/": shell("/static/app.js"),
            "/static/app.js": redirect("/static/app.1.js"),
            "/static/app.1.js": script(
                'import("./list.js"); $.post("/never/a.json"); axios.delete(`/never/b/${id}`)'
            ),
            "/static/list.js": script('fetch("api/list"); fetch("/never/logout")'),
            "/portal/api/list": as_json(
                {
                    "items": [{"self": "/portal/api/1"}, {"self": "/never/b/7"}],
                    "links": {"restartUrl": "/never/c", "delete": {"href": "/never/d"}},
                    "other": "/never/a.json",
                }
            ),
            "/portal/api/1": as_json({"definition": "/json?wsdl"}),
            "/opaque": shell("/opaque.js"),
            "/opaque.js": script("fetch(atob(where))"),
            "/feed": xml(f"<rss><channel><item><link>{web.url}/post</link></item></channel></rss>"),
            "/post": '<a href="/feed-item?wsdl">a</a>',
            "/menu.xml": xml('<menu><entry target="apps.html"/></menu>'),
            "/apps.html": '<a href="/menu-item?wsdl">a</a>',
            "/form": '<p>Orders<script>$.ajax({url: "/Posted.asmx", type: "POST"})</script>',
            "/json?wsdl": xml(wsdl("Json")),
            "/feed-item?wsdl": xml(wsdl("Feed")),
            "/menu-item?wsdl": xml(wsdl("Menu")),
            "/Posted.asmx?wsdl": xml(wsdl("Posted")),
        }
        hunter.crawl("site", url=web.url)
        yield SimpleNamespace(web=web, hunter=hunter)


def test_services_are_found_through_scripts_and_data(crawl):
    names = crawl.hunter.column("SELECT name FROM services ORDER BY name")
    assert names == ["Feed", "Json", "Menu", "Posted"]


def test_nothing_that_may_act_is_requested(crawl):
    assert {each.method for each in crawl.web.seen} == {"GET"}
    assert [t for t in crawl.web.targets if t.startswith("/never") or t == "/Posted.asmx"] == []


def test_only_the_page_whose_scripts_gave_nothing_is_a_gap(crawl):
    gaps = crawl.hunter.rows("SELECT kind, url, count FROM gaps")
    assert list(map(tuple, gaps)) == [("script", f"{crawl.web.url}/opaque", 1)]
