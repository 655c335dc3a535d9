"""WS-MetadataExchange: one answer holds a WSDL and all that it imports.

The answer is stored as it came. Each of its sections is read as a document of its own, at the
answer's address with `?mex-section=N`, and their imports are pointed at those addresses.
"""

from copy import copy
from functools import lru_cache

from lxml import etree

from wsdlhunter.errors import Unreadable
from wsdlhunter.wsdl.xml.namespaces import XSD
from wsdlhunter.wsdl.xml.prolog import scan
from wsdlhunter.wsdl.xml.repair import Element, parse_xml

_SECTION = "?mex-section="


def section_url(location: str, answer_url: str) -> str | None:
    """The URL by which a closure knows the section at `location`. None if that is elsewhere."""
    answer, mark, number = location.partition(_SECTION)
    if not mark or answer != answer_url.partition("?")[0]:
        return None
    return answer_url if number == "0" else location


def section_at(url: str, xml: bytes, nesting: int) -> bytes:
    """The WSDL with the service, unless `url` names another section."""
    number = url.partition(_SECTION)[2] or "0"
    if (found := _sections(xml, nesting).get(number)) is None:
        raise Unreadable("not-wsdl", "not a WSDL: the metadata holds no such section")
    return found


@lru_cache(maxsize=1)  # A closure asks for each in turn.
def _sections(xml: bytes, nesting: int) -> dict[str, bytes]:
    prolog = scan(xml)
    assert prolog is not None
    answer = parse_xml(xml[prolog.start :], prolog.name, nesting, [])
    holders = answer.iter("{*}MetadataSection")
    roots = [root for each in holders for root in each.iterchildren("{*}definitions", "{*}schema")]
    roots.sort(key=lambda root: (not _is_wsdl(root), root.find("{*}service") is None))
    if not (roots and _is_wsdl(roots[0])):
        return {}
    imported = {0}
    for root in roots:
        for node in list(root.iter("{*}import", "{*}include")):
            imported.update(_relocate(node, root, roots))
    for number, root in enumerate(roots):
        if number not in imported:
            _attach(roots[0], root, number)
    return {
        str(number): etree.tostring(root, encoding="utf-8", with_tail=False)
        for number, root in enumerate(roots)
    }


def _relocate(node: Element, holder: Element, roots: list[Element]) -> list[int]:
    """Servers leave locations out, or give ones that answer no GET, so namespaces decide."""
    parent = node.getparent()
    assert parent is not None
    is_include, of_wsdl = str(node.tag).endswith("include"), _is_wsdl(parent)
    namespace = parent.get("targetNamespace") if is_include else node.get("namespace")
    numbers = [
        number
        for number, root in enumerate(roots)
        if root is not holder and _is_wsdl(root) == of_wsdl
        if (root.get("targetNamespace") or "") == (namespace or "")
    ]
    for count, number in enumerate(numbers):
        if count:
            node.addnext(node := copy(node))
        node.set("location" if of_wsdl else "schemaLocation", f"{_SECTION}{number}")
    return numbers


def _attach(wsdl: Element, other: Element, number: int) -> None:
    """Import a section that nothing imports, so that no part of the answer is lost."""
    own = etree.QName(wsdl).namespace
    if _is_wsdl(other):
        wsdl.insert(0, node := etree.Element(etree.QName(own, "import")))
    else:
        if (types := wsdl.find("{*}types")) is None:
            at = len(wsdl.findall("{*}import")) + len(wsdl.findall("{*}documentation"))
            wsdl.insert(at, types := etree.Element(etree.QName(own, "types")))
        node = etree.SubElement(etree.SubElement(types, f"{{{XSD}}}schema"), f"{{{XSD}}}import")
    node.set("location" if _is_wsdl(other) else "schemaLocation", f"{_SECTION}{number}")
    if namespace := other.get("targetNamespace"):
        node.set("namespace", namespace)


def _is_wsdl(element: Element) -> bool:
    return str(element.tag).endswith("definitions")
