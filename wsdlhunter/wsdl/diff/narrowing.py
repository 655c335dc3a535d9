"""Cut two versions down to some operations, and to the services and ports that offer those."""

from collections.abc import Collection
from dataclasses import replace

from wsdlhunter.wsdl.model import Description, Operation, Service, Unoffered


def narrow_services(old: Service, new: Service, names: Collection[str]) -> tuple[Service, Service]:
    def narrowed(side: Service) -> Service:
        rest = replace(
            side.unoffered, operations=_named(side.unoffered, names), bindings=frozenset()
        )
        return replace(side, operations=_named(side, names), unoffered=rest)

    before, after = narrowed(old), narrowed(new)
    ports = _ports(before) | _ports(after)
    before, after = (
        replace(side, endpoints=tuple(port for port in side.endpoints if port.name in ports))
        for side in (before, after)
    )
    return before, after


def narrow_descriptions(
    old: Description, new: Description, names: Collection[str]
) -> tuple[Description, Description]:
    wanted = {each.name for each in old.offers + new.offers if offers_any(each, names)}

    def narrowed(side: Description, other: Description) -> Description:
        others = {service.name: service for service in other.offers}
        offers = tuple(
            narrow_services(service, others.get(service.name, other.offers[0]), names)[0]
            for service in side.offers
            if service.name in wanted
        )
        bindings = tuple(binding for binding in side.bindings if binding.name.local in used)
        return replace(side, offers=offers, operations=_named(side, names), bindings=bindings)

    called = (op for op in old.operations + new.operations if op.name in names)
    used = {bound.binding.local for operation in called for bound in operation.bindings}
    return narrowed(old, new), narrowed(new, old)


def offers_any(service: Service | Unoffered, names: Collection[str]) -> bool:
    return any(operation.name in names for operation in service.operations)


def _named(
    holder: Service | Unoffered | Description, names: Collection[str]
) -> tuple[Operation, ...]:
    return tuple(operation for operation in holder.operations if operation.name in names)


def _ports(service: Service) -> set[str]:
    """Those that carry an operation, or may: one whose binding is missing could carry any."""
    used = {bound.binding for operation in service.operations for bound in operation.bindings}
    return {port.name for port in service.endpoints if port.binding in used or not service.known}
