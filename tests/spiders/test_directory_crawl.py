"""Crawls of directories that no profile reads, and the listings that `site` keeps."""

from types import SimpleNamespace

import pytest

from tests.support.directories import LAYOUTS, Shop, Tree, items, link
from tests.support.documents import wsdl
from tests.support.hunter import Hunter, wait_until
from tests.support.web import Reply, Web, redirect, xml

FAULT = (
    '<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><s:Fault>'
    "<faultcode>s:Client</faultcode><faultstring>POST</faultstring></s:Fault></s:Body></s:Envelope>"
)
LISTED = (
    "SELECT l.*, s.kind, s.has_details, s.name AS service"
    " FROM listings l JOIN services s ON s.id = l.service_id"
)


def table(rows):
    cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<h1>SOAP services</h1><table><tr><th>Service<th>Owner<th>Address{cells}</table>"


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    with Web() as web, Hunter(tmp_path_factory.mktemp("wiki")) as hunter:
        rows = [
            ("Payroll", "HR", link("/payroll?wsdl", "WSDL")),
            ("Billing", "Finance", f"{web.url}/billing"),
            ("Moved", "Finance", link("/old?wsdl", "WSDL")),
            ("Mute", "Sales", f"{web.url}/mute"),
            ("Gone", "Sales", link("/gone?wsdl", "WSDL")),
            ("Feed", "Sales", "net.tcp://127.0.0.1:808/Feed"),
        ]
        web.routes |= {
            "/": link("/wiki", "Wiki") + " " + link("/misc", "Misc"),
            "/wiki": table([(a, b, c) for a, b, c in rows]).replace("Address", "Endpoint"),
            "/misc": items(link(f"/{each}?wsdl", f"{web.url}/{each}?wsdl") for each in "xy"),
            "/payroll?wsdl": xml(wsdl("PayrollService")),
            "/billing?wsdl": xml(wsdl("BillingService")),
            "/old?wsdl": redirect("/new?wsdl", 301),
            "/new?wsdl": xml(wsdl("MovedService")),
            "/x?wsdl": xml(wsdl("Nameless")),
            **dict.fromkeys(("/billing", "/mute", "/mute?wsdl"), xml(FAULT, 405)),
        }
        hunter.crawl("site", url=web.url)
        listings = {row.name: row for row in hunter.rows(LISTED)}
        yield SimpleNamespace(hunter=hunter, web=web, listings=listings)


def test_site_keeps_each_row_with_its_owner_and_what_came_of_it(wiki):
    assert {name: (r.provider, r.kind, r.service) for name, r in wiki.listings.items()} == {
        "Payroll": ("HR", "service", "PayrollService"),
        "Billing": ("Finance", "service", "BillingService"),
        "Moved": ("Finance", "service", "MovedService"),
        "Mute": ("Sales", "endpoint", "mute"),
        "Gone": ("Sales", "listing", "Gone"),
        "Feed": ("Sales", "listing", "Feed"),
        "Nameless": (None, "service", "Nameless"),
        "y": (None, "listing", "y"),
    }


def test_endpoint_stays_the_listings_address_and_net_tcp_is_never_asked_for(wiki):
    assert wiki.listings["Billing"].wsdl_url == f"{wiki.web.url}/billing"
    errors = {name: wiki.listings[name].wsdl_error for name in ("Billing", "Gone", "Feed")}
    assert errors == {"Billing": None, "Gone": "http-404", "Feed": "not-http"}
    assert wiki.hunter.column("SELECT url FROM urls WHERE url LIKE '%Feed%'") == []


def test_only_real_finds_count_for_the_start_url_and_only_details_as_details(wiki):
    assert wiki.hunter.column("SELECT services FROM seeds") == [5]
    bare = {name for name, row in wiki.listings.items() if not row.has_details}
    assert bare == {"Nameless", "y"}


@pytest.mark.slow
def test_services_own_page_has_the_last_word_each_night(hunter_on_each_database, web):
    def publish(at, **fields):
        facts = "".join(f"<dt>{label}:<dd>{value}" for label, value in fields.items())
        web.routes["/fax"] = f"<h1>Fax</h1><dl>{facts}<dt>WSDL:<dd>{link(at, 'WSDL')}</dl>"
        hunter.crawl("site", url=web.url)
        return hunter.rows("SELECT provider, description, wsdl_url FROM listings")

    hunter = hunter_on_each_database
    web.routes["/"] = link("/fax", "More")
    publish("/old?wsdl", Provider="Acme", Country="Italy", Description="Sends telegrams.")
    assert len(hunter.records("search", "telegrams")) == 1

    listed = publish("/new?wsdl", Provider="Acme", Country="Spain")
    assert listed == [("Acme", None, f"{web.url}/new?wsdl")]
    assert hunter.rows("SELECT name, country FROM providers") == [("Acme", "Spain")]
    assert hunter.records("search", "telegrams") == []
    assert [each["wsdl_url"] for each in hunter.records("search", "fax")] == [listed[0].wsdl_url]


