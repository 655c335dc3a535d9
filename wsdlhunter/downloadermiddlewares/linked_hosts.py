"""Look up the hosts that an answer names, so that the scope can judge them by their addresses."""

import asyncio
import re
from contextlib import suppress
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from wsdlhunter.crawl.responses import header
from wsdlhunter.net.failures import FetchError
from wsdlhunter.scope.addresses import is_reference
from wsdlhunter.scope.sites import Scope
from wsdlhunter.urls import host_of

_NAMED = re.compile(rb"""(?:(https)?:|["'=])\\?/\\?/([\w.-]+)(?::(\d{1,5}))?""")
_PATIENCE_SECONDS = 20.0


class LinkedHostsMiddleware:
    """Only for a scope with CIDRs, or on a private network. The fence says what may be asked."""

    def __init__(self, spider: Any) -> None:
        self._spider = spider
        self._scope: Scope = spider.scope
        self._asking: dict[str, asyncio.Task[None]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spider)

    async def process_response(self, request: Request, response: Response) -> Response:
        task = request.meta.get("task")
        if task is None or self._spider.origin == "archive":
            return response
        if self._scope.has_networks or (task.zone == "private" and not request.meta.get("proxy")):
            # Its own host too, which a resumed run has not looked up yet.
            own = f"{task.url} {header(response, 'location')} ".encode(errors="replace")
            if rendering := request.meta.get("rendering"):
                own += " ".join(view.source for view in rendering.views).encode(errors="replace")
            asking = [self._ask(*each) for each in set(_NAMED.findall(own + response.body))]
            if pending := [each for each in asking if each]:
                await asyncio.wait(pending, timeout=_PATIENCE_SECONDS)
        return response

    def _ask(self, secure: bytes, name: bytes, port: bytes) -> asyncio.Task[None] | None:
        host = host_of(url := f"http://{name.decode()}/")
        if self._scope.knows(host) or is_reference(url):
            return None
        if host not in self._asking:
            look_up = self._look_up(host, int(port or (443 if secure else 80)))
            self._asking[host] = asyncio.create_task(look_up)
        return self._asking[host]

    async def _look_up(self, host: str, port: int) -> None:
        with suppress(FetchError):  # The fence may still admit it on another port.
            try:
                addresses = await self._spider.client.directory.addresses(host, port)
            except (OSError, UnicodeError):
                addresses = []
            self._scope.learn(host, addresses)
        del self._asking[host]
