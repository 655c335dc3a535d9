"""Resolve schema declarations into the shared graph of `fields`.

A field's type is created empty and filled from a queue, so recursive types and long chains of
them need no recursion. Only what a type is made of (its base, groups and union members) is
followed at once, to a fixed depth.
"""

from collections import deque

from wsdlhunter.wsdl.attributes import ATTRIBUTE_KINDS, AttributeReader
from wsdlhunter.wsdl.context import Context, prose
from wsdlhunter.wsdl.descent import MAX_DEPTH, Descent
from wsdlhunter.wsdl.fields import Field, Group, Type
from wsdlhunter.wsdl.namespaces import WELL_KNOWN, WSDL11, XSD_ALL, QName
from wsdlhunter.wsdl.particles import make_group, occurs, weight
from wsdlhunter.wsdl.primitives import ANY, BY_NAME, PRIMITIVES, array_content
from wsdlhunter.wsdl.repair import Element
from wsdlhunter.wsdl.restrictions import restrict_text
from wsdlhunter.wsdl.schemas import XS, Declaration, Schema, Schemas

_MAX_RANK = 8
_TRUE = ("true", "1")
_PARTICLES = frozenset({"element", "sequence", "choice", "all", "group", "any"})
_ARRAY_TYPE = f"{{{WSDL11}}}arrayType"


