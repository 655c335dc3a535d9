"""Filter: keep the links that are new, within the limits, and in the spider's scope."""

from collections.abc import AsyncIterator
from itertools import count
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator

from wsdlhunter.crawl.callbacks import link_or_refusal
from wsdlhunter.crawl.requests import as_link, may_leave_site
from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.errors import UserError
from wsdlhunter.items import DEPTH, IMPORT, WSDL, Cut, Gap, Link, Outcome, Seed, Task
from wsdlhunter.scope.gaps import is_sibling
from wsdlhunter.scope.traps import trap
from wsdlhunter.spidermiddlewares.visit import key_of
from wsdlhunter.urls import site_of


class LinkFilterMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._spider, self._stats = spider_of(crawler), crawler.stats
        self._max_length = crawler.settings.getint("URLLENGTH_LIMIT")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        task: Task | None = response.meta.get("task")
        kept, requests, refusal = 0, count(), None
        async for output in result:
            if task and isinstance(output, Request):
                output = link_or_refusal(self._spider, output, task, next(requests), response)
                refusal = output if isinstance(output, Outcome) else refusal
            if task is None or not isinstance(output, Link):
                yield output
            elif self._is_seen(output, task):
                continue
            elif rule := self._rule_against(output, task):
                self._stats.inc_value(f"filter/{rule}")
                if rule == "off-site" and is_sibling(output.url, task.url, task.zone):
                    yield Gap("out-of-scope", output.url, "out-of-scope")
                if output.redirect:
                    yield Outcome(rule, f"it redirects to {output.url}", failed=task.depth == 0)
            elif limit := self._limit(output, task, self._most(response) - kept):
                yield Cut(limit, output.url)
                if output.redirect:
                    yield Outcome("trap", f"it redirects to a URL beyond {limit}", failed=True)
            else:
                kept += 1
                yield output
        if refusal:
            yield refusal  # Last, so that no other outcome hides it.

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """The requests of `start()` become seeds. Scrapy calls this before the run opens."""
        spider, items = self._spider, []
        seeds: list[Seed] = []
        try:
            async for output in start:
                if isinstance(output, Request):
                    link = as_link(output, spider, place="")
                    link.key = key_of(link)
                    seeds.append(Seed(len(spider.seeds) + len(seeds) + 1, link, site_of(link.url)))
                else:
                    items.append(output)
            spider.run.add_seeds(seeds)
        except Exception as error:
            if not isinstance(error, UserError):
                spider.logger.exception("start() failed")
            spider.run.failure = f"The spider {spider.name} could not start. {error}"
        return as_async_generator(items)

    def _rule_against(self, link: Link, task: Task) -> str | None:
        rule = self._spider.out_of_scope(link, task)
        return None if rule == "off-site" and may_leave_site(link) else rule

    def _most(self, response: Response) -> int:
        """A callback raises the cap for a document that is nothing but links."""
        return max(self._spider.config.max_links, int(response.meta.get("max_links", 0)))

    def _is_seen(self, link: Link, task: Task) -> bool:
        # A listing or a redirect is only whole if its link is committed together with it.
        if link.redirect or link.again or link.identity or link.kind == WSDL:
            return False
        return self._spider.run.seen.has_link(link.url, task, link.hops)

    def _limit(self, link: Link, task: Task, room: int) -> str | None:
        if link.kind in (WSDL, IMPORT):
            return "URLLENGTH_LIMIT" if 0 < self._max_length < len(link.url) else None
        if room <= 0:
            return "WSDLHUNTER_MAX_LINKS"
        deepest = self._spider.max_depth
        if deepest is not None and task.depth + link.hops > deepest:
            return DEPTH
        return trap(link.url, self._spider.config, self._max_length)
