"""Read the interfaces, bindings and services of WSDL 2.0 and of its drafts.

Extensions are known by their local names, since each draft gave them another namespace.
"""

from dataclasses import replace

from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.model import Binding, BoundOperation, Endpoint, Message, Operation, Payload
from wsdlhunter.wsdl.policy import NO_POLICY, Policy, all_of, requiring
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
from wsdlhunter.wsdl.reading.policy import Policies
from wsdlhunter.wsdl.schema.fields import Field
from wsdlhunter.wsdl.schema.simple_types import ANY
from wsdlhunter.wsdl.schema.typegraph import TypeGraph
from wsdlhunter.wsdl.schema.wildcards import Wildcard
from wsdlhunter.wsdl.xml.namespaces import WSDL20_ALL, QName, tags
from wsdlhunter.wsdl.xml.repair import Element

_WSDL = tags(
    (*WSDL20_ALL, ""),
    *("interface", "binding", "service", "endpoint", "documentation"),
    *("operation", "input", "output", "fault", "infault", "outfault"),
)
_TRUE = ("true", "1")
_ANYTHING = Field("*", "##any", ANY, wildcard=Wildcard())


class Wsdl20Reader:
    def __init__(self, context: Context, types: TypeGraph, policies: Policies) -> None:
        self._context, self._types, self._policies = context, types, policies
        self._interfaces: Table[Source] = Table("interface", context)
        self._bindings: Table[Source] = Table("binding", context)
        self._faults: Table[Source] = Table("fault", context)
        self._safe: set[tuple[QName, str]] = set()
        self._applied: dict[tuple[QName, QName], str] = {}
        self._found = Definitions()

    def read(self, documents: list[Document]) -> Definitions:
        services: list[Source] = []
        parts: dict[QName, list[Source]] = {}
        for document in documents:
            for node in _children(document.tree, "interface"):
                name = declare(self._interfaces, node, document)
                parts.setdefault(name, []).append((node, document))
                for fault in _children(node, "fault"):
                    name = QName(document.target_namespace, name_of(fault))
                    self._faults.entries.setdefault(name, (fault, document))
            for node in _children(document.tree, "binding"):
                declare(self._bindings, node, document)
            services += [(node, document) for node in _children(document.tree, "service")]
        own = {
            name: [self._operation(*source, name) for source in members(sources, "operation")]
            for name, sources in parts.items()
        }
        for name in own:
            operations = (each for base in self._lineage(name, own) for each in own[base])
            self._found.interfaces[name] = [
                InterfaceOperation(operation, []) for operation in operations
            ]
        for name, source in self._bindings.entries.items():
            self._binding(name, *source)
        self._found.services = [self._service(*source) for source in services]
        return self._found

    def _lineage(self, name: QName, own: dict[QName, list[Operation]]) -> list[QName]:
        """The interface and all that it extends, each once."""
        names, seen = [name], {name}
        for each in names:  # Grows.
            node, document = self._interfaces.entries[each]
            for text in node.get("extends", "").split():
                base = self._interfaces.find(self._context.qname(text, node, document))
                if not base:
                    self._found.undefined.add(name)
                elif base == name:
                    self._context.report(f"the interface {name} extends itself")
                if not self._context.afford(1 + len(own[base]) if base else 1):
                    return names
                if base and base not in seen:
                    seen.add(base)
                    names.append(base)
        return names

    def _operation(self, node: Element, document: Document, interface: QName) -> Operation:
        messages: dict[str, Message] = {}
        faults: list[Message] = []
        for child in node[:]:
            kind = _WSDL.get(child.tag)
            if kind in ("input", "output"):
                messages.setdefault(kind, self._message("", child, document))
            elif kind in ("infault", "outfault"):
                written = self._context.qname(child.get("ref", ""), child, document)
                fault = Message(written.local, (), (), known=False)
                if name := self._faults.find(written):
                    fault = self._message(name.local, *self._faults.entries[name])
                faults.append(replace(fault, action=_attributes(child).get("Action", "")))
        if _attributes(node).get("safe") in _TRUE:
            self._safe.add((interface, name_of(node)))
        return Operation(
            name_of(node),
            _documentation(node),
            interface,
            pattern_of(messages),
            messages.get("input"),
            messages.get("output"),
            tuple(faults),
        )

    def _message(self, name: str, node: Element, document: Document) -> Message:
        get = _attributes(node).get
        text = get("element") or get("message") or get("body") or "#other"
        fields: tuple[Field, ...] = () if text == "#none" else (_ANYTHING,)
        if not text.startswith("#"):
            fields = (self._types.element(self._context.qname(text, node, document)),)
        parts = tuple(field.name for field in fields)
        return Message(name, parts, fields, get("Action", ""), _documentation(node))

    def _interface(self, node: Element, document: Document) -> QName | None:
        if not (text := node.get("interface")):
            return None
        written = self._context.qname(text, node, document)
        name = self._interfaces.find(written) or written
        if name not in self._interfaces.entries:
            self._found.undefined.add(name)
        self._found.interfaces.setdefault(name, [])
        return name

    def _binding(self, name: QName, node: Element, document: Document) -> None:
        get = _attributes(node).get
        protocol = slug_of(get("type", ""))
        if protocol == "soap":
            protocol = "soap11" if get("version") == "1.1" else "soap12"
        interface, policy = self._interface(node, document), self._policies.attached(node, document)
        transport = transport_of(get("protocol", "")) if protocol.startswith("soap") else ""
        security = self._policies.security(policy)
        binding = Binding(name, interface, protocol, transport, security, policy)
        self._found.bindings[name] = binding
        if interface:
            self._found.bindings[name] = replace(binding, protocol=self._apply(binding, interface))

    def _apply(self, binding: Binding, interface: QName) -> str:
        """Bind every operation, listed or not (Part 1, 2.7.1), and return their protocol."""
        if protocol := self._applied.get((binding.name, interface)):
            return protocol
        node, document = self._bindings.entries[binding.name]
        listed = {
            (child.get("ref") or name_of(child)).strip().rpartition(":")[2]: child
            for child in _children(node, "operation")
        }
        entries = self._found.interfaces[interface]
        known = {entry.operation.name for entry in entries}
        for called in (each for each in listed if each not in known):
            if interface in self._interfaces.entries:
                problem = f"has an operation {called} that its interface lacks"
                self._context.report(f"the binding {binding.name.local} {problem}")
            else:
                empty, notes = Message("", (), (), known=False), _documentation(listed[called])
                operation = Operation(called, notes, interface, "request-response", empty, empty)
                entries.append(InterfaceOperation(replace(operation, declared=False), []))
        protocols, defaults = set(), _attributes(node)
        for operation, bound in entries if self._context.afford(len(entries)) else ():
            details = listed.get(operation.name)
            bound.append(self._bind(operation, details, document, binding, defaults))
            protocols.add(bound[-1].protocol)
        protocol = protocols.pop() if len(protocols) == 1 else binding.protocol
        return self._applied.setdefault((binding.name, interface), protocol)

    def _bind(
        self,
        operation: Operation,
        node: Element | None,
        document: Document,
        binding: Binding,
        defaults: dict[str, str],
    ) -> BoundOperation:
        get = (defaults if node is None else defaults | _attributes(node)).get
        protocol, soap = binding.protocol, binding.protocol.startswith("soap")
        sent = received = ""
        if protocol == "http":
            usual = "GET" if (operation.interface, operation.name) in self._safe else "POST"
            protocol = f"http-{slug_of(get('method') or get('methodDefault') or usual)}"
            in_url = protocol in ("http-get", "http-delete")
            sent = get("inputSerialization", "url-encoded" if in_url else "application/xml")
            received = get("outputSerialization", "application/xml")

        def payload(message: Message | None, kind: str, content_type: str) -> Payload | None:
            if not message:
                return None
            holders = [] if node is None else _children(node, kind)
            headers = [each for holder in holders for each in holder.iterchildren("{*}header")]
            return Payload(
                message.fields,
                "literal" if soap else "",
                headers=tuple(self._header(header, document) for header in headers),
                content_types=(content_type,) if content_type else (),
                action=message.action,
            )

        own = (NO_POLICY,) * 2 if node is None else self._policies.of_messages(node, document)
        policies = [all_of((binding.policy, each)) for each in own]
        bound = BoundOperation(
            binding.name,
            protocol,
            "document" if soap else "",
            get("action", ""),
            get("location", ""),
            payload(operation.input, "input", sent),
            payload(operation.output, "output", received),
            self._policies.security(*policies),
            binding.transport,
        )
        apply_policies(bound, *policies)
        return bound

    def _header(self, node: Element, document: Document) -> Field:
        """A SOAP header names an element; an HTTP one has a name and a type."""
        if text := node.get("element"):
            field = self._types.element(self._context.qname(text, node, document))
        else:
            text = node.get("type")
            type_ = self._types.type(self._context.qname(text, node, document)) if text else ANY
            field = Field(name_of(node), "", type_, "part")
        return field.occurring(int(node.get("required") in _TRUE), 1)

    def _service(self, node: Element, document: Document) -> DeclaredService:
        interface = self._interface(node, document)
        policy = self._policies.attached(node, document)
        endpoints = [
            self._endpoint(e, document, interface, policy) for e in _children(node, "endpoint")
        ]
        security = self._policies.security(policy)
        notes = _documentation(node)
        return DeclaredService(
            name_of(node), document.target_namespace, notes, tuple(endpoints), security, interface
        )

    def _endpoint(
        self, node: Element, document: Document, interface: QName | None, outer: Policy
    ) -> Endpoint:
        written = self._context.qname(node.get("binding", ""), node, document)
        name, protocol = self._bindings.find(written), "unknown"
        policy = all_of((outer, self._policies.attached(node, document)))
        security = set(self._policies.security(policy))
        if name:
            binding = self._found.bindings[name]
            security.update(binding.security)
            # A binding that names no interface serves that of each service that uses it.
            reusable = interface and not binding.interface
            protocol = (
                self._apply(binding, interface) if interface and reusable else binding.protocol
            )
        if scheme := _attributes(node).get("authenticationScheme"):
            security.add(f"http-{slug_of(scheme)}")
            policy = all_of((policy, requiring(f"{slug_of(scheme).title()}Authentication")))
        drafted = (child.get("location", "") for child in node.iterchildren("{*}address"))
        address = clean_address(node.get("address") or next(drafted, ""))
        flag = flag_address(address)
        return Endpoint(
            name_of(node), address, protocol, flag, name or written, tuple(sorted(security)), policy
        )


def _children(node: Element, kind: str) -> list[Element]:
    return [child for child in node[:] if _WSDL.get(child.tag) == kind]


def _attributes(node: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value.strip() for key, value in node.items()}


def _documentation(node: Element) -> str:
    return prose(_children(node, "documentation"))
