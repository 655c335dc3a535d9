"""Blocking downloads for commands, with the guard, limits and cookies of a crawl."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from wsdlhunter.config import Config
from wsdlhunter.items import Zone
from wsdlhunter.net.client import Client, HttpRequest, HttpResponse
from wsdlhunter.net.failures import FetchError, failure
from wsdlhunter.net.proxies import NAMES_ONLY, proxy_for
from wsdlhunter.urls import resolve

logger = logging.getLogger("wsdlhunter")

_REDIRECTS = 20
_ATTEMPTS = 3
_TRANSIENT = (502, 503, 504)


@dataclass(slots=True)
class Fetched:
    url: str  # After redirects.
    response: HttpResponse
    zone: Zone | None


class Fetcher:
    def __init__(self, client: Client, runner: asyncio.Runner) -> None:
        self._client, self._runner = client, runner
        self._warned_of_proxy = False

    def get(self, url: str, zone: Zone | None = None) -> Fetched:
        """Fetch `url`. Pass the zone of the document that named it; a typed URL has none."""
        if zone is None:
            self._client.learn_password(url)
        return self._runner.run(self._follow(url, zone))

    async def _follow(self, url: str, zone: Zone | None) -> Fetched:
        target = resolve("", url)
        for _ in range(_REDIRECTS):
            if target is None:
                raise failure("bad-url", "the address is not an http or https URL")
            request = HttpRequest(target, zone=zone, proxy=proxy_for(target))
            if request.proxy and not self._warned_of_proxy:
                self._warned_of_proxy = True
                logger.warning(NAMES_ONLY)
            response = await self._insist(request)
            zone, location = request.zone, response.header(b"location")
            if not (300 <= response.status < 400 and location):
                return Fetched(target, response, zone)
            target = resolve(target, location)
        raise failure("redirect-loop", f"more than {_REDIRECTS} redirects")

    async def _insist(self, request: HttpRequest) -> HttpResponse:
        for attempt in range(1, _ATTEMPTS):
            try:
                response = await self._client.fetch(request)
                if response.status not in _TRANSIENT or response.header(b"retry-after"):
                    return response
            except FetchError as error:
                # Someone is waiting at the terminal; one timeout is long enough.
                if not error.outcome.transient or error.outcome.reason == "timeout":
                    raise
            await asyncio.sleep(0.2 * attempt)
        return await self._client.fetch(request)


@contextmanager
def fetcher(config: Config) -> Iterator[Fetcher]:
    client = Client(config)
    with asyncio.Runner() as runner:
        try:
            yield Fetcher(client, runner)
        finally:
            runner.run(client.close())
