"""From a page's text to a tree, and the words a reader would see."""

import re
import secrets
from collections.abc import Iterator
from weakref import WeakValueDictionary

from lxml import etree

from wsdlhunter.urls import resolve

Element = etree._Element

_PARSER = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
_DOCUMENT_END = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
_UNSEEN = frozenset({"script", "style", "template", "button", "select"})
_INLINE = frozenset(
    {"a", "abbr", "b", "big", "code", "em", "font", "i", "mark", "nobr", "small", "span"}
    | {"strong", "sub", "sup", "time", "tt", "u", "wbr"}
)
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")

_MENU_MARK = "data-repeated-menu"


class Menu:
    """A list of plain links that many pages share. Their trees have an empty `ul` in its place.

    `elements` and `text_of` read through that. It is found for as long as something holds it.
    """

    def __init__(self, root: Element, size: int) -> None:
        self.root, self.size = root, size
        self.links = [(href, each) for each in root.iter("a") if (href := each.get("href"))]
        self.key = secrets.token_hex(8)  # So that no page can claim to have it.
        self.stand_in = f'<ul {_MENU_MARK}="{self.key}"></ul>'
        _menus[self.key] = self


_menus: WeakValueDictionary[str, Menu] = WeakValueDictionary()


def menu_at(element: Element) -> Menu | None:
    """The menu that this element stands in for."""
    key = element.get(_MENU_MARK)
    return _menus.get(key) if key else None


def elements(root: Element, *tags: str) -> Iterator[Element]:
    """As `root.iter`, with the elements of each menu in its place."""
    for each in root.iter(*tags, "ul") if tags else root.iter():
        if each.tag == "ul" and (menu := menu_at(each)):
            yield from menu.root.iter(*tags)
            if not tags:
                yield each  # For the text that follows it.
        elif not tags or each.tag in tags:
            yield each


def parse_html(text: str) -> Element:
    """Parse any text as HTML. What is not HTML gives an empty document."""
    # Browsers read on after a stray </html>; libxml2 does not.
    markup = _DOCUMENT_END.sub(b"", text.encode("utf-8", "replace"))
    try:
        root: Element | None = etree.fromstring(markup, _PARSER)
    except etree.LxmlError:
        root = None
    return etree.Element("html") if root is None else root


def base_url(root: Element, url: str) -> str:
    """The address that the page's relative links start from."""
    for base in root.iter("base"):
        if href := base.get("href"):
            return resolve(url, href) or url
    return url


def tidy(text: str) -> str:
    """Collapse white space, and drop the invisible characters that pages wrap long words with."""
    return " ".join((text if text.isascii() else _INVISIBLE.sub("", text)).split())


def text_of(element: Element) -> str:
    """An element's visible text on one line, with a space wherever a browser would break."""
    if not len(element) and element.tag != "ul":
        return tidy(element.text or "")
    parts = []
    walk = etree.iterwalk(element, events=("start", "end"))
    for event, node in walk:
        if node.tag not in _INLINE:
            parts.append(" ")
        if event == "end":
            if node is not element:
                parts.append(node.tail or "")
        elif node.tag in _UNSEEN:
            walk.skip_subtree()
        elif node.tag == "ul" and (menu := menu_at(node)):
            parts.append(text_of(menu.root))
        else:
            parts.append(node.text or "")
    return tidy("".join(parts))
