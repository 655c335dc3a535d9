"""Write, last step: commit a visit. Its services come back through the same chain."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.items import Visit


class Committed(DropItem):
    """A visit has reached the catalog. Feeds and later pipelines are for services."""


class CommitPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._run = spider_of(crawler).run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Visit):
            return item
        self._run.deliver(item)
        raise Committed("committed")
