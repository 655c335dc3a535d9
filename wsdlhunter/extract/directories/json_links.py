"""The links of a JSON document, as if they were a page's, and the next page that it implies."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlencode

from lxml import etree

from wsdlhunter.extract.discovery.page import Anchor

_ADDRESS = re.compile(r"(?:https?://|\.{0,2}/|\?)\S+")
_LINK_KEY = re.compile(r"ur[li]$|href$|link$|^next$|^self$", re.I)
_PLAIN_KEY = re.compile(r"_?(?:ur[li]|href|links?|self)", re.I)
_NEXT = re.compile(
    r"(?:@\w+\.)?(?:next|suivante?|siguiente|proxim[ao]|weiter)(?:_?(?:page|url|uri|link))*", re.I
)
_CURSOR = re.compile(r"next_?(cursor|page_?token|token|page|offset)", re.I)
# Keys without case or underscores.
_PAGES = ("page", "currentpage", "pagenumber", "pageno", "pagenum", "pageindex", "number")
_OFFSETS = ("offset", "start", "skip", "startindex")
_PAGE_COUNTS = ("pages", "totalpages", "pagecount", "lastpage", "numpages")
_TOTALS = ("total", "totalcount", "totalitems", "totalresults", "totalelements", "count")
_DEEPEST = 12


def json_anchors(url: str, data: Any) -> list[Anchor]:
    links = list(_links(data, "", _DEEPEST))
    if not any(_NEXT.fullmatch(text) for _, text in links) and (following := _next_page(url, data)):
        links.append((following, "next"))
    return [(href, _anchor(text)) for href, text in links]


def _anchor(text: str) -> Any:
    element = etree.Element("a")
    element.text = "next" if _NEXT.fullmatch(text) else "".join(filter(str.isprintable, text))
    return element


def _links(node: Any, text: str, depth: int) -> Iterator[tuple[str, str]]:
    """Each address with its key, or with its object's name where the key only says "link"."""
    if depth and isinstance(node, list):
        for each in node:
            yield from _links(each, text, depth - 1)
    elif depth and isinstance(node, dict):
        names = (node.get(key) for key in ("rel", "name", "title"))
        own = next((name for name in names if isinstance(name, str)), text)
        for key, value in node.items():
            label = own if _PLAIN_KEY.fullmatch(key) else key
            if not isinstance(value, str):
                yield from _links(value, label, depth - 1)
            elif _ADDRESS.fullmatch(value) or (_LINK_KEY.search(key) and re.search("[/?]", value)):
                yield value, label
    elif isinstance(node, str) and _ADDRESS.fullmatch(node):
        yield node, text


def _next_page(url: str, data: Any) -> str | None:
    """Many APIs give only a page's number or offset and a total, or a cursor."""
    if not isinstance(data, dict):
        return None
    fields = {k: v for each in data.values() if isinstance(each, dict) for k, v in each.items()}
    fields |= data
    size = max((len(each) for each in fields.values() if isinstance(each, list)), default=0)
    if not size:
        return None
    query = dict(parse_qsl(url.partition("?")[2], keep_blank_values=True))
    numbers = {_plain(k): v for k, v in fields.items() if type(v) is int}

    def number(names: tuple[str, ...]) -> int | None:
        return next((numbers[name] for name in names if name in numbers), None)

    def at(names: tuple[str, ...], default: str, value: object) -> str:
        name = next((key for key in query if _plain(key) in names), default)
        return f"{url.partition('?')[0]}?{urlencode(query | {name: value})}"

    for key, value in fields.items():
        if (cursor := _CURSOR.fullmatch(key)) and type(value) in (str, int) and value:
            name = cursor[1][0].lower() + cursor[1][1:]
            return at((_plain(name),), name, value)
    total, offset, page = number(_TOTALS), number(_OFFSETS), number(_PAGES)
    if offset is not None:
        name = next(key for key in fields if _plain(key) in _OFFSETS)
        is_last = total is not None and size != total <= offset + size
        return None if is_last else at(_OFFSETS, name, offset + size)
    # Pages may count from 0 or from 1, so it is an empty page that ends a list.
    if page is not None and number(_PAGE_COUNTS) != 1 and page <= (number(_PAGE_COUNTS) or page):
        return at(_PAGES, "page", page + 1)
    return None


def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")
