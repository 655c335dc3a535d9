"""Menus, which make up most of a page. One that a site repeats is parsed only once.

In a page's tree an empty `ul` then stands in for it: see `html.Menu`.
"""

import re
from collections import Counter
from collections.abc import Iterator

from cachetools import LRUCache
from lxml import etree

from wsdlhunter.extract.html import Element, Menu, menu_at, parse_html

_SURE_SIGNS = "wsdl .asmx .svc .jws net.tcp: net.pipe: net.msmq: jms:".split()  # noqa: SIM905
writes_address = etree.XPath(
    "boolean(.//text()[contains(., '://')][not(parent::script or parent::style)]"
    " | .//input[contains(@value, '://')])"
)
_HAS_LOOSE_TEXT = etree.XPath("boolean(.//text()[normalize-space()][not(ancestor::a[@href])])")

_LIST_TAG = re.compile(r"<(?:ul[\s>]|/ul>)")
_TAG = re.compile(r"<(/?)([^\s/>]*)")
_PAIRED = frozenset({"ul", "a", "span", "b", "i", "em", "strong", "small"})
_PLAIN_TAGS = _PAIRED | {"li", "img", "br"}
_PLAIN_ATTRIBUTE = re.compile(
    "href|title|class|id|rel|target|role|style|tabindex|(?:href)?lang|aria-.*|src|alt|width|height"
)
_SHORTEST, _LONGEST = 300, 200_000  # Characters of markup.
_MOST_MARKUP = 500_000
_MOST_LISTS = 2000


_verdicts: LRUCache[int, bool] = LRUCache(_MOST_LISTS)
# By the hash of a list's markup: whether it may be a menu. A list met once is only noted.
_met: LRUCache[int, bool] = LRUCache(_MOST_LISTS)
_parsed: LRUCache[int, Menu] = LRUCache(_MOST_MARKUP, lambda menu: menu.size)


def parse_page(source: str) -> tuple[Element, list[Menu]]:
    """A page's tree, and the menus left out of it. Keep them for as long as the tree."""
    parts: list[str] = []
    menus, done = [], 0
    for start, end in _outer_lists(source):
        if menu := _repeated(source[start:end]):
            parts += source[done:start], menu.stand_in
            menus.append(menu)
            done = end
    if menus:
        root = parse_html("".join([*parts, source[done:]]))
        # What looked like a list may be in a comment, a script, a sample of code or a link.
        placed = [each for each in root.iter("ul") if menu_at(each)]
        is_enclosed = any([*each.iterancestors("pre", "a")] for each in placed)
        if len(placed) == len(menus) and not is_enclosed:
            return root, menus
    return parse_html(source), []


def is_menu(element: Element) -> bool:
    """Whether a list has nothing but links, and none of them is to a service."""
    key = hash(etree.tostring(element, encoding="utf-8", with_tail=False))
    if (verdict := _verdicts.get(key)) is None:
        verdict = _verdicts[key] = gives_no_address(element) and not _HAS_LOOSE_TEXT(element)
    return verdict


def gives_no_address(element: Element) -> bool:
    return not (has_sure_sign(markup_of(element).lower()) or writes_address(element))


def has_sure_sign(text: str) -> bool:
    return any(sign in text for sign in _SURE_SIGNS)


def markup_of(element: Element) -> str:
    return etree.tostring(element, encoding="unicode", with_tail=False)


def _outer_lists(source: str) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for tag in _LIST_TAG.finditer(source):
        if tag[0] != "</ul>":
            start, depth = start if depth else tag.start(), depth + 1
        elif depth and not (depth := depth - 1) and _SHORTEST <= tag.end() - start <= _LONGEST:
            yield start, tag.end()


def _repeated(markup: str) -> Menu | None:
    key = hash(markup)
    if menu := _parsed.get(key):
        return menu
    if key not in _met:
        _met[key] = True
    elif _met[key] and (root := _alone(markup)) is not None:
        menu = _parsed[key] = Menu(root, len(markup))
    else:
        _met[key] = False
    return menu


def _alone(markup: str) -> Element | None:
    """The list as a tree, if it is a menu that would be read the same on any page."""
    tags = Counter(_TAG.findall(markup))
    if any(name not in _PLAIN_TAGS for _, name in tags):
        return None
    # A stray or missing end tag changes the elements around the list.
    if tags["/", "li"] > tags["", "li"] or any(tags["", n] != tags["/", n] for n in _PAIRED):
        return None
    root = next(parse_html(markup).iter("ul"), None)
    if root is None or root.getnext() is not None or root.tail or not is_menu(root):
        return None
    for each in root.iter():
        href = each.get("href", "")
        if not href.isascii() or "(" in href:
            return None
        if each.tag == "ul" and each.find(".//a") is None:  # A script may be going to fill it.
            return None
        if not all(map(_PLAIN_ATTRIBUTE.fullmatch, map(str, each.keys()))):
            return None
    return root
