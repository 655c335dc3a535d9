"""Reduce a service to what its clients depend on: a hash to compare, and names to search."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeVar

from wsdlhunter.wsdl.collector import collection_paused
from wsdlhunter.wsdl.fields import Field, Group, Type
from wsdlhunter.wsdl.model import Operation, Payload, Service
from wsdlhunter.wsdl.namespaces import WELL_KNOWN
from wsdlhunter.wsdl.primitives import is_opaque

T = TypeVar("T", str, tuple[int, ...])
Shape = tuple[str, list[Type]]
"""Text (or its digest) with a `@` wherever a type goes, and those types in order."""

MAX_FIELD_NAMES = 2000
_MAX_ROUNDS = 24
_MAX_TEXT = 200  # Longer text is digested, or one huge name in many fields would fill the memory.
_NOTHING: Shape = ("", [])


@collection_paused()
def contract_hash(service: Service) -> str:
    """Hash the interface as it is on the wire, in time about linear in the size of its types.

    Addresses, prefixes, documentation, the order of declarations, the split into files, unused
    types and names that no message carries make no difference.
    """
    # SOAP encoding writes each value's type in an `xsi:type` attribute.
    named = any(
        payload and payload.use == "encoded"
        for operation in service.operations
        for bound in operation.bindings
        for payload in (bound.input, bound.output)
    )
    shapes = [shape for operation in service.operations for shape in _operation(operation)]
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
    labels = [text for text, _ in shapes]
    classes = _classes(labels, edges)
    lines = {
        number: f"{label}{[classes[target] for target in targets]}"
        for number, label, targets in zip(classes, labels, edges, strict=True)
    }
    ports = sorted([endpoint.protocol for endpoint in service.endpoints])
    text = "\0".join([*service.security, *ports, *(lines[number] for number in sorted(lines))])
    return hashlib.sha256(text.encode()).hexdigest()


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


def _classes(labels: list[str], edges: list[list[int]]) -> list[int]:
    """Number the nodes so that those which unfold to the same tree share a number.

    This is Moore's minimisation of an automaton. It makes one shared type equal to two copies,
    and copes with cycles. Numbers are ranks, so they don't depend on the order of the nodes.
    """
    classes, count = _ranks(labels)
    for _ in range(_MAX_ROUNDS):
        if count == len(labels):
            return classes
        before = count
        classes, count = _ranks(
            [
                (own, *[classes[target] for target in targets])
                for own, targets in zip(classes, edges, strict=True)
            ]
        )
        if count == before:
            return classes
    # Only long chains of look-alike types get here. Keeping all apart can miss no change.
    return list(range(len(labels)))


def _ranks(values: list[T]) -> tuple[list[int], int]:
    ranks = {value: rank for rank, value in enumerate(sorted(set(values)))}
    return [ranks[value] for value in values], len(ranks)


@lru_cache(maxsize=64)
def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _text(shape: Shape) -> str:
    return shape[0]


def _join(head: str, shapes: Sequence[Shape], *, ordered: bool = True) -> Shape:
    if len(shapes) == 1 and len(shapes[0][0]) + len(head) <= _MAX_TEXT:
        return f"{head}({shapes[0][0]})", shapes[0][1]
    if not ordered:
        shapes = sorted(shapes, key=_text)
    texts, types = [], []
    for text, targets in shapes:
        texts.append(text)
        types += targets
    text = f"{head}({','.join(texts)})"
    return text if len(text) <= 10 * _MAX_TEXT else _digest(text), types


def _fields(head: str, fields: Sequence[Field], *, ordered: bool = True) -> Shape:
    return _join(head, [_field(field) for field in fields], ordered=ordered) if fields else _NOTHING


def _operation(operation: Operation) -> Iterator[Shape]:
    """Yield a shape for each way in which the operation is bound."""
    head = f"operation {operation.name!r} {operation.pattern}"
    faults = []
    if operation.faults:
        shapes = [_fields(repr(fault.action), fault.fields) for fault in operation.faults]
        faults.append(_join("faults", shapes, ordered=False))
    payloads = None
    for bound in operation.bindings:
        if payloads != (bound.input, bound.output):  # Those of SOAP 1.1 and 1.2 are mostly equal.
            payloads = bound.input, bound.output
            shapes = [_payload(bound.input), _payload(bound.output), *faults]
        how = f"{bound.protocol} {bound.style} {bound.action!r} {bound.location!r} {bound.security}"
        yield _join(f"{head} {how}", shapes)
    if not operation.bindings:
        messages = (operation.input, operation.output)
        shapes = [_fields(repr(m.action), m.fields) if m else _NOTHING for m in messages]
        yield _join(head, shapes + faults)


def _payload(payload: Payload | None) -> Shape:
    if not payload:
        return _NOTHING
    shapes = list(map(_field, payload.body))
    if payload.headers or payload.header_faults or payload.attachments:
        attachments = [_fields(f"{a.content_types}", [a.field]) for a in payload.attachments]
        shapes += [
            _fields("headers", payload.headers, ordered=False),
            _fields("header faults", payload.header_faults, ordered=False),
            _join("attachments", attachments, ordered=False),
        ]
    head = f"{payload.use} {payload.wrapper} {payload.content_types} {payload.action!r}"
    return _join(head, shapes)


def _field(field: Field) -> Shape:
    namespace, name = field.namespace, field.name
    if len(namespace) + len(name) > _MAX_TEXT:
        namespace, name = _digest(namespace), _digest(name)
    text = f"{field.kind} {{{namespace}}}{name} {field.min_occurs} {field.max_occurs}"
    # A standard's own elements are the same whether or not a copy of its schema could be had.
    if field.namespace in WELL_KNOWN:
        return text, []
    if field.nillable or field.abstract or field.default is not None or field.fixed is not None:
        values = [value and _digest(value) for value in (field.default, field.fixed)]
        text += f" {field.nillable} {field.abstract} {values}"
    if field.substitutes:
        return _join(text, [("@", [field.type]), *map(_field, field.substitutes)])
    return text + " @", [field.type]


def _group(group: Group) -> Shape:
    shapes = [_group(p) if isinstance(p, Group) else _field(p) for p in group.particles]
    head = f"{group.compositor} {group.min_occurs} {group.max_occurs}"
    return _join(head, shapes, ordered=group.compositor == "sequence")


def _type(type_: Type, named: bool) -> Shape:
    name = type_.name
    if is_opaque(type_):
        return f"opaque {name}", []
    head = f"type {type_.kind} {type_.builtin} {type_.mixed} {type_.abstract}"
    if named:
        head += f" {name}"
    if type_.enumeration or type_.facets:
        head += f" {sorted(set(type_.enumeration))} {type_.facets}"
    if type_.base and type_.base.kind in ("unresolved", "any"):
        head += f" based on {type_.base.name}"
    shapes = [_group(type_.content)] if type_.content else []
    if type_.attributes:
        shapes.append(_fields("attributes", type_.attributes, ordered=False))
    if type_.members:
        shapes.append(("members" + "@" * len(type_.members), list(type_.members)))
    if type_.derived:
        shapes += [(f"subtype {derived.name} @", [derived]) for derived in type_.derived]
    return _join(head, shapes)
