"""From an answer that is not a WSDL to what it leads to, and what to record of it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from wsdlhunter.compression import inflate, is_gzip
from wsdlhunter.extract.discovery import fingerprints, indexes, kinds, placeholders, unread
from wsdlhunter.extract.discovery.aliases import leaf_of
from wsdlhunter.extract.discovery.dynamic import SCRIPT, DynamicReader, Rendering
from wsdlhunter.extract.discovery.fallbacks import setback, tries_for
from wsdlhunter.extract.discovery.kinds import GUESS, PROBE
from wsdlhunter.extract.discovery.leads import CrawlState, Leads
from wsdlhunter.extract.discovery.mentions import mentions
from wsdlhunter.extract.discovery.page import Page, PageKeeper
from wsdlhunter.extract.usages.addresses import is_named_like_soap
from wsdlhunter.items import ENDPOINT, PAGE, WSDL, Gap, Link, Outcome, Output, Task, ZipFile
from wsdlhunter.scope.addresses import (
    Role,
    asks_for_wsdl,
    classify,
    endpoint_of,
    is_static,
    place_of,
)
from wsdlhunter.scope.bulk import is_zip
from wsdlhunter.scope.gaps import NOT_THERE, TELLING
from wsdlhunter.scope.safety import is_harmful
from wsdlhunter.urls import origin_of
from wsdlhunter.wsdl.xml.sniff import root_element

# How servers turn down a GET where they expect a SOAP message.
_WANTS_POST = (400, 405, 406, 411, 415, 500, 501)
_SERVICE_PATH = re.compile(r"soap|\bws\b|service|\.(?:dll|exe)$", re.I)
_NEXT_PAGE = re.compile(r"""<([^<>]+)>[^,<]*rel=["']?next""")
_NOT_WSDL = Outcome("not-wsdl", "the answer is not a WSDL", failed=True)


@dataclass(frozen=True, slots=True)
class Answer:
    body: bytes
    status: int = 200
    content_type: str = ""
    refresh: str = ""
    failure: Outcome | None = None  # What the status alone would make of it.
    rendering: Rendering | None = None
    link: str = ""  # The header, in which an API names a list's next page.


