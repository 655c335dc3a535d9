"""A registry that describes its services, read through a profile."""

from collections.abc import Iterator
from contextlib import ExitStack

from scrapy.http import Response

from wsdlhunter.crawl.headers import header
from wsdlhunter.crawl.spider import HunterSpider
from wsdlhunter.crawl.stand_ins import SAMPLE_ORIGIN, SampleStandIn
from wsdlhunter.errors import UserError
from wsdlhunter.extract.profile import builtin_profiles, load_profile
from wsdlhunter.extract.registry import RegistryPage, read_page
from wsdlhunter.items import PAGE, WSDL, WSDL_PRIORITY, Link, Outcome, Output, Seed, Task
from wsdlhunter.jobs import Summary
from wsdlhunter.text import printable
from wsdlhunter.urls import site_of, start_url

_MOST_WARNINGS = 5


class SeekdaLikeSpider(HunterSpider):
    name = "seekda-like"
    accepts = ("url", "profile")

    def configure(self) -> None:
        profile = self.arguments.text("profile") or "seekda"
        self.profile = load_profile(profile)
        built_in = profile in builtin_profiles()
        self.identity["profile"] = profile if built_in else self.profile.fingerprint
        self._warnings: set[str] = set()
        self._servers = ExitStack()
        if url := self.arguments.text("url"):
            self.identity["url"] = url = start_url(url)
            self.seeds = [Seed(1, Link(url), site_of(url))]
        elif profile == "seekda":
            self._serve_sample()
        else:
            raise UserError(f"The profile {profile} needs the registry's address: add url=...")

    def read(self, response: Response, task: Task) -> Iterator[Output]:
        if failure := self.http_failure(response):
            yield failure
        elif task.kind == WSDL:
            yield Outcome("not-wsdl", "the answer is not a WSDL", failed=True)
        else:
            yield from self._extract(response, task)

    def out_of_scope(self, link: Link, task: Task) -> str | None:
        """WSDLs may be on any host. Pages stay on the registry's, wherever its start URL led."""
        if link.kind == WSDL or (link.redirect and task.kind == PAGE):
            return None
        if site_of(link.url).partition(":")[0] != site_of(task.url).partition(":")[0]:
            return "off-site"
        has_pattern = link.kind in self.profile.pages and self.profile.pages[link.kind].url
        return "page-type" if has_pattern and not self.profile.page_type(link.url) else None

    def judge(self, summary: Summary) -> str | None:
        if message := super().judge(summary):
            return message
        if summary.services:
            return None
        name = self.arguments.text("profile") or "seekda"
        failures = ", ".join(f"{reason} {count}" for reason, count in summary.failures.items())
        return (
            f"The profile {name} matched no service at {summary.seeds[0].url}"
            f"{f' (failures: {failures})' if failures else ''}. `wsdlhunter profile check "
            f"{name} URL` shows what it makes of a page; the spider `site` needs no profile."
        )

    def closed(self, reason: str) -> None:
        self._servers.close()

    def _extract(self, response: Response, task: Task) -> Iterator[Output]:
        context = {name: value for name, value in task.context.items() if name != "redirects"}
        expected = None if task.kind == PAGE else task.kind
        content_type = header(response, "content-type")
        page = read_page(self.profile, task.url, response.body, content_type, context, expected)
        yield self._outcome(page, task)
        yield from page.providers
        yield from page.listings
        for listing in page.listings:
            if listing.wsdl_url:
                yield Link(listing.wsdl_url, WSDL, WSDL_PRIORITY, hops=0)
        for link in page.links:
            # Depth first keeps the queue short; a list's next page must not wait for its rows.
            priority = 800 if link.is_next else min(700, 10 * (task.depth + 1))
            yield Link(link.url, link.page_type, priority, int(not link.is_next), link.context)

    def _outcome(self, page: RegistryPage, task: Task) -> Outcome:
        detail = "; ".join(page.warnings) or None
        for warning in page.warnings:
            kind = warning.partition(":")[0]
            if kind not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
                self._warnings.add(kind)
                self.logger.warning("%s (first seen at %s)", printable(warning), task.url)
        if detail and not (page.links or page.listings or page.providers):
            return Outcome("unexpected-page", detail, failed=True)
        return Outcome(detail=detail)

    def _serve_sample(self) -> None:
        from wsdlhunter.sample.server import serve

        server = self._servers.enter_context(serve())
        self.logger.info(
            "No url was given, so this crawls the made-up sample registry, served on %s. "
            "`wsdlhunter forget sample` removes it from the catalog.",
            server.origin,
        )
        self.origin, self.default_pace = "sample", "full"
        self.stand_in = SampleStandIn(server.origin)
        self.seeds = [Seed(1, Link(SAMPLE_ORIGIN + "/providers"), "sample")]
