"""Join what a reader found, in any version of WSDL, into services and their operations."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from wsdlhunter.wsdl.model import Binding, BoundOperation, Endpoint, Operation, Service
from wsdlhunter.wsdl.reading.context import Context
from wsdlhunter.wsdl.xml.namespaces import QName


class InterfaceOperation(NamedTuple):
    """An operation of one interface, and every way in which it is bound."""

    operation: Operation
    bindings: list[BoundOperation]


class DeclaredService(NamedTuple):
    name: str
    namespace: str
    documentation: str
    endpoints: tuple[Endpoint, ...]
    security: tuple[str, ...]
    interface: QName | None = None
    """WSDL 2.0 names it; in 1.1 only the bindings do."""


@dataclass(slots=True)
class Definitions:
    interfaces: dict[QName, list[InterfaceOperation]] = field(default_factory=dict)
    bindings: dict[QName, Binding] = field(default_factory=dict)
    services: list[DeclaredService] = field(default_factory=list)
    undefined: set[QName] = field(default_factory=set)
    """The interfaces that are only referred to."""

    def update(self, other: "Definitions") -> None:
        self.interfaces |= other.interfaces
        self.bindings |= other.bindings
        self.services += other.services
        self.undefined |= other.undefined


def assemble(
    definitions: Definitions, context: Context
) -> tuple[tuple[Service, ...], tuple[Operation, ...]]:
    """Return the services, and all operations whether a service offers them or not."""
    everything = _operations(definitions, definitions.interfaces, definitions.bindings)
    declared = _distinct(definitions.services, context)
    claimed = {name for service in declared for name in _interfaces(definitions, service) if name}
    unclaimed = [name for name in definitions.interfaces if name not in claimed]
    services = []
    shared: dict[object, tuple[Operation, ...]] = {}  # So that they are also compared only once.
    for service in declared:
        bindings = {e.binding for e in service.endpoints if e.binding in definitions.bindings}
        named = _interfaces(definitions, service)
        interfaces = dict.fromkeys(name for name in named if name)
        known = bool(service.interface) or all(e.binding in bindings for e in service.endpoints)
        if not interfaces:
            # Its ports lead nowhere. What no other service offers is most likely its own.
            interfaces = dict.fromkeys(unclaimed or definitions.interfaces)
        if not context.afford(sum(1 + len(definitions.interfaces[name]) for name in interfaces)):
            operations = everything if len(declared) == 1 else ()
        elif (len(interfaces), len(bindings)) == (
            len(definitions.interfaces),
            len(definitions.bindings),
        ):
            operations = everything
        else:
            if (key := (*interfaces, frozenset(bindings))) not in shared:
                shared[key] = _operations(definitions, interfaces, bindings)
            operations = shared[key]
        security = {
            *service.security,
            *(slug for endpoint in service.endpoints for slug in endpoint.security),
            *[slug for op in operations for bound in op.bindings for slug in bound.security],
        }
        services.append(
            Service(
                kind="service",
                name=service.name,
                documentation=service.documentation,
                operations=operations,
                endpoints=service.endpoints,
                security=tuple(sorted(security)),
                namespace=service.namespace,
                known=known and definitions.undefined.isdisjoint(named),
            )
        )
    return tuple(services), everything


def _distinct(services: list[DeclaredService], context: Context) -> list[DeclaredService]:
    """A service is known by its name, so those that share one pool their ports."""
    groups: dict[str, list[DeclaredService]] = {}
    for service in services:
        groups.setdefault(service.name, []).append(service)
    distinct = []
    for name, group in groups.items():
        first = group[0]
        if len(group) > 1:
            endpoints = tuple(dict.fromkeys(e for service in group for e in service.endpoints))
            if endpoints != first.endpoints:
                context.report(f"several services are named {name}; their ports were joined")
            first = first._replace(endpoints=endpoints)
        distinct.append(first)
    return distinct


def _interfaces(definitions: Definitions, service: DeclaredService) -> list[QName | None]:
    bindings = (definitions.bindings.get(e.binding) for e in service.endpoints if e.binding)
    return [service.interface] + [binding.interface for binding in bindings if binding]


def _operations(
    definitions: Definitions, interfaces: Iterable[QName], bindings: Collection[QName | None]
) -> tuple[Operation, ...]:
    """List each operation once, however many interfaces repeat it. Overloads stay apart."""
    found = {name: definitions.interfaces[name] for name in interfaces}
    return tuple(
        [
            Operation(
                op.name,
                op.documentation,
                op.interface,
                op.pattern,
                op.input,
                op.output,
                op.faults,
                tuple([each for each in bound if each.binding in bindings]),
                op.declared,
            )
            for op, bound in (_merged(found) if len(found) > 1 else chain(*found.values()))
        ]
    )


def _merged(interfaces: dict[QName, list[InterfaceOperation]]) -> list[InterfaceOperation]:
    merged: list[InterfaceOperation] = []
    by_key: dict[tuple[object, ...], InterfaceOperation] = {}
    twins = {name: _is_http_twin(name, entries) for name, entries in interfaces.items()}
    for interface in sorted(twins, key=twins.__getitem__):
        keys: dict[tuple[object, ...], InterfaceOperation] = {}
        for operation, bound in interfaces[interface]:
            own = _keys(operation)
            usable = own if twins[interface] else own[:2]
            entry = next((by_key[key] for key in usable if key in by_key), None)
            if entry is None:
                entry = InterfaceOperation(operation, [])
                merged.append(entry)
            entry.bindings.extend(bound)
            for key in own:
                keys.setdefault(key, entry)
        for key, entry in keys.items():
            by_key.setdefault(key, entry)
    return merged


def _keys(operation: Operation) -> list[tuple[object, ...]]:
    """Ways to know an operation again in another interface, from the strictest."""
    message = operation.input or operation.output
    label = message.name if message else ""
    fields = tuple((f.namespace, f.name, f.type.name) for f in message.fields) if message else ()
    name = operation.name
    return [(name, label, fields), (name, fields), (name, label), (name,)]


def _is_http_twin(name: QName, entries: list[InterfaceOperation]) -> bool:
    """ASMX restates its operations for GET and POST, with messages of another shape."""
    protocols = {bound.protocol for entry in entries for bound in entry.bindings}
    if protocols:
        return all(protocol.startswith("http") for protocol in protocols)
    return name.local.endswith(("HttpGet", "HttpPost"))
