"""`render=1`: run script-built pages in Chromium, and send their requests down our own chain."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response

from wsdlhunter.crawl.responses import header
from wsdlhunter.errors import UserError
from wsdlhunter.extract.discovery import shells
from wsdlhunter.extract.discovery.dynamic import SCRIPT, Rendering
from wsdlhunter.extract.discovery.kinds import PROBE
from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.frontier.pace import Timing
from wsdlhunter.items import PAGE, Task
from wsdlhunter.net.browser import Browser, RenderError, Reply
from wsdlhunter.net.failures import FetchError, failure
from wsdlhunter.urls import host_of, origin_of, resolve

_MOST_REQUESTS = 300
_REDIRECTS = 10
_SENT_ON = ("accept", "accept-language", "authorization", "x-requested-with", "x-api-key")
_CORS = "access-control-allow-origin"
_HTML = "text/html; charset=utf-8"


class RenderMiddleware:
    """Leaves the response as it is, and puts a `Rendering` in the request's meta."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider: Any = crawler.spider
        if not (program := getattr(self._spider, "chromium", None)):
            raise NotConfigured
        self._browser = Browser(program, crawler.settings["USER_AGENT"])
        crawler.signals.connect(self._browser.close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        """A page's requests skip the host queues, so they wait for their turn here."""
        if request.meta.get("for_page"):
            await self._spider.run.hosts.wait_for(request.meta["task"], request.meta["timing"])

    async def process_response(self, request: Request, response: Response) -> Response:
        task: Task | None = request.meta.get("task")
        if not task or task.kind not in (PAGE, PROBE) or SCRIPT in task.context:
            return response
        if response.status != 200 or not self._spider.reads_pages_of(task.url, task):
            return response
        page = Page(task.url, response.body, header(response, "content-type"))
        if page.is_markup and not page.is_code and shells.is_script_built(page):
            self._spider.run.hosts.note(task, request.meta["timing"])
            request.meta["rendering"] = await self._render(task, page)
        return response

    async def _render(self, task: Task, page: Page) -> Rendering:
        requests, views = _PageRequests(self._crawler, task, page), list[tuple[str, str]]()
        rendering = requests.rendering
        self._crawler.stats.inc_value("render/page_count")
        try:
            await self._browser.render(page.url, requests.fetch, views)
        except RenderError as error:
            rendering.failure = str(error)
        except UserError as error:
            self._spider.run.fail(error)
        for url, markup in dict.fromkeys(views):
            url = resolve("", url) or page.url
            rendering.views.append(Page(url, markup.encode(errors="replace"), _HTML))
        rendering.views.append(page)  # Its scripts may have removed links.
        return rendering


class _PageRequests:
    def __init__(self, crawler: Crawler, task: Task, page: Page) -> None:
        self._crawler, self._task, self._page = crawler, task, page
        self._spider: Any = crawler.spider
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # By host.
        self._replies: dict[str, Reply | None] = {}
        self._has_page = False
        self._count = 0
        self.rendering = Rendering()

    async def fetch(
        self, method: str, address: str, headers: dict[str, str], resource: str
    ) -> Reply | None:
        if not self._has_page:  # The first request is for the page, which has been fetched.
            self._has_page = True
            return Reply(200, {"content-type": _HTML}, self._page.source.encode(errors="replace"))
        url = resolve("", address)
        try:
            if method != "GET" or url is None:
                raise failure("method", "only GET is sent")
            async with self._turns[host_of(url)]:
                if url not in self._replies:  # A page may poll.
                    self._replies[url] = None
                    self._replies[url] = await self._follow(url, headers, resource)
            return self._replies[url]
        except (FetchError, IgnoreRequest) as error:
            self._crawler.stats.inc_value("render/refused_count")
            where = (url or address).partition("?")[0]
            self.rendering.refused.append(f"its {method} of {where} was not made: {error}")
            return None

    async def _follow(self, url: str, headers: dict[str, str], resource: str) -> Reply:
        """Playwright would not show us where a redirect leads, so Chromium never gets one."""
        origin = origin_of(url)
        sent = {name: value for name, value in headers.items() if name in _SENT_ON}
        for _ in range(_REDIRECTS):
            response = await self._download(url, sent if origin_of(url) == origin else {}, resource)
            location = 300 <= response.status < 400 and header(response, "location")
            if not (location and (target := resolve(url, location))):
                break
            url = target
        else:
            raise failure("redirect-loop", "it redirects in a loop")
        # The same-origin policy keeps a page from reading what our credentials open elsewhere.
        # Playwright lifts it for an answer without this header.
        allowed = header(response, _CORS) or "https://none.invalid"
        is_shared = allowed in ("*", origin_of(self._page.url)) or resource == "script"
        if origin_of(url) != origin and not is_shared:
            raise failure("redirect", f"it redirects to {origin_of(url)}")
        content_type = header(response, "content-type")
        if resource in ("xhr", "fetch") and response.status == 200:
            self.rendering.data.append(Page(url, response.body, content_type))
        names = ("content-type", "access-control-allow-credentials")
        kept = {name: header(response, name) for name in names} | {_CORS: allowed}
        return Reply(response.status, {k: v for k, v in kept.items() if v}, response.body)

    async def _download(self, url: str, headers: dict[str, str], resource: str) -> Response:
        self._count += 1
        if self._count > _MOST_REQUESTS:
            self.rendering.failure = f"it makes more than {_MOST_REQUESTS} requests"
            raise failure("limit", self.rendering.failure)
        if cause := self._spider.rule_against_page_request(url, self._task, resource == "document"):
            raise failure("filtered", cause)
        is_own = host_of(url) == self._task.host
        task = replace(
            self._task,
            url=url,
            host=host_of(url),
            kind="resource",
            shared=self._task.shared and is_own,
            context={},
            known=None,
        )
        meta = {"task": task, "timing": (timing := Timing()), "for_page": True}
        request = Request(url, headers=headers, meta={**meta, "verbatim_url": True})
        try:
            return await self._crawler.engine.download_async(request)
        finally:
            self._spider.run.hosts.note(task, timing)
