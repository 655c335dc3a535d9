"""Simple types: XML Schema's own, SOAP encoding's, and restrictions of them."""

from operator import itemgetter

from wsdlhunter.wsdl.schema.declarations import FACETS, XS
from wsdlhunter.wsdl.schema.fields import Field, Group, Type
from wsdlhunter.wsdl.xml.namespaces import (
    SOAP_ENCODING,
    SOAP_ENCODING_ALL,
    WELL_KNOWN,
    XSD,
    XSD_ALL,
    QName,
)
from wsdlhunter.wsdl.xml.repair import Element

_SIMPLE = """
    anySimpleType anyAtomicType anyURI base64Binary boolean byte date dateTime dateTimeStamp
    dayTimeDuration decimal double duration ENTITIES ENTITY float gDay gMonth gMonthDay gYear
    gYearMonth hexBinary ID IDREF IDREFS int integer language long Name NCName negativeInteger
    NMTOKEN NMTOKENS nonNegativeInteger nonPositiveInteger normalizedString NOTATION
    positiveInteger QName short string time token unsignedByte unsignedInt unsignedLong
    unsignedShort yearMonthDuration
"""
# From the drafts of 1999 and 2000, and from SOAP encoding.
_OLDER_NAMES = {
    "base64": "base64Binary",
    "binary": "base64Binary",
    "CDATA": "normalizedString",
    "month": "gYearMonth",
    "recurringDate": "gMonthDay",
    "recurringDay": "gDay",
    "timeDuration": "duration",
    "timeInstant": "dateTime",
    "ur-type": "anyType",
    "uriReference": "anyURI",
    "year": "gYear",
}

ANY = Type("any", QName(XSD, "anyType"))
BY_NAME = {name: Type("simple", QName(XSD, name), name) for name in _SIMPLE.split()}
BY_NAME["anyType"] = ANY
BY_NAME.update({old: BY_NAME[new] for old, new in _OLDER_NAMES.items()})
ANY_SIMPLE = BY_NAME["anySimpleType"]


def array_content(item: Type) -> Group:
    """SOAP encoding leaves the name of an array's items free; `item` is the custom."""
    return Group("sequence", (Field("item", "", item, "element", 0, None),), size=1)


ARRAY = Type("array", QName(SOAP_ENCODING, "Array"), content=array_content(ANY))
PRIMITIVES = {
    **{
        QName(namespace, name): primitive
        for namespace in (*XSD_ALL, *SOAP_ENCODING_ALL)
        for name, primitive in BY_NAME.items()
    },
    **{QName(namespace, "Array"): ARRAY for namespace in SOAP_ENCODING_ALL},
}

_INFINITY = float("inf")
INTEGER_RANGES: dict[str, tuple[float, float]] = {
    "integer": (-_INFINITY, _INFINITY),
    "nonNegativeInteger": (0, _INFINITY),
    "positiveInteger": (1, _INFINITY),
    "nonPositiveInteger": (-_INFINITY, 0),
    "negativeInteger": (-_INFINITY, -1),
    **{
        name: span
        for signed, bits in (("byte", 8), ("short", 16), ("int", 32), ("long", 64))
        for name, span in (
            (signed, (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)),
            (f"unsigned{signed.title()}", (0, 2**bits - 1)),
        )
    },
}


def is_opaque(type_: Type) -> bool:
    """Is it known by name only? A standard's type is, whether or not a copy could be had."""
    name = type_.name
    if name and name.namespace in WELL_KNOWN and PRIMITIVES.get(name) is not type_:
        return True
    return type_.kind == "unresolved"


def restrict_text(target: Type, base: Type, body: Element) -> None:
    """Give the type its base's enumeration and facets, narrowed by those in `body`."""
    values: dict[str, list[str]] = {}
    enumeration = []
    for child in body[:]:
        if (kind := XS.get(child.tag)) == "enumeration":
            enumeration.append(child.get("value", ""))
        elif kind and kind in FACETS:
            text = child.get("value", "")
            values.setdefault(kind, []).append(text if kind == "pattern" else text.strip())
    target.builtin = target.builtin or base.builtin or ANY_SIMPLE.builtin
    target.members = target.members or base.members
    target.enumeration = tuple(enumeration) or base.enumeration
    target.facets = base.facets
    if values:
        # Patterns of one step are alternatives.
        if "pattern" in values:
            values["pattern"] = ["|".join(sorted(values["pattern"]))]
        own = [(kind, text) for kind, texts in values.items() for text in texts]
        kept = [each for each in base.facets if each[0] == "pattern" or each[0] not in values]
        target.facets = tuple(sorted(dict.fromkeys(kept + own), key=itemgetter(0)))
