"""The last word on a link, wherever it came from. Each verdict is the name of its rule."""

from wsdlhunter.extract.discovery import kinds
from wsdlhunter.extract.discovery.aliases import leaf_of
from wsdlhunter.extract.discovery.dynamic import SCRIPT
from wsdlhunter.extract.discovery.kinds import GUESS
from wsdlhunter.extract.discovery.leads import CrawlState
from wsdlhunter.items import PAGE, WSDL, Link, Task
from wsdlhunter.scope.addresses import Role, classify, is_named_like_a_verb, is_static
from wsdlhunter.scope.safety import Endpoints, is_harmful


def rule_against(link: Link, task: Task, state: CrawlState) -> str | None:
    if state.targets.scope.excludes(link.url):
        return "excluded"
    seeks_wsdl = link.kind in (WSDL, GUESS)
    if link.redirect:
        url, role = classify(link.url)
        # An endpoint that is named like a verb may move, as to https.
        stays = is_named_like_a_verb(link.url) and leaf_of(link.url) == leaf_of(task.url)
        if url != link.url and not (stays and task.kind != PAGE):
            return "operation"
        if role == Role.BULK and not (seeks_wsdl or SCRIPT in task.context):
            return "bulk"
        if role != Role.WSDL and state.has_credentials(url) and is_harmful(url.partition("?")[0]):
            return "harmful"
        if kinds.START in task.context:
            return None
        seeks_wsdl |= role in (Role.WSDL, Role.LIKELY) or kinds.LIKELY in task.context
    if not (seeks_wsdl or state.targets.holds(link.url, task)):
        return "off-site"
    return "operation" if is_call(link.url, link.kind, state.endpoints) else None


def against_page_request(url: str, task: Task, is_frame: bool, state: CrawlState) -> str | None:
    """Why a rendered page may not have this. Its scripts and data may come from other sites."""
    if state.targets.scope.excludes(url):
        return "it is excluded"
    if is_frame and not state.targets.holds(url, task):
        return "it is outside the scope"
    if classify(url)[0] != url or is_call(url, PAGE, state.endpoints):
        return "a GET of it may run an operation"
    is_file = is_static(url) or classify(url)[1] != Role.PAGE
    return "a GET of it may do harm" if is_harmful(url) and not is_file else None


def is_call(url: str, kind: str, endpoints: Endpoints) -> bool:
    """Is it below an endpoint, with nothing to say that it is a description?"""
    if kind != PAGE or not endpoints.is_call(url):
        return False
    return classify(url)[1] == Role.PAGE
