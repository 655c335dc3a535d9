"""Read the messages, port types, bindings and services of WSDL 1.1."""

from functools import partial

from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.model import (
    Binding,
    BoundOperation,
    Endpoint,
    Message,
    Operation,
)
from wsdlhunter.wsdl.policy import NO_POLICY, Policy, all_of
from wsdlhunter.wsdl.reading.addresses import clean_address, flag_address
from wsdlhunter.wsdl.reading.components import (
    Source,
    apply_policies,
    declare,
    members,
    name_of,
    pattern_of,
    slug_of,
    transport_of,
)
from wsdlhunter.wsdl.reading.context import Context, Table, prose
from wsdlhunter.wsdl.reading.definitions import DeclaredService, Definitions, InterfaceOperation
from wsdlhunter.wsdl.reading.payloads import PayloadReader
from wsdlhunter.wsdl.reading.policy import Policies
from wsdlhunter.wsdl.schema.fields import Field
from wsdlhunter.wsdl.schema.simple_types import ANY
from wsdlhunter.wsdl.schema.typegraph import TypeGraph
from wsdlhunter.wsdl.xml.namespaces import ADDRESSING_ALL, HTTP, SOAP11, SOAP12, WSDL11, QName, tags
from wsdlhunter.wsdl.xml.repair import Element

# With no namespace too: hand-written files prefix the root and forget its children.
_WSDL = tags(
    (WSDL11, ""),
    *("message", "part", "portType", "binding", "service", "port", "documentation"),
    *("operation", "input", "output", "fault"),
)
_ACTIONS = tags(ADDRESSING_ALL, "Action")
_PROTOCOLS = {
    SOAP11.rstrip("/"): "soap11",
    SOAP12.rstrip("/"): "soap12",
    HTTP.rstrip("/"): "http",
}
_EMPTY = Message("", (), ())
_UNKNOWN = Message("", (), (), known=False)


def documentation(node: Element) -> str:
    return prose([child for child in node[:] if _WSDL.get(child.tag) == "documentation"])


