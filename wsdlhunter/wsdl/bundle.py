"""Copy a closure into flat files that import one another by relative name."""

import re
import zlib
from copy import deepcopy
from urllib.parse import unquote

from lxml import etree

from wsdlhunter.wsdl.closure import Closure
from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.references import XML_BASE, import_nodes, location_of
from wsdlhunter.wsdl.xml.namespaces import WELL_KNOWN

ROOT_NAME = "service.wsdl"

_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_MAX_STEM = 60
_EXTENSION = re.compile(r"\.(?:wsdl|xsd|xml|asmx|svc|php|jws)\b", re.IGNORECASE)
# No dots and only ASCII: such a name needs no escaping in a URL and suits every disk.
_UNSAFE = re.compile(r"[^A-Za-z0-9_-]+")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d", re.IGNORECASE)


def bundle(closure: Closure) -> dict[str, bytes]:
    """Map file names to well-formed UTF-8. The root is `service.wsdl`.

    A missing import keeps its absolute location. A well-known one that could not be had loses
    its location, so that a complete bundle never sends a toolkit to the network.
    """
    names = _file_names(closure)
    return {names[doc.url]: _rewrite(doc, closure, names) for doc in closure.documents}


def is_untouched(file: bytes) -> bool:
    """Is this a file of a bundle, which nobody has edited? Git may have changed its line ends."""
    file = file.replace(b"\r\n", b"\n")
    return file == _sealed(file[: file.rfind(b"<!--")])


def _file_names(closure: Closure) -> dict[str, str]:
    names = {closure.root.url: ROOT_NAME}
    taken = {ROOT_NAME}
    for document in closure.documents[1:]:
        stem = _stem(document.url) or document.kind
        name, count = f"{stem}.{document.kind}", 1
        while name.lower() in taken:
            count += 1
            name = f"{stem}-{count}.{document.kind}"
        taken.add(name.lower())
        names[document.url] = name
    return names


def _stem(url: str) -> str:
    """Turn `/a/Quote.svc?xsd=xsd0` into `Quote-xsd0`."""
    path, _, query = url.partition("?")
    pieces = (path, query.rpartition("=")[2])
    words = [_EXTENSION.sub("", unquote(piece).rpartition("/")[2]) for piece in pieces]
    stem = _UNSAFE.sub("-", "-".join(words)).strip("-")[:_MAX_STEM]
    return f"{stem}_" if _WINDOWS_DEVICE.fullmatch(stem) else stem


def _rewrite(document: Document, closure: Closure, names: dict[str, str]) -> bytes:
    root = document.tree
    comments = [_serialize(node) for node in root.itersiblings(etree.Comment, preceding=True)]
    text = document.text and document.text.replace(b"\r\n", b"\n") + b"\n"
    if document.references or any(import_nodes(root)):
        root, text = deepcopy(root), b""
        for node, attribute in list(import_nodes(root)):
            location = location_of(node, node.get(attribute, ""), document.url)
            if location and (target := closure.resolved.get(location)):
                node.set(attribute, names[target.url])
            elif location and node.get("namespace") not in WELL_KNOWN:
                node.set(attribute, _escaped(location))
            elif attribute == "schemaLocation" and str(node.tag).endswith("}import"):
                del node.attrib[attribute]
            elif (parent := node.getparent()) is not None:
                parent.remove(node)  # Other kinds of import are invalid without a location.
        etree.strip_attributes(root, XML_BASE)
    return _sealed(b"".join([_DECLARATION, *reversed(comments), text or _serialize(root)]))


def _sealed(text: bytes) -> bytes:
    return b"%b<!-- wsdlhunter bundle %08x -->\n" % (text, zlib.crc32(text))


def _escaped(location: str) -> str:
    """Escape what XML cannot hold, which a local file's name may bring in."""
    return "".join(
        c if c.isprintable() else "".join(f"%{b:02X}" for b in c.encode(errors="replace"))
        for c in location
    )


def _serialize(node: etree._Element) -> bytes:
    return etree.tostring(node, encoding="utf-8", with_tail=False, pretty_print=True)
