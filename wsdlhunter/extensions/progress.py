"""The quiet log: an opening line, a progress line now and then, and a closing summary."""

import logging
import time
from typing import Self
from urllib.request import getproxies

from scrapy import signals
from scrapy.crawler import Crawler

from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.extensions.summary import closing_lines, gap_lines
from wsdlhunter.frontier.run import PROGRESS
from wsdlhunter.net.proxies import NAMES_ONLY
from wsdlhunter.text import counted, printable

logger = logging.getLogger("wsdlhunter")

_FIRST_LINE_SECONDS = 10.0


class Report:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._spider = crawler, spider_of(crawler)
        self._interval = crawler.settings.getfloat("LOGSTATS_INTERVAL")
        self._next_line = time.monotonic() + min(self._interval, _FIRST_LINE_SECONDS)
        self._start: tuple[float, int] | None = None
        self._warned_of_feed = False
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._progress, PROGRESS)
        crawler.signals.connect(self._count, signals.spider_closed)
        crawler.signals.connect(self._close, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _opened(self) -> None:
        if not (joined := self._spider.run.joined):
            return
        verb = "Resuming" if joined.resumed else "Starting"
        logger.info("%s run %d of %s in %s", verb, joined.run_id, self._spider.name, joined.catalog)
        if joined.resumed:
            self._warn_of_feed()
        proxied = getproxies().keys() & {"http", "https"} and self._spider.origin != "sample"
        if proxied and self._crawler.settings.getbool("HTTPPROXY_ENABLED"):
            logger.warning(NAMES_ONLY)

    def _progress(self, queues: dict[str, int], workers: int) -> None:
        now, ended = time.monotonic(), queues["done"] + queues["error"]
        self._start = self._start or (now, ended)
        if workers > 1:
            self._warn_of_feed()
        if not self._interval or now < self._next_line:
            return
        self._next_line = now + self._interval
        left = queues["waiting"] + queues["processing"]
        rate = (ended - self._start[1]) / max(1e-3, now - self._start[0])
        logger.info(
            "%s done, %s, %s to go, %s; %.1f a second, %s",
            counted(queues["done"], "URL"),
            counted(queues["error"], "error"),
            f"{left:,}",
            counted(self._crawler.stats.get_value("item_scraped_count", 0), "service"),
            rate,
            f"at least {_duration(left / rate)} left" if rate else "time left unknown",
        )

    def _warn_of_feed(self) -> None:
        if self._crawler.settings.getdict("FEEDS") and not self._warned_of_feed:
            self._warned_of_feed = True
            logger.warning(
                "This run is resumed or shared, so the feed holds only the services that this "
                "process sees. `wsdlhunter export` gives the whole."
            )

    def _count(self) -> None:
        if summary := self._spider.run.summary:
            totals = {"services": summary.services, "wsdls": summary.wsdls}
            totals |= {"listings": summary.listings}
            totals |= {f"errors/{reason}": count for reason, count in summary.failures.items()}
            for name, value in totals.items():
                self._crawler.stats.set_value(f"wsdlhunter/{name}", value)

    def _close(self) -> None:
        run = self._spider.run
        unread = gap_lines(run.summary, run.job) if run.summary else []
        if run.failure:
            if unread and run.drained:
                logger.info("%s", "\n  ".join(unread))
            logger.error("%s", printable(run.failure))
        elif run.summary and run.joined:
            extra = self._spider.closing_lines(run.summary) + unread
            lines = closing_lines(run.summary, run.joined, extra)
            logger.info("%s", printable("\n  ".join(lines)))


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
