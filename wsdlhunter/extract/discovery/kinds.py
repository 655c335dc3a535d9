"""The kinds of link that discovery adds to the chain's own, and what their context may hold."""

from typing import Any

from wsdlhunter.items import WSDL_PRIORITY, Link, Task
from wsdlhunter.urls import site_of

GUESS = "guess"  # Where a WSDL may be. It is no error if none is.
PROBE = "probe"  # Where a sitemap or a list of services may be. Likewise.

LEAD_PRIORITY = WSDL_PRIORITY - 50
INDEX_PRIORITY = WSDL_PRIORITY - 100
SCRIPT_PRIORITY = 450  # Before what scripts name, so that their writes are known by then.
PAGE_PRIORITY = 300

# Keys of a context. It is stored with the URL, so it survives a resume and reaches any worker.
START = "start"  # A start URL, or where one redirects.
HOME = "home"  # The site that the start URL moved to.
GENERAL = "general"  # In a crawl that has a profile too, this URL is the general reader's.
ELSE = "else"  # URLs to try in turn if this one gives nothing.
LIKELY = "likely"  # Its URL or text says WSDL.
LISTED = "listed"  # A list of services names it.
UNLINKED = "unlinked"  # Only a script, data or plain text names it.
MAY_LIST = "may_list"  # The link's text speaks of services, which matters if it is a download.
LISTS_ONLY = "lists_only"  # A SOAP server may answer at any path, so a fault here proves nothing.
ASKS = "asks"  # The address that is requested in place of its own: see verbs.py.
TURNS = "turns"  # Next-page links followed to get here.
SUBSTITUTES = "stand_ins"  # Pages in a row that came in place of a WSDL and linked to another.


def context_from(task: Task, more: dict[str, Any] | None = None) -> dict[str, Any] | None:
    return {HOME: task.context[HOME], **(more or {})} if HOME in task.context else more or None


def general(url: str, depth: int) -> dict[str, Any]:
    """The context of a page that a profile gives up, wherever the start URL has led it."""
    return {GENERAL: 1, HOME: site_of(url)} | ({} if depth else {START: True})


def guess(task: Task, url: str, *others: str) -> Link:
    context = context_from(task, {ELSE: list(others)} if others else None)
    return Link(url, GUESS, LEAD_PRIORITY, 0, context)
