"""What to try next when a URL gives no WSDL, and whether that is worth calling an error."""

from collections.abc import Iterator
from dataclasses import replace

from wsdlhunter.extract.discovery import kinds
from wsdlhunter.extract.discovery.aliases import aliases
from wsdlhunter.extract.discovery.kinds import GUESS, PROBE
from wsdlhunter.items import ENDPOINT, PAGE, WSDL, Link, Outcome, Output, Task
from wsdlhunter.scope.addresses import (
    asks_for_wsdl,
    classify,
    endpoint_of,
    is_internal,
    with_query,
    wsdl_beside,
)
from wsdlhunter.scope.scores import score
from wsdlhunter.urls import origin_of, text_key

# No other address on the host would fare better.
UNANSWERED = ("dns", "refused", "timeout", "tls", "guard", "fence", "proxy", "retry-after")
# Something is there, and it may show itself to be an endpoint.
_THERE = ("http-400", "http-405", "http-500")
_HOLDS_FOR_HTTP_TOO = ("dns", "robots", "http-401", "login")


def tries_for(task: Task, endpoint: str, *others: str, sure: bool = True) -> Link:
    """Lower case comes first: every stack that was tried takes it, and NuSOAP nothing else."""
    words = ["WSDL"] if sure else []
    if endpoint.lower().endswith(".svc"):
        words.append("singleWsdl")
    spellings = [with_query(endpoint, word) for word in words]
    return kinds.guess(task, with_query(endpoint), *spellings, *others, *wsdl_beside(endpoint))


def setback(task: Task, outcome: Outcome, on_site: bool) -> Iterator[Output]:
    others: list[str] = task.context.get(kinds.ELSE, [])
    if kinds.START in task.context and others:
        if outcome.failed and _may_fare_better(task.url, outcome.reason):
            # Recorded as a redirect, so that the start URL is judged by how http fares.
            link = Link(others[0], task.kind, task.priority, 0, {kinds.START: True}, redirect=True)
            yield asking_parent(link) if kinds.ASKS in task.context else link
            outcome = _mild(outcome)
    elif others:
        yield kinds.guess(task, *others)
        outcome = _mild(outcome)
    else:
        yield from _elsewhere(task, outcome)
        if task.kind == WSDL and asks_for_wsdl(task.url) and outcome.reason not in UNANSWERED:
            endpoint = endpoint_of(task.url)
            spellings = (with_query(endpoint), *wsdl_beside(endpoint))
            if untried := [each for each in spellings if each != task.url]:
                yield kinds.guess(task, *untried)
            # It may be there with its metadata off. Unless a list names it, that is a guess.
            is_listed = kinds.LISTED in task.context
            if on_site and (is_listed or classify(endpoint)[0] == endpoint):
                kind = ENDPOINT if is_listed or outcome.reason in _THERE else PROBE
                yield Link(endpoint, kind, kinds.LEAD_PRIORITY, 0, kinds.context_from(task))
    yield _mild(outcome) if task.kind in (GUESS, PROBE) else outcome


def _may_fare_better(url: str, reason: str | None) -> bool:
    """By the other scheme. A port that has answered 404 speaks this one."""
    has_port = origin_of(url).rpartition(":")[2].isdecimal()
    return reason not in _HOLDS_FOR_HTTP_TOO and not (has_port and reason == "http-404")


def asking_parent(link: Link) -> Link:
    """For an address that is named like a verb. See verbs.py."""
    identity = f"parent of {link.url}"
    context = {**(link.context or {}), kinds.ASKS: with_query(classify(link.url)[0])}
    return replace(link, context=context, identity=identity, key=text_key(identity))


def _elsewhere(task: Task, outcome: Outcome) -> Iterator[Link]:
    """A dead link may lack the context root of the page that has it, or name its back end."""
    if task.via is None or "redirects" in task.context:
        return
    if origin_of(task.url) == origin_of(task.via):
        is_wrong = outcome.reason == "http-404"
    else:
        is_wrong = outcome.failed and (kinds.LISTED in task.context or is_internal(task.url))
    url = with_query(task.url) if task.kind == ENDPOINT else task.url
    others = aliases(url, task.via) if is_wrong else []
    if others and task.kind in (WSDL, ENDPOINT):
        yield kinds.guess(task, *others)
    elif task.kind == PAGE and score(url.removeprefix(origin_of(url))) > 0:
        yield from (
            Link(each, PROBE, task.priority, 1, kinds.context_from(task)) for each in others
        )


def _mild(outcome: Outcome) -> Outcome:
    return replace(outcome, failed=False, transient=False)
