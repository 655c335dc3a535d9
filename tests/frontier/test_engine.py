"""What frontier/engine.py takes for granted of Scrapy's private API."""

import inspect
import json
import re

import pytest
import scrapy
from scrapy.http import Headers
from scrapy.utils.misc import load_object

from tests.support.hunter import BIN, PROJECT, Hunter
from tests.support.web import Reply

# What is used, and the pieces of its source that the use depends on.
ASSUMED = {
    "scrapy.core.engine.ExecutionEngine": [
        "self._slot",
        "self.downloader",
        "self.scraper",
        "if not self._start_scheduled_request():",
        "self.logformatter.crawled(",
    ],
    "scrapy.core.engine._Slot": ["self.nextcall", "self.inprogress.add(", "def remove_request("],
    "scrapy.utils.reactor.CallLaterOnce": ["def schedule("],
    "scrapy.core.scraper.Slot": [
        "self.closing",
        "def is_idle(",
        "def add_response_request(",
        "def next_response_request_deferred(",
        "def finish_response(",
    ],
    "scrapy.core.scraper.Scraper": [
        "self.slot",
        "async def start_itemproc_async(",
        "async def _scrape(",
        "self.call_spider_async, result, request",
        "it, self.concurrent_items, self._process_spidermw_output_async, response",
        "aiter_errback(result, self.handle_spider_error, request, response)",
        '"ITEM_PROCESSOR"',
        "def _check_if_closing(",
        "self.slot.closing.callback(",
    ],
    "scrapy.middleware.MiddlewareManager": ["self.methods", "self._mw_methods_requiring_spider"],
    "scrapy.core.spidermw.SpiderMiddlewareManager": [
        f'self.methods["process_spider_{step}"]' for step in ("input", "output", "exception")
    ],
    "scrapy.core.downloader.middleware.DownloaderMiddlewareManager": [
        'self.methods["process_request"].append(',
        'self.methods["process_response"].appendleft(',
        "await _process_pending_io()",
        "await self._process_exception(ex, request)",
        "raise _InvalidOutput(",
    ],
    "scrapy.pipelines.ItemPipelineManager": [
        "async def close_spider_async(",
        'self.methods["process_item"]',
    ],
    "scrapy.core.downloader.Downloader": [
        "self.active.add(request)",
        "self.middleware.download_async(",
        "self.handlers.download_request_async(",
    ],
    "scrapy.statscollectors.StatsCollector": ["def __getattribute__("],
    "scrapy.commands.runspider._import_file": ["import_module"],
}


@pytest.mark.parametrize(("path", "pieces"), ASSUMED.items())
def test_scrapy_is_as_the_engine_module_assumes(path, pieces):
    advice = f"Scrapy {scrapy.__version__} has changed {path}: adapt wsdlhunter/frontier/engine.py"
    try:
        source = inspect.getsource(load_object(path))
    except (ImportError, NameError):
        pytest.fail(advice)
    assert [piece for piece in pieces if piece not in source] == [], advice


def test_headers_are_a_dict_by_title_case():
    assert dict(dict.items(Headers({"content-type": "a"}))) == {b"Content-Type": [b"a"]}


def test_no_other_module_reaches_into_scrapy():
    private = re.compile(
        r"\.engine\.(_|scraper|downloader)|crawler\._\w|scrapy\S* import (\w+, )*_|pydispatch"
        r"|scrapy\.core\.(?!scheduler import BaseScheduler|downloader\.handlers\.base)"
    )
    users = [p.name for p in PROJECT.glob("wsdlhunter/**/*.py") if private.search(p.read_text())]
    assert users == ["engine.py"]


SLOW_PIPELINE = """\
import asyncio
from scrapy.core.engine import ExecutionEngine
from scrapy.exceptions import DropItem

# Unless the engine is woken, the crawl then never ends.
ExecutionEngine._SLOT_HEARTBEAT_INTERVAL = 3600

class Slow:
    async def process_item(self, item):
        await asyncio.sleep(0.5)
        if item["name"] == "B":
            raise DropItem("unwanted")
        return item
"""


