"""Recheck what the catalog knows: each WSDL and, apart from it, each endpoint."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from scrapy import Request
from scrapy.http import Response

from wsdlhunter.crawl.mex import for_metadata
from wsdlhunter.crawl.responses import no_document
from wsdlhunter.crawl.spider import HunterSpider
from wsdlhunter.items import ENDPOINT, MEX, Capture, Link, Outcome, Output, Probe, Task
from wsdlhunter.jobs import Summary
from wsdlhunter.net.mirrors import SampleMirror
from wsdlhunter.scope.availability import (
    NOT_CHECKED,
    endpoint_is_up,
    monitored_origins,
    probe_address,
)
from wsdlhunter.urls import url_key


class MonitorSpider(HunterSpider):
    name = "monitor"
    accepts = ("include",)

    def configure(self) -> None:
        self.origin = "monitor"
        self._tally: Counter[tuple[str, bool]] = Counter()
        self._servers = ExitStack()
        included = self.rechecks = frozenset(monitored_origins(self.arguments.text("include")))
        self.identity["include"] = sorted(included)
        if "sample" in included:
            from wsdlhunter.sample.server import serve

            self.mirror = SampleMirror(self._servers.enter_context(serve()).origin)

    def request_for(self, task: Task) -> Request:
        request = super().request_for(task)
        if task.kind == ENDPOINT:
            request.meta["wanted"] = lambda answer, chunk: not chunk or answer.status >= 400
        return for_metadata(request, soap) if (soap := task.context.get(MEX)) else request

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Output]:
        task: Task = response.meta["task"]
        outputs = list(super().parse(response))
        if "services" not in task.context:  # An import, or a subclass's own request.
            yield from outputs
        elif any(isinstance(output, Link) for output in outputs):
            yield from (self._own_redirect(task, output) for output in outputs)
        elif loops := [
            o for o in outputs if isinstance(o, Outcome) and o.reason == "redirect-loop"
        ]:
            yield from self._probe(task, False, loops[0])
        elif task.kind == ENDPOINT:
            up = endpoint_is_up(response.status, response.body)
            yield from self._probe(task, up, None if up else self.http_failure(response))
        elif wsdls := [o for o in outputs if isinstance(o, Capture) and o.kind == "wsdl"]:
            # A listing's WSDL that has come back is left for its registry's crawl to record.
            yield from wsdls if task.context["record"] else ()
            yield from self._probe(task, True, None)
        else:
            failure = self.http_failure(response) or no_document(response, task)
            yield from self._probe(task, response.status == 401, failure)

    def read(self, response: Response, task: Task) -> Iterator[Output]:
        yield from ()

    def failed(self, task: Task, outcome: Outcome) -> Iterator[Output]:
        unasked = outcome.reason in NOT_CHECKED
        if unasked and task.kind == ENDPOINT and "redirects" in task.context:
            # It did answer, and sent the probe somewhere closed to it, such as a sign-in page.
            yield from self._probe(task, True, outcome)
        elif unasked or "services" not in task.context:
            yield outcome
        else:
            yield from self._probe(task, False, outcome)

    def judge(self, summary: Summary) -> str | None:
        if "proxy" in summary.failures and not summary.queues["done"]:
            return "Nothing was checked, since the proxy did not work. Check http_proxy."
        if any(summary.queues.values()):
            return None
        return (
            "The catalog has nothing to monitor. Crawl a site or registry first; services from "
            "files, archives and the sample are only checked with include=file,archive,sample."
        )

    def closing_lines(self, summary: Summary) -> list[str]:
        return [
            f"{title}: {self._tally[target, True]:,} up, {self._tally[target, False]:,} down"
            for title, target in (("WSDLs", "wsdl"), ("Endpoints", ENDPOINT))
        ]

    def closed(self, reason: str) -> None:
        self._servers.close()

    def _own_redirect(self, task: Task, output: Output) -> Output:
        """Each probe follows its own redirects, or two that meet would share one result."""
        if isinstance(output, Link):
            if task.kind == ENDPOINT:
                output.url = probe_address(output.url) or output.url
            output.identity = f"{task.key} {output.url}"
            if output.context:  # Loops are told by the keys of URLs, and a probe's key is not one.
                output.context["redirects"][-1] = url_key(task.url)
        return output

    def _probe(self, task: Task, up: bool, failure: Outcome | None) -> Iterator[Output]:
        if failure:
            yield failure
        if not (failure and self.will_retry(task, failure)):
            self._tally[task.kind, up] += 1
        timing = self.run.timings[task.id]
        milliseconds = round(1000 * timing.latency) if up and timing.sent_at else None
        reason = failure.reason if failure else None
        yield Probe(
            task.context["services"], task.kind, task.context["url"], up, milliseconds, reason
        )
