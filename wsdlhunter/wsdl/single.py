"""Merge a closure into one WSDL, with one schema for each namespace."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import chain, count

from lxml import etree

from wsdlhunter.wsdl.bundle import (
    FETCHED_BY_ZEEP,
    ROOT_NAME,
    add_import,
    bundle,
    file_of,
    leading_comments,
    types_of,
)
from wsdlhunter.wsdl.closure import Closure, Missing, gather
from wsdlhunter.wsdl.diff.services import compare
from wsdlhunter.wsdl.document import Document, parse
from wsdlhunter.wsdl.reading.describe import describe
from wsdlhunter.wsdl.standards.uses import schemas_in
from wsdlhunter.wsdl.xml.repair import Element

Prefixes = Mapping[str | None, str]

_COMPONENTS = ("message", "portType", "interface", "binding", "service")
_REFERENCES = ("message", "binding", "interface", "extends")
_SYMBOL_SPACES = {"simpleType": "type", "complexType": "type"}
# What a schema's `blockDefault` and `finalDefault` can mean for each kind of declaration.
_DERIVATIONS = {
    ("element", "block"): ("extension", "restriction", "substitution"),
    ("element", "final"): ("extension", "restriction"),
    ("complexType", "block"): ("extension", "restriction"),
    ("complexType", "final"): ("extension", "restriction"),
    ("simpleType", "final"): ("restriction", "list", "union"),
}


class NotSingle(Exception):
    """Says why one file would not describe the same service."""


def single_file(closure: Closure) -> tuple[bytes, list[str]]:
    """Return a complete closure as one WSDL, and warnings about it. Raise `NotSingle`."""
    files = bundle(closure)
    if len(files) == 1:
        return files[ROOT_NAME], []
    # In a bundle every import is in place, and names its file.
    documents = {name: parse(body, name, None, closure.limits) for name, body in files.items()}
    merger = _Merger(documents)
    content = file_of(merger.merged(), merger.wsdls)
    _check(closure, parse(content, closure.root.url, None, closure.limits))
    return content, [
        f"zeep downloads the schema of {namespace} although this file holds it. "
        "To use zeep offline, leave out --single."
        for namespace in FETCHED_BY_ZEEP
        if namespace in merger.schemas
    ]


def _check(closure: Closure, single: Document) -> None:
    """Read the result back, since a merge can change what a name or a default means."""
    alone = gather(single, lambda each: Missing(each.location, "not merged"), closure.limits)
    before, after = describe(closure), describe(alone)
    if before.cuts:
        raise NotSingle(before.cuts[0])
    offers = {service.name: service for service in after.offers}
    for service in before.offers:
        if service.name not in offers:
            raise NotSingle(f"it would lose the service {service.name}")
        for change in compare(service, offers[service.name]):
            where = change.path or service.name
            raise NotSingle(f"clients would see a difference ({where}: {change.description})")


class _Merger:
    def __init__(self, documents: dict[str, Document]) -> None:
        self._documents = documents
        self.wsdls = [each for each in documents.values() if each.kind == "wsdl"]
        # Clients find a service by its namespace, so that is the one to keep.
        offering = [each for each in self.wsdls if each.tree.find("{*}service") is not None]
        if len(several := sorted({each.target_namespace for each in offering})) > 1:
            raise NotSingle(f"it has services in both {several[0]} and {several[1]}")
        self._namespace = (offering or self.wsdls)[0].target_namespace
        self._messages = _message_names(self.wsdls)
        self._moved = {each.target_namespace for each in self.wsdls} - {self._namespace}
        self._declared: dict[tuple[str | None, str, str], Element] = {}
        self.schemas: dict[str, list[Element]] = {}

    def merged(self) -> Element:
        old = self.wsdls[0].tree
        if any(each.tree.tag != old.tag for each in self.wsdls):
            raise NotSingle("it mixes versions of WSDL")
        prefixes = old.nsmap
        if self._moved and self._namespace:  # The usual `tns` means another namespace in each file.
            prefixes["merged"] = self._namespace
        scopes: list[Prefixes] = [prefixes, *(each.tree.nsmap for each in self.wsdls)]
        settings = dict(old.attrib) | ({"targetNamespace": self._namespace} if self._moved else {})
        root = etree.Element(old.tag, settings, _union(scopes))
        children = [node for each in self.wsdls for node in each.tree.iterchildren("{*}*")]
        for node in sorted(children, key=_place):
            kind = etree.QName(node).localname
            if kind in ("import", "include", "types", "schema"):
                continue
            if kind == "documentation" and node.getparent() is not old:
                continue  # A WSDL may have only one.
            if kind == "message":
                [parent] = node.iterancestors()
                name = (parent.get("targetNamespace", "").strip(), node.get("name", ""))
                node.set("name", self._messages[name])
            if kind not in _COMPONENTS or self._is_new(None, node):
                self._rename_references(_copy(node, root), node)
        self._find_schemas()
        for namespace, sources in self.schemas.items():
            self._merge_schemas(namespace, sources, types_of(root))
        _indent(root)
        return root

    def _rename_references(self, copy: Element, original: Element) -> None:
        """All components are now in the root's namespace, whose name only clients' code sees."""
        for node in copy.iter("{*}*") if self._moved else ():
            of_binding = (
                ("type",) if node is copy and str(original.tag).endswith("}binding") else ()
            )
            for key in (*_REFERENCES, *of_binding):
                if words := node.get(key, "").split():
                    node.set(key, " ".join(self._renamed(word, key, node) for word in words))

    def _renamed(self, word: str, key: str, node: Element) -> str:
        prefix, _, local = word.rpartition(":")
        prefixes = node.nsmap
        namespace = prefixes.get(prefix or None, "")
        if key == "message":
            local = self._messages.get((namespace, local), local)
        if namespace in self._moved:
            own = (each or "" for each, name in prefixes.items() if name == self._namespace)
            prefix = next(own, prefix)
        return f"{prefix}:{local}" if prefix else local

    def _find_schemas(self) -> None:
        """Group them by the namespace that they have, or that a schema which includes them has."""
        pending = [(node, "") for each in self.wsdls for node in schemas_in(each.tree)]
        for each in self.wsdls:
            for node in (*each.tree.findall("{*}import"), *each.tree.findall("{*}types/{*}import")):
                pending += [(schema, "") for schema in self._target(node)]
        for schema, lent in pending:  # Grows.
            namespace = schema.get("targetNamespace") or lent
            if not len(schema) or schema in self.schemas.setdefault(namespace, []):
                continue
            self.schemas[namespace].append(schema)
            for node in schema.iterchildren("{*}redefine", "{*}override"):
                how, name = etree.QName(node).localname, node.get("schemaLocation")
                raise NotSingle(f"xs:{how} needs {name} to stay a file of its own")
            for node in schema.iterchildren("{*}import", "{*}include"):
                lent = namespace if str(node.tag).endswith("}include") else ""
                pending += [(target, lent) for target in self._target(node)]

    def _target(self, node: Element) -> Iterator[Element]:
        target = self._documents.get(node.get("schemaLocation") or node.get("location", ""))
        if target and target.kind == "xsd":
            yield target.tree

    def _merge_schemas(self, namespace: str, sources: list[Element], types: Element) -> None:
        first = max(sources, key=len)
        if any(source.tag != first.tag for source in sources):
            raise NotSingle(f"the schemas of {namespace} are in different versions of XML Schema")
        scopes = {source: _scope(source, namespace) for source in sources}
        settings = dict(first.attrib) | ({"targetNamespace": namespace} if namespace else {})
        prefixes = dict(_union(list(scopes.values())))
        if not (prefixes[None] or types.nsmap.get(None)):
            del prefixes[None]
        for source in (each for each in sources if each.getparent() is None):
            for licence in leading_comments(source):
                _copy(licence, types)
        schema = etree.SubElement(types, first.tag, settings, prefixes)
        for source, scope in scopes.items():
            for node in source:
                kind = etree.QName(node).localname if isinstance(node.tag, str) else ""
                if kind == "import":
                    if (other := node.get("namespace")) or "" in self.schemas:
                        add_import(schema, other or None)
                elif kind != "include" and (not node.get("name") or self._is_new(namespace, node)):
                    _keep_defaults(_copy(node, schema, scope[None]), source, schema)

    def _is_new(self, namespace: str | None, node: Element) -> bool:
        """One file is often reached under two addresses, and then all of it comes twice."""
        kind, name = etree.QName(node).localname, node.get("name", "")
        kind = _SYMBOL_SPACES.get(kind, kind)
        first = self._declared.setdefault((namespace, kind, name), node)
        if first is node:
            return True
        if _outline(first) == _outline(node):
            return False
        if first.getroottree().getroot() is node.getroottree().getroot():
            return True  # So it was before the merge.
        raise NotSingle(f"two of its files declare the {kind} {name} differently")


def _message_names(wsdls: list[Document]) -> dict[tuple[str, str], str]:
    """Give namesakes from different namespaces a number. No message's name is ever sent."""
    names: dict[tuple[str, str], str] = {}
    taken = set()
    for document in wsdls:
        for message in document.tree.iterchildren("{*}message"):
            if (key := (document.target_namespace, message.get("name", ""))) not in names:
                options = chain([key[1]], (f"{key[1]}{number}" for number in count(2)))
                names[key] = next(name for name in options if name not in taken)
                taken.add(names[key])
    return names


