"""Filter: stop a URL by what its spider has learnt since the URL was queued."""

import asyncio
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler

from wsdlhunter.net.failures import FetchError

_LOOK_AGAIN_SECONDS = 0.02


class LastCheckMiddleware:
    """Lets a spider's `refuse` stop a URL by what it has learnt since the URL was queued."""

    def __init__(self, spider: Any) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spider)

    async def process_request(self, request: Request) -> None:
        if (task := request.meta.get("task")) is None:
            return
        while self._spider.must_wait(task):
            await asyncio.sleep(_LOOK_AGAIN_SECONDS)
        if outcome := self._spider.refuse(task):
            raise FetchError(outcome)
