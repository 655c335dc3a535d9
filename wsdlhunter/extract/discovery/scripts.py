"""What a script's text shows of the addresses that it reads, and of those that it writes to.

Nothing is run. An address counts as read only on evidence, since a GET of any other may act.
"""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from wsdlhunter.extract.discovery import namespaces

UNKNOWN = "\0"  # Stands for a part of an address that only running the script would give.

_WRITES = ("post", "put", "patch", "delete", "del", "sendBeacon", "postJSON", "postForm")
_READS = ("get", "getJSON", "getScript", "load", "json", "import", "importScripts", "Worker")
_EITHER = ("fetch", "ajax", "axios", "http", "request", "Request", "useSWR", "useFetch")
_CALL = re.compile(rf"\b({'|'.join((*_WRITES, *_READS, *_EITHER, 'open'))})\s*\(")
_STRING = r""""[^"\n]*+"|'[^'\n]*+'|`[^`]*+`"""
_PIECE = re.compile(rf"{_STRING}|[()\[\]{{}},+]")
_PATH = r"""(?P<quote>["'`])(?P<path>[\w.~:%@-]{0,200}+(?:/[^\s"'`<>]{0,500}+)?)(?P=quote)"""
_CONSTANT = re.compile(rf"""(?<![\w$])([\w$]{{1,60}}+)["']?\s*+[:=]\s*+{_PATH}""")
_LITERAL = re.compile(_PATH)
_FILE = re.compile(r"[^?]*\w\.(?:json|xml|rss|atom|s?html?|m?js)(?:\?.*)?", re.I)
_LINK = re.compile(r"""\bhref\s*[:=]\s*\\?["'](/?\w[^\s"'`<>\\$]*)\\?["'](?!\s*\+)""")
_METHOD = re.compile(r"""\b(?:method|type|verb)["']?\s*(?::\s*["'`]?([\w$]+)|[,}])""")
_URL = re.compile(r"""\burl["']?\s*:""")
_VERB = re.compile(r"""["'`](?:post|put|patch|delete)["'`]""", re.I)
_POSTS_BY_DEFAULT = re.compile(r"""ajaxSetup\([^;]{0,300}?["']post["']""", re.I)
_CHAINED_WRITE = re.compile(r"[^()]{0,500}\)\s*\.(?:post|put|patch|del|delete)\(")
_REACH = 1000
_NEAR = 100
_DEEPEST = 8  # Else each call in a nest of them would read all the others.


@dataclass(slots=True)
class Addresses:
    read: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)  # These may hold UNKNOWN.
    named: list[str] = field(default_factory=list)  # Other paths and URLs, whatever their use.


def addresses_in(script: str) -> Addresses:
    script = script.replace("\\/", "/")
    found, constants = Addresses(), _Constants(script)
    jquery_posts = bool(_POSTS_BY_DEFAULT.search(script))
    for call in _CALL.finditer(script):
        arguments = list(islice(_split(script[call.end() : call.end() + _REACH], ","), 2))
        # Prototype and Ext JS post unless they are told not to, and jQuery can be set to.
        posts = script.endswith("Ajax.", 0, call.start()) or (call[1] == "ajax" and jquery_posts)
        expression, is_get = _request(call[1], arguments, posts)
        if is_get and _CHAINED_WRITE.match(script, call.end()):
            is_get = False
        address = constants.value(expression, call.start())
        if call[1] == "delete" and not re.search("[/.]", address):
            continue  # A key of a Map or Set.
        if is_get is False:
            found.written.append(address)
        elif is_get and (whole := _whole(address)):
            found.read.append(whole)
            if call[1] == "get" and "://" not in whole:
                found.read += (f"{base}/{whole.lstrip('/')}" for base in constants.bases)
    for literal in _LITERAL.finditer(script):
        if "/" not in (path := literal["path"]) and "." not in path:
            continue
        # A wrapper of the script's own, such as send("DELETE", "/a.json").
        before = script[max(0, literal.start() - _NEAR) : literal.start()]
        after = script[literal.end() : literal.end() + _NEAR]
        if _VERB.search(re.split(r"[;({]", before)[-1] + re.split(r"[;)}]", after)[0]):
            found.written.append(constants.value(literal[0], literal.start()))
        elif _FILE.fullmatch(path) and "$" not in path and not before.rstrip().endswith("+"):
            # A bare `index.js` is a module's name inside a bundle.
            found.read += [path] if "/" in path or not path.endswith("js") else []
        elif path.startswith(("/", "http")) and "$" not in path:
            found.named += [] if namespaces.is_labelled(script, literal.start()) else [path]
    found.read += _LINK.findall(script)
    return found


