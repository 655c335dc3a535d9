"""Identity constraints (`unique`, `key`, `keyref`), with the prefixes in their paths resolved."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from wsdlhunter.wsdl.xml.namespaces import QName
from wsdlhunter.wsdl.xml.repair import Element

Path = tuple[str, ...]
"""Steps such as `{urn:a}item`, `@id` and `*`. `//` stands for a leading `.//`, and `.` is ()."""

IDENTITY_KINDS = ("unique", "key", "keyref")
_NAMESPACE = re.compile(r"\{[^}]*\}")


@dataclass(frozen=True, slots=True)
class Identity:
    """It has no name, since names never reach the wire."""

    kind: str
    selector: tuple[Path, ...]
    """Alternatives, as are those of each field."""
    fields: tuple[tuple[Path, ...], ...]
    refers: "Identity | None" = None
    """The key of a `keyref`."""

    def __str__(self) -> str:
        """Such as `unique(item: @id)`."""
        selector, *fields = (
            "|".join("/".join(_NAMESPACE.sub("", step) for step in path) or "." for path in paths)
            for paths in (self.selector, *self.fields)
        )
        text = f"{self.kind}({selector}: {', '.join(fields)})".replace("///", ".//")
        return f"{text} to {self.refers}" if self.refers else text


def read_identity(
    node: Element, kind: str, qname: Callable[[str, Element], QName], refers: Identity | None
) -> Identity:
    def paths(holder: Element) -> tuple[Path, ...]:
        texts = "".join(holder.get("xpath", "").split()).split("|")
        return tuple(sorted({_path(text, holder, qname) for text in texts}))

    selector = next(map(paths, node.iterchildren("{*}selector")), ())
    fields = list(map(paths, node.iterchildren("{*}field")))
    return Identity(kind, selector, tuple(fields), refers)


def _path(text: str, node: Element, qname: Callable[[str, Element], QName]) -> Path:
    steps = ["//"] if text.startswith(".//") else []
    for step in text.replace("child::", "").replace("attribute::", "@").split("/"):
        if step not in ("", "."):
            name = step.removeprefix("@")
            # XPath 1.0 has no default namespace.
            resolved = str(qname(name, node)) if ":" in name else name
            steps.append(step.removesuffix(name) + resolved)
    return tuple(steps)
