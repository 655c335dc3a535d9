"""A request and its response as WARC records, without credentials or cookies."""

import re
from dataclasses import dataclass
from datetime import datetime
from http.client import responses
from io import BytesIO
from urllib.parse import quote

from scrapy import Request
from scrapy.http import Headers, Response
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from wsdlhunter import __version__
from wsdlhunter.urls import PASSWORD_IN_TEXT, origin_of

# Any other header of a request may be a key that the user has added.
_ASKED_WITH = re.compile(r"accept(-\w+)?|user-agent|content-type|soapaction", re.I)
_LEFT_OUT = re.compile(
    r"cookie|token|secret|api-?key|session|authorization|authentication-info"
    r"|^content-(length|md5|digest)$",
    re.I,
)
_HANDSHAKE = re.compile(rb"\b(NTLM|Negotiate) [A-Za-z0-9+/=]{8,}", re.I)
_PASSWORD = re.compile(PASSWORD_IN_TEXT.encode())
_NOT_ASCII = re.compile(rb"[^\t\x20-\x7e]")


@dataclass(frozen=True, slots=True)
class Exchange:
    request: Request
    response: Response
    at: datetime


def warcinfo(file_name: str, about: dict[str, str]) -> bytes:
    writer = _writer()
    fields = {"software": f"wsdlhunter/{__version__}", "format": "WARC File Format 1.1", **about}
    writer.write_record(writer.create_warcinfo_record(file_name, fields))
    return bytes(writer.out.getvalue())


def records(exchange: Exchange) -> bytes:
    """Each record is a gzip member of its own, so that a replay server can seek to it."""
    request, response, writer = exchange.request, exchange.response, _writer()
    fields = {"WARC-Date": f"{exchange.at:%Y-%m-%dT%H:%M:%S.%f}Z"}
    if "download_stopped" in response.flags:
        fields["WARC-Truncated"] = "length"
    body = _without_passwords(response.body)
    if len(body) != len(response.body):
        fields["WSDLHunter-Redacted"] = "passwords in URLs"
    given = [pair for pair in _pairs(response.headers) if not _LEFT_OUT.search(pair[0])]
    answered = StatusAndHeaders(
        f"{response.status} {responses.get(response.status, 'Unknown')}",
        [*given, ("Content-Length", str(len(body)))],
        response.protocol or "HTTP/1.1",
    )
    origin = origin_of(request.url)
    sent = [pair for pair in _pairs(request.headers) if _ASKED_WITH.fullmatch(pair[0])]
    if request.body:
        sent.append(("Content-Length", str(len(request.body))))
    asked = StatusAndHeaders(
        f"{request.method} {request.url.removeprefix(origin)} HTTP/1.1",
        [("Host", origin.partition("://")[2]), *sent],
        is_http_request=True,
    )
    new = writer.create_warc_record
    writer.write_request_response_pair(
        new(request.url, "request", BytesIO(request.body), len(request.body), http_headers=asked),
        new(request.url, "response", BytesIO(body), len(body), "", fields, None, answered),
    )
    return bytes(writer.out.getvalue())


def _writer() -> WARCWriter:
    return WARCWriter(BytesIO(), gzip=True, warc_version="1.1")


def _pairs(headers: Headers) -> list[tuple[str, str]]:
    return [
        (_ascii(name), _ascii(_HANDSHAKE.sub(rb"\1", _without_passwords(value))))
        for name, values in headers.items()
        for value in values
    ]


def _ascii(text: bytes) -> str:
    # warcio would escape the whole value, and so break a Location.
    return _NOT_ASCII.sub(lambda byte: quote(byte[0]).encode(), text).decode()


def _without_passwords(data: bytes) -> bytes:
    """A binary file is left alone, since cutting bytes out of it would ruin it."""
    return _PASSWORD.sub(b"//", data) if b"@" in data and b"\0" not in data[:512] else data
