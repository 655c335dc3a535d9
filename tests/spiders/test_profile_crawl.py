"""Crawls through the profiles for CKAN and Apicurio, and through a user's own."""

import json
from types import SimpleNamespace

import pytest

from tests.support.catalogs import Apicurio, Artifact, Ckan, as_json, dataset
from tests.support.documents import XSD, schema, wsdl
from tests.support.hunter import Hunter
from tests.support.web import Reply, Web, xml

SHELF = """extends = "category-tree"
python = "shelf.py"
"""
OVERRIDE = """def listings(page, listings):
    for listing in listings:
        listing.wsdl_url = listing.wsdl_url or listing.facts["Endpoint"] + "?wsdl"
    return listings
"""


def listings(hunter):
    query = "SELECT l.*, s.kind, s.complete FROM listings l JOIN services s ON s.id = l.service_id"
    return {row.name: row for row in hunter.rows(query)}


@pytest.fixture(scope="module")
def portal(tmp_path_factory):
    with Web() as web, Hunter(tmp_path_factory.mktemp("ckan")) as hunter:

        def resource(name, kind, path):
            web.routes[path.partition("?")[0] + "?wsdl" * ("." not in path)] = xml(wsdl(name))
            return {"name": name, "format": kind, "url": web.url + path}

        table = {"name": "Table", "format": "CSV", "url": f"{web.url}/wsdl-usage.csv"}
        about = {"organization": {"title": "Tax Office"}, "notes": "Rates by year."}
        about |= {"tags": [{"name": "vat"}], "groups": [{"title": "Economy"}]}
        datasets = [
            dataset(
                "rates", table, {**resource("Rates", "WSDL", "/r.xml"), "name": "WSDL"}, **about
            ),
            dataset("two", resource("A", "wsdl", "/a.xml"), resource("B", "XML", "/b?wsdl")),
            dataset("tables", table),
            dataset("endpoint", resource("C", "Soap 1.2", "/c"), organization=None),
            dataset("blank", resource("D", None, "/d.wsdl")),
            dataset("dead", {"name": "E", "format": "SOAP/WSDL", "url": f"{web.url}/e.wsdl"}),
        ]
        web.fallback = Ckan(datasets, "/data", cap=2)
        web.routes["/robots.txt"] = "User-agent: *\nDisallow: /data/api/\nCrawl-Delay: 10\n"
        hunter.crawl("seekda-like", profile="ckan", url=f"{web.url}/data/", robots="ignore")
        yield SimpleNamespace(hunter=hunter, web=web, listings=listings(hunter))


def test_ckan_gives_every_spelling_of_a_wsdl_across_capped_pages(portal):
    errors = {name: row.wsdl_error for name, row in portal.listings.items()}
    assert errors == {**dict.fromkeys(("Rates", "A", "B", "C", "D")), "E": "http-404"}
    assert sum("package_search" in target for target in portal.web.targets) == 3


def test_ckan_listing_takes_after_its_dataset(portal):
    row = portal.listings["Rates"]
    assert (row.provider, row.category, json.loads(row.tags)) == ("Tax Office", "Economy", ["vat"])
    assert row.description == "Rates by year."
    assert row.url == f"{portal.web.url}/data/dataset/rates/resource/rates-1"


def test_ckan_behind_its_stock_robots_txt_says_so_and_names_the_remedy(portal, hunter):
    log = hunter.run("crawl", f"{portal.web.url}/data/api/3/action/package_search", status=2).stderr
    assert "CKAN's stock robots.txt forbids its API" in log
    assert "robots=ignore" in log


def test_refused_query_and_failed_page_are_told_in_the_portals_words(hunter, web):
    url = f"{web.url}/a.wsdl"
    ckan = Ckan([dataset(name, {"url": url}) for name in "ab"], cap=1, takes_wildcards=False)
    down = as_json({"success": False, "error": {"message": "Solr is down"}}, 500)
    web.fallback = lambda handler: down if "start=1" in handler.path else ckan(handler)
    web.routes["/a.wsdl"] = xml(wsdl())

    log = hunter.crawl("seekda-like", profile="ckan", url=web.url)

    assert "Leading wildcards are off" in log
    assert "Solr is down" in log
    assert list(listings(hunter)) == ["A"]


