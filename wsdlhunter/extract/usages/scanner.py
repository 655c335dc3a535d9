"""Find the SOAP addresses in configuration and source code of any format.

An address is judged by its own shape, by the words just ahead of it, which are its label, and by
whether the text around it speaks of SOAP. A project's files are scanned together, since one may
hold a setting that only another shows to be a SOAP address, or to be a namespace.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from wsdlhunter.extract.usages.addresses import clean, path_evidence, service_address
from wsdlhunter.scope.addresses import is_reference
from wsdlhunter.urls import host_of, origin_of

_URL = re.compile(
    r"(?:https?|net\.(?:tcp|pipe|msmq)|soap\.tcp)://"
    r"(?:\$\{[^\s{}]*\}|\{\{?[\w.]*\}\}?|[^\s\"'`<>\\{}|^])+",
    re.I,
)
# As JSON, properties files and XML within XML write them.
_ESCAPES = {"\\/": "/", "\\:": ":", "\\=": "=", '\\"': '"', "\\u0026": "&", "&amp;": "&"}
_ESCAPES |= {"&quot;": '"', "&lt;": "<", "&gt;": ">", "&apos;": "'"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)))
_COMMENT = re.compile(
    r"<!--.*?-->|^[ \t]*/\*.*?\*/|^[ \t]*(?://|#(?![ \t]*define)|;|--[ \t]|'[ \t']|rem )[^\n]*"
    r"|(?<=[ \t])(?://|#)[ \t][^\n\"']*$",
    re.S | re.M | re.I,
)
_VARIABLE = re.compile(r"\$\{[^{}:]*:-?([^{}]*)\}")
_UNFILLED = re.compile(r"[$#]?\{+[^{}]*\}+|\$\(?[A-Za-z_]\w*\)?|%[sd]\b|%[A-Za-z_]{3,}%|@\w+@")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_SPEAKS_SOAP = re.compile(
    # Not as Base64 happens to spell them, nor in a project's name or in SoapUI's class names.
    r"(?<![a-z]-)(?-i:soap|Soap|SOAP)(?!ui)|(?<!impl\.)(?<!wsdl\.)(?-i:wsdl|Wsdl|WSDL)|text/xml"
    r"|\bzeep\b|\bsuds\b|\bsavon\b|jax-?(?:ws|rpc)|xml\.(?:ws|rpc)|\bcxf|apache\.axis"
    r"|/ns/synapse|servicemodel|(?:basic|ws\w*)https?binding|nettcpbinding|springframework\.ws"
    r"|webservice(?:template|gateway|client|proxy)|web\.services\.protocols|webreference|thttprio",
    re.I,
)
_SPEAKS_REST = re.compile(
    r"webhttp|webchannel|odata|dataservice(?:context|query)|rest(?:service|request|template|client)"
    r"|application/json|jaxrs",
    re.I,
)
_SOAP_WORDS = frozenset(["soap", "wsdl", "ws", "webservice", "webservices", "cxf", "jaxws", "wcf"])
_ENDPOINT_WORDS = frozenset(["endpoint", "endpoints", "address", "addr"])
_ADDRESS_WORDS = _ENDPOINT_WORDS | {"url", "uri", "location", "service", "client", "proxy", "post"}
_ADDRESS_WORDS |= {"target", "server", "host", "destination", "gateway", "curl", "webservice"}
_NAME_WORDS = re.compile(
    r"\b(?:xmlns|name ?spaces?|ns|tns|q ?name|actions?|schemas?|xsd|doctype|transport|dialect"
    r"|encoding|algorithm|import|prefix|identifier|soap object|soap header|to service name)\b"
)
_OTHER_WORDS = re.compile(
    r"\b(?:licen[sc]es?|homepage|repository|scm|resolved|docs?|documentation|help|href|src|see"
    r"|issuer|redirect|callback|proxy host|iis|origins?|rest|swagger|token|jwks)\b"
)
_SERVES = re.compile(r"\b(?:publish\w*|base address|listen\w*|application url|print\w*|log)\b")
_NO_SERVICE = re.compile(
    r"\.(?:xsd|dtd|xslt?|s?html?|css|js|png|jpe?g|gif|svg|ico|pdf|txt|md|zip|jar|t?gz|git|xml)$"
    r"|\bdisco$",
    re.I,
)
_NO_HOST = re.compile(
    r"^schemas\.|(?:^|\.)(?:apache\.org|springframework\.org|sun\.com|jcp\.org|mulesoft\.org|eviware\.com"
    r"|datacontract\.org|github(?:usercontent)?\.com|stackoverflow\.com|npmjs\.\w+|maven\.org"
    r"|(?:go|docs|learn|msdn)\.microsoft\.com|xmlns\.oracle\.com)$"
)
# They speak of SOAP libraries beside the addresses of repositories, licences and home pages.
_MANIFEST = re.compile(
    r"(?:pom(?:\.xml)?|\.gradle(?:\.kts)?|lock(?:\.json)?|(?:package|composer)\.json)$"
)
_DEFINITION = re.compile(
    r"""(?<![\w.-])([\w.-]++)[ \t]*+[=:][ \t]*["']?([\w.:/-]+)["']?;?$""", re.M
)
_USE = re.compile(r"""[$#]?\{([\w.-]{1,80})\}|\$?\b(\w++) ?[+.] ?(["'])|["'] ?\+\s*["']""")
_PATH_ALONE = re.compile(r"""(?:\}|[+.&] ?["'])/[\w/.-]+(?:\.asmx|\.svc|\?wsdl)\b""", re.I)
# Ways to refer to a setting: ${name}, getProperty("name"), env.NAME.
_REFERENCE = re.compile(r"""[{"'.:]([A-Za-z][\w.-]{4,80}+)(?!" *(?::|value))""")
_KEY = re.compile(r"""([A-Za-z][\w.-]*)["']?\s*(?:[=:>]|value\s*=)[\s"'@]*$""")
_MARKUP = re.compile(
    r"""\s*(?:<[?!]|<[\w:.-]+(?:\s+[\w:]+\s*=|\s*/?>.*<|\s*$)|[{\[]\s*(?:["{]|$))"""
)
_ASSIGNMENT = re.compile(r"""^[^/#]*?[\w\]"']\s*(?:=|\(\s*["'])""")
_PAIR = re.compile(r"""^[^/#]*?[\w"']:\s+\S""")
_SETTING = re.compile(r"""([ \t]*)(?:<add key=")?([\w.-]+)(?:" +value="| *[=:] *)""")
_NEAR = 800
_MOST_REMEMBERED = 200_000


