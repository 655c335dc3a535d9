"""Resolve schema declarations into the shared graph of `fields`.

A field's type is created empty and filled from a queue, so recursive types and long chains of
them need no recursion. Only what a type is made of (its base, groups and union members) is
followed at once, to a fixed depth.
"""

from collections import deque
from dataclasses import replace
from itertools import islice

from wsdlhunter.wsdl.reading.context import Context
from wsdlhunter.wsdl.schema.attributes import (
    ATTRIBUTE_KINDS,
    AttributeReader,
    Attributes,
    set_attributes,
    wildcard_field,
)
from wsdlhunter.wsdl.schema.declarations import (
    MAX_DEPTH,
    XS,
    Declaration,
    Descent,
    Schema,
    Schemas,
    blocked,
)
from wsdlhunter.wsdl.schema.fields import Field, Group, Type
from wsdlhunter.wsdl.schema.particles import make_group, number
from wsdlhunter.wsdl.schema.simple_types import (
    ANY,
    ANY_SIMPLE,
    BY_NAME,
    PRIMITIVES,
    array_content,
    restrict_text,
)
from wsdlhunter.wsdl.schema.wildcards import Wildcard
from wsdlhunter.wsdl.xml.namespaces import WELL_KNOWN, WSDL11, XSD_ALL, QName
from wsdlhunter.wsdl.xml.repair import Element

_MAX_RANK = 8
_MAX_FILLERS = 10
_TRUE = ("true", "1")
_PLAIN: tuple[list[str], ...] = ([], ["name"])
_PARTICLES = frozenset({"element", "sequence", "choice", "all", "group", "any"})
_ARRAY_TYPE = f"{{{WSDL11}}}arrayType"


