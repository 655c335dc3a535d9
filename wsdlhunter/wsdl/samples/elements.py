"""Write fields as indented XML. It is written as text, since lxml refuses a damaged name."""

import re
from collections.abc import Iterable

from wsdlhunter.wsdl.samples.values import example
from wsdlhunter.wsdl.schema.fields import Field, Group, Type
from wsdlhunter.wsdl.schema.simple_types import ANY, BY_NAME, is_opaque
from wsdlhunter.wsdl.xml.namespaces import SOAP_ENCODING, XML, XSD, XSI, QName

_OPTIONAL_ELEMENTS = 200  # After so many, or so deep, only what is required is written.
_OPTIONAL_DEPTH = 6
_MAX_STEPS = 10_000
_MAX_DEPTH = 120  # Elements and groups inside one another, well within Python's stack.
_MAX_TEXT = 4000
_MAX_CHARACTERS = 500_000
_COST_OF_PATTERNS = 20  # In characters, for each of the pattern's own.
_PREFIXES = {XML: "xml", XSD: "xsd", XSI: "xsi", SOAP_ENCODING: "soapenc"}
_NOT_IN_NAMES = re.compile(r"^(?![^\W\d])|[^\w.-]")
_NOT_PLAIN = re.compile(r"[^ !#-%'-;=?-~]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}

Attributes = list[tuple[QName, str]]


class Writer:
    """Optional fields are written too, as far as that keeps the example short."""

    def __init__(self, prefixes: dict[str, str], encoded: bool) -> None:
        self._known = _PREFIXES | prefixes
        self._used: dict[str, str] = {}
        self._encoded = encoded
        self._around: list[Type] = []
        self._steps = self._depth = self._characters = 0

    @property
    def declarations(self) -> Attributes:
        """The namespace declarations that all written so far needs."""
        used = ((prefix, namespace) for namespace, prefix in self._used.items() if namespace != XML)
        return [(QName("xmlns", prefix), namespace) for prefix, namespace in used]

    def tag(
        self, name: QName, content: str | list[str], attributes: Iterable[tuple[QName, str]] = ()
    ) -> list[str]:
        """Return the lines of an element that holds text, or the lines of its children."""
        written = self.name(name)
        start = written + "".join(f' {self.name(key)}="{_escaped(v)}"' for key, v in attributes)
        self._characters += len(start) + (len(content) if isinstance(content, str) else 0)
        if not content:
            return [f"<{start}/>"]
        if isinstance(content, str):
            return [f"<{start}>{_escaped(content)}</{written}>"]
        return [f"<{start}>", *(f"  {line}" for line in content), f"</{written}>"]

    def name(self, name: QName) -> str:
        local = _NOT_IN_NAMES.sub("_", name.local[:_MAX_TEXT])
        if name.namespace in ("", "xmlns"):
            return f"xmlns:{local}" if name.namespace else local
        if name.namespace not in self._used:
            number = 1 + sum(namespace not in self._known for namespace in self._used)
            self._used[name.namespace] = self._known.get(name.namespace, f"ns{number}")
        return f"{self._used[name.namespace]}:{local}"

    def fields(self, fields: Iterable[Field | Group]) -> list[str]:
        lines: list[str] = []
        for particle in fields:
            self._steps += 1
            for _ in range(particle.min_occurs or self._wants(particle)):
                if self._is_full() or self._depth > _MAX_DEPTH:
                    return [*lines, "<!-- cut: the message is too large -->"]
                self._steps += 1
                self._depth += 1
                lines += (
                    self._group(particle) if isinstance(particle, Group) else self._one(particle)
                )
                self._depth -= 1
        return lines

    def content(self, type_: Type) -> str | list[str]:
        if type_.builtin:
            return example(type_, self._steps)
        if self._around.count(type_) > 1:
            return ["<!-- cut: this type requires itself -->"]
        self._around.append(type_)
        lines = self.fields([type_.content] if type_.content else [])
        self._around.pop()
        return lines

    def _is_full(self) -> bool:
        return self._steps > _MAX_STEPS or self._characters > _MAX_CHARACTERS

    def _wants(self, particle: Field | Group) -> bool:
        roomy = self._steps < 2 * _OPTIONAL_ELEMENTS and len(self._around) < _OPTIONAL_DEPTH
        return roomy and self._is_easy(particle)

    def _is_easy(self, particle: Field | Group) -> bool:
        """Can it be written without recursion, and without guessing at what it holds?"""
        if isinstance(particle, Group):
            self._steps += len(particle.particles) // 10
            needed = (self._is_easy(each) or not each.min_occurs for each in particle.particles)
            return (any if particle.compositor == "choice" else all)(needed)
        field = _concrete_field(particle)
        type_ = _concrete_type(field.type, self._around)
        unknown = field.name == "*" or field.abstract or type_.abstract or is_opaque(type_)
        return not (unknown or type_ in self._around or type_.builtin.startswith("IDREF"))

    def _group(self, group: Group) -> list[str]:
        if group.compositor != "choice":
            return self.fields(group.particles)
        return self.fields([next(filter(self._is_easy, group.particles), group.particles[0])])

    def _one(self, declared: Field) -> list[str]:
        field = _concrete_field(declared)
        if field.name == "*":
            namespace = next(iter(field.namespace.split()), "##")
            return self.tag(QName("urn:example" if "##" in namespace else namespace, "any"), "")
        name, type_ = QName(field.namespace, field.name), _concrete_type(field.type, self._around)
        attributes = [
            (QName(each.namespace, each.name), self._value(each))
            for each in type_.attributes[:_OPTIONAL_ELEMENTS]
            if each.min_occurs or (each.namespace != XML and self._wants(each))
        ]
        self._steps += len(attributes)
        if type_ is ANY and self._encoded:
            type_ = BY_NAME["string"]
        if type_.name and (self._encoded or type_ is not field.type):
            attributes.append((QName(XSI, "type"), self.name(type_.name)))
        if field.nillable and type_ in self._around:
            return self.tag(name, "", [*attributes, (QName(XSI, "nil"), "true")])
        content = self._value(field) if field.type.builtin else self.content(type_)
        if type_.kind == "array" and self._encoded and (items := type_.fields):
            item = self.name(items[0].type.name or QName(SOAP_ENCODING, "Array"))
            attributes.append((QName(SOAP_ENCODING, "arrayType"), f"{item}[{int(bool(content))}]"))
        return self.tag(name, content, attributes)

    def _value(self, field: Field) -> str:
        if field.fixed is not None:
            return field.fixed
        if field.default or self._is_full():
            return field.default or ""
        for type_ in (field.type, *field.type.members[:1]):
            self._characters += _COST_OF_PATTERNS * len(dict(type_.facets).get("pattern", ""))
        return example(field.type, self._steps)


def _concrete_field(field: Field) -> Field:
    if not field.abstract:
        return field
    return next((each for each in field.substitutes if not each.abstract), field)


def _concrete_type(type_: Type, avoided: list[Type]) -> Type:
    candidates = [type_]
    for candidate in candidates:  # Grows.
        if not candidate.abstract and (candidate is type_ or candidate not in avoided):
            return candidate
        if len(candidates) < _OPTIONAL_ELEMENTS:
            candidates += candidate.derived[:_OPTIONAL_ELEMENTS]
    return next((each for each in candidates if not each.abstract), type_)


def _escaped(text: str) -> str:
    """Leave nothing that XML, a terminal or a change of line endings would read differently."""

    def escape(match: re.Match[str]) -> str:
        character = match[0]
        plain = character if character.isprintable() else f"&#{ord(character)};"
        return _ENTITIES.get(character, plain)

    return _NOT_PLAIN.sub(escape, text[:_MAX_TEXT])
