"""Follow what no link shows: a page's scripts, the data that they read, and what they draw."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from cachetools import LRUCache

from wsdlhunter.extract.discovery import data, kinds, scripts, shells
from wsdlhunter.extract.discovery.leads import CrawlState, Leads
from wsdlhunter.extract.discovery.mentions import is_made_up, mentions, written_out
from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.extract.discovery.targets import Target
from wsdlhunter.extract.discovery.writes import Writes
from wsdlhunter.extract.usages.addresses import is_named_like_soap
from wsdlhunter.items import PAGE, Gap, Link, Output, Task
from wsdlhunter.scope.addresses import Role, is_static, with_query
from wsdlhunter.scope.safety import is_harmful
from wsdlhunter.urls import origin_of, resolve, site_of

# Keys of a link's context.
SCRIPT = "script"  # It is a script file. The value is the base of the page that loads it.
FILLS = "fills"  # The script-built page that it was reached from.

_SCRIPT_FILE = re.compile(r"[^?]*\.m?js(?:\?|$)", re.I)
_MAY_REQUEST = re.compile(r"fetch|[aA]jax|axios|\.(?:get|post|put|delete|open|load|json|xml|htm)")
_ORIGIN = re.compile(r"https?://[^/?#\s]+")
_PAGE = re.compile(r"(?:\.s?html?|/)$")
_SENDS_SOAP = re.compile(r"soapaction|soap\+xml|soap/envelope|soap-envelope")
_VERBS = (
    "reset|restart|reboot|run|exec(?:ute)?|send|submit|cancel|clear|flush|approve|reject|create"
    "|update|save|toggle|trigger|deploy|enable|start|close|resend|retry|rebuild|reindex|truncate"
    "|wipe|invalidate|evict|sync|publish|confirm|pay|refund|transfer|lock|unlock|insert|add|set"
)
_ACTING_PATH = re.compile(rf"(?i:/(?:{_VERBS}))(?:[A-Z]\w*|\.\w+)?/?(?:\?|$)|=(?:{_VERBS})(?:&|$)")
_ACTING_NAME = re.compile(rf"\b(?:{_VERBS})(?:_?(?:url|uri|href|link))?\b", re.I)


@dataclass(slots=True)
class Rendering:
    """What Chromium made of a page."""

    views: list[Page] = field(default_factory=list)  # The page first, then its frames and routes.
    data: list[Page] = field(default_factory=list)  # The answers to its scripts' requests.
    refused: list[str] = field(default_factory=list)  # Why each request was.
    failure: str | None = None


class DynamicReader:
    def __init__(self, state: CrawlState) -> None:
        self._state = state
        self.writes = Writes()
        # An application answers at all of its paths with one page. The first stands for them.
        self._shells: LRUCache[tuple[str, ...], str] = LRUCache(1000)

    def read_script(self, task: Task, page: Page) -> Iterator[Output]:
        leads = Leads(self._state, task, task.context[SCRIPT])
        leads.add_mentions(mentions(page), every_url=False)
        fills = task.context.get(FILLS)
        yield from self._add_script(leads, page.source, page.url, fills)
        self._drop_written(leads, ())
        yield from _filled(leads, fills)
        yield from leads.finish()

    def add_data(self, leads: Leads, page: Page) -> bool:
        """False unless the page is JSON or XML."""
        if (named := data.addresses_in(page.source) if page.may_be_data else None) is None:
            return False
        self._add(leads, named, leads.task.context.get(FILLS))
        self._drop_written(leads, ())
        return True

    def add_page(self, leads: Leads, page: Page, rendering: Rendering | None) -> Iterator[Output]:
        """Call this once `leads` has the page's links and mentions."""
        yield from _filled(leads, leads.task.context.get(FILLS))
        if rendering:
            yield from self._add_rendering(leads, page, rendering)
        if not page.is_markup:
            return
        yield from self.writes.learn(page.base, shells.written_by_markup(page))
        named = [*shells.read_by_markup(page), *self._in_text(leads, page)]
        self._add(leads, ((each, "") for each in named), leads.task.context.get(FILLS))
        self._add_hosts(leads, (href for href, _ in leads.unfollowed))
        if "<form" in page.lower:
            self._add_hosts(leads, (form.get("action", "") for form in page.root.iter("form")))
        if "<script" not in page.lower:
            return
        files = [url for each in shells.script_files(page) if (url := resolve(page.base, each))]
        inline, fills = shells.inline_scripts(page), None
        if not (rendering or leads.services) and shells.is_script_built(page):
            key = (origin_of(page.url), *files, str(hash(tuple(inline))))
            yield Gap("script", fills := self._shells.setdefault(key, page.url), "script")
        for text in shells.inline_data(page):
            self._add(leads, data.addresses_in(text) or (), fills)
        for url in files:
            yield from self._script_link(leads, url, fills, hops=0)
        for script in filter(_MAY_REQUEST.search, inline):
            yield from self._add_script(leads, script, page.base, fills)
        self._drop_written(leads, (href for href, _ in page.anchors))
        yield from _filled(leads, fills)

    def _in_text(self, leads: Leads, page: Page) -> Iterator[str]:
        """Text may be all that tells of a host. On the page's own site it shows example calls."""
        for target in filter(None, map(self._state.targets.finder(page.base), written_out(page))):
            if target.is_service or not self._is_ours(leads, target):
                continue
            if _is_soap_path(target):
                self._ask_wsdl(leads, target)
            elif site_of(target.url) != site_of(page.url) or _PAGE.search(target.url):
                yield target.url

    def _add_named(self, leads: Leads, addresses: Iterable[str]) -> None:
        """A script's other addresses may be for any method, so none is requested as it is."""
        for target in filter(None, map(self._state.targets.finder(leads.base), addresses)):
            if _is_soap_path(target) and self._is_ours(leads, target):
                if not _acts(target, "") and target.url not in self.writes:
                    self._ask_wsdl(leads, target)
            else:
                self._add_hosts(leads, [target.url])

    def _ask_wsdl(self, leads: Leads, endpoint: Target) -> None:
        if wsdl := self._state.targets.finder(leads.base)(with_query(endpoint.url)):
            leads.add_guess(wsdl)

    def _add_hosts(self, leads: Leads, addresses: Iterable[str]) -> None:
        """Where an address is not to be requested, the front page of its site still may be."""
        for origin in {found[0] for each in addresses if (found := _ORIGIN.match(each))}:
            front = self._state.targets.finder(leads.base)(origin + "/")
            is_other = front and site_of(front.url) != site_of(leads.task.url)
            if front and is_other and self._is_ours(leads, front):
                leads.add(front)

    def _is_ours(self, leads: Leads, target: Target) -> bool:
        return self._state.targets.is_on_site(target, leads.task) or leads.is_sibling(target.url)

    def _add_rendering(self, leads: Leads, page: Page, rendering: Rendering) -> Iterator[Output]:
        has_services = bool(leads.services)
        for each in (*rendering.views[1:], *rendering.data):
            more = Leads(self._state, leads.task, each.base)
            more.add_mentions(mentions(each), every_url=False)
            if not self.add_data(more, each):
                more.add_anchors(each.anchors)
            has_services |= bool(more.services)
            yield from more.finish()
        is_empty = rendering.refused and not has_services and shells.is_script_built(page)
        if rendering.failure or is_empty:
            yield Gap("script", page.url, "script", rendering.failure or rendering.refused[0])

    def _add_script(
        self, leads: Leads, script: str, url: str, fills: str | None
    ) -> Iterator[Link | Gap]:
        found = scripts.addresses_in(script)
        yield from self.writes.learn(leads.base, found.written)
        self._add_named(leads, (each for each in found.named if not is_made_up(each)))
        if found.written and _SENDS_SOAP.search(script.lower()):
            yield from self._soap_calls(leads, found.written)
        for address in dict.fromkeys(found.read):
            if _SCRIPT_FILE.match(address):  # A module's path starts from the script's own.
                module = resolve(url if address.startswith(".") else leads.base, address)
                yield from self._script_link(leads, module, fills, hops=1)
        self._add(leads, ((address, "") for address in found.read), fills)

    def _soap_calls(self, leads: Leads, written: list[str]) -> Iterator[Gap]:
        find = self._state.targets.finder(leads.base)
        for target in (find(each) for each in written if scripts.UNKNOWN not in each):
            if target and not target.is_service:
                yield Gap("no-metadata", target.url, "no-wsdl", "a script may post SOAP to it")

    def _script_link(
        self, leads: Leads, url: str | None, fills: str | None, hops: int
    ) -> Iterator[Link]:
        task = leads.task
        if not (url and self._state.targets.holds(url, task)) or shells.is_library(url):
            return
        if not _SCRIPT_FILE.match(url) and not self._is_harmless(leads, url):
            return
        context = kinds.context_from(task, {SCRIPT: leads.base} | ({FILLS: fills} if fills else {}))
        priority = kinds.INDEX_PRIORITY if fills else kinds.SCRIPT_PRIORITY
        # For a script-built page it is read again, though an ordinary page has led to it before.
        identity = f"{url} for {fills}" if fills else None
        yield Link(url, kinds.PROBE, priority, hops, context, identity)

    def _is_harmless(self, leads: Leads, url: str) -> bool:
        target = self._state.targets.finder(leads.base)(url)
        return target is not None and target.url == url and not _acts(target, "")

    def _add(self, leads: Leads, named: Iterable[data.Named], fills: str | None) -> None:
        find = self._state.targets.finder(leads.base)
        for address, name in named:
            if (target := find(address)) is None or _acts(target, name):
                continue
            if (link := leads.add(target)) and link.kind == PAGE:
                link.context = {**(link.context or {}), kinds.UNLINKED: 1}
                link.context |= {FILLS: fills} if fills else {}

    def _drop_written(self, leads: Leads, linked: Iterable[str]) -> None:
        """Of an endpoint that a script posts to, only the WSDL is asked for."""
        if not self.writes:
            return
        find = self._state.targets.finder(leads.base)
        kept = {target.url for target in map(find, linked) if target}
        for each in list(leads.services):
            is_posted_to = each.role == Role.ENDPOINT and each.url in self.writes
            if is_posted_to and (wsdl := find(with_query(each.url))):
                leads.add(wsdl)
        kept |= {each.url for each in leads.services if each.role == Role.WSDL}
        leads.drop(lambda url: url not in kept and url in self.writes)


def _filled(leads: Leads, page: str | None) -> Iterator[Gap]:
    if page and leads.services:
        yield Gap("script", page, "script", closed=True)


def _is_soap_path(target: Target) -> bool:
    is_plain = target.role == Role.PAGE and "?" not in target.url
    return is_plain and is_named_like_soap(target.url)


def _acts(target: Target, name: str) -> bool:
    """No person chose to link it, so its name alone is reason enough to leave it."""
    if target.is_service or is_static(target.url):
        return False
    acts = _ACTING_PATH.search(target.url) or _ACTING_NAME.search(name)
    return bool(acts) or is_harmful(target.url, name)
