"""Index the top-level declarations of every schema in a closure."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import repeat
from typing import TypeVar, TypeVarTuple

from wsdlhunter.wsdl.document import Document, once
from wsdlhunter.wsdl.reading.context import Context, Table
from wsdlhunter.wsdl.schema.fields import Type
from wsdlhunter.wsdl.schema.identities import IDENTITY_KINDS, Identity, read_identity
from wsdlhunter.wsdl.xml.namespaces import WSDL11, WSDL20_ALL, XSD_ALL, QName, new_tuple, tags
from wsdlhunter.wsdl.xml.repair import Element

FACETS = (
    *("length", "minLength", "maxLength", "pattern", "totalDigits", "fractionDigits"),
    *("minInclusive", "maxInclusive", "minExclusive", "maxExclusive", "whiteSpace"),
)
XS = tags(
    XSD_ALL,
    *("schema", "import", "include", "redefine", "override", "annotation", "documentation"),
    *("element", "attribute", "group", "attributeGroup", "any", "anyAttribute"),
    *("complexType", "simpleType", "complexContent", "simpleContent", "extension", "restriction"),
    *("sequence", "choice", "all", "list", "union", "enumeration", *FACETS, *IDENTITY_KINDS),
)
_DECLARATIONS = {"complexType", "simpleType", "element", "attribute", "group", "attributeGroup"}
_CONTENTS = tuple(map(str, tags(XSD_ALL, "complexContent", "simpleContent")))
_KEYS = tuple(map(str, tags(XSD_ALL, "unique", "key")))
_BLOCKABLE = frozenset({"extension", "restriction", "substitution"})
_TYPES_SECTION = tags((WSDL11, *WSDL20_ALL, ""), "types")


@dataclass(slots=True, eq=False)
class Schema:
    """What a declaration takes from the schema around it."""

    document: Document
    namespace: str
    chameleon: bool
    """It has no target namespace, and takes that of the schema that includes it."""
    qualified_elements: bool
    qualified_attributes: bool
    blocks: frozenset[str]
    redefines: QName | None = None
    types: dict[str, Type] = field(default_factory=dict)
    """By the text that names them, where that means one thing throughout the document."""


Declaration = tuple[Element, Schema]


class Schemas:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.types: Table[Declaration] = Table("type", context)
        self.elements: Table[Declaration] = Table("element", context)
        self.attributes: Table[Declaration] = Table("attribute", context)
        self.groups: Table[Declaration] = Table("group", context)
        self.attribute_groups: Table[Declaration] = Table("attribute group", context)
        self._tables = {
            "complexType": self.types,
            "simpleType": self.types,
            "element": self.elements,
            "attribute": self.attributes,
            "group": self.groups,
            "attributeGroup": self.attribute_groups,
        }
        self._originals: dict[tuple[str, QName], Declaration] = {}
        self._index()

    def qname(self, text: str, node: Element, schema: Schema) -> QName:
        name = self._context.qname(text, node, schema.document)
        if schema.chameleon and not name.namespace:
            return QName(schema.namespace, name.local)
        return name

    def find(
        self, table: Table[Declaration], name: QName, schema: Schema | None
    ) -> Declaration | None:
        """Within a redefinition, its own name means the declaration that it replaces."""
        if schema and name == schema.redefines and (table.noun, name) in self._originals:
            return self._originals[table.noun, name]
        found = table.find(name)
        return table.entries[found] if found else None

    @cached_property
    def subtypes(self) -> dict[QName, list[QName]]:
        """The complex types that derive directly from each type."""
        found: dict[QName, list[QName]] = {}
        # Searching the trees for the few derivations is faster than looking into every type.
        derivations = {
            content.getparent(): content
            for document in self._context.closure.documents
            for content in document.tree.iter(_CONTENTS)
        }
        for name, (node, schema) in self.types.entries.items() if derivations else ():
            for derivation in derivations[node][:] if node in derivations else ():
                text = derivation.get("base")
                if text and (base := self.qname(text, derivation, schema)) != name:
                    found.setdefault(base, []).append(name)
        return found

    @cached_property
    def substitutes(self) -> dict[QName, list[QName]]:
        """The direct members of each substitution group."""
        found: dict[QName, list[QName]] = {}
        for name, (node, schema) in self.elements.entries.items():
            if heads := node.get("substitutionGroup"):
                for head in heads.split():
                    found.setdefault(self.qname(head, node, schema), []).append(name)
        return found

    def identities(self, node: Element, schema: Schema) -> tuple[Identity, ...]:
        """Read the constraints of an element."""
        found = []
        for child in node[:]:
            if (kind := XS.get(child.tag, "")) in IDENTITY_KINDS:
                key = None
                if text := child.get("refer"):
                    key = self._keys.get(self.qname(text, child, schema).local)
                refers = key and self._identity(key[0], XS[key[0].tag], key[1], None)
                found.append(self._identity(child, kind, schema.document, refers))
        return tuple(found)

    def _identity(
        self, node: Element, kind: str, document: Document, refers: Identity | None
    ) -> Identity:
        self._context.afford(len(node))
        return read_identity(node, kind, partial(self._context.qname, document=document), refers)

    @cached_property
    def _keys(self) -> dict[str, tuple[Element, Document]]:
        return {
            key.get("name", "").strip(): (key, document)
            for document in self._context.closure.documents
            for key in document.tree.iter(_KEYS)
        }

    def _index(self) -> None:
        closure = self._context.closure
        queue = deque(
            (node, document, "")
            for document in closure.documents
            for node in _schema_nodes(document)
            if document.kind == "wsdl" or document.target_namespace
        )
        seen: set[tuple[Document, str]] = set()
        redefinitions: list[Declaration] = []
        orphans = [d for d in closure.documents if d.kind == "xsd" and not d.target_namespace]
        orphans.reverse()
        included: set[Document] = set()
        while queue or orphans:
            if not queue:
                # No schema lends this one a namespace, so it keeps none.
                if (orphan := orphans.pop()) not in included:
                    seen.add((orphan, ""))
                    queue.append((orphan.tree, orphan, ""))
                continue
            node, document, lent = queue.popleft()
            if lent and not self._context.afford(len(node)):
                continue
            schema = _schema(node, document, lent)
            for child, kind in self._declare_children(node, schema):
                if kind in ("redefine", "override"):
                    redefinitions += [(inner, schema) for inner in child]
                target = self._target(child, document) if orphans or included else None
                if target and target.kind == "xsd" and not target.target_namespace:
                    namespace = "" if kind == "import" else schema.namespace
                    included.add(target)
                    if (target, namespace) not in seen:
                        seen.add((target, namespace))
                        queue.append((target.tree, target, namespace))
        for redefinition in reversed(redefinitions):
            self._redefine(*redefinition)

    def _declare_children(self, node: Element, schema: Schema) -> list[tuple[Element, str]]:
        """Enter the schema's declarations, and return its imports and includes."""
        namespace = schema.namespace
        declared, imports = once(
            schema.document, "declarations", lambda: _children(node, namespace), namespace
        )
        for kind, nodes in declared.items():
            entries = self._tables[kind].entries
            earlier = {name: entries[name] for name in entries.keys() & nodes.keys()}
            entries.update(zip(nodes, zip(nodes.values(), repeat(schema)), strict=True))
            entries.update(earlier)
        return imports

    def _target(self, node: Element, document: Document) -> Document | None:
        return self._targets.get((document, node.get("schemaLocation", "")))

    @cached_property
    def _targets(self) -> dict[tuple[Document, str], Document | None]:
        closure = self._context.closure
        return {
            (document, reference.written): closure.resolved.get(reference.location)
            for document in closure.documents
            for reference in document.references
        }

    def _redefine(self, node: Element, schema: Schema) -> None:
        if table := self._tables.get(XS.get(node.tag, "")):
            name = QName(schema.namespace, node.get("name", "").strip())
            if original := table.entries.get(name):
                self._originals.setdefault((table.noun, name), original)
            table.entries[name] = (node, replace(schema, redefines=name))


