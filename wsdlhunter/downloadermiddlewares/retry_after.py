"""Obey Retry-After, which Scrapy does not."""

import time
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from wsdlhunter.crawl.responses import header
from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.frontier.pace import retry_after_seconds
from wsdlhunter.net.failures import failure
from wsdlhunter.urls import host_of


class RetryAfterMiddleware:
    def __init__(self, longest: float) -> None:
        self._longest = longest
        self._shut_until: dict[str, float] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler).config.max_retry_after)

    def process_request(self, request: Request) -> None:
        if self._shut_until and self._shut_until.get(_host(request), 0) > time.monotonic():
            raise failure(
                "retry-after",
                "the host asked to be left alone for longer than WSDLHUNTER_MAX_RETRY_AFTER; "
                "retry=1 tries it again later",
            )

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status >= 400 and (value := header(response, "retry-after")):
            seconds = retry_after_seconds(value)
            if seconds > self._longest:
                # Waiting would hold up the end of the run, and asking again would be rude.
                self._shut_until[_host(request)] = time.monotonic() + seconds
            elif timing := request.meta.get("timing"):
                timing.retry_after = seconds
        return response


def _host(request: Request) -> str:
    """A task names the host that answers for it, which may be an archive."""
    return request.meta["task"].host if "task" in request.meta else host_of(request.url)
