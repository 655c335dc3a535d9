"""Obey robots.txt and its Crawl-delay. Fetching the file takes one of the host's turns."""

import asyncio
import re
from dataclasses import dataclass
from typing import Self

from cachetools import LRUCache
from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response

from wsdlhunter.crawl.responses import header
from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.frontier.pace import Timing
from wsdlhunter.items import PAGE, Task
from wsdlhunter.net.archive import Archive
from wsdlhunter.net.failures import FetchError, failure
from wsdlhunter.text import decode
from wsdlhunter.urls import origin_of, resolve

_KEEP_SITES = 20_000
_REDIRECTS = 5
_MAX_BYTES = 512 * 1024  # RFC 9309 asks that at least 500 KiB be read.
# With these the page itself could not be had either.
_HOST_FAILURES = ("dns", "refused", "guard", "fence", "proxy", "retry-after")
_BUSY = (429, 502, 503, 504)
_TOKEN = re.compile(r"(?:mozilla/.*?compatible; *)?([\w-]*)")
_GROUP = re.compile(r"(?:^|(?<=\r))[ \t]*user[ -]?agent[ \t]*:?[ \t]*([^\r\n]*)", re.I | re.M)


def product_token(agent: str) -> str:
    """The name by which RFC 9309 picks a group: `wsdlhunter`, or Foobot in a browser's string."""
    match = _TOKEN.match(agent.strip().lower())
    return match[1] if match else ""


def rules_for(token: str, text: str) -> Protego:
    """Protego would also apply a group whose name merely begins the token."""

    def exact(line: re.Match[str]) -> str:
        name = "*" if line[1].startswith("*") else product_token(line[1])
        return f"User-agent: {name if name in ('*', token) else '(another)'}"

    return Protego.parse(_GROUP.sub(exact, text))


@dataclass(frozen=True, slots=True)
class _Rules:
    parser: Protego | None = None
    delay: float = 0.0
    sitemaps: tuple[str, ...] = ()


class RobotsMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._spider = crawler, spider_of(crawler)
        agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"]
        self._agent = product_token(agent or "")
        self._timeout = min(20.0, crawler.settings.getfloat("DOWNLOAD_TIMEOUT") or 20.0)
        mirror = self._spider.mirror
        self._archive = mirror if isinstance(mirror, Archive) else None
        self._sites: LRUCache[str, asyncio.Task[_Rules]] = LRUCache(_KEEP_SITES)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not spider_of(crawler).obeys_robots:
            raise NotConfigured
        return cls(crawler)

    async def process_request(self, request: Request) -> Request | None:
        task: Task | None = request.meta.get("task")
        if task is None or request.meta.get("dont_obey_robotstxt"):
            return None
        # It is the archive that gets the request, so it is the archive's rules that hold.
        url = self._archive.address(request.url) if self._archive else request.url
        origin, timing = origin_of(url), request.meta["timing"]
        first = origin not in self._sites
        rules = await self._rules(origin, task, timing)
        timing.crawl_delay, request.meta["sitemaps"] = rules.delay, rules.sitemaps
        if rules.parser and not rules.parser.can_fetch(url, self._agent):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            raise failure("robots", f"{origin}/robots.txt forbids it")
        if self._archive:
            request.meta["sitemaps"] = ()
            # A start host's archived file is read only for the sitemaps that it names.
            if task.depth == 0 and task.kind == PAGE and (task.shared or not first):
                first = (origin := origin_of(request.url)) not in self._sites
                request.meta["sitemaps"] = (await self._rules(origin, task, timing)).sitemaps
        return request if first and not task.shared else None

    async def _rules(self, origin: str, task: Task, timing: Timing) -> _Rules:
        if origin not in self._sites:
            self._sites[origin] = asyncio.create_task(self._load(origin, task, timing))
        try:
            return await self._sites[origin]
        except FetchError:
            self._sites.pop(origin, None)
            raise

    async def _load(self, origin: str, task: Task, timing: Timing) -> _Rules:
        try:
            response = await self._download(origin + "/robots.txt", task, timing)
        except FetchError as error:
            if error.outcome.reason in _HOST_FAILURES:
                raise
            return _Rules()
        except IgnoreRequest:  # A user's middleware dropped the file, not the host's pages.
            return _Rules()
        if response and response.status in _BUSY:
            detail = f"{origin}/robots.txt answered HTTP {response.status}"
            raise failure(f"http-{response.status}", detail, transient=True)
        # Many SOAP servers answer 500 to any path, so that is taken as having no robots.txt.
        if response is None or not 200 <= response.status < 300:
            return _Rules()
        parser = rules_for(self._agent, decode(response.body))
        delay = parser.crawl_delay(self._agent) or 0.0
        return _Rules(
            parser, min(delay, self._spider.config.max_crawl_delay), tuple(parser.sitemaps)
        )

    async def _download(self, url: str | None, task: Task, timing: Timing) -> Response | None:
        for hop in range(_REDIRECTS + 1):
            if url is None:
                break
            if hop:
                await asyncio.sleep(self._spider.run.pace.gap(task, timing))
            self._crawler.stats.inc_value("robotstxt/request_count")
            meta = {"zone": task.zone, "timing": timing, "download_timeout": self._timeout}
            if self._archive and origin_of(url) == origin_of(self._archive.base):
                meta |= {"live": True, "zone": None}
            request = Request(url, meta={**meta, "wanted": _first_bytes()})
            try:
                response = await self._crawler.engine.download_async(request)
            except FetchError:
                if hop:
                    break  # Where it redirects to says nothing about this host.
                raise
            if not (300 <= response.status < 400):
                return response
            task.zone = task.zone or timing.host_zone
            url = resolve(url, header(response, "location"))
        return None


def _first_bytes() -> object:
    size = 0

    def wanted(answer: object, chunk: bytes) -> bool:
        nonlocal size
        size += len(chunk)
        return size < _MAX_BYTES

    return wanted
