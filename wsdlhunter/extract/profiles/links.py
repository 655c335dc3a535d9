"""Choosing which links of a registry page to follow."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from wsdlhunter.extract.html import Element
from wsdlhunter.extract.profiles.facts import value_of
from wsdlhunter.extract.profiles.rules import LinkRule, Profile, target_of
from wsdlhunter.extract.profiles.selectors import Node, Selector
from wsdlhunter.extract.values import CATEGORY_SEPARATOR
from wsdlhunter.urls import host_of, origin_of, resolve

_LONGEST_TEXT = 200
_ANCHORS = ("a", "area", "link")
_SCRIPTED = re.compile(r"""location(?:\.href)?\s*=\s*(["'])([^"']*)\1\s*(?:;|$)""")
# Menus repeat these on every page.
_resolve_from_root = lru_cache(maxsize=1024)(resolve)


@dataclass(slots=True)
class RegistryLink:
    """`context` is small and JSON-able, and goes back to `read_page` with the linked page."""

    url: str
    page_type: str
    is_next: bool = False
    context: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Page:
    """A page being read. A profile's Python functions get one as their first argument."""

    url: str
    page_type: str | None
    format: str
    root: Any  # An lxml element, or JSON data.
    base: str
    context: Mapping[str, Any]


def every_link(root: Element) -> list[Node]:
    return [root]


def follow(profile: Profile, page: Page, rule: LinkRule) -> list[RegistryLink]:
    """The links that a rule picks, one for each page that they lead to."""
    ignore_query = profile.pages[rule.to].ignore_query
    chosen: dict[str, RegistryLink] = {}
    for url, anchor in _candidates(profile, page, rule.select, rule.to, rule.offsite):
        target = target_of(url)
        text = value_of(anchor) if anchor is not None and (rule.text or rule.text_as) else ""
        if (rule.pattern and not rule.pattern.search(target)) or (
            rule.text and not rule.text.search(text)
        ):
            continue
        key = _host(url) + (_path(url) if ignore_query else target)
        link = RegistryLink(url, rule.to, context=_context(page.context, rule.text_as, text))
        known = chosen.setdefault(key, link)
        # The plainest address is the page itself, and the others are its tabs. A picture
        # before the title links to the same place, but has no words to hand down.
        if len(url) < len(known.url) or (url == known.url and known.context == page.context):
            chosen[key] = link
    return list(chosen.values())


def next_page(profile: Profile, page: Page, select: Selector, page_type: str | None) -> str | None:
    urls = [url for url, _ in _candidates(profile, page, select, page_type, offsite=False)]
    # An arrow to the next provider may carry the same class as the pager's.
    return min(urls, key=lambda url: _path(url) != _path(page.url), default=None)


def _candidates(
    profile: Profile, page: Page, select: Selector, page_type: str | None, offsite: bool
) -> Iterator[tuple[str, Element | None]]:
    told_by_url = page_type is None or profile.pages[page_type].url is not None
    home, origin = _host(page.url), origin_of(page.base)
    for href, anchor in _hrefs(select, page):
        if href[:1] == "/":
            url = _resolve_from_root(origin, href)
        else:
            url = None if href.strip()[:1] in ("", "#") else resolve(page.base, href)
        if url is None or url == page.url:
            continue
        if told_by_url and profile.page_type(url) != page_type:
            continue
        if offsite or _same_site(home, _host(url)):
            yield url, anchor


def _hrefs(select: Selector, page: Page) -> Iterator[tuple[str, Element | None]]:
    """A selector may pick a link, something around links, or something inside a link."""
    for node in select(page.root):
        if isinstance(node, str):
            yield node, None
        elif isinstance(node, dict):
            yield str(node.get("href") or node.get("url") or ""), None
        elif page.format == "xml":
            yield node.get("href") or node.text or "", node
        else:
            tags = ("a",) if select is every_link else _ANCHORS
            anchors = list(node.iter(*tags)) or list(node.iterancestors("a"))
            for anchor in anchors or [node]:
                yield _destination(anchor), anchor


def _destination(element: Element) -> str:
    """A link's address, or that of a button or row which a script makes into one."""
    href: str = element.get("href", "")
    if href not in ("", "#"):
        return href
    scripted = _SCRIPTED.search(element.get("onclick", ""))
    return element.get("data-href") or element.get("data-url") or (scripted[2] if scripted else "")


def _context(inherited: Mapping[str, Any], key: str | None, text: str) -> dict[str, Any]:
    context = dict(inherited)
    if key and text:
        above = [context[key]] if key == "category" and key in context else []
        context[key] = CATEGORY_SEPARATOR.join([*above, text[:_LONGEST_TEXT]])
    return context


def _host(url: str) -> str:
    return _host_at(origin_of(url))


@lru_cache(maxsize=64)
def _host_at(origin: str) -> str:
    return host_of(origin).removeprefix("www.")


def _path(url: str) -> str:
    return target_of(url).partition("?")[0].rstrip("/")


def _same_site(one: str, other: str) -> bool:
    return one == other or one.endswith(f".{other}") or other.endswith(f".{one}")
