"""Spiders that people write in Scrapy's manner get all that a Link gets."""

import json
import re
from types import SimpleNamespace

import pytest

from tests.support.documents import schema, wsdl
from tests.support.hunter import BIN, PROJECT, Hunter
from tests.support.web import Reply, Web, redirect, xml

HABITS = """
from scrapy import FormRequest, Request, signals
from wsdlhunter.crawl.spider import HunterSpider

class Habits(HunterSpider):
    name = "habits"
    start_urls = ["URL/"]
    allowed_domains = ["127.0.0.1"]

    @classmethod
    def from_crawler(cls, crawler, **arguments):
        spider = super().from_crawler(crawler, **arguments)
        spider.late = [Request("URL/late", spider.other)]
        crawler.signals.connect(spider.idle, signals.spider_idle)
        return spider

    def idle(self):
        if self.late:
            self.crawler.engine.crawl(self.late.pop())

    def parse(self, response):
        for path in ("/a", "/a", "/private", "/moved", "/flaky", "ELSEWHERE/"):
            yield response.follow(path, self.other, cb_kwargs={"tag": "first"})
        yield from (response.follow("/twice", self.other, dont_filter=True) for _ in "12")
        for word in "xyx":
            yield FormRequest(response.urljoin("/form"), formdata={"q": word}, callback=self.other)
        yield response.follow("/gone", self.other, errback=self.lost)
        yield response.follow("/teapot", self.other, meta={"handle_httpstatus_list": [418]})
        yield Request("http://127.0.0.1:1/", self.other, errback=self.lost)
        yield response.follow("/lambda", lambda response: None)

    async def other(self, response, tag=None):
        path, meta = response.url.removeprefix("URL"), response.meta
        yield {"path": path, "tag": tag, "mark": meta.get("mark")}
        if response.url.endswith("/a"):
            meta["mark"] = "handed on"
            yield response.follow("/Quotes?wsdl", self.other, meta=meta, cookies={"k": "v"})

    def lost(self, failure):
        yield {"lost": failure.request.url, "error": failure.type.__name__}
        yield Request("URL/rescued", self.other)
"""
SUBCLASS = """
from wsdlhunter.spiders.{module} import {base}

class Mine({base}):
    name = "mine"

    def {hook}(self, response, *more):
        yield from super().{hook}(response, *more)
        if not response.url.endswith(("/unlinked", "wsdl")):
            yield response.follow("/unlinked")
            yield response.follow("/Hidden?wsdl")
"""
ONWARD = """
from scrapy import Request
from wsdlhunter.crawl.spider import HunterSpider

class Onward(HunterSpider):
    name = "onward"

    async def start(self):
        yield Request("URL/0", self.page, cb_kwargs={"trail": []})

    def page(self, response, trail):
        if len(trail) == 5:
            return {"trail": trail}
        return response.follow(f"/{len(trail) + 1}", self.page, cb_kwargs={"trail": [*trail, 1]})
"""
ROWS = """
from wsdlhunter.crawl.spider import HunterSpider
from wsdlhunter.items import Listing

class Row(Listing):
    pass

class Rows(HunterSpider):
    name = "rows"
    start_urls = ["URL/"]

    def parse(self, response):
        return [Row(response.url, name) for name in response.css("p::text").getall()]
"""


def run(hunter, source, *options, status=0, **arguments):
    """Give the log and the feed's items."""
    file, feed = hunter.folder / "mine.py", hunter.folder / "items.jsonl"
    file.write_text(source)
    pairs = [f"-a{name}={value}" for name, value in {"pace": "full", **arguments}.items()]
    command = BIN / "scrapy", "runspider", file, *pairs, "-O", feed, *options
    log = hunter.spawn(*command, cwd=PROJECT).finish(status)
    return log, [json.loads(line) for line in feed.read_text().splitlines()] if not status else []


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    with Web() as web, Web("127.0.0.2") as other, Hunter(tmp_path_factory.mktemp("own")) as hunter:
        web.fallback = Reply("<p>A page.</p>")
        web.routes |= {
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/": Reply("<p>Home</p>", headers={"Set-Cookie": "session=1"}),
            "/moved": redirect("/landed"),
            "/flaky": [Reply(status=500), Reply("<p>Back</p>")],
            "/gone": Reply(status=404),
            "/teapot": Reply(status=418),
            "/Quotes?wsdl": xml(wsdl(schema_at="types.xsd")),
            "/types.xsd": xml(schema()),
        }
        log, items = run(hunter, HABITS.replace("URL", web.url).replace("ELSEWHERE", other.url))
        pages = {each["path"]: each for each in items if "path" in each}
        yield SimpleNamespace(
            web=web, other=other, hunter=hunter, log=log, items=items, pages=pages
        )


def test_robots_and_allowed_domains_hold(crawl):
    assert "/private" not in crawl.web.targets
    assert crawl.hunter.column("SELECT reason FROM urls WHERE url LIKE '%/private'") == ["robots"]
    assert crawl.other.targets == []


