"""Count the calls to SOAP addresses in access logs, in memory that does not grow with them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b

from wsdlhunter.extract.usages.addresses import clean, is_local, path_evidence, service_address
from wsdlhunter.extract.usages.log_lines import LineReader, Request, heads_a_log, one_a_line
from wsdlhunter.items import Usage, UsageFile
from wsdlhunter.scope.addresses import Role, classify
from wsdlhunter.scope.safety import is_harmful
from wsdlhunter.urls import origin_of, site_of

OTHER_CALLERS = "others"
MOST_ROWS = 20_000  # Pairs of address and caller in one log.
MOST_UNPROVEN = 20_000  # The same in all logs together, for addresses that may not be SOAP.
_NO_HOST = "http://unnamed.invalid"

_MOST_HOSTS = 100
_SOAP_HEADERS = re.compile(
    r"soap|web.services.client|cxf|\baxis2?\b|jax-?(?:ws|rpc)|\bmetro\b|\bzeep|\bsuds|savon|xfire"
    r"|jbossws|\bwsdl|ibm.webservices|text/xml",
    re.I,
)
_BROWSER = re.compile(r"Mozilla/.*(?:Gecko|WebKit|Trident)")
_DESCRIBED = re.compile(r"wsdl|\.(?:asmx|svc|jws)|/axis2/services/", re.I)
_CALLER = re.compile(
    r"\[([0-9a-f:.]+)\](?::\d+)?|([\w.-]{1,100})(?::\d+)?|([0-9a-f:.]{2,45})", re.I
)
_SPEAKS_HTTP = re.compile(r"\d\d:\d\d.*\b(?:GET|POST)\b|\b(?:GET|POST)\b.*\d\d:\d\d|^#Fields:")
_LOG_NAME = re.compile(r"[._]log(?:[._-][\d-]+)?(?:\.\w+)?$", re.I)


def is_named_log(name: str) -> bool:
    return bool(_LOG_NAME.search(name))


def first_request(name: str, head: list[str]) -> Request | None:
    """The first request of a file that is an access log. A program that quotes one is none."""
    reader = LineReader()
    read = [each for each in map(reader.read, one_a_line(iter(head))) if each is not True]
    requests = [each for each in read if isinstance(each, Request)]
    is_log = len(requests) * 4 >= len(read) or _LOG_NAME.search(name)
    return requests[0] if requests and is_log else None


def looks_like_log(name: str, head: list[str]) -> bool:
    """Even one in a format that cannot be read: its clients must not pass for a list of hosts."""
    lines = [line[:2000] for line in head if line.strip()]
    if not lines or any(line.startswith("#Fields:") for line in lines):
        return bool(lines or _LOG_NAME.search(name))
    if any(map(heads_a_log, lines[:5])):
        return True
    sign = _SPEAKS_HTTP if not _LOG_NAME.search(name) else re.compile(r"\b(?:GET|POST)\b")
    return sum(bool(sign.search(line)) for line in lines) * 2 > len(lines)


@dataclass(slots=True)
class Tally:
    """Shared by the logs that are read together, since one may prove what another only counts."""

    proven: set[str] = field(default_factory=set)
    unproven_rows: int = 0
    scheme_unknown: set[str] = field(default_factory=set)
    # By log, how many addresses were proven when it first had to pass over an unproven one.
    overflowed: dict[str, int] = field(default_factory=dict)

    def is_exact(self, log: UsageFile) -> bool:
        """If not, reading it again makes it so."""
        return self.overflowed.get(log.path, len(self.proven)) == len(self.proven)

    def sort_out(self, log: UsageFile) -> bool:
        """Set apart what no file proved. False if calls were dropped for want of a host."""
        rows = [each for each in log.usages if not each.address.startswith(_NO_HOST)]
        is_whole = not any(
            each.address in self.proven for each in log.usages if each.address.startswith(_NO_HOST)
        )
        log.usages = [each for each in rows if each.address in self.proven]
        log.unproven = [each for each in rows if each.address not in self.proven]
        return is_whole and bool(log.hosts)

    def read(self, path: str, lines: Iterable[str], site: str | None, insist: bool) -> UsageFile:
        """`site` names the host where a line does not. With `insist`, a bare server's too."""
        log = UsageFile(path, is_log=True, site=site)
        rows: dict[tuple[str, str | None], Usage] = {}
        reader, digest, next_mark, hosts = LineReader(), blake2b(digest_size=8), 1, set[str]()
        first = last = None
        for number, line in enumerate(one_a_line(iter(lines)), 1):
            request = reader.read(line)
            if not isinstance(request, Request):
                if not request:
                    log.unreadable += 1
                    log.first_unreadable = log.first_unreadable or number
                continue
            log.requests += 1
            digest.update(line.strip().encode(errors="replace"))
            # The server may be in the middle of the last line.
            if log.requests == next_mark and (line.endswith("\n") or not log.marks):
                log.marks.append(digest.hexdigest())
                next_mark += 1 + next_mark // 8
            time = request.time
            if time != last:
                first, last = min(first or time, time), max(last or time, time)
            origin, is_guess = _origin(
                request.host if request.target[0] == "/" else origin_of(request.target),
                *(request.server, request.port, request.scheme, site, insist),
            )
            if len(hosts) < _MOST_HOSTS:
                hosts.add(origin)
            if request.status != "404" and (address := self._address(request, origin)):
                self._count(log, rows, address, request)
                if is_guess and address in self.proven:
                    self.scheme_unknown.add(address)
        log.first_request, log.last_request = first, last
        log.hosts = sorted({site_of(each) for each in hosts - {_NO_HOST}})
        log.usages = list(rows.values())
        return log

    def _address(self, request: Request, origin: str) -> str | None:
        is_post, target = request.method == "POST", request.target
        if not (is_post or (request.method == "GET" and _DESCRIBED.search(target))):
            return None
        if not (found := _classified(origin, target.removeprefix(origin_of(target)), is_post)):
            return None
        address, evidence = found
        if address in self.proven:
            return None if "wsdlhunter/" in request.headers else address
        says_soap, is_browser = _client_kind(request.headers)
        is_soap = evidence >= (0 if says_soap and is_post else 3 if is_browser else 1)
        if is_soap and "wsdlhunter/" not in request.headers and len(self.proven) < MOST_ROWS:
            self.proven.add(address)
            return address
        return address if is_post and (is_soap or not is_browser) else None

    def _count(
        self,
        log: UsageFile,
        rows: dict[tuple[str, str | None], Usage],
        address: str,
        request: Request,
    ) -> None:
        key = address, _caller(request.client)
        if key not in rows:
            if address not in self.proven:
                if self.unproven_rows >= MOST_UNPROVEN:
                    self.overflowed.setdefault(log.path, len(self.proven))
                    return
                self.unproven_rows += 1
            elif len(rows) >= MOST_ROWS + min(self.unproven_rows, MOST_UNPROVEN):
                key = address, OTHER_CALLERS
        row = rows.get(key) or rows.setdefault(key, Usage(*key, requests=0))
        # Fetching the WSDL or the help page is no call, but a GET below the endpoint is.
        if request.method == "POST" or _is_operation(request.target):
            row.requests = (row.requests or 0) + 1
            row.last_used = max(row.last_used or request.time, request.time)