class TypeGraph:
    """Ask for elements and types, then call `finish` to fill them in."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._schemas = Schemas(context)
        self._types: dict[Declaration, Type] = {}
        self._used: dict[QName, Type] = {}
        self._elements: dict[QName, Field] = {}
        self._heads: dict[QName, Field] = {}
        self._groups: dict[Declaration, Group | None] = {}
        self._wildcards: dict[Wildcard, Wildcard] = {}
        self._unfilled: dict[Type, Declaration] = {}
        self._queue: deque[Type] = deque()
        self._polymorphic: deque[Type] = deque()
        self._descent = Descent(context)
        self._attributes = AttributeReader(context, self._schemas, self._descent, self._type_of)

    def type(self, name: QName) -> Type:
        if not (found := self._used.get(name)):
            found = self._used[name] = self._named_type(name, None)
            if found.kind == "complex":
                self._polymorphic.append(found)
        return found

    def element(self, name: QName) -> Field:
        """Return a top-level element, with its substitution group."""
        members = self._schemas.substitutes
        if name not in members or "substitution" in self._global_element(name).blocks:
            return self._global_element(name)
        if field := self._heads.get(name):
            return field
        names, seen = [name], {name}
        for head in names:
            fresh = [member for member in members.get(head, ()) if member not in seen]
            if self._context.afford(len(fresh)):
                seen.update(fresh)
                names += fresh
        substitutes = tuple(map(self._global_element, sorted(names[1:])))
        field = self._heads[name] = replace(self._global_element(name), substitutes=substitutes)
        return field

    def finish(self) -> None:
        queue, polymorphic = self._queue, self._polymorphic
        while queue or polymorphic:
            while queue:
                self._complete(queue.popleft())
            while polymorphic:
                base = polymorphic.popleft()
                if base.name and (names := self._schemas.subtypes.get(base.name)):
                    base.derived = tuple(map(self.type, sorted(names)))
        # It refers back here, which would keep every tree alive until the next collection.
        del self._attributes

    def _named_type(self, name: QName, schema: Schema | None) -> Type:
        if primitive := PRIMITIVES.get(name):
            return primitive
        types = self._schemas.types
        if (declaration := types.entries.get(name)) and not (schema and schema.redefines):
            return self._declared_type(declaration, name)
        if not declaration and not types.guess(name):
            if name.namespace in (*XSD_ALL, WSDL11, "") or name.local in BY_NAME:
                primitive = BY_NAME.get(name.local) or BY_NAME.get(name.local.lower())
            if primitive and name.namespace not in self._context.absent_namespaces:
                self._context.report(f"the type {name} is not defined; {primitive.name} was used")
                return primitive
            if name.namespace in XSD_ALL:
                self._context.report(f"the type {name} is not defined")
        if not (declaration := self._schemas.find(types, name, schema)):
            return Type("any" if name.namespace in WELL_KNOWN else "unresolved", name)
        return self._declared_type(declaration, QName(declaration[1].namespace, name.local))

    def _declared_type(self, declaration: Declaration, name: QName | None, kind: str = "") -> Type:
        if not (found := self._types.get(declaration)):
            simple = (kind or XS.get(declaration[0].tag)) == "simpleType"
            found = self._types[declaration] = Type("simple" if simple else "complex", name)
            self._unfilled[found] = declaration
            self._queue.append(found)
        return found

    def _complete(self, target: Type) -> bool:
        if not (declaration := self._unfilled.get(target)):
            return True
        node, schema = declaration
        children, target.declaration, target.blocks = node[:], node, schema.blocks
        if len(children) == 2 and XS.get(children[0].tag) == "annotation":
            del children[0]
        # Most types are a bare sequence, which needs none of what `_fill` looks for.
        if len(children) == 1 and XS.get(children[0].tag) == "sequence":
            (sequence,) = children
            if target.kind == "complex" and node.keys() in _PLAIN and not sequence.keys():
                del self._unfilled[target]
                target.content = self._group(sequence, schema, "sequence", 1, 1)
                return True
        self._descent.into(declaration, self._fill, target, node, schema)
        return target not in self._unfilled

    def _fill(self, target: Type, node: Element, schema: Schema) -> None:
        get = dict(node.items()).get
        target.abstract, target.mixed = get("abstract") in _TRUE, get("mixed") in _TRUE
        if (text := get("block")) is not None:
            target.blocks = blocked(text)
        body, extends = node, get("derivedBy") == "extension"  # As 1999's draft put it.
        for child in node[:]:
            kind = XS.get(child.tag)
            if kind in ("complexContent", "simpleContent"):
                target.mixed |= child.get("mixed") in _TRUE
                for inner in child[:]:
                    if (kind := XS.get(inner.tag)) in ("extension", "restriction"):
                        body, extends = inner, kind == "extension"
            elif kind in ("restriction", "extension"):
                body, extends = child, kind == "extension"
            elif kind in ("list", "union"):
                names = (child.get("itemType") or child.get("memberTypes") or "").split()
                named = [self.type(self._schemas.qname(name, child, schema)) for name in names]
                target.builtin, target.members = kind, (*named, *self._inline_types(child, schema))
        base = None
        if text := get("base") if body is node else body.get("base"):
            base = self._named_type(self._schemas.qname(text, body, schema), schema)
        elif target.kind == "simple" and body is not node:
            base = next(iter(self._inline_types(body, schema)), None)
        if base and base is not ANY and self._complete(base):
            target.base, target.extends = base, extends
        if target.kind == "complex":
            self._fill_structure(target, body, schema, extends)
        text_base = target.base
        if target.kind == "complex" and body is not node:
            # Simple content may narrow its text with a type of its own, before any facets.
            inline = filter(self._complete, self._inline_types(body, schema))
            text_base = next(inline, text_base)
        if target.kind == "simple" or (text_base and text_base.builtin):
            restrict_text(target, text_base or ANY_SIMPLE, body)
            size = len(target.enumeration) + len(target.members) + len(target.facets)
            if not self._context.afford(size):
                target.enumeration = target.members = target.facets = ()
        del self._unfilled[target]

    def _inline_types(self, node: Element, schema: Schema) -> list[Type]:
        inline = (child for child in node if XS.get(child.tag) == "simpleType")
        return [self._declared_type((child, schema), None) for child in inline]

    def _fill_structure(self, target: Type, body: Element, schema: Schema, extends: bool) -> None:
        base = target.base or ANY
        particles: list[Field | Group | None] = [base.content] if extends else []
        attributes: Attributes = {}
        item = None
        for child in body[:]:
            kind = XS.get(child.tag)
            if kind in _PARTICLES:
                particles.append(self._particle(child, kind, schema))
            elif base.kind == "array" and (array_type := child.get(_ARRAY_TYPE)):
                item = self._array_item(array_type, child, schema)
            elif kind in ATTRIBUTE_KINDS and base.kind != "array":
                self._attributes.add(attributes, child, kind, schema)
        target.mixed |= extends and base.mixed
        if len(particles) == 1 and not extends and isinstance(particles[0], Group):
            target.content = particles[0]
        else:
            target.content = self._join("sequence", particles, 1, 1)
        if base.kind == "array":
            target.kind = "array"
            target.content = (
                array_content(item)
                if item
                else target.content or self._join("sequence", [base.content], 1, 1)
            )
        if self._context.afford(len(attributes) + len(base.attributes)):
            set_attributes(target, attributes, base, extends)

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
        if self._context.exhausted:
            return None
        group = make_group(compositor, members, low, high)
        if group and group.depth > MAX_DEPTH:
            self._descent.report_too_deep()
            return None
        return group if group and self._context.afford(group.size) else None

    def _particle(self, node: Element, kind: str, schema: Schema) -> Field | Group | None:
        if kind == "element":
            return self._element(node, schema, schema.qualified_elements)
        get = dict(node.items()).get
        low, high = number(get("minOccurs", "1")) or 0, number(get("maxOccurs", "1"))
        if kind == "any":
            field = wildcard_field(node, schema, "element", low, high)
            if low and field.wildcard and field.wildcard.process == "strict":
                field.wildcard = self._with_elements(field.wildcard)
            return field
        if kind != "group":
            return self._descent.into((node, schema), self._group, node, schema, kind, low, high)
        name = self._schemas.qname(get("ref", ""), node, schema)
        if not (found := self._schemas.find(self._schemas.groups, name, schema)):
            return None
        if found not in self._groups:
            self._groups[found] = self._descent.into(found, self._group, *found, "sequence", 1, 1)
        return self._join("sequence", [self._groups[found]], low, high)

    def _with_elements(self, wildcard: Wildcard) -> Wildcard:
        if wildcard not in self._wildcards:
            names = self._schemas.elements.entries
            allowed = (name for name in names if wildcard.allows(name.namespace))
            found = islice(allowed, _MAX_FILLERS) if self._context.afford(len(names) // 10) else ()
            declared = tuple(map(self._global_element, found))
            self._wildcards[wildcard] = replace(wildcard, declared=declared)
        return self._wildcards[wildcard]

    def _group(
        self, node: Element, schema: Schema, compositor: str, low: int, high: int | None
    ) -> Group | None:
        members: list[Field | Group | None] = []
        qualified = schema.qualified_elements
        for child in node[:]:
            kind = XS.get(child.tag)
            if kind == "element":
                members.append(self._element(child, schema, qualified))
            elif kind in _PARTICLES:
                members.append(self._particle(child, kind, schema))
        return self._join(compositor, members, low, high)

    def _global_element(self, name: QName) -> Field:
        if field := self._elements.get(name):
            return field
        elements = self._schemas.elements
        if not (found := elements.entries.get(name) or self._schemas.find(elements, name, None)):
            unknown = ANY if name.namespace in WELL_KNOWN else Type("unresolved", name)
            return Field(name.local, name.namespace, unknown)
        node, schema = found
        field = self._element(node, schema, None)
        if field.type is ANY and not node.get("type") and (text := node.get("substitutionGroup")):
            name_of_head = self._schemas.qname(text, node, schema)
            if head := self._descent.into(found, self._global_element, name_of_head):
                field.type = head.type
        self._elements[name] = field
        return field

    def _element(self, node: Element, schema: Schema, qualified: bool | None) -> Field:
        """`qualified` is the default for a local element, and None for a top-level one."""
        field = Field("", "" if qualified is False else schema.namespace, ANY)
        text = reference = None
        field.blocks = schema.blocks
        # This is the reader's inner loop. Most elements have only the first few attributes.
        for key, value in node.items():
            if key == "name":
                field.name = value.strip()
            elif key == "type":
                text = value
            elif key == "minOccurs":
                field.min_occurs = 0 if value == "0" else number(value) or 0
            elif key == "maxOccurs":
                field.max_occurs = 1 if value == "1" else number(value)
            elif key in ("nillable", "nullable"):
                field.nillable = value in _TRUE
            elif key in ("default", "fixed"):
                setattr(field, key, value)
            elif key == "block":
                field.blocks = blocked(value)
            elif qualified is None:
                field.abstract |= key == "abstract" and value in _TRUE
            elif key == "form":
                field.namespace = schema.namespace if value == "qualified" else ""
            elif key == "ref":
                reference = value
        if reference:
            target = self.element(self._schemas.qname(reference, node, schema))
            return target.occurring(field.min_occurs, field.max_occurs)
        if text:
            field.type = schema.types.get(text) or self._written_type(text, node, schema)
            if len(node):
                field.declaration = node
                field.constraints = self._schemas.identities(node, schema)
        else:
            field.type, field.declaration = self._inner_type(node, schema) or ANY, node
            if len(node) > (field.type is not ANY):
                field.constraints = self._schemas.identities(node, schema)
        return field

    def _written_type(self, text: str, node: Element, schema: Schema) -> Type:
        found = self.type(self._schemas.qname(text, node, schema))
        if self._context.is_uniform(text, schema.document):
            schema.types[text] = found
        return found

    def _type_of(self, node: Element, schema: Schema) -> Type | None:
        """The type that an element or attribute names, or else holds."""
        if text := node.get("type"):
            return schema.types.get(text) or self._written_type(text, node, schema)
        return self._inner_type(node, schema)

    def _inner_type(self, node: Element, schema: Schema) -> Type | None:
        for child in node[:]:
            if (kind := XS.get(child.tag)) in ("complexType", "simpleType"):
                return self._declared_type((child, schema), None, kind)
        return None