@dataclass(frozen=True, slots=True)
class Explorer:
    state: CrawlState
    keeper: PageKeeper
    read_listings: Callable[[Page, Leads], Iterator[Output]]  # It also finishes the leads.
    dynamic: DynamicReader

    def explore(self, task: Task, answer: Answer) -> Iterator[Output]:
        if is_zip(answer.body) and not answer.failure:
            yield from (Outcome("zip"), ZipFile(answer.body))
            return
        if is_gzip(answer.body):
            answer = replace(answer, body=inflate(answer.body, indexes.SITEMAP_BYTES) or b"?")
        root = (root_element(answer.body) or ("", ""))[1]
        if not self.state.targets.holds(task.url, task):
            page = Page(task.url, answer.body, answer.content_type)
            if fingerprints.endpoint_name(page, root) is not None:
                yield Gap("no-metadata", endpoint_of(task.url), ENDPOINT)
            yield from setback(task, self._verdict(task, answer, page) or _NOT_WSDL, on_site=False)
        elif SCRIPT in task.context:
            script = Page(task.url, answer.body, answer.content_type)
            if answer.failure:
                yield from setback(task, answer.failure, on_site=True)
            else:
                yield from self.dynamic.read_script(task, script)
        elif indexes.is_index(root):
            yield from self._index(task, answer, root)
        else:
            page = Page(task.url, answer.body, answer.content_type, answer.refresh)
            page = answer.rendering.views[0] if answer.rendering else page
            lists_only = kinds.LISTS_ONLY in task.context
            name = None if lists_only else fingerprints.endpoint_name(page, root)
            if name is None:
                yield from self._page(task, answer, page)
            else:
                yield from self._endpoint(task, page, name)
            made_up = task.kind in (GUESS, PROBE) and classify(task.url)[1] in (
                Role.WSDL,
                Role.INDEX,
            )
            if not (answer.failure or made_up) and (kept := self.keeper.keep(page)):
                yield kept

    def _index(self, task: Task, answer: Answer, root: str) -> Iterator[Output]:
        is_sitemap = root.lower() in ("urlset", "sitemapindex")
        leads = Leads(self.state, task, task.url, generated=not is_sitemap)
        find = self.state.targets.finder(task.url)
        for entry in indexes.entries(answer.body, answer.content_type):
            if target := find(entry.address.strip()):
                leads.add(target.known_as(entry.role) if entry.role else target)
        yield Outcome("sitemap" if is_sitemap else "service-list")
        # Sharing a sitemap with a WSDL says nothing about a page.
        leads.services.clear()
        yield from leads.finish()

    def _endpoint(self, task: Task, page: Page, name: str) -> Iterator[Output]:
        """A fault or a help page. Its own links are to operations, but for those to its WSDL."""
        self.state.endpoints.note(task.url)
        endpoint = endpoint_of(task.url)
        if endpoint != task.url:
            yield Link(endpoint, ENDPOINT, kinds.LEAD_PRIORITY, 0, kinds.context_from(task))
            yield from setback(task, replace(_NOT_WSDL, failed=False), on_site=True)
            return
        leads = Leads(self.state, task, page.base, generated=True)
        leads.add_declared(href for href, _ in page.anchors)
        leads.add_anchors(page.anchors, only_services=True)
        leads.add_mentions(mentions(page), every_url=False)
        named = [each.url for each in leads.services if each.role == Role.WSDL]
        # Behind a proxy the page gives its own WSDL under the back end's address.
        own = [url for url in named if asks_for_wsdl(url) and leaf_of(url) == leaf_of(endpoint)]
        aliases = [url for url in own if place_of(url) != place_of(endpoint)]
        leads.drop(lambda url: url in aliases or url == endpoint or url.lower().endswith("?disco"))
        yield from leads.finish()
        if aliases or not named:
            yield tries_for(task, endpoint, *aliases)
        yield Outcome(ENDPOINT, name or None) if own or not named else Outcome("help-page")

    def _page(self, task: Task, answer: Answer, page: Page) -> Iterator[Output]:
        is_list = fingerprints.is_service_list(page)
        verdict = self._verdict(task, answer, page)
        is_start, is_wall = kinds.START in task.context, verdict and verdict.reason == "login"
        if is_start and verdict and not self.state.targets.scope.holds(task.url):
            # A sign-on or parking service is not the site that the user meant.
            yield from setback(task, verdict, on_site=False)
            return
        if is_start and not is_wall and (moved := self._moved_to(task, page)):
            yield Outcome("redirect", moved)
            yield Link(moved, PAGE, task.priority, 1, {kinds.START: True}, redirect=True)
        leads = Leads(self.state, task, page.base, generated=is_list)
        # Error pages repeat the site's menu under addresses that do not exist.
        leads.add_anchors(page.anchors, 400 <= answer.status < 500 and not (is_start or is_list))
        leads.add_mentions(mentions(page), every_url=False)
        is_data = not answer.failure and self.dynamic.add_data(leads, page)
        if is_data and (turn := _NEXT_PAGE.search(answer.link)):
            leads.add_anchors([(turn[1], None)])
        if is_list or not (page.is_markup or is_data):
            leads.add_mentions(mentions(page, every_url=True), every_url=True)
        if task.kind in (PAGE, PROBE) and not verdict:
            yield from self.dynamic.add_page(leads, page, answer.rendering)
        if task.kind == PAGE and not (verdict or is_list):
            yield from self._gaps(task, page, leads)
        # What answers at a service's own address does not list it.
        is_page = task.kind in (PAGE, PROBE) and (is_list or not answer.failure)
        yield from self.read_listings(page, leads) if is_page else leads.finish(page)

        is_mute = not page.source.strip() and answer.status in (200, 202, 204)
        cue = (is_mute or answer.status in _WANTS_POST) and not is_static(task.url)
        may_be_endpoint = task.kind in (PAGE, PROBE) and kinds.LISTS_ONLY not in task.context
        if task.kind == ENDPOINT:
            yield tries_for(task, task.url)
        elif may_be_endpoint and not is_list and (cue or self._is_terse(page, leads)):
            self.state.suspects.note(task.url)
            yield tries_for(task, task.url, sure=False)
        elif task.kind == PAGE and _says_nothing(page, answer) and is_named_like_soap(task.url):
            yield tries_for(task, task.url, sure=False)
        if not is_list and _may_hide_a_service(task, page, verdict, cue):
            yield Gap("no-metadata", task.url, "no-wsdl", "it answers as a SOAP endpoint may")

        if leads.services and (is_list or answer.status == 500) and task.kind != WSDL:
            yield Outcome("service-list", answer.failure.detail if answer.failure else None)
        elif verdict:
            # A GET is not what an endpoint is for, so its refusal is no fault of the site.
            expected = cue and (task.kind == ENDPOINT or answer.status in (405, 415))
            yield from setback(task, Outcome(verdict.reason) if expected else verdict, True)

    def _gaps(self, task: Task, page: Page, leads: Leads) -> Iterator[Gap]:
        def is_first(form: int) -> bool:
            key = task.seed, origin_of(page.url), form
            return self.state.forms.setdefault(key, page.url) == page.url

        gaps = [*unread.gaps_of(page, leads.unfollowed, bool(leads.services), is_first)]
        is_front = kinds.START in task.context or page.url.count("/") == 3
        if not leads.services and (gap := placeholders.gap_of(page, is_front)):
            gaps.append(gap)
        yield from (gap for gap in gaps if not self.state.targets.scope.excludes(gap.url))

    def _moved_to(self, task: Task, page: Page) -> str | None:
        """The other site that a start page sends browsers to."""
        target = self.state.targets.finder(page.base)(page.refreshes[0]) if page.refreshes else None
        if target is None or target.is_service or self.state.targets.is_on_site(target, task):
            return None
        return target.url

    def _verdict(self, task: Task, answer: Answer, page: Page) -> Outcome | None:
        """Why the answer is not what was hoped for, if it is not."""
        if answer.failure:
            return answer.failure
        wants_wsdl = task.kind in (WSDL, GUESS)
        if fingerprints.is_login(page, redirected="redirects" in task.context):
            return Outcome("login", "it asks for a sign-in", failed=wants_wsdl)
        if (wants_wsdl or kinds.START in task.context) and (found := fingerprints.error_page(page)):
            return Outcome(*found, failed=wants_wsdl)
        return _NOT_WSDL if wants_wsdl else None

    def _is_terse(self, page: Page, leads: Leads) -> bool:
        """A home-made endpoint says in a line that it wants SOAP."""
        if len(page.source) > 1000 or leads.services or is_static(page.url):
            return False
        return any(word in page.lower for word in ("soap", "wsdl", "web service", "post"))


def _says_nothing(page: Page, answer: Answer) -> bool:
    """Gateways answer 404 to an endpoint's plain GET, and home-made servers a greeting."""
    return answer.status == 404 or not (page.anchors or page.is_code or answer.failure)


def _may_hide_a_service(task: Task, page: Page, verdict: Outcome | None, cue: bool) -> bool:
    """Too little to list it as an endpoint, and too much to say that nothing is there."""
    if verdict and verdict.reason in (*NOT_THERE, *TELLING):
        return False
    if task.kind == ENDPOINT:
        return not fingerprints.error_page(page)
    if task.kind != PAGE or is_static(task.url):
        return False
    if cue and _SERVICE_PATH.search(task.url.split("/", 3)[-1].partition("?")[0]):
        return True
    # Spring-WS says nothing but 405, wherever it is. REST answers in JSON.
    wants_post = verdict and verdict.reason in ("http-405", "http-415") and not page.is_code
    if wants_post and not is_harmful(task.url):
        return True
    return cue and len(page.source) < 1000 and "soap" in page.lower