def _place(node: Element) -> int:
    """WSDL's schema wants documentation, then extensions; toolkits want definitions before uses."""
    kind = etree.QName(node).localname
    return _COMPONENTS.index(kind) if kind in _COMPONENTS else -1 - (kind == "documentation")


def _outline(node: Element) -> list[object]:
    return [(each.tag, sorted(each.items())) for each in node.iter("{*}*")]


def _scope(schema: Element, namespace: str) -> Prefixes:
    """In a schema without a namespace, a name without a prefix is in that of its includer."""
    default = "" if schema.get("targetNamespace") else namespace
    return {**schema.nsmap, None: schema.nsmap.get(None) or default}


def _union(scopes: list[Prefixes]) -> Prefixes:
    """Declare each prefix once at the top, as the first to use it meant it."""
    return {prefix: name for scope in reversed(scopes) for prefix, name in scope.items()}


def _copy(node: Element, parent: Element, default: str = "") -> Element:
    """Moving a node would let lxml drop the prefixes that only attribute values use."""
    if isinstance(node.tag, str):
        prefixes = {**node.nsmap, None: node.nsmap.get(None) or default}
        if not (prefixes[None] or parent.nsmap.get(None)):
            del prefixes[None]
        copy = etree.SubElement(parent, node.tag, dict(node.attrib), prefixes)
        copy.text = node.text
        for child in node:
            _copy(child, copy, default).tail = child.tail
    else:
        parent.append(copy := deepcopy(node))
        copy.tail = None
    return copy


def _keep_defaults(declaration: Element, source: Element, schema: Element) -> None:
    """Write out what a declaration took from its own schema, where the merged one differs."""
    for kind in ("element", "attribute"):
        own, other = (each.get(f"{kind}FormDefault", "unqualified") for each in (source, schema))
        for node in declaration.iterdescendants(f"{{*}}{kind}") if own != other else ():
            if node.get("name") and not node.get("form"):
                node.set("form", own)
    for (kind, key), allowed in _DERIVATIONS.items():
        own, other = (each.get(f"{key}Default", "") for each in (source, schema))
        for node in declaration.iter(f"{{*}}{kind}") if own != other else ():
            if (
                node.get("name")
                and node.get(key) is None
                and (key == "block" or node is declaration)
            ):
                node.set(key, " ".join(each for each in own.split() if each in ("#all", *allowed)))


def _indent(root: Element) -> None:
    """Lay out all but documentation, in which white space may count."""
    prose = [node for each in root.iter("{*}documentation") for node in each.iter()]
    kept = [(node, node.text, node.tail) for node in prose]
    etree.indent(root)
    for node, text, tail in kept:
        node.text = text
        if not str(node.tag).endswith("}documentation"):
            node.tail = tail