def test_requests_are_told_apart_as_scrapy_tells_them(crawl):
    assert [crawl.web.targets.count(each) for each in ("/a", "/twice")] == [1, 2]
    posted = sorted((each.method, each.body) for each in crawl.web.seen if each.target == "/form")
    assert posted == [("POST", b"q=x"), ("POST", b"q=y")]


def test_callback_and_its_arguments_outlast_a_redirect_and_a_retry(crawl):
    assert [crawl.pages[path]["tag"] for path in ("/a", "/landed", "/flaky")] == ["first"] * 3
    assert "/moved" not in crawl.pages


def test_wsdl_becomes_a_service_and_reaches_the_callback_with_meta_and_cookies(crawl):
    assert crawl.hunter.rows("SELECT name, complete FROM services") == [("Quotes", True)]
    assert crawl.pages["/Quotes?wsdl"]["mark"] == "handed on"
    [asked] = (each for each in crawl.web.seen if each.target == "/Quotes?wsdl")
    assert sorted(asked.headers["Cookie"].split("; ")) == ["k=v", "session=1"]


def test_errback_gets_each_failure_once_and_may_go_on(crawl):
    lost = sorted((each["error"], each["lost"]) for each in crawl.items if "lost" in each)
    assert lost == [("FetchError", "http://127.0.0.1:1/"), ("HttpError", f"{crawl.web.url}/gone")]
    assert {"/rescued", "/teapot"} <= crawl.pages.keys()
    assert "/gone" not in crawl.pages


def test_request_from_a_signal_handler_is_a_row_too(crawl):
    assert "/late" in crawl.pages
    assert crawl.hunter.column("SELECT state FROM urls WHERE url LIKE '%/late'") == ["done"]


def test_request_that_cannot_be_stored_is_refused_with_the_reason(crawl):
    assert re.search("/lambda was refused.*not a method of the spider", crawl.log)
    assert crawl.hunter.column("SELECT reason FROM urls WHERE depth = 0 AND url LIKE '%/'") == [
        "refused-request"
    ]
    assert "/lambda" not in crawl.web.targets


@pytest.mark.slow
def test_stopped_run_resumes_with_its_callbacks(hunter_on_each_database, web):
    hunter, source = hunter_on_each_database, ONWARD.replace("URL", web.url)
    web.fallback = Reply("<p>A page.</p>")

    assert run(hunter, source, "-sCLOSESPIDER_PAGECOUNT=3")[1] == []
    assert run(hunter, source)[1] == [{"trail": [1] * 5}]
    assert [each for each in web.targets if each != "/robots.txt"] == [f"/{n}" for n in range(6)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "base", "hook"),
    [
        ("site", "SiteSpider", "read"),
        ("site", "SiteSpider", "parse"),
        ("seekda_like", "SeekdaLikeSpider", "read"),
        ("uddi", "UddiSpider", "parse"),
    ],
)
def test_subclass_may_follow_with_no_callback(hunter, registry, web, module, base, hook):
    registry.publish("Listed")
    web.routes |= {"/unlinked": "<p>Nothing.</p>", "/Hidden?wsdl": xml(wsdl("Hidden"))}
    source = SUBCLASS.format(module=module, base=base, hook=hook)

    run(hunter, source, status=2 if module == "uddi" else 0, url=registry.url)

    assert web.targets.count("/unlinked") == 1
    assert "Hidden" in hunter.column("SELECT name FROM services")
    assert hunter.column("SELECT url FROM urls WHERE reason = 'spider-error'") == []


@pytest.mark.slow
def test_renamed_site_spider_pools_the_start_urls_of_a_site(hunter, web):
    web.routes |= {"/a": '<a href="/S?wsdl">S</a>', "/b": '<a href="/a">a</a>'}
    web.routes["/S?wsdl"] = xml(wsdl())
    (seeds := hunter.folder / "seeds.txt").write_text(f"{web.url}/a\n{web.url}/b\n")

    run(
        hunter,
        SUBCLASS.format(module="site", base="SiteSpider", hook="failed").partition("    def")[0],
        seeds=seeds,
    )

    assert hunter.column("SELECT outcome FROM seeds") == ["found", "found"]


@pytest.mark.slow
def test_listings_of_a_spiders_own_class_that_share_their_page_are_all_kept(hunter, web):
    web.routes["/"] = "<p>Fax</p><p>Rates</p><p>Fax</p>"
    run(hunter, ROWS.replace("URL", web.url))
    assert hunter.column("SELECT name FROM listings ORDER BY name") == ["Fax", "Rates"]


def test_errback_with_the_name_of_a_hook_is_refused_at_the_start(hunter, web):
    log, _ = run(hunter, HABITS.replace("URL", web.url).replace("lost", "failed"), status=2)

    assert "Habits.failed replaces the hook failed(self, task, outcome)" in log
    assert web.targets == []
