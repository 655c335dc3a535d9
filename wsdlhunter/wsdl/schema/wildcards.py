"""What `any` and `anyAttribute` admit, as sets that do not depend on how they were written."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from wsdlhunter.wsdl.xml.repair import Element

if TYPE_CHECKING:
    from wsdlhunter.wsdl.schema.fields import Field

PROCESSING = ("skip", "lax", "strict")  # From the most lenient.


@dataclass(frozen=True, slots=True)
class Wildcard:
    namespaces: frozenset[str] = frozenset()
    """The empty string stands for unqualified names."""
    negated: bool = True
    """It admits every namespace but those."""
    process: str = "lax"
    declared: "tuple[Field, ...]" = field(default=(), compare=False, repr=False)
    """If it is strict and required, a few top-level elements that a sample could fill it with."""

    def allows(self, namespace: str) -> bool:
        return (namespace in self.namespaces) != self.negated

    def covers(self, other: "Wildcard") -> bool:
        """Does it admit every namespace that the other does?"""
        return other.intersection(self) == other

    def intersection(self, other: "Wildcard") -> "Wildcard":
        """Like `union`, this keeps its own `process` (XML Schema 1, 3.4.2)."""
        if self.negated and other.negated:
            return replace(self, namespaces=self.namespaces | other.namespaces)
        listed = other.namespaces if self.negated else self.namespaces
        both = frozenset(each for each in listed if self.allows(each) and other.allows(each))
        return Wildcard(both, False, self.process)

    def union(self, other: "Wildcard") -> "Wildcard":
        return self._complement().intersection(other._complement())._complement()

    def _complement(self) -> "Wildcard":
        return replace(self, negated=not self.negated)

    def __str__(self) -> str:
        """Its namespaces, such as `all but urn:a ##local`."""
        names = " ".join(sorted(each or "##local" for each in self.namespaces))
        if self.negated:
            return f"all but {names}" if names else "##any"
        return names


def read_wildcard(node: Element, target_namespace: str) -> Wildcard:
    process = node.get("processContents", "").strip()
    process = process if process in PROCESSING else "strict"
    excluded = node.get("notNamespace")  # XML Schema 1.1.
    words = (excluded or node.get("namespace", "##any")).split()
    if "##any" in words:
        return Wildcard(process=process)
    if "##other" in words:
        return Wildcard(frozenset({target_namespace, ""}), True, process)
    meanings = {"##local": "", "##targetNamespace": target_namespace}
    return Wildcard(frozenset(meanings.get(each, each) for each in words), bool(excluded), process)
