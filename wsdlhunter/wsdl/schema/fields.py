"""What a message holds: fields and their types, as they appear on the wire.

Each type is one object, shared by the fields that use it, so the graph may have cycles and its
unfolding into a tree may be vast. Walk it with a set of the types seen, and without recursion
from type to type. Groups within one type are shallow enough for recursion. Fields and groups
are shared too, so only their reader may change any of these.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from wsdlhunter.wsdl.reading.context import prose
from wsdlhunter.wsdl.schema.identities import Identity
from wsdlhunter.wsdl.schema.wildcards import Wildcard
from wsdlhunter.wsdl.xml.namespaces import QName
from wsdlhunter.wsdl.xml.repair import Element


class _Annotated:
    __slots__ = ()
    declaration: Element | None

    @property
    def documentation(self) -> str:
        """Read when it is asked for, since it is most of some schemas and seldom needed."""
        node = self.declaration
        return "" if node is None else prose(node.iterfind("{*}annotation/{*}documentation"))


@dataclass(slots=True, eq=False, repr=False)
class Type(_Annotated):
    """A type with all that it inherits written out."""

    kind: Literal["simple", "complex", "array", "any", "unresolved"]
    """`array` is a SOAP-encoded array, whose content is its one repeating item. `any` allows
    anything, or is a well-known type of which there is no copy."""
    name: QName | None = None
    builtin: str = ""
    """The schema type of the text, by its 2001 name, or `list` or `union`. Empty without text."""
    enumeration: tuple[str, ...] = ()
    facets: tuple[tuple[str, str], ...] = ()
    """Other restrictions, such as `("maxLength", "3")`, sorted by name. There is a `pattern` for
    each derivation step that has any, the base's first, and a value must match them all."""
    members: tuple[Type, ...] = ()
    """The item type of a list, or the member types of a union."""
    content: Group | None = None
    attributes: tuple[Field, ...] = ()
    mixed: bool = False
    abstract: bool = False
    base: Type | None = None
    derived: tuple[Type, ...] = ()
    """Direct subtypes, which a message may send in this one's place by `xsi:type`."""
    declaration: Element | None = None
    any_attribute: Field | None = None
    """The wildcard for attributes that are not declared."""
    extends: bool = False
    """It derives from its base by extension."""
    blocks: frozenset[str] = frozenset()
    """The kinds of subtype, `extension` or `restriction`, that may not take its place."""

    @property
    def patterns(self) -> tuple[str, ...]:
        return tuple(value for name, value in self.facets if name == "pattern")

    @property
    def fields(self) -> tuple[Field, ...]:
        """Elements in order, then attributes, each with the cardinality it has in effect."""
        return (*(self.content.fields() if self.content else ()), *self.attributes)

    def subtypes(self) -> list[Type]:
        """Those that derive from it, directly or not."""
        found = dict.fromkeys(self.derived)
        pending = list(found)
        for each in pending:  # Grows.
            pending += [subtype for subtype in each.derived if subtype not in found]
            found.update(dict.fromkeys(each.derived))
        return list(found)

    def __repr__(self) -> str:
        return f"<{self.kind} type {self.name or '(anonymous)'}>"


@dataclass(slots=True)
class Field(_Annotated):
    name: str
    """`*` for a wildcard."""
    namespace: str
    """Empty if the field is unqualified. For a wildcard, its namespaces as they are written."""
    type: Type
    kind: Literal["element", "attribute", "part"] = "element"
    """A `part` is a message part that is declared by type, and so has no element of its own."""
    min_occurs: int = 1
    max_occurs: int | None = 1
    """None if unbounded."""
    nillable: bool = False
    default: str | None = None
    fixed: str | None = None
    declaration: Element | None = field(default=None, compare=False, repr=False)
    abstract: bool = False
    substitutes: tuple[Field, ...] = ()
    """Elements of its substitution group."""
    wildcard: Wildcard | None = None
    constraints: tuple[Identity, ...] = ()
    blocks: frozenset[str] = frozenset()
    """As for a type, and `substitution` for the members of its substitution group."""

    @property
    def barred(self) -> list[str]:
        """The kinds of subtype that its type has, and that may not be sent here."""
        if not (blocks := self.blocks | self.type.blocks):
            return []
        kinds = {"extension" if each.extends else "restriction" for each in self.type.subtypes()}
        return sorted(blocks & kinds)

    def occurring(self, min_occurs: int, max_occurs: int | None) -> Field:
        if min_occurs == self.min_occurs and max_occurs == self.max_occurs:
            return self
        # `dataclasses.replace` takes five times as long.
        return Field(
            self.name,
            self.namespace,
            self.type,
            self.kind,
            min_occurs,
            max_occurs,
            self.nillable,
            self.default,
            self.fixed,
            self.declaration,
            self.abstract,
            self.substitutes,
            self.wildcard,
            self.constraints,
            self.blocks,
        )


@dataclass(slots=True)
class Group:
    compositor: str
    """`sequence`, `choice` or `all`."""
    particles: tuple[Field | Group, ...]
    min_occurs: int = 1
    max_occurs: int | None = 1
    size: int = 0
    """Particles in it, at any depth."""
    depth: int = 1

    @property
    def may_be_empty(self) -> bool:
        optional = (
            particle.may_be_empty if isinstance(particle, Group) else not particle.min_occurs
            for particle in self.particles
        )
        return not self.min_occurs or (any if self.compositor == "choice" else all)(optional)

    def fields(self) -> Iterator[Field]:
        """Yield the fields at any depth, made optional by a choice and repeated with a group."""
        optional = self.compositor == "choice" and len(self.particles) > 1
        low, high = 0 if optional else self.min_occurs, self.max_occurs
        for particle in self.particles:
            for each in particle.fields() if isinstance(particle, Group) else (particle,):
                if low == 1 and high == 1:
                    yield each
                else:
                    most = high * each.max_occurs if high and each.max_occurs else None
                    yield each.occurring(low * each.min_occurs, most)
