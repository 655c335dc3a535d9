from datetime import UTC, datetime

import pytest
from scrapy import Request
from scrapy.http import Response

from tests.support.documents import schema, wsdl
from tests.support.hunter import Hunter
from tests.support.replay import pywb, warc_responses
from tests.support.web import Reply, Web, redirect, xml
from wsdlhunter.downloadermiddlewares.replay import ReplayMiddleware
from wsdlhunter.errors import UserError
from wsdlhunter.frontier.pace import Pace, Timing, archive_pace
from wsdlhunter.items import Task
from wsdlhunter.net.archive import archive_of
from wsdlhunter.net.failures import FetchError

LISTINGS = (
    "SELECT url, name, provider, country, description, tags, category, wsdl_url, wsdl_error,"
    " availability, monitored_since, facts FROM listings ORDER BY url"
)
DOCUMENTS = "SELECT url, sha256 FROM documents ORDER BY url"
ASKED, TAKEN = "/web/20111231235959id_/", "/web/20110304050607id_/"


def archive(**arguments):
    return archive_of(arguments.get("as_of"), arguments.get("archive"))


@pytest.mark.parametrize(
    ("as_of", "stamp"),
    [
        ("2011", "20111231235959"),
        ("2012-02", "20120229235959"),
        ("20110630", "20110630235959"),
        ("2011-06-30T12:00:01Z", "20110630120001"),
    ],
)
def test_as_of_is_the_end_of_the_period_at_the_internet_archive(as_of, stamp):
    address = archive(as_of=as_of).address("http://a.example/?wsdl")
    assert address == f"https://web.archive.org/web/{stamp}id_/http://a.example/?wsdl"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(({"as_of": each}, "`as_of` must be") for each in ("11", "2011-13", "01/02/2011", "now")),
        ({"archive": "http://127.0.0.1/web"}, "add as_of"),
        ({"as_of": "2011", "archive": "http://127.0.0.1/web/2011/http://a/"}, "before the time"),
    ],
)
def test_bad_arguments_are_explained(arguments, cause):
    with pytest.raises(UserError, match=cause):
        archive(**arguments)


@pytest.mark.parametrize(
    ("full", "delay", "gap"),
    [(True, None, 0.125), (True, 0, 0.125), (False, None, 1), (True, 5, 5)],
)
def test_the_internet_archive_is_never_asked_faster_than_it_allows(full, delay, gap):
    chosen = archive(as_of="2011", archive="web.archive.org")
    pace = archive_pace(chosen, Pace(full, delay, 1.0, frozenset([chosen.host])))
    task = Task(1, 1, "http://a.example/", chosen.host, "page", 0, 0, 0, None, None, {}, 0)
    assert not pace.is_open(task, Timing())
    assert pace.gap(task, Timing()) == pytest.approx(gap, abs=0.01)


def test_a_spider_that_cannot_use_an_archive_refuses(hunter, web):
    assert "cannot read an archive" in hunter.crawl(
        "monitor", as_of=2011, archive=web.url, status=2
    )


