"""Write: put a visit's response in the WARC before the visit is committed."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.errors import UserError
from wsdlhunter.items import Visit

if TYPE_CHECKING:
    from wsdlhunter.pipelines.warc.records import Exchange


class WarcPipeline:
    def __init__(self, crawler: Crawler) -> None:
        # Here, so that a crawl that writes no WARC does not load warcio.
        from wsdlhunter.pipelines.warc import files, records

        spider = spider_of(crawler)
        self._run, self._records = spider.run, records
        self._folder = Path(spider.config.warc).expanduser().absolute()
        about = {
            "description": f"{spider.name} {json.dumps(spider.run.job.arguments)}",
            "robots": "obey" if spider.obeys_robots else "ignore",
            "http-header-user-agent": crawler.settings["USER_AGENT"],
        }
        self._files = files.WarcFiles(
            self._folder, spider.config.warc_size, partial(records.warcinfo, about=about)
        )
        self._of_task: dict[int, Exchange] = {}
        self._others: list[Exchange] = []  # robots.txt and the like.
        # One thread keeps the order, and compresses off the download loop.
        self._thread = ThreadPoolExecutor(1, "warc")
        crawler.signals.connect(self._received, signals.response_received)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not spider_of(crawler).config.warc:
            raise NotConfigured
        return cls(crawler)

    async def open_spider(self) -> None:
        await self._attempt(self._files.open)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Visit):
            own = self._of_task.pop(item.task.id, None)
            # A replay server could pick the attempt that failed over the one that followed it.
            await self._write([own] if own and item.retry_in is None else [])
        return item

    async def close_spider(self) -> None:
        await self._write([])
        await self._attempt(self._files.close)
        self._thread.shutdown()

    def _received(self, response: Response, request: Request) -> None:
        meta = request.meta
        at = meta.get("captured_at") or datetime.now(UTC)
        exchange = self._records.Exchange(request, response, at)
        if "task" in meta and not meta.get("for_page"):
            self._of_task[meta["task"].id] = exchange
        elif not meta.get("live"):
            self._others.append(exchange)

    async def _write(self, own: "list[Exchange]") -> None:
        exchanges, self._others = self._others + own, []

        def write() -> None:
            for exchange in exchanges:
                self._files.write(self._records.records(exchange))

        if exchanges and not self._run.failure:
            await self._attempt(write)

    async def _attempt(self, work: Callable[[], None]) -> None:
        """A run that has failed commits nothing more, so no URL is done without its record."""
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except OSError as error:
            self._run.fail(
                UserError(
                    f"Cannot write WARC files in {self._folder}: {error.strerror}. Make room "
                    "there, or set WSDLHUNTER_WARC to a folder that can be written."
                )
            )
