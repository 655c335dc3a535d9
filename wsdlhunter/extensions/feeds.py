"""Feeds in which crawled text stays text, and whose failure fails the run."""

import logging
from io import RawIOBase
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import FileFeedStorage, StdoutFeedStorage

from wsdlhunter.errors import UserError
from wsdlhunter.text import cell, printable

FAILED_COUNT = "feedexport/failed_count"


class TextCsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        value = super().serialize_field(field, name, value)
        return cell(printable(value)) if isinstance(value, str) else value


class TextXmlExporter(XmlItemExporter):
    """No XML parser takes a control character."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        value = super().serialize_field(field, name, value)
        if isinstance(value, list):
            return [printable(each) if isinstance(each, str) else each for each in value]
        return printable(value) if isinstance(value, str) else value


class _Checked(RawIOBase):
    """Writes through, so that a full disk shows while the run can still be marked as failed."""

    def __init__(self, storage: FileFeedStorage | StdoutFeedStorage, uri: str, crawler: Crawler):
        self._storage, self._uri, self._crawler = storage, uri, crawler
        self._file: IO[bytes] | None = None
        self._has_failed = False

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        try:
            if not self._has_failed:
                self._file = self._file or self._storage.open(self._crawler.spider)  # type: ignore[arg-type]
                self._file.write(data)
                self._file.flush()
        except OSError as error:
            self._fail(error)
        return len(data)

    def finish(self) -> None:
        self.write(b"")  # An empty feed is a file too.
        try:
            if self._file:
                self._storage.store(self._file)
        except OSError as error:
            self._fail(error)

    def _fail(self, error: OSError) -> None:
        if self._has_failed:
            return
        self._has_failed = True
        self._crawler.stats.inc_value(FAILED_COUNT)
        logging.getLogger("scrapy.extensions.feedexport").addFilter(
            lambda record: not record.getMessage().endswith(self._uri)  # It would say "Stored".
        )
        cause = (
            f"The feed {self._uri} could not be written ({error.strerror}), and is incomplete. "
            "`wsdlhunter export services FILE` gives the whole. Make room, or give -o another file."
        )
        if (run := getattr(self._crawler.spider, "run", None)) and run.summary is None:
            run.fail(UserError(cause))
        else:
            logging.getLogger("wsdlhunter").error("%s", cause)


class CheckedStorage:
    """Scrapy's own logs a traceback for each item that it cannot write, and goes on."""

    def __init__(self, file: _Checked) -> None:
        self._file = file

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: Any = None) -> Self:
        kind = StdoutFeedStorage if uri.startswith("stdout:") else FileFeedStorage
        return cls(_Checked(kind(uri, feed_options=feed_options), uri, crawler))

    def open(self, spider: Spider) -> _Checked:
        return self._file

    def store(self, file: object) -> None:
        self._file.finish()
