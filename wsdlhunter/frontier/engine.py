"""Scrapy's downloader, without the steps that cost time and that nothing here needs."""

from functools import cached_property
from typing import Any

from pydispatch.dispatcher import getAllReceivers
from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.stats import DownloaderStats
from scrapy.utils.defer import deferred_from_coro

_SLOT_SIGNALS = (
    signals.request_reached_downloader,
    signals.request_left_downloader,
    signals.response_downloaded,
)


def has_receivers(crawler: Crawler, *sent: object) -> bool:
    return any(any(getAllReceivers(crawler, signal)) for signal in sent)


class DirectDownloader(Downloader):
    """The scheduler keeps the pace, so Scrapy's slots are used only if a user asks for them."""

    def fetch(self, request: Request) -> Any:  # type: ignore[override]
        if self._uses_slots:
            return super().fetch(request)

        def leave(result: Any) -> Any:
            self.active.remove(request)
            return result

        self.active.add(request)
        download = self.middleware.download_async(self.handlers.download_request_async, request)
        return deferred_from_coro(download).addBoth(leave)

    @cached_property
    def _uses_slots(self) -> bool:
        asked = self.settings.getfloat("DOWNLOAD_DELAY") or self.settings.getdict("DOWNLOAD_SLOTS")
        return bool(asked) or has_receivers(self.crawler, *_SLOT_SIGNALS)


class RequestStats(DownloaderStats):
    """Adds up the size of a request, where the base class writes it out to measure it."""

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        headers = sum(
            len(key) + len(each) + 4
            for key, values in dict.items(request.headers)
            for each in values
        )
        self.stats.inc_value("downloader/request_count")
        self.stats.inc_value(f"downloader/request_method_count/{request.method}")
        self.stats.inc_value(
            "downloader/request_bytes", len(request.url) + headers + len(request.body)
        )
