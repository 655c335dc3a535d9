"""An inquiry, as a frontier row holds it and as a registry receives it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any
from xml.sax.saxutils import escape, quoteattr

FIND_BUSINESS, FIND_SERVICE = "find_business", "find_service"
GET_BUSINESS, GET_SERVICE = "get_businessDetail", "get_serviceDetail"
GET_BINDING, GET_MODEL = "get_bindingDetail", "get_tModelDetail"

PAGE_ROWS = 200
LIST_ROWS = 1000  # Without paging, a longer list saves many calls.
BATCH = 50

WILDCARD = re.compile(r"[%_\\]")

_ENVELOPE = (
    '<?xml version="1.0" encoding="UTF-8"?>'
    '<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/">'
    "<soap:Body>{}</soap:Body></soap:Envelope>"
)


@dataclass(frozen=True, slots=True)
class Call:
    """All of it is JSON, so that any worker can make the call and go on from its reply."""

    version: int
    operation: str
    keys: list[str] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=lambda: [""])
    rows: int = LIST_ROWS
    head: int | None = None  # None where the list is narrowed instead of paged.
    descending: bool = False
    exact: bool = False
    escaped: bool = False
    business: dict[str, Any] | None = None  # The one whose services are to be found.
    notes: dict[str, Any] = field(default_factory=dict)  # What earlier replies gave.

    @property
    def finds(self) -> bool:
        return self.operation in (FIND_BUSINESS, FIND_SERVICE)

    @property
    def entity(self) -> str:
        """`business`, `service`, `binding` or `tModel`."""
        return self.operation.partition("_")[2].removesuffix("Detail")

    @property
    def reply_name(self) -> str:
        return self.entity + ("List" if self.finds else "Detail")


def find_all(version: int, operation: str, business: dict[str, Any] | None = None) -> Call:
    if version == 2:
        return Call(version, operation, business=business)
    return Call(version, operation, rows=PAGE_ROWS, head=1, business=business)


def envelope(call: Call) -> bytes:
    attributes: dict[str, object] = {"xmlns": f"urn:uddi-org:api_v{call.version}"}
    if call.version == 2:
        attributes["generic"] = "2.0"
    if call.finds:
        attributes |= {"maxRows": call.rows, "listHead": call.head}
        attributes["businessKey"] = call.business and call.business["key"]
        content = "".join(_criteria(call))
    else:
        content = "".join(_element(f"{call.entity}Key", key) for key in call.keys)
    written = "".join(f" {name}={quoteattr(str(v))}" for name, v in attributes.items() if v)
    return _ENVELOPE.format(f"<{call.operation}{written}>{content}</{call.operation}>").encode()


def _criteria(call: Call) -> Iterator[str]:
    # v2 matches wildcards unless told not to, and v3 only if told to.
    qualifiers = {(2, True): ["exactNameMatch"], (3, False): ["approximateMatch"]}.get(
        (call.version, call.exact), []
    )
    if call.descending:
        qualifiers.append("sortByNameDesc")
    if qualifiers:
        listed = "".join(_element("findQualifier", each) for each in qualifiers)
        yield f"<findQualifiers>{listed}</findQualifiers>"
    for prefix in call.prefixes:
        if call.exact:
            yield _element("name", prefix)
        elif prefix or not call.business:  # A service need not have a name.
            literal = WILDCARD.sub(r"\\\g<0>", prefix) if call.escaped else prefix
            yield _element("name", literal + "%")


def _element(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"