def looks_like_code(name: str, head: list[str]) -> bool:
    """Is a file with these first lines configuration or source, and not a list of hosts?"""
    lines = [line[:500] for line in head if line.strip()]
    suffix = name.lower().rpartition(".")[2] if "." in name else ""
    if lines and _MARKUP.match("".join(lines[:2])):
        return True
    assignments = sum(bool(_ASSIGNMENT.match(line)) for line in lines)
    if suffix in ("", "txt", "csv", "tsv", "list", "lst", "md"):
        return assignments * 2 > len(lines)
    # `- https://a.example/` is a list in any file, and `import x` or `{` is not.
    is_list = all(re.match(r"\s*(?:#|//|(?:[-*]\s+)?[^\s=(){}<>]+\s*(?:#.*)?$)", e) for e in lines)
    is_table = len({sum(map(line.count, ",;\t")) for line in lines}) == 1
    has_pairs = any(map(_PAIR.match, lines))
    has_urls = all(re.match(r"\s*(?:#|https?://)", line) for line in lines)
    return bool(assignments) or has_pairs or not (is_list or is_table or has_urls)


@dataclass(frozen=True, slots=True)
class Mention:
    path: str
    line: int
    address: str | None  # None if the program fills in a part of it.
    url: str = ""
    is_sure: bool = False  # Whatever other files use it for.
    key: str | None = None  # It counts only if code that speaks SOAP reads this setting.


