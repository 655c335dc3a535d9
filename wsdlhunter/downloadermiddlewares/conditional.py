"""Ask with ETag and Last-Modified, and turn a 304 back into what it stands for."""

import zlib
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from wsdlhunter.crawl.responses import response_class
from wsdlhunter.items import Capture

UNCHANGED = "unchanged"

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class ConditionalMiddleware:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if crawler.settings.getbool("HTTPCACHE_ENABLED"):
            raise NotConfigured  # The cache would keep a 304 in place of the page.
        return cls()

    def process_request(self, request: Request) -> None:
        if known := _known(request):
            for name, condition in _VALIDATORS.items():
                if name in known.headers:
                    request.headers[condition] = known.headers[name]

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status != 304 or not (known := _known(request)):
            return response
        # This run's profile or keyword may not be the last one's, so it gets the page itself.
        body = zlib.decompress(known.body) if known.body else b""
        headers, url = known.headers.items(), response.url
        kind = response_class(known.headers.get("content-type", ""), url, body)
        return kind(url, 200, headers, body, [UNCHANGED], protocol=response.protocol)


def can_revalidate(response: Response) -> bool:
    whole = response.status == 200 and "download_stopped" not in response.flags
    is_get = response.request is not None and response.request.method == "GET"
    return whole and is_get and any(name in response.headers for name in _VALIDATORS)


def _known(request: Request) -> Capture | None:
    task = request.meta.get("task")
    return task.known if task and request.method == "GET" else None