@pytest.mark.slow
def test_check_auto_shows_a_pages_listings(wiki):
    [page] = wiki.hunter.records("profile", "check", "auto", f"{wiki.web.url}/wiki")
    assert ("Payroll", "HR") in [(each["name"], each["provider"]) for each in page["listings"]]
    wiki.web.routes["/empty"] = "<p>Nothing.</p>"
    failed = wiki.hunter.run("profile", "check", "auto", f"{wiki.web.url}/empty", status=2)
    assert "finds no service" in failed.stderr


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_gives_every_listing_for_few_more_requests_than_a_profile(hunter, web, layout):
    directory = layout(web, 64)

    hunter.crawl("seekda-like", url=web.url + directory.start)

    assert directory.found(hunter) == directory.expected
    assert len(web.seen) <= 1.2 * len(directory.needed)
    if layout is Shop:
        [remedy] = hunter.column("SELECT remedy FROM gaps WHERE kind = 'limit'")
        assert "every_page=1" in remedy


@pytest.mark.slow
def test_values_come_down_across_a_kill_and_two_workers(hunter_on_each_database, web):
    hunter, directory = hunter_on_each_database, Tree(web, 40)
    first = hunter.start("seekda-like", url=web.url, delay=0.02)
    wait_until(lambda: len(web.seen) > 30)
    first.kill()

    for job in [hunter.start("seekda-like", url=web.url) for _ in range(2)]:
        job.finish()

    assert directory.found(hunter) == directory.expected


@pytest.mark.slow
def test_listings_keep_their_identity_when_rows_move_and_a_page_fails(hunter_on_each_database, web):
    hunter = hunter_on_each_database
    rows = [
        (name, owner, link(f"/{name}?wsdl", "WSDL")) for name, owner in ("AX", "AY", "BX", "CX")
    ]
    rows = [(f"Service {name}{name}", f"Team {owner}", address) for name, owner, address in rows]
    rows.append((link("/docs/d", "Dates"), "Team X", link("/D?wsdl", "WSDL")))
    web.routes |= {f"/{name}?wsdl": xml(wsdl(name)) for name in "ABCD"}
    about = f"<h1>Dates</h1><dl><dt>Summary<dd>Adds up days.<dt>WSDL<dd>{web.url}/D?wsdl</dl>"
    web.routes["/docs/d"] = [about, Reply(status=403)]

    def night(rows):
        web.routes["/"] = table(rows[:3]) + link("/?page=2", "Next")
        web.routes["/?page=2"] = table(rows[3:])
        hunter.crawl("seekda-like", url=web.url)
        query = "SELECT url, service_id, name, provider, description FROM listings ORDER BY url"
        return hunter.rows(query)

    before = night(rows)

    assert len(before) == 5
    assert night(rows[::-1]) == before


@pytest.mark.slow
def test_providers_path_on_an_ordinary_site_ends_nothing_unless_the_profile_is_named(hunter, web):
    web.routes |= {
        "/providers": link("/providers/cloud", "Cloud") + link("/dev", "Developers"),
        "/providers/cloud": "<h1>Cloud</h1><p>We buy servers here.</p>",
        "/dev": table([("Quotes", "Treasury", link("/q?wsdl", "WSDL"))]),
        "/q?wsdl": xml(wsdl()),
    }
    url = f"{web.url}/providers"

    assert "matched no service" in hunter.crawl("seekda-like", url=url, profile="seekda", status=2)
    hunter.run("crawl", url, "--pace", "full")

    assert hunter.rows("SELECT name, provider FROM listings") == [("Quotes", "Treasury")]


@pytest.mark.slow
def test_seekdas_paths_in_other_markup_are_read_once(hunter, web):
    web.routes["/providers"] = "<h1>Providers</h1>" + items([link("/providers/acme", "Acme")])
    names = ("Quotes", "Rates", "Taxes")
    rows = items(link(f"/providers/acme/{name}", name) for name in names)
    web.routes["/providers/acme"] = f"<h1>Acme</h1><p>Country: Peru</p>{rows}"
    for name in names:
        web.routes[f"/providers/acme/{name}"] = f"<h1>{name}</h1>{link(f'/{name}?wsdl', 'WSDL')}"

    hunter.crawl("seekda-like", url=f"{web.url}/providers")

    found = hunter.rows("SELECT name, provider, country FROM listings ORDER BY name")
    assert found == [(name, "Acme", "Peru") for name in names]
    assert {each for each in web.targets if web.targets.count(each) > 1} == {"/providers"}


@pytest.mark.slow
def test_anothers_dead_wsdl_is_not_looked_for_on_the_directorys_host(hunter, web):
    with Web("127.0.0.2") as other:
        web.routes["/"] = table([("Quotes", "Acme", link(f"{other.url}/ws/q?wsdl", "WSDL"))])
        log = hunter.crawl("seekda-like", url=web.url)

    assert hunter.column("SELECT wsdl_error FROM listings") == ["http-404"]
    assert "Failures: http-404 1" in log
    assert [each for each in web.targets if "wsdl" in each] == []


@pytest.mark.slow
def test_no_listing_is_a_failure_that_says_what_was_read(hunter, web):
    web.routes |= {"/": link("/about", "About"), "/about": "<p>We sell shoes.</p>"}

    assert "No page lists a service: the crawl asked for 3 URLs" in hunter.crawl(
        "seekda-like", url=web.url, status=2
    )
