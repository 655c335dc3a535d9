"""Messages and operations as people read them: a finite tree, and a one-line signature."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from wsdlhunter.wsdl.model import Message, Operation, Service
from wsdlhunter.wsdl.schema.fields import Field, Group, Type

MAX_NODES = 400
MAX_DEPTH = 12
_MAX_LISTED = 12
_MAX_NAME = 120


@dataclass(slots=True)
class Node:
    name: str
    type: str
    cardinality: str
    """`1`, `0..1`, `0..*`, `2..5`."""
    note: str = ""
    children: list["Node"] = field(default_factory=list)


def outline(message: Message | None) -> list[Node]:
    """Unfold a message's fields, level by level, so that it is the deepest that are cut."""
    if message and not message.known:
        return [Node("...", "", "", "unknown: its message is in a missing import, or not defined")]
    top = Node("", "", "")
    fields = [(each, False) for each in message.fields] if message else []
    queue: list[tuple[Node, Iterator[tuple[Field, bool]], tuple[Type, ...]]]
    queue = [(top, iter(fields), ())]
    room = MAX_NODES
    for parent, members, around in queue:  # Grows.
        if room <= 0 or len(around) >= MAX_DEPTH:
            parent.note = "; ".join(filter(None, (parent.note, "cut: its fields are not shown")))
            continue
        for member, chosen in islice(members, room):
            type_ = member.type
            notes = "; ".join(_notes(member, chosen, type_ in around))
            node = Node(_short(member.name), type_label(type_), _cardinality(member), notes)
            parent.children.append(node)
            if (type_.content or type_.attributes) and type_ not in around:
                queue.append((node, _members(type_), (*around, type_)))
        room -= len(parent.children)
        if next(members, None):
            parent.children.append(Node("...", "", "", "cut: more fields are not shown"))
    return top.children


def signature(operation: Operation) -> str:
    """Such as `GetQuote(symbol: string, day?: date) -> Quote[]`."""
    name = _short(operation.name)
    if not operation.declared:
        return f"{name}(?)"
    known = not operation.input or operation.input.known
    text = f"{name}({_parameters(_unwrapped(operation.input)) if known else '?'})"
    if not operation.output:
        return text
    if not operation.output.known:
        return f"{text} -> ?"
    results = _unwrapped(operation.output)
    return f"{text} -> {_result(results[0]) if len(results) == 1 else f'({_parameters(results)})'}"


def unknown_operations(service: Service) -> str:
    """Say that a service may have more operations than are listed, or nothing if it has not."""
    if service.known:
        return ""
    what = (
        "It may have further operations, which are" if service.operations else "Its operations are"
    )
    return f"{what} unknown: a port type or binding is in a missing import, or not defined."


def type_label(type_: Type) -> str:
    suffix = ""
    while type_.kind == "array" and len(items := type_.fields) == 1 and len(suffix) < MAX_DEPTH:
        type_, suffix = items[0].type, suffix + "[]"
    return (_short(type_.name.local) if type_.name else type_.builtin or "complex") + suffix


def _unwrapped(message: Message | None) -> Sequence[Field]:
    fields = message.fields if message else ()
    if len(fields) == 1 and fields[0].kind == "element":
        type_ = fields[0].type
        if type_.kind == "complex" and not type_.builtin:
            return type_.fields
    return fields


def _parameters(fields: Sequence[Field]) -> str:
    texts = [
        f"{'@' * (each.kind == 'attribute')}{_short(each.name)}{'?' * (not each.min_occurs)}: "
        + _result(each)
        for each in fields[: _MAX_LISTED + 1]
    ]
    return _listed(texts)


def _result(member: Field) -> str:
    return type_label(member.type) + "[]" * (member.max_occurs != 1)


def _members(type_: Type) -> Iterator[tuple[Field, bool]]:
    """Yield each field, and whether it is within a choice."""
    if type_.content:
        yield from zip(type_.content.fields(), _in_choice(type_.content, False), strict=True)
    yield from ((attribute, False) for attribute in type_.attributes)


def _in_choice(group: Group, chosen: bool) -> Iterator[bool]:
    chosen |= group.compositor == "choice"
    for particle in group.particles:
        yield from _in_choice(particle, chosen) if isinstance(particle, Group) else (chosen,)


def _cardinality(member: Field) -> str:
    low, high = member.min_occurs, member.max_occurs
    return str(low) if low == high else f"{low}..{high or '*'}"


def _notes(member: Field, chosen: bool, recursive: bool) -> Iterator[str]:
    type_ = member.type
    for note, holds in (
        ("attribute", member.kind == "attribute"),
        ("choice", chosen),
        ("nillable", member.nillable),
        ("abstract", member.abstract or type_.abstract),
        ("recursive", recursive),
        ("not defined", type_.kind == "unresolved"),
    ):
        if holds:
            yield note
    if type_.enumeration:
        yield f"one of {_listed([_short(value) for value in type_.enumeration[: _MAX_LISTED + 1]])}"
    elif type_.name and type_.builtin not in ("", type_.name.local):
        yield type_.builtin
    for name, value in (*type_.facets, ("fixed", member.fixed), ("default", member.default)):
        if value is not None:
            yield f"{name} {_short(value)}"
    if type_.derived:
        yield f"subtypes {_listed([type_label(each) for each in type_.derived[: _MAX_LISTED + 1]])}"
    if substitutes := member.substitutes[: _MAX_LISTED + 1]:
        yield f"substitutes {_listed([_short(each.name) for each in substitutes])}"


def _listed(texts: list[str]) -> str:
    return ", ".join(texts[:_MAX_LISTED] + ["..."] * (len(texts) > _MAX_LISTED))


def _short(text: str) -> str:
    return text if len(text) <= _MAX_NAME else text[:_MAX_NAME] + "..."
