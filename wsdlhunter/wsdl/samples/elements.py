"""Turn fields into a sample's elements.

Wherever the schema leaves a choice (a branch, a subtype, a substitute, nil, or leaving a field
out), the options are tried in turn, and the first that can be written without a flaw is kept.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from wsdlhunter.wsdl.samples.tree import Node, qualified
from wsdlhunter.wsdl.samples.values import MAX_LENGTH, Values
from wsdlhunter.wsdl.schema.automata import Budget
from wsdlhunter.wsdl.schema.fields import Field, Group, Type
from wsdlhunter.wsdl.schema.simple_types import ANY, ANY_SIMPLE, BY_NAME
from wsdlhunter.wsdl.schema.wildcards import Wildcard
from wsdlhunter.wsdl.xml.namespaces import SOAP_ENCODING, WELL_KNOWN, XSI, QName

Option = Callable[[], list[Node]]

_OPTIONAL_STEPS = 400  # After so many, or so deep, only what is required is written.
_OPTIONAL_DEPTH = 6
_MAX_OPTIONS = 200
_MAX_STEPS = 10_000
_MAX_DEPTH = 80  # Elements and groups inside one another, well within Python's stack.
_MAX_CHARACTERS = 500_000
_PATTERN_STEPS = 2_000_000  # A few seconds.
_LINKS = ("id", "href")  # In SOAP encoding they say that the value is somewhere else.


class Builder:
    """Optional fields are written too, as far as that keeps the example short."""

    def __init__(self, encoded: bool) -> None:
        self._encoded = encoded
        self._around: list[Type] = []
        self._keys: list[str] = []
        self._values: dict[Type, Values] = {}
        self._budget = Budget(_PATTERN_STEPS)
        self._steps = self._depth = self._characters = self._flaws = self._trying = 0

    def fields(self, particles: Iterable[Field | Group]) -> list[Node]:
        nodes: list[Node] = []
        flaws = self._flaws
        for particle in particles:
            self._steps += 1
            write = partial(self._particle, particle)
            if not particle.min_occurs and self._wants(particle):
                nodes += (extra := self._attempt(write) or [])
                for node in extra if isinstance(particle, Field) else ():
                    node.optional = True
            for _ in range(particle.min_occurs):
                if self._trying and self._flaws > flaws:
                    return nodes  # It will be thrown away.
                if self._is_full() or self._depth > _MAX_DEPTH:
                    return [*nodes, self._flawed(Node(None), "cut: the message is too large")]
                nodes += write()
        return nodes

    def fill(self, node: Node, type_: Type) -> Node:
        """Give the node the text or the children of a type."""
        if type_.builtin:
            return self._write_text(node, Field("", "", type_), type_)
        if _is_undefined(type_):
            return self._flawed(node, "its type is not defined")
        if type_ in self._around:
            return self._flawed(node, "cut: its type requires itself")
        self._around.append(type_)
        node.children = self.fields([type_.content] if type_.content else [])
        self._around.pop()
        return node

    def _is_full(self) -> bool:
        return self._steps > _MAX_STEPS or self._characters > _MAX_CHARACTERS

    def _wants(self, particle: Field | Group) -> bool:
        """Made-up wildcards, signatures and the like would only be in the way."""
        if isinstance(particle, Field):
            if particle.wildcard or particle.namespace in WELL_KNOWN:
                return False
            if particle.name in self._keys:
                return not self._is_full()
        roomy = self._steps < _OPTIONAL_STEPS and len(self._around) < _OPTIONAL_DEPTH
        return roomy and self._depth < _MAX_DEPTH

    def _flawed(self, node: Node, flaw: str) -> Node:
        node.flaw = flaw
        self._flaws += 1
        return node

    def _attempt(self, write: Option) -> list[Node] | None:
        """Return None, and leave no trace but the steps spent, if the result has a flaw."""
        before = self._flaws, self._characters
        self._trying += 1
        nodes = write()
        self._trying -= 1
        if self._flaws == before[0]:
            return nodes
        self._flaws, self._characters = before
        return None

    def _first_sound(self, options: list[Option]) -> list[Node]:
        for option in options[:_MAX_OPTIONS] if len(options) > 1 else ():
            if not self._is_full() and (nodes := self._attempt(option)) is not None:
                return nodes
        if self._trying and len(options) > 1:
            return [self._flawed(Node(None), "no option can be written")]
        return options[0]()

    def _particle(self, particle: Field | Group) -> list[Node]:
        self._steps += 1
        self._depth += 1
        if isinstance(particle, Field):
            nodes = self._first_sound(list(islice(self._ways(particle), _MAX_OPTIONS)))
            for node in nodes if particle.wildcard else ():
                node.remark = "a wildcard: put here the element that the service expects"
        elif particle.compositor == "choice" and particle.particles:
            branches = sorted(particle.particles[:_MAX_OPTIONS], key=_is_vague)
            nodes = self._first_sound([partial(self.fields, [each]) for each in branches])
        else:
            nodes = self.fields(particle.particles)
        self._depth -= 1
        return nodes

    def _ways(self, field: Field) -> Iterator[Option]:
        """Yield at least one way to write the field, the most natural first."""
        if field.wildcard and field.wildcard.process != "strict":
            node = Node(QName(_namespace_for(field.wildcard), "any"))
            yield lambda: [node]
            return
        members = field.wildcard.declared if field.wildcard else (field, *field.substitutes)
        ways = (
            partial(self._element, member, type_, nil)
            for nil in (False, True)
            for member in members
            if not member.abstract and (not nil or (member.nillable and member.fixed is None))
            for type_ in _concrete_types(member)
        )
        if first := next(ways, None):
            yield first
            yield from ways
        elif field.wildcard:
            flaw = "a strict wildcard needs an element here, and no schema declares one for it"
            yield lambda: [self._flawed(Node(None), flaw)]
        else:
            flaw = "it is abstract, and nothing is declared that may take its place"
            yield lambda: [self._flawed(Node(QName(field.namespace, field.name)), flaw)]

    def _element(self, field: Field, type_: Type, nil: bool) -> list[Node]:
        node = Node(QName(field.namespace, field.name), constraints=field.constraints)
        self._characters += len(field.name)
        outer = len(self._keys)
        # What a key selects must have the key's fields, optional or not.
        keys = (each for each in field.constraints if each.kind == "key")
        steps = (step for key in keys for paths in key.fields for path in paths for step in path)
        self._keys += [step.rpartition("}")[2].lstrip("@") for step in steps]
        node.attributes = self._attributes(type_)
        if type_ is ANY and self._encoded:
            type_ = BY_NAME["string"]
        if type_.name and (self._encoded or type_ is not field.type):
            node.attributes.append(qualified(QName(XSI, "type"), type_.name))
        if nil:
            node.attributes.append(Node(QName(XSI, "nil"), "true"))
        elif type_.builtin or field.fixed is not None:
            self._write_text(node, field, type_)
        else:
            self.fill(node, type_)
        if type_.kind == "array" and self._encoded and not nil and (items := type_.fields):
            namespace, item = items[0].type.name or QName(SOAP_ENCODING, "Array")
            size = QName(namespace, f"{item}[{len(node.children)}]")
            node.attributes.append(qualified(QName(SOAP_ENCODING, "arrayType"), size))
        del self._keys[outer:]
        return [node]

    def _attributes(self, type_: Type) -> list[Node]:
        nodes: list[Node] = []
        for field in type_.attributes:
            write = partial(self._attribute, field)
            if self._is_full():
                break
            if field.min_occurs:
                nodes += write()
            elif self._wants(field) and not (self._encoded and field.name in _LINKS):
                nodes += self._attempt(write) or []
        return nodes

    def _attribute(self, field: Field) -> list[Node]:
        self._steps += 1
        node = Node(QName(field.namespace, field.name), optional=not field.min_occurs)
        if _is_undefined(field.type):
            return [self._flawed(node, "its type is not defined")]
        return [self._write_text(node, field, field.type if field.type.builtin else ANY_SIMPLE)]

    def _write_text(self, node: Node, field: Field, type_: Type) -> Node:
        text = field.fixed
        if text is None:
            if not (values := self._values.get(type_)):
                values = self._values[type_] = Values(type_, self._budget)
            usual = field.default if field.default and values.accepts(field.default) else None
            text, node.values = usual or next(iter(values), None), values
        if text is None or len(text) > MAX_LENGTH:
            return self._flawed(node, "no value was found that meets all the rules of its type")
        node.text, node.builtin = text, type_.builtin
        self._characters += len(text)
        if type_.builtin in ("QName", "NOTATION") and ":" in text:
            prefix, _, node.text = text.strip().partition(":")
            node.text_namespace, node.values = _meaning(prefix, field, type_), None
            if not node.text_namespace:
                self._flawed(node, "the prefix of its value is not declared")
        return node


def _is_undefined(type_: Type) -> bool:
    """Then so is all that it inherits."""
    base: Type | None = type_
    while base and base.base:
        base = base.base
    return base is not None and base is not ANY and base.kind in ("unresolved", "any")


def _is_vague(particle: Field | Group) -> bool:
    return isinstance(particle, Field) and bool(particle.wildcard)


def _namespace_for(wildcard: Wildcard) -> str:
    options = ("urn:example", *sorted(wildcard.namespaces), "urn:example:other")
    return next(filter(wildcard.allows, options), "")


def _concrete_types(field: Field) -> Iterator[Type]:
    """The field's own type and then its subtypes, but for those that are abstract or blocked."""
    blocked = field.blocks | field.type.blocks
    types = [field.type]
    for type_ in islice(types, _MAX_OPTIONS):  # Grows.
        if not type_.abstract:
            yield type_
        types += [
            each
            for each in type_.derived[:_MAX_OPTIONS]
            if ("extension" if each.extends else "restriction") not in blocked
        ]


def _meaning(prefix: str, field: Field, type_: Type | None) -> str:
    """The namespace that a prefix has where the value was written."""
    declarations = [field.declaration]
    while type_:
        declarations.append(type_.declaration)
        type_ = type_.base
    scopes = (each.nsmap for each in declarations if each is not None)
    return next((scope[prefix] for scope in scopes if prefix in scope), "")
