"""Let `scrapy shell`, `fetch` and `view` get a page with the guard and credentials, but no run."""

import argparse
import logging

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, UsageError
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import BaseSettings, Settings, default_settings

from wsdlhunter.commands.launch import quieten
from wsdlhunter.config import Config
from wsdlhunter.crawl.requirements import keep_handler
from wsdlhunter.errors import UserError
from wsdlhunter.net.client import Client, HttpRequest
from wsdlhunter.net.failures import FetchError
from wsdlhunter.net.proxies import proxy_for
from wsdlhunter.text import printable
from wsdlhunter.urls import resolve, without_password

logger = logging.getLogger("wsdlhunter")

_HANDLER = f"{__name__}.SinglePageHandler"
_MIDDLEWARES = ("defaultheaders", "useragent", "redirect")


class WithoutRun:
    """A mixin, since Scrapy would list a subclass of its own base as a command."""

    settings: Settings | None

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        _leave_out_the_run(self.settings)
        super().process_options(args, opts)  # type: ignore[misc]
        quieten(self.settings)
        try:
            keep_handler(self.settings, _HANDLER)
        except UserError as error:
            raise UsageError(str(error), print_help=False) from None


def _leave_out_the_run(settings: BaseSettings) -> None:
    """Put Scrapy's own components in place of those that need a catalog."""
    changes = {
        "SCHEDULER": default_settings.SCHEDULER,
        "ITEM_PROCESSOR": default_settings.ITEM_PROCESSOR,
        "DOWNLOADER_MIDDLEWARES_BASE": {
            path: order
            for path, order in default_settings.DOWNLOADER_MIDDLEWARES_BASE.items()
            if path.split(".")[2] in _MIDDLEWARES
        },
        "DOWNLOAD_HANDLERS": settings.getdict("DOWNLOAD_HANDLERS")
        | dict.fromkeys(("http", "https"), _HANDLER),
        "SPIDER_MIDDLEWARES_BASE": {"scrapy.spidermiddlewares.referer.RefererMiddleware": 700},
        "ITEM_PIPELINES_BASE": {},
        "EXTENSIONS_BASE": {},
    }
    for name, value in changes.items():
        del settings[name]  # Setting a dict would only add to it.
        settings.set(name, value, "project")


class SinglePageHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        verify = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        cookies = settings.getbool("COOKIES_ENABLED")
        self._client = Client(Config.load(settings.get), cookies=cookies, verify=verify)

    async def download_request(self, request: Request) -> Response:
        settings, url = self.crawler.settings, resolve("", request.url) or request.url
        if "zone" not in request.meta:  # A redirect inherits the class of the URL that was typed.
            self._client.learn_password(request.url)
        sent = [
            (name.decode(), b", ".join(each).decode()) for name, each in request.headers.items()
        ]
        http_request = HttpRequest(url, request.method, sent)
        http_request.body, http_request.proxy, http_request.zone = (
            request.body,
            proxy_for(url),
            request.meta.get("zone"),
        )
        http_request.timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        http_request.max_bytes = settings.getint("DOWNLOAD_MAXSIZE")
        try:
            answer = await self._client.fetch(http_request)
        except FetchError as error:
            logger.error("Could not fetch %s: %s.", without_password(url), printable(str(error)))
            raise IgnoreRequest from None
        request.meta["zone"], headers = http_request.zone, Headers(answer.headers)
        kind = responsetypes.from_args(headers=headers, url=url, body=answer.body)
        return kind(url, answer.status, headers, answer.body, protocol=answer.protocol)

    async def close(self) -> None:
        await self._client.close()
