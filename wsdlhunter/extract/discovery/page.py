"""A response as discovery reads it: its links, and its text only when somebody asks."""

import re
from functools import cached_property

from wsdlhunter.extract.html import Element, base_url, decode, parse_html, text_of, tidy

_LINKED = {"a": "href", "area": "href", "frame": "src", "iframe": "src", "link": "href"}
_ASSETS = re.compile(r"stylesheet|icon|pre(?:load|connect|fetch)|manifest|pingback|edituri", re.I)
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;,]?\s*(?:url\s*=\s*)?["']?([^"']*)""", re.I)
_MARKUP = re.compile(r"<(?:[a-zA-Z][\w:]*[\s>/]|!)")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)

# The address as written, and the element that holds it, if one does.
Anchor = tuple[str, Element | None]


class Page:
    def __init__(self, url: str, body: bytes, content_type: str = "", refresh: str = "") -> None:
        self.url, self._refresh = url, refresh
        self.source = decode(body, content_type)
        self.lower = self.source.lower()
        self.is_markup = "html" in content_type.lower() or bool(_MARKUP.search(self.source[:2048]))
        self.root = parse_html(self.source if self.is_markup else "")
        self.base = base_url(self.root, url) if "<base" in self.lower else url

    @cached_property
    def anchors(self) -> list[Anchor]:
        found: list[Anchor] = [(target, None) for target in self.refreshes]
        for element in self.root.iter(*_LINKED):
            tag = str(element.tag)
            href = element.get(_LINKED[tag])
            if href and not (tag == "link" and _ASSETS.search(element.get("rel", ""))):
                found.append((href, element))
        if "<noframes" in self.lower:
            # Its content is raw text to the parser.
            for element in self.root.iter("noframes"):
                links = parse_html(element.text or "").iter("a")
                found += [(href, link) for link in links if (href := link.get("href"))]
        return found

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

    @cached_property
    def title(self) -> str:
        element = next(self.root.iter("title"), None)
        return "" if element is None else text_of(element)[:500]

    @cached_property
    def text(self) -> str:
        """What a reader sees."""
        if not self.is_markup:
            return tidy(self.source)
        # A tree of its own, since the links of hidden menus still count.
        root = parse_html(self.source)
        for element in list(root.iter()):
            hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
            if element.tag in ("iframe", "noframes") or (hidden and element.tag != "body"):
                element.clear(keep_tail=True)
            elif element.tag in ("button", "select"):
                element.tag = "div"
        return text_of(root)


def label_of(element: Element | None) -> str:
    """A link's text, or what stands in for it."""
    if element is None:
        return ""
    if text := text_of(element):
        return text[:200]
    labels = (node.get(name) for node in element.iter() for name in ("alt", "title", "name"))
    return tidy(next(filter(None, labels), ""))[:200]
