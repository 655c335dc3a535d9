"""Any site or intranet, with no knowledge of its layout."""

from collections.abc import Iterator
from typing import Any, ClassVar

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import BaseSettings

from wsdlhunter.crawl.mex import for_metadata
from wsdlhunter.crawl.responses import header
from wsdlhunter.crawl.spider import HunterSpider
from wsdlhunter.errors import UserError
from wsdlhunter.extensions.summary import page_lines, skipped_line
from wsdlhunter.extract.directories.claims import ListingKeeper
from wsdlhunter.extract.discovery import fingerprints, kinds, metadata, rules, starts, unread, verbs
from wsdlhunter.extract.discovery.dynamic import FILLS, SCRIPT, DynamicReader
from wsdlhunter.extract.discovery.explorer import Answer, Explorer
from wsdlhunter.extract.discovery.fallbacks import UNANSWERED, setback, tries_for
from wsdlhunter.extract.discovery.indexes import SITEMAP_URLS
from wsdlhunter.extract.discovery.leads import CrawlState
from wsdlhunter.extract.discovery.page import PageKeeper
from wsdlhunter.extract.discovery.targets import Targets
from wsdlhunter.extract.seeds.start_urls import SeedRow, SkippedRow, load_seeds
from wsdlhunter.extract.usages.scan import leaves_endpoint
from wsdlhunter.ingest import usages
from wsdlhunter.items import (
    ENDPOINT,
    IMPORT,
    MEX,
    PAGE,
    WSDL,
    Capture,
    Gap,
    Link,
    Outcome,
    Output,
    Seed,
    Task,
    UsageFiles,
)
from wsdlhunter.jobs import Summary
from wsdlhunter.net import client
from wsdlhunter.net.browser import find_chromium
from wsdlhunter.scope.addresses import Role, asks_for_wsdl, classify
from wsdlhunter.scope.bulk import Download
from wsdlhunter.scope.gaps import NO_ANSWER
from wsdlhunter.scope.safety import Endpoints, is_below
from wsdlhunter.scope.sites import Scope
from wsdlhunter.scope.traps import Variants
from wsdlhunter.text import decode, printable
from wsdlhunter.urls import origin_of, site_of, start_url, text_key
from wsdlhunter.wsdl.xml.sniff import sniff

_PUT_OFF = Outcome("put-off", "what is above it may be an endpoint", transient=True)


def _may_name_services(download: Response, task: Task) -> bool:
    is_media = header(download, "content-type").startswith(("image/", "video/", "audio/"))
    name = header(download, "content-disposition")
    return not is_media and (kinds.MAY_LIST in task.context or unread.may_list(name))


