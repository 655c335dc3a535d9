"""Describe what a closure offers."""

from collections.abc import Mapping
from dataclasses import replace

from wsdlhunter.gc_tuning import collection_paused
from wsdlhunter.wsdl.closure import Closure
from wsdlhunter.wsdl.document import Document
from wsdlhunter.wsdl.model import Description, Service, unoffered_of
from wsdlhunter.wsdl.reading.context import Context, prose
from wsdlhunter.wsdl.reading.definitions import Definitions, assemble
from wsdlhunter.wsdl.reading.policy import Policies
from wsdlhunter.wsdl.reading.stacks import name_stack
from wsdlhunter.wsdl.reading.wsdl11 import Wsdl11Reader
from wsdlhunter.wsdl.reading.wsdl20 import Wsdl20Reader
from wsdlhunter.wsdl.schema.typegraph import TypeGraph
from wsdlhunter.wsdl.standards.uses import with_standards
from wsdlhunter.wsdl.xml.namespaces import WSDL11


@collection_paused
def describe(closure: Closure, headers: Mapping[str, str] | None = None) -> Description:
    """Read all that can be read; whatever is amiss goes into `problems`.

    `headers` are those of the root's HTTP response, with names in lower case.
    """
    root = closure.root
    context = Context(with_standards(closure))
    _report_damage(context)
    types = TypeGraph(context)
    definitions, policies = Definitions(), Policies(context)
    for version, reader in (("1.1", Wsdl11Reader), ("2.0", Wsdl20Reader)):
        if documents := [each for each in closure.documents if _version(each) == version]:
            definitions.update(reader(context, types, policies).read(documents))
    # Before the types, so that a schema which uses up the budget costs no service its operations.
    services, operations = assemble(definitions, context)
    types.finish()
    first_interface = next((name.local for name in definitions.interfaces), "")
    name = root.tree.get("name", "").strip() or first_interface
    documentation = prose(root.tree.iterchildren("{*}documentation"))
    bindings = tuple(definitions.bindings.values())
    security = tuple(sorted({slug for binding in bindings for slug in binding.security}))
    known = not definitions.undefined and bool(operations or closure.complete)
    interface = Service(
        "interface", name, documentation, operations, (), security, root.target_namespace, known
    )
    declared = tuple([operation for operation in operations if operation.declared])
    unoffered = unoffered_of(offers := services or (interface,), declared, bindings)
    offers = tuple([replace(each, unoffered=unoffered) for each in offers])
    return Description(
        wsdl_version=_version(root),
        target_namespace=root.target_namespace,
        name=name,
        documentation=documentation,
        stack=name_stack(closure, services, headers or {}),
        missing=closure.missing,
        problems=context.problems,
        cuts=tuple(context.cuts),
        services=offers if services else (),
        offers=offers,
        operations=declared,
        bindings=bindings,
    )


def _version(document: Document) -> str:
    if document.kind == "xsd":
        return ""
    return "1.1" if document.tree.tag == f"{{{WSDL11}}}definitions" else "2.0"


def _report_damage(context: Context) -> None:
    closure = context.closure
    for missing in closure.missing:
        context.report(f"the import {missing.location} is missing: {missing.reason}")
    for missing in closure.waived:
        context.report(f"the well-known schema {missing.location} was not read: {missing.reason}")
    for document in closure.documents:
        for problem in document.problems:
            context.report(problem if document is closure.root else f"{document.url}: {problem}")
    if cycle := _import_cycle(closure):
        context.report(f"imports form a cycle: {cycle[0].url} leads back to {cycle[1].url}")


def _import_cycle(closure: Closure) -> tuple[Document, Document] | None:
    """Return the first import that leads back to a document on the way to it."""
    path = {closure.root: iter(closure.root.references)}
    seen = {closure.root}
    while path:
        document = next(reversed(path))
        if (reference := next(path[document], None)) is None:
            del path[document]
        elif target := closure.resolved.get(reference.location):
            if target in path:
                return document, target
            if target not in seen:
                seen.add(target)
                path[target] = iter(target.references)
    return None