@dataclass(slots=True)
class Scanner:
    _mentions: dict[tuple[str, str | int, str | None], Mention] = field(default_factory=dict)
    _namespaces: set[str] = field(default_factory=set)
    _settings: set[str] = field(default_factory=set)

    def scan(self, path: str, text: str, first_line: int = 1) -> None:
        speaks_soap = bool(_SPEAKS_SOAP.search(text))
        if not (speaks_soap or re.search(r":\\?/|\.asmx|\.svc", text)):
            return
        text = _ESCAPE.sub(lambda found: _ESCAPES[found[0]], text)
        text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
        text = _filled_in(text)
        for found in _PATH_ALONE.finditer(_URL.sub("", text)):
            line = first_line + found.string.count("\n", 0, found.start())
            self._mentions[path, line, None] = Mention(path, line, None)
        if speaks_soap and len(self._settings) < _MOST_REMEMBERED:
            self._settings.update(map(_setting, set(_REFERENCE.findall(text))))
        line, counted_to = first_line, 0
        for found in _URL.finditer(text):
            line += text.count("\n", counted_to, found.start())
            counted_to = found.start()
            if each := self._judge(path, line, found, speaks_soap):
                key = path, each.address or line, each.key
                known = self._mentions.setdefault(key, each)
                if each.is_sure and not known.is_sure:
                    self._mentions[key] = each

    def mentions(self) -> Iterator[Mention]:
        """Each address once for each file."""
        seen = set()
        for each in self._mentions.values():
            is_name = not each.is_sure and each.url.rstrip("/") in self._namespaces
            is_read = each.key is None or each.key in self._settings
            if (
                is_read
                and not is_name
                and (key := (each.path, each.address or each.line)) not in seen
            ):
                seen.add(key)
                yield each

    def _judge(self, path: str, line: int, found: re.Match[str], in_soap: bool) -> Mention | None:
        text, (start, end) = found.string, found.span()
        written = _VARIABLE.sub(r"\1", found[0]).rstrip(".,;:)]!*")
        url = clean(_UNFILLED.sub("1", written))
        if not url or is_reference(url) or _NO_HOST.search(host_of(url)):
            return None
        ahead = _label(text[max(0, start - 200) : start])
        words = [word.lower() for word in _WORD.findall(ahead)][-8:]
        label = " ".join(words).replace("web service", "webservice")
        if _names_something(ahead, label):
            if len(self._namespaces) < _MOST_REMEMBERED:
                self._namespaces.add(url.rstrip("/"))
            return None
        shape = path_evidence(url)
        is_wsdl = shape == 3 and "wsdl" in url.lower()
        if not is_wsdl and (
            shape < (3 if _MANIFEST.search(path) else 0)
            or _NO_SERVICE.search(written[len(origin_of(written)) :].partition("?")[0])
            or _OTHER_WORDS.search(" ".join(words[-3:]))
            or (_SERVES.search(label) and host_of(url) in ("localhost", "127.0.0.1", "0.0.0.0"))
        ):
            return None
        around = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
        if not is_wsdl and _is_rest(*around):
            return None
        named = set(label.split())
        says_soap, says_address = bool(named & _SOAP_WORDS), bool(named & _ADDRESS_WORDS)
        says_address |= bool(re.search(r"""\(\s*@?["']$""", ahead))
        if entry := _own_entry(*around):
            around, in_soap = (entry, ""), bool(_SPEAKS_SOAP.search(entry))
        is_near = in_soap and any(_SPEAKS_SOAP.search(_without_namespaces(e)) for e in around)
        has_path = len(url) > len(origin_of(url)) + 1
        is_sure = shape == 3 or (says_soap and bool(named & {"address", "endpoint", "location"}))
        weight = shape + 2 * says_soap + says_address + is_near
        weight += in_soap and (has_path or bool(named & _ENDPOINT_WORDS))
        weight += bool(shape and named & _ENDPOINT_WORDS) + _is_section(
            text[max(0, start - _NEAR) : start]
        )
        key = None
        if not is_sure and weight < 3:
            if in_soap or not says_address or not (named_by := _KEY.search(ahead)):
                return None
            key = _setting(named_by[1])
            if len(_WORD.findall(named_by[1])) < 2 or key in ("baseurl", "apiurl", "serverurl"):
                return None
        if _UNFILLED.search(written.rpartition("@")[2].partition("?")[0]) or _is_continued(found):
            return Mention(path, line, None, key=key)
        return Mention(path, line, service_address(url), url, is_sure, key)


