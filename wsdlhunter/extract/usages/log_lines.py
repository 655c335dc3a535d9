"""Read one line of an access log: fields that have names, or those around a request line."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, islice
from typing import Any, NamedTuple


class Request(NamedTuple):
    time: datetime  # UTC, if the log names no zone.
    method: str
    target: str  # A path with its query, or a whole URL.
    status: str
    client: str = ""
    host: str = ""  # As the client asked for it, perhaps with a port.
    server: str = ""  # The machine that answered, which is second best.
    headers: str = ""  # The user agent, content type and SOAP action, as far as they are logged.
    scheme: str = ""
    port: str = ""


_Parties = tuple[str, str, str, str, str]  # A request's fields from `client` to `scheme`.


# What servers, load balancers and log shippers call each field, the best name first.
_NAMES = {
    "date": "date datelocal",
    "time": "time timestamp timelocal timeiso8601 starttime startutc ts datetime requesttime "
    "timegenerated eventtime receivetimestamp",
    "method": "csmethod method requestmethod httpmethod verb",
    "target": "csuristem requesturi originalrequesturiwithargs requesturl requestpath uri path "
    "url urloriginal csuri urlpath xenvoyoriginpath",
    "query": "csuriquery querystring requestquery query args",
    "line": "request requestline httprequest req",
    "status": "scstatus status statuscode responsecode downstreamstatus httpstatus "
    "httpstatuscode responsestatus elbstatuscode",
    "client": "xforwardedfor httpxforwardedfor requestxforwardedfor csxforwardedfor xff cip "
    "clientip clienthost remoteaddr remoteip remoteaddress remotehost downstreamremoteaddress "
    "clientaddr sourceip client ip",
    "host": "xhostheader cshost httphost originalhost requestaddr authority requesthost vhost "
    "urldomain",
    "server": "host servername sip",  # A bare `host` is often the machine that wrote the log.
    "port": "sport serverport",
    "scheme": "scheme requestscheme xforwardedproto csprotocol",
    "agent": "csuseragent useragent httpuseragent requestuseragent useragentoriginal agent ua",
    "type": "cscontenttype contenttype httpcontenttype requestcontenttype",
    "action": "soapaction cssoapaction httpsoapaction requestsoapaction",
}
_FIELDS = {
    name: (field, rank) for field in _NAMES for rank, name in enumerate(_NAMES[field].split())
}
# IIS's own comma-separated format has no heading.
_IIS_COLUMNS = "cip,,date,time,,,sip,,,,status,,method,path,query".split(",")  # noqa: SIM905
_IIS_LINE = re.compile(r"\S+, [^,]+, [\d/]+, [\d:]+, W3SVC")

_JSON_DOCUMENT = re.compile(r"\s*(?:\[\s*\{|\{\s*\n)")
_LONGEST_RECORD = 65_536
_METHOD = re.compile(r"[A-Z][A-Z_-]{2,19}")
_REQUEST_LINE = re.compile(r'"([A-Z][A-Z_-]{2,19}) ((?:/|https?://|\*)\S*)(?: HTTP/[\d.]+)? ?"')
# A connection that asked for nothing, or a TLS handshake on a plain port.
_NO_REQUEST = re.compile(r'\] "(?:-?|(?:\\x|\\n|CONNECT ).*?)" \d{3} |"- - - ?"|"<BADREQ>"')
_TIME = re.compile(
    r"\d\d/[A-Za-z]{3}/\d{4}[: ]\d\d:\d\d:\d\d(?:\.\d+)?(?: [+-]\d{4})?"
    r"|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d)?"
)
_MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec"
_IP = r"(?:\d{1,3}(?:\.\d{1,3}){3}|\[?(?:[0-9a-f:]*::|(?:[0-9a-f]+:){7})[0-9a-f:.]*\]?)"
_CLIENT = re.compile(rf"(?<![^\s\"]){_IP}(?::\d+)?(?![^\s,\"])", re.I)
_HOST_NAME = re.compile(r"(?:[a-z0-9-]{1,40}\.)+[a-z]{2,12}(?::\d+)?")
_LEADING_HOST = re.compile(
    rf"[a-z][\w.-]*(?::\d+)?|\d[\w-]*\.[\w.-]*[a-z](?::\d+)?|{_IP}:\d+", re.I
)
_SYSLOG = re.compile(r"^.*?(?:\]: |[a-z]: |\| | std(?:out|err) F )")
_STATUS = re.compile(r" +(\d{3}|0|-)(?!\S)")
# HAProxy and AWS put it ahead of the request line, after their timers.
_EARLY_STATUS = re.compile(r"(?:/\+?-?\d+|(?: -?\d+(?:\.\d+)?){3}) (\d{3}|-1|-) ")
_QUOTED = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"')
_LABELLED_HOST = re.compile(r' (?:v|http_)?host="?(\w[\w.:-]*)')
_PAIR = re.compile(r'([\w.-]+)=(?:"([^"]*)"|(\S*))')


class LineReader:
    """Keeps the column names, which a W3C log may change wherever its server restarts."""

    def __init__(self) -> None:
        self._columns: dict[str, int] = {}
        self._width, self._delimiter = 0, " "

    def read(self, line: str) -> Request | bool:
        """The request. Else True for a line that is meant to hold none, and False for damage."""
        try:
            return self._read(line.strip())
        except (ValueError, OverflowError, OSError, RecursionError, csv.Error):
            return False

    def _read(self, line: str) -> Request | bool:
        if not line or line[0] == "#":
            if line.startswith("#Fields:"):
                self._name_columns(line.split()[1:], " ")
            return True
        if self._columns and (request := self._from_columns(line)):
            return request
        if line[-1] == "}" and (start := line.find("{")) >= 0 and line[start + 1] in '" ':
            return self._from_json(json.loads(line[start:]))
        if request := _around_request_line(line):
            return request
        if _IIS_LINE.match(line) and not self._columns:
            self._name_columns(_IIS_COLUMNS, ",")
            return self._from_columns(line) or False
        pairs = [(name, quoted or bare) for name, quoted, bare in _PAIR.findall(line)]
        if request := _from_fields(_fields(pairs or _labelled(line))):
            return request
        return bool(_NO_REQUEST.search(line)) or self._is_heading(line)

    def _is_heading(self, line: str) -> bool:
        """Of a log that was exported as a table."""
        delimiter = max(",;\t", key=line.count)
        names = line.split(delimiter)
        if is_heading := _heads_requests(_named(names)):
            self._name_columns(names, delimiter)
        return is_heading

    def _name_columns(self, names: list[str], delimiter: str) -> None:
        places = _fields((name, str(n)) for n, name in enumerate(names))
        self._columns = {field: int(n) for field, n in places.items()}
        # X-Forwarded-For is empty for a request that came straight.
        if "c-ip" in names:
            self._columns["peer"] = names.index("c-ip")
        self._width, self._delimiter = len(names), delimiter

    def _from_columns(self, line: str) -> Request | None:
        if self._delimiter != " ":
            cells = next(csv.reader([line], delimiter=self._delimiter, skipinitialspace=True))
        elif len(cells := line.split("\t" if "\t" in line else None)) != self._width:
            cells = next(csv.reader([line], delimiter=" ", skipinitialspace=True))
        if len(cells) < self._width:
            return None
        found = {
            field: cells[n].strip('" ') for field, n in self._columns.items() if cells[n] != "-"
        }
        return _from_fields(found)

    def _from_json(self, record: dict[str, Any]) -> Request | bool:
        if request := _from_fields(_fields(_flat(record))):
            return request
        # Docker and log shippers wrap the server's own line.
        inner = record.get("log") or record.get("message")
        return isinstance(inner, str) and self._read(inner.strip())


def heads_a_log(line: str) -> bool:
    """Whatever its rows are like. A sheet of hosts may have a status and a time, too."""
    found = _named(re.split(r"[,;\t]", line))
    return _heads_requests(found) and bool({"method", "line", "agent"} & found)


def _heads_requests(fields: set[str]) -> bool:
    return {"time", "status"} <= fields and bool({"target", "line"} & fields)


def _named(names: Iterable[str]) -> set[str]:
    return set(_fields((name, name) for name in names))


def one_a_line(lines: Iterator[str]) -> Iterator[str]:
    """The lines as they are; of a JSON array or indented JSON, a line for each record."""
    start = list(islice(lines, 2))
    if not _JSON_DOCUMENT.match("".join(start)):
        yield from chain(start, lines)
        return
    decoder, rest = json.JSONDecoder(), ""
    for line in chain(start, lines):
        rest, at = rest + line, 0
        with suppress(ValueError, RecursionError):
            while "}" in line and (at := rest.index("{", at)) >= 0:
                record, at = decoder.raw_decode(rest, at)
                yield json.dumps(record) + "\n"
        if len(rest := rest[at:]) > _LONGEST_RECORD:
            yield "{"  # It counts as a line that cannot be read.
            rest = ""
    if "{" in rest:
        yield "{"


def _flat(record: dict[str, Any], parent: str = "") -> Iterator[tuple[str, str]]:
    for name, value in record.items():
        if isinstance(value, dict):
            if not re.search("resp.*head|upstream|service", name, re.I):
                yield from _flat(value, name)
        elif value not in (None, []):
            text = str(value[0] if isinstance(value, list) else value)
            yield from ((parent + name, text), (name, text))


def _labelled(line: str) -> Iterator[tuple[str, str]]:
    """LTSV."""
    return (each.partition(":")[::2] for each in line.split("\t"))


def _fields(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    ranked = [(known, value) for name, value in pairs if (known := _field(name))]
    return {field: value for (field, _), value in sorted(ranked, reverse=True) if value.strip("-")}


@lru_cache(maxsize=1024)
def _field(name: str) -> tuple[str, int] | None:
    return _FIELDS.get(re.sub("[^a-z0-9]", "", name.lower()))


def _from_fields(found: dict[str, str]) -> Request | None:
    get = found.get
    line = get("line", "")
    method, target = line.split()[:2] if " " in line.strip() else ("", line)
    method, target = get("method", method), target or get("target", "")
    if not (target and _METHOD.fullmatch(method) and "status" in found):
        return None
    if "query" in found and "?" not in target:
        target += "?" + found["query"].lstrip("?")
    date, clock = get("date", ""), get("time", "")
    return Request(
        _time(f"{date} {clock}".strip() if len(clock) < 16 else clock),
        method,
        target,
        found["status"].partition(".")[0],  # IIS's substatus, or a spreadsheet's 404.0.
        get("client") or get("peer", ""),
        get("host", ""),
        get("server", ""),
        f"{get('agent', '')} {get('type', '')}{' soapaction' if 'action' in found else ''}",
        get("scheme", "").lower(),
        get("port", ""),
    )


def _around_request_line(line: str) -> Request | None:
    if not (asked := _REQUEST_LINE.search(line)):
        return None
    before, after = line[: asked.start()], line[asked.end() :]
    late_status = _STATUS.match(after)
    status = late_status or _EARLY_STATUS.search(before)
    # Syslog puts its own time first, and not in brackets.
    time = _TIME.match(before, before.rfind("[") + 1) or _TIME.search(line)
    if not (status and time):
        return None
    quoted = _QUOTED.findall(after)
    if not late_status:
        parties = _balancer(before, quoted)
    elif before.endswith("Z] ") and len(quoted) >= 5:
        parties = _envoy(after, quoted)
    else:
        parties = _common(line[: time.start()], line, quoted)
    return Request(_time(time[0]), asked[1], asked[2], status[1], *parties)


def _balancer(before: str, quoted: list[str]) -> _Parties:
    """HAProxy has the headers that it captures in braces, and marks TLS with a tilde."""
    captured = before.partition("{")[2].partition("}")[0].split("|")
    names = (each for each in captured if _LEADING_HOST.fullmatch(each) and "." in each)
    headers = " ".join(captured + quoted[:1])
    return _first_client(before), next(names, ""), "", headers, "https" if "~ " in before else ""


def _envoy(after: str, quoted: list[str]) -> _Parties:
    """Istio adds the client's own address at the end."""
    forwarded, agent, _, host = quoted[-5:-1]
    peers = _CLIENT.findall(after.rpartition('"')[2])
    return forwarded.strip("-") or "".join(peers[-1:]), host.strip("-"), "", agent, ""


