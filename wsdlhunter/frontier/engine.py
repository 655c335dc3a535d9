"""Every use of Scrapy's private API. `tests/frontier/test_engine.py` fails when one changes.

The subclasses that save time are measured by `python -m benchmarks engine`.
"""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from pydispatch.dispatcher import getAllReceivers
from scrapy import Request, Spider, signals
from scrapy.commands.runspider import _import_file
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.stats import DownloaderStats
from scrapy.http import Headers
from scrapy.pipelines import ItemPipelineManager
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import aiter_errback, deferred_from_coro
from scrapy.utils.spider import iter_spider_classes

_SLOT_SIGNALS = (
    signals.request_reached_downloader,
    signals.request_left_downloader,
    signals.response_downloaded,
)


def has_receivers(crawler: Crawler, *sent: object) -> bool:
    return any(any(getAllReceivers(crawler, signal)) for signal in sent)


def wake(crawler: Crawler) -> None:
    """Left to itself the engine looks at the scheduler again only every 5 s."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def is_idle(crawler: Crawler) -> bool:
    """Is nothing being downloaded, parsed or piped?"""
    slot = crawler.engine.scraper.slot
    return not crawler.engine.downloader.active and slot is not None and slot.is_idle()


async def send_items(crawler: Crawler, items: Iterable[Any]) -> None:
    """Pass items that come of no response through the pipelines and into the feeds."""
    scraper = crawler.engine.scraper
    for item in items:
        await scraper.start_itemproc_async(item, response=None)
    # A closing scraper waits for its items, but only looks again when a response ends.
    slot = scraper.slot
    if slot and slot.closing and not slot.closing.called and slot.is_idle():
        slot.closing.callback(crawler.spider)  # type: ignore[arg-type]


def skip_item_queue(crawler: Crawler) -> None:
    """Scrapy starts a queue and two tasks for each response, to pipe its items side by side."""
    scraper = crawler.engine.scraper

    async def in_turn(result: Any, request: Request, response: Any) -> None:
        outputs = as_async_generator(result)
        async for each in aiter_errback(outputs, scraper.handle_spider_error, request, response):
            await scraper._process_spidermw_output_async(each, response)

    if scraper.concurrent_items == 1:
        scraper.handle_spider_output_async = in_turn  # type: ignore[method-assign]


def header_values(headers: Headers, name: bytes) -> list[bytes] | None:
    """`name` is in title case. Scrapy's own look-up respells it and the default each time."""
    return dict.get(headers, name)


def has_proxy_from_environment(request: Request) -> bool:
    """As opposed to one that a spider or a middleware has chosen."""
    return bool(request.meta.get("_scheme_proxy"))


def spiders_in(path: Path) -> list[type[Spider]]:
    if not (path.is_file() and path.suffix == ".py"):
        return []
    return list(iter_spider_classes(_import_file(path)))


class WriteChain(ItemPipelineManager):
    """Makes the last commit before any pipeline closes, so that each sees the last services."""

    async def close_spider_async(self) -> None:
        await self.crawler.spider.run.flush()  # type: ignore[union-attr]
        await super().close_spider_async()


class PlainStats(MemoryStatsCollector):
    """Without the base class's hook for a deprecated argument, which slows every attribute."""

    __getattribute__ = object.__getattribute__


class DirectDownloader(Downloader):
    """The scheduler keeps the pace, so Scrapy's slots are used only if a user asks for them."""

    def fetch(self, request: Request) -> Any:  # type: ignore[override]
        if self._uses_slots:
            return super().fetch(request)

        def leave(result: Any) -> Any:
            self.active.remove(request)
            return result

        self.active.add(request)
        download = self.middleware.download_async(self.handlers.download_request_async, request)
        return deferred_from_coro(download).addBoth(leave)

    @cached_property
    def _uses_slots(self) -> bool:
        asked = self.settings.getfloat("DOWNLOAD_DELAY") or self.settings.getdict("DOWNLOAD_SLOTS")
        return bool(asked) or has_receivers(self.crawler, *_SLOT_SIGNALS)


class RequestStats(DownloaderStats):
    """Adds up the size of a request, where the base class writes it out to measure it."""

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        headers = sum(
            len(key) + len(each) + 4
            for key, values in dict.items(request.headers)
            for each in values
        )
        self.stats.inc_value("downloader/request_count")
        self.stats.inc_value(f"downloader/request_method_count/{request.method}")
        self.stats.inc_value(
            "downloader/request_bytes", len(request.url) + headers + len(request.body)
        )
