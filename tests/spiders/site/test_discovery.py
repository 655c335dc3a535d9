"""One crawl of the awkward site, and a test for each kind of fault on it."""

from types import SimpleNamespace

import pytest

from tests.spiders.site.awkward import AwkwardSite
from tests.support.documents import wsdl
from tests.support.hunter import Hunter, wait_until
from tests.support.web import Web, xml

FOUND = {
    "links in any element": "Area Frame NoFrames Iframe LinkElement Refresh Base",
    "a WSDL under the wrong content type": "WrongType",
    "gzip that no header announces": "Packed",
    "endpoints linked together with their operations": "LateFault LateEmpty",
    "a page below an empty one that is no endpoint": "BelowBlank",
    "addresses that are not links": "Prose Wrapped Input Script RelativeScript TextFile",
    "a gzipped sitemap behind an index": "Sitemap",
    "DISCO, also when it names a back end": "Disco DiscoBackEnd",
    "WS-Inspection with a cycle": "Wsil",
    "a directory listing": "Folder",
    "a zip file": "Zipped",
    "service lists, under any status": "Axis Axis2 Cxf Metro JBoss",
    "endpoints known by their suffix": "Asmx Svc Jws Redirected UpperCase",
    "endpoints known by their answer": "Fault Empty PostOnly Help",
    "a help page that names a back end": "BehindProxy",
    "one service under many addresses": "ManyWays",
    "services whose operations are linked": "Bank Calc",
    "likely WSDLs off the site": "OffSite OffSiteEndpoint Labelled",
    "a host that scope adds": "Sibling",
    "the end of a long list": "LastPage",
    "a site that keeps all its pages under one path": "Cms",
}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    with (
        Web() as web,
        Web() as other,
        Web() as sibling,
        Hunter(tmp_path_factory.mktemp("awkward")) as hunter,
    ):
        AwkwardSite(web, other, sibling)
        scope = f"*.corp.example, 127.0.0.1:{sibling.server_port}"
        log = hunter.crawl(
            "site", url=web.url, scope=scope, exclude="/private/*", keyword="Tariff", index_pages=0
        )
        rows = hunter.rows("SELECT url, state, reason FROM urls")
        yield SimpleNamespace(
            hunter=hunter,
            log=log,
            web=web,
            other=other,
            ends={url.removeprefix(web.url): (state, reason) for url, state, reason in rows},
            names=hunter.column("SELECT name FROM services WHERE kind = 'service'"),
        )


@pytest.mark.parametrize("kind", FOUND)
def test_finds_each_service_once(crawl, kind):
    expected = FOUND[kind].split()
    assert sorted(name for name in crawl.names if name in expected) == sorted(expected)


def test_finds_nothing_else(crawl):
    assert set(crawl.names) <= set(" ".join(FOUND.values()).split())
    assert not crawl.hunter.rows(
        "SELECT name FROM services WHERE kind = 'service' AND NOT complete"
    )


def test_lists_only_proven_endpoints_without_a_wsdl(crawl):
    rows = crawl.hunter.rows(
        "SELECT kind, address FROM services JOIN endpoints ON service_id = id "
        "WHERE kind <> 'service' ORDER BY address"
    )
    paths = ["/axis2/services/Shy", "/e/Closed.svc"]
    assert rows == [("endpoint", crawl.web.url + path) for path in paths]
    assert "Endpoints that publish no WSDL: 2" in crawl.log


def test_calls_no_operation_and_submits_no_form(crawl):
    assert not [target for target in crawl.web.targets if "CALL" in target or "getAll" in target]
    assert {seen.method for seen in crawl.web.seen} == {"GET"}


def test_says_what_stood_in_for_a_wsdl(crawl):
    paths = ("/s/login.wsdl", "/s/parked?wsdl", "/s/soft?wsdl")
    assert [crawl.ends[path][1] for path in paths] == ["login", "parked", "soft-404"]


def test_a_wrong_guess_is_no_error(crawl):
    assert crawl.ends["/e/blank?wsdl"] == ("done", "http-404")


def test_a_fault_is_not_asked_for_again(crawl):
    assert crawl.web.targets.count("/e/fault") == crawl.web.targets.count("/axis/services") == 1


def test_reads_no_page_off_the_site(crawl):
    leads = {"/far?wsdl", "/types", "/Far.asmx?wsdl", "/about.wsdl", "/d/Labelled"}
    assert set(crawl.other.targets) == leads | {"/robots.txt"}


def test_leaves_out_what_is_excluded_and_probes_nothing_unasked(crawl):
    assert not {"/private/list", "/services", "/inspection.wsil"} & set(crawl.web.targets)


def test_skips_bulk_without_downloading_it(crawl):
    assert not {"/photo.JPG", "/manual.pdf?v=2", "/files/?C=N;O=D"} & set(crawl.web.targets)
    assert crawl.ends["/stream"] == crawl.ends["/download"] == ("done", "bulk")


@pytest.mark.parametrize(
    ("trap", "most"),
    [("/calendar", 80), ("/shop", 80), ("/loop/", 30), ("/token/", 80), ("/mirage/", 20)],
)
def test_traps_end_by_themselves(crawl, trap, most):
    assert 1 < sum(target.startswith(trap) for target in crawl.web.targets) <= most


def test_summary_counts_what_the_limits_cut(crawl):
    assert "WSDLHUNTER_MAX_VARIANTS" in crawl.log
    assert "WSDLHUNTER_MAX_REPEATS" in crawl.log


def test_keeps_and_lists_the_pages_that_show_the_keyword(crawl):
    upper, wide = crawl.web.url + "/k/upper", crawl.web.url + "/k/wide"
    assert crawl.hunter.column("SELECT url FROM pages ORDER BY url") == [upper, wide]
    assert f"1. {upper} Rates\n" in crawl.log
    assert f"2. {wide}\n" in crawl.log


@pytest.mark.slow
def test_dead_wsdl_of_a_server_that_gives_others_is_not_sought_on_the_linking_site(hunter, web):
    with Web("127.0.0.2") as other:
        other.routes["/ws/Live?wsdl"] = xml(wsdl("Live"))
        web.routes["/"] = f'<a href="{other.url}/ws/Live?wsdl">Live</a><a href="/more">More</a>'
        page = f'<a href="{other.url}/ws/Dead?wsdl">Dead</a>'
        web.routes["/more"] = lambda _: (
            wait_until(lambda: hunter.column("SELECT id FROM services")) and page
        )

        hunter.crawl("site", url=web.url)

        assert "/ws/Dead?wsdl" in other.targets
    assert [target for target in web.targets if "Dead" in target] == []
