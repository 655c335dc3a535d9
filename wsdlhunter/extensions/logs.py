"""Keep visits out of the log and the item stats, which are about services."""

import logging
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from scrapy.logformatter import LogFormatter

from wsdlhunter.pipelines.commit import Committed


class QuietFormatter(LogFormatter):
    """Skips building the line for each response and item, unless it would be shown."""

    debugging = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        formatter = cls()
        formatter.debugging = crawler.settings["LOG_LEVEL"] in ("DEBUG", "debug", logging.DEBUG)
        return formatter

    def crawled(self, *arguments: Any) -> Any:
        return super().crawled(*arguments) if self.debugging else None

    def scraped(self, *arguments: Any) -> Any:
        return super().scraped(*arguments) if self.debugging else None

    def dropped(self, item: Any, exception: BaseException, *arguments: Any) -> Any:
        if isinstance(exception, Committed):
            return None
        return super().dropped(item, exception, *arguments)


class ServiceStats(CoreStats):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        stats = super().from_crawler(crawler)
        # Only a user's pipeline drops services, and the signal costs a task for every visit.
        if not crawler.settings.getdict("ITEM_PIPELINES"):
            crawler.signals.disconnect(stats.item_dropped, signals.item_dropped)
        return stats

    def item_dropped(self, item: Any, spider: Spider, exception: BaseException) -> None:
        if not isinstance(exception, Committed):
            super().item_dropped(item, spider, exception)
