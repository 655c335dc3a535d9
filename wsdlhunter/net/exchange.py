"""A request, its answer, and the pool of connections that carries them."""

import asyncio
import ssl
import time
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import aiohttp
from aiohttp.abc import AbstractCookieJar, AbstractResolver
from yarl import URL

from wsdlhunter.compression import Damaged, Inflater, inflate, is_gzip
from wsdlhunter.config import MAX_BYTES, TIMEOUT, USER_AGENT
from wsdlhunter.items import Zone
from wsdlhunter.net.failures import FetchError, failure
from wsdlhunter.wsdl.xml.sniff import sniff

_NEVER_ASKED_FOR = ("zstd", "compress")
_ENOUGH_TO_SNIFF = 64 * 1024


@dataclass(slots=True)
class HttpResponse:
    status: int
    headers: list[tuple[bytes, bytes]] = field(repr=False)
    protocol: str
    body: bytes = b""
    stopped: bool = False  # The caller did not want the rest of the body.
    tls: str = ""  # What is amiss with the connection, such as an expired certificate.
    refusal: str = ""  # With a 401 or 403: what became of the host's credentials.

    def header(self, name: bytes) -> str:
        values = (value for key, value in self.headers if key.lower() == name)
        return next(values, b"").decode(errors="surrogateescape")


@dataclass(slots=True)
class HttpRequest:
    """A request. The client fills in the fields from `zone` on, also when it fails."""

    url: str
    method: str = "GET"
    headers: list[tuple[str, str]] = field(default_factory=list, repr=False)
    body: bytes = b""
    proxy: str | None = field(default=None, repr=False)
    proxy_authorization: str | None = field(default=None, repr=False)
    timeout: float = TIMEOUT
    max_bytes: int = MAX_BYTES
    # Called with no bytes when the headers are in, then with each chunk; False stops the download.
    wanted: Callable[[HttpResponse, bytes], bool] | None = None
    # Called with the size that the body is known to reach. Reading waits for what it returns.
    reserve: Callable[[int], Awaitable[None] | None] | None = None
    zone: Zone | None = None  # Of the start URL; None for a start URL itself.
    host_zone: Zone | None = None
    sent_at: float | None = None
    secured: ssl.SSLObject | None = None
    deadline: asyncio.Timeout | None = None
    paused: float = 0.0  # Seconds that reading has waited.


_current: ContextVar[HttpRequest] = ContextVar("ask")


class _Connector(aiohttp.TCPConnector):
    async def connect(self, req: aiohttp.ClientRequest, traces: Any, timeout: Any) -> Any:
        connection = await super().connect(req, traces, timeout)
        request = _current.get()
        # Pace counts from here: a slow handshake must not shorten the gap that the server sees.
        request.sent_at = time.monotonic()
        if req.is_ssl() and connection.transport:
            request.secured = connection.transport.get_extra_info("ssl_object")
        return connection


class Pool:
    def __init__(
        self,
        resolver: AbstractResolver,
        jar: AbstractCookieJar,
        connect_timeout: float,
        bind: tuple[str, int] | None,
    ) -> None:
        self._session = aiohttp.ClientSession(
            connector=_Connector(resolver=resolver, use_dns_cache=False, limit=0, local_addr=bind),
            cookie_jar=jar,
            auto_decompress=False,
            headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip, deflate"},
            timeout=aiohttp.ClientTimeout(sock_connect=connect_timeout or None),
            max_line_size=65536,
            max_field_size=65536,
        )

    async def send(
        self,
        request: HttpRequest,
        url: URL,
        context: ssl.SSLContext | None,
        secrets: Mapping[str, str] | None = None,
        keep_alive: bool = False,
    ) -> HttpResponse:
        """With `keep_alive` a 401 is read to its end, so that its connection can be used again."""
        headers, proxy_headers = request.headers, None
        if secrets:
            replaced = {name.lower() for name in secrets}
            headers = [*(h for h in headers if h[0].lower() not in replaced), *secrets.items()]
        if request.proxy_authorization:
            pair = ("Proxy-Authorization", request.proxy_authorization)
            # Inside a tunnel the header would reach the site instead of the proxy.
            headers, proxy_headers = (headers, [pair]) if context else ([*headers, pair], None)
        _current.set(request)
        async with self._session.request(
            request.method,
            url,
            data=request.body or None,
            headers=headers,
            allow_redirects=False,
            proxy=request.proxy,
            proxy_headers=proxy_headers,
            ssl=context or True,
        ) as raw:
            wanted = None if keep_alive and raw.status == 401 else request.wanted
            return await _read(raw, request, wanted)

    async def close(self) -> None:
        await self._session.close()


