"""Turn an archive's answers back into those that the original hosts gave."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Self
from urllib.parse import unquote_plus

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response

from wsdlhunter.crawl.responses import header
from wsdlhunter.crawl.spider import spider_of
from wsdlhunter.net.archive import Archive, is_internet_archive
from wsdlhunter.net.failures import failure
from wsdlhunter.net.proxies import proxy_for
from wsdlhunter.urls import canonical, resolve

_MOST_HOPS = 5
_PAUSE_AFTER_429 = "60"
_PREFIX = b"x-archive-orig-"
# The archive's own, or no longer true of the answer.
_OF_THE_ARCHIVE = (b"server", b"date", b"link", b"memento-", b"content-location", b"x-archive-")
_OF_THE_PAST = (b"retry-after", b"content-length", b"content-encoding", b"transfer-encoding")
_TITLE = re.compile(rb"<title>\s*(?:Internet Archive )?Wayback Machine", re.I)
_ORIGINAL = re.compile(r'<([^>]+)>\s*;\s*rel="?original\b')


class ReplayMiddleware:
    """A request with `live` in its meta is for the archive itself, such as its robots.txt."""

    def __init__(self, archive: Archive, uses_proxies: bool) -> None:
        self._archive = archive
        self._proxy = proxy_for(archive.base) if uses_proxies else None
        self._sends_dates = is_internet_archive(archive.host)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(archive := spider_of(crawler).mirror, Archive):
            raise NotConfigured
        return cls(archive, crawler.settings.getbool("HTTPPROXY_ENABLED"))

    def process_request(self, request: Request) -> None:
        # Left to itself Scrapy would choose the proxy by the original URL.
        request.meta["proxy"] = self._proxy

    def process_response(self, request: Request, response: Response) -> Request | Response:
        meta = request.meta
        if meta.get("live"):
            return response
        meta.pop("tls", None)  # It is about the archive, not about the service.
        captured_at = _captured_at(response)
        location = header(response, "location") if 300 <= response.status < 400 else ""
        replay = self._archive.replay_at(location)
        if captured_at is None:
            if replay:
                return _nearer(request, replay.address)
            if response.status >= 400:
                return self._trouble(response)
            if response.status < 300 and self._is_archives_own(response):
                raise self._missing(response)
        self._sends_dates |= captured_at is not None
        meta["captured_at"] = captured_at or self._archive.moment
        headers, original = _original_headers(response), _original_url(response) or request.url
        if _query(original) != _query(request.url):
            # pywb offers a capture with another query, but ?xsd=1 is no stand-in for ?xsd=2.
            raise self._missing()
        if replay and not response.headers.get(_PREFIX + b"location"):
            headers["Location"] = replay.original.encode(errors="surrogateescape")
        if _lacks_slash(request.url, original):
            # Archives take /docs for /docs/, but the page's relative links do not.
            slashed = request.url.replace("?", "/?", 1) if "?" in request.url else request.url + "/"
            return Response(request.url, 301, {"Location": slashed}, protocol=response.protocol)
        return response.replace(headers=headers)

    def _trouble(self, response: Response) -> Response:
        if response.status == 404 or (response.status == 403 and _is_blocked(response)):
            raise self._missing(response)
        if response.status == 429:
            response.headers.setdefault("Retry-After", _PAUSE_AFTER_429)
        # The page is the archive's, and so are its links.
        return response.replace(body=b"")

    def _is_archives_own(self, response: Response) -> bool:
        """A capture has a Memento-Datetime, unless its archive never sends one."""
        if any(name.lower().startswith(_PREFIX) for name in response.headers):
            return False
        return self._sends_dates or _is_blocked(response) or bool(_TITLE.search(response.body))

    def _missing(self, response: Response | None = None) -> Exception:
        if response is not None and _is_blocked(response):
            return failure(
                "not-archived", f"{self._archive.base} has excluded it, and shows nothing"
            )
        return failure("not-archived", f"{self._archive.base} has no capture of it")


def _is_blocked(response: Response) -> bool:
    error = header(response, "x-archive-wayback-runtime-error")
    return "AccessControl" in error or b"has been excluded" in response.body


def _nearer(request: Request, address: str) -> Request:
    """Ask again, in the archive's next turn, for the capture that it points to."""
    hops = request.meta["archive_hops"] = request.meta.get("archive_hops", 0) + 1
    if hops > _MOST_HOPS:
        raise failure("redirect-loop", "the archive keeps pointing to another capture")
    request.meta["address"] = resolve("", address)
    return request


def _captured_at(response: Response) -> datetime | None:
    try:
        moment = parsedate_to_datetime(header(response, "memento-datetime"))
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _original_headers(response: Response) -> Headers:
    given = {name.lower(): values for name, values in response.headers.items()}
    kept = {name: values for name, values in given.items() if not name.startswith(_OF_THE_ARCHIVE)}
    kept |= {name[len(_PREFIX) :]: v for name, v in given.items() if name.startswith(_PREFIX)}
    return Headers({name: values for name, values in kept.items() if name not in _OF_THE_PAST})


def _original_url(response: Response) -> str | None:
    links = b",".join(response.headers.getlist("link")).decode(errors="surrogateescape")
    named = _ORIGINAL.findall(links)
    return resolve("", named[-1]) if named else None


def _query(url: str) -> list[str]:
    pairs = unquote_plus(canonical(url).partition("?")[2]).lower().split("&")
    return sorted(pair.rstrip("=") for pair in pairs)


def _lacks_slash(asked: str, original: str) -> bool:
    return original.partition("?")[0].endswith("/") and not asked.partition("?")[0].endswith("/")
