"""What frontier/engine.py takes for granted of Scrapy's private API."""

import inspect
import re

import pytest
import scrapy
from scrapy.http import Headers
from scrapy.utils.misc import load_object

from tests.support.hunter import PROJECT

# What is used, and the pieces of its source that the use depends on.
ASSUMED = {
    "scrapy.core.engine.ExecutionEngine": ["self._slot", "self.downloader", "self.scraper"],
    "scrapy.core.engine._Slot": ["self.nextcall"],
    "scrapy.utils.reactor.CallLaterOnce": ["def schedule("],
    "scrapy.core.scraper.Slot": ["self.closing", "def is_idle("],
    "scrapy.core.scraper.Scraper": [
        "self.slot",
        "async def start_itemproc_async(",
        "await self.handle_spider_output_async(output, request, result)",
        "it, self.concurrent_items, self._process_spidermw_output_async, response",
        "aiter_errback(result, self.handle_spider_error, request, response)",
        '"ITEM_PROCESSOR"',
        "self.slot.closing.callback(",
    ],
    "scrapy.pipelines.ItemPipelineManager": ["async def close_spider_async("],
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
