"""A directory of services, read through a profile or by the general page reader."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from scrapy import Request
from scrapy.http import Response

from wsdlhunter.crawl.profile_walk import ProfileWalk
from wsdlhunter.crawl.requirements import is_set
from wsdlhunter.crawl.responses import header
from wsdlhunter.crawl.spider import HunterSpider
from wsdlhunter.errors import UserError
from wsdlhunter.extensions.summary import could_not_look
from wsdlhunter.extract.directories.pages import DirectoryReader, lists_services
from wsdlhunter.extract.directories.repeats import path_of
from wsdlhunter.extract.discovery import kinds, starts
from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.extract.profiles.loading import (
    AUTO,
    builtin_profiles,
    load_profile,
    matching_profile,
)
from wsdlhunter.items import IMPORT, PAGE, WSDL, Claim, Cut, Link, Outcome, Output, Seed, Task
from wsdlhunter.jobs import Summary
from wsdlhunter.net.mirrors import SAMPLE_ORIGIN, SampleMirror
from wsdlhunter.scope.guard import is_localhost
from wsdlhunter.scope.safety import is_below
from wsdlhunter.spiders import site
from wsdlhunter.text import counted
from wsdlhunter.urls import host_of, site_of, start_url

_SEEKDA = "seekda"
_GENERAL_ONLY = ("scope", "exclude", "depth", "every_page")
_REPEAT = Outcome("repeat", "others like it showed nothing new, so it was not fetched")


class SeekdaLikeSpider(site.SiteSpider):
    """Each URL is the profile's or the general reader's. The latter's are crawled as by `site`."""

    name = "seekda-like"
    crawls_whole_sites = False
    accepts = ("url", "profile", *_GENERAL_ONLY)

    def configure(self) -> None:
        self._servers = ExitStack()
        self._met_no_page = True
        self._every_page = self.arguments.flag("every_page")
        typed = self.arguments.text("url")
        url = start_url(typed) if typed else None
        self._walk = self._choose_profile(url)
        if url is None:
            self._serve_sample()
        elif self._walk:
            link = self._walk.start_link(url)
            self.identity["url"], self.seeds = link.url, [Seed(1, link, site_of(url))]
        else:
            link = starts.start_link(url, "://" not in (typed or ""))
            self.identity["url"], self.seeds = url, [Seed(1, link, site_of(url))]
        self._reader = DirectoryReader(self.seeds[-1].link.url)
        self.set_up_discovery(self._reader)

    def request_for(self, task: Task) -> Request:
        if walk := self._walk_for(task):
            return walk.adapt(HunterSpider.request_for(self, task), task)
        return super().request_for(task)

    def adopt(self, link: Link, task: Task) -> Link:
        return link if self._walk_for(task) else _for_reader(super().adopt(link, task))

    def must_wait(self, task: Task) -> bool:
        """A family of links is sampled one page at a time."""
        if self._walk_for(task):
            return False
        families = set() if self._every_page else self._reader.on_trial(task)
        return super().must_wait(task) or any(
            other.id < task.id
            and families & self._reader.on_trial(other)
            and not is_below(other.url, task.url)  # That one waits for this.
            for other in (self.run.started.values() if families else ())
        )

    def refuse(self, task: Task) -> Outcome | None:
        if self._walk_for(task):
            return None
        is_repeat = not self._every_page and self._reader.is_repeat(task)
        return _REPEAT if is_repeat else super().refuse(task)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Output]:
        task: Task = response.meta["task"]
        if walk := self._walk_for(task):
            if not (self.trial_pages and self._misses(walk, response, task)):
                return walk.parse(response, task)
            task.kind, task.context = PAGE, kinds.general(task.url, task.depth)
        return self._as_general(super().parse(response), task)

    def read(self, response: Response, task: Task) -> Iterator[Output]:
        self._met_no_page &= task.kind == WSDL
        walk = self._walk_for(task)
        return walk.read(response, task) if walk else super().read(response, task)

    def failed(self, task: Task, outcome: Outcome) -> Iterator[Output]:
        if self._walk_for(task):
            yield outcome
        elif outcome.reason == _REPEAT.reason:
            yield from (outcome, Cut("repeat"))
            if original := self._reader.original_of(task):
                yield Claim("same", task.url, original)
        else:
            yield from self._as_general(super().failed(task, outcome), task)

    def out_of_scope(self, link: Link, task: Task) -> str | None:
        walk = self._walk_for(task)
        return walk.out_of_scope(link, task) if walk else super().out_of_scope(link, task)

    def judge(self, summary: Summary) -> str | None:
        seed, walk = summary.seeds[0], self._walk
        # Services without listings are earlier runs' finds, unless the start URL is a WSDL.
        if summary.listings or (seed.services and seed.reason is None and self._met_no_page):
            return None
        if message := walk.could_not_look(seed) if walk else could_not_look([seed]):
            return message
        failures = ", ".join(f"{reason} {count}" for reason, count in summary.failures.items())
        failures = f" (failures: {failures})" if failures else ""
        if walk and not self.trial_pages:
            name = self.arguments.text("profile") or walk.profile.name
            return (
                f"The profile {name} matched no service at {seed.url}{failures}. `wsdlhunter "
                f"profile check {name} URL` shows what it makes of a page; profile=auto needs none."
            )
        read = counted(summary.queues["done"] + summary.queues["error"], "URL")
        return (
            f"No page lists a service: the crawl asked for {read} from {seed.url}{failures}. "
            "`wsdlhunter profile check auto URL` shows what it makes of a page, and the spider "
            "`site` also finds services that no page lists."
        )

    def closing_lines(self, summary: Summary) -> list[str]:
        return []

    def closed(self, reason: str) -> None:
        self._servers.close()

    def _choose_profile(self, url: str | None) -> ProfileWalk | None:
        """Where none is named or claims the URL, seekda's is tried until a page shows it wrong."""
        named = self.arguments.text("profile")
        general = [name for name in _GENERAL_ONLY if self.arguments.text(name)]
        if general and named not in (None, AUTO):
            raise UserError(
                f"A profile says itself which links to follow. Leave out {general[0]} or profile."
            )
        if url is None and (general or named not in (None, _SEEKDA)):
            what = f"The profile {named}" if named else f"The argument {general[0]}"
            raise UserError(f"{what} needs the registry's address: add url=...")
        is_service = url and not named and starts.start_link(url, False).kind not in (PAGE, WSDL)
        if general or named == AUTO or is_service:
            self.identity["profile"] = AUTO
            return None
        name = named or (url and matching_profile(url)) or _SEEKDA
        profile = load_profile(name)
        self.identity["profile"] = name if name in builtin_profiles() else profile.fingerprint
        if name == _SEEKDA and not (named and url):
            self.trial_pages = tuple(profile.pages)
        elif not is_set(self.settings, "DEPTH_LIMIT"):
            self.max_depth = None
        return ProfileWalk(self, profile)

    def _walk_for(self, task: Task) -> ProfileWalk | None:
        return None if kinds.GENERAL in task.context else self._walk

    def _misses(self, walk: ProfileWalk, response: Response, task: Task) -> bool:
        """Does the profile get nothing from a start page, or from one that lists services?"""
        if task.kind in (WSDL, IMPORT) or not 200 <= response.status < 300:
            return False
        page = walk.page(response, task)
        if any(not link.is_next for link in page.links) or any(e.wsdl_url for e in page.listings):
            return False
        content_type = header(response, "content-type")
        return not task.depth or lists_services(Page(task.url, response.body, content_type))

    def _as_general(self, outputs: Iterable[Output], task: Task) -> Iterator[Output]:
        for output in outputs:
            if isinstance(output, Link):
                if not _keeps_to_host(output, task):
                    continue
                _for_reader(output)
                # A page that is gone may redirect to one above it, which does not stand for it.
                is_gone = path_of(task.url).startswith(path_of(output.url) + "/")
                if output.redirect and task.kind == PAGE and not is_gone:
                    yield Claim("same", task.url, output.url)
            yield output

    def _serve_sample(self) -> None:
        from wsdlhunter.sample.server import serve

        server = self._servers.enter_context(serve())
        self.logger.info(
            "No URL was given, so this crawls a made-up sample registry and wiki on %s.\n"
            "Some of their services are dead on purpose. "
            "`wsdlhunter forget sample` removes it all.",
            server.origin,
        )
        self.origin, self.default_pace = "sample", "full"
        self.mirror = SampleMirror(server.origin)
        self.seeds = [
            Seed(1, Link(SAMPLE_ORIGIN + "/providers"), "sample"),
            Seed(2, _for_reader(Link(SAMPLE_ORIGIN + "/interfaces/")), "sample"),
        ]


def _keeps_to_host(link: Link, task: Task) -> bool:
    """A directory lists others' services, so a dead one is not looked for on its own host.

    That is still done for a server's list of its own services, and for `localhost`.
    """
    context = link.context or {}
    is_second_try = task.kind in (WSDL, kinds.GUESS) and link.kind == kinds.GUESS and not link.hops
    host = host_of(task.url if is_second_try and not link.redirect else link.url)
    if link.kind == PAGE or kinds.LISTED in context | task.context or is_localhost(host):
        return True
    if kinds.ELSE in context:
        context[kinds.ELSE] = [url for url in context[kinds.ELSE] if host_of(url) == host]
    return host_of(link.url) == host or link.url in task.context.get(kinds.ELSE, ())


def _for_reader(link: Link) -> Link:
    link.context = {**(link.context or {}), kinds.GENERAL: 1}
    return link
