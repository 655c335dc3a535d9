"""Open a registry's reply: a fault in its own words, or the answer to the call."""

from dataclasses import dataclass

from wsdlhunter.extract.html import Element, tidy
from wsdlhunter.extract.uddi.calls import Call
from wsdlhunter.items import Outcome
from wsdlhunter.text import charset_of, decode
from wsdlhunter.wsdl.xml.repair import read_xml

FAULT = "soap-fault"
NOT_UDDI = "not-uddi"

_LONGEST_FAULT = 600
_PASSING = ("e_busy", "e_requesttimeout")
# After these, asking for fewer things at once would not help.
_WHOLESALE = (*_PASSING, "e_authtoken", "e_unsupported", "e_unrecognizedversion", "e_unknownuser")


@dataclass(frozen=True, slots=True)
class ListedEntity:
    """A business or service in a list. Only the first of its names decides its place there."""

    key: str
    names: list[str]
    element: Element

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""


@dataclass(frozen=True, slots=True)
class Found:
    entries: list[ListedEntity]
    more: bool


def open_reply(call: Call, body: bytes, content_type: str) -> Element | Outcome:
    """The element that answers the call, or why there is none."""
    try:
        root = read_xml(decode(body, charset_of(content_type)))
    except ValueError as error:
        return Outcome(NOT_UDDI, f"the answer to {call.operation} is not SOAP: {error}", True)
    payload = root.find("Body/*") if root.tag == "Envelope" else None
    if payload is None:
        return Outcome(NOT_UDDI, f"the answer to {call.operation} is not a SOAP message", True)
    if payload.tag in ("Fault", "dispositionReport"):
        words = _words(payload)
        passing = any(code in words.lower() for code in _PASSING)
        return Outcome(FAULT, f"{call.operation} got a SOAP fault: {words}", True, passing)
    if payload.tag != call.reply_name:
        return Outcome(NOT_UDDI, f"the answer to {call.operation} is <{payload.tag!s:.80}>", True)
    return payload


def is_too_large(refusal: Outcome) -> bool:
    return refusal.reason in ("too-large", "http-413") or "toolarge" in _said(refusal)


def may_split(refusal: Outcome) -> bool:
    """Could a call for only some of the same things succeed?"""
    if refusal.reason != FAULT:
        return is_too_large(refusal)
    return not any(code in _said(refusal) for code in _WHOLESALE)


def names_a_bad_key(refusal: Outcome) -> bool:
    return "e_invalidkey" in _said(refusal)


def read_list(call: Call, reply: Element) -> Found:
    entries = [
        ListedEntity(key, texts(info, "name"), info)
        for info in reply.iterfind(f"*/{call.entity}Info")
        if (key := attribute(info, f"{call.entity}Key"))
    ]
    total = (reply.findtext("listDescription/actualCount") or "").strip()
    counted = bool(call.head and entries)  # Without a count, only the next page can tell.
    if total.isdecimal():
        counted = int(total[:12]) >= (call.head or 1) + len(entries)
    # A full page is taken as a sign too, since some registries count wrongly or not at all.
    truncated = attribute(reply, "truncated") in ("true", "1") or len(entries) >= call.rows
    return Found(entries, counted or truncated)


def attribute(element: Element, name: str) -> str:
    return tidy(element.get(name, ""))


def texts(element: Element, path: str) -> list[str]:
    return [text for node in element.iterfind(path) if (text := tidy(node.text or ""))]


def _said(refusal: Outcome) -> str:
    return (refusal.detail or "").lower()


def _words(fault: Element) -> str:
    """The UDDI errors, and what SOAP 1.1 or 1.2 says beside them if it adds anything."""
    errors = [
        ": ".join(filter(None, (attribute(info, "errCode"), tidy(info.text or ""))))
        for info in fault.iter("errInfo")
    ]
    reasons = texts(fault, "faultstring") + texts(fault, "Reason/Text")
    said = errors + [reason for reason in reasons if not any(reason in each for each in errors)]
    words = "; ".join(filter(None, said)) or " ".join(tidy(str(t)) for t in fault.itertext())
    return words.strip()[:_LONGEST_FAULT] or "no reason given"
