"""What the readers of one closure share: its problems, a work budget, and name resolution."""

import re
from collections.abc import Iterable
from typing import Generic, TypeVar

from wsdlhunter.wsdl.closure import Closure
from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.xml.namespaces import (
    CUSTOMARY,
    WELL_KNOWN,
    WSDL11,
    XML,
    XSD_ALL,
    QName,
    new_tuple,
)
from wsdlhunter.wsdl.xml.repair import Element

T = TypeVar("T")

_MAX_PROBLEMS = 200
_MAX_PROBLEM_LENGTH = 1000
_MAX_PREFIXES_LISTED = 10_000_000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Context:
    def __init__(self, closure: Closure) -> None:
        self.closure = closure
        self._problems: dict[str, None] = {}
        self.cuts: dict[str, None] = {}
        self._budget = closure.limits.fields
        self.exhausted = False
        self._names: dict[Document, dict[str, QName]] = {doc: {} for doc in closure.documents}
        self._prefixes: dict[tuple[Document, str], str] = {}
        self._prefixes_listed = 0
        self.absent_namespaces = {
            reference.namespace
            for document in closure.documents
            for reference in document.references
            if reference.location not in closure.resolved and not reference.well_known
        }

    @property
    def problems(self) -> tuple[str, ...]:
        return tuple(self._problems)

    def report_cut(self, problem: str) -> None:
        """Say that a limit kept something from being read, however many problems there are."""
        self._problems[problem] = self.cuts[problem] = None

    def report(self, problem: str) -> None:
        if len(self._problems) >= _MAX_PROBLEMS:
            problem = "further problems were left out"
        self._problems[_UNSTORABLE.sub("\ufffd", problem[:_MAX_PROBLEM_LENGTH])] = None

    def afford(self, fields: int) -> bool:
        """Count fields that are about to be written out, and say whether they may be."""
        self._budget -= fields
        if self._budget >= 0:
            return True
        if not self.exhausted:
            self.exhausted = True
            limit = self.closure.limits.fields
            problem = f"fields beyond the first {limit} were left out (WSDLHUNTER_MAX_FIELDS)"
            self.report_cut(problem)
        return False

    def qname(self, text: str, node: Element, document: Document) -> QName:
        """Resolve `prefix:name`, as written in an attribute of the node."""
        names = self._names[document]
        if name := names.get(text):
            return name
        prefix, _, local = text.strip().rpartition(":")
        # Listing an element's prefixes is slow, and most mean one thing throughout a document.
        if (namespace := self._prefixes.get((document, prefix))) is None:
            namespace = self._namespace(prefix, node, document)
            if len(document.prefixes.get(prefix, ())) > (1 if prefix else 0):
                return QName(namespace, local)
            self._prefixes[document, prefix] = namespace
        names[text] = name = new_tuple(QName, (namespace, local))
        return name

    def is_uniform(self, text: str, document: Document) -> bool:
        """Say whether a name that was resolved once means the same anywhere in the document."""
        return text in self._names[document]

    def _namespace(self, prefix: str, node: Element, document: Document) -> str:
        if prefix == "xml":
            return XML
        elsewhere = document.prefixes.get(prefix)
        if self._prefixes_listed > _MAX_PREFIXES_LISTED:
            self.report_cut("too many namespace declarations: their scopes were ignored")
            return elsewhere[0] if elsewhere else ""
        in_scope = node.nsmap
        self._prefixes_listed += len(in_scope)
        if (namespace := in_scope.get(prefix or None)) or not prefix:
            return (namespace or "").strip()
        customary = CUSTOMARY.get(prefix.lower(), document.target_namespace)
        namespace = elsewhere[0] if elsewhere else customary
        self.report(f"the undeclared prefix {prefix} was taken to mean {namespace}")
        return namespace


class Table(Generic[T]):
    """The declarations of one kind, by name. The first of a name wins."""

    def __init__(self, noun: str, context: Context) -> None:
        self.noun = noun
        self.entries: dict[QName, T] = {}
        self._context = context
        self._by_local: dict[str, list[QName]] | None = None

    def find(self, name: QName) -> QName | None:
        """Return the declared name that a reference means, and report it if it dangles."""
        if name in self.entries:
            return name
        if found := self.guess(name):
            self._context.report(f"the {self.noun} {name} is not defined; {found} was used")
        elif name.namespace not in WELL_KNOWN or name.namespace == WSDL11:
            self._context.report(f"the {self.noun} {name} is not defined")
        return found

    def report_twice(self, name: QName) -> None:
        self._context.report(f"the {self.noun} {name} is defined more than once")

    def guess(self, name: QName) -> QName | None:
        """Authors get prefixes wrong far more often than names: try the only such local name."""
        if name.namespace in self._context.absent_namespaces:
            return None
        # WSDL's and Schema's namespaces are often the default one, and so get into names by slip.
        # A DataSet's reference to `xs:schema` is meant, though.
        slip = name.namespace in (WSDL11, *XSD_ALL) and name.local != "schema"
        if name.namespace in WELL_KNOWN and not slip:
            return None
        if self._by_local is None:
            self._by_local = {}
            for declared in self.entries:
                if declared.namespace not in WELL_KNOWN:  # A copy of those may come and go.
                    self._by_local.setdefault(declared.local, []).append(declared)
        candidates = self._by_local.get(name.local, ())
        return candidates[0] if len(candidates) == 1 else None


def prose(nodes: Iterable[Element]) -> str:
    """Return the text of documentation elements, on one line."""
    words: list[str] = []
    for node in nodes:
        words += (" ".join(node.itertext()) if len(node) else node.text or "").split()
    return " ".join(words)