class SiteSpider(HunterSpider):
    name = "site"
    reads_archives = True
    max_depth: int | None = 10
    crawls_whole_sites = True
    discovers = True
    chromium: str | None = None  # With render=1, the program.
    _asks_mex = False
    accepts: ClassVar[tuple[str, ...]] = (
        "url",
        "seeds",
        "scope",
        "exclude",
        "depth",
        "keyword",
        "index_pages",
        "probe",
        "render",
        "mex",
    )

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        # Set anew, since a change in place is lost when the process merges its own settings in.
        name, last_check = (
            "DOWNLOADER_MIDDLEWARES_BASE",
            "wsdlhunter.downloadermiddlewares.last_check.LastCheckMiddleware",
        )
        linked_hosts = "wsdlhunter.downloadermiddlewares.linked_hosts.LinkedHostsMiddleware"
        render = "wsdlhunter.downloadermiddlewares.render.RenderMiddleware"
        own = {last_check: 50, linked_hosts: 60, render: 70}
        settings.set(name, {**settings.getdict(name), **own}, "spider")

    def configure(self) -> None:
        text = self.arguments.text
        self._skipped: list[SkippedRow] = []
        self._usage_lines: list[str] = []
        if (path := text("seeds")) and usages.holds_usages(path):
            self._read_usages(path)
        for row in () if self.usages else self._rows():
            self.client.learn_password(row.raw)
            link = starts.start_link(row.url, row.bare)
            self.seeds.append(Seed(row.row, link, site_of(row.url), facts=row.facts))
        self.set_up_discovery(ListingKeeper())

    def set_up_discovery(self, listings: ListingKeeper) -> None:
        text, depth = self.arguments.text, self.arguments.count("depth")
        self.max_depth = self.max_depth if depth is None else depth
        self._serving: LRUCache[str, bool] = LRUCache(10_000)
        self._probes = self.arguments.flag("probe")
        urls = (seed.link.url for seed in self.seeds)
        self._state = CrawlState(
            Targets(Scope(urls, text("scope") or "", text("exclude") or "")),
            Endpoints(),
            Variants(self.config.max_variants),
            lambda url, task, hops: self.run.seen.has_link(url, task, hops),
            self.client.has_credentials,
            lambda origin, task: self.run.seen.near_start(origin, task),
        )
        keeper = PageKeeper(text("keyword"), self.arguments.flag("index_pages"))
        self.ranks_pages = bool(text("keyword") or text("index_pages"))
        self._dynamic = DynamicReader(self._state)
        self._explorer = Explorer(self._state, keeper, listings.read, self._dynamic)
        self.chromium = find_chromium() if self.arguments.flag("render") else None
        self._asks_mex = self.arguments.flag("mex")
        if self._asks_mex and self.origin == "archive":
            raise UserError("An archive cannot answer a POST. Leave out `mex` or `as_of`.")

    @property
    def scope(self) -> Scope:
        return self._state.targets.scope

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        if kinds.ASKS in task.context:
            request = request.replace(url=task.context[kinds.ASKS])
        if MEX in task.context:
            return for_metadata(request, task.context[MEX])
        if task.kind != IMPORT and SCRIPT not in task.context:
            hinted = task.kind != PAGE or task.depth == 0 or task.priority >= kinds.INDEX_PRIORITY
            download = Download(task.url, hinted)

            def wanted(answer: client.HttpResponse, chunk: bytes) -> bool:
                if chunk:
                    return download.chunk(chunk)
                return download.headers(*map(answer.header, (b"content-type", b"content-length")))

            request.meta.update(wanted=wanted, download=download)
        return request

    def adopt(self, link: Link, task: Task) -> Link:
        link.context = kinds.context_from(task, link.context)
        return link

    def refuse(self, task: Task) -> Outcome | None:
        if not task.depth:
            return None
        if kinds.UNLINKED in task.context and (task.is_written or task.url in self._dynamic.writes):
            return Outcome("operation", "a script posts to it or deletes it")
        if task.endpoint:
            self._state.endpoints.note(task.endpoint)
        if rules.is_call(task.url, task.kind, self._state.endpoints):
            return Outcome("operation", "it is below an endpoint, where a GET may run an operation")
        if not task.attempts and rules.is_call(task.url, task.kind, self._state.suspects):
            return _PUT_OFF if self.will_retry(task, _PUT_OFF) else None
        return None

    def must_wait(self, task: Task) -> bool:
        """Is an answer on its way that may show this to be an operation?"""
        others = self.run.started.values() if task.kind == PAGE else ()
        if kinds.UNLINKED in task.context and any(SCRIPT in each.context for each in others):
            return True
        return any(is_below(task.url, each.url) for each in others if each is not task)

    def reads_pages_of(self, url: str, task: Task) -> bool:
        return not self.usages and (
            kinds.START in task.context or self._state.targets.holds(url, task)
        )

    def rule_against_page_request(self, url: str, task: Task, is_frame: bool) -> str | None:
        return rules.against_page_request(url, task, is_frame, self._state)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Output]:
        task: Task = response.meta["task"]
        if MEX in task.context and sniff(response.body) != "wsdl":
            yield from metadata.after_refusal(task, response.status, decode(response.body))
        elif self._asks_mex:
            yield from metadata.with_last_try(task, list(self._discover(response, task)))
        else:
            yield from self._discover(response, task)

    def _discover(self, response: Response, task: Task) -> Iterator[Output]:
        if kinds.START in task.context and not self._state.targets.scope.holds(task.url):
            task.context = {**task.context, kinds.HOME: site_of(task.url)}
        if kinds.ASKS in task.context:
            yield from self._after_parent(response, task)
            return
        reason = None
        for output in super().parse(response):
            if isinstance(output, Outcome):
                reason = output.reason
                if reason == "sitemap":
                    response.meta["max_links"] = SITEMAP_URLS
            elif isinstance(output, Capture) and output.kind == "wsdl":
                reason = "wsdl"
                self._serving[origin_of(task.url)] = True
                if FILLS in task.context:
                    yield Gap("script", task.context[FILLS], "script", closed=True)
                self._state.endpoints.note_ports(response.body)
                if asks_for_wsdl(task.url):
                    self._state.endpoints.note(task.url)
            elif isinstance(output, Link) and output.redirect and task.kind != IMPORT:
                yield from self._lost_in_redirect(task, output)
            yield output
        if reason != "redirect":
            yield from self._extras(task, reason, response.meta.get("sitemaps", ()))

    def read(self, response: Response, task: Task) -> Iterator[Output]:
        failure = self.http_failure(response)
        # Faults and lists of services come as 500, and asking again would change nothing.
        may_tell = response.status == 500 and task.kind != WSDL
        if failure and self.will_retry(task, failure) and not may_tell:
            yield failure
        elif "download_stopped" in response.flags:
            skipped = Outcome("bulk", "it is neither a page nor a WSDL, so it was not downloaded")
            if response.meta["download"].was_too_long:
                yield Gap("limit", task.url, "size", "it is too long to be searched for addresses")
            elif not failure and _may_name_services(response, task):
                yield unread.document(task.url)
            yield from setback(task, failure or skipped, on_site=False)
        else:
            headers = header(response, "content-type"), header(response, "refresh")
            rendering, link = response.meta.get("rendering"), header(response, "link")
            answer = Answer(response.body, response.status, *headers, failure, rendering, link)
            yield from self._explorer.explore(task, answer)

    def failed(self, task: Task, outcome: Outcome) -> Iterator[Output]:
        has_other_way = kinds.ELSE in task.context and outcome.reason in UNANSWERED
        tries_http = kinds.ELSE in task.context and kinds.START in task.context
        if task.kind == IMPORT or (
            self.will_retry(task, outcome) and not (has_other_way or tries_http)
        ):
            yield outcome
            return
        outputs = list(setback(task, outcome, self._state.targets.holds(task.url, task)))
        if outcome.reason not in UNANSWERED and not tries_http:
            outputs += self._extras(task, outcome.reason, ())
            if task.kind == ENDPOINT and kinds.ASKS not in task.context:
                outputs.append(tries_for(task, task.url))
        if self._asks_mex:
            outputs = metadata.with_last_try(task, outputs)
        yield from (o for o in outputs if not (isinstance(o, Link) and self.out_of_scope(o, task)))

    def out_of_scope(self, link: Link, task: Task) -> str | None:
        if self.usages and leaves_endpoint(link, self.seeds[task.seed].link.url):
            return "endpoint-only"
        if link.kind == kinds.GUESS and task.kind == WSDL:
            # A server that gives other WSDLs is no back end, so its dead one is nowhere else.
            origin = origin_of(task.url)
            if origin in self._serving and origin_of(link.url) != origin:
                return "not-a-back-end"
        return None if link.kind == IMPORT else rules.rule_against(link, task, self._state)

    def judge(self, summary: Summary) -> str | None:
        """A site that answered, if only with its sign-in page, is a finding and not a failure."""
        if self.usages:
            return None  # So is a dead address that something still calls.
        return super().judge(summary) if all(seed.failed for seed in summary.seeds) else None

    def closing_lines(self, summary: Summary) -> list[str]:
        lines = [skipped_line(self._skipped)] if self._skipped else self._usage_lines
        keyword = self.arguments.text("keyword")
        return lines + (page_lines(summary, keyword) if keyword else [])

    def _read_usages(self, path: str) -> None:
        text = self.arguments.text
        scan = usages.scan(path, text("url"), self.config.files_folder)
        verdicts = scan.verdicts(bool(self.config.fence), text("exclude") or "")
        self.seeds, self._usage_lines = scan.seeds(verdicts), scan.lines(verdicts)
        self.usages = UsageFiles(scan.path, scan.files, scan.gaps)
        self.identity["seeds"] = text_key(" ".join(seed.link.url for seed in self.seeds))

    def _rows(self) -> list[SeedRow]:
        url, path = self.arguments.text("url"), self.arguments.text("seeds")
        if url and not path:
            return [SeedRow(1, start_url(url), "://" not in url, url)]
        if url or not path:
            raise UserError(
                "Give either url=https://example.org/ or seeds=FILE with a list of them."
            )
        file = load_seeds(path)
        self.identity["seeds"], self._skipped = file.digest, file.skipped
        for each in file.skipped:
            self.logger.warning("No address in %s of %s", printable(str(each)), path)
        return file.rows

    def _extras(self, task: Task, reason: str | None, named: tuple[str, ...]) -> Iterator[Link]:
        """What is tried once on each site."""
        is_start = kinds.START in task.context
        if task.kind == IMPORT or (reason in ("login", "parked") and kinds.HOME in task.context):
            return
        if is_start and self._probes:
            yield from starts.probes(task, lists_only=reason in ("wsdl", ENDPOINT))
        is_new = is_start or origin_of(task.via or "") != origin_of(task.url)
        if is_new and task.kind == PAGE and reason not in ("wsdl", ENDPOINT, "zip"):
            yield from starts.sitemaps(task, named)

    def _after_parent(self, response: Response, task: Task) -> Iterator[Output]:
        if (failure := self.http_failure(response)) and failure.reason in NO_ANSWER:
            yield failure
        else:
            on_site = self._state.targets.holds(task.url, task)
            yield from verbs.after_parent(task, response.body, response.status, on_site)

    def _lost_in_redirect(self, task: Task, link: Link) -> Iterator[Link | Gap]:
        """ASP.NET sends a plain GET to its error page; other redirects end on an operation."""
        if task.kind == ENDPOINT:
            yield tries_for(task, task.url)
        if fingerprints.leads_to_sign_in(link.url) and self.out_of_scope(link, task) == "off-site":
            yield Gap("login", task.url, "login", f"it redirects to {origin_of(link.url)}")
        url, role = classify(link.url)
        if role == Role.ENDPOINT:
            link.kind = ENDPOINT
            if self.out_of_scope(link, task):
                yield tries_for(task, url, sure=False)
