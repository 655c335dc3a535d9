"""What WSDL 1.1 and 2.0 write alike."""

import re
from collections.abc import Iterable, Iterator

from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.model import BoundOperation, Pattern
from wsdlhunter.wsdl.policy import Policy
from wsdlhunter.wsdl.reading.context import Table
from wsdlhunter.wsdl.xml.namespaces import QName, new_tuple
from wsdlhunter.wsdl.xml.repair import Element

Source = tuple[Element, Document]

_PATTERNS: dict[tuple[str, ...], Pattern] = {
    ("input",): "one-way",
    ("output",): "notification",
    ("output", "input"): "solicit-response",
}
_WORD = re.compile(r"[a-z][a-z0-9]{1,19}")


def name_of(node: Element) -> str:
    return node.get("name", "").strip()


def declare(table: Table[Source], node: Element, document: Document) -> QName:
    name = new_tuple(QName, (document.target_namespace, node.get("name", "").strip()))
    if (first := table.entries.setdefault(name, (node, document))[0]) is not node:
        table.report_twice(name)
        if len(first) == 0:  # A stand-in for the one that is imported.
            table.entries[name] = (node, document)
    return name


def members(parts: list[Source], kind: str) -> Iterator[Source]:
    """Yield the children of a component that is declared in several parts.

    A part adds nothing under a name that an earlier part has. Overloads share one part.
    """
    earlier: set[str] = set()
    for node, document in parts:
        children = list(node.iterchildren(f"{{*}}{kind}"))
        for child in children:
            if not earlier or (name_of(child) or child.get("ref")) not in earlier:
                yield child, document
        if len(parts) > 1:
            earlier.update(name_of(child) or child.get("ref", "") for child in children)


def transport_of(uri: str) -> str:
    """Every spelling of SOAP over HTTP is `http`, and so is a transport that is left out."""
    uri = uri.strip().rstrip("/")
    return "http" if not uri or slug_of(uri) in ("http", "https") else uri


def apply_policies(bound: BoundOperation, sent: Policy, received: Policy) -> None:
    for payload, policy in ((bound.input, sent), (bound.output, received)):
        if payload:
            payload.policy = policy


def pattern_of(kinds: Iterable[str]) -> Pattern:
    """Name an operation's pattern by the order of its `input` and `output`."""
    return _PATTERNS.get(tuple(kinds), "request-response")


def slug_of(text: str) -> str:
    """Name a protocol by the last word of its URI: `.../wsdl/jms/` is `jms`."""
    words = _WORD.findall(text.lower())
    return words[-1] if words and words[-1] != "wsdl" else "unknown"
