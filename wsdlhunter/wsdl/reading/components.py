"""What WSDL 1.1 and 2.0 write alike."""

import re
from collections.abc import Iterable

from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.model import Pattern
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


def declare(table: Table[Source], node: Element, document: Document) -> None:
    name = new_tuple(QName, (document.target_namespace, node.get("name", "").strip()))
    if (first := table.entries.setdefault(name, (node, document))[0]) is not node:
        table.report_twice(name)
        if len(first) == 0:  # A stand-in for the one that is imported.
            table.entries[name] = (node, document)


def pattern_of(kinds: Iterable[str]) -> Pattern:
    """Name an operation's pattern by the order of its `input` and `output`."""
    return _PATTERNS.get(tuple(kinds), "request-response")


def slug_of(text: str) -> str:
    """Name a protocol by the last word of its URI: `.../wsdl/jms/` is `jms`."""
    words = _WORD.findall(text.lower())
    return words[-1] if words and words[-1] != "wsdl" else "unknown"
