"""Write, first step: make what a visit found fit to be stored."""

from typing import Any

from itemadapter import ItemAdapter

from wsdlhunter.extract.values import row_url
from wsdlhunter.items import Listing, Visit
from wsdlhunter.text import storable
from wsdlhunter.urls import url_key, without_passwords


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
            _tell_listings_apart(item)
        return item


def _tell_listings_apart(visit: Visit) -> None:
    """A listing is stored by its URL, so of several with their page's only one would be kept."""
    listings = [each for each in visit.findings if isinstance(each, Listing)]
    if len(listings) < 2:
        return
    page = url_key(visit.task.url)
    rows = [each for each in listings if url_key(each.url) == page]
    if len({(each.name, each.wsdl_url) for each in rows}) > 1:
        for each in rows:
            each.url = row_url(each.url, each.name, each.wsdl_url or "")


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        return without_passwords(storable(value))
    if isinstance(value, list):
        return [_clean(each) for each in value]
    if isinstance(value, dict):
        return {_clean(key): _clean(each) for key, each in value.items()}
    return value
