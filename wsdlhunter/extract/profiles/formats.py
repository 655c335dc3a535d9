"""What differs between pages of HTML, JSON and XML: how they parse, and what a row holds."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from wsdlhunter.extract.html import Element, parse_html, tidy
from wsdlhunter.extract.profiles.facts import Facts, read_facts
from wsdlhunter.extract.profiles.overrides import Overrides
from wsdlhunter.extract.profiles.selectors import Node, Selector
from wsdlhunter.text import charset_of, decode
from wsdlhunter.wsdl.xml.repair import read_xml

PARENT = "_parent"


def parse_page(
    page_format: str, url: str, body: bytes, content_type: str, overrides: Overrides
) -> Any:
    """An lxml element, or JSON data. Raises ValueError with the reason."""
    text = overrides.apply("markup", decode(body, charset_of(content_type)), url)
    if page_format == "html":
        return parse_html(text)
    if page_format == "xml":
        return read_xml(text)
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        start = text.lstrip()[:1]
        known = {"": "it is empty", "<": "it is a web page or XML"}
        raise ValueError(known.get(start, f"it is not JSON ({error})")) from None


def inner_rows(rows: list[Node], selectors: Sequence[Selector]) -> list[Node]:
    """Rows within rows. JMESPath has no `..`, so an object is told which one it is in."""
    for select in selectors:
        rows = [
            {**inner, PARENT: outer} if isinstance(inner, dict) else inner
            for outer in rows
            for inner in select(outer)
        ]
    return rows


def facts_of(page_format: str, scope: Node) -> Facts:
    if isinstance(scope, str):
        return Facts()
    if isinstance(scope, dict):
        return Facts(dict(_members(scope, "", depth=2)))
    if page_format == "html":
        return read_facts(scope)
    return Facts(_leaves(scope)) if page_format == "xml" else Facts()


def _members(data: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    for name, value in data.items():
        if isinstance(value, dict):
            if depth > 1:
                yield from _members(value, f"{prefix}{name}.", depth - 1)
            continue
        values = value if isinstance(value, list) else [value]
        plain = (each for each in values if isinstance(each, str | int | float))
        if text := "; ".join(tidy(v) if isinstance(v, str) else json.dumps(v) for v in plain):
            yield prefix + name, text


def _leaves(scope: Element) -> dict[str, str]:
    found = {str(name): [tidy(str(value))] for name, value in scope.items()}
    for node in scope.iterdescendants():
        if not len(node) and (text := tidy(node.text or "")):
            found.setdefault(str(node.tag), []).append(text)
    return {name: "; ".join(values) for name, values in found.items()}
