"""Read what a type allows of its text."""

from wsdlhunter.wsdl.fields import Type
from wsdlhunter.wsdl.primitives import ANY_SIMPLE
from wsdlhunter.wsdl.repair import Element
from wsdlhunter.wsdl.schemas import FACETS, XS


def restrict_text(target: Type, body: Element) -> None:
    """Give the type its base's enumeration and facets, overridden by those in `body`."""
    base = target.base or ANY_SIMPLE
    values: dict[str, list[str]] = {}
    enumeration = []
    for child in body[:]:
        if (kind := XS.get(child.tag)) == "enumeration":
            enumeration.append(child.get("value", ""))
        elif kind and kind in FACETS:
            values.setdefault(kind, []).append(child.get("value", ""))
    target.builtin = target.builtin or base.builtin or ANY_SIMPLE.builtin
    target.members = target.members or base.members
    target.enumeration = tuple(enumeration) or base.enumeration
    target.facets = base.facets
    if values:
        # Patterns of one step are alternatives.
        own = {kind: "|".join(sorted(texts)) for kind, texts in values.items()}
        target.facets = tuple(sorted((dict(base.facets) | own).items()))
