"""Scrapy's download handler, over the guarded client."""

import time
from collections.abc import Callable
from functools import cached_property, partial

from scrapy import Request, signals
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from twisted.python.failure import Failure

from wsdlhunter.crawl.responses import response_class
from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.frontier.engine import has_proxy_from_environment, has_receivers
from wsdlhunter.frontier.pace import Timing
from wsdlhunter.net.client import HttpRequest, HttpResponse
from wsdlhunter.net.failures import FetchError
from wsdlhunter.net.proxies import is_exempt
from wsdlhunter.urls import origin_of

_LONG_PAUSE = 1.0


class GuardedHandler(BaseDownloadHandler):
    """Reads `task` or `zone` from a request's meta, and `wanted` (see HttpRequest). With a mirror,
    `live` goes past it and `address` says where in it to ask. Fills `timing`, `tls`, `refusal`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._spider = spider_of(crawler)
        self._is_replayed = self._spider.origin == "archive"
        self._timeout = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE")

    async def download_request(self, request: Request) -> Response:
        meta, http_request = request.meta, self._ask(request)
        try:
            answer = await self._fetch(http_request)
        finally:
            timing: Timing = meta.setdefault("timing", Timing())
            timing.sent_at, timing.host_zone = http_request.sent_at, http_request.host_zone
            took = time.monotonic() - (http_request.sent_at or 0.0) - http_request.paused
            timing.latency = took if http_request.sent_at else 0.0
            meta["download_latency"] = timing.latency
            if "task" in meta:
                # An archive on this machine lends the URLs in it no right to reach this machine.
                meta["task"].zone = "public" if self._is_replayed else http_request.zone
        meta["tls"], meta["refusal"] = answer.tls, answer.refusal
        kind = response_class(answer.header(b"content-type"), request.url, answer.body)
        flags = ["download_stopped"] if answer.stopped else None
        return kind(
            request.url, answer.status, answer.headers, answer.body, flags, protocol=answer.protocol
        )

    async def close(self) -> None:
        await self._spider.client.close()

    async def _fetch(self, request: HttpRequest) -> HttpResponse:
        try:
            return await self._spider.client.fetch(request)
        except FetchError as error:
            is_harmless = request.method in self._spider.harmless_methods
            if not (error.outcome.transient and is_harmless and request.paused > _LONG_PAUSE):
                raise
        # Servers hang up on a client that stops reading. The body has its room now.
        request.paused = 0.0
        return await self._spider.client.fetch(request)

    def _ask(self, request: Request) -> HttpRequest:
        meta = request.meta
        headers = {
            name.decode(): b", ".join(values).decode(errors="surrogateescape")
            for name, values in request.headers.items()
        }
        proxy, address = meta.get("proxy"), request.url
        zone = meta["task"].zone if "task" in meta else meta.get("zone")
        if (mirror := self._spider.mirror) and not meta.get("live"):
            address = meta.get("address") or mirror.address(request.url)
        if mirror and address != request.url:
            zone = None  # The user chose this server, so it is its own start URL.
            if mirror.is_local:
                headers["Host"], proxy = origin_of(request.url).partition("://")[2], None
        if proxy and has_proxy_from_environment(request) and is_exempt(address):
            proxy = None  # Scrapy knows only the names in no_proxy.
        proxy_authorization = headers.pop("Proxy-Authorization", None)
        return HttpRequest(
            address,
            request.method,
            list(headers.items()),
            request.body,
            proxy,
            proxy_authorization if proxy else None,
            meta.get("download_timeout", self._timeout),
            meta.get("download_maxsize", self._max_bytes),
            self._watcher(request),
            partial(self._spider.run.budget.reserve, meta["task"].id) if "task" in meta else None,
            zone,
        )

    @cached_property
    def _is_watched(self) -> bool:
        """Sending a signal that nobody receives is not free, and these come with every chunk."""
        return has_receivers(self.crawler, signals.headers_received, signals.bytes_received)

    def _watcher(self, request: Request) -> Callable[[HttpResponse, bytes], bool] | None:
        send, spider = self.crawler.signals.send_catch_log, self._spider
        wanted: Callable[[HttpResponse, bytes], bool] | None = request.meta.get("wanted")
        if not self._is_watched:
            return wanted

        def watch(answer: HttpResponse, chunk: bytes) -> bool:
            if chunk:
                replies = send(signals.bytes_received, data=chunk, request=request, spider=spider)
            else:
                length = answer.header(b"content-length")
                replies = send(
                    signals.headers_received,
                    headers=Headers(answer.headers),
                    body_length=int(length) if length.isdecimal() else None,
                    request=request,
                    spider=spider,
                )
            if any(isinstance(r, Failure) and r.check(StopDownload) for _, r in replies):
                return False
            return wanted is None or bool(wanted(answer, chunk))

        return watch
