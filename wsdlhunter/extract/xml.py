"""A registry's XML as a tree of plain names. No DTD or entity is ever read."""

from lxml import etree

from wsdlhunter.errors import Unreadable
from wsdlhunter.extract.html import Element
from wsdlhunter.text import charset_of
from wsdlhunter.wsdl.limits import DEFAULT_LIMITS
from wsdlhunter.wsdl.xml.charsets import to_utf8
from wsdlhunter.wsdl.xml.prolog import scan
from wsdlhunter.wsdl.xml.repair import parse_xml


def read_xml(body: bytes, content_type: str = "") -> Element:
    """Parse a reply, with the namespaces taken off its names. Raises ValueError with the reason."""
    try:
        xml = to_utf8(body, charset_of(content_type), [])
        prolog = scan(xml)
        if prolog is None or prolog.name.lower() == b"html":
            raise ValueError("it is a web page" if prolog else "it is not XML")
        root = parse_xml(xml[prolog.start :], prolog.name, DEFAULT_LIMITS.nesting, [])
    except Unreadable as error:
        raise ValueError(str(error)) from None
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    for node in root.iter("*"):
        node.tag = str(node.tag).rpartition("}")[2]
        for name in [name for name in map(str, node.attrib) if name[0] == "{"]:
            node.set(name.rpartition("}")[2], node.attrib.pop(name))
    return root