class TypeGraph:
    """Ask for elements and types, then call `finish` to fill them in."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._schemas = Schemas(context)
        self._types: dict[Declaration, Type] = {}
        self._used: dict[QName, Type] = dict(PRIMITIVES)
        self._elements: dict[QName, Field] = {}
        self._heads: dict[QName, Field] = {}
        self._groups: dict[Declaration, Group | None] = {}
        self._unfilled: dict[Type, Declaration] = {}
        self._queue: deque[Type] = deque()
        self._polymorphic: deque[Type] = deque()
        self._descent = Descent(context)
        self._attributes = AttributeReader(
            context, self._schemas, self._descent, self._type_and_annotation
        )

    def type(self, name: QName) -> Type:
        if not (found := self._used.get(name)):
            found = self._used[name] = self._named_type(name, None)
            if found.kind == "complex":
                self._polymorphic.append(found)
        return found

    def element(self, name: QName) -> Field:
        """Return a top-level element, with its substitution group."""
        if field := self._heads.get(name):
            return field
        field = self._global_element(name)
        members = self._schemas.substitutes
        if name in members:
            names, seen = [name], {name}
            for head in names:
                fresh = [member for member in members.get(head, ()) if member not in seen]
                if self._context.afford(len(fresh)):
                    seen.update(fresh)
                    names += fresh
            field = field._replace(substitutes=tuple(map(self._global_element, sorted(names[1:]))))
        self._heads[name] = field
        return field

    def finish(self) -> None:
        while self._queue or self._polymorphic:
            if self._queue:
                self._complete(self._queue.popleft())
            elif (base := self._polymorphic.popleft()).name:
                names = self._schemas.subtypes.get(base.name, ())
                base.derived = tuple(map(self.type, sorted(names)))

    def _named_type(self, name: QName, schema: Schema | None) -> Type:
        if primitive := PRIMITIVES.get(name):
            return primitive
        types = self._schemas.types
        if name not in types.entries and not types.guess(name):
            if name.namespace in (*XSD_ALL, WSDL11, "") or name.local in BY_NAME:
                primitive = BY_NAME.get(name.local) or BY_NAME.get(name.local.lower())
            if primitive and name.namespace not in self._context.absent_namespaces:
                self._context.report(f"the type {name} is not defined; {primitive.name} was used")
                return primitive
            if name.namespace in XSD_ALL:
                self._context.report(f"the type {name} is not defined")
        if not (declaration := self._schemas.find(types, name, schema)):
            return Type("any" if name.namespace in WELL_KNOWN else "unresolved", name)
        return self._declared_type(declaration, QName(declaration.schema.namespace, name.local))

    def _declared_type(self, declaration: Declaration, name: QName | None = None) -> Type:
        if not (found := self._types.get(declaration)):
            simple = XS.get(declaration.node.tag) == "simpleType"
            found = self._types[declaration] = Type("simple" if simple else "complex", name)
            self._unfilled[found] = declaration
            self._queue.append(found)
        return found

    def _complete(self, target: Type) -> bool:
        if declaration := self._unfilled.get(target):
            self._descent.into(declaration, lambda: self._fill(target, *declaration))
        return target not in self._unfilled

    def _fill(self, target: Type, node: Element, schema: Schema) -> None:
        target.abstract = node.get("abstract") in _TRUE
        target.mixed = node.get("mixed") in _TRUE
        body, extends = node, node.get("derivedBy") == "extension"  # As 1999's draft put it.
        for child in node:
            kind = XS.get(child.tag)
            if kind == "annotation":
                target.documentation = _annotation(child)
            elif kind in ("complexContent", "simpleContent"):
                target.mixed |= child.get("mixed") in _TRUE
                for inner in child:
                    if (kind := XS.get(inner.tag)) in ("extension", "restriction"):
                        body, extends = inner, kind == "extension"
            elif kind in ("restriction", "extension"):
                body, extends = child, kind == "extension"
            elif kind in ("list", "union"):
                names = (child.get("itemType") or child.get("memberTypes") or "").split()
                named = [self.type(self._schemas.qname(name, child, schema)) for name in names]
                target.builtin, target.members = kind, (*named, *self._inline_types(child, schema))
        base = None
        if text := body.get("base"):
            base = self._named_type(self._schemas.qname(text, body, schema), schema)
        elif target.kind == "simple" and body is not node:
            base = next(iter(self._inline_types(body, schema)), None)
        if base and base is not ANY and self._complete(base):
            target.base = base
        if target.kind == "complex":
            self._fill_structure(target, body, schema, extends)
        if target.kind == "simple" or (target.base and target.base.builtin):
            restrict_text(target, body)
            if not self._context.afford(len(target.enumeration) + len(target.members)):
                target.enumeration = target.members = ()
        del self._unfilled[target]

    def _inline_types(self, node: Element, schema: Schema) -> list[Type]:
        inline = (child for child in node if XS.get(child.tag) == "simpleType")
        return [self._declared_type(Declaration(child, schema)) for child in inline]

    def _fill_structure(self, target: Type, body: Element, schema: Schema, extends: bool) -> None:
        base = target.base or ANY
        particles: list[Field | Group | None] = [base.content] if extends else []
        attributes = {(field.namespace, field.name): field for field in base.attributes}
        if not extends:
            attributes = {key: field for key, field in attributes.items() if field.name != "*"}
        item = None
        for child in body:
            kind = XS.get(child.tag)
            if kind in _PARTICLES:
                particles.append(self._particle(child, kind, schema))
            elif base.kind == "array" and (array_type := child.get(_ARRAY_TYPE)):
                item = self._array_item(array_type, child, schema)
            elif kind in ATTRIBUTE_KINDS and base.kind != "array":
                self._attributes.add(attributes, child, kind, schema)
        target.mixed |= extends and base.mixed
        target.content = self._join("sequence", particles, 1, 1)
        if base.kind == "array":
            target.kind = "array"
            target.content = array_content(item) if item else target.content or base.content
        if self._context.afford(len(attributes)):
            target.attributes = tuple([a for a in attributes.values() if a.max_occurs])

    def _array_item(self, array_type: str, node: Element, schema: Schema) -> Type:
        """Read `xsd:int[][]`, an array of arrays. The ranks of `[,]` share one flat list."""
        name, *ranks = array_type.split("[")
        item = self.type(self._schemas.qname(name, node, schema))
        for _ in ranks[1:_MAX_RANK]:
            item = Type("array", content=array_content(item))
        return item

    def _join(
        self, compositor: str, members: list[Field | Group | None], low: int, high: int | None
    ) -> Group | None:
        if not self._context.afford(sum([weight(member) for member in members if member])):
            return None
        group = make_group(compositor, members, low, high)
        if group and group.depth > MAX_DEPTH:
            self._descent.report_too_deep()
            return None
        return group

    def _particle(self, node: Element, kind: str, schema: Schema) -> Field | Group | None:
        low, high = occurs(node)
        if kind == "element":
            if reference := node.get("ref"):
                field = self.element(self._schemas.qname(reference, node, schema))
                return field._replace(min_occurs=low, max_occurs=high)
            form = node.get("form")
            qualified = form == "qualified" if form else schema.qualified_elements
            return self._element(node, schema, schema.namespace if qualified else "", low, high)
        if kind == "any":
            return Field("*", node.get("namespace", "##any"), ANY, "element", low, high)
        if kind != "group":
            nested = Declaration(node, schema)
            return self._descent.into(
                nested, lambda: self._compositor(node, kind, schema, low, high)
            )
        name = self._schemas.qname(node.get("ref", ""), node, schema)
        if not (found := self._schemas.find(self._schemas.groups, name, schema)):
            return None
        if found not in self._groups:
            self._groups[found] = self._descent.into(
                found, lambda: self._compositor(found.node, "sequence", found.schema, 1, 1)
            )
        return self._join("sequence", [self._groups[found]], low, high)

    def _compositor(
        self, node: Element, compositor: str, schema: Schema, low: int, high: int | None
    ) -> Group | None:
        members = [
            self._particle(child, kind, schema)
            for child in node
            if (kind := XS.get(child.tag, "")) in _PARTICLES
        ]
        return self._join(compositor, members, low, high)

    def _global_element(self, name: QName) -> Field:
        if field := self._elements.get(name):
            return field
        if not (found := self._schemas.find(self._schemas.elements, name, None)):
            unknown = ANY if name.namespace in WELL_KNOWN else Type("unresolved", name)
            return Field(name.local, name.namespace, unknown)
        node, schema = found
        field = self._element(node, schema, schema.namespace, 1, 1)
        if field.type is ANY and not node.get("type") and (head := node.get("substitutionGroup")):
            head_name = self._schemas.qname(head, node, schema)
            if head_field := self._descent.into(found, lambda: self._global_element(head_name)):
                field = field._replace(type=head_field.type)
        self._elements[name] = field = field._replace(abstract=node.get("abstract") in _TRUE)
        return field

    def _element(
        self, node: Element, schema: Schema, namespace: str, low: int, high: int | None
    ) -> Field:
        type_, documentation = self._type_and_annotation(node, schema)
        get = node.get
        return Field(
            get("name", "").strip(),
            namespace,
            type_ or ANY,
            "element",
            low,
            high,
            (get("nillable") or get("nullable")) in _TRUE,
            get("default"),
            get("fixed"),
            documentation=documentation,
        )

    def _type_and_annotation(self, node: Element, schema: Schema) -> tuple[Type | None, str]:
        text = node.get("type")
        type_ = self.type(self._schemas.qname(text, node, schema)) if text else None
        documentation = ""
        for child in node if len(node) else ():
            kind = XS.get(child.tag)
            if kind == "annotation":
                documentation = _annotation(child)
            elif kind in ("complexType", "simpleType") and not type_:
                type_ = self._declared_type(Declaration(child, schema))
        return type_, documentation


def _annotation(node: Element) -> str:
    return prose([child for child in node if XS.get(child.tag) == "documentation"])