@pytest.mark.slow
def test_the_sample_through_real_pywb_gives_the_same_listings(hunter, tmp_path_factory):
    hunter.crawl("seekda-like", "-s", f"WSDLHUNTER_WARC={hunter.folder / 'warc'}")
    with (
        pywb(hunter, list(hunter.folder.glob("warc/*"))) as address,
        Hunter(tmp_path_factory.mktemp("replayed")) as replayed,
    ):
        replayed.env["WSDLHUNTER_FENCE"] = address.split("/")[2]
        start = "http://sample.localhost/providers"
        replayed.crawl("seekda-like", url=start, as_of=2011, archive=address)
    of_registry = [row for row in hunter.rows(LISTINGS) if row.url.startswith(start)]
    assert replayed.rows(LISTINGS) == of_registry != []
    documents = set(replayed.rows(DOCUMENTS))
    assert documents <= set(hunter.rows(DOCUMENTS))
    assert {row.wsdl_url for row in of_registry if not row.wsdl_error} & dict(documents).keys()


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    """`site` through a server that answers as the Wayback Machine does."""
    with Hunter(tmp_path_factory.mktemp("wayback")) as hunter, Web() as wayback, Web() as live:

        def capture(url, reply, of=None):
            reply.headers |= {"Memento-Datetime": "Fri, 04 Mar 2011 05:06:07 GMT"}
            reply.headers |= {"Link": f'<{of or url}>; rel="original"'}
            wayback.routes[ASKED + url] = redirect(TAKEN + url)
            wayback.routes[TAKEN + url] = reply

        site, gone = live.url, "http://gone.example"
        names = ("a", "live", "rewritten", "relative", "absent", "fuzzy", "loop", "busy", "secret")
        links = "".join(f'<a href="/{name}?wsdl">{name}</a>' for name in names)
        capture(site + "/", Reply(links + '<a href="/docs">API</a>'))
        capture(site + "/robots.txt", Reply(f"User-agent: *\nDisallow: /\nSitemap: {site}/map.xml"))
        capture(site + "/map.xml", xml(f"<urlset><url><loc>{site}/m?wsdl</loc></url></urlset>"))
        original = {"X-Archive-Orig-Server": "Microsoft-IIS/6.0"}
        capture(site + "/a?wsdl", xml(wsdl("A", schema_at=gone + "/a.xsd"), **original))
        capture(gone + "/a.xsd", xml(schema()))
        capture(site + "/live?wsdl", redirect(site + "/b?wsdl"))
        capture(site + "/rewritten?wsdl", redirect(wayback.url + TAKEN + gone + "/c?wsdl"))
        capture(site + "/relative?wsdl", redirect("/d?wsdl"))
        capture(site + "/fuzzy?wsdl", xml(wsdl("Fuzzy")), of=site + "/fuzzy?wsdl=other")
        for url in (site + "/docs", site + "/docs/"):
            capture(url, Reply('<a href="e?wsdl">e</a>'), of=site + "/docs/")
        hunter.found = {"A": site + "/a?wsdl", "B": site + "/b?wsdl", "C": gone + "/c?wsdl"}
        hunter.found |= {"D": site + "/d?wsdl", "E": site + "/docs/e?wsdl", "M": site + "/m?wsdl"}
        hunter.found["Busy"] = site + "/busy?wsdl"
        for name, url in list(hunter.found.items())[1:]:
            capture(url, xml(wsdl(name)))
        busy = ASKED + site + "/busy?wsdl"
        wayback.routes[busy] = [Reply(status=429, headers={"Retry-After": 0}), wayback.routes[busy]]
        wayback.routes[ASKED + site + "/loop?wsdl"] = redirect(ASKED + site + "/loop?wsdl")
        wayback.routes["/robots.txt"] = "User-agent: *\nDisallow: /*secret"

        hunter.env["WSDLHUNTER_WARC"] = str(hunter.folder / "warc")
        hunter.crawl("site", url=site, as_of=2011, archive=wayback.url + "/web/", delay=0.01)
        hunter.wayback, hunter.live = wayback, live
        yield hunter


def test_the_catalog_holds_original_urls_and_the_live_host_is_left_alone(crawl):
    assert dict(crawl.rows("SELECT name, wsdl_url FROM services WHERE complete")) == crawl.found
    assert crawl.live.seen == []
    assert not any(crawl.wayback.url in url for url in crawl.column("SELECT url FROM urls"))


def test_capture_times_and_original_headers_are_kept(crawl):
    [seen] = crawl.column("SELECT first_seen FROM services WHERE name = 'A'")
    assert datetime.fromisoformat(seen).replace(tzinfo=UTC) == datetime(2011, 3, 4, 5, 6, 7, 0, UTC)
    record = warc_responses(crawl.folder / "warc")[crawl.found["A"]]
    assert record.rec_headers["WARC-Date"].startswith("2011-03-04T05:06:07")
    assert record.http_headers["Server"] == "Microsoft-IIS/6.0"


def test_what_the_archive_cannot_give_has_its_reason(crawl):
    rows = crawl.rows("SELECT url, reason FROM urls WHERE state = 'error' AND url LIKE '%?wsdl'")
    assert {url.split("/")[-1].removesuffix("?wsdl"): reason for url, reason in rows} == {
        "absent": "not-archived",
        "fuzzy": "not-archived",
        "loop": "redirect-loop",
        "secret": "robots",
    }


def test_all_hosts_share_the_archives_one_queue(crawl):
    assert crawl.column("SELECT DISTINCT host FROM wh_url") == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("base", "status", "body", "detail"),
    [
        ("http://127.0.0.1/web", 200, "This URL has been excluded from the archive.", "excluded"),
        ("http://127.0.0.1/web", 403, "This URL has been excluded from the archive.", "excluded"),
        ("http://127.0.0.1/web", 200, "<title>Wayback Machine</title>", "no capture"),
        ("https://web.archive.org/web", 200, "<p>Anything with no date.</p>", "no capture"),
    ],
)
def test_page_of_the_archives_own_is_no_capture(base, status, body, detail):
    middleware = ReplayMiddleware(archive(as_of="2011", archive=base), uses_proxies=False)
    request = Request("http://a.example/")
    answer = Response(request.url, status, body=body.encode())

    with pytest.raises(FetchError, match=detail) as raised:
        middleware.process_response(request, answer)

    assert raised.value.outcome.reason == "not-archived"
    answer.headers["Memento-Datetime"] = "Fri, 04 Mar 2011 05:06:07 GMT"
    assert middleware.process_response(request, answer).body == answer.body