def test_crawl_ends_when_its_last_services_have_left_a_slow_pipeline(hunter, registry, tmp_path):
    for name in "ABC":
        registry.publish(name)
    (tmp_path / "slow.py").write_text(SLOW_PIPELINE)
    hunter.env["PYTHONPATH"] = str(tmp_path)

    log = hunter.crawl("seekda-like", '-sITEM_PIPELINES={"slow.Slow": 1}', url=registry.url)

    assert "'item_scraped_count': 2," in log
    assert "'item_dropped_count': 1," in log


COMPONENTS = """\
import asyncio
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse
from wsdlhunter.crawl.spider import HunterSpider

class Meddler:
    async def process_request(self, request ARGUMENT):
        await asyncio.sleep(0)
        match request.url.rpartition("/")[2]:
            case "made": return HtmlResponse(request.url, body=b"made up")
            case "ignored": raise IgnoreRequest
            case "rescued": raise ValueError
            case "wrong": return 5
            case "cancelled": raise asyncio.CancelledError

    def process_response(self, request, response):
        match request.url.rpartition("/")[2]:
            case "changed": return response.replace(body=b"changed")
            case "lost": return None
            case "again" if "again" not in request.meta:
                return request.replace(meta={**request.meta, "again": 1}, dont_filter=True)
        return response

    def process_exception(self, request, exception):
        if isinstance(exception, ValueError):
            return HtmlResponse(request.url, body=b"rescued")

class Marker:
    async def process_spider_output(self, response, result):
        async for each in result:
            yield each | {"marked": True} if isinstance(each, dict) else each

class Catcher(Marker):
    def process_spider_exception(self, response, exception):
        return [{"url": response.url, "text": "caught"}]

class Mine(HunterSpider):
    name = "mine"
    custom_settings = {
        "DOWNLOADER_MIDDLEWARES": {Meddler: 10},
        "SPIDER_MIDDLEWARES": {FILTER: 990},
    }

    async def look_for_dropped_requests(self):
        while True:  # At every turn of the loop, so that no moment between two steps is missed.
            self.run.stranded()
            await asyncio.sleep(0)

    async def start(self):
        self.looking = asyncio.create_task(self.look_for_dropped_requests())
        for path in "plain made ignored rescued wrong changed lost again broken cancelled".split():
            yield Request(f"URL/{path}", errback=self.lost)

    def parse(self, response):
        yield {"url": response.url, "text": response.text, "again": response.meta.get("again")}
        if response.url.endswith("broken"):
            raise KeyError

    def lost(self, failure):
        yield {"url": failure.request.url, "text": failure.type.__name__}
"""


@pytest.mark.slow
@pytest.mark.parametrize(("argument", "filter_"), [("", "Marker"), (", spider", "Catcher")])
def test_users_middlewares_work_as_on_scrapys_own_path(tmp_path, web, argument, filter_):
    def crawl(folder, *options):
        folder.mkdir()
        with Hunter(folder) as hunter:
            command = BIN / "scrapy", "runspider", file, "-apace=full", "-O", folder / "feed.jsonl"
            hunter.spawn(*command, *options, cwd=PROJECT).process.wait(90)
            items = map(json.loads, (folder / "feed.jsonl").read_text().splitlines())
            urls = hunter.rows("SELECT url, state, reason FROM urls ORDER BY url")
        return sorted(items, key=lambda item: (item["url"], item["text"])), urls

    web.fallback, file = Reply("page"), tmp_path / "mine.py"
    source = COMPONENTS.replace("ARGUMENT", argument).replace("FILTER", filter_)
    file.write_text(source.replace("URL", web.url))

    ours = crawl(tmp_path / "ours")
    assert ours == crawl(tmp_path / "stock", "-sDOWNLOADER=scrapy.core.downloader.Downloader")
    texts = {item["text"] for item in ours[0]}
    assert {"page", "made up", "rescued", "changed", "IgnoreRequest", "_InvalidOutput"} <= texts
    assert [url for url, _, reason in ours[1] if reason == "dropped"] == [f"{web.url}/ignored"]
    assert ("caught" in texts) == (filter_ == "Catcher")
