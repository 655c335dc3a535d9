"""The base of every spider. A subclass names its start URLs and reads its own kinds of page."""

import json
import os
from collections.abc import Iterator
from typing import Any, ClassVar, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.project import ENVVAR
from scrapy.utils.url import url_is_from_any_domain
from twisted.python.failure import Failure

from wsdlhunter.config import Config
from wsdlhunter.crawl.arguments import NOT_IDENTITY, Arguments
from wsdlhunter.crawl.requests import redirected
from wsdlhunter.crawl.requirements import is_set, require_chain, require_hooks
from wsdlhunter.crawl.responses import follow_redirect, header, kept_headers, no_document
from wsdlhunter.downloadermiddlewares.conditional import UNCHANGED, can_revalidate
from wsdlhunter.errors import UserError
from wsdlhunter.extensions.summary import could_not_look
from wsdlhunter.frontier.pace import Pace, archive_pace
from wsdlhunter.frontier.run import Run
from wsdlhunter.frontier.writer_process import WriterProcess
from wsdlhunter.items import (
    IMPORT,
    WSDL,
    Capture,
    Link,
    Origin,
    Outcome,
    Output,
    Seed,
    Task,
    UsageFiles,
    Visit,
)
from wsdlhunter.jobs import Job, Summary
from wsdlhunter.net.archive import Archive, archive_of
from wsdlhunter.net.client import Client
from wsdlhunter.net.failures import FetchError
from wsdlhunter.net.mirrors import Mirror
from wsdlhunter.scope import remedies
from wsdlhunter.spidermiddlewares.visit import make_visit
from wsdlhunter.urls import host_of, resolve, text_key
from wsdlhunter.wsdl.xml.sniff import sniff


