"""A registry's pages as a profile reads them: what to ask for, and what each answer gives."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from scrapy import Request
from scrapy.http import Response

from wsdlhunter.crawl.responses import header, no_document
from wsdlhunter.crawl.spider import HunterSpider
from wsdlhunter.extensions.summary import could_not_look
from wsdlhunter.extract.profiles import readings
from wsdlhunter.extract.profiles.apis import entry_urls, read_imports
from wsdlhunter.extract.profiles.paging import PAGED
from wsdlhunter.extract.profiles.rules import Imports, PageRule, Profile
from wsdlhunter.extract.registry import RegistryPage, read_page, type_of
from wsdlhunter.items import (
    IMPORT,
    IMPORT_PRIORITY,
    PAGE,
    WSDL,
    WSDL_PRIORITY,
    Capture,
    Link,
    Outcome,
    Output,
    Task,
)
from wsdlhunter.jobs import SeedResult
from wsdlhunter.text import printable
from wsdlhunter.urls import resolve, site_of

_MOST_WARNINGS = 5
_ACCEPT = {"json": "application/json, */*;q=0.1", "xml": "application/xml, text/xml, */*;q=0.1"}
_BAD_QUERY = ("api-error", "http-400", "http-403", "http-409", "http-414", "http-500")
# Keys of a context that are the walk's own, not the profile's.
_KEPT_AT, _OTHER_ENTRIES = "kept_at", "other_entries"
_OWN_NOTES = ("redirects", _OTHER_ENTRIES)


@dataclass(frozen=True, slots=True)
class _Reading:
    page: RegistryPage
    digest: str | None
    is_recalled: bool  # An earlier run read the same page in the same way.


class ProfileWalk:
    """The part of `seekda-like` that follows a profile. Its methods answer the spider's hooks."""

    def __init__(self, spider: HunterSpider, profile: Profile) -> None:
        self._spider, self.profile = spider, profile
        self._warnings: set[str] = set()
        self._reads_api = any(page.format in _ACCEPT for page in profile.pages.values())

    def start_link(self, typed: str) -> Link:
        url, *others = entry_urls(self.profile, typed)
        return Link(url, context={_OTHER_ENTRIES: others} if others else None)

    def adapt(self, request: Request, task: Task) -> Request:
        if (rule := self.profile.imports) and _KEPT_AT in task.context:
            task.known = None  # What is known is the document, and this asks for its list.
            address = resolve(task.context[_KEPT_AT], rule.list) or task.url
            return request.replace(url=address, headers={"Accept": _ACCEPT["json"]})
        if self._reads_api and (page := self._rule(task)) and page.format in _ACCEPT:
            request.headers["Accept"] = _ACCEPT[page.format]
        return request

    def parse(self, response: Response, task: Task) -> Iterator[Output]:
        if self.profile.imports and _KEPT_AT in task.context:
            yield from self._place_imports(self.profile.imports, response, task)
            return
        for output in HunterSpider.parse(self._spider, response):
            if isinstance(output, Capture) and output.kind == "page" and task.kind != WSDL:
                reading = self._reading(response, task)
                if reading.digest and not (reading.is_recalled and output.body is None):
                    output.reading = readings.dump(reading.page, reading.digest)
            yield output

    def read(self, response: Response, task: Task) -> Iterator[Output]:
        failure = self._spider.http_failure(response)
        if task.kind == WSDL:
            yield failure or no_document(response, task)
        elif failure:
            rule = self._rule(task)
            words = self.page(response, task).error if rule and "error" in rule.fields else None
            failure.detail = ": ".join(filter(None, (failure.detail, words)))
            yield from self._refused(task, failure)
        elif (page := self.page(response, task)).error:
            yield from self._refused(task, Outcome("api-error", f"it says: {page.error}", True))
        else:
            yield from self._extract(page, task)

    def out_of_scope(self, link: Link, task: Task) -> str | None:
        """WSDLs may be on any host. Pages stay on the registry's, wherever its start URL led."""
        if link.kind in (WSDL, IMPORT) or (link.redirect and task.kind == PAGE):
            return None
        if site_of(link.url).partition(":")[0] != site_of(task.url).partition(":")[0]:
            return "off-site"
        has_pattern = link.kind in self.profile.pages and self.profile.pages[link.kind].url
        return "page-type" if has_pattern and not self.profile.page_type(link.url) else None

    def could_not_look(self, seed: SeedResult) -> str | None:
        if self.profile.entry:
            seed = replace(seed, url=seed.url.partition("?")[0])
        message = could_not_look([seed])
        return message and f"{message} {self.profile.hints.get(seed.reason or '', '')}".rstrip()

    def _rule(self, task: Task) -> PageRule | None:
        if task.kind in (WSDL, IMPORT):
            return None
        return self.profile.pages.get(type_of(self.profile, task.url, _expected(task)) or "")

    def page(self, response: Response, task: Task) -> RegistryPage:
        return self._reading(response, task).page

    def _reading(self, response: Response, task: Task) -> _Reading:
        if "registry_page" not in response.meta:
            response.meta["registry_page"] = self._read_page(response, task)
        reading: _Reading = response.meta["registry_page"]
        return reading

    def _read_page(self, response: Response, task: Task) -> _Reading:
        context = {name: value for name, value in task.context.items() if name not in _OWN_NOTES}
        body, given = response.body, (header(response, "content-type"), context, _expected(task))
        digest = readings.digest_of(self.profile, body, task.url, *given)
        kept = task.known.reading if task.known else None
        if kept and digest and (page := readings.load(kept, digest)):
            return _Reading(page, digest, is_recalled=True)
        return _Reading(read_page(self.profile, task.url, body, *given), digest, is_recalled=False)

    def _extract(self, page: RegistryPage, task: Task) -> Iterator[Output]:
        yield self._outcome(page, task)
        yield from page.providers
        yield from page.listings
        for listing in page.listings:
            if url := listing.wsdl_url:
                context = {_KEPT_AT: url} if self.profile.imports else None
                yield Link(url, WSDL, WSDL_PRIORITY, 0, context)
        for link in page.links:
            # Depth first keeps the queue short; a list's next page must not wait for its rows.
            priority = 800 if link.is_next else min(700, 10 * (task.depth + 1))
            yield Link(link.url, link.page_type, priority, int(not link.is_next), link.context)

    def _refused(self, task: Task, failure: Outcome) -> Iterator[Output]:
        paged, is_last = task.context.get(PAGED), not self._spider.will_retry(task, failure)
        if paged and paged["total"] is None and failure.reason == "http-404":
            yield Outcome("end-of-list", failure.detail)
        elif is_last and failure.reason in _BAD_QUERY and task.context.get(_OTHER_ENTRIES):
            url, *others = task.context[_OTHER_ENTRIES]
            self._warn(f"The registry refused a query, so another is tried: {failure.detail}", task)
            yield Outcome("redirect", f"to another query, as {failure.detail}")
            yield Link(url, PAGE, task.priority, 0, {_OTHER_ENTRIES: others}, redirect=True)
        else:
            if is_last and paged:
                self._warn(f"The rest of a list could not be read: {failure.detail}", task)
            yield failure

    def _place_imports(self, rule: Imports, response: Response, task: Task) -> Iterator[Output]:
        """Tell the frontier where a document's imports are kept, and only then fetch it.

        The address that an import names becomes a redirect to the one that has the document.
        """
        document, failure = task.context[_KEPT_AT], self._spider.http_failure(response)
        if failure and self._spider.will_retry(task, failure):
            yield failure
            return
        places = {} if failure else read_imports(rule, document, response.body)
        for asked, kept in places.items():
            yield Link(asked, IMPORT, IMPORT_PRIORITY, 0, {_KEPT_AT: kept})
        moved = document != task.url
        yield Outcome("redirect", document)
        yield Link(document, task.kind, task.priority, 0, redirect=moved, again=not moved)

    def _outcome(self, page: RegistryPage, task: Task) -> Outcome:
        detail = "; ".join(dict.fromkeys(page.warnings)) or None
        for warning in page.warnings:
            self._warn(warning, task)
        if detail and not (page.links or page.listings or page.providers):
            return Outcome("unexpected-page", detail, failed=True)
        return Outcome(detail=detail)

    def _warn(self, warning: str, task: Task) -> None:
        kind = warning.partition(":")[0]
        if kind not in self._warnings and len(self._warnings) < _MOST_WARNINGS:
            self._warnings.add(kind)
            self._spider.logger.warning("%s (first seen at %s)", printable(warning), task.url)


def _expected(task: Task) -> str | None:
    return None if task.kind == PAGE else task.kind
