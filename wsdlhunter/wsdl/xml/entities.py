"""Expand a DOCTYPE's plain entities here, so that the XML parser never sees a DTD."""

import re

from wsdlhunter.errors import Unreadable

_MAX_EXPANSION = 1024 * 1024
_MAX_ROUNDS = 8

_DECLARATION = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<!ENTITY\s++([\w.:-]++)\s++(?:"([^"]*+)"|'([^']*+)'|(SYSTEM|PUBLIC))""",
    re.DOTALL,
)
_USE = re.compile(rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|&([\w.:-]++);", re.DOTALL)
_PREDEFINED = (b"amp", b"lt", b"gt", b"quot", b"apos")


def expand_entities(xml: bytes, doctype: bytes) -> bytes:
    """Replace uses of the entities that `doctype` declares; refuse external ones and bombs."""
    values: dict[bytes, bytes | None] = {}
    for name, double_quoted, single_quoted, external in _DECLARATION.findall(doctype):
        if name and name not in _PREDEFINED:
            values.setdefault(name, None if external else double_quoted or single_quoted)
    if not values:
        return xml
    spent = 0

    def replace(use: re.Match[bytes]) -> bytes:
        nonlocal spent
        if use[1] not in values:
            return use[0]
        if (value := values[use[1]]) is None:
            raise Unreadable("unsafe-xml", f"uses the external entity &{use[1].decode()};")
        spent += len(value) + 1
        if spent > _MAX_EXPANSION:
            raise Unreadable("unsafe-xml", "its entities expand to more than 1 MiB")
        return value

    for _ in range(_MAX_ROUNDS):
        before = spent
        xml = _USE.sub(replace, xml)
        if spent == before:
            return xml
    raise Unreadable("unsafe-xml", f"its entities are nested more than {_MAX_ROUNDS} deep")
