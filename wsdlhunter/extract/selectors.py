"""CSS and XPath selectors, compiled once."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from lxml import etree

from wsdlhunter.extract.html import Element

Node = Element | str
Selector = Callable[[Element], list[Node]]

_LOOKS_LIKE_XPATH = re.compile(r"[/(@]|\.(?:$|[./\[])|[a-z-]+\(")
_EXSLT = {"re": "http://exslt.org/regular-expressions"}


@dataclass(frozen=True, slots=True)
class _XPath:
    compiled: etree.XPath

    def __call__(self, element: Element) -> list[Node]:
        found = self.compiled(element)
        if isinstance(found, list):
            return found
        return [found] if isinstance(found, str) else [str(found)]


def compile_selector(source: str) -> Selector:
    """Compile CSS (with parsel's `::text` and `::attr()`) or XPath. Raises ValueError."""
    language, _, expression = source.strip().partition(":")
    if language not in ("css", "xpath"):
        expression = source.strip()
        language = "xpath" if _LOOKS_LIKE_XPATH.match(expression) else "css"
    if language == "css":
        expression = _translate(expression)
    try:
        compiled = etree.XPath(expression, namespaces=_EXSLT, smart_strings=False)
        compiled(etree.Element("html"))  # Unknown functions show only when evaluated.
    except (etree.XPathError, re.error) as error:
        raise ValueError(f"is not valid XPath ({error})") from None
    return _XPath(compiled)


def _translate(css: str) -> str:
    from cssselect import SelectorError
    from parsel.csstranslator import HTMLTranslator

    try:
        return HTMLTranslator().css_to_xpath(css)
    except SelectorError as error:
        raise ValueError(
            f'is not valid CSS ({error}); if it is XPath, start it with "/", "./" or "xpath:"'
        ) from None
