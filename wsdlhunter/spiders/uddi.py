"""UDDI v3 and v2 registries, read through their inquiry API."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace

from scrapy import Request
from scrapy.http import Response

from wsdlhunter.crawl.responses import header, no_document
from wsdlhunter.crawl.spider import HunterSpider
from wsdlhunter.errors import UserError
from wsdlhunter.extensions.summary import could_not_look
from wsdlhunter.extract.seeds.start_urls import load_seeds
from wsdlhunter.extract.uddi.calls import FIND_BUSINESS, FIND_SERVICE, Call, envelope, find_all
from wsdlhunter.extract.uddi.narrowing import Doubt
from wsdlhunter.extract.uddi.replies import FAULT, NOT_UDDI, is_too_large, open_reply
from wsdlhunter.extract.uddi.walk import Step, Walk
from wsdlhunter.items import Link, Outcome, Output, Seed, Task
from wsdlhunter.jobs import Summary
from wsdlhunter.text import counted, printable
from wsdlhunter.urls import canonical, origin_of, site_of, start_url, text_key

INQUIRY = "inquiry"

_OWN_WSDL = re.compile(r"\?wsdl$", re.IGNORECASE)
_LOGIN = ("http-401", "http-403")
_MOST_WARNINGS = 10
_WHICH_ADDRESS = "Give the registry's inquiry address; jUDDI's ends in /services/inquiry."


class UddiSpider(HunterSpider):
    name = "uddi"
    harmless_methods = ("GET", "POST")  # It posts only inquiries.
    accepts = ("url", "seeds")

    def configure(self) -> None:
        url, seeds = self.arguments.text("url"), self.arguments.text("seeds")
        self._warned: set[str] = set()
        self._in_doubt: set[str] = set()
        if url and not seeds:
            self.identity["url"] = url = _OWN_WSDL.sub("", start_url(url))
            self.seeds = [_seed(1, url)]
        elif seeds and not url:
            file = load_seeds(seeds)
            self.identity["seeds"] = file.digest
            for each in file.rows:
                self.client.learn_password(each.raw)
                self.seeds.append(_seed(each.row, _OWN_WSDL.sub("", each.url), each.bare))
            for skipped in file.skipped[:_MOST_WARNINGS]:
                self.logger.warning("No address in %s of the seeds.", printable(str(skipped)))
        else:
            raise UserError(
                "The spider uddi needs either url=..., a registry's inquiry address, "
                "or seeds=..., a file of them."
            )

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        if task.kind != INQUIRY:
            return request
        call = _call(task)
        request.headers["Content-Type"] = 'text/xml; charset="utf-8"'
        request.headers["SOAPAction"] = f'"{call.operation}"'
        request.headers["Accept"] = "text/xml, */*"
        return request.replace(method="POST", body=envelope(call))

    def parse(self, response: Response, **kwargs: object) -> Iterator[Output]:
        task: Task = response.meta["task"]
        if task.kind != INQUIRY:
            yield from super().parse(response)
        elif 300 <= response.status < 400 and header(response, "location"):
            # The call is made again there. A GET, as browsers would send, asks nothing.
            for output in super().parse(response):
                yield _identified(output) if isinstance(output, Link) else output
        else:
            yield from self._inquired(response, task)

    def read(self, response: Response, task: Task) -> Iterator[Output]:
        yield self.http_failure(response) or no_document(response, task)

    def failed(self, task: Task, outcome: Outcome) -> Iterator[Output]:
        if task.kind == INQUIRY:
            yield from self._refused(task, outcome, was_answered=False)
        else:
            yield from super().failed(task, outcome)

    def judge(self, summary: Summary) -> str | None:
        if summary.listings:
            return None
        first = summary.seeds[0]
        if message := could_not_look(summary.seeds):
            if first.reason in (FAULT, NOT_UDDI, "http-404", "http-405"):
                advice = "" if first.reason == FAULT else f" {_WHICH_ADDRESS}"
                cause = (first.detail or "").rstrip(".")
                return f"Could not read the registry at {first.url}: {cause}.{advice}"
            return message
        if summary.failures:
            return f"No service could be read from {first.url}. `wsdlhunter status` says why."
        return f"The registry at {first.url} answers, but lists no service."

    def closing_lines(self, summary: Summary) -> list[str]:
        if not self._in_doubt:
            return []
        registries = counted(len(self._in_doubt), "registry", "registries")
        return [f"Lists that could not be shown to be whole: in {registries}"]

    def _inquired(self, response: Response, task: Task) -> Iterator[Output]:
        call = _call(task)
        reply = open_reply(call, response.body, header(response, "content-type"))
        failure = self.http_failure(response)
        if isinstance(reply, Outcome):
            # A fault comes as HTTP 500, and says for itself whether asking again can help.
            if failure and (reply.reason != FAULT or failure.reason in _LOGIN):
                reply = failure
            elif response.status in (429, 503):
                reply.transient = True
            yield from self._refused(task, reply, was_answered=True)
        elif call == find_all(3, FIND_BUSINESS) and reply.get("generic", "3")[:1] in "12":
            yield from _as_v2(task, None)
        else:
            fresh: set[str] = set()
            walk = Walk(task.url, lambda key: self._is_new(task, key, fresh))
            yield from self._outputs(task, walk.answered(call, reply))
            # Only now, so that a reply which could not be read to its end hides nothing.
            for key in fresh:
                self.run.seen.add(key, task.zone)

    def _is_new(self, task: Task, key: str, fresh: set[str]) -> bool:
        name = f"{task.url} {key.lower()}"
        if name in fresh or self.run.seen.has(name, task.zone):
            return False
        fresh.add(name)
        return True

    def _refused(self, task: Task, refusal: Outcome, was_answered: bool) -> Iterator[Output]:
        call = _call(task)
        is_first = call == find_all(3, FIND_BUSINESS) and not is_too_large(refusal)
        if self.will_retry(task, refusal):
            yield refusal
        elif is_first and was_answered and _may_be_v2(refusal):
            yield from _as_v2(task, refusal)
        elif task.context.get("bare") and not was_answered and refusal.reason != "robots":
            plain = "http" + task.url.removeprefix("https")
            yield Outcome("no-https", refusal.detail)
            yield replace(_link(plain, call), redirect=True)
        else:
            if earlier := task.context.get("v3"):
                refusal = _both(Outcome(**earlier), refusal)
            walk = Walk(task.url, lambda key: True)
            yield from self._outputs(task, walk.refused(call, refusal))

    def _outputs(self, task: Task, steps: Iterable[Step]) -> Iterator[Output]:
        for step in steps:
            if isinstance(step, Call):
                yield _link(task.url, step)
            elif isinstance(step, Doubt):
                yield self._doubt(task, step)
            else:
                if isinstance(step, Outcome) and step.failed and step.reason == FAULT:
                    self._warn(f"{task.url}: {step.detail}")
                yield step

    def _doubt(self, task: Task, doubt: Doubt) -> Outcome:
        which = f"names that start with {doubt.prefix!r}" if doubt.prefix else "names"
        detail = f"the registry truncates its list, and some {which} may be out of reach"
        if task.url not in self._in_doubt:
            self._in_doubt.add(task.url)
            self._warn(f"{task.url}: {detail}. Its operator can raise its limit on rows.")
        return Outcome("truncated-list", detail)

    def _warn(self, message: str) -> None:
        if message not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add(message)
            self.logger.warning("%s", printable(message))


def _seed(row: int, url: str, bare: bool = False) -> Seed:
    # With the path, since one server may hold several registries.
    registry = site_of(url) + canonical(url).removeprefix(origin_of(url)).rstrip("/")
    notes = {"bare": True} if bare else {}
    return Seed(row, _link(url, find_all(3, FIND_BUSINESS), **notes), registry)


def _call(task: Task) -> Call:
    return Call(**task.context["call"])


def _link(url: str, call: Call, **notes: object) -> Link:
    # Details go before lists, which keeps the queue short and gives results early.
    priority = {FIND_BUSINESS: 100, FIND_SERVICE: 50}.get(call.operation, 500)
    return _identified(Link(url, INQUIRY, priority, 0, {"call": asdict(call), **notes}))


def _identified(link: Link) -> Link:
    identity = json.dumps([link.url, link.context], sort_keys=True)
    return replace(link, identity=identity, key=text_key(identity))


def _may_be_v2(refusal: Outcome) -> bool:
    """A busy registry, or one that wants a login, has not said that it lacks v3."""
    return refusal.reason == "http-500" or not (refusal.transient or refusal.reason in _LOGIN)


def _as_v2(task: Task, refusal: Outcome | None) -> Iterator[Output]:
    """Ask again in v2. As a redirect, so that the start URL's outcome is that of the new call."""
    link = _link(task.url, find_all(2, FIND_BUSINESS), v3=refusal and asdict(refusal))
    yield Outcome("redirect", f"to UDDI v2, as {refusal.detail}" if refusal else "to UDDI v2")
    yield replace(link, redirect=True)


def _both(v3: Outcome, v2: Outcome) -> Outcome:
    """Either refusal may be the one that matters, so both are told."""
    if v3.detail == v2.detail:
        return v2
    reason = FAULT if FAULT in (v3.reason, v2.reason) else v2.reason
    return Outcome(reason, f"as UDDI v3, {v3.detail}; as v2, {v2.detail}", failed=True)
