"""Fold all that a callback yields into one visit, which the catalog commits whole."""

import logging
from collections.abc import AsyncIterator, Iterable
from dataclasses import fields, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Self, get_args

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from twisted.python.failure import Failure

from wsdlhunter.crawl.requests import REQUEST
from wsdlhunter.errors import UserError
from wsdlhunter.items import DEPTH, Capture, Cut, Gap, Link, Outcome, Output, Task, Visit
from wsdlhunter.scope.guard import address_in, zone_of
from wsdlhunter.urls import host_of, text_key, url_key

if TYPE_CHECKING:
    from wsdlhunter.crawl.spider import HunterSpider

logger = logging.getLogger(__name__)

_OUTPUTS = frozenset(get_args(Output))


def key_of(link: Link) -> int:
    return text_key(link.identity) if link.identity else url_key(link.url)


def make_visit(
    spider: "HunterSpider", task: Task, outputs: Iterable[Output], at: datetime | None = None
) -> Visit:
    visit = Visit(task, at or datetime.now(UTC))
    gaps: list[Gap] = []
    for output in outputs:
        if type(output) not in _OUTPUTS:
            output = _as_ours(output)
        match output:
            case Link():
                output.key = key_of(output)
                visit.links.append(output)
            case Outcome():
                visit.outcome = output
            case Capture():
                visit.capture = output
            case Cut():
                visit.cuts[output.limit] = visit.cuts.get(output.limit, 0) + 1
                gaps.append(Gap("limit", output.url or task.url, output.limit))
                if output.limit == DEPTH and output.url:
                    visit.too_deep.append(url_key(output.url))
            case Gap():
                gaps.append(output)
            case _:
                visit.findings.append(output)
    if spider.will_retry(task, visit.outcome):
        # What a failed attempt led to is left for the last one to say.
        wait = spider.run.pace.retry_wait(task, spider.run.timings[task.id])
        return Visit(task, visit.fetched_at, visit.outcome, retry_in=wait)
    # Of a page's links to one URL the frontier keeps the first, and a callback must not be lost.
    visit.links.sort(key=lambda link: REQUEST not in (link.context or ()))
    for link in visit.links:
        if not link.identity:
            spider.run.seen.add_link(link, task)
    for gap in gaps:  # A menu repeats its links on every page.
        if not spider.run.seen.has(name := f"{task.seed} {gap}", None):
            spider.run.seen.add(name, None)
            visit.findings.append(gap)
    return visit


def _as_ours(output: Any) -> Any:
    """The process that writes the catalog cannot import a spider's own subclass."""
    ours = next(each for each in type(output).__mro__ if each in _OUTPUTS)
    return ours(**{each.name: getattr(output, each.name) for each in fields(ours)})


def _with_notes(outcome: Outcome, meta: dict[str, Any]) -> Outcome:
    """Add what the client had to say of the host's credentials, or else of its TLS."""
    if refusal := meta.get("refusal"):
        return replace(outcome, detail=": ".join(filter(None, (outcome.detail, refusal))))
    tls = meta.get("tls")
    return replace(outcome, detail=tls) if tls and not outcome.detail else outcome


class VisitMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider: Any = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        task: Task | None = response.meta.get("task")
        if task and task.zone is None:
            # A cache or a middleware answered. Its links must not count as start URLs.
            address = address_in(host_of(task.url))
            task.zone = zone_of(address) if address else "public"
        outputs: list[Output] = []
        try:
            async for output in result:
                if task and isinstance(output, Output):
                    outputs.append(output)
                else:
                    yield output  # A user's own item.
        except Exception as error:
            if task is None or isinstance(error, CloseSpider):
                raise
            # Half of a page's links must not pass for all of them.
            outputs = [self._report(error, response)]
        if task:
            visit = make_visit(self._spider, task, outputs, response.meta.get("captured_at"))
            visit.outcome = _with_notes(visit.outcome, response.meta)
            yield visit

    def _report(self, error: Exception, response: Response) -> Outcome:
        trace = None if isinstance(error, UserError) else error
        logger.error("Could not read %s: %s", response.url, error, exc_info=trace)
        self._crawler.stats.inc_value("spider_exceptions/count")
        self._crawler.signals.send_catch_log(
            signals.spider_error, failure=Failure(error), response=response, spider=self._spider
        )
        return Outcome("spider-error", f"{type(error).__name__}: {error}", failed=True)