def _common(start: str, line: str, quoted: list[str]) -> _Parties:
    """`quoted` has the referrer, the user agent, and whatever the server's keeper has added."""
    client, host = _leading(start)
    server = ""
    for each in quoted[2:]:
        if _CLIENT.match(each) and each.count(":") != 1:
            client = each  # X-Forwarded-For
        elif _HOST_NAME.fullmatch(each) or each.startswith(("http://", "https://")):
            server = each  # nginx's $host, or Traefik's back end.
    if not host and "host=" in line and (labelled := _LABELLED_HOST.search(line)):
        host = labelled[1]
    return client or _first_client(line), host, server, " ".join(quoted[1:] or quoted), ""


def _first_client(text: str) -> str:
    return found[0] if (found := _CLIENT.search(text)) else ""


@lru_cache(maxsize=4096)
def _leading(start: str) -> tuple[str, str]:
    """The client and the host, from what the common log format has ahead of its time."""
    words = (
        (_SYSLOG.sub("", start) if start.count(" ") > 4 or ": " in start else start)
        .rstrip("[")
        .split()
    )
    if len(words) < 3:
        return "", ""
    first, second = words[:2]
    if second == "-":
        return first, ""
    if _CLIENT.match(first) and _HOST_NAME.fullmatch(second):
        return first, second
    # A bare number in front may be X-Forwarded-For, and a client must never pass for the server.
    is_client = _CLIENT.match(second) or _HOST_NAME.fullmatch(second) or second == "localhost"
    if len(words) > 3 and is_client and _LEADING_HOST.fullmatch(first):
        return second, first
    return first, ""


@lru_cache(maxsize=256)
def _time(text: str) -> datetime:
    text = text.strip("[]")
    if text[2:3] == "/" and text[3:4].isalpha():
        month = _MONTHS.index(text[3:6].lower()) // 3 + 1
        text = f"{text[7:11]}-{month:02}-{text[:2]}T{text[12:]}"
    elif american := re.match(r"(\d\d?)/(\d\d?)/(?:20)?(\d\d) (\d\d?)(:\d\d:\d\d)$", text):
        month, day, year, hour = map(int, american.groups()[:4])
        text = f"20{year:02}-{month:02}-{day:02}T{hour:02}{american[5]}"
    elif european := re.match(r"(\d\d)\.(\d\d)\.(\d{4})(.*)", text):
        text = european.expand(r"\3-\2-\1\4")
    elif text[4:5] == "/":
        text = text.replace("/", "-")
    elif re.fullmatch(r"\d{10,}(?:\.\d+)?", text):  # Seconds, or finer, since 1970.
        return datetime.fromtimestamp(int(text[:10]), UTC)
    moment = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", text)).replace(microsecond=0)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
