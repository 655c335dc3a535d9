"""A CSV feed whose cells a spreadsheet will not run."""

from typing import Any

from scrapy.exporters import CsvItemExporter

from wsdlhunter.text import cell


class TextCsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        value = super().serialize_field(field, name, value)
        return cell(value) if isinstance(value, str) else value