def _filled_in(text: str) -> str:
    """With the file's own settings and constants put where `${name}` or `NAME + "` stands."""
    values: dict[str, str] = dict(_DEFINITION.findall(text))

    def value(use: re.Match[str]) -> str:
        if use[1]:
            return values.get(use[1], use[0])
        if use[2]:
            return use[3] + values[use[2]] if "://" in values.get(use[2], "") else use[0]
        return use[0] if "\n" in use[0] else ""

    return _USE.sub(value, text)


def _label(before: str) -> str:
    """What stands ahead of an address, back to the previous value. It may be on the line above."""
    *above, own = before.split("\n")
    # A value alone on its line, or in an element that is only called `value`.
    while above and not re.sub(r"<[\w:]*value>|\bvalue\b|[\W_]", "", own, flags=re.I):
        own = above.pop() + own
    return re.split(r"://[^\s\"'<>}]*|[;}]\s|</[\w:.-]+>|/>", own)[-1]


def _names_something(ahead: str, label: str) -> bool:
    """Namespaces, actions and algorithms look like addresses, and nothing answers there."""
    if re.search(r"(?:\{|xmlns[:\w.-]*\s*=\s*[\"']|xml:\")$", ahead):
        return True
    # The last attribute or argument decides: `namespace="x" address="`.
    nearest = _NAME_WORDS.split(label)
    after = set(nearest[-1].split())
    return len(nearest) > 1 and not after & {"address", "endpoint", "wsdl"} and len(after) < 3


def _is_rest(before: str, after: str) -> bool:
    """WCF and SoapUI describe REST services in the words that they use for SOAP."""
    tag = before.rpartition("<")[2] + after.partition(">")[0]
    if before.rfind("<") > before.rfind(">") and _SPEAKS_REST.search(tag):
        return True
    around = _without_namespaces(before[-400:] + after[:200])
    return bool(_SPEAKS_REST.search(around)) and not _SPEAKS_SOAP.search(around)


def _own_entry(before: str, after: str) -> str | None:
    """The settings that belong with one in a list of settings. Its other neighbours say nothing."""
    *above, own = before.split("\n")
    if not (key := _SETTING.fullmatch(own)):
        return None
    below = after.split("\n")[1:]
    if key[1] and "<" not in own:

        def inside(line: str) -> bool:
            return line.startswith(key[1])

        return "\n".join([*takewhile(inside, above[::-1]), own, *takewhile(inside, below)])
    stem = re.sub(r"[\W_]*(?:[A-Z]?[a-z]+|[A-Z]+)$", "", key[2])
    return "\n".join([own, *(line for line in above + below if stem in line)])


def _is_section(before: str) -> int:
    """2 if the address is indented below a key, or stands in an INI section, named for SOAP."""
    *above, own = before.split("\n")
    depth = len(own) - len(own.lstrip())
    for line in reversed(above):
        indent = len(line) - len(line.lstrip())
        heading = re.fullmatch(
            r"""\s*(?:["']?([\w.-]+)["']?\s*(?::|=>?)\s*[{\[]?|\[(.+)\])\s*""", line
        )
        if heading and (indent < depth or heading[2]):
            words = " ".join(_WORD.findall(heading[0])).lower().replace("web service", "ws")
            if _SOAP_WORDS.intersection(words.split()):
                return 2
            if heading[2]:
                break
        if line.strip():
            depth = min(depth, indent)
    return 0


def _is_continued(found: re.Match[str]) -> bool:
    """`"http://erp/services/" + name` is only the start of an address."""
    joined = re.match(r"""["']\s*[+.&]\s*[\w$(]""", found.string[found.end() : found.end() + 20])
    return bool(joined) and found[0].endswith(("/", ":"))


def _without_namespaces(text: str) -> str:
    return re.sub(r"xmlns[:\w.-]*=\S+", "", text)


def _setting(name: str) -> str:
    """`billing.url`, `BILLING_URL` and `BillingUrl` are one setting."""
    return re.sub(r"[\W_]", "", name).lower()
