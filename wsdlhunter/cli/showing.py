"""A service of the catalog, printed for people."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from wsdlhunter.catalog.browse.contracts import Contract, OperationDetail
from wsdlhunter.catalog.browse.detail import ListingRow, ServiceDetail
from wsdlhunter.catalog.browse.history import Version
from wsdlhunter.catalog.browse.service_rows import STATE_NAMES
from wsdlhunter.cli import output
from wsdlhunter.errors import UserError
from wsdlhunter.text import counted
from wsdlhunter.wsdl.model import Operation
from wsdlhunter.wsdl.outline import Node, signature, unknown_operations


def operations_named(contract: Contract, name: str) -> list[Operation]:
    """WSDL 1.1 lets operations share a name."""
    offered = contract.service.operations
    if found := [each for each in offered if each.name.casefold() == name.strip().casefold()]:
        return found
    guess = get_close_matches(name, [each.name for each in offered], 1, 0.5)
    hint = f"Did you mean {guess[0]}?" if guess else "Leave out --operation to list them."
    raise UserError(f"This service has no operation {name!r}. {hint}")


def operation_rows(contract: Contract) -> list[dict[str, Any]]:
    return [
        {"name": op.name, "signature": signature(op), "documentation": op.documentation or None}
        for op in contract.service.operations
    ]


def print_service(detail: ServiceDetail, contract: Contract, versions: list[Version]) -> None:
    output.say(f"{detail.name} ({detail.kind} {detail.id})", "bold")
    if detail.documentation:
        output.say(detail.documentation)
    _section("About", _about(detail))
    for listing in detail.listings:
        _section(f"What the registry {listing.registry} says", _claims(listing))
    _section(
        "Endpoints",
        (
            f"{each.protocol}  {each.address or '(no address)'}" + _aside(each.flag)
            for each in detail.endpoints
        ),
    )
    _section("Operations", _operations(contract))
    stored, missing = contract.documents.stored, contract.documents.missing
    _section("Documents", (f"{d.kind:4}  {d.url} ({counted(d.size, 'byte')})" for d in stored))
    _section("Missing imports", (each.location + _aside(each.reason) for each in missing))
    _section("Problems", detail.problems)
    _section("How it was found", _provenance(detail))
    _section("Copies", _copies(detail))
    _section("Versions", _versions(versions))
    _section("Availability, as measured by wsdlhunter", _availability(detail))


def print_operation(operation: OperationDetail) -> None:
    output.say(operation.signature, "bold")
    if operation.documentation:
        output.say(operation.documentation)
    _section("Input", _tree(operation.input or []))
    _section("Output", _tree(operation.output or []))
    for fault in operation.faults:
        _section(f"Fault {fault.name}", _tree(fault.fields))
    if operation.sample_request:
        output.say("\nSample request", "bold")
        output.say(operation.sample_request.curl)  # Not indented, so that it can be pasted.


def _section(title: str, lines: Iterable[str]) -> None:
    # Crawled line breaks are folded, so that they cannot pose as lines of ours.
    if text := "\n".join("  " + " ".join(line.splitlines()) for line in lines):
        output.say("\n" + " ".join(title.split()), "bold")
        output.say(text)


def _facts(*pairs: tuple[str, object]) -> list[str]:
    return [f"{name:15} {value}" for name, value in pairs if value]


def _aside(text: str | None) -> str:
    return f" ({text})" if text else ""


def _about(detail: ServiceDetail) -> list[str]:
    return _facts(
        ("State", STATE_NAMES[detail.state]),
        ("WSDL", detail.wsdl_url),
        ("WSDL version", detail.wsdl_version),
        ("Namespace", detail.target_namespace),
        ("Stack", detail.stack),
        ("Security", ", ".join(detail.security)),
        ("First seen", output.plain(detail.first_seen)),
        ("Last seen", output.plain(detail.last_seen)),
        ("Gone since", output.plain(detail.gone_at)),
    )


def _claims(listing: ListingRow) -> list[str]:
    return _facts(
        ("Page", listing.url),
        ("Provider", listing.provider),
        ("Country", listing.country),
        ("Description", listing.description),
        ("Tags", ", ".join(listing.tags)),
        ("Category", listing.category),
        ("Availability", listing.availability is not None and f"{listing.availability:g}%"),
        ("Monitored since", listing.monitored_since),
        ("WSDL error", listing.wsdl_error),
    )


def _operations(contract: Contract) -> Iterator[str]:
    for each in contract.service.operations:
        yield signature(each)
        if each.documentation:
            yield f"    {each.documentation}"
    if unknown := unknown_operations(contract.service):
        yield unknown


def _provenance(detail: ServiceDetail) -> Iterator[str]:
    for each in detail.sightings:
        yield f"{each.origin}: {each.source}" + _aside(f"run {each.run_id}" if each.run_id else "")
    for index, url in enumerate(detail.trail):
        yield f"{'->' if index else '  '} {url}"


def _copies(detail: ServiceDetail) -> Iterator[str]:
    yield from (f"{each.id}  {each.wsdl_url}" for each in detail.copies.items)
    if more := detail.copies.total - len(detail.copies.items):
        yield f"and {more:,} more"


def _versions(versions: list[Version]) -> Iterator[str]:
    for each in versions:
        span = f"{each.captured_at:%Y-%m-%d %H:%M} to {each.last_captured_at:%Y-%m-%d %H:%M}"
        yield f"{each.number}  {span}" + _aside(None if each.complete else "imports missing")
        yield from (f"    {change.severity:10}  {change.description}" for change in each.changes)


def _availability(detail: ServiceDetail) -> Iterator[str]:
    for each in detail.availability:
        last = "up" if each.last.up else "down" + _aside(each.last.reason)
        checks = f"{each.percent:g}% of {counted(each.checks, 'check')}"
        yield f"{each.target:8}  {each.url}  {checks}; {last} on {each.last.checked_at:%Y-%m-%d}"


def _tree(nodes: Sequence[Node], depth: int = 0) -> Iterator[str]:
    for node in nodes:
        count = f" [{node.cardinality}]" if node.cardinality not in ("", "1") else ""
        yield f"{'  ' * depth}{node.name}: {node.type}{count}{_aside(node.note)}"
        yield from _tree(node.children, depth + 1)
