"""Cookies live in memory, so a resumed or second worker may lack the one that an import needs."""

import asyncio
import time
from contextlib import suppress
from typing import Self

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.frontier.pace import Timing
from wsdlhunter.items import IMPORT, Task
from wsdlhunter.net.failures import FetchError
from wsdlhunter.wsdl.xml.sniff import sniff

_KEEP_ROOTS = 50_000


class RootSessionMiddleware:
    """When an import is refused, fetch its root once, unless this process already has."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._fetched_at: LRUCache[int, float] = LRUCache(_KEEP_ROOTS)
        self._fetching: dict[int, asyncio.Task[None]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        task: Task | None = request.meta.get("task")
        if task is None:
            return response
        if task.kind != IMPORT:
            if response.body and sniff(response.body) == "wsdl":
                self._fetched_at[hash(request.url)] = time.monotonic()
            return response
        root, timing = task.context.get("root"), request.meta["timing"]
        if not root or request.meta.get("session_renewed") or not _is_refusal(response):
            return response
        if (key := hash(root)) not in self._fetched_at:
            if key not in self._fetching:
                self._fetching[key] = asyncio.create_task(self._fetch(root, task, timing))
            await self._fetching[key]
        elif self._fetched_at[key] < (timing.sent_at or 0):
            return response
        request.meta["session_renewed"] = True
        return request

    async def _fetch(self, root: str, task: Task, timing: Timing) -> None:
        await asyncio.sleep(spider_of(self._crawler).run.pace.gap(task, timing))
        with suppress(FetchError):
            meta = {"zone": task.zone, "timing": timing}
            await self._crawler.engine.download_async(Request(root, meta=meta))
        self._fetched_at[hash(root)] = time.monotonic()
        del self._fetching[hash(root)]


def _is_refusal(response: Response) -> bool:
    """A 401 or 403, or the login page that some servers give instead."""
    if response.status == 200:
        return bool(response.body) and not sniff(response.body)
    to_login = b"log" in (response.headers.get("location") or b"").lower()
    return response.status in (401, 403) or (300 <= response.status < 400 and to_login)
