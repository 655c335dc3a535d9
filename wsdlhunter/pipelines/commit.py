"""Write, last step: commit a visit. Its services come back through the same chain."""

from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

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


class WriteChain(ItemPipelineManager):
    """Makes the last commit before any pipeline closes, so that each sees the last services."""

    async def close_spider_async(self) -> None:
        assert self.crawler is not None
        await spider_of(self.crawler).run.flush()
        await super().close_spider_async()
