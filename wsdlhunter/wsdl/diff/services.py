"""List what changed between two versions of a service, as an existing client would feel it."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from wsdlhunter.wsdl.contract import contract_hash
from wsdlhunter.wsdl.diff.messages import Messages
from wsdlhunter.wsdl.diff.policies import compare_policies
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
    ALL_OFFERED,
    BoundOperation,
    Description,
    Endpoint,
    Message,
    Operation,
    Payload,
    Service,
    Unoffered,
    action_of,
    addressing_of,
    policy_of,
    ports_by_binding,
    protocol_label,
    unoffered_of,
)

__all__ = ["Change", "Findings", "Severity", "compare", "compare_descriptions"]

MAX_CHANGES = 1000  # Of each severity.
LEFT_OUT = " more were left out"
_SERVICE = "\0"  # In `Findings`, the path of whichever service it is.


# What has been found in the operations of two WSDLs, which many of their services may offer.
# The WSDLs must outlive it.
Findings = dict[Hashable, list[Change]]


def compare(
    old: Service, new: Service, findings: Findings | None = None, same_contract: bool | None = None
) -> list[Change]:
    """Return the changes, worst first: none if contract and addresses are equal."""
    if same_contract is None:
        same_contract = contract_hash(old) == contract_hash(new)
    changes = list(compare_ports(old, new))
    if same_contract and not changes:
        return []
    if old.namespace != new.namespace:
        description = changed("target namespace", old.namespace, new.namespace)
        changes.append(Change("breaking", shown(old.name), description))
    if not same_contract:
        findings = {} if findings is None else findings
        if (key := (id(old.unoffered), id(new.unoffered))) not in findings:
            findings[key] = _unoffered(old.unoffered, new.unoffered, _SERVICE)
        changes += (
            replace(each, path=shown(new.name)) if each.path == _SERVICE else each
            for each in (*_Interfaces(old, new).changes(findings), *findings[key])
        )
    return _bounded(changes or [_unnamed(old, new)], shown(new.name))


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
    findings: Findings = {}
    for before, after in pairs:
        name = shown(before.name)
        for change in compare(_alone(before), _alone(after), findings):
            if len(old.offers) > 1 and change.path != name:
                change = Change(change.severity, f"{name}/{change.path}", change.description)
            changes.append(change)
    one, other = (unoffered_of(side.offers, side.operations, side.bindings) for side in (old, new))
    changes += _unoffered(one, other, shown(old.name))
    return sorted(dict.fromkeys(changes), key=lambda change: SEVERITIES.index(change.severity))


def _unoffered(old: Unoffered, new: Unoffered, path: str) -> list[Change]:
    """What a port offers on either side is left to the comparison of that port's service."""
    used = old.offered_bindings | new.offered_bindings
    before, after = old.bindings - used, new.bindings - used
    changes = [Change("breaking", shown(n), "binding removed") for n in sorted(before - after)]
    changes += [Change("compatible", shown(n), "binding added") for n in sorted(after - before)]
    offered = old.offered_operations | new.offered_operations
    rest = (tuple(op for op in side.operations if op.name not in offered) for side in (old, new))
    one, other = (Service("interface", "", "", operations, ()) for operations in rest)
    if one.operations or other.operations:
        changes += _bounded(_Interfaces(one, other).operations(path), path)
    return changes


def _alone(service: Service) -> Service:
    return replace(service, unoffered=ALL_OFFERED)


def _unnamed(old: Service, new: Service) -> Change:
    """For contracts that differ although nothing was found."""
    if contract_hash(_alone(old)) == contract_hash(_alone(new)):
        before, after = (
            ({op.name for op in side.unoffered.operations}, side.unoffered.bindings)
            for side in (old, new)
        )
        if before != after:
            return Change("compatible", shown(new.name), "another service of its WSDL has changed")
    return Change("warning", shown(new.name), "the contract changed in a way that no rule names")


def _bounded(changes: Iterable[Change], path: str) -> list[Change]:
    distinct = dict.fromkeys(changes)
    kept: list[Change] = []
    for severity in SEVERITIES:
        alike = [change for change in distinct if change.severity == severity]
        kept += alike[:MAX_CHANGES]
        if len(alike) > MAX_CHANGES:
            kept.append(Change(severity, path, f"{len(alike) - MAX_CHANGES}{LEFT_OUT}"))
    return kept