async def _read(
    raw: aiohttp.ClientResponse,
    request: HttpRequest,
    wanted: Callable[[HttpResponse, bytes], bool] | None,
) -> HttpResponse:
    version, limit = raw.version or aiohttp.HttpVersion11, request.max_bytes
    encoding = ",".join(raw.headers.getall("Content-Encoding", ()))
    # The body is handed on decoded, so these would no longer be true of it.
    undone = (b"transfer-encoding", b"" if encoding in _NEVER_ASKED_FOR else b"content-encoding")
    response = HttpResponse(
        raw.status,
        [(name, value) for name, value in raw.raw_headers if name.lower() not in undone],
        f"HTTP/{version.major}.{version.minor}",
    )
    body = _Body(encoding, limit)
    response.stopped = wanted is not None and not wanted(response, b"")
    if not response.stopped:
        if 0 < limit < (raw.content_length or 0) and raw.method != "HEAD":
            raise _too_large(limit)
        size = 0
        async for chunk in raw.content.iter_any():
            decoded = body.add(chunk)
            if decoded and wanted is not None and not wanted(response, decoded):
                response.stopped = True
                break
            size += len(decoded)
            if request.reserve and (room := request.reserve(max(size, raw.content_length or 0))):
                await _pause(request, room)
    response.body = body.value(whole=not response.stopped)
    return response


async def _pause(request: HttpRequest, room: Awaitable[None]) -> None:
    """The wait is not the server's doing, so its clock is stopped meanwhile."""
    deadline, began = request.deadline, time.monotonic()
    due = deadline.when() if deadline and not deadline.expired() else None
    if deadline and due:
        deadline.reschedule(None)
    await room
    waited = time.monotonic() - began
    request.paused += waited
    if deadline and due:
        deadline.reschedule(due + waited)


class _Body:
    def __init__(self, encoding: str, limit: int) -> None:
        self._inflater, self._limit = Inflater(encoding, limit), limit
        self._chunks: list[bytes] = []
        self._received = 0

    def add(self, chunk: bytes) -> bytes:
        """Take bytes off the wire, and return them decoded."""
        self._received += len(chunk)  # They can go on for ever and inflate to nothing.
        try:
            chunk = self._inflater.add(chunk)
        except Damaged:
            raise failure("bad-http", "the compressed body is damaged") from None
        if 0 < self._limit < self._received or self._inflater.over_limit:
            raise _too_large(self._limit)
        self._chunks.append(chunk)
        return chunk

    def value(self, whole: bool) -> bytes:
        if whole and self._inflater.unfinished:
            raise failure("cut-off", "the compressed body ended early", transient=True)
        body = b"".join(self._chunks)
        # A WSDL or schema in gzip that no header owns up to: a `.gz` file, or one packed twice.
        if whole and is_gzip(body) and sniff(inflate(body, _ENOUGH_TO_SNIFF)):
            return _Body("gzip", self._limit).add(body)
        return body


def _too_large(limit: int) -> FetchError:
    return failure("too-large", f"the body is over DOWNLOAD_MAXSIZE ({limit:,} bytes)")
