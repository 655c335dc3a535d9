"""Back off from a server that has stopped answering, without using up its URLs' attempts."""

import logging
import time
from dataclasses import dataclass, field, replace
from typing import Self

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response

from wsdlhunter.crawl.callbacks import make_request
from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.frontier.health import FIRST_PAUSE, OUTAGES, THROTTLED, Health, State, Verdict
from wsdlhunter.frontier.pace import Timing
from wsdlhunter.items import Outcome, Task
from wsdlhunter.net.failures import FetchError
from wsdlhunter.urls import origin_of

logger = logging.getLogger(__name__)

_KEEP_SERVERS = 20_000


@dataclass(slots=True)
class _Server:
    name: str
    health: Health
    trying: int | None = None  # The task that has the one request, while the server is not up.
    undecided: dict[int, Response | FetchError] = field(default_factory=dict)  # By task.


class BackoffMiddleware:
    """A request that is handed back waits in its host's queue for `timing.retry_after`."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._spider = crawler, spider_of(crawler)
        self._servers: LRUCache[str, _Server] = LRUCache(_KEEP_SERVERS)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        retries = settings.getbool("RETRY_ENABLED") and settings.getint("RETRY_TIMES")
        if not (retries and spider_of(crawler).config.host_patience):
            raise NotConfigured
        return cls(crawler)

    async def process_request(self, request: Request) -> Request | Response | None:
        # A rendered page's request has no queue to wait in.
        if (task := request.meta.get("task")) is None or request.meta.get("for_page"):
            return None
        server, now = self._server(task), time.monotonic()
        health, timing = server.health, request.meta["timing"]
        if task.known_good:
            health.knows_good(task.known_good)
            task.known_good = None
        if health.state is not State.UP:
            is_taken = server.trying != task.id and server.trying in self._spider.run.started
            if is_taken or now < health.next_try:
                if health.state is State.GIVEN_UP:
                    raise FetchError(health.given_up(server.name))
                timing.retry_after = FIRST_PAUSE if is_taken else health.next_try - now
                return request
            server.trying = task.id
            if control := health.control(now):
                await self._ask_for(control, server, timing)
                return self._hand_back(request, server)
        elif (failure := server.undecided.pop(task.id, None)) is not None:
            if isinstance(failure, FetchError):
                raise failure
            failure.headers.pop("Retry-After", None)  # It has been obeyed.
            return failure
        timing.begun_at = now
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:
        task: Task | None = request.meta.get("task")
        if task is None or (begun_at := request.meta["timing"].begun_at) is None:
            return response
        server = self._server(task)
        if (failure := self._spider.http_failure(response)) and _is_outage(failure):
            return self._failed(request, server, failure, response) or response
        self._answered(server, begun_at)
        if response.status < 400 and request.method in self._spider.harmless_methods:
            server.health.knows_good(replace(task, known=None) if task.known else task)
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        task: Task | None = request.meta.get("task")
        if task is None or request.meta["timing"].begun_at is None:
            return None
        if isinstance(exception, FetchError) and _is_outage(exception.outcome):
            return self._failed(request, self._server(task), exception.outcome, exception)
        return None

    def _failed(
        self, request: Request, server: _Server, outcome: Outcome, failure: Response | FetchError
    ) -> Request | None:
        task, timing, health = request.meta["task"], request.meta["timing"], server.health
        is_last = not self._spider.will_retry(task, outcome)
        verdict = health.failed(
            task, outcome.reason or "", timing.begun_at, time.monotonic(), is_last
        )
        if outcome.reason == THROTTLED and not timing.retry_after:
            timing.retry_after = health.throttled_for(task)
        if verdict is Verdict.OPEN:
            server.undecided[task.id] = failure
        return None if verdict is Verdict.COUNTS else self._hand_back(request, server)

    def _hand_back(self, request: Request, server: _Server) -> Request:
        if server.health.state in (State.IN_DOUBT, State.DOWN):
            timing = request.meta["timing"]
            timing.retry_after = max(timing.retry_after, server.health.next_try - time.monotonic())
        return request

    async def _ask_for(self, control: Task, server: _Server, timing: Timing) -> None:
        request, begun_at = make_request(self._spider, control), time.monotonic()
        del request.meta["task"]
        request.meta.update(zone=control.zone, timing=timing, wanted=lambda answer, chunk: False)
        failure = None
        if request.method in self._spider.harmless_methods:
            self._crawler.stats.inc_value("backoff/control_count")
            try:
                response = await self._crawler.engine.download_async(request)
                failure = self._spider.http_failure(response)
            except FetchError as error:
                failure = error.outcome
            except IgnoreRequest:
                pass
        health, before = server.health, server.health.state
        if not (failure and _is_outage(failure)):
            health.knows_good(control)
            self._answered(server, begun_at)
            return
        health.control_failed(failure.reason or "", begun_at, time.monotonic())
        server.undecided.clear()
        if health.state is State.GIVEN_UP:
            logger.warning("%s.", health.given_up(server.name).detail)
        elif before is State.IN_DOUBT:
            self._crawler.stats.inc_value("backoff/outage_count")
            logger.warning(
                "%s has stopped answering (%s). Waiting up to %g s for it.",
                *(server.name, health.cause, health.patience),
            )

    def _answered(self, server: _Server, begun_at: float) -> None:
        was_down = server.health.state in (State.DOWN, State.GIVEN_UP)
        server.health.answered(begun_at, time.monotonic())
        if was_down and server.health.state is State.UP:
            logger.info("%s answers again.", server.name)

    def _server(self, task: Task) -> _Server:
        name = self._spider.run.job.queue or origin_of(task.url)
        if (server := self._servers.get(name)) is None:
            server = self._servers[name] = _Server(name, Health(self._spider.config.host_patience))
        return server


def _is_outage(outcome: Outcome) -> bool:
    return outcome.transient and outcome.reason in OUTAGES
