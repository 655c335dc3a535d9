"""When to ask an endpoint for WS-MetadataExchange: once every GET has failed to give its WSDL."""

import re
from collections.abc import Iterator
from html import unescape

from wsdlhunter.extract.discovery import kinds
from wsdlhunter.items import ENDPOINT, MEX, WSDL, Capture, Gap, Link, Outcome, Output, Task
from wsdlhunter.scope.addresses import (
    asks_for_wsdl,
    endpoint_of,
    has_endpoint_suffix,
    with_query,
    wsdl_beside,
)
from wsdlhunter.scope.gaps import NO_ANSWER, NOT_ALLOWED
from wsdlhunter.urls import resolve

_OWED = "mex_for"  # In the context of a guess: the endpoint to ask if the last of them fails.
_LOCATION = re.compile(r"<(?:\w+:)?Location\b[^<>]*>\s*([^<\s]+)")
_SHUT_OUT = (*NO_ANSWER, *NOT_ALLOWED, "http-401", "login")  # `/mex` would fare no better.
_OTHER_VERSION = (400, 415, 500)


def with_last_try(task: Task, outputs: list[Output]) -> list[Output]:
    endpoint = task.context.get(_OWED) or _endpoint(task, outputs)
    if not endpoint or MEX in task.context or any(map(_settles, outputs)):
        return outputs
    tries = (*task.context.get(kinds.ELSE, ()), with_query(endpoint), *wsdl_beside(endpoint))
    if more := [o for o in outputs if isinstance(o, Link) and (o.redirect or o.url in tries)]:
        for link in more:
            link.context = {**(link.context or {}), _OWED: endpoint}
        return outputs
    address, context = endpoint.rstrip("/") + "/mex", kinds.context_from(task, {MEX: "1.2"})
    return [*outputs, Link(address, kinds.GUESS, kinds.LEAD_PRIORITY, 0, context)]


def after_refusal(task: Task, status: int, text: str) -> Iterator[Output]:
    """The answer held no WSDL. The endpoint stays a gap, so this is no error of its own."""
    if status in _OTHER_VERSION and task.context[MEX] == "1.2":
        context = {**task.context, MEX: "1.1"}
        yield Link(task.url, task.kind, task.priority, 0, context, f"SOAP 1.1 {task.url}")
    for location in _LOCATION.findall(text) if "MetadataSection" in text else ():
        if url := resolve(task.url, unescape(location)):
            yield kinds.guess(task, url)
    yield Outcome("not-wsdl" if status < 300 else f"http-{status}", "it gave no metadata")


def _settles(output: Output) -> bool:
    if isinstance(output, Capture):
        return output.kind == "wsdl"
    return isinstance(output, Outcome) and output.reason in _SHUT_OUT


def _endpoint(task: Task, outputs: list[Output]) -> str | None:
    """Only where SOAP is certain: another program may act on a POST to any path below its own."""
    if task.kind not in (WSDL, kinds.GUESS) or not asks_for_wsdl(task.url):
        return None
    endpoint = endpoint_of(task.url)
    is_proven = with_query(endpoint, "WSDL") in task.context.get(kinds.ELSE, ())
    is_proven |= any(isinstance(each, Gap) and each.reason == ENDPOINT for each in outputs)
    is_sure = task.kind == WSDL or is_proven or has_endpoint_suffix(endpoint)
    return endpoint.partition("?")[0] if is_sure else None
