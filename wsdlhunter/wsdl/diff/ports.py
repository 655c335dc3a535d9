"""Compare the ways in to a service. Clients pick a port or binding by name, so names count."""

from collections.abc import Iterator

from wsdlhunter.wsdl.diff.verdicts import Change, Severity, changed, listed, match, shown
from wsdlhunter.wsdl.model import Service, protocol_label


def compare_ports(old: Service, new: Service) -> Iterator[Change]:
    pairs, removed, added = match(
        old.endpoints,
        new.endpoints,
        lambda port: (port.name, port.protocol),
        lambda port: port.name,
    )
    for port in removed:
        yield Change("breaking", shown(port.name), f"{protocol_label(port.protocol)} port removed")
    for port in added:
        yield Change("compatible", shown(port.name), f"{protocol_label(port.protocol)} port added")
    moves: dict[tuple[str, str], list[str]] = {}
    for before, after in pairs:
        if before.protocol != after.protocol:
            labels = protocol_label(before.protocol), protocol_label(after.protocol)
            what = "SOAP version" if all("SOAP" in label for label in labels) else "protocol"
            yield Change("breaking", shown(before.name), changed(what, *labels))
        if before.address != after.address:
            moves.setdefault((before.address, after.address), []).append(before.name)
    for (source, target), names in moves.items():
        description = f"endpoint address moved from {shown(source)} to {shown(target)}"
        yield Change("warning", listed(names), description)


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
