"""Write, first step: make what a visit found fit to be stored."""

from typing import Any

from itemadapter import ItemAdapter

from wsdlhunter.items import Visit
from wsdlhunter.text import storable
from wsdlhunter.urls import without_passwords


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


def _clean(value: Any) -> Any:
    if isinstance(value, str):
        return without_passwords(storable(value))
    if isinstance(value, list):
        return [_clean(each) for each in value]
    if isinstance(value, dict):
        return {_clean(key): _clean(each) for key, each in value.items()}
    return value
