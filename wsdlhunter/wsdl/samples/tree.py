"""A sample's elements, and their text as indented XML. lxml would refuse a damaged name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from wsdlhunter.wsdl.samples.values import MAX_LENGTH, Values
from wsdlhunter.wsdl.schema.identities import Identity
from wsdlhunter.wsdl.xml.namespaces import SOAP_ENCODING, XML, XSD, XSI, QName

_MAX_NAME = 1000
_MAX_NOTES = 20
_PREFIXES = {XML: "xml", XSD: "xsd", XSI: "xsi", SOAP_ENCODING: "soapenc"}
_NOT_IN_NAMES = re.compile(r"^(?![^\W\d])|[^\w.-]")
_NOT_PLAIN = re.compile(r"[^ !#-%'-;=?-~]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


@dataclass(slots=True, eq=False)
class Node:
    """An element or an attribute. One without a name is only there for its flaw."""

    name: QName | None
    text: str = ""
    children: list["Node"] = field(default_factory=list)
    attributes: list["Node"] = field(default_factory=list)
    text_namespace: str = ""
    """If the text is a qualified name, the namespace whose prefix goes before it."""
    flaw: str = ""
    """Why it is not valid."""
    remark: str = ""
    builtin: str = ""
    values: Values | None = None
    """What else its text could be, unless that is fixed."""
    constraints: tuple[Identity, ...] = ()
    optional: bool = False
    """Its parent would be valid without it."""

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.attributes + node.children)


def qualified(name: QName, value: QName) -> Node:
    """An attribute whose value is a name."""
    return Node(name, value.local, text_namespace=value.namespace)


def notes_on(nodes: Iterable[Node]) -> tuple[str, ...]:
    """Say where a sample is not valid, and why."""
    notes: dict[str, None] = {}
    pending = [(node, "") for node in reversed(list(nodes))]
    while pending and len(notes) < _MAX_NOTES:
        node, path = pending.pop()
        path = path + _local(node.name) if node.name else path.rstrip("/")
        if node.flaw:
            notes[f"{path or 'Body'}: {node.flaw}"] = None
        pending += [(each, f"{path}/") for each in reversed(node.children)]
        pending += [(each, f"{path}/@") for each in reversed(node.attributes)]
    return tuple(notes)


class Printer:
    def __init__(self, prefixes: dict[str, str]) -> None:
        self._known = _PREFIXES | prefixes
        self._used: dict[str, str] = {}

    def text(self, root: Node) -> str:
        """All prefixes are declared on the root, which must have children and no attributes."""
        start, *rest = self._lines(root, "")
        used = (f' xmlns:{p}="{_escaped(name)}"' for name, p in self._used.items() if name != XML)
        return "\n".join([f"{start[:-1]}{''.join(used)}>", *rest])

    def _lines(self, node: Node, indent: str) -> list[str]:
        flaws = [f"@{_local(a.name)}: {a.flaw}" for a in node.attributes if a.flaw and a.name]
        flaws += filter(None, [node.flaw or node.remark])
        lines = [f"{indent}<!-- {re.sub('--+', '-', flaw)} -->" for flaw in flaws]
        if not node.name:
            return lines
        start = name = self._name(node.name)
        for each in node.attributes:
            start += f' {self._name(each.name)}="{self._value(each)}"' if each.name else ""
        if node.children:
            inner = (line for each in node.children for line in self._lines(each, indent + "  "))
            return [*lines, f"{indent}<{start}>", *inner, f"{indent}</{name}>"]
        text = self._value(node)
        return [*lines, f"{indent}<{start}>{text}</{name}>" if text else f"{indent}<{start}/>"]

    def _value(self, node: Node) -> str:
        return self._prefix(node.text_namespace) + _escaped(node.text)

    def _name(self, name: QName) -> str:
        return self._prefix(name.namespace) + _local(name)

    def _prefix(self, namespace: str) -> str:
        if namespace and namespace not in self._used:
            number = 1 + sum(each not in self._known for each in self._used)
            self._used[namespace] = self._known.get(namespace, f"ns{number}")
        return namespace and f"{self._used[namespace]}:"


def _local(name: QName) -> str:
    return _NOT_IN_NAMES.sub("_", name.local[:_MAX_NAME])


def _escaped(text: str) -> str:
    """Leave nothing that XML, a terminal or a change of line endings would read differently."""

    def escape(match: re.Match[str]) -> str:
        character = match[0]
        plain = character if character.isprintable() else f"&#{ord(character)};"
        return _ENTITIES.get(character, plain)

    return _NOT_PLAIN.sub(escape, text[:MAX_LENGTH])
