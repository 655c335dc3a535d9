"""Scrapy's scheduler, backed by the frontier in the catalog."""

import asyncio
import secrets
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from wsdlhunter.crawl.callbacks import make_request
from wsdlhunter.crawl.requests import UnstorableRequest, as_link
from wsdlhunter.crawl.requirements import require_handler
from wsdlhunter.crawl.spider import HunterSpider, spider_of
from wsdlhunter.errors import UserError
from wsdlhunter.frontier import engine
from wsdlhunter.items import Outcome
from wsdlhunter.spidermiddlewares.visit import make_visit


class FrontierScheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider: HunterSpider = spider_of(crawler)
        self._run = self._spider.run
        self._run.stranded = self._end_stranded
        self._stopping: asyncio.Task[None] | None = None
        self._resumed: dict[int, Request] = {}
        crawler.signals.connect(self._idle, signals.spider_idle)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> Deferred[None]:
        return deferred_from_coro(self._open())

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._run.close(self._spider.judge))

    def has_pending_requests(self) -> bool:
        return not (self._run.failure or self._run.drained)

    def enqueue_request(self, request: Request) -> bool:
        """Take a request that a middleware handed back, or one that came of no callback."""
        task = request.meta.get("task")
        if task is not None and task.id in self._run.started:
            self._resumed[task.id] = request
            self._run.put_back(task)
            return True
        try:
            self._run.add(as_link(request, self._spider, secrets.token_hex(8)))
        except UnstorableRequest as refusal:
            self._spider.logger.error("%s", refusal)
            return False
        return True

    def next_request(self) -> Request | None:
        # Scrapy ignores a stop that comes before its engine runs, as while the catalog opens.
        if (self._run.must_stop or not self._crawler.crawling) and not self._stopping:
            self._stopping = asyncio.create_task(self._crawler.engine.stop_async())
        if self._run.failure or self._stopping:
            return None
        while task := self._run.take():
            try:
                request = self._resumed.pop(task.id, None)
                if request is None or request.meta["task"] is not task:  # It was leased anew.
                    request = make_request(self._spider, task)
            except ValueError:
                outcome = Outcome("bad-url", "the URL is malformed", failed=True)
                self._run.deliver(make_visit(self._spider, task, [outcome]))
                continue
            request.meta["timing"] = self._run.timings[task.id]
            self._crawler.stats.inc_value("scheduler/dequeued")
            return request
        return None

    async def _open(self) -> None:
        engine.shorten_request_path(self._crawler)
        try:
            require_handler(self._crawler.settings)  # Add-ons have had their say only now.
            if not self._run.failure:
                await self._run.open()
        except UserError as error:
            # Scrapy winds down cleanly only from a spider that it has finished opening.
            self._run.failure = str(error)

    def _end_stranded(self) -> None:
        """Scrapy never acknowledges a request, so one that some component dropped is found here."""
        if engine.is_idle(self._crawler):
            outcome = Outcome("dropped", "a middleware or pipeline dropped it", failed=True)
            for task in list(self._run.started.values()):
                self._run.seen.clear()
                self._run.deliver(make_visit(self._spider, task, [outcome]))

    def _idle(self) -> None:
        if self._run.failure:
            raise CloseSpider("failed")
