"""Copy a closure into flat files that import one another by relative name."""

import re
import zlib
from collections.abc import Iterable
from copy import deepcopy
from os import SEEK_END
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from wsdlhunter.wsdl.closure import Closure
from wsdlhunter.wsdl.document import Document, once, parse
from wsdlhunter.wsdl.references import XML_BASE, import_nodes, location_of
from wsdlhunter.wsdl.standards.uses import schemas_in, uses, with_standards
from wsdlhunter.wsdl.xml.namespaces import SOAP_ENCODING, WELL_KNOWN, XML, XSD
from wsdlhunter.wsdl.xml.repair import Element

ROOT_NAME = "service.wsdl"
# Unless an import gives their location. The values are names for their files.
FETCHED_BY_ZEEP = {SOAP_ENCODING: "soap-encoding", XML: "xml"}

_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n'
_SEAL = b"wsdlhunter bundle v2"
_FIRST_SEAL = b"wsdlhunter bundle"  # Of bundles that left out the schemas of standards.
_SCHEMA = f"{{{XSD}}}schema"
_EMPTY = f'<schema xmlns="{XSD}"/>'.encode()
_MAX_STEM = 60
_EXTENSION = re.compile(r"\.(?:wsdl|xsd|xml|asmx|svc|php|jws)\b", re.IGNORECASE)
# No dots and only ASCII: such a name needs no escaping in a URL and suits every disk.
_UNSAFE = re.compile(r"[^A-Za-z0-9_-]+")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d", re.IGNORECASE)


def bundle(closure: Closure) -> dict[str, bytes]:
    """Map file names to well-formed UTF-8. The root is `service.wsdl`.

    A schema is added for each standard that lacks one, so that a complete bundle never sends a
    toolkit to the network. A missing import keeps its web address, or else gets a file's name.
    """
    layout = _Layout(with_standards(closure))
    return {layout.name(each): layout.copy(each) for each in layout.documents}  # Grows.


def file_of(root: Element, comments_from: Iterable[Document], text: bytes = b"") -> bytes:
    """A sealed file. Leading comments are kept, since they hold licences."""
    found = (node for document in comments_from for node in leading_comments(document.tree))
    comments = dict.fromkeys(map(_serialize, found))
    return _sealed(b"".join([_DECLARATION, *comments, text or _serialize(root)]), _SEAL)


def leading_comments(root: Element) -> list[Element]:
    return [*root.itersiblings(etree.Comment, preceding=True)][::-1]


def is_untouched(file: bytes) -> bool:
    """Is this a file of a bundle, which nobody has edited? Git may have changed its line ends."""
    file = file.replace(b"\r\n", b"\n")
    return any(file == _sealed(file[: file.rfind(b"<!--")], seal) for seal in (_SEAL, _FIRST_SEAL))


def is_up_to_date(root: Path) -> bool:
    """Is there a bundle at this root, and of today's format? Only the file's end is read."""
    try:
        with root.open("rb") as file:
            file.seek(max(0, file.seek(0, SEEK_END) - 64))
            end = file.read()
    except OSError:
        return False
    return bool(end) and not re.search(_FIRST_SEAL + b" [0-9a-f]{8} ", end)


