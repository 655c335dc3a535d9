"""One HTTP exchange, within the guard and the limits. Redirects and retries are the caller's."""

import asyncio
import ssl
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import aiohttp
from yarl import URL

from wsdlhunter.config import Config
from wsdlhunter.defaults import MAX_BYTES, TIMEOUT, USER_AGENT
from wsdlhunter.items import Zone
from wsdlhunter.net.body import Body, too_large
from wsdlhunter.net.credentials import Keyring
from wsdlhunter.net.failures import FetchError, explain
from wsdlhunter.net.resolver import Directory, GuardedResolver
from wsdlhunter.scope.guard import Guard, address_in, is_localhost, zone_of


@dataclass(slots=True)
class Answer:
    status: int
    headers: list[tuple[bytes, bytes]]
    protocol: str
    body: bytes = b""
    stopped: bool = False  # The caller did not want the rest of the body.

    def header(self, name: bytes) -> str:
        values = (value for key, value in self.headers if key.lower() == name)
        return next(values, b"").decode(errors="surrogateescape")


@dataclass(slots=True)
class Ask:
    """A request. The client fills in the last three fields, also when it fails."""

    url: str
    method: str = "GET"
    headers: list[tuple[str, str]] = field(default_factory=list)
    body: bytes = b""
    proxy: str | None = None
    proxy_authorization: str | None = None
    timeout: float = TIMEOUT
    max_bytes: int = MAX_BYTES
    # Called with no bytes when the headers are in, then with each chunk; False stops the download.
    wanted: Callable[[Answer, bytes], bool] | None = None
    zone: Zone | None = None  # Of the start URL; None for a start URL itself.
    host_zone: Zone | None = None
    sent_at: float | None = None


_current: ContextVar[Ask] = ContextVar("ask")


class _Connector(aiohttp.TCPConnector):
    async def connect(self, req: aiohttp.ClientRequest, traces: Any, timeout: Any) -> Any:
        connection = await super().connect(req, traces, timeout)
        # Pace counts from here: a slow handshake must not shorten the gap that the server sees.
        _current.get().sent_at = time.monotonic()
        return connection


class Client:
    def __init__(
        self,
        config: Config,
        cookies: bool = True,
        verify: bool = False,
        bind: tuple[str, int] | None = None,
    ) -> None:
        self.directory = Directory(Guard(config.fence))
        self._config, self._cookies, self._verify, self._bind = config, cookies, verify, bind
        self._keyring = Keyring([])
        self._jar: aiohttp.abc.AbstractCookieJar | None = None
        self._tls: ssl.SSLContext | None = None
        # A pool per zone, so that no URL reuses a connection that its own zone may not open.
        self._sessions: dict[Zone | None, aiohttp.ClientSession] = {}

    def has_credentials(self, url: str) -> bool:
        """Has the user given credentials for this URL's host and port?"""
        login = self._keyring.find_url(url)
        return login is not None and login.has_secrets

    def learn_password(self, raw_url: str) -> None:
        """Use the `user:password@` of an address that the user typed, for its host alone."""
        self._keyring.learn(raw_url)

    async def fetch(self, ask: Ask) -> Answer:
        host = ask.url
        _current.set(ask)
        try:
            url = URL(ask.url, encoded=True)
            host = (url.raw_host or "").rstrip(".")
            async with asyncio.timeout(ask.timeout or None):
                await self._check(ask, host, url.port or 0)
                ask.sent_at = time.monotonic()
                return await self._exchange(ask, url)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise explain(error, host) from None

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()
        self.directory.close()

    async def _check(self, ask: Ask, host: str, port: int) -> None:
        if ask.proxy:
            proxy = URL(ask.proxy)
            place = proxy.raw_host or "", proxy.port or 0
            await self.directory.allowed(*place, await self.directory.zone(*place))
        if ask.proxy and not (address_in(host) or is_localhost(host)):
            # The proxy looks the name up, so the name is all that can be checked.
            if refusal := self.directory.guard.check_name(host, port):
                raise FetchError(refusal)
            ask.zone = ask.zone or "public"
            return
        ask.zone = ask.zone or await self.directory.zone(host, port)
        ask.host_zone = zone_of((await self.directory.allowed(host, port, ask.zone))[0])

    async def _exchange(self, ask: Ask, url: URL) -> Answer:
        headers, proxy_headers = ask.headers, None
        if ask.proxy_authorization:
            pair = ("Proxy-Authorization", ask.proxy_authorization)
            # Inside a tunnel the header would reach the site instead of the proxy.
            headers, proxy_headers = (
                (headers, [pair]) if url.scheme == "https" else ([*headers, pair], None)
            )
        async with self._session(None if ask.proxy else ask.zone).request(
            ask.method,
            url,
            data=ask.body or None,
            headers=headers,
            allow_redirects=False,
            proxy=ask.proxy,
            proxy_headers=proxy_headers,
            ssl=self._context() if url.scheme == "https" else False,
        ) as response:
            return await _read(ask, response)

    def _session(self, zone: Zone | None) -> aiohttp.ClientSession:
        if self._jar is None:
            jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
            self._jar = jar if self._cookies else aiohttp.DummyCookieJar()
        if zone not in self._sessions:
            self._sessions[zone] = aiohttp.ClientSession(
                connector=_Connector(
                    resolver=GuardedResolver(self.directory, zone),
                    use_dns_cache=False,
                    limit=0,
                    local_addr=self._bind,
                ),
                cookie_jar=self._jar,
                auto_decompress=False,
                headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip, deflate"},
                timeout=aiohttp.ClientTimeout(sock_connect=self._config.connect_timeout or None),
                max_line_size=65536,
                max_field_size=65536,
            )
        return self._sessions[zone]

    def _context(self) -> ssl.SSLContext | bool:
        if self._verify and self._tls is None:
            self._tls = ssl.create_default_context()
        return self._tls or False


async def _read(ask: Ask, response: aiohttp.ClientResponse) -> Answer:
    version = response.version or aiohttp.HttpVersion11
    answer = Answer(
        response.status,
        # The body is handed on decoded, so these would no longer be true of it.
        [
            (name, value)
            for name, value in response.raw_headers
            if name.lower() not in (b"content-encoding", b"transfer-encoding")
        ],
        f"HTTP/{version.major}.{version.minor}",
    )
    body = Body(response.headers.get("Content-Encoding", ""), ask.max_bytes)
    answer.stopped = ask.wanted is not None and not ask.wanted(answer, b"")
    if not answer.stopped:
        if 0 < ask.max_bytes < (response.content_length or 0):
            raise too_large(ask.max_bytes)
        async for chunk in response.content.iter_any():
            decoded = body.add(chunk)
            if decoded and ask.wanted is not None and not ask.wanted(answer, decoded):
                answer.stopped = True
                break
    answer.body = body.value(whole=not answer.stopped)
    return answer
