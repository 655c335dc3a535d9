"""CSS, XPath and JMESPath selectors, and templates made of them, compiled once."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from lxml import etree

from wsdlhunter.extract.html import Element, text_of, tidy

FORMATS = ("html", "json", "xml")

Node = Element | str | dict[str, Any]
Selector = Callable[[Any], list[Node]]

_LOOKS_LIKE_XPATH = re.compile(r"[/(@]|\.(?:$|[./\[])|[a-z-]+\(")
_EXSLT = {"re": "http://exslt.org/regular-expressions"}
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_ADDRESS = re.compile(r"https?://|/", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _XPath:
    compiled: etree.XPath

    def __call__(self, element: Element | str) -> list[Node]:
        if isinstance(element, str):
            return [element] if self.compiled.path == "." else []
        found = self.compiled(element)
        if isinstance(found, list):
            return found
        return [found] if isinstance(found, str) else [str(found).removesuffix(".0")]


@dataclass(frozen=True, slots=True)
class _JmesPath:
    search: Callable[[Any], Any]

    def __call__(self, data: Any) -> list[Node]:
        try:
            return list(_flatten(self.search(data)))
        except (ValueError, TypeError):
            return []  # A function met a value of another type, most often null.


@dataclass(frozen=True, slots=True)
class _Template:
    parts: tuple[str | Selector, ...]
    is_url: bool

    def __call__(self, scope: Any) -> list[Node]:
        text = ""
        for part in self.parts:
            if isinstance(part, str):
                text += part
                continue
            if not (value := next(filter(None, map(plain_text, part(scope))), None)):
                return []
            is_start = not text and _ADDRESS.match(value)
            text += value if is_start or not self.is_url else quote(value, "=", errors="replace")
        return [text]


def compile_selector(source: str, page_format: str = "html") -> Selector:
    """Compile JMESPath for JSON, and else XPath or parsel's CSS. Raises ValueError."""
    if page_format == "json":
        return _compile_jmespath(source)
    language, _, expression = source.strip().partition(":")
    if language not in ("css", "xpath"):
        expression = source.strip()
        is_path = page_format == "xml" and "/" in expression and "[" not in expression
        language = "xpath" if is_path or _LOOKS_LIKE_XPATH.match(expression) else "css"
    if language == "css":
        expression = _translate(expression, page_format)
    try:
        compiled = etree.XPath(expression, namespaces=_EXSLT, smart_strings=False)
        compiled(etree.Element("html"))  # Unknown functions show only when evaluated.
    except (etree.XPathError, re.error) as error:
        advice = "; leave out namespace prefixes" if "prefix" in str(error) else ""
        raise ValueError(f"is not valid XPath ({error}){advice}") from None
    return _XPath(compiled)


def compile_template(source: str, page_format: str, is_url: bool) -> Selector:
    """Text with `{selector}` in it. It gives nothing unless each of them has a value."""
    pieces = _PLACEHOLDER.split(source)
    if any("{" in piece or "}" in piece for piece in pieces):
        raise ValueError("has a brace without its partner")
    parts = (compile_selector(p, page_format) if n % 2 else p for n, p in enumerate(pieces))
    return _Template(tuple(parts), is_url)


def chained(outer: Selector, inner: Selector) -> Selector:
    return lambda scope: [found for node in outer(scope) for found in inner(node)]


def plain_text(node: Node) -> str:
    if isinstance(node, dict):
        return ""
    return tidy(node) if isinstance(node, str) else text_of(node)


def _flatten(value: Any) -> Iterator[Node]:
    if isinstance(value, list):
        for each in value:
            yield from _flatten(each)
    elif value is not None:
        yield value if isinstance(value, str | dict) else json.dumps(value)


def _compile_jmespath(source: str) -> Selector:
    import jmespath
    from jmespath.exceptions import JMESPathError, JMESPathTypeError

    try:
        compiled = jmespath.compile(source.strip())
        compiled.search({})  # Unknown functions show only when evaluated.
    except JMESPathTypeError:
        pass
    except JMESPathError as error:
        reason = str(error).partition("\n")[0].removesuffix(", for expression:").rstrip(":")
        raise ValueError(f"is not valid JMESPath ({reason}), which a JSON page needs") from None
    return _JmesPath(compiled.search)


def _translate(css: str, page_format: str) -> str:
    from cssselect import SelectorError
    from parsel.csstranslator import GenericTranslator, HTMLTranslator

    translator = HTMLTranslator() if page_format == "html" else GenericTranslator()
    try:
        return translator.css_to_xpath(css)
    except SelectorError as error:
        raise ValueError(
            f'is not valid CSS ({error}); if it is XPath, start it with "/", "./" or "xpath:"'
        ) from None