class _Interfaces:
    def __init__(self, old: Service, new: Service) -> None:
        self._old, self._new = old, new
        self._messages = Messages()
        self._shared = {*binding_protocols(old).values()} & {*binding_protocols(new).values()}
        self._ports = ports_by_binding(old), ports_by_binding(new)
        self._common: dict[tuple[Severity, str], dict[str, str]] = {}
        """Changes of policy and transport, each with the path that it has in each operation."""

    def changes(self, findings: Findings) -> Iterator[Change]:
        old, new = self._old, self._new
        yield from compare_bindings(old, new)
        # A port's name only pairs it with its other version, and its address plays no part.
        names = {port.name: n for n, port in enumerate(old.endpoints + new.endpoints)}
        key = tuple(
            (
                id(side.operations),
                *((names[p.name], p.binding, p.protocol, p.policy) for p in side.endpoints),
            )
            for side in (old, new)
        )
        if key not in findings:
            findings[key] = list(self.operations(service=_SERVICE))
        yield from findings[key]

    def operations(self, service: str) -> Iterator[Change]:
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
        bound = {
            shown(before.name) for before, after in pairs if before.bindings and after.bindings
        }
        for (severity, description), paths in self._common.items():
            everywhere = paths.keys() == bound
            for path in [service] if everywhere else paths.values():
                yield Change(severity, path, description)

    def _operation(self, old: Operation, new: Operation) -> Iterator[Change]:
        name = shown(old.name)
        if old.pattern != new.pattern:
            yield Change("breaking", name, changed("pattern", old.pattern, new.pattern))
        for side, one, other in (
            ("request", old.input, new.input),
            ("response", old.output, new.output),
        ):
            if one and other and one.known != other.known:
                which = "new" if one.known else "old"
                description = f"cannot be compared: its {which} message is not defined"
                yield Change("breaking" if one.known else "warning", f"{name}/{side}", description)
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
            for change in self._bound(old, new, before, after):
                if before.protocol.startswith("soap") or not has_soap:
                    through_soap.add(change)
                    yield change
                elif change not in through_soap:
                    yield Change(change.severity, change.path, f"{change.description} (plain HTTP)")
        if not pairs:
            for request, one, other in (
                (True, old.input, new.input),
                (False, old.output, new.output),
            ):
                if one and other and one.known and other.known:
                    path = _path(name, request)
                    yield from _stated_actions(path, one.action, other.action)
                    yield from self._messages.compare(
                        one.fields, other.fields, path, request=request
                    )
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

    def _bound(
        self, was: Operation, now: Operation, old: BoundOperation, new: BoundOperation
    ) -> Iterator[Change]:
        name = shown(was.name)
        for what, before, after in (
            ("SOAP action", old.action, new.action),
            ("style", old.style, new.style),
            ("location", old.location, new.location),
        ):
            if before != after:
                yield Change("breaking", name, changed(what, before, after))
        if old.transport != new.transport:
            description = changed("transport", old.transport, new.transport)
            self._common.setdefault(("breaking", description), {})[name] = name
        olds, news = self._ports[0].get(old.binding, []), self._ports[1].get(new.binding, [])
        ports: list[tuple[Endpoint | None, Endpoint | None]] = []
        ports += match(olds, news, lambda port: port.name, lambda port: None)[0] or [(None, None)]
        for request, one, other, messages in (
            (True, old.input, new.input, (was.input, now.input)),
            (False, old.output, new.output, (was.output, now.output)),
        ):
            if not (one and other):
                continue
            path = _path(name, request)
            for first, second in ports:
                for found in compare_policies(policy_of(one, first), policy_of(other, second)):
                    self._common.setdefault(found, {}).setdefault(name, name if request else path)
            before, after = action_of(was, old, request), action_of(now, new, request)
            if before != after and any(addressing_of(one, port) for port, _ in ports):
                # Unless it is stated, a request's is its SOAP action, which is reported above.
                if (before, after) != (old.action, new.action):
                    yield Change("breaking", path, changed("WS-Addressing action", before, after))
            else:
                yield from _stated_actions(path, one.action, other.action, before, after)
            if len({message and message.known for message in messages}) == 1:
                yield from self._payload(name, one, other, request)

    def _payload(self, name: str, old: Payload, new: Payload, request: bool) -> Iterator[Change]:
        path = _path(name, request)
        if old.use != new.use:
            yield Change("breaking", path, changed("use", old.use, new.use))
        if old.wrapper and new.wrapper and old.wrapper != new.wrapper:
            description = changed("namespace", old.wrapper.namespace, new.wrapper.namespace)
            yield Change("breaking", path, description)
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
            if before.known != after.known:
                yield Change(
                    "warning", path, "cannot be compared: one side's message is not defined"
                )
            else:
                yield from self._messages.compare(before.fields, after.fields, path, request=False)


def _outline(message: Message | None) -> tuple[tuple[str, str], ...]:
    return tuple((field.name, field.type.builtin) for field in message.fields) if message else ()


def _path(name: str, request: bool) -> str:
    return f"{name}/{'request' if request else 'response'}"


def _stated_actions(path: str, old: str, new: str, *in_effect: str) -> Iterator[Change]:
    """An action that is not stated has a default, which a stated one may merely spell out."""
    if old != new:
        severity: Severity = "breaking" if old and new else "warning"
        same = len(set(in_effect)) == 1
        yield Change(
            "compatible" if same else severity, path, changed("WS-Addressing action", old, new)
        )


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
