"""List what changed between two versions of a service, as an existing client would feel it."""

from collections.abc import Iterable, Iterator

from wsdlhunter.wsdl.contract import contract_hash
from wsdlhunter.wsdl.diff.messages import Messages
from wsdlhunter.wsdl.diff.ports import binding_protocols, compare_bindings, compare_ports
from wsdlhunter.wsdl.diff.verdicts import (
    SEVERITIES,
    Change,
    Severity,
    changed,
    listed,
    match,
    shown,
)
from wsdlhunter.wsdl.model import (
    BoundOperation,
    Description,
    Message,
    Operation,
    Payload,
    Service,
    protocol_label,
)

__all__ = ["Change", "Severity", "compare", "compare_descriptions"]

MAX_CHANGES = 1000  # Of each severity.


def compare(old: Service, new: Service) -> list[Change]:
    """Return the changes, worst first: none if contract and addresses are equal."""
    same_contract = contract_hash(old) == contract_hash(new)
    changes = list(compare_ports(old, new))
    if same_contract and not changes:
        return []
    if old.namespace != new.namespace:
        description = changed("target namespace", old.namespace, new.namespace)
        changes.append(Change("breaking", shown(old.name), description))
    if not same_contract:
        changes += _Interfaces(old, new).changes()
    unnamed = Change("warning", shown(new.name), "the contract changed in a way that no rule names")
    return _bounded(changes or [unnamed], shown(new.name))


def compare_descriptions(old: Description, new: Description) -> list[Change]:
    """Compare whole WSDLs. Where there are several services, paths start with their names."""
    pairs, removed, added = match(old.offers, new.offers, lambda service: service.name)
    changes = []
    if len(removed) == len(added) == 1:
        before, after = removed.pop(), added.pop()
        pairs.append((before, after))
        if before.kind == after.kind == "service":
            description = f"service renamed to {shown(after.name)}"
            changes.append(Change("breaking", shown(before.name), description))
    changes += [Change("breaking", shown(each.name), "service removed") for each in removed]
    changes += [Change("compatible", shown(each.name), "service added") for each in added]
    for before, after in pairs:
        name = shown(before.name)
        for change in compare(before, after):
            if len(old.offers) > 1 and change.path != name:
                change = Change(change.severity, f"{name}/{change.path}", change.description)
            changes.append(change)
    changes += _unoffered(old, new)
    return sorted(dict.fromkeys(changes), key=lambda change: SEVERITIES.index(change.severity))


def _unoffered(old: Description, new: Description) -> Iterator[Change]:
    """Compare what no service offers. A client may call it at an address that it was given."""
    offers = old.offers + new.offers
    offered = {operation.name for service in offers for operation in service.operations}
    used = {name for service in offers for name in binding_protocols(service)}
    used |= {port.binding.local for service in offers for port in service.endpoints if port.binding}
    before, after = ({each.name.local for each in side.bindings} - used for side in (old, new))
    yield from (
        Change("breaking", shown(name), "binding removed") for name in sorted(before - after)
    )
    yield from (
        Change("compatible", shown(name), "binding added") for name in sorted(after - before)
    )
    rest = (tuple(op for op in side.operations if op.name not in offered) for side in (old, new))
    services = (Service("interface", old.name, "", operations, ()) for operations in rest)
    yield from _bounded(_Interfaces(*services).operations(), shown(old.name))


def _bounded(changes: Iterable[Change], path: str) -> list[Change]:
    distinct = dict.fromkeys(changes)
    kept: list[Change] = []
    for severity in SEVERITIES:
        alike = [change for change in distinct if change.severity == severity]
        kept += alike[:MAX_CHANGES]
        if len(alike) > MAX_CHANGES:
            kept.append(Change(severity, path, f"{len(alike) - MAX_CHANGES} more were left out"))
    return kept