class HunterSpider(Spider):
    """Subclasses fill in `accepts`, `configure` and `read`; the other hooks are optional."""

    accepts: ClassVar[tuple[str, ...]] = ()
    reads_archives: ClassVar[bool] = False  # Opts in to `as_of`: all its requests are plain GETs.
    # A start URL stands for its whole site: it is `found` if the site has a service anywhere.
    crawls_whole_sites: ClassVar[bool] = False
    # Requests that may be sent again, to see whether their server is up.
    harmless_methods: ClassVar[tuple[str, ...]] = ("GET",)

    discovers = False  # It follows any link, so it must be told of endpoints that others found.
    trial_pages: tuple[str, ...] = ()  # The page types of a profile that may not fit.
    ranks_pages = False  # Run link analysis over the pages that it keeps.
    rechecks: frozenset[str] | None = None  # Start from the catalog's services of these origins.
    origin: Origin = "crawl"
    mirror: Mirror | None = None
    default_pace = "polite"
    max_depth: int | None = None
    conditional = True
    usages: UsageFiles | None = None

    config: Config
    client: Client
    run: Run
    obeys_robots: bool
    _attempts: int
    _retry_statuses: set[int]

    def __init__(self, **arguments: Any) -> None:
        super().__init__()
        self.arguments = Arguments(self.name, arguments, self.accepts)
        self.seeds: list[Seed] = []
        # What tells this run from others. `configure` replaces a file's name with its content.
        self.identity: dict[str, Any] = {
            name: value
            for name, value in self.arguments.shown().items()
            if name not in NOT_IDENTITY and (name, value) != ("robots", "obey")
        }

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        require_chain(settings := crawler.settings)
        require_hooks(cls, HunterSpider)
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.config = Config.load(settings.get)
        if is_set(settings, "DEPTH_LIMIT"):
            spider.max_depth = settings.getint("DEPTH_LIMIT") or None
        spider._attempts = 1 + settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
        spider._retry_statuses = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        robots = spider.arguments.choice("robots", "obey", "ignore")
        spider.obeys_robots = robots == "obey" if robots else settings.getbool("ROBOTSTXT_OBEY")
        if archive := archive_of(*map(spider.arguments.text, ("as_of", "archive"))):
            spider._read_through(archive)
        bind = settings["DOWNLOAD_BIND_ADDRESS"]
        spider.client = Client(
            spider.config,
            # An archive would replay every site's cookies under its own name.
            cookies=settings.getbool("COOKIES_ENABLED") and not archive,
            verify=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
            bind=(bind, 0) if isinstance(bind, str) else bind and tuple(bind),
        )
        for name in ("url", "archive"):
            spider.client.learn_password(spider.arguments.text(name) or "")
        spider.configure()
        if archive or spider.config.warc:
            spider.conditional = False  # A 304 would leave a hole in a WARC.
        pace = archive_pace(archive, spider._pace()) if archive else spider._pace()
        spider.run = Run(crawler, spider._job(pace), pace, WriterProcess())
        return spider

    @classmethod
    def handles_request(cls, request: Request) -> bool:
        return False  # Or `scrapy shell` would pick it by `allowed_domains`, and begin a run.

    def configure(self) -> None:
        """Read `self.arguments` and fill `self.seeds`. Raise UserError for a bad argument.

        Seeds join the frontier once, with a new run. So do `start_urls` and what `start()` yields.
        """

    def read(self, response: Response, task: Task) -> Iterator[Output]:
        """Extract from a response that is neither a redirect nor a WSDL or schema."""
        if failure := self.http_failure(response):
            yield failure

    def adopt(self, link: Link, task: Task) -> Link:
        """Give the link that a `scrapy.Request` has become what this spider's own links carry."""
        return link

    def failed(self, task: Task, outcome: Outcome) -> Iterator[Output]:
        """A download gave no response. Links yielded here are not filtered."""
        yield outcome

    def out_of_scope(self, link: Link, task: Task) -> str | None:
        """The name of the rule that keeps a link out, if one does."""
        domains = getattr(self, "allowed_domains", None)
        if domains and link.kind not in (WSDL, IMPORT):
            return None if url_is_from_any_domain(f"//{host_of(link.url)}", domains) else "off-site"
        return None

    def judge(self, summary: Summary) -> str | None:
        """Why a run that has reached its end counts as failed, if it does."""
        if not (summary.seeds or any(summary.queues.values())):
            return f"The spider {self.name} has no start URL. Give it `start_urls` or `configure`."
        return None if summary.services else could_not_look(summary.seeds)

    def closing_lines(self, summary: Summary) -> list[str]:
        """What the spider adds to the closing summary."""
        return []

    def request_for(self, task: Task) -> Request:
        meta = {"task": task, "verbatim_url": True}
        return Request(task.url, self.parse, errback=self._errback, meta=meta, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Output]:
        task: Task = response.meta["task"]
        unchanged = UNCHANGED in response.flags
        if outputs := self.redirection(response, task):
            yield from outputs
        elif unchanged and task.known and task.known.sha256:
            yield Capture(task.known.kind, kept_headers(response), sha256=task.known.sha256)
        elif "download_stopped" not in response.flags and (kind := sniff(response.body)):
            yield Capture(kind, kept_headers(response), response.body)
        elif task.kind == IMPORT:
            yield self.http_failure(response) or no_document(response, task)
        else:
            if self.conditional and can_revalidate(response):
                yield Capture("page", kept_headers(response), None if unchanged else response.body)
            yield from self.read(response, task)

    def http_failure(self, response: Response) -> Outcome | None:
        if 200 <= response.status < 300:
            return None
        detail = f"the server answered HTTP {response.status}"
        return Outcome(
            f"http-{response.status}", detail, True, response.status in self._retry_statuses
        )

    def redirection(self, response: Response, task: Task) -> list[Output]:
        """What a redirect leads to. Nothing if the response is none."""
        if not (300 <= response.status < 400 and (location := header(response, "location"))):
            return []
        if response.meta.get("dont_redirect") or not self.settings.getbool("REDIRECT_ENABLED"):
            switch = (
                "dont_redirect is set"
                if response.meta.get("dont_redirect")
                else "REDIRECT_ENABLED is off"
            )
            detail = f"it redirects to {resolve(task.url, location) or location}, and {switch}"
            return [Outcome(f"http-{response.status}", detail, failed=True)]
        most = self.settings.getint("REDIRECT_MAX_TIMES")
        outputs = follow_redirect(task, response.status, location, most)
        return [redirected(o, task, response.status) if isinstance(o, Link) else o for o in outputs]

    def outcome_of(self, failure: Failure) -> Outcome:
        error, url = failure.value, failure.request.url  # type: ignore[attr-defined]
        if isinstance(error, FetchError):
            return error.outcome
        if isinstance(error, IgnoreRequest):
            return Outcome("dropped", str(error) or "a middleware dropped it", failed=True)
        self.logger.error("Could not download %s", url, exc_info=error)
        return Outcome("download-error", type(error).__name__, failed=True)

    def will_retry(self, task: Task, outcome: Outcome) -> bool:
        return outcome.transient and task.attempts + 1 < self._attempts

    def _errback(self, failure: Failure) -> Iterator[Visit]:
        """Errbacks skip the spider middlewares, so this folds its own visit."""
        task = failure.request.meta["task"]  # type: ignore[attr-defined]
        yield make_visit(self, task, self.failed(task, self.outcome_of(failure)))

    def _read_through(self, archive: Archive) -> None:
        if not self.reads_archives:
            raise UserError(
                f"The spider {self.name} cannot read an archive. Leave out `as_of`, "
                "or use seekda-like or site."
            )
        if not (self.arguments.text("url") or self.arguments.text("seeds")):
            raise UserError("`as_of` needs the address to look up in the archive: add url=...")
        self.origin, self.mirror = "archive", archive
        self.identity |= {"as_of": archive.stamp, "archive": archive.base}

    def _pace(self) -> Pace:
        full = (self.arguments.choice("pace", "polite", "full") or self.default_pace) == "full"
        hosts = {host_of(seed.link.url).removeprefix("www.") for seed in self.seeds}
        return Pace(full, self.arguments.seconds("delay"), self.config.polite_delay, hosts)

    def _job(self, pace: Pace) -> Job:
        fresh, retry = self.arguments.flag("fresh"), self.arguments.flag("retry")
        if fresh and retry:
            raise UserError("fresh=1 starts anew and retry=1 goes back to the last run: give one.")
        return Job(
            self.name,
            text_key(json.dumps([self.name, self.identity], sort_keys=True)),
            self.arguments.shown(),
            self.seeds,
            self.config,
            self.origin,
            queue=self.mirror.host if isinstance(self.mirror, Archive) else None,
            full_pace=pace.full and not pace.delay,
            conditional=self.conditional,
            fresh=fresh,
            retry=retry,
            whole_sites=self.crawls_whole_sites,
            discovers=self.discovers,
            limits_depth=self.max_depth is not None,
            trial_pages=self.trial_pages,
            ranks_pages=self.ranks_pages,
            rechecks=self.rechecks,
            usages=self.usages,
            command=self._command(),
        )

    def _command(self) -> dict[str, Any]:
        settings = self.settings
        given = {
            str(name): settings[name]
            for name in settings
            if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        }
        length, size = map(settings.getint, ("URLLENGTH_LIMIT", "DOWNLOAD_MAXSIZE"))
        return {
            "accepts": list(self.accepts),
            "settings": remedies.carried(given),
            "limits": remedies.limits_of(self.config, self.max_depth or 0, length, size),
            "fence": self.config.fence,
            "credentials": remedies.place_of_credentials(self.config.credentials),
            "own_project": not type(self).__module__.startswith("wsdlhunter.")
            or os.environ.get(ENVVAR, "wsdlhunter.settings") != "wsdlhunter.settings",
        }


def spider_of(crawler: Crawler) -> HunterSpider:
    if not isinstance(crawler.spider, HunterSpider):
        raise UserError(
            "This project's scheduler and download handler only run wsdlhunter's spiders. "
            "Derive yours from wsdlhunter.crawl.spider.HunterSpider."
        )
    return crawler.spider
