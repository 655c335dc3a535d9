"""What a WSDL offers, whichever version it is written in. Absent text is an empty string.

Treat all of it as read-only. The classes that are made by the thousand are not frozen only
because freezing makes them three times as slow to create.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from wsdlhunter.wsdl.closure import Missing
from wsdlhunter.wsdl.policy import ADDRESSING_NAMESPACES, NO_POLICY, Policy, all_of
from wsdlhunter.wsdl.schema.fields import Field
from wsdlhunter.wsdl.xml.namespaces import QName

Flag = Literal["placeholder", "localhost", "private"]
Pattern = Literal["request-response", "one-way", "solicit-response", "notification"]

_PROTOCOL_LABELS = {"soap11": "SOAP 1.1", "soap12": "SOAP 1.2"}


def protocol_label(protocol: str) -> str:
    """Spell a protocol's slug for people: `SOAP 1.1`, `HTTP GET`."""
    if protocol == "unknown":
        return protocol
    return _PROTOCOL_LABELS.get(protocol) or protocol.upper().replace("-", " ")


@dataclass(slots=True)
class Message:
    """An input, output or fault, before any binding."""

    name: str
    """Of the input, output or fault. The `wsdl:message`'s own name matters to no client."""
    parts: tuple[str, ...]
    fields: tuple[Field, ...]
    """One for each of the parts that are named in `parts`."""
    action: str = ""
    """WS-Addressing's, where one is stated."""
    documentation: str = ""
    known: bool = True
    """False if it is not defined, as when an import is missing: its fields are then unknown."""


@dataclass(frozen=True, slots=True)
class Attachment:
    field: Field
    content_types: tuple[str, ...]