@pytest.mark.slow
def test_apicurio_imports_are_found_through_references_in_every_run(hunter, web):
    base = Artifact("base", f'<schema xmlns="{XSD}" targetNamespace="urn:b"/>', "shared", "XSD")
    nested = '<import namespace="urn:b" schemaLocation="http://schemas.invalid/b.xsd"/>'
    types = Artifact("types/v1", schema(extra=nested), None, "XSD")
    types.references = {"http://schemas.invalid/b.xsd": base}
    about = {"name": "Orders", "description": "Takes orders.", "labels": {"team": "shop"}}
    orders = Artifact("订单 1", wsdl("Orders", schema_at="../xsd/t.xsd"), "sales", more=about)
    orders.references = {"../xsd/t.xsd": types}
    loose = Artifact("Loose", wsdl("Loose", schema_at="t.xsd"))
    web.fallback = Apicurio([base, types, orders, loose, Artifact("Plain", wsdl("Plain"))], cap=2)

    for url in (web.url, f"{web.url}/apis/registry/v3"):
        hunter.crawl("seekda-like", profile="apicurio", url=url)

        found = listings(hunter)
        complete = {name: (row.kind, row.complete) for name, row in found.items()}
        assert complete == {
            "Orders": ("service", 1),
            "Plain": ("service", 1),
            "Loose": ("service", 0),
        }
        last = "SELECT url FROM urls WHERE state = 'error' AND run_id = (SELECT max(id) FROM runs)"
        assert [url.rpartition("/")[2] for url in hunter.column(last)] == ["t.xsd"]
    row = found["Orders"]
    assert (row.provider, row.description, row.tags) == ("sales", "Takes orders.", '["team: shop"]')
    assert len(hunter.rows("SELECT * FROM documents WHERE kind = 'xsd'")) == 2


@pytest.fixture
def catalogs(hunter, web):
    def category(children="", services=(), more=""):
        links = "".join(f'<a href="/category/{c.lower()}">{c}</a>' for c in children.split())
        rows = "".join(f'<tr><td><a href="/service/{n}">Open</a>' for n in services)
        return f'<ul class="subcategories">{links}</ul><table class="services">{rows}</table>{more}'

    web.routes |= {
        "/": category("Maps", more='<a href="/about">About</a>'),
        "/category/maps": category("Routing", [1]),
        "/category/routing": category("Maps", [2], '<a class="older" href="?page=2">Older</a>'),
        "/category/routing?page=2": category(services=[3]),
        "/service/1": '<h1>Tiles</h1><a class="download" href="/1?wsdl">WSDL</a>',
        "/service/2": '<h1>Router</h1><dl><dt>Publisher<dd>Acme<dt>WSDL<dd><a href="/2?wsdl">x</a>',
        "/service/3": f"<h1>Tolls</h1><dl><dt>Endpoint<dd>{web.url}/3</dl>",
        **{f"/{number}?wsdl": xml(wsdl(f"S{number}")) for number in (1, 2, 3)},
    }
    (hunter.folder / "shelf.py").write_text(OVERRIDE)
    (hunter.folder / "shelf.toml").write_text(SHELF)
    return "shelf.toml"


def test_own_profile_with_a_category_tree_and_a_python_override(hunter, web, catalogs):
    hunter.run("crawl", web.url, "--profile", catalogs, "--pace", "full")

    assert {name: (row.category, row.kind) for name, row in listings(hunter).items()} == {
        "Tiles": ("Maps", "service"),
        "Router": ("Maps / Routing", "service"),
        "Tolls": ("Maps / Routing", "service"),
    }
    assert "/about" not in web.targets


def test_check_shows_a_pages_type_links_and_fields(hunter, web, catalogs):
    [page] = hunter.records("profile", "check", catalogs, f"{web.url}/category/routing")
    shown = hunter.run("profile", "check", catalogs, f"{web.url}/service/2").stdout

    links = [(link["page_type"], link["is_next"]) for link in page["links"]]
    assert links == [("category", False), ("service", False), ("category", True)]
    assert all(text in shown for text in ("Page type: service", "Router", "Acme", "/2?wsdl"))


def test_check_shows_the_provider_of_several_rows_once(hunter, web):
    rows = (f'<tr><td>{name}<td>Acme<td><a href="/{name}?wsdl">WSDL</a>' for name in ("Fax", "Sms"))
    web.routes["/"] = f"<table>{''.join(rows)}</table>"
    (hunter.folder / "rows.toml").write_text(
        'start = "list"\n[pages.list]\nrecord = "listing"\nrows = "tr"\n'
        'fields = { name = "td", provider = "td:nth-child(2)", wsdl_url = "a" }'
    )

    words = hunter.run("profile", "check", "rows.toml", web.url).stdout.split()

    assert (words.count("Provider"), words.count("Listing")) == (1, 2)
    assert "fallback_urls" not in words


def test_check_finds_the_api_from_a_home_page_and_quotes_its_error(hunter, web):
    web.fallback = as_json({"error": {"message": "Access denied"}, "success": False}, 403)
    web.routes["/"] = Reply("<html>Welcome")

    assert "Access denied" in hunter.run("profile", "check", "ckan", web.url, status=2).stderr