class _Layout:
    """The name of each file, and the imports that lead from one to another."""

    def __init__(self, closure: Closure) -> None:
        self.documents = list(closure.documents)
        self._resolved = closure.resolved
        self._names = {closure.root.url: ROOT_NAME}
        self._taken = {ROOT_NAME}
        self._standards: dict[str | None, Document] = {}
        included = {
            closure.resolved.get(reference.location)
            for document in closure.documents
            for reference in document.references
            if reference.namespace is None
        }
        for document in closure.documents:
            self.name(document)
        # Of a standard in several files, the one to import is that which includes the others.
        for document in sorted(closure.documents, key=included.__contains__):
            if document.kind == "xsd" and document.target_namespace in WELL_KNOWN:
                self._standards.setdefault(document.target_namespace, document)
        self._moved_out: set[Element] = set()
        for document in closure.documents:
            self._move_out(document)

    def _move_out(self, document: Document) -> None:
        """Give a file to each inline schema that zeep would otherwise download."""
        for schema in schemas_in(document.tree):
            namespace = schema.get("targetNamespace", "")
            if namespace in FETCHED_BY_ZEEP and namespace not in self._standards:
                url = f"{document.url.partition('?')[0]}?inline={FETCHED_BY_ZEEP[namespace]}"
                self._standards[namespace] = self._add(parse(_serialize(schema), url))
                self._moved_out.add(schema)

    def _add(self, document: Document) -> Document:
        self.documents.append(document)
        return document

    def name(self, document: Document) -> str:
        return self._name(document.url, document.kind)

    def copy(self, document: Document) -> bytes:
        targets = [self._resolved.get(each.location) for each in document.references]
        if None in targets or document.target_namespace in WELL_KNOWN:
            return self._copy(document)  # This may add files or names to the layout.
        names = [(self.name(each), each.target_namespace) for each in targets if each]
        names += [(self.name(each), namespace or "") for namespace, each in self._standards.items()]
        return once(document, "file", lambda: self._copy(document), tuple(names))

    def _copy(self, document: Document) -> bytes:
        needs = dict.fromkeys((holder, name.namespace) for holder, name in uses(document))
        imported = {
            node.get("namespace")
            for schema in schemas_in(document.tree)
            for node in schema.iterchildren("{*}import")
        }
        imported |= {each.get("targetNamespace") for each in schemas_in(document.tree)}
        if not (needs or imported & self._standards.keys() or any(import_nodes(document.tree))):
            text = document.text and document.text.replace(b"\r\n", b"\n") + b"\n"
            return file_of(document.tree, [document], text)
        root = deepcopy(document.tree)
        schemas = dict(zip(schemas_in(document.tree), schemas_in(root), strict=True))
        for node, attribute in list(import_nodes(root)):
            self._relocate(node, attribute, document)
        for holder, namespace in needs:
            if namespace in self._standards:
                if holder not in schemas:
                    schemas[holder] = etree.SubElement(types_of(root), _SCHEMA, nsmap={"xs": XSD})
                add_import(schemas[holder], namespace)
        for schema in schemas.values():
            for node in schema.iterchildren("{*}import"):
                standard = self._standards.get(node.get("namespace"))
                if standard and node.get("schemaLocation") is None:
                    node.set("schemaLocation", self.name(standard))
        for original, schema in schemas.items():
            if original in self._moved_out and (types := schema.getparent()) is not None:
                types.remove(schema)
        if document is self._standards.get(SOAP_ENCODING):
            self._keep_zeep_offline(root)
        etree.strip_attributes(root, XML_BASE)
        return file_of(root, [document])

    def _keep_zeep_offline(self, encoding: Element) -> None:
        """zeep downloads SOAP encoding for any schema that uses it and does not import it, even for
        SOAP encoding's own. Importing a schema without a namespace counts, and changes nothing."""
        if (node := add_import(encoding, None)) is not None:
            # Compilers read one file for each namespace, so an empty one must not hide another.
            imported = (
                self._resolved.get(location_of(each, each.get(key, ""), document.url) or "")
                for document in self.documents
                for each, key in import_nodes(document.tree)
                if str(each.tag).endswith("}import") and not each.get("namespace")
            )
            plain = [d for d in imported if d and d.kind == "xsd" and not d.target_namespace]
            other = plain[0] if plain else self._add(parse(_EMPTY, "standard:/empty.xsd"))
            node.set("schemaLocation", self.name(other))

    def _relocate(self, node: Element, attribute: str, document: Document) -> None:
        location = location_of(node, node.get(attribute, ""), document.url)
        target, namespace = self._resolved.get(location or ""), node.get("namespace")
        of_schema = attribute == "schemaLocation" and str(node.tag).endswith("}import")
        if target and of_schema and namespace and target.target_namespace != namespace:
            target = self._standards.get(namespace, target)  # A catch-all address gave another.
        if target:
            node.set(attribute, self.name(target))
        elif location and namespace not in WELL_KNOWN:
            # A path means nothing on another machine, and may be private.
            kind = "xsd" if attribute == "schemaLocation" else "wsdl"
            local = location.lower().startswith("file:")
            node.set(attribute, self._name(location, kind) if local else _escaped(location))
        elif of_schema:
            del node.attrib[attribute]
        elif (parent := node.getparent()) is not None:
            parent.remove(node)  # Other kinds of import are invalid without a location.

    def _name(self, url: str, kind: str) -> str:
        if url not in self._names:
            stem = _stem(url) or kind
            name, count = f"{stem}.{kind}", 1
            while name.lower() in self._taken:
                count += 1
                name = f"{stem}-{count}.{kind}"
            self._taken.add(name.lower())
            self._names[url] = name
        return self._names[url]


def types_of(wsdl: Element) -> Element:
    """The WSDL's `types` section, which is added if there is none."""
    if (types := wsdl.find("{*}types")) is None:
        types = etree.SubElement(wsdl, etree.QName(etree.QName(wsdl).namespace, "types"))
        later = wsdl.iterchildren("{*}message", "{*}portType", "{*}interface", "{*}binding")
        if (first := next(later, None)) is not None:
            first.addprevious(types)
    return types


def add_import(schema: Element, namespace: str | None) -> Element | None:
    """Let the schema use a namespace. Return the new import, if one was needed."""
    known = {node.get("namespace") or None for node in schema.iterchildren("{*}import")}
    if namespace in {schema.get("targetNamespace") or None, *known}:
        return None
    node = etree.SubElement(schema, etree.QName(etree.QName(schema).namespace, "import"))
    node.attrib.update({"namespace": namespace} if namespace else {})
    node.tail = schema.text
    schema.insert(0, node)
    return node


def _stem(url: str) -> str:
    """Turn `/a/Quote.svc?xsd=xsd0` into `Quote-xsd0`."""
    path, _, query = url.partition("?")
    pieces = (path, query.rpartition("=")[2])
    words = [_EXTENSION.sub("", unquote(piece).rpartition("/")[2]) for piece in pieces]
    stem = _UNSAFE.sub("-", "-".join(words)).strip("-")[:_MAX_STEM]
    return f"{stem}_" if _WINDOWS_DEVICE.fullmatch(stem) else stem


def _sealed(text: bytes, seal: bytes) -> bytes:
    return b"%b<!-- %b %08x -->\n" % (text, seal, zlib.crc32(text))


def _escaped(location: str) -> str:
    """Escape what XML cannot hold, which a local file's name may bring in."""
    return "".join(
        c if c.isprintable() else "".join(f"%{b:02X}" for b in c.encode(errors="replace"))
        for c in location
    )


def _serialize(node: Element) -> bytes:
    return etree.tostring(node, encoding="utf-8", with_tail=False, pretty_print=True)
