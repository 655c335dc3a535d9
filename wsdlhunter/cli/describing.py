"""What `inspect` prints of a WSDL, for people and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rich.text import Text

from wsdlhunter.cli import output
from wsdlhunter.cli.sources import Source, describe_missing
from wsdlhunter.text import counted
from wsdlhunter.wsdl.model import BoundOperation, Message, Operation, Service, protocol_label
from wsdlhunter.wsdl.outline import Node, outline, signature, unknown_operations

_MAX_PROSE = 400


def record(source: Source, fields: bool) -> dict[str, Any]:
    description = source.description
    return {
        "wsdl_version": description.wsdl_version,
        "target_namespace": description.target_namespace,
        "documentation": description.documentation,
        "stack": description.stack,
        "complete": description.complete,
        "services": [
            {
                "name": service.name,
                "documentation": service.documentation,
                "security": service.security,
                "operations": [operation.name for operation in service.operations],
                "operations_known": service.known,
            }
            for service in description.services
        ],
        "endpoints": [
            {"service": service.name, "name": endpoint.name, "address": endpoint.address}
            | {"protocol": endpoint.protocol, "flag": endpoint.flag}
            for service in description.services
            for endpoint in service.endpoints
        ],
        "operations": [_operation_record(each, fields) for each in description.operations],
        "documents": [
            {"location": each.url, "kind": each.kind, "size": each.size, "sha256": each.sha256}
            for each in source.closure.documents[1:]
        ],
        "missing": [asdict(missing) for missing in description.missing],
        "problems": description.problems,
    }


def _operation_record(operation: Operation, fields: bool) -> dict[str, Any]:
    found: dict[str, Any] = {
        "name": operation.name,
        "signature": signature(operation),
        "documentation": operation.documentation,
        "pattern": operation.pattern,
        "faults": [fault.name for fault in operation.faults],
        "bindings": [
            {"name": bound.binding.local, "protocol": bound.protocol, "style": bound.style}
            | {"use": _use(bound), "action": bound.action, "location": bound.location}
            for bound in operation.bindings
        ],
    }
    if fields:
        found["fields"] = {
            title: [asdict(node) for node in outline(message)]
            for title, message in _messages(operation)
        }
    return found


def show(label: str, source: Source, fields: bool) -> None:
    description, imports = source.description, len(source.closure.documents) - 1
    facts = [f"WSDL {description.wsdl_version}", description.stack, description.target_namespace]
    facts += [counted(imports, "import")] if imports else []
    lines = [output.plain(label, "bold"), output.plain(", ".join(filter(None, facts)))]
    for service in description.offers:
        lines += _service(service, service.documentation or description.documentation, fields)
    offered = {each.name for service in description.offers for each in service.operations}
    if others := [each for each in description.operations if each.name not in offered]:
        lines += [Text(), Text("Operations that no service offers", "bold")]
        lines += (line for each in others for line in _operation(each, fields))
    if description.problems:
        lines += [Text(), Text("Problems", "bold yellow")]
        lines += (output.plain(f"  {problem}") for problem in description.problems)
    if description.missing:
        missing = f"Incomplete: it lacks {describe_missing(source.closure)}"
        lines += [Text(), output.plain(missing, "yellow")]
    output.console().print(Text("\n").join(lines), soft_wrap=True)


def _service(service: Service, documentation: str, fields: bool) -> Iterator[Text]:
    yield Text()
    yield output.plain(f"{service.kind.title()} {service.name}", "bold")
    if documentation:
        yield _prose(documentation, "  ")
    for endpoint in service.endpoints:
        line = (
            f"  {endpoint.name}: {protocol_label(endpoint.protocol)} at {endpoint.address or '?'}"
        )
        yield output.plain(line) + Text(f" ({endpoint.flag})" if endpoint.flag else "", "yellow")
    if service.security:
        yield output.plain(f"  Security: {', '.join(service.security)}")
    bindings = (bound for each in service.operations for bound in each.bindings if bound.style)
    styles = sorted({f"{bound.style}/{_use(bound)}" for bound in bindings})
    yield Text()
    count = counted(len(service.operations), "operation")
    if service.operations or service.known:
        yield output.plain(f"  {count}{', ' if styles else ''}{' and '.join(styles)}")
    for operation in service.operations:
        yield from _operation(operation, fields)
    if unknown := unknown_operations(service):
        yield output.plain(f"  {unknown}", "yellow")


def _operation(operation: Operation, fields: bool) -> Iterator[Text]:
    notes = [] if operation.pattern == "request-response" else [str(operation.pattern)]
    for noun, names in (
        ("headers", _headers(operation, "input").parts),
        ("faults", [fault.name for fault in operation.faults]),
    ):
        notes += [f"{noun}: {', '.join(names)}"] if names else []
    remarks = output.plain(f"  [{'; '.join(notes)}]" if notes else "", "dim")
    yield output.plain(f"  {signature(operation)}") + remarks
    if operation.documentation:
        yield _prose(operation.documentation, "      ")
    if fields:
        for action in dict.fromkeys(bound.action for bound in operation.bindings if bound.action):
            yield output.plain(f"      SOAP action: {action}")
        for title, message in _messages(operation):
            yield output.plain(f"      {title}:")
            yield from _tree(outline(message), "        ")


def _tree(nodes: list[Node], indent: str) -> Iterator[Text]:
    for node in nodes:
        cardinality = "" if node.cardinality in ("", "1") else f" [{node.cardinality}]"
        line = output.plain(
            f"{indent}{node.name}{': ' if node.type else ''}{node.type}{cardinality}"
        )
        yield line + output.plain(f"  ({node.note})" if node.note else "", "dim")
        yield from _tree(node.children, indent + "  ")


def _messages(operation: Operation) -> Iterator[tuple[str, Message]]:
    for title, side in (("request", "input"), ("response", "output")):
        if (headers := _headers(operation, side)).fields:
            yield f"{title} headers", headers
        if message := getattr(operation, side):
            yield title, message
    yield from ((f"fault {fault.name}", fault) for fault in operation.faults)


def _headers(operation: Operation, side: str) -> Message:
    payloads = filter(None, (getattr(bound, side) for bound in operation.bindings))
    headers = {field.name: field for payload in payloads for field in payload.headers}
    return Message("", tuple(headers), tuple(headers.values()))


def _use(bound: BoundOperation) -> str:
    payload = bound.input or bound.output
    return payload.use if payload else ""


def _prose(text: str, indent: str) -> Text:
    return output.plain(indent + text[:_MAX_PROSE] + "..." * (len(text) > _MAX_PROSE), "dim")