def _request(name: str, arguments: list[str], posts: bool) -> tuple[str, bool | None]:
    """The expression for a call's address, and whether it sends GET. None if that is not plain."""
    first, *others = arguments or [""]
    if name == "open":
        is_get = first.strip("\"'`").upper() == "GET"
        return (others[0] if others else ""), is_get or (False if _VERB.match(first) else None)
    if name not in _EITHER:
        return first, name in _READS
    options = first if first.startswith("{") else "".join(others[:1]) or "{}"
    if first.startswith("{") and (key := _URL.search(first)):
        first = next(_split(first[key.end() :], ","), "")
    if methods := _METHOD.findall(options):
        return first, all(method.upper() == "GET" for method in methods)
    if posts:
        return first, False
    return first, (options.startswith("{") and "..." not in options) or None


def _split(code: str, separator: str) -> Iterator[str]:
    """The parts of a list or a sum, up to the bracket that closes it."""
    depth = start = 0
    for piece in _PIECE.finditer(code):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if depth < 0 or (depth == 0 and piece[0] == separator):
            yield code[start : piece.start()].strip()
            start = piece.end()
        if depth > _DEEPEST:
            yield UNKNOWN
        if not 0 <= depth <= _DEEPEST:
            return
    yield code[start:].strip()


def _whole(address: str) -> str | None:
    """An unknown start is taken to be the site, and an unknown query is left out."""
    if address.startswith(UNKNOWN + "/"):
        address = address[1:]
    if UNKNOWN in address:
        address = address.partition("?")[0]
    is_path = "/" in address or _FILE.fullmatch(address) or re.search(r"\.\w{2,4}(\?|$)", address)
    return address if is_path and not re.search(r"\$\{|[\0\s<>]", address) else None


class _Constants:
    """Names that the script gives to paths."""

    def __init__(self, script: str) -> None:
        self._values: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for match in _CONSTANT.finditer(script):
            if "/" in match["path"] or _FILE.fullmatch(match["path"]):
                is_whole = not script[match.end() : match.end() + 9].lstrip().startswith("+")
                value = re.sub(r"\$\{.*?}", UNKNOWN, match["path"]) + ("" if is_whole else UNKNOWN)
                self._values[match[1]].append((match.start(), value))
        self._reused = {
            name for name, each in self._values.items() if len({v for _, v in each}) > 1
        }
        named = self._values["baseURL"][:3]
        self.bases = [value.rstrip("/") for _, value in named if UNKNOWN not in value]

    def value(self, expression: str, at: int) -> str:
        # Compilers turn a template into "".concat(base, "/path").
        expression = re.sub(r"\.concat\(([^()]*)\)", r",\1", expression)
        terms = (term for part in _split(expression, ",") for term in _split(part, "+"))
        return "".join(self._term(term, at) for term in terms)

    def _term(self, term: str, at: int) -> str:
        if re.fullmatch(_STRING, term):
            return re.sub(
                r"\$\{([^${}]*)}", lambda part: self._term(part[1].strip(), at), term[1:-1]
            )
        name = term.rpartition(".")[2]
        values = self._values.get(name, [])
        if len(name) <= 2 or name in self._reused:
            # Minifiers use each short name again and again, so only the last value counts.
            before = bisect(values, (at, ""))
            values = [each for each in values[before - 1 : before] if at - each[0] < _REACH]
        return values[-1][1] if values else UNKNOWN
