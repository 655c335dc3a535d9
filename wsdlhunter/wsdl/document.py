"""One WSDL or schema file, parsed."""

import hashlib
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from w3lib.encoding import resolve_encoding

from wsdlhunter.errors import Unreadable
from wsdlhunter.text import decode, encoding_of
from wsdlhunter.wsdl.limits import DEFAULT_LIMITS, Limits
from wsdlhunter.wsdl.mex import section_at
from wsdlhunter.wsdl.references import Reference, find_references, standard_prefixes
from wsdlhunter.wsdl.xml.entities import expand_entities
from wsdlhunter.wsdl.xml.prolog import scan
from wsdlhunter.wsdl.xml.repair import Element, parse_xml
from wsdlhunter.wsdl.xml.sniff import Kind, is_metadata, kind_of, root_name

__all__ = ["Document", "Reference", "Unreadable", "once", "parse"]

_DECLARED = re.compile(rb"""\s*<\?xml\s[^>]{0,100}?encoding\s*=\s*["']\s*([\w.:-]{1,40})""")
_XMLNS = re.compile(rb"""xmlns(?::([^\s=<>:]{1,200}+))?\s*+=\s*+("[^"<]*+"|'[^'<]*+')""")


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class Document:
    """Closures share documents, so nothing may change one, nor its tree."""

    url: str
    kind: Kind
    target_namespace: str
    size: int
    sha256: str
    references: tuple[Reference, ...]
    problems: tuple[str, ...]
    tree: Element = field(repr=False)
    prefixes: Mapping[str, tuple[str, ...]] = field(repr=False)
    """Every namespace that a prefix is bound to anywhere in the document."""
    standard_prefixes: frozenset[str] = field(repr=False)
    """Those by which it may name something that a standard declares."""
    text: bytes = field(repr=False)
    """The root element as its author laid it out, or empty if a copy must be made from the tree."""
    charset: str | None = None
    """That of the HTTP header, which is needed to read the bytes again."""


T = TypeVar("T")
_LARGE = 64 * 1024
_results: WeakKeyDictionary[Document, dict[str, tuple[Hashable, Any]]] = WeakKeyDictionary()


def once(document: Document, what: str, work: Callable[[], T], given: Hashable = None) -> T:
    """Spare each closure that shares a large schema the same work on it.

    `given` is all else that the result depends on. The result must not refer to the document.
    """
    if document.kind != "xsd" or document.size < _LARGE:
        return work()
    results = _results.setdefault(document, {})
    if (known := results.get(what)) is None or known[0] != given:
        known = results[what] = given, work()
    result: T = known[1]
    return result


def parse(
    body: bytes, url: str, charset: str | None = None, limits: Limits = DEFAULT_LIMITS
) -> Document:
    """Parse a WSDL or schema, repairing what can be repaired, or raise `Unreadable`.

    `url` is the base of relative imports, and `charset` is that of the HTTP header.
    """
    xml = decode(body, charset).encode(errors="replace")
    problems = _mislabelling(body, xml, charset)
    size, prolog = len(body), scan(xml)
    if prolog and is_metadata(root_name(prolog)[1], xml):
        xml = section_at(url, xml, limits.nesting)
        size, prolog, problems = len(xml), scan(xml), []
    if not prolog:
        raise Unreadable("not-wsdl", "not a WSDL: it is not XML" if body else "the file is empty")
    namespace, local = root_name(prolog)
    if not (kind := kind_of((namespace, local))):
        if local in ("definitions", "description", "schema") and xml.find(b">", prolog.start) < 0:
            raise Unreadable("truncated", "cut short: it ends inside its first tag")
        where = f" in the namespace {namespace[:200]!r}" if namespace else ""
        raise Unreadable("not-wsdl", f"not a WSDL: its root element is <{local[:80]}>{where}")
    if prolog.junk:
        problems.append("text before the XML declaration or root element was ignored")
    # Leading comments stay, since they hold licences and name the generator. So do line numbers.
    comments = b"\n".join(prolog.comments)
    padding = b"\n" * (xml.count(b"\n", 0, prolog.start) - comments.count(b"\n"))
    xml = xml[prolog.start :]
    if prolog.doctype:
        problems.append("has a DOCTYPE, of which only plain entities were read")
        xml = expand_entities(xml, prolog.doctype)
    tree = parse_xml(comments + padding + xml, prolog.name, limits.nesting, problems)
    references = find_references(tree, url, problems)
    xml, prefixes = xml.rstrip(), _prefixes(xml)
    as_written = not (problems or references) and xml.endswith(b"\n</%b>" % prolog.name)
    return Document(
        url=url,
        kind=kind,
        target_namespace=tree.get("targetNamespace", "").strip(),
        size=size,
        sha256=hashlib.sha256(body).hexdigest(),
        references=references,
        problems=tuple(problems),
        tree=tree,
        prefixes=prefixes,
        standard_prefixes=standard_prefixes(xml, prefixes),
        text=xml if as_written else b"",
        charset=charset,
    )


def _mislabelling(body: bytes, xml: bytes, charset: str | None) -> list[str]:
    """Stricter tools stumble over these, so they are worth a note."""
    if body.startswith(BOM_UTF8):
        return ["starts with a byte-order mark"]
    label = match[1].decode() if (match := _DECLARED.match(xml)) else charset or "utf-8"
    used = "utf-8" if body == xml else encoding_of(body, charset)
    declared = resolve_encoding(label) or ""
    if declared[:6] == used[:6] or (body.isascii() and not declared.startswith("utf-16")):
        return []
    return [f"declares {label if match else 'no charset'}, but was read as {used}"]


def _prefixes(xml: bytes) -> dict[str, tuple[str, ...]]:
    """Search the text, which is many times faster than asking each element."""
    found: dict[str, list[str]] = {}
    for prefix, quoted in dict.fromkeys(_XMLNS.findall(xml)):
        found.setdefault(prefix.decode(errors="replace"), []).append(quoted[1:-1].decode())
    return {prefix: tuple(namespaces) for prefix, namespaces in found.items()}
