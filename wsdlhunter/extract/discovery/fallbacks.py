"""What to try next when a URL gives no WSDL, and whether that is worth calling an error."""

from collections.abc import Iterator
from dataclasses import replace

from wsdlhunter.extract.discovery import kinds
from wsdlhunter.extract.discovery.kinds import GUESS, PROBE
from wsdlhunter.items import ENDPOINT, WSDL, Link, Outcome, Output, Task
from wsdlhunter.scope.addresses import asks_for_wsdl, endpoint_of, with_query

# No other address on the host would fare better.
UNANSWERED = ("dns", "refused", "timeout", "tls", "guard", "fence", "proxy", "retry-after")
_HOLDS_FOR_HTTP_TOO = ("dns", "robots", "http-401", "login")


def tries_for(task: Task, endpoint: str, *others: str, sure: bool = True) -> Link:
    """Lower case comes first: every stack that was tried takes it, and NuSOAP nothing else."""
    words = ["WSDL"] if sure else []
    if endpoint.lower().endswith(".svc"):
        words.append("singleWsdl")
    spellings = [with_query(endpoint, word) for word in words]
    return kinds.guess(task, with_query(endpoint), *spellings, *others)


def setback(task: Task, outcome: Outcome, on_site: bool) -> Iterator[Output]:
    others: list[str] = task.context.get(kinds.ELSE, [])
    if kinds.START in task.context and others:
        if outcome.failed and outcome.reason not in _HOLDS_FOR_HTTP_TOO:
            # Recorded as a redirect, so that the start URL is judged by how http fares.
            yield Link(others[0], task.kind, task.priority, 0, {kinds.START: True}, redirect=True)
            outcome = _mild(outcome)
    elif others:
        yield kinds.guess(task, *others)
        outcome = _mild(outcome)
    elif task.kind == WSDL and asks_for_wsdl(task.url) and outcome.reason not in UNANSWERED:
        endpoint = endpoint_of(task.url)
        if with_query(endpoint) != task.url:
            yield kinds.guess(task, with_query(endpoint))
        if on_site and kinds.LISTED in task.context:
            yield Link(endpoint, ENDPOINT, kinds.LEAD_PRIORITY, 0, kinds.context_from(task))
    yield _mild(outcome) if task.kind in (GUESS, PROBE) else outcome


def _mild(outcome: Outcome) -> Outcome:
    return replace(outcome, failed=False, transient=False)
