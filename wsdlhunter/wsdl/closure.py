"""A root document together with everything that it imports, directly or not."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from wsdlhunter.wsdl.document import Document, Reference, Unreadable
from wsdlhunter.wsdl.limits import DEFAULT_LIMITS, Limits


@dataclass(frozen=True, slots=True)
class Missing:
    location: str
    reason: str


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class Closure:
    root: Document
    documents: tuple[Document, ...]
    """The root first, then breadth first."""
    resolved: Mapping[str, Document]
    """By the location that a reference gives, which may differ from the document's URL."""
    missing: tuple[Missing, ...]
    waived: tuple[Missing, ...] = ()
    """Copies of well-known schemas that could not be had, and are not needed."""
    limits: Limits = DEFAULT_LIMITS
    notes: tuple[str, ...] = ()
    """Repairs that were made while fetching."""
    unreadable: Mapping[str, Unreadable] = field(default_factory=dict)
    """By URL, what was fetched for an import and could not be parsed."""

    @property
    def complete(self) -> bool:
        return not self.missing


def gather(
    root: Document,
    load: Callable[[Reference], Document | Missing],
    limits: Limits = DEFAULT_LIMITS,
) -> Closure:
    """Follow references breadth first, calling `load` once for each location but the root's."""
    documents = {root.url: root}
    resolved: dict[str, Document] = {}
    failed: dict[str, Missing] = {}
    refused: dict[str, Missing] = {}
    needed: set[str] = set()
    size, loads = root.size, 0
    queue = deque([(root, 0)])
    while queue:
        document, depth = queue.popleft()
        for reference in document.references:
            location = reference.location
            if not reference.well_known:
                needed.add(location)
            if is_local(location) and not is_local(document.url):
                reason = "a document from the network may not import a local file"
                refused[location] = Missing(location, reason)
                continue
            if location in resolved or location in failed:
                continue
            found: Document | Missing
            if location == root.url:
                found = root
            elif excess := _excess(depth + 1, loads + 1, size, limits):
                found = documents.get(location) or Missing(location, excess)
            else:
                loads += 1
                found = load(reference)
            if isinstance(found, Document) and found.url not in documents:
                size += found.size
                if excess := _excess(0, 0, size, limits):
                    found = Missing(location, excess)
                else:
                    documents[found.url] = found
                    queue.append((found, depth + 1))
            if isinstance(found, Missing):
                failed[location] = found
            else:
                resolved[location] = documents[found.url]
    absent = (failed | refused).items()
    return Closure(
        root=root,
        documents=tuple(documents.values()),
        resolved=resolved,
        missing=tuple(missing for location, missing in absent if location in needed),
        waived=tuple(missing for location, missing in absent if location not in needed),
        limits=limits,
    )


def is_local(url: str) -> bool:
    return url[:5].lower() == "file:"


def _excess(depth: int, loads: int, size: int, limits: Limits) -> str | None:
    if depth > limits.depth:
        return f"more than {limits.depth} imports deep (WSDLHUNTER_MAX_IMPORT_DEPTH)"
    if loads > limits.documents:
        return f"more than {limits.documents} imports (WSDLHUNTER_MAX_IMPORTS)"
    if size > limits.closure_bytes:
        return f"more than {limits.closure_bytes} bytes in all (WSDLHUNTER_MAX_CLOSURE_BYTES)"
    return None
