"""Find where documents use a standard, and add to a closure the schemas that it lacks.

The reader and the bundle both work on the result. That is why a contract has the same hash
whether its standards' schemas were downloaded, supplied from here, or read back from a bundle.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from lxml import etree

from wsdlhunter.wsdl.closure import Closure
from wsdlhunter.wsdl.document import Document, once
from wsdlhunter.wsdl.standards.library import NAMESPACES, standard_schema
from wsdlhunter.wsdl.xml.namespaces import WELL_KNOWN, WSDL11, XML, XSD, XSD_ALL, QName
from wsdlhunter.wsdl.xml.repair import Element

_CONTAINING = etree.XPath("descendant::*/@*[contains(., $text)]")
_NAMING = {"type", "element", "base", "ref", "itemType", "memberTypes", "substitutionGroup"}
_NAMING.add(f"{{{WSDL11}}}arrayType")
# Imported for the sake of attributes such as `wsdl:arrayType`, which need no declaration.
_OFTEN_IDLE = (XSD, WSDL11)
# The reader and the bundle ask in turn.
_completed: WeakKeyDictionary[Closure, Closure] = WeakKeyDictionary()


def schemas_in(root: Element) -> list[Element]:
    if str(root.tag).endswith("}schema"):
        return [root]
    holders = (*root.iterchildren("{*}types"), root)
    return [schema for holder in holders for schema in holder.iterchildren("{*}schema")]


def uses(document: Document) -> list[tuple[Element, QName]]:
    """Each standard's name that is used, with the schema or else the WSDL that uses it."""
    return once(document, "uses", lambda: list(dict.fromkeys(_uses(document))))


def _uses(document: Document) -> Iterator[tuple[Element, QName]]:
    if not document.standard_prefixes:
        return
    schemas = set(schemas_in(document.tree))
    for value in _naming_attributes(document):
        node = value.getparent()
        for word in value.split():
            prefix, _, local = word.partition("[")[0].rpartition(":")
            if prefix not in document.standard_prefixes:
                continue
            namespace = XML if prefix == "xml" else node.nsmap.get(prefix or None, "")
            # A name without a prefix falls into WSDL's namespace by a slip.
            if namespace not in WELL_KNOWN or (namespace == WSDL11 and not prefix):
                continue
            if namespace in XSD_ALL and (value.attrname, local) != ("ref", "schema"):
                continue
            holder = next((each for each in node.iterancestors() if each in schemas), None)
            if holder is not None:
                yield holder, QName(namespace, local)
            elif value.attrname in ("type", "element") and not str(node.tag).endswith("binding"):
                yield document.tree, QName(namespace, local)


def _naming_attributes(document: Document) -> Iterator[Any]:
    for prefix in sorted(document.standard_prefixes):
        of_schema = all(each in XSD_ALL for each in document.prefixes.get(prefix, [XML]))
        text = (prefix and f"{prefix}:") + ("schema" if of_schema else "")
        yield from (v for v in _CONTAINING(document.tree, text=text) if v.attrname in _NAMING)


def with_standards(closure: Closure) -> Closure:
    """Add a schema for each standard that is used or imported, and of which there is no copy."""
    if known := _completed.get(closure):
        return known
    documents = list(closure.documents)
    present = {node.get("targetNamespace") for each in documents for node in schemas_in(each.tree)}
    for document in documents:  # Grows, since standards use one another.
        wanted = [name.namespace for _, name in uses(document)]
        for schema in schemas_in(document.tree):
            imported = (node.get("namespace", "") for node in schema.iterchildren("{*}import"))
            wanted += [namespace for namespace in imported if namespace not in _OFTEN_IDLE]
        for namespace in wanted:
            if namespace in NAMESPACES and namespace not in present:
                present.add(namespace)
                documents.append(standard_schema(namespace))
    return _completed.setdefault(closure, replace(closure, documents=tuple(documents)))


def undeclared(closure: Closure) -> list[QName]:
    """The standards' names that are used, and that neither a copy nor our library declares."""
    documents = with_standards(closure).documents
    declared = {
        QName(schema.get("targetNamespace", ""), node.get("name", ""))
        for document in documents
        for schema in schemas_in(document.tree)
        for node in schema.iterchildren("{*}*")
    }
    return sorted({name for document in documents for _, name in uses(document)} - declared)