class _Interfaces:
    def __init__(self, old: Service, new: Service) -> None:
        self._old, self._new = old, new
        self._messages = Messages()
        self._shared = {*binding_protocols(old).values()} & {*binding_protocols(new).values()}

    def changes(self) -> Iterator[Change]:
        old, new = self._old, self._new
        yield from _security(shown(new.name), set(old.security), set(new.security))
        yield from compare_bindings(old, new)
        yield from self.operations()

    def operations(self) -> Iterator[Change]:
        pairs, removed, added = match(
            self._old.operations,
            self._new.operations,
            lambda op: (op.name, _outline(op.input)),
            lambda op: (op.name, op.input and op.input.name),
            lambda op: op.name,
        )
        yield from (Change("breaking", shown(op.name), "operation removed") for op in removed)
        yield from (Change("compatible", shown(op.name), "operation added") for op in added)
        for before, after in pairs:
            yield from self._operation(before, after)

    def _operation(self, old: Operation, new: Operation) -> Iterator[Change]:
        name = shown(old.name)
        if old.pattern != new.pattern:
            yield Change("breaking", name, changed("pattern", old.pattern, new.pattern))
        pairs, removed, added = match(
            old.bindings,
            new.bindings,
            lambda bound: (bound.protocol, bound.binding.local),
            lambda bound: bound.protocol,
            lambda bound: bound.protocol.startswith("soap") or bound.protocol,
        )
        yield from self._unpaired(name, "breaking", "no longer", removed, new, self._new)
        yield from self._unpaired(name, "compatible", "now", added, old, self._old)
        through_soap: set[Change] = set()
        has_soap = any(before.protocol.startswith("soap") for before, _ in pairs)
        for before, after in sorted(
            pairs, key=lambda pair: not pair[0].protocol.startswith("soap")
        ):
            for change in self._bound(name, before, after):
                if before.protocol.startswith("soap") or not has_soap:
                    through_soap.add(change)
                    yield change
                elif change not in through_soap:
                    yield Change(change.severity, change.path, f"{change.description} (plain HTTP)")
        if not pairs:
            yield from self._payload(name, _unbound(old.input), _unbound(new.input), True)
            yield from self._payload(name, _unbound(old.output), _unbound(new.output), False)
        yield from self._faults(name, old, new)

    def _unpaired(
        self,
        name: str,
        severity: Severity,
        when: str,
        bindings: list[BoundOperation],
        other: Operation,
        other_service: Service,
    ) -> Iterator[Change]:
        """Report a way to call that one version lacks, unless it lacks the whole port."""
        for bound in (each for each in bindings if each.protocol in self._shared):
            if all(each.protocol != bound.protocol for each in other.bindings):
                yield Change(
                    severity, name, f"{when} offered over {protocol_label(bound.protocol)}"
                )
            elif any(port.binding == bound.binding for port in other_service.endpoints):
                yield Change(severity, name, f"{when} in the binding {shown(bound.binding.local)}")

    def _bound(self, name: str, old: BoundOperation, new: BoundOperation) -> Iterator[Change]:
        for what, before, after in (
            ("SOAP action", old.action, new.action),
            ("style", old.style, new.style),
            ("location", old.location, new.location),
        ):
            if before != after:
                yield Change("breaking", name, changed(what, before, after))
        everywhere = set(self._old.security) ^ set(self._new.security)
        yield from _security(name, set(old.security) - everywhere, set(new.security) - everywhere)
        yield from self._payload(name, old.input, new.input, True)
        yield from self._payload(name, old.output, new.output, False)

    def _payload(
        self, name: str, old: Payload | None, new: Payload | None, request: bool
    ) -> Iterator[Change]:
        if not (old and new):
            return
        path = f"{name}/{'request' if request else 'response'}"
        if old.use != new.use:
            yield Change("breaking", path, changed("use", old.use, new.use))
        if old.wrapper and new.wrapper and old.wrapper != new.wrapper:
            description = changed("namespace", old.wrapper.namespace, new.wrapper.namespace)
            yield Change("breaking", path, description)
        if old.action != new.action:
            # One that is not stated has a default, which the stated one may merely spell out.
            severity: Severity = "breaking" if old.action and new.action else "warning"
            yield Change(severity, path, changed("WS-Addressing action", old.action, new.action))
        yield from _media(path, _content_types(old), _content_types(new), request)
        encoded = old.use == new.use == "encoded"
        compare = self._messages.compare
        yield from compare(old.body, new.body, path, request=request, encoded=encoded)
        if old.headers or new.headers:
            where = f"{path}/header"
            yield from compare(old.headers, new.headers, where, request=request, body=False)
        if old.attachments or new.attachments:
            before, after = ([each.field for each in side.attachments] for side in (old, new))
            yield from compare(before, after, f"{path}/attachment", request=request, body=False)
        if old.header_faults or new.header_faults:
            before, after = (
                [field.occurring(0, 1) for field in each.header_faults] for each in (old, new)
            )
            yield from compare(before, after, f"{name}/fault/header", request=False, body=False)

    def _faults(self, name: str, old: Operation, new: Operation) -> Iterator[Change]:
        pairs, removed, added = match(
            old.faults,
            new.faults,
            lambda fault: (fault.name, _outline(fault)),
            _outline,
            lambda fault: fault.name,
        )
        for fault in removed:
            yield Change("compatible", f"{name}/fault/{shown(fault.name)}", "fault removed")
        for fault in added:
            yield Change("warning", f"{name}/fault/{shown(fault.name)}", "fault added")
        for before, after in pairs:
            path = f"{name}/fault/{shown(before.name)}"
            if before.action != after.action:
                description = changed("WS-Addressing action", before.action, after.action)
                yield Change("warning", path, description)
            yield from self._messages.compare(before.fields, after.fields, path, request=False)


def _outline(message: Message | None) -> tuple[tuple[str, str], ...]:
    return tuple((field.name, field.type.builtin) for field in message.fields) if message else ()


def _unbound(message: Message | None) -> Payload | None:
    return Payload(message.fields, action=message.action) if message else None


def _content_types(payload: Payload) -> set[str]:
    attached = (each for attachment in payload.attachments for each in attachment.content_types)
    return {*payload.content_types, *attached}


def _media(path: str, old: set[str], new: set[str], request: bool) -> Iterator[Change]:
    if lost := sorted(old - new):
        severity: Severity = "breaking" if request or not old & new else "compatible"
        yield Change(severity, path, f"content type {listed(lost)} removed")
    if gained := sorted(new - old):
        severity = "compatible" if request else "warning"
        yield Change(severity, path, f"content type {listed(gained)} added")


def _security(path: str, old: set[str], new: set[str]) -> Iterator[Change]:
    if gained := sorted(new - old):
        yield Change("breaking", path, f"security policy now asks for {listed(gained)}")
    if lost := sorted(old - new):
        yield Change("warning", path, f"security policy no longer asks for {listed(lost)}")
