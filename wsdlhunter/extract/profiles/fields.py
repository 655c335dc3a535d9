"""Reading a profile's fields from a page, or from one row of it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import unquote

from wsdlhunter.extract.html import text_of, tidy
from wsdlhunter.extract.profiles.facts import Facts, label_key, value_of
from wsdlhunter.extract.profiles.rules import Source, target_of
from wsdlhunter.extract.profiles.selectors import Node
from wsdlhunter.extract.values import TAG_SEPARATOR, is_blank
from wsdlhunter.urls import resolve

T = TypeVar("T")
Reading = Callable[[Node], list[str]]

_WRITTEN_URL = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_ESCAPED_URL = re.compile(r"https?%3a", re.IGNORECASE)
_ADDRESS = re.compile(r"https?://|\.{0,2}/", re.IGNORECASE)


@dataclass(slots=True)
class Fields:
    """Each field takes its value from the first of its sources that has one."""

    sources: Mapping[str, tuple[Source, ...]]
    format: str
    scope: Node
    facts: Facts
    url: str
    base: str
    warnings: list[str]

    def text(self, field: str) -> str | None:
        for source, values in self._found(field, _texts):
            # Several `dd`s are the paragraphs of one value; several matches are alternatives.
            return " ".join(values) if field == "description" and source.labels else values[0]
        return None

    def all(self, field: str) -> list[str]:
        reading = _tags if field == "tags" else _texts
        return next((values for _, values in self._found(field, reading)), [])

    def link(self, field: str) -> str | None:
        for _, values in self._found(field, _xml_addresses if self.format == "xml" else _addresses):
            for value in values:
                if url := resolve(
                    self.base, unquote(value) if _ESCAPED_URL.match(value) else value
                ):
                    return url
        return None

    def parsed(self, field: str, parse: Callable[[str], T]) -> T | None:
        complaint = None
        for _, values in self._found(field, _texts):
            for value in values:
                try:
                    return parse(value)
                except ValueError as error:
                    complaint = complaint or f'{field}: "{value[:80]}" {error}'
        if complaint:
            self.warnings.append(complaint)
        return None

    def _found(self, field: str, reading: Reading) -> Iterator[tuple[Source, list[str]]]:
        for source, labels in _attempts(self.sources.get(field, ())):
            if not (nodes := self._nodes(source, labels)):
                continue
            values = [value for node in nodes for value in reading(node)]
            if values := [kept for value in values if (kept := self._sift(source, value))]:
                yield source, values

    def _nodes(self, source: Source, labels: tuple[str, ...]) -> list[Node]:
        if source.url:
            match = source.url.search(target_of(self.url))
            return [_unescape(_captured(match))] if match else []
        cells: Sequence[Node] = [self.scope]
        if labels:
            cells = next(filter(None, map(self.facts.cells.get, labels)), [])
        if source.select:
            return [node for cell in cells for node in source.select(cell)]
        return list(cells)

    def _sift(self, source: Source, value: str) -> str | None:
        if source.reject and source.reject.search(value):
            return None
        if source.pattern:
            match = source.pattern.search(value)
            value = _captured(match).strip() if match else ""
        if source.like_url and label_key(value) != label_key(last_segment(self.url)):
            return None
        return None if is_blank(value) else value


def _attempts(sources: tuple[Source, ...]) -> Iterator[tuple[Source, tuple[str, ...]]]:
    """Each source with its labels. Synonyms come last, and so displace nothing."""
    yield from ((source, source.labels) for source in sources)
    yield from ((source, source.synonyms) for source in sources if source.synonyms)


def last_segment(url: str) -> str:
    return _unescape(target_of(url).partition("?")[0].rstrip("/").rpartition("/")[2])


def _unescape(text: str) -> str:
    plain = unquote(text)
    # Escapes that are not UTF-8 are better shown as they are than as replacement marks.
    return text if "\ufffd" in plain else plain


def _captured(match: re.Match[str]) -> str:
    return (match[1] if match.re.groups else match[0]) or ""


def _texts(node: Node) -> list[str]:
    if isinstance(node, dict):
        # An object in place of a text is, as a rule, that text in several languages.
        return [tidy(each) for each in (node.get("en"), *node.values()) if isinstance(each, str)]
    return [tidy(node) if isinstance(node, str) else value_of(node)]


def _tags(node: Node) -> list[str]:
    if isinstance(node, dict):
        return [tidy(f"{name}: {value}" if value else name) for name, value in node.items()]
    if isinstance(node, str):
        return [tidy(tag) for tag in TAG_SEPARATOR.split(node)]
    # Markup tells where a tag ends only if every word is inside it.
    for name in ("a", "li", "span"):
        tags = [text_of(child) for child in node.iter(name)]
        if len(tags) > 1 and name == "a":
            return tags
        if tags and label_key("".join(tags)) == label_key(text_of(node)):
            return [tag for each in tags for tag in _tags(each)]
    return _tags(value_of(node))


def _addresses(node: Node) -> list[str]:
    """URLs in order of trust: text boxes, then links, then text (which is often shortened)."""
    if isinstance(node, str):
        return [node.strip()]
    if isinstance(node, dict):
        return [each for each in _texts(node) if _ADDRESS.match(each)]
    boxes = (box.get("value", "").strip() for box in node.iter("input"))
    links = (link.get("href", "").strip() for link in node.iter("a", "link"))
    return [
        *filter(_ADDRESS.match, boxes),
        *(href for href in links if not href.startswith("#")),
        *(url for url in _WRITTEN_URL.findall(text_of(node)) if not url.endswith(("...", "…"))),
    ]


def _xml_addresses(node: Node) -> list[str]:
    if isinstance(node, str | dict):
        return _addresses(node)
    return [(node.get("href") or node.text or "").strip()]
