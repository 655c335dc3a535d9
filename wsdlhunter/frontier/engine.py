"""Every use of Scrapy's private API. `tests/frontier/test_engine.py` fails when one changes.

The subclasses that save time are measured by `python -m benchmarks engine`.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from types import CoroutineType
from typing import Any

from pydispatch.dispatcher import getAllReceivers
from scrapy import Request, Spider, signals
from scrapy.commands.runspider import _import_file
from scrapy.core.downloader import Downloader
from scrapy.core.engine import _Slot
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.stats import DownloaderStats
from scrapy.exceptions import _InvalidOutput
from scrapy.http import Headers, Response
from scrapy.pipelines import ItemPipelineManager
from scrapy.statscollectors import MemoryStatsCollector
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import (
    _process_pending_io,
    deferred_from_coro,
    deferred_to_future,
    ensure_awaitable,
)
from scrapy.utils.log import logformatter_adapter
from scrapy.utils.python import global_object_name
from scrapy.utils.spider import iter_spider_classes
from twisted.python.failure import Failure

logger = logging.getLogger("scrapy.core.engine")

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
    # Not the downloader's own count, which a request leaves before it reaches the scraper.
    requests, scraped = crawler.engine._slot, crawler.engine.scraper.slot
    return bool(requests and not requests.inprogress and scraped and scraped.is_idle())


async def send_items(crawler: Crawler, items: Iterable[Any]) -> None:
    """Pass items that come of no response through the pipelines and into the feeds."""
    scraper = crawler.engine.scraper
    for item in items:
        await scraper.start_itemproc_async(item, response=None)
    # A closing scraper waits for its items, but only looks again when a response ends.
    slot = scraper.slot
    if slot and slot.closing and not slot.closing.called and slot.is_idle():
        slot.closing.callback(crawler.spider)  # type: ignore[arg-type]


def shorten_request_path(crawler: Crawler) -> None:
    """Call when the engine has opened the spider."""
    engine = crawler.engine
    if isinstance(engine.downloader, DirectDownloader) and engine.scraper.concurrent_items == 1:
        path = _RequestPath(crawler, engine.downloader)
        engine._start_scheduled_request = path.start_next  # type: ignore[method-assign]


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

    async def process_item_async(self, item: Any) -> Any:
        if self._mw_methods_requiring_spider:
            return await super().process_item_async(item)
        for method in self.methods["process_item"]:
            if (result := method(item)) is not item:  # type: ignore[misc]
                item = await ensure_awaitable(result, _warn=global_object_name(method))
        return item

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
        return deferred_from_coro(self.download(request))

    def download(self, request: Request) -> Awaitable[Response | Request]:
        if self._uses_slots or self.middleware._mw_methods_requiring_spider:
            return deferred_to_future(super().fetch(request))
        self.active.add(request)  # At once, since the engine starts requests until it is full.
        return self._through_middlewares(request)

    async def _through_middlewares(self, request: Request) -> Response | Request:
        """As Scrapy's manager does, but it makes a coroutine of every middleware's answer."""
        methods: Mapping[str, Iterable[Any]] = self.middleware.methods
        result: Any
        try:
            try:
                for method in methods["process_request"]:
                    if (result := method(request=request)) is not None and (
                        result := await _answer(method, result, may_be_none=True)
                    ):
                        break
                else:
                    result = await self.handlers.download_request_async(request)
            except Exception as error:
                await _process_pending_io()
                result = await self.middleware._process_exception(error, request)
            for method in methods["process_response"]:
                if isinstance(response := result, Request):
                    break
                if (result := method(request=request, response=response)) is not response:
                    result = await _answer(method, result, may_be_none=False)
            return result  # type: ignore[no-any-return]
        finally:
            self.active.remove(request)

    @cached_property
    def _uses_slots(self) -> bool:
        asked = self.settings.getfloat("DOWNLOAD_DELAY") or self.settings.getdict("DOWNLOAD_SLOTS")
        return bool(asked) or has_receivers(self.crawler, *_SLOT_SIGNALS)


async def _answer(method: Callable[..., Any], result: Any, may_be_none: bool) -> Any:
    if not isinstance(result, CoroutineType):
        result = ensure_awaitable(result, _warn=global_object_name(method))
    result = await result
    if (result is None and may_be_none) or isinstance(result, Response | Request):
        return result
    allowed = "None, Response or Request" if may_be_none else "Response or Request"
    raise _InvalidOutput(f"Middleware {method.__qualname__} must return {allowed}, got {result!r}")


class _RequestPath:
    """Takes a request from the scheduler to the pipelines in one task.

    Scrapy has the same steps and signals, with a task or a chain of Deferreds for each.
    """

    def __init__(self, crawler: Crawler, downloader: DirectDownloader) -> None:
        self._crawler, self._downloader = crawler, downloader
        self._engine, self._scraper = crawler.engine, crawler.engine.scraper
        self._tasks: set[asyncio.Task[None]] = set()
        chain = self._scraper.spidermw
        self._filters = list(filter(None, chain.methods["process_spider_output"]))
        self._has_only_filters = not (
            chain._mw_methods_requiring_spider
            or any(chain.methods["process_spider_input"])
            or any(chain.methods["process_spider_exception"])
        )

    def start_next(self) -> bool:
        slot = self._engine._slot
        assert slot is not None
        if (request := slot.scheduler.next_request()) is None:
            self._crawler.signals.send_catch_log(signals.scheduler_empty)
            return False
        slot.add_request(request)
        download = self._downloader.download(request)
        self._tasks.add(asyncio.create_task(self._serve(slot, request, download)))
        return True

    async def _serve(self, slot: _Slot, request: Request, download: Awaitable[Any]) -> None:
        try:
            try:
                result = await download
                if isinstance(result, Response):
                    self._announce(result, request)
            except (Exception, asyncio.CancelledError):  # A middleware's task may be cancelled.
                result = Failure()
            slot.nextcall.schedule()
            if isinstance(result, Request):
                self._engine.crawl(result)
            else:
                await self._scrape(result, request)
        except (Exception, asyncio.CancelledError):
            logger.exception("Scrapy could not handle %s", request)
        finally:
            self._tasks.discard(asyncio.current_task())
        slot.remove_request(request)
        slot.nextcall.schedule()

    def _announce(self, response: Response, request: Request) -> None:
        spider = self._crawler.spider
        assert spider is not None
        response.request = request = response.request or request
        if line := self._engine.logformatter.crawled(request, response, spider):
            logger.log(*logformatter_adapter(line), extra={"spider": spider})
        self._crawler.signals.send_catch_log(
            signals.response_received, response=response, request=request, spider=spider
        )

    async def _scrape(self, result: Response | Failure, request: Request) -> None:
        scraper, slot = self._scraper, self._scraper.slot
        assert slot is not None
        slot.add_response_request(result, request)
        slot.next_response_request_deferred()
        try:
            if self._has_only_filters and isinstance(result, Response):
                await self._parse(result, request)
            else:
                await scraper._scrape(result, request)
        finally:
            slot.finish_response(result, request)
            scraper._check_if_closing()

    async def _parse(self, response: Response, request: Request) -> None:
        """With no middleware that handles errors, the generators need no wrappers to catch them."""
        scraper = self._scraper
        try:
            outputs = await scraper.call_spider_async(response, request)
            outputs = outputs if isinstance(outputs, AsyncIterator) else as_async_generator(outputs)
            for method in self._filters:
                outputs = method(response=response, result=outputs)
            async for output in outputs:
                await scraper._process_spidermw_output_async(output, response)
        except Exception:
            scraper.handle_spider_error(Failure(), request, response)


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
