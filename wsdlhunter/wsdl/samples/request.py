"""A sample call of an operation: its SOAP envelope, and the curl command that sends it."""

import shlex
import string
from dataclasses import dataclass
from urllib.parse import quote
from uuid import NAMESPACE_URL, uuid5

from wsdlhunter.wsdl.model import (
    Endpoint,
    Operation,
    Payload,
    Service,
    action_of,
    addressing_of,
)
from wsdlhunter.wsdl.samples.elements import Builder
from wsdlhunter.wsdl.samples.identities import reconcile
from wsdlhunter.wsdl.samples.tree import Node, Printer, notes_on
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
    notes: tuple[str, ...] = ()
    """Where the envelope is not valid, and why. It says so in comments too."""


def sample_request(service: Service, operation: Operation) -> SampleRequest | None:
    """Return None if the operation takes no SOAP request, or its fields are unknown."""
    ways = [
        (bound, bound.input, endpoint)
        for bound in operation.bindings
        if bound.protocol in _ENVELOPES and bound.input and operation.declared
        for endpoint in (*(e for e in service.endpoints if e.binding == bound.binding), None)
    ]
    if not ways or (operation.input and not operation.input.known):
        return None
    bound, payload, endpoint = min(
        ways, key=lambda way: (_address(way[2]) == _NO_ADDRESS, way[0].protocol)
    )
    address = _address(endpoint)
    security = {*bound.security, *(endpoint.security if endpoint else ())}
    soap, action = _ENVELOPES[bound.protocol], bound.action
    builder = Builder(payload.use == "encoded")
    body = _body(builder, payload, soap)
    headers = _login(security)
    prefixes = {soap: "soap", WSSE: "wsse"}
    if addressing := addressing_of(payload, endpoint):
        stated = action_of(operation, bound)
        headers = _addressing(addressing.namespace, stated, address, bool(bound.output)) + headers
        prefixes[addressing.namespace] = "wsa"
        action = action and stated  # A server refuses two actions that differ.
    written = {each.name for each in headers}
    declared = (each for each in payload.headers if (each.namespace, each.name) not in written)
    headers = builder.fields(declared) + headers
    parts = [Node(QName(soap, "Header"), children=headers), body] if headers else [body]
    reconcile(root := Node(QName(soap, "Envelope"), children=parts))
    envelope = Printer(prefixes).text(root)
    curl = _curl(bound.protocol, action, address, security, envelope)
    return SampleRequest(envelope, curl, notes_on(parts))


def _address(endpoint: Endpoint | None) -> str:
    """curl would also follow `file:` and the like, so only web addresses reach it."""
    if not endpoint or not endpoint.address.lower().startswith(("http://", "https://")):
        return _NO_ADDRESS
    return quote(endpoint.address, _IN_URLS, errors="replace")


def _body(builder: Builder, payload: Payload, soap: str) -> Node:
    body, encoded = Node(QName(soap, "Body")), payload.use == "encoded"
    if payload.wrapper:
        style = [Node(QName(soap, "encodingStyle"), SOAP_ENCODING)] if encoded else []
        body.children = [Node(payload.wrapper, "", builder.fields(payload.body), style)]
    elif len(payload.body) == 1 and payload.body[0].kind == "part" and not encoded:
        builder.fill(body, payload.body[0].type)  # It is then the type of the Body itself.
    else:
        body.children = builder.fields(payload.body)
    return body


def _addressing(namespace: str, action: str, address: str, replies: bool) -> list[Node]:
    # Not random, so that the same WSDL always gives the same sample.
    texts = {"Action": action, "MessageID": uuid5(NAMESPACE_URL, action).urn, "To": address}
    headers = [Node(QName(namespace, name), text) for name, text in texts.items()]
    if replies and namespace != _ADDRESSING:  # Before version 1.0, it had no default.
        anonymous = Node(QName(namespace, "Address"), f"{namespace}/role/anonymous")
        headers.append(Node(QName(namespace, "ReplyTo"), children=[anonymous]))
    return headers


def _login(security: set[str]) -> list[Node]:
    if "username-token" not in security:
        return []
    login = [Node(QName(WSSE, "Username"), "USER"), Node(QName(WSSE, "Password"), "PASSWORD")]
    token = Node(QName(WSSE, "UsernameToken"), children=login)
    return [Node(QName(WSSE, "Security"), children=[token])]


def _curl(protocol: str, action: str, address: str, security: set[str], envelope: str) -> str:
    action = "".join(c if c.isprintable() and c not in '"\\' else quote(c) for c in action)
    if protocol == "soap11":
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
