"""Compare the ways in to a service. Clients pick a port or binding by name, so names count."""

from collections.abc import Iterator
from typing import NamedTuple

from wsdlhunter.wsdl.diff.verdicts import Change, Severity, changed, listed, match, shown
from wsdlhunter.wsdl.model import Service, protocol_label


class _Port(NamedTuple):
    name: str
    protocol: str


def compare_ports(old: Service, new: Service) -> Iterator[Change]:
    before, after = _addresses(old), _addresses(new)
    pairs, removed, added = match(before, after, lambda port: port, lambda port: port.name)
    for port in removed:
        yield Change("breaking", shown(port.name), f"{protocol_label(port.protocol)} port removed")
    for port in added:
        yield Change("compatible", shown(port.name), f"{protocol_label(port.protocol)} port added")
    moves: dict[tuple[Severity, str], list[str]] = {}
    for one, other in pairs:
        if one.protocol != other.protocol:
            labels = protocol_label(one.protocol), protocol_label(other.protocol)
            what = "SOAP version" if all("SOAP" in label for label in labels) else "protocol"
            yield Change("breaking", shown(one.name), changed(what, *labels))
        lost = shown(", ".join(sorted(before[one] - after[other])))
        gained = shown(", ".join(sorted(after[other] - before[one])))
        move: tuple[Severity, str] = "warning", f"endpoint address moved from {lost} to {gained}"
        if before[one] < after[other]:
            move = "compatible", f"endpoint address {gained} added"
        elif after[other] < before[one]:
            move = "warning", f"endpoint address {lost} removed"
        if before[one] != after[other]:
            moves.setdefault(move, []).append(one.name)
    for (severity, description), names in moves.items():
        yield Change(severity, listed(names), description)


def _addresses(service: Service) -> dict[_Port, set[str]]:
    ports: dict[_Port, set[str]] = {}
    for endpoint in service.endpoints:
        ports.setdefault(_Port(endpoint.name, endpoint.protocol), set()).add(endpoint.address)
    return ports


def compare_bindings(old: Service, new: Service) -> Iterator[Change]:
    """Report the bindings that came or went, unless their ports tell the same story."""
    yield from _only_in(old, new, "breaking", "removed")
    yield from _only_in(new, old, "compatible", "added")


def binding_protocols(service: Service) -> dict[str, str]:
    """The protocol of each binding that has an operation, by the binding's name."""
    return {
        bound.binding.local: bound.protocol
        for operation in service.operations
        for bound in operation.bindings
    }


def _only_in(one: Service, other: Service, severity: Severity, verb: str) -> Iterator[Change]:
    kept = {(port.name, port.protocol) for port in other.endpoints}
    with_ports = {port.binding.local for port in one.endpoints if port.binding}
    with_ports -= {
        port.binding.local
        for port in one.endpoints
        if port.binding and (port.name, port.protocol) in kept
    }
    others = binding_protocols(other)
    for name, protocol in sorted(binding_protocols(one).items()) if other.operations else ():
        if name not in with_ports and others.get(name) != protocol:
            yield Change(severity, shown(name), f"{protocol_label(protocol)} binding {verb}")