class Wsdl11Reader:
    def __init__(self, context: Context, types: TypeGraph, policies: Policies) -> None:
        self._context, self._types, self._policies = context, types, policies
        self._messages: Table[Source] = Table("message", context)
        self._port_types: Table[Source] = Table("port type", context)
        self._bindings: Table[Source] = Table("binding", context)
        self._read_messages: dict[QName, Message] = {}
        self._by_name: dict[QName, dict[str, list[InterfaceOperation]]] = {}
        self._parts: dict[tuple[str, QName], list[Source]] = {}
        self._abstract_policies: dict[tuple[QName, str], tuple[Policy, Policy]] = {}
        self._found = Definitions()

    def read(self, documents: list[Document]) -> Definitions:
        tables = {
            "message": self._messages,
            "portType": self._port_types,
            "binding": self._bindings,
        }
        services: list[Source] = []
        for document in documents:
            for node in document.tree[:]:
                kind = _WSDL.get(node.tag, "")
                if table := tables.get(kind):
                    name = declare(table, node, document)
                    if kind != "message":
                        self._parts.setdefault((kind, name), []).append((node, document))
                elif kind == "service":
                    services.append((node, document))
        for name in self._port_types.entries:
            for child, document in members(self._parts["portType", name], "operation"):
                self._enter(self._operation(child, document, name))
                if self._policies.in_use:
                    policies = self._policies.of_messages(child, document)
                    self._abstract_policies[name, name_of(child)] = policies
            self._found.interfaces.setdefault(name, [])
        for name, source in self._bindings.entries.items():
            self._found.bindings[name] = self._binding(name, *source)
        self._found.services = [self._service(*source) for source in services]
        return self._found

    def _enter(self, operation: Operation) -> InterfaceOperation:
        entry = InterfaceOperation(operation, [])
        self._found.interfaces.setdefault(operation.interface, []).append(entry)
        by_name = self._by_name.setdefault(operation.interface, {})
        by_name.setdefault(operation.name, []).append(entry)
        return entry

    def _message(self, text: str, node: Element, document: Document) -> Message:
        """Return the named message, without the name and action that an operation gives it."""
        name = self._messages.find(self._context.qname(text, node, document)) if text else None
        if not name:
            return _UNKNOWN if text else _EMPTY
        if not (message := self._read_messages.get(name)):
            declaration, home = self._messages.entries[name]
            parts, fields = [], []
            for child in declaration[:]:
                if _WSDL.get(child.tag) == "part":
                    parts.append(part := child.get("name", "").strip())
                    fields.append(self._part(part, child, home))
            message = self._read_messages[name] = Message("", tuple(parts), tuple(fields))
        return message if self._context.afford(len(message.parts)) else _UNKNOWN

    def _part(self, name: str, node: Element, document: Document) -> Field:
        if text := node.get("element"):
            return self._types.element(self._context.qname(text, node, document))
        text = node.get("type")
        type_ = self._types.type(self._context.qname(text, node, document)) if text else ANY
        return Field(name, "", type_, "part")

    def _operation(self, node: Element, document: Document, interface: QName) -> Operation:
        messages: dict[str, Message] = {}
        faults, notes = [], []
        for child in node[:]:
            kind = _WSDL.get(child.tag)
            if kind == "documentation":
                notes.append(child)
            elif kind in ("input", "output", "fault"):
                message, name, action = _EMPTY, "", ""
                for key, value in child.items():
                    if key == "message":
                        message = self._message(value, child, document)
                    elif key == "name":
                        name = value.strip()
                    elif key in _ACTIONS:
                        action = value.strip()
                text = documentation(child) if len(child) else ""
                if name or action or text:
                    message = Message(
                        name, message.parts, message.fields, action, text, message.known
                    )
                if kind == "fault":
                    faults.append(message)
                else:
                    messages[kind] = message
        return Operation(
            name_of(node),
            prose(notes) if notes else "",
            interface,
            pattern_of(messages),
            messages.get("input"),
            messages.get("output"),
            tuple(faults),
        )

    def _binding(self, name: QName, node: Element, document: Document) -> Binding:
        written = self._context.qname(node.get("type", ""), node, document)
        interface = self._port_types.find(written)
        protocol, style, transport = "unknown", "", ""
        for child in node.iterchildren("{*}binding"):
            protocol = _protocol(child)
            if protocol == "http" and (verb := child.get("verb")):
                protocol = f"http-{slug_of(verb)}"
            style, transport = child.get("style", "").strip(), child.get("transport", "")
        soap = protocol.startswith("soap")
        # Another part is of the same binding only if it binds the same port type in the same way.
        namesakes = self._parts["binding", name]
        parts = [p for p in namesakes if p[0] is node or _outline(p[0]) == _outline(node)]
        subjects = [(node, document), *self._parts.get(("portType", interface or written), ())]
        policy = all_of(self._policies.attached(*subject) for subject in subjects)
        binding = Binding(
            name,
            interface or written,
            protocol,
            transport_of(transport) if soap else "",
            self._policies.security(policy),
            policy,
        )
        if not interface:
            self._found.undefined.add(written)
        self._found.interfaces.setdefault(interface or written, [])
        by_name = self._by_name.setdefault(interface or written, {})
        counts: dict[str, int] = {}
        readers = {
            home: PayloadReader(self._context, soap, partial(self._header, home))
            for _, home in parts
        }
        for child, home in members(parts, "operation"):
            called = child.get("name", "").strip()
            if candidates := by_name.get(called):
                entry = candidates[0]
                if len(candidates) > 1:
                    counts[called] = counts.get(called, 0) + 1
                    entry = self._overload(candidates, child, counts[called])
            elif interface:
                problem = (
                    f"the binding {name.local} has an operation {called} that its port type lacks"
                )
                self._context.report(problem)
                continue
            else:
                entry = self._enter(_known_only_from_binding(child, written))
            bound = _bind(entry.operation, child, binding, style, readers[home])
            if self._policies.in_use or policy != NO_POLICY:
                abstract = self._abstract_policies.get((interface or written, called), ())
                own = self._policies.of_messages(child, home)
                sent, received = (all_of((policy, own[n], *abstract[n : n + 1])) for n in (0, 1))
                apply_policies(bound, sent, received)
                bound.security = self._policies.security(sent, received)
            entry.bindings.append(bound)
        return binding

    def _overload(
        self, candidates: list[InterfaceOperation], node: Element, position: int
    ) -> InterfaceOperation:
        """Overloads are told apart by the names of their messages (2.5), or else by order."""
        if self._context.afford(len(candidates)):
            names = [next(map(name_of, _children(node, kind)), "") for kind in ("input", "output")]
            matching = [
                entry
                for entry in candidates
                if all(
                    not name or (message and message.name == name)
                    for name, message in zip(
                        names, (entry.operation.input, entry.operation.output), strict=True
                    )
                )
            ]
            candidates = matching or candidates
        return candidates[min(position, len(candidates)) - 1]

    def _header(self, document: Document, node: Element) -> tuple[Message, int] | None:
        text, part = node.get("message", ""), node.get("part", "").strip()
        message = self._message(text, node, document)
        if part in message.parts:
            return message, message.parts.index(part)
        self._context.report(f"the header part {part} is not in the message {text}")
        return None

    def _service(self, node: Element, document: Document) -> DeclaredService:
        policy = self._policies.attached(node, document)
        ports = _children(node, "port")
        endpoints = tuple([e for port in ports for e in self._endpoints(port, document, policy)])
        security = self._policies.security(policy)
        return DeclaredService(
            name_of(node), document.target_namespace, documentation(node), endpoints, security
        )

    def _endpoints(self, node: Element, document: Document, outer: Policy) -> list[Endpoint]:
        """WSDL allows a port one address (2.6), but some list a second host or protocol."""
        written = self._context.qname(node.get("binding", ""), node, document)
        name = self._bindings.find(written)
        binding = self._found.bindings[name] if name else None
        policy = all_of((outer, self._policies.attached(node, document)))
        security = self._policies.security(policy, binding.policy if binding else NO_POLICY)
        addresses: dict[str, str] = {}
        for child in node.iterchildren("{*}address"):
            addresses.setdefault(clean_address(child.get("location", "")), _protocol(child))
        if len(addresses) > 1:
            addresses.pop("", None)
        endpoints = []
        for address, protocol in addresses.items() or [("", "unknown")]:
            if binding and binding.protocol != "unknown":
                protocol = binding.protocol
            flag = flag_address(address)
            endpoints.append(
                Endpoint(name_of(node), address, protocol, flag, name or written, security, policy)
            )
        return endpoints


