"""Turn the addresses on a page into links for the frontier: which, as what, and how soon."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from cachetools import LRUCache

from wsdlhunter.extract.discovery import kinds, unread
from wsdlhunter.extract.discovery.aliases import aliases, shares_root
from wsdlhunter.extract.discovery.fallbacks import asking_parent
from wsdlhunter.extract.discovery.kinds import (
    GUESS,
    INDEX_PRIORITY,
    LEAD_PRIORITY,
    PAGE_PRIORITY,
    PROBE,
)
from wsdlhunter.extract.discovery.page import Anchor, Page, label_of, marks_of, place_on_page
from wsdlhunter.extract.discovery.targets import Target, Targets, starts_from_site
from wsdlhunter.extract.html import Element
from wsdlhunter.items import ENDPOINT, PAGE, WSDL, WSDL_PRIORITY, Cut, Gap, Link, Task
from wsdlhunter.scope import scores
from wsdlhunter.scope.addresses import (
    Role,
    asks_for_wsdl,
    is_internal,
    is_named_like_a_verb,
    is_reference,
    whole_of,
    with_query,
    wsdl_beside,
)
from wsdlhunter.scope.gaps import is_sibling
from wsdlhunter.scope.safety import Endpoints, acts_on_service, addresses_above, is_harmful
from wsdlhunter.scope.traps import Variants, family_of, has_token, is_dated
from wsdlhunter.urls import host_of, origin_of

# A list that never ends runs out of depth after all.
_TURNS_PER_HOP = 500
_DESCENDS = re.compile(r"(?:\./)?[^/.?#:][^/?#:]*/")
_DOWNLOAD = re.compile(r"[dD]ownload|[aA]ttach|[fF]ile|[dD]oc|[mM]edia|[aA]sset")
_MOST_ECHOES = 2
_MOST_NEAR = 1000
_MOST_SUBSTITUTES = 3


@dataclass(frozen=True, slots=True)
class CrawlState:
    """What a process knows beyond the page at hand. None of it is needed to resume."""

    targets: Targets
    endpoints: Endpoints
    variants: Variants
    is_seen: Callable[[str, Task, int], bool]
    has_credentials: Callable[[str], bool]
    near_start: Callable[[str, Task], set[str]] = lambda origin, task: set()
    # They answered as endpoints do, and their `?wsdl` is being tried.
    suspects: Endpoints = field(default_factory=Endpoints)
    # The first page that had each form, by start URL and site.
    forms: LRUCache[tuple[int, str, int], str] = field(default_factory=lambda: LRUCache(1000))


@dataclass(slots=True)
class Leads:
    """The links of one response."""

    state: CrawlState
    task: Task
    base: str
    generated: bool = False  # A SOAP stack wrote the page, with the host name that it knows.
    services: list[Target] = field(default_factory=list)  # Seen before or not.
    unfollowed: list[Anchor] = field(default_factory=list)  # Files in bulk, and other schemes.
    _links: dict[str, Link] = field(default_factory=dict)
    _descending: list[Link] = field(default_factory=list)
    _gaps: dict[str, Gap] = field(default_factory=dict)

    def add_anchors(self, anchors: Iterable[Anchor], only_services: bool = False) -> None:
        """This loop meets every link of every page, and nearly all of them have been seen."""
        task, find, is_seen = self.task, self.state.targets.finder(self.base), self.state.is_seen
        near_start = self.state.near_start(origin_of(self.base), task)
        for href, element in anchors:
            if href in near_start:
                continue
            if (target := find(href)) is None:
                if href[0] != "#":
                    self.unfollowed.append((href, element))
                continue
            if target.written != target.url:
                target = self._uncut(target, label_of(element))
            passed = len(task.passed_over)
            if not target.is_service and is_seen(target.url, task, 1):
                is_plain = target.written == target.url and starts_from_site(href)
                if is_plain and passed == len(task.passed_over) and len(near_start) < _MOST_NEAR:
                    near_start.add(href)
                continue
            if only_services and not target.is_service and target.score <= 0:
                continue
            if (link := self.add(target, element)) and _DESCENDS.match(href):
                self._descending.append(link)

    def add_declared(self, hrefs: Iterable[str]) -> None:
        """An endpoint's own help page may say that its WSDL is below it."""
        for target in filter(None, map(self.state.targets.finder(self.base), hrefs)):
            if asks_for_wsdl(target.written) and target.written != target.url:
                self.add(target.known_as(Role.WSDL))

    def add_mentions(self, addresses: Iterable[str], every_url: bool) -> None:
        find = self.state.targets.finder(self.base)
        for address in addresses:
            target = find(address)
            if target is None or target.url in self._links:
                continue
            if target.is_service or target.role in (Role.LIKELY, Role.INDEX) or every_url:
                self.add(target, sure=address.startswith(("http:", "https:", "/")))

    def add(self, target: Target, element: Element | None = None, sure: bool = True) -> Link | None:
        self._note_sibling(target)
        if target.url != target.written and is_named_like_a_verb(target.written):
            link: Link | None = self._verb(target.written.partition("?")[0])
        elif target.is_service:
            if self.state.has_credentials(target.url) and acts_on_service(target.url):
                return None
            self.services.append(target)
            if target.role == Role.ENDPOINT or asks_for_wsdl(target.url):
                self.state.endpoints.note(target.url)
            link = self._service(target, sure)
        else:
            link = self._page(target, element)
        if link is None or self.state.is_seen(link.url, self.task, link.hops):
            return None
        known = self._links.setdefault(link.url, link)
        if (link.priority, -link.hops) > (known.priority, -known.hops):
            self._links[link.url] = known = link
        return known

    def has_wsdl_link(self, target: Target) -> bool:
        return target.url in self._links and self._links[target.url].kind == WSDL

    def add_guess(self, wsdl: Target) -> None:
        """A WSDL that may not exist, and so does not make the page one that lists services."""
        self._note_sibling(wsdl)
        self._links.setdefault(wsdl.url, kinds.guess(self.task, wsdl.url))

    def drop(self, unwanted: Callable[[str], bool]) -> None:
        self._links = {url: link for url, link in self._links.items() if not unwanted(url)}

    def finish(self, page: Page | None = None) -> Iterator[Link | Cut | Gap]:
        """Best first, so that a cap on a page's links costs the least."""
        excludes = self.state.targets.scope.excludes
        yield from (gap for url, gap in self._gaps.items() if not excludes(url))
        yield from self._end_substitutes()
        if page:
            yield from self._end_echoes(page)
            yield from self._end_variants(page)
        for link in self._links.values() if self.services else ():
            link.beside_service = True
        self._put_parents_first()
        yield from sorted(self._links.values(), key=lambda link: -link.priority)

    def _put_parents_first(self) -> None:
        """Only the answer of `/calc` can tell that `/calc/add` must be left alone."""
        links = self._links
        for url in sorted(links, key=len, reverse=True):
            for each in addresses_above(url):
                if each in links:
                    links[each].priority = max(links[each].priority, links[url].priority + 1)

    def _uncut(self, target: Target, text: str) -> Target:
        """For a link that looks like a call, and so has been cut back to what it would call."""
        if scores.names_wsdl(text) and "wsdl" in target.written.lower():
            return target.known_as(Role.WSDL) if ".svc/" not in target.written.lower() else target
        if not target.is_service and self.state.targets.is_on_site(target, self.task):
            # Struts and its like name their pages by `?method=` too.
            detail = "a GET of it may run an operation"
            self._gaps[target.written] = Gap("limit", target.written, "operation", detail)
        return target

    def _verb(self, url: str) -> Link | None:
        if self.state.has_credentials(url) and is_harmful(url):
            return None
        return asking_parent(Link(url, GUESS, LEAD_PRIORITY, 0, kinds.context_from(self.task)))

    def _note_sibling(self, target: Target) -> None:
        if not self.state.targets.is_on_site(target, self.task) and self.is_sibling(target.url):
            self._gaps[target.url] = Gap("out-of-scope", target.url, "out-of-scope")

    def is_sibling(self, url: str) -> bool:
        task, scope = self.task, self.state.targets.scope
        return is_sibling(url, task.url, task.zone, scope.addresses_of(host_of(url)))

    def _is_back_end(self, url: str, is_service: bool) -> bool:
        """Might this be the page's own server, under the name that it knows itself by?"""
        if origin_of(url) == origin_of(self.base) or (self.generated and is_service):
            return True
        return is_internal(url) and (is_service or shares_root(url, self.task.url))

    def _service(self, target: Target, sure: bool) -> Link:
        task, url, more = self.task, target.url, dict[str, Any]()
        on_site = self.state.targets.is_on_site(target, task)
        # Pages that stand in for a WSDL can link to further ones without end.
        hops = int(
            task.kind in (WSDL, GUESS) or (task.kind, target.role) == (ENDPOINT, Role.ENDPOINT)
        )
        if target.role == Role.ENDPOINT:
            if on_site and sure:
                return Link(url, ENDPOINT, LEAD_PRIORITY, hops, kinds.context_from(task))
            if on_site:
                more[kinds.ELSE] = [url]
            url, sure = with_query(url), False
        elif whole := whole_of(url):
            url, more[kinds.ELSE] = whole, [url]
        if hops:
            more[kinds.SUBSTITUTES] = task.context.get(kinds.SUBSTITUTES, 0) + 1
        if not on_site and self._is_back_end(url, is_service=True):
            more[kinds.ELSE] = aliases(url, task.url)
        elif not on_site and target.role == Role.ENDPOINT:
            more[kinds.ELSE] = wsdl_beside(target.url)
        if self.generated:
            more[kinds.LISTED] = True
        kind, priority = (WSDL, WSDL_PRIORITY) if sure and not hops else (GUESS, LEAD_PRIORITY)
        return Link(url, kind, priority, hops, kinds.context_from(task, more))

    def _page(self, target: Target, element: Element | None) -> Link | None:
        task, url, text = self.task, target.url, label_of(element)
        likely = target.role == Role.LIKELY or scores.names_wsdl(text)
        if not self.state.targets.is_on_site(target, task):
            if self._is_back_end(url, is_service=False):
                return self._on_own_host(url, f"{text} {marks_of(element)}")
            wanted = likely or (target.role == Role.ZIP and "wsdl" in url.lower())
            return kinds.guess(task, url) if wanted and not is_reference(url) else None
        if self.state.has_credentials(url) and is_harmful(url, f"{text} {marks_of(element)}"):
            return None
        if likely:
            hops = int(kinds.LIKELY in task.context or task.kind != PAGE)
            return Link(url, PAGE, LEAD_PRIORITY, hops, kinds.context_from(task, {kinds.LIKELY: 1}))
        if target.role == Role.INDEX:
            return Link(url, PAGE, INDEX_PRIORITY, 1, kinds.context_from(task))
        hops, more = 1, None
        if element is not None and self._turns_page(url, text, element):
            hops, more = turn(task)
        elif _DOWNLOAD.search(url) and unread.may_list(text):
            more = {kinds.MAY_LIST: 1}
        # A lead's promise fades with each step from it, but not along its list.
        above = max(0, min(task.priority - PAGE_PRIORITY, scores.MOST))
        promise = min(scores.MOST, target.score + scores.score(text)) + above // (1 + hops)
        priority = min(INDEX_PRIORITY - 1, PAGE_PRIORITY + promise - min(99, task.depth + hops))
        context = kinds.context_from(task, more)
        return Link(url, PAGE, priority, hops, context, place=place_on_page(element))

    def _on_own_host(self, url: str, text: str) -> Link | None:
        task = self.task
        if self.state.has_credentials(task.url) and is_harmful(url, text):
            return None
        if not (others := aliases(url, task.url)):
            return None
        context = kinds.context_from(task, {kinds.ELSE: others[1:]} if others[1:] else None)
        return Link(others[0], PROBE, PAGE_PRIORITY, 1, context)

    def _turns_page(self, url: str, text: str, element: Element) -> bool:
        marks = f"{element.get('rel', '')} {element.get('class', '')}".lower().split()
        if "next" not in marks:
            if not scores.turns_page(text):
                return False
            # A number can be any item's name; a pager's links stay with the list.
            own = self.task.url.partition("?")[0].rstrip("/")
            stays = family_of(url) == family_of(self.task.url) or url.startswith(own + "/page")
            if not (stays or text[:4].lower() == "next"):
                return False
        return not is_dated(url)

    def _end_substitutes(self) -> Iterator[Cut]:
        if self.task.context.get(kinds.SUBSTITUTES, 0) >= _MOST_SUBSTITUTES:
            for link in list(self._links.values()):
                if link.kind != PAGE and link.hops:
                    del self._links[link.url]
                    yield Cut("WSDLHUNTER_MAX_REPEATS", link.url)

    def _end_echoes(self, page: Page) -> Iterator[Cut]:
        """A page that answers at every path makes new URLs of its relative links each time."""
        if not self._descending:
            return
        hrefs = (href for href, _ in page.anchors if _DESCENDS.match(href))
        named = {name for href in hrefs for name in _folders(quote(href, safe="/%?"))}
        own = _folders(self.base)[3:][-_MOST_ECHOES:]
        if len(own) == _MOST_ECHOES and named.issuperset(own):
            for link in self._descending:
                if self._links.pop(link.url, None):
                    yield Cut("WSDLHUNTER_MAX_REPEATS", link.url)

    def _end_variants(self, page: Page) -> Iterator[Cut]:
        if not self._links:
            return
        task, variants = self.task, self.state.variants
        family, dated = family_of(task.url), is_dated(task.url)
        loop = (family, family_of(task.via or task.url))

        def is_variant(link: Link) -> bool:
            if link.kind != PAGE:
                return False
            if is_dated(link.url):
                return dated
            varies = "?" in link.url or not link.hops or has_token(link.url)
            return varies and family_of(link.url) in loop

        more = [link for link in self._links.values() if is_variant(link)]
        if not more:
            return
        if len(more) < len(self._links) or variants.has_new_words(family, page.text):
            variants.renew(family)
            return
        for link in more:
            if not variants.spend(family):
                del self._links[link.url]
                yield Cut("WSDLHUNTER_MAX_VARIANTS", link.url)


def turn(task: Task) -> tuple[int, dict[str, Any]]:
    """The hops and the context of a link to a list's next page."""
    turns = task.context.get(kinds.TURNS, 0) + 1
    return int(turns % _TURNS_PER_HOP == 0), {kinds.TURNS: turns}


def _folders(address: str) -> list[str]:
    return address.partition("?")[0].split("/")[:-1]