def _children(
    schema: Element, namespace: str
) -> tuple[dict[str, dict[QName, Element]], list[tuple[Element, str]]]:
    declared: dict[str, dict[QName, Element]] = defaultdict(dict)
    imports = []
    for child in schema[:]:
        kind = XS.get(child.tag, "")
        if kind in _DECLARATIONS:
            name = new_tuple(QName, (namespace, child.get("name", "").strip()))
            # Simple and complex types share their names.
            declared["complexType" if kind == "simpleType" else kind].setdefault(name, child)
        elif kind in ("import", "include", "redefine", "override"):
            imports.append((child, kind))
    return declared, imports


def _schema_nodes(document: Document) -> Iterator[Element]:
    if document.kind == "xsd":
        yield document.tree
        return
    for child in document.tree.iterchildren("{*}types", "{*}schema"):
        for node in child if child.tag in _TYPES_SECTION else (child,):
            if XS.get(node.tag) == "schema":
                yield node


def _schema(node: Element, document: Document, lent: str) -> Schema:
    return Schema(
        document=document,
        namespace=lent or node.get("targetNamespace", "").strip(),
        chameleon=bool(lent),
        qualified_elements=node.get("elementFormDefault") == "qualified",
        qualified_attributes=node.get("attributeFormDefault") == "qualified",
        blocks=blocked(node.get("blockDefault", "")),
    )


def blocked(text: str) -> frozenset[str]:
    return _BLOCKABLE if "#all" in text else _BLOCKABLE.intersection(text.split())


Ts = TypeVarTuple("Ts")
T = TypeVar("T")

MAX_DEPTH = 48  # Far beyond real schemas, and well within Python's stack.


class Descent:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._open: set[Declaration] = set()

    def into(self, declaration: Declaration, read: Callable[[*Ts], T], *args: *Ts) -> T | None:
        """Read a declaration, or report why that would not end and return None."""
        if declaration in self._open:
            self._context.report(f"{declaration[0].get('name')} is defined in terms of itself")
        elif len(self._open) >= MAX_DEPTH:
            self.report_too_deep()
        else:
            self._open.add(declaration)
            result = read(*args)
            self._open.remove(declaration)
            return result
        return None

    def report_too_deep(self) -> None:
        problem = f"groups and base types more than {MAX_DEPTH} deep were left out"
        self._context.report_cut(problem)