@lru_cache(maxsize=4096)
def _origin(
    host: str, server: str, port: str, scheme: str, site: str | None, insist: bool
) -> tuple[str, bool]:
    """Where a request went, and whether the scheme is a guess."""
    place = host or ("" if site and insist else server)
    if place.count(":") > 1 and "/" not in place and place[0] != "[":
        place = f"[{place.partition('%')[0]}]"
    if port.isdecimal() and not re.search(r":\d+$|/", place):
        place += f":{port}"
    is_guess = "://" not in place and scheme not in ("http", "https")
    if "://" not in place:
        place = (
            f"{('https' if place.endswith('443') else 'http') if is_guess else scheme}://{place}"
        )
    origin = origin_of(clean(place) or "")
    if site and (not origin or is_local(origin) or (is_guess and site_of(origin) == site_of(site))):
        return site, False
    return origin or _NO_HOST, is_guess and not place.endswith((":80", ":443"))


@lru_cache(maxsize=4096)
def _classified(origin: str, target: str, is_post: bool) -> tuple[str, int] | None:
    if not target.startswith("/") or not (url := clean(origin + target)):
        return None
    evidence = path_evidence(url)
    # WCF serves REST and scripts by GET below a .svc file.
    is_rest = not is_post and ".svc/" in url.lower() and "wsdl" not in url.lower()
    is_described = evidence == 3 or ("/axis2/" in url and classify(url)[1] == Role.ENDPOINT)
    if 0 < evidence < 3 and is_harmful(url):
        evidence = 0  # `/ws/purge` is asked only if a SOAP client has called it.
    return (service_address(url), evidence) if is_post or (is_described and not is_rest) else None


def _is_operation(target: str) -> bool:
    return bool(re.search(r"(?:\.asmx|/axis2/services/[^/?]+)/(?!js)\w|[?&]method=", target, re.I))


@lru_cache(maxsize=1024)
def _client_kind(headers: str) -> tuple[bool, bool]:
    says_soap = bool(_SOAP_HEADERS.search(headers))
    return says_soap, not says_soap and bool(_BROWSER.search(headers))


@lru_cache(maxsize=4096)
def _caller(client: str) -> str | None:
    """The first of a chain of proxies, without its port."""
    found = _CALLER.fullmatch(client.partition(",")[0].strip())
    caller = next(filter(None, found.groups()), "") if found else ""
    return caller.removeprefix("::ffff:").strip("-") or None
