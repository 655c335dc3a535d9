"""Addresses that a page mentions without linking them: in text, form fields and scripts."""

import re
from collections.abc import Iterator
from html import unescape

from wsdlhunter.extract.discovery import namespaces
from wsdlhunter.extract.discovery.page import Page

_HINTS = ("wsdl", ".asmx", ".svc", ".jws", ".wsil", "disco", ".dll/soap", ".exe/soap")
_HINT = re.compile(r"wsdl|\.(?:asmx|svc|jws|wsil)\b|[.?](?:vs)?disco\b|\.(?:dll|exe)/soap/", re.I)
_WRAPS = re.compile("<wbr\\s*/?>|&shy;|&#8203;|[\u00ad\u200b]", re.I)
_SCRIPT_ESCAPE = re.compile(r"\\(?:u00|x)([2-7][0-9a-fA-F])|\\([/\"'])")
_ENTITY = re.compile(r"&#?\w+;")
_STOP = r"""\s"'`<>\\{}|^“”‘’«»\u3000-\u303f\uff00-\uffef"""
_TOKEN = re.compile(rf"[^{_STOP}]+")
_ABSOLUTE = re.compile(r"https?://.+?(?=[,;]https?://|\]\(|$)", re.I)
_SCHEMELESS = re.compile(r"(?:www\.[\w.-]+|[\w-]+(?:\.[\w-]+){2,}|[\w.-]+:\d+)/")
_RELATIVE = re.compile(r"(?:\.{0,2}/)*[\w%~-][\w%~./;=-]*(?:\?.*)?")
_LABEL = re.compile(r"^(?:[(\[]|[\w-]+(?:=|:(?=/[^/])))")
_AFTER_HINT = re.compile(r"(?<=wsdl|asmx)[^\x00-\x7f].*", re.I)
_IN_TEXT = re.compile(rf"http(?<![^\s>(]http)s?://[^{_STOP}]{{1,2000}}")
_PATH = re.compile(r"/[\w/.-]+")
_PLACEHOLDER = re.compile(
    r"://(?:localhost|127\.0\.0\.1|(?:your|my)?[_-]?(?:server|host|domain|site)(?:[_-]?name)?)"
    r"(?![\w.-])|[\[$*]|\.\.\.",
    re.I,
)
_REACH = 2000


def mentions(page: Page, every_url: bool = False) -> Iterator[str]:
    """Those that hint at a service. The source is read, so any attribute or comment counts."""
    if not (lines := _lines_with(page, ("://",) if every_url else _HINTS)):
        return
    fields = (field.get("value", "").strip() for field in page.root.iter("input"))
    spaced = [v for v in fields if " " in v and v.startswith(("http://", "https://", "/"))]
    yield from spaced
    written: set[str] | None = None
    for address in _in_source(lines, page.is_markup, every_url):
        if "://" not in address:
            # A link's text is often the end of its address, and so is what follows a space in it.
            if written is None:
                written = _endings([*spaced, *(href for href, _ in page.anchors)])
            if address.removeprefix("//").lstrip("./") in written:
                continue
        yield address


def written_out(page: Page) -> Iterator[str]:
    """The URLs and paths that a reader sees as text, but for namespaces and made-up examples."""
    written = [*_IN_TEXT.finditer(page.source)]
    names = namespaces.in_columns(page) if written else ()
    for each in written:
        url = _trimmed(unescape(each[0]) if "&amp;" in each[0] else each[0])
        if not (
            is_made_up(url) or url in names or namespaces.is_labelled(page.source, each.start())
        ):
            yield url
    for element in page.root.iter("code", "tt"):
        if _PATH.fullmatch(element.text or ""):
            yield element.text or ""


def is_made_up(url: str) -> bool:
    return bool(_PLACEHOLDER.search(url))


def _lines_with(page: Page, hints: tuple[str, ...]) -> str:
    """Plain searches are far quicker than the patterns that follow, so these get little text."""
    lower = page.lower
    # A few letters grow when they are lowered, and then the places found would be off.
    if len(lower) != len(page.source):
        return page.source
    spans = set()
    for hint in hints:
        end = 0
        while (at := lower.find(hint, end)) >= 0:
            end = lower.find("\n", at) + 1 or len(lower)
            spans.add((lower.rfind("\n", 0, at) + 1, end))
    return "".join(page.source[start:end] for start, end in sorted(spans))


def _endings(addresses: list[str]) -> set[str]:
    return {
        each[start.end() :]
        for each in addresses
        if len(each) <= _REACH and _HINT.search(each)
        for start in re.finditer(r"^|[/ \\]", each)
    }


def _in_source(source: str, is_markup: bool, every_url: bool) -> Iterator[str]:
    text = _SCRIPT_ESCAPE.sub(_unescape, _WRAPS.sub("", source))
    # Only whole entities: `&copy=1` in a query is not a copyright sign.
    text = _ENTITY.sub(lambda match: unescape(match[0]), text) if is_markup else text
    done = 0
    for hint in (re.compile("://") if every_url else _HINT).finditer(text):
        if hint.start() < done:
            continue
        before = _TOKEN.match(text[max(done, hint.start() - _REACH) : hint.start()][::-1])
        start = hint.start() - (before.end() if before else 0)
        token = _TOKEN.match(text, start)
        assert token is not None
        done = token.end()
        # One that is named like a service may still be one: Axis makes namespaces of endpoints.
        if every_url and namespaces.is_labelled(text, start):
            continue
        if (
            done - start <= _REACH
            and text[done : done + 1] != "{"
            and text[start - 1 : start] != "}"
        ):
            quoted = text[start - 1 : start] in ('"', "'") and text[done : done + 1] in ('"', "'")
            yield from _addresses(token[0], quoted)


def _addresses(token: str, quoted: bool) -> Iterator[str]:
    if "://" in token:
        yield from map(_trimmed, _ABSOLUTE.findall(token))
        return
    token = _trimmed(_LABEL.sub("", token))
    if _SCHEMELESS.match(token):
        yield "//" + token
    elif _RELATIVE.fullmatch(token):
        # In prose `orders.wsdl` is a file's name, and `SOAP/WSDL` is no address at all.
        is_path = token.startswith(("/", ".")) or "?" in token
        if is_path or ("." in token and (quoted or "/" in token)):
            yield token


def _trimmed(address: str) -> str:
    """Without the punctuation of the sentence around it."""
    address = _AFTER_HINT.sub("", address)
    while address and (
        address[-1] in ".,;:!*]?"
        or (address[-1] == ")" and address.count(")") > address.count("("))
    ):
        address = address[:-1]
    return address


def _unescape(match: re.Match[str]) -> str:
    return match[2] or chr(int(match[1], 16))
