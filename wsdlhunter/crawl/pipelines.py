"""Write: clean what a visit found, and commit it. Services come back through the same chain."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.items import Visit
from wsdlhunter.text import storable
from wsdlhunter.urls import without_passwords


class Committed(DropItem):
    """A visit has reached the catalog. Feeds and later pipelines are for services."""


class CleanPipeline:
    """Crawled text can hold what no database takes, such as NUL, and passwords in URLs."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, Visit):
            for finding in item.findings:
                adapter = ItemAdapter(finding)
                for name, value in adapter.items():
                    if value:
                        adapter[name] = _clean(value)
            for link in item.links:
                link.context = _clean(link.context)
            item.outcome.detail = _clean(item.outcome.detail)
        return item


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


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        return without_passwords(storable(value))
    if isinstance(value, list):
        return [_clean(each) for each in value]
    if isinstance(value, dict):
        return {_clean(key): _clean(each) for key, each in value.items()}
    return value
