"""Documents that exist to list addresses: sitemaps, DISCO and WS-Inspection."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree

from wsdlhunter.extract.html import Element
from wsdlhunter.scope.addresses import Role
from wsdlhunter.text import charset_of, decode

# What the sitemap protocol allows in one file.
SITEMAP_URLS = 50_000
SITEMAP_BYTES = 50 * 1024 * 1024

_ROOTS = frozenset(
    {"urlset", "sitemapindex", "discovery", "inspection", "discoveryclientresultsfile"}
)
_PARSER = etree.XMLParser(
    encoding="utf-8", recover=True, resolve_entities=False, no_network=True, remove_comments=True
)
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\w+);)")


@dataclass(frozen=True, slots=True)
class IndexedAddress:
    address: str
    role: Role | None = None  # Where the document says what is there.


def is_index(root_name: str) -> bool:
    return root_name.lower() in _ROOTS


def entries(body: bytes, content_type: str) -> Iterator[IndexedAddress]:
    """Namespaces are not checked, as hand-written files get them wrong."""
    text = decode(body, charset_of(content_type))
    markup = _BARE_AMPERSAND.sub("&amp;", text[text.find("<") :]).encode("utf-8", "replace")
    try:
        root = etree.fromstring(markup, _PARSER)
    except etree.LxmlError:
        return
    for node in () if root is None else root.iter(etree.Element):
        if (entry := _entry(node)) and entry.address.strip():
            yield entry


def _entry(node: Element) -> IndexedAddress | None:
    match _name(node):
        case "loc" if (parent := _name(node.getparent())) in ("url", "sitemap"):
            return IndexedAddress(node.text or "", Role.INDEX if parent == "sitemap" else None)
        case "contractref":
            return IndexedAddress(node.get("ref", ""), Role.WSDL)
        case "discoveryref":
            return IndexedAddress(node.get("ref", ""), Role.INDEX)
        case "discoveryclientresult" if node.get("referenceType", "").endswith("ContractReference"):
            return IndexedAddress(node.get("url", ""), Role.WSDL)
        case "description":
            is_wsdl = "wsdl" in node.get("referencedNamespace", "").lower()
            return IndexedAddress(node.get("location", ""), Role.WSDL if is_wsdl else None)
        case "link" if "uddi" not in node.get("referencedNamespace", ""):
            return IndexedAddress(node.get("location", ""), Role.INDEX)
    return None


def _name(node: Element | None) -> str:
    return "" if node is None else str(node.tag).rpartition("}")[2].rpartition(":")[2].lower()