@dataclass(slots=True)
class Payload:
    """An input or output as one binding puts it on the wire."""

    body: tuple[Field, ...]
    use: str = ""
    """`literal` or `encoded`; empty outside SOAP."""
    wrapper: QName | None = None
    """In the rpc style, the element that goes around the body's fields."""
    headers: tuple[Field, ...] = ()
    header_faults: tuple[Field, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    content_types: tuple[str, ...] = ()
    """Outside SOAP: media types, or `url-encoded` or `url-replacement`."""
    action: str = ""
    """WS-Addressing's, where one is stated."""
    policy: Policy = NO_POLICY
    """All that applies to the message, except what its endpoint adds."""


@dataclass(slots=True)
class BoundOperation:
    """How to call an operation through one binding."""

    binding: QName
    protocol: str
    style: str
    """`document` or `rpc`; empty outside SOAP."""
    action: str
    """The SOAP action."""
    location: str
    """For HTTP bindings, the path after the endpoint's address."""
    input: Payload | None
    output: Payload | None
    security: tuple[str, ...] = ()
    transport: str = ""
    """What carries SOAP: `http`, or else the transport's URI."""


@dataclass(slots=True)
class Operation:
    name: str
    documentation: str
    interface: QName
    """The port type; the SOAP one, where several repeat the operation."""
    pattern: Pattern
    input: Message | None
    output: Message | None
    faults: tuple[Message, ...] = ()
    bindings: tuple[BoundOperation, ...] = ()
    """Within a service, only the bindings that its endpoints use."""
    declared: bool = True
    """False if its port type is missing: a binding names it, but its fields are unknown."""


@dataclass(frozen=True, slots=True)
class Binding:
    name: QName
    interface: QName | None
    protocol: str
    transport: str = ""
    security: tuple[str, ...] = ()
    policy: Policy = NO_POLICY


@dataclass(frozen=True, slots=True)
class Endpoint:
    """One address of a port. A port with several gives several endpoints of one name."""

    name: str
    address: str
    protocol: str
    """`soap11`, `soap12`, `http-get`, `http-post`, another short slug, or `unknown`."""
    flag: Flag | None = None
    binding: QName | None = None
    security: tuple[str, ...] = ()
    policy: Policy = NO_POLICY
    """That of the port and its service, without its binding's."""


@dataclass(frozen=True, slots=True)
class Unoffered:
    """What a WSDL declares and no port offers. A client may call it at an address it was given."""

    operations: tuple[Operation, ...] = ()
    bindings: frozenset[str] = frozenset()
    offered_operations: frozenset[str] = frozenset()
    """The names of the others, which tell what has only gained or lost its port."""
    offered_bindings: frozenset[str] = frozenset()


ALL_OFFERED = Unoffered()


@dataclass(frozen=True, slots=True)
class Service:
    kind: Literal["service", "interface"]
    name: str
    documentation: str
    operations: tuple[Operation, ...]
    endpoints: tuple[Endpoint, ...]
    security: tuple[str, ...] = ()
    """What its policies mention, as sorted slugs such as `https` and `username-token`."""
    namespace: str = ""
    """The target namespace of the WSDL that declares it."""
    known: bool = True
    """False if a binding or port type of it is not defined, so it may have more operations."""
    unoffered: Unoffered = ALL_OFFERED
    """It has no service of its own, so it is part of the contract of each one in the WSDL."""


@dataclass(frozen=True, slots=True)
class Description:
    wsdl_version: str
    """`1.1` or `2.0`; empty if the root is a schema."""
    target_namespace: str
    name: str
    documentation: str
    stack: str | None
    missing: tuple[Missing, ...]
    problems: tuple[str, ...]
    cuts: tuple[str, ...]
    """Those of the problems where a limit kept something from being read."""
    services: tuple[Service, ...]
    offers: tuple[Service, ...]
    """The services or, if there is none, one `interface` that holds every operation."""
    operations: tuple[Operation, ...]
    """All that the closure's port types declare, whether a service offers them or not."""
    bindings: tuple[Binding, ...]

    @property
    def complete(self) -> bool:
        return not self.missing

    @property
    def endpoints(self) -> tuple[Endpoint, ...]:
        return tuple(endpoint for service in self.services for endpoint in service.endpoints)


class Addressing(NamedTuple):
    namespace: str
    """That of the headers."""
    required: bool


def unoffered_of(
    offers: Sequence[Service], operations: Iterable[Operation], bindings: Iterable[Binding]
) -> Unoffered:
    shared = {id(service.operations): service.operations for service in offers}
    offered = [operation for each in shared.values() for operation in each]
    names = frozenset(operation.name for operation in offered)
    used = {bound.binding.local for operation in offered for bound in operation.bindings}
    used |= {port.binding.local for service in offers for port in service.endpoints if port.binding}
    return Unoffered(
        tuple(operation for operation in operations if operation.name not in names),
        frozenset(binding.name.local for binding in bindings) - used,
        names,
        frozenset(used),
    )


def ports_by_binding(service: Service) -> dict[QName | None, list[Endpoint]]:
    """List one endpoint of each port."""
    ports: dict[QName | None, list[Endpoint]] = {}
    for endpoint in {(each.name, each.binding): each for each in service.endpoints}.values():
        ports.setdefault(endpoint.binding, []).append(endpoint)
    return ports


def policy_of(payload: Payload, endpoint: Endpoint | None) -> Policy:
    return all_of((payload.policy, endpoint.policy)) if endpoint else payload.policy


def addressing_of(payload: Payload, endpoint: Endpoint | None) -> Addressing | None:
    """Say whether a binding or policy asks for WS-Addressing, in the newest version it takes."""
    policy = policy_of(payload, endpoint)
    for assertion, namespace in ADDRESSING_NAMESPACES.items():
        if any(assertion in alternative for alternative in policy):
            required = all(ADDRESSING_NAMESPACES.keys() & alternative for alternative in policy)
            return Addressing(namespace, required)
    return None


def action_of(operation: Operation, bound: BoundOperation, request: bool = True) -> str:
    """The `wsa:Action` of an input or output, stated or not (WS-Addressing Metadata, 4.4)."""
    message = operation.input if request else operation.output
    if message and message.action:
        return message.action
    if request and bound.action:
        return bound.action
    suffixes = {
        "request-response": ("Response", "Request"),
        "solicit-response": ("Solicit", "Response"),
    }
    usual = operation.name + suffixes.get(operation.pattern, ("", ""))[request]
    namespace, interface = operation.interface
    delimiter = ":" if namespace.startswith("urn:") else "/"
    name = (message and message.name) or usual
    return delimiter.join((namespace.removesuffix("/"), interface, name))
