"""A response as discovery reads it, and the pages that `keyword` and `index_pages` keep."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from unicodedata import normalize
from urllib.parse import quote

from wsdlhunter.extract.html import Element, base_url, menu_at, parse_html, text_of, tidy
from wsdlhunter.extract.menus import parse_page
from wsdlhunter.items import KeptPage
from wsdlhunter.scope.safety import is_harmful
from wsdlhunter.text import charset_of, decode, encoding_of
from wsdlhunter.urls import resolve

_LINKED = {"a": "href", "area": "href", "frame": "src", "iframe": "src", "link": "href"}
_LINKED |= {"embed": "src", "object": "data"}
_ASSETS = re.compile(r"stylesheet|icon|pre(?:load|connect|fetch)|manifest|pingback|edituri", re.I)
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?["']?([^"']*)""", re.I)
_SECTIONS = ("nav", "header", "footer", "aside", "main", "article", "table", "p")
_MOST_BOXES = 5
_NO_DIGITS = str.maketrans("", "", "0123456789")
_MARKUP = re.compile(r"<(?:[a-zA-Z][\w:]*[\s>/]|!)")
_DATA = re.compile(r"\s*(?:[{\[]|<\?xml|<rss|<feed)")
_MOVES = re.compile(
    r"""\blocation(?:\.href)?\s*(?:=|\.(?:replace|assign)\()\s*["']([^"'\\]+)["']\s*(?![\s+])"""
)
_ONLY_MOVES = re.compile(
    r"""\s*(?:javascript:)?\s*(?:\w+\.)*(?:location(?:\.href)?\s*=|open\()\s*["']([^"'\\]+)["']"""
    r"""(?:,[^()]*)?\)?[\s;]*(?:return false[\s;]*)?"""
)
_PAGE_PATH = re.compile(r"(?:https?://|/)\S+|\S+\.(?:html?|aspx?|jsp|php)(?:\?\S*)?", re.I)
# Chinese and Japanese are written without spaces, so a line break can fall inside a word.
_CJK = "[\u3040-\u30ff\u3400-\u9fff]"
_BREAK_IN_WORD = re.compile(rf"(?<={_CJK})[ \t]*+[\r\n]\s*+(?={_CJK})")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_MARKS = ("title", "aria-label", "class", "data-method", "onclick")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)

# The address as written, and the element that holds it, if one does.
Anchor = tuple[str, Element | None]


