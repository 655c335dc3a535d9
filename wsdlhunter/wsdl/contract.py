"""Reduce a service to what its clients depend on: a hash to compare, and names to search."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from operator import itemgetter
from typing import TypeVar

from wsdlhunter.gc_tuning import collection_paused
from wsdlhunter.wsdl.model import (
    Attachment,
    BoundOperation,
    Endpoint,
    Message,
    Operation,
    Payload,
    Service,
    action_of,
    addressing_of,
    policy_of,
    ports_by_binding,
)
from wsdlhunter.wsdl.policy import NO_POLICY, fingerprint
from wsdlhunter.wsdl.schema.fields import Field, Group, Type
from wsdlhunter.wsdl.schema.simple_types import BY_NAME, is_opaque
from wsdlhunter.wsdl.schema.values import value_sets
from wsdlhunter.wsdl.xml.namespaces import WELL_KNOWN, QName

T = TypeVar("T", str, tuple[int, ...])
Item = TypeVar("Item")
Shape = tuple[str, list[Type]]
"""Text (or its digest) that leaves out the types of fields, and those types in order."""

READER = 3
"""Raise it when the same bytes may give another service or hash: catalogs then read them again."""

MAX_FIELD_NAMES = 2000
_MAX_ROUNDS = 24
_MAX_TEXT = 200  # Longer text is digested, or one huge name in many fields would fill the memory.
_text = itemgetter(0)


@collection_paused
def contract_hash(service: Service) -> str:
    """Hash the interface as a client depends on it, in time about linear in the size of its types.

    Addresses, prefixes, documentation, the order of declarations, the split into files, unused
    types, and type and message names that are never sent make no difference. The names of ports
    and bindings count, since clients pick one by its name. All that `diff` judges must enter it.
    """
    # SOAP encoding writes each value's type in an `xsi:type` attribute.
    named = any(
        payload and payload.use == "encoded"
        for operation in service.operations
        for bound in operation.bindings
        for payload in (bound.input, bound.output)
    )
    shapes: list[Shape] = []
    by_binding = ports_by_binding(service)
    for operation in service.operations:
        shapes += _operation(operation, by_binding)
    shapes.sort(key=_text)
    numbers: dict[Type, int] = {}
    edges: list[list[int]] = []
    for _, types in shapes:  # Grows as types are met.
        targets = []
        for type_ in types:
            if (number := numbers.get(type_)) is None:
                number = numbers[type_] = len(shapes)
                shapes.append(_type(type_, named))
            targets.append(number)
        edges.append(targets)
    ports = sorted({(endpoint.name, endpoint.protocol) for endpoint in service.endpoints})
    digest = hashlib.sha256(f"{service.namespace!r} {ports}".encode())
    for text in _minimised(list(map(_text, shapes)), edges):
        digest.update(text.encode())
    if (rest := service.unoffered).operations or rest.bindings:
        operations = contract_hash(Service("interface", "", "", rest.operations, ()))
        digest.update(f"unoffered {operations} {sorted(rest.bindings)}".encode())
    return digest.hexdigest()


def field_names(service: Service) -> list[str]:
    """List the distinct names of fields and of their named types, outermost first."""
    names: dict[str, None] = {}
    seen: set[Type] = set()
    batches: list[Iterable[Field]] = [_top_fields(op) for op in service.operations]
    for batch in batches:  # Grows as types are met.
        for field in batch:
            names[field.name] = None
            if field.substitutes:
                batches.append(field.substitutes)
            if field.type in seen:
                continue
            types = [field.type]
            for type_ in types:
                if type_ not in seen:
                    seen.add(type_)
                    types += type_.derived
                    if type_.name and type_.name.namespace not in WELL_KNOWN:
                        names[type_.name.local] = None
                    if type_.content:
                        batches.append(type_.content.fields())
                    if type_.attributes:
                        batches.append(type_.attributes)
        if len(names) > MAX_FIELD_NAMES:
            break
    return [name for name in names if name not in ("", "*")][:MAX_FIELD_NAMES]


def _top_fields(operation: Operation) -> Iterator[Field]:
    for message in (operation.input, operation.output, *operation.faults):
        yield from message.fields if message else ()
    for bound in operation.bindings:
        for payload in (bound.input, bound.output):
            yield from payload.headers if payload else ()


def _minimised(labels: list[str], edges: list[list[int]]) -> Iterator[str]:
    """Spell a graph so that nodes which unfold to the same tree count once, in whatever order.

    This is Moore's minimisation of an automaton. It makes one shared type equal to two copies,
    and copes with cycles. Each round sorts the nodes into finer classes, and is spelled in terms
    of the classes before it.
    """
    distinct, classes = _ranked(labels)
    yield "\0".join(distinct)
    count = len(distinct)
    for _ in range(_MAX_ROUNDS):
        class_of = classes.__getitem__
        finer, classes = _ranked(
            [(own, *map(class_of, targets)) for own, targets in zip(classes, edges, strict=True)]
        )
        yield repr(finer)
        if len(finer) == count:
            return
        count = len(finer)
    # Only long chains of look-alike types get here. Keeping all apart can miss no change.
    yield repr((classes, edges))


def _ranked(values: list[T]) -> tuple[list[T], list[int]]:
    """Return the distinct values in order, and the place of each value among them."""
    distinct = sorted(set(values))
    ranks = {value: rank for rank, value in enumerate(distinct)}
    return distinct, [ranks[value] for value in values]


@lru_cache(maxsize=64)
def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _short(text: str) -> str:
    return text if len(text) <= 10 * _MAX_TEXT else _digest(text)


# From here on, a function that takes `types` returns text, and adds the types of its fields.


def _unordered(
    spell: Callable[[Item, list[Type]], str], items: Iterable[Item], types: list[Type]
) -> str:
    shapes: list[Shape] = []
    for item in items:
        own: list[Type] = []
        shapes.append((spell(item, own), own))
    shapes.sort(key=_text)
    for _, own in shapes:
        types += own
    return _short(f"({','.join(map(_text, shapes))})")


def _operation(operation: Operation, ports: dict[QName | None, list[Endpoint]]) -> list[Shape]:
    """Give a shape for each way in which the operation is bound."""
    raised: list[Type] = []
    faults = _unordered(_message, operation.faults, raised) if operation.faults else ""
    head = f"operation {operation.name!r} {operation.pattern} {faults}"
    if not all(each.known for each in (operation.input, operation.output) if each):
        head += f" {[each and each.known for each in (operation.input, operation.output)]}"
    if not operation.bindings:
        messages = [each and _message(each, raised) for each in (operation.input, operation.output)]
        return [(f"{head} {messages}", raised)]
    shapes, payloads = [], None
    for bound in operation.bindings:
        if payloads != (bound.input, bound.output):  # Those of SOAP 1.1 and 1.2 are mostly equal.
            payloads, types = (bound.input, bound.output), raised.copy()
            text = f"{head} {_payload(bound.input, types)} {_payload(bound.output, types)}"
        how = f"{bound.protocol} {bound.style} {bound.action!r} {bound.location!r}"
        asked = _policies(operation, bound, ports.get(bound.binding, []))
        shapes.append(
            (_short(f"{text} {bound.binding.local} {how} {bound.transport} {asked}"), types)
        )
    return shapes


def _policies(operation: Operation, bound: BoundOperation, ports: list[Endpoint]) -> list[str]:
    """Spell what is in effect at each port, wherever it was attached."""
    texts: list[str] = []
    if all(not each or each.policy == NO_POLICY for each in (bound.input, bound.output, *ports)):
        return texts
    for port in ports or (None,):
        for request, payload in ((True, bound.input), (False, bound.output)):
            if payload and (policy := policy_of(payload, port)) != NO_POLICY:
                action = addressing_of(payload, port) and action_of(operation, bound, request)
                texts.append(f"{port and port.name!r} {request} {fingerprint(policy)} {action!r}")
    return sorted(texts)


def _message(message: Message, types: list[Type]) -> str:
    return f"{message.action!r}{'?' * (not message.known)}{_ordered(message.fields, types)}"


def _payload(payload: Payload | None, types: list[Type]) -> str:
    if not payload:
        return ""
    text = f"{payload.use}{_ordered(payload.body, types)}"
    if payload.wrapper or payload.content_types or payload.action:
        text += f" {payload.wrapper} {payload.content_types} {payload.action!r}"
    if payload.headers or payload.header_faults or payload.attachments:
        text += _unordered(_particle, payload.headers, types)
        text += _unordered(_particle, payload.header_faults, types)
        text += _unordered(_attachment, payload.attachments, types)
    return text


def _attachment(attachment: Attachment, types: list[Type]) -> str:
    return f"{attachment.content_types} {_particle(attachment.field, types)}"


def _ordered(particles: Iterable[Field | Group], types: list[Type]) -> str:
    text = "("
    for particle in particles:
        text += _particle(particle, types)
    return _short(text + ")")


def _particle(field: Field | Group, types: list[Type]) -> str:
    low, high = field.min_occurs, field.max_occurs
    occurs = "" if low == high == 1 else f"{low} {high}"
    if isinstance(field, Group):
        if field.compositor == "sequence":
            return occurs + _ordered(field.particles, types)
        return f"{field.compositor} {occurs}{_unordered(_particle, field.particles, types)}"
    if wildcard := field.wildcard:
        return _short(f"any {field.kind} {wildcard} {wildcard.process} {occurs};")
    namespace, name = field.namespace, field.name
    if len(namespace) + len(name) > _MAX_TEXT:
        namespace, name = _digest(namespace), _digest(name)
    text = f"{field.kind} {{{namespace}}}{name} {occurs};"
    # A standard's own elements are the same whether or not a copy of its schema could be had.
    if namespace in WELL_KNOWN:
        return text
    types.append(field.type)
    if field.nillable or field.abstract or field.default is not None or field.fixed is not None:
        values = [value and _digest(value) for value in (field.default, field.fixed)]
        text += f" {field.nillable} {field.abstract} {values}"
    if field.constraints:
        text += _short(f" {sorted(set(map(repr, field.constraints)))}")
    if field.type.derived and (barred := field.barred):
        text += f" barred {barred}"
    if field.substitutes:
        text += f" or {_ordered(field.substitutes, types)}"
    return text


def _type(type_: Type, named: bool) -> Shape:
    name = type_.name
    types: list[Type] = []
    if name and is_opaque(type_):
        return f"opaque {name}", types
    # Text without attributes is the same whether a simple or a complex type declares it.
    text = f"type {'simple' if type_.builtin else type_.kind} "
    if type_.builtin:
        text += _built_in(type_) if BY_NAME.get(type_.builtin) is type_ else _values(type_)
    if type_.content:
        text += _particle(type_.content, types)
    if type_.mixed or type_.abstract:
        text += f" {type_.mixed} {type_.abstract}"
    if named:
        text += f" {name}"
    if type_.base and type_.base.kind in ("unresolved", "any"):
        text += f" based on {type_.base.name}"
    if type_.attributes:
        text += f" with {_unordered(_particle, type_.attributes, types)}"
    if type_.any_attribute:
        text += _particle(type_.any_attribute, types)
    if type_.derived:
        text += f" subtypes {[each.name for each in type_.derived]}"
        types += type_.derived
    return _short(text), types


def _values(type_: Type) -> str:
    return _digest(repr(value_sets(type_)))


_built_in = cache(_values)
