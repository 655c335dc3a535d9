"""`/ws/crm/GetCustomer` is an endpoint, or an operation of `/ws/crm` that a GET would run.

Only the parent can tell, so it is asked for its WSDL first, in the child's name.
"""

from collections.abc import Iterator
from dataclasses import replace

from wsdlhunter.extract.discovery import fingerprints, kinds
from wsdlhunter.extract.discovery.fallbacks import tries_for
from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.items import ENDPOINT, Link, Outcome, Output, Task
from wsdlhunter.scope.addresses import classify
from wsdlhunter.wsdl.xml.sniff import root_element, sniff

_OWN = (kinds.ASKS, kinds.ELSE)


def after_parent(task: Task, body: bytes, status: int, on_site: bool) -> Iterator[Output]:
    parent, root = classify(task.url)[0], (root_element(body) or ("", ""))[1]
    context = {name: value for name, value in task.context.items() if name not in _OWN}
    is_proven = fingerprints.endpoint_name(Page(parent, body), root) is not None
    if is_proven or status == 405 or sniff(body) == "wsdl":
        link = Link(parent, ENDPOINT, task.priority, 0, context)
        link = link if on_site else tries_for(task, parent)
    elif kinds.START in context:
        link = Link(task.url, ENDPOINT, task.priority, 0, context)
    else:
        link = tries_for(task, task.url)
        if on_site:
            yield Link(parent, kinds.PROBE, task.priority, 0, kinds.context_from(task))
    yield Outcome("redirect", link.url)
    yield replace(link, redirect=True)
