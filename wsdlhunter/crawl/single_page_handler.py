"""The download handler of `scrapy shell`, `fetch` and `view`, which have no run."""

import logging

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from wsdlhunter.config import Config
from wsdlhunter.net.client import Client, HttpRequest
from wsdlhunter.net.failures import FetchError
from wsdlhunter.net.proxies import proxy_for
from wsdlhunter.text import printable
from wsdlhunter.urls import resolve, without_password

logger = logging.getLogger("wsdlhunter")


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