def _bind(
    operation: Operation, node: Element, binding: Binding, style: str, payloads: PayloadReader
) -> BoundOperation:
    action = location = ""
    sent = received = None
    for child in node[:]:
        tag = child.tag
        if (kind := _WSDL.get(tag)) == "input":
            sent = child
        elif kind == "output":
            received = child
        elif isinstance(tag, str) and tag.endswith("}operation"):
            for key, value in child.items():
                if key == "soapAction":
                    action = value.strip()
                elif key == "style":
                    style = value.strip() or style
                elif key == "location":
                    location = value
    style = (style or "document") if payloads.soap else ""
    request = response = None
    if style == "rpc":
        request = QName(operation.interface.namespace, operation.name)
        response = QName(operation.interface.namespace, f"{operation.name}Response")
    return BoundOperation(
        binding.name,
        binding.protocol,
        style,
        action,
        location,
        payloads.read(sent, operation.input, request),
        payloads.read(received, operation.output, response),
        binding.security,
        binding.transport,
    )


def _children(node: Element, kind: str) -> list[Element]:
    return [child for child in node[:] if _WSDL.get(child.tag) == kind]


def _outline(binding: Element) -> tuple[str, list[tuple[str, str]]]:
    ways = [(_protocol(c), c.get("style", "document")) for c in binding.iterchildren("{*}binding")]
    return binding.get("type", "").rpartition(":")[2], ways


def _protocol(extension: Element) -> str:
    """Name a protocol by the namespace of its `binding` or `address`; `.../wsdl/jms/` is `jms`."""
    namespace = str(extension.tag).rpartition("}")[0][1:].rstrip("/")
    return _PROTOCOLS.get(namespace) or slug_of(namespace)


def _known_only_from_binding(node: Element, interface: QName) -> Operation:
    """When the port type is in a missing import, a binding still names its operations."""
    kinds = [kind for child in node if (kind := _WSDL.get(child.tag, "")) in ("input", "output")]
    return Operation(
        name_of(node),
        documentation(node),
        interface,
        pattern_of(kinds),
        _UNKNOWN if "input" in kinds else None,
        _UNKNOWN if "output" in kinds else None,
        declared=False,
    )
