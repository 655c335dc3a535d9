"""Read a type's attributes, through attribute groups and references."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from wsdlhunter.wsdl.reading.context import Context
from wsdlhunter.wsdl.schema.declarations import XS, Declaration, Descent, Schema, Schemas
from wsdlhunter.wsdl.schema.fields import Field, Type
from wsdlhunter.wsdl.schema.simple_types import ANY, ANY_SIMPLE
from wsdlhunter.wsdl.schema.wildcards import read_wildcard
from wsdlhunter.wsdl.xml.namespaces import XML, QName
from wsdlhunter.wsdl.xml.repair import Element

Attributes = dict[tuple[str, str], Field]
"""By namespace and name. A prohibited one has a `max_occurs` of 0."""

ATTRIBUTE_KINDS = frozenset({"attribute", "attributeGroup", "anyAttribute"})
WILDCARD = ("", "*")


def wildcard_field(
    node: Element, schema: Schema, kind: Literal["element", "attribute"], low: int, high: int | None
) -> Field:
    written, wildcard = node.get("namespace", "##any"), read_wildcard(node, schema.namespace)
    return Field("*", written, ANY, kind, low, high, wildcard=wildcard)


def set_attributes(target: Type, own: Attributes, base: Type, extends: bool) -> None:
    """An extension adds its base's wildcard to its own, and a restriction drops the base's."""
    mine, inherited = own.pop(WILDCARD, None), base.any_attribute if extends else None
    if mine and mine.wildcard and inherited and inherited.wildcard:
        mine = replace(mine, wildcard=mine.wildcard.union(inherited.wildcard))
    target.any_attribute = mine or inherited
    attributes = {(field.namespace, field.name): field for field in base.attributes} | own
    target.attributes = tuple([field for field in attributes.values() if field.max_occurs])


def _add_wildcard(into: Attributes, field: Field, own: bool) -> None:
    """Only what all the wildcards of a type and its groups admit is allowed."""
    earlier = into.get(WILDCARD, field)
    first, second = (field, earlier) if own else (earlier, field)
    if first.wildcard and second.wildcard:
        into[WILDCARD] = replace(first, wildcard=first.wildcard.intersection(second.wildcard))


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
            _add_wildcard(into, wildcard_field(node, schema, "attribute", 0, None), own=True)
        else:
            name = self._schemas.qname(node.get("ref", ""), node, schema)
            if not (found := self._schemas.find(self._schemas.attribute_groups, name, schema)):
                return
            if found not in self._groups:
                self._groups[found] = self._descent.into(found, self._attribute_group, *found)
            if (group := self._groups[found]) and self._context.afford(len(group)):
                into.update({key: each for key, each in group.items() if key != WILDCARD})
                if WILDCARD in group:
                    _add_wildcard(into, group[WILDCARD], own=False)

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
