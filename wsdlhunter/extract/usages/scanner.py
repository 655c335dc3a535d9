"""Find the SOAP addresses in configuration and source code of any format.

A project's files are scanned together, since one may hold a setting that only another shows to be
a SOAP address, or to be a namespace.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from wsdlhunter.extract.usages.addresses import clean, service_address
from wsdlhunter.extract.usages.evidence import SPEAKS_SOAP, Verdict, judge, setting_key

_URL = re.compile(
    r"(?:https?|net\.(?:tcp|pipe|msmq)|soap\.tcp)://"
    r"(?:[^\s/:@\"'<>]*:[^\s\"'<>@]{0,200}@)?"  # A password may hold what an address may not.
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
_DEFINITION = re.compile(
    r"""(?<![\w.-])([\w.-]++)[ \t]*+[=:][ \t]*["']?([\w.:/-]+)["']?;?$""", re.M
)
_USE = re.compile(r"""[$#]?\{([\w.-]{1,80})\}|\$?\b(\w++) ?[+.] ?(["'])|["'] ?\+\s*["']""")
_PATH_ALONE = re.compile(r"""(?:\}|[+.&] ?["'])/[\w/.-]+(?:\.asmx|\.svc|\?wsdl)\b""", re.I)
# Ways to refer to a setting: ${name}, getProperty("name"), env.NAME.
_REFERENCE = re.compile(r"""[{"'.:]([A-Za-z][\w.-]{4,80}+)(?!" *(?::|value))""")
_MARKUP = re.compile(
    r"""\s*(?:<[?!]|<[\w:.-]+(?:\s+[\w:]+\s*=|\s*/?>.*<|\s*$)|[{\[]\s*(?:["{]|$))"""
)
_ASSIGNMENT = re.compile(r"""^[^/#]*?[\w\]"']\s*(?:=|\(\s*["'])""")
_PAIR = re.compile(r"""^[^/#]*?[\w"']:\s+\S""")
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
        speaks_soap = bool(SPEAKS_SOAP.search(text))
        if not (speaks_soap or re.search(r":\\?/|\.asmx|\.svc", text)):
            return
        text = _ESCAPE.sub(lambda found: _ESCAPES[found[0]], text)
        text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
        text = _filled_in(text)
        for found in _PATH_ALONE.finditer(_URL.sub("", text)):
            line = first_line + found.string.count("\n", 0, found.start())
            self._mentions[path, line, None] = Mention(path, line, None)
        if speaks_soap and len(self._settings) < _MOST_REMEMBERED:
            self._settings.update(map(setting_key, set(_REFERENCE.findall(text))))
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
            key = each.path, each.address or each.line
            if is_read and not is_name and key not in seen:
                seen.add(key)
                yield each

    def _judge(self, path: str, line: int, found: re.Match[str], in_soap: bool) -> Mention | None:
        written = _VARIABLE.sub(r"\1", found[0]).rstrip(".,;:)]!*")
        # `namespace#wsdl.endpoint(...)` names a part of a WSDL.
        if "#wsdl." in written or not (url := clean(_UNFILLED.sub("1", written))):
            return None
        text, (start, end) = found.string, found.span()
        around = text[max(0, start - _NEAR) : start], text[end : end + _NEAR]
        verdict, key = judge(url, *around, path=path, in_soap=in_soap)
        if verdict == Verdict.NAME and len(self._namespaces) < _MOST_REMEMBERED:
            self._namespaces.add(url.rstrip("/"))
        if verdict in (Verdict.NAME, Verdict.OTHER):
            return None
        if _UNFILLED.search(written.partition("?")[0].rpartition("@")[2]) or _is_continued(found):
            return Mention(path, line, None, key=key)
        return Mention(path, line, service_address(url), url, verdict == Verdict.SURE, key)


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


def _is_continued(found: re.Match[str]) -> bool:
    """`"http://erp/services/" + name` is only the start of an address."""
    joined = re.match(r"""["']\s*[+.&]\s*[\w$(]""", found.string[found.end() : found.end() + 20])
    return bool(joined) and found[0].endswith(("/", ":"))
