"""A sample call of an operation: its SOAP envelope, and the curl command that sends it."""

import shlex
import string
from dataclasses import dataclass
from urllib.parse import quote

from wsdlhunter.wsdl.model import BoundOperation, Endpoint, Operation, Payload, Service
from wsdlhunter.wsdl.samples.elements import Attributes, Writer
from wsdlhunter.wsdl.xml.namespaces import (
    ADDRESSING_ALL,
    SOAP11_ENVELOPE,
    SOAP12_ENVELOPE,
    SOAP_ENCODING,
    WSSE,
    QName,
)

_NO_ADDRESS = "http://endpoint.invalid/"
_ENVELOPES = {"soap11": SOAP11_ENVELOPE, "soap12": SOAP12_ENVELOPE}
_ADDRESSING = ADDRESSING_ALL[0]
_LOGINS = {
    "http-basic": "",
    "http-digest": "--digest ",
    "ntlm": "--ntlm ",
    "negotiate": "--negotiate ",
}
_IN_URLS = "".join(set(string.punctuation) - set('"\\'))


@dataclass(frozen=True, slots=True)
class SampleRequest:
    envelope: str
    curl: str
    """For a POSIX shell."""


def sample_request(service: Service, operation: Operation) -> SampleRequest | None:
    """Return None if the operation takes no SOAP request, or its fields are unknown."""
    ways = [
        (bound, bound.input, endpoint)
        for bound in operation.bindings
        if bound.protocol in _ENVELOPES and bound.input and operation.declared
        for endpoint in (*(e for e in service.endpoints if e.binding == bound.binding), None)
    ]
    if not ways:
        return None
    bound, payload, endpoint = min(
        ways, key=lambda way: (_address(way[2]) == _NO_ADDRESS, way[0].protocol)
    )
    address = _address(endpoint)
    security = {*bound.security, *(endpoint.security if endpoint else ())}
    envelope = _envelope(bound, payload, address, security)
    return SampleRequest(envelope, _curl(bound, address, security, envelope))


def _address(endpoint: Endpoint | None) -> str:
    """curl would also follow `file:` and the like, so only web addresses reach it."""
    if not endpoint or not endpoint.address.lower().startswith(("http://", "https://")):
        return _NO_ADDRESS
    return quote(endpoint.address, _IN_URLS, errors="replace")


def _envelope(bound: BoundOperation, payload: Payload, address: str, security: set[str]) -> str:
    soap, encoded = _ENVELOPES[bound.protocol], payload.use == "encoded"
    writer = Writer({soap: "soap", _ADDRESSING: "wsa", WSSE: "wsse"}, encoded)
    writer.name(QName(soap, "Envelope"))  # So that its prefix is declared, and first.
    header = writer.fields(payload.headers)
    # WCF states actions on every binding, but needs these headers only on its SOAP 1.2 ones.
    if payload.action and bound.protocol == "soap12":
        header += writer.tag(QName(_ADDRESSING, "Action"), payload.action)
        header += writer.tag(QName(_ADDRESSING, "To"), address)
    if "username-token" in security:
        token = writer.tag(QName(WSSE, "Username"), "USER")
        token += writer.tag(QName(WSSE, "Password"), "PASSWORD")
        header += writer.tag(
            QName(WSSE, "Security"), writer.tag(QName(WSSE, "UsernameToken"), token)
        )
    style: Attributes = [(QName(soap, "encodingStyle"), SOAP_ENCODING)] if encoded else []
    body: str | list[str]
    if payload.wrapper:
        body = writer.tag(payload.wrapper, writer.fields(payload.body), style)
    elif len(payload.body) == 1 and payload.body[0].kind == "part" and not encoded:
        body = writer.content(payload.body[0].type)  # It is then the type of the Body itself.
    else:
        body = writer.fields(payload.body)
    lines = writer.tag(QName(soap, "Header"), header) if header else []
    lines += writer.tag(QName(soap, "Body"), body)
    return "\n".join(writer.tag(QName(soap, "Envelope"), lines, writer.declarations))


def _curl(bound: BoundOperation, address: str, security: set[str], envelope: str) -> str:
    action = "".join(c if c.isprintable() and c not in '"\\' else quote(c) for c in bound.action)
    if bound.protocol == "soap11":
        headers = ["Content-Type: text/xml; charset=utf-8", f'SOAPAction: "{action}"']
    else:
        parameter = f'; action="{action}"' if action else ""
        headers = [f"Content-Type: application/soap+xml; charset=utf-8{parameter}"]
    logins = [f"{option}--user USER" for slug, option in _LOGINS.items() if slug in security]
    words = [
        f"curl --globoff {shlex.quote(address)}",
        *logins[:1],
        *(f"--header {shlex.quote(header)}" for header in headers),
        f"--data-raw {shlex.quote(envelope)}",
    ]
    return " \\\n  ".join(words)
