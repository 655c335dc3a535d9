"""Read a type's attributes, through attribute groups and references."""

from collections.abc import Callable

from wsdlhunter.wsdl.reading.context import Context
from wsdlhunter.wsdl.schema.declarations import XS, Declaration, Descent, Schema, Schemas
from wsdlhunter.wsdl.schema.fields import Field, Type
from wsdlhunter.wsdl.schema.simple_types import ANY, ANY_SIMPLE
from wsdlhunter.wsdl.xml.namespaces import XML, QName
from wsdlhunter.wsdl.xml.repair import Element

Attributes = dict[tuple[str, str], Field]
"""By namespace and name. A prohibited one has a `max_occurs` of 0."""

ATTRIBUTE_KINDS = frozenset({"attribute", "attributeGroup", "anyAttribute"})


class AttributeReader:
    def __init__(
        self,
        context: Context,
        schemas: Schemas,
        descent: Descent,
        type_of: Callable[[Element, Schema], Type | None],
    ) -> None:
        self._context, self._schemas, self._descent = context, schemas, descent
        self._type_of = type_of
        self._groups: dict[Declaration, Attributes | None] = {}

    def add(self, into: Attributes, node: Element, kind: str, schema: Schema) -> None:
        if kind == "attribute":
            field = self._attribute(node, schema)
            into[field.namespace, field.name] = field
        elif kind == "anyAttribute":
            into["", "*"] = Field("*", node.get("namespace", "##any"), ANY, "attribute", 0, None)
        else:
            name = self._schemas.qname(node.get("ref", ""), node, schema)
            if not (found := self._schemas.find(self._schemas.attribute_groups, name, schema)):
                return
            if found not in self._groups:
                self._groups[found] = self._descent.into(found, self._attribute_group, *found)
            if (group := self._groups[found]) and self._context.afford(len(group)):
                into.update(group)

    def _attribute_group(self, node: Element, schema: Schema) -> Attributes:
        attributes: Attributes = {}
        for child in node:
            if (kind := XS.get(child.tag, "")) in ATTRIBUTE_KINDS:
                self.add(attributes, child, kind, schema)
        return attributes

    def _attribute(self, node: Element, schema: Schema) -> Field:
        declared = node
        if reference := node.get("ref"):
            name = self._schemas.qname(reference, node, schema)
            attributes = self._schemas.attributes
            # `xml:lang` and its like must read the same with or without a copy of their schema.
            if name.namespace != XML and (found := self._schemas.find(attributes, name, None)):
                declared, schema = found
                name = QName(schema.namespace, name.local)
        else:
            form = node.get("form")
            qualified = form == "qualified" if form else schema.qualified_attributes
            name = QName(schema.namespace if qualified else "", node.get("name", "").strip())
        use = node.get("use")
        return Field(
            name.local,
            name.namespace,
            self._type_of(declared, schema) or ANY_SIMPLE,
            "attribute",
            min_occurs=int(use == "required"),
            max_occurs=int(use != "prohibited"),
            default=node.get("default", declared.get("default")),
            fixed=node.get("fixed", declared.get("fixed")),
            declaration=declared,
        )
