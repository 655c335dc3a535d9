"""List the fields that each operation can send or get, once however many paths lead to them.

Operations share most of their types, so each field is listed once for the whole service, with the
messages that reach it. That takes time and room about linear in the size of the schema.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from wsdlhunter.wsdl.model import Operation, Service
from wsdlhunter.wsdl.outline import type_label
from wsdlhunter.wsdl.schema.fields import Field, Type

Direction = Literal["request", "response", "header", "fault"]
Use = tuple[str, Direction]
"""An operation's name, and which of its messages."""
FieldRow = tuple[str | None, str, str | None, bool, bool]
"""Parent, name, type, required, repeats."""

MAX_FIELDS = 50_000
MAX_ROWS = 500_000  # A row is a field in one message.
CUT: FieldRow = (None, "...", None, False, False)  # Stands for the fields beyond those limits.

_MAX_NAME = 200


class FieldGroup(NamedTuple):
    """Fields that the same messages reach."""

    uses: list[Use]
    fields: list[FieldRow]


class _Node:
    """A message or a type. `uses` has a bit for each message that reaches it."""

    __slots__ = ("below", "rows", "uses")

    def __init__(self, uses: int = 0) -> None:
        self.uses = uses
        self.rows: list[FieldRow] = []
        self.below: list[_Node] = []


def field_groups(service: Service) -> list[FieldGroup]:
    """The outermost fields come first, so it is the deepest that a limit cuts."""
    messages: dict[Use, list[Field]] = {}
    for operation in service.operations:
        for direction, fields in _messages(operation):
            if fields:
                messages.setdefault((operation.name, direction), []).extend(fields)
    nodes = _graph(list(messages.values()))
    _spread(nodes[: len(messages)])
    reach: dict[FieldRow, int] = {}
    for node in nodes:
        for row in node.rows:
            reach[row] = reach.get(row, 0) | node.uses
    groups: dict[int, list[FieldRow]] = {}
    room, cut = MAX_ROWS, reach.pop(CUT, 0)
    for row, bits in reach.items():
        if (room := room - bits.bit_count()) >= 0:
            groups.setdefault(bits, []).append(row)
        else:
            cut |= bits
    if cut:
        groups.setdefault(cut, []).append(CUT)
    uses = list(messages)
    return [FieldGroup(_members(bits, uses), rows) for bits, rows in groups.items()]


def _messages(operation: Operation) -> Iterator[tuple[Direction, Sequence[Field]]]:
    """A SOAP binding says which parts of a message go in the header."""
    soap = [bound for bound in operation.bindings if bound.style]
    sides: tuple[Direction, Direction] = "request", "response"
    for direction, message in zip(sides, (operation.input, operation.output), strict=True):
        payloads = [bound.input if direction == "request" else bound.output for bound in soap]
        for payload in filter(None, payloads):
            yield direction, (*payload.body, *(each.field for each in payload.attachments))
            yield "header", payload.headers
            yield "fault", payload.header_faults
        if message and not any(payloads):
            yield direction, message.fields
    for fault in operation.faults:
        yield "fault", fault.fields


def _graph(messages: list[list[Field]]) -> list[_Node]:
    """The messages, then the types, breadth first. An anonymous type has its element's name."""
    pending: list[tuple[_Node, str | None, Type | list[Field]]]
    pending = [(_Node(1 << bit), None, fields) for bit, fields in enumerate(messages)]
    nodes: dict[Type, _Node] = {}
    labels: dict[Type, str] = {}

    def node_of(type_: Type, name: str) -> _Node:
        if (node := nodes.get(type_)) is None:
            node = nodes[type_] = _Node()
            pending.append((node, type_.name.local[:_MAX_NAME] if type_.name else name, type_))
        return node

    room = MAX_FIELDS
    for node, parent, source in pending:  # Grows.
        if room <= 0:
            node.rows.append(CUT)
            continue
        for field in source.fields if isinstance(source, Type) else source:
            if field.wildcard:
                continue
            is_required = field.min_occurs > 0 and not field.substitutes
            for each in (field, *field.substitutes):
                if (room := room - 1) < 0:
                    node.rows.append(CUT)
                    break
                type_, name = each.type, each.name[:_MAX_NAME]
                label = labels.get(type_) or labels.setdefault(type_, type_label(type_))
                node.rows.append((parent, name, label, is_required, field.max_occurs != 1))
                if type_.content or type_.attributes or type_.derived:
                    node.below.append(node_of(type_, name))
        if isinstance(source, Type) and source.derived:
            node.below += [node_of(each, parent or "") for each in source.derived]
    return [node for node, *_ in pending]


def _spread(messages: list[_Node]) -> None:
    queue, queued = deque(messages), set(messages)
    while queue:
        queued.remove(node := queue.popleft())
        for each in node.below:
            if node.uses & ~each.uses:
                each.uses |= node.uses
                if each not in queued:
                    queued.add(each)
                    queue.append(each)


def _members(bits: int, uses: list[Use]) -> list[Use]:
    found = []
    while bits:
        lowest = bits & -bits
        found.append(uses[lowest.bit_length() - 1])
        bits ^= lowest
    return found
