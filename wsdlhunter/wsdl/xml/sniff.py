"""Tell a WSDL or schema by its root element, cheaply enough to ask of every response."""

import re
from typing import Literal

from wsdlhunter.text import decode
from wsdlhunter.wsdl.xml.namespaces import CUSTOMARY, WSDL11, WSDL20_ALL, XSD_ALL
from wsdlhunter.wsdl.xml.prolog import Prolog, scan

Kind = Literal["wsdl", "xsd"]

_KINDS: dict[tuple[str, str] | None, Kind] = {
    (WSDL11, "definitions"): "wsdl",
    # Drafts of 2.0 kept the old name for the root until 2004.
    **{(ns, name): "wsdl" for ns in WSDL20_ALL for name in ("description", "definitions")},
    **{(ns, "schema"): "xsd" for ns in XSD_ALL},
}
_ATTRIBUTE = re.compile(rb"""(?<![^\s"'])([^\s="']++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_WSDL_SECTION = re.compile(
    rb"MetadataSection\b[^<>]*+>\s*+(?:<!--[^<>]*+>\s*+)*+<(?:[\w.-]++:)?definitions\s"
)
_PAGE = re.compile(rb"\s*+(?:<!doctype html[^<>\[]*+>\s*+)?<html[\s>]", re.I)  # The usual start.
_ENTITY = re.compile(rb"""<!ENTITY\s++([\w.-]++)\s++["']([^"']*+)""")


def sniff(body: bytes) -> Kind | None:
    """Say whether the body is a WSDL or a schema. A page that quotes one is neither."""
    root = root_element(body)
    return "wsdl" if root and is_metadata(root[1], body) else _KINDS.get(root)


def is_metadata(root_name: str, body: bytes) -> bool:
    """Is it an answer of WS-MetadataExchange, with a WSDL inside?"""
    return root_name in ("Envelope", "Metadata") and bool(_WSDL_SECTION.search(body))


def root_element(body: bytes) -> tuple[str, str] | None:
    """Return the root's namespace and local name, or None if the body is not markup."""
    if _PAGE.match(body):
        return "", "html"
    if b"\0" in body[:4] and b"<" in body[:256]:  # Markup in UTF-16 or UTF-32.
        body = decode(body).encode(errors="replace")
    prolog = scan(body)
    return root_name(prolog) if prolog else None


def kind_of(root: tuple[str, str]) -> Kind | None:
    return _KINDS.get(root)


def root_name(prolog: Prolog) -> tuple[str, str]:
    prefix, _, name = prolog.name.rpartition(b":")
    local = name.decode(errors="replace")
    declaration = b"xmlns:" + prefix if prefix else b"xmlns"
    if declaration in prolog.attributes:
        for match in _ATTRIBUTE.finditer(prolog.attributes):
            if match[1] == declaration:
                namespace = match[2] or match[3] or b""
                if namespace.startswith(b"&"):
                    entities = dict(_ENTITY.findall(prolog.doctype))
                    namespace = entities.get(namespace[1:-1], namespace)
                return namespace.decode(errors="replace"), local
    return CUSTOMARY.get(prefix.decode(errors="replace").lower(), ""), local