class Page:
    def __init__(self, url: str, body: bytes, content_type: str = "", refresh: str = "") -> None:
        self.url, self._refresh = url, refresh
        self._body, self._content_type = body, content_type
        self.source = decode(body, charset_of(content_type))
        self.lower = self.source.lower()
        self.is_markup = "html" in content_type.lower() or bool(_MARKUP.search(self.source[:2048]))
        self.root, self._menus = parse_page(self.source if self.is_markup else "")
        self.base = base_url(self.root, url) if "<base" in self.lower else url

    @cached_property
    def anchors(self) -> list[Anchor]:
        found: list[Anchor] = [(target, None) for target in self.refreshes]
        for element in self.root.iter(*_LINKED, "ul"):
            if (tag := str(element.tag)) == "ul":
                found += menu.links if (menu := menu_at(element)) else ()
                continue
            href = element.get(_LINKED[tag]) or element.get("xlink:href")
            if href and not (tag == "link" and _ASSETS.search(element.get("rel", ""))):
                found.append((href if href.isascii() else self._as_sent(href), element))
        if "serviceinspection" in self.lower:
            metas = (m for m in self.root.iter("meta") if m.get("name") == "serviceInspection")
            found += [(href, None) for meta in metas if (href := meta.get("content"))]
        if "<noframes" in self.lower:
            # Its content is raw text to the parser.
            for element in self.root.iter("noframes"):
                links = parse_html(element.text or "").iter("a")
                found += [(href, link) for link in links if (href := link.get("href"))]
        if "onclick" in self.lower or "<option" in self.lower:
            found += self._menu_entries()
        if not found:
            # A front page that is only there to send the browser on.
            scripts = (script.text or "" for script in self.root.iter("script"))
            found = [(href, None) for script in scripts for href in _MOVES.findall(script)]
        return found

    def _menu_entries(self) -> Iterator[Anchor]:
        """Buttons and drop-down lists that only take a browser to another page."""
        for element in self.root.iter():
            if element.tag == "option" and _PAGE_PATH.fullmatch(element.get("value", "")):
                href = element.get("value", "")
            elif move := _ONLY_MOVES.fullmatch(element.get("onclick") or ""):
                href = move[1]
            else:
                continue
            if not is_harmful(f"///{href}", label_of(element)):
                yield href, element

    def _as_sent(self, href: str) -> str:
        """Browsers send a query in the page's charset, and a path in UTF-8."""
        path, mark, query = href.partition("?")
        if not query.isascii():
            with suppress(UnicodeError):  # A character reference may name any character.
                query = _NOT_ASCII.sub(lambda run: quote(run[0], "", self._charset), query)
        return path + mark + query

    @cached_property
    def _charset(self) -> str:
        name = encoding_of(self._body, charset_of(self._content_type))
        return "utf-8" if name.startswith("utf") else name

    @cached_property
    def refreshes(self) -> list[str]:
        """Where a meta element or the Refresh header sends a browser."""
        contents = [self._refresh] + [
            meta.get("content", "")
            for meta in (self.root.iter("meta") if "refresh" in self.lower else ())
            if meta.get("http-equiv", "").strip().lower() == "refresh"
        ]
        matches = (_REFRESH.match(content) for content in contents if content)
        return [match[1].strip() for match in matches if match and match[1].strip()]

    @property
    def is_code(self) -> bool:
        return any(name in self._content_type.lower() for name in ("script", "json"))

    @property
    def may_be_data(self) -> bool:
        """Might it be JSON or XML? Servers give both as text, and as HTML."""
        return bool(_DATA.match(self.source)) or "xml" in self._content_type.lower()

    @cached_property
    def title(self) -> str:
        element = next(self.root.iter("title"), None)
        return "" if element is None else text_of(element)[:500]

    @cached_property
    def text(self) -> str:
        """What a reader sees."""
        source = self.source if self.source.isascii() else _BREAK_IN_WORD.sub("", self.source)
        if not self.is_markup:
            return tidy(source)
        # A tree of its own, since the links of hidden menus still count.
        root = parse_html(source)
        for element in list(root.iter()):
            hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
            if element.tag in ("iframe", "noframes") or (hidden and element.tag != "body"):
                element.clear(keep_tail=True)
            elif element.tag in ("button", "select"):
                element.tag = "div"
        return text_of(root)


def marks_of(element: Element | None) -> str:
    """What the markup says that a link does. An icon has no text to say it."""
    nodes = () if element is None else element.iter()
    return " ".join(node.get(name, "") for node in nodes for name in _MARKS)


def label_of(element: Element | None) -> str:
    """A link's text, or what stands in for it."""
    if element is None:
        return ""
    if text := text_of(element):
        return text[:200]
    labels = (node.get(name) for node in element.iter() for name in ("alt", "title", "name"))
    return tidy(next(filter(None, labels), ""))[:200]


def place_on_page(element: Element | None) -> str:
    """The link's own class, and the nearest box around it that has a name. Digits name one item."""
    if element is None:
        return ""
    place = element.get("class", "").partition(" ")[0]
    for box in islice(element.iterancestors(), _MOST_BOXES):
        name = box.get("class", "").partition(" ")[0] or box.get("id", "")
        if name or box.tag in _SECTIONS:
            place = f"{box.tag!s}.{name[:30]} {place}"
            break
    return place[:80].translate(_NO_DIGITS)


_MOST_TEXT = 500_000


@dataclass(frozen=True, slots=True)
class PageKeeper:
    keyword: str | None = None
    every_page: bool = False

    def keep(self, page: Page) -> KeptPage | None:
        if not (self.keyword or self.every_page) or page.is_code:
            return None
        holds = self.keyword is not None and _folded(tidy(self.keyword)) in _folded(page.text)
        if not (holds or (self.every_page and (page.text or page.anchors))):
            return None
        hrefs = {href for href, _ in page.anchors} if self.every_page else set()
        links = {resolve(page.base, href) for href in hrefs} - {page.url}
        text = page.text[:_MOST_TEXT]
        return KeptPage(page.url, page.title, text, sorted(filter(None, links)), holds)


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    # Case folding leaves the dot of a Turkish İ behind.
    return normalize("NFKC", text).casefold().replace("i\u0307", "i")
