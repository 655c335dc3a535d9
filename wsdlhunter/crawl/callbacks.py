"""Run a spider's own callbacks and errbacks, while the chain keeps redirects, retries and WSDLs."""

import inspect
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.misc import arg_to_iter
from twisted.python.failure import Failure

from wsdlhunter.crawl.requests import REQUEST, UnstorableRequest, as_link, restored
from wsdlhunter.crawl.responses import kept_headers
from wsdlhunter.items import IMPORT, Capture, Outcome, Output, Task
from wsdlhunter.spidermiddlewares.visit import make_visit
from wsdlhunter.wsdl.xml.sniff import sniff

if TYPE_CHECKING:
    from wsdlhunter.crawl.spider import HunterSpider


def make_request(spider: "HunterSpider", task: Task) -> Request:
    stored = task.context.get(REQUEST, {})
    if not stored and type(spider).parse is _built_in_parse(type(spider)):
        return spider.request_for(task)
    task.known = None  # A 304 has no body to give to a callback.
    if "callback" in stored:
        request = Request(task.url, meta={"task": task, "verbatim_url": True}, dont_filter=True)
    else:
        request = spider.request_for(task)
    callbacks = _Callbacks(spider, task)
    return restored(request, task).replace(callback=callbacks.respond, errback=callbacks.fail)


def link_or_refusal(
    spider: "HunterSpider", request: Request, task: Task, number: int, response: Response | None
) -> Output:
    """What becomes of the `number`th request that was yielded for a task."""
    try:
        link = as_link(request, spider, f"{task.key}.{number}", response.meta if response else None)
    except UnstorableRequest as refusal:
        spider.logger.error("%s", refusal)
        return Outcome("refused-request", str(refusal), failed=True)
    return spider.adopt(link, task)


class _Callbacks:
    def __init__(self, spider: "HunterSpider", task: Task) -> None:
        self._spider, self._task = spider, task
        self._stored: dict[str, Any] = task.context.get(REQUEST, {})

    async def respond(self, response: Response, **cb_kwargs: Any) -> AsyncIterator[Any]:
        spider, task = self._spider, self._task
        if task.kind != IMPORT and self._is_for_callback(response):
            if failure := spider.http_failure(response):
                yield failure
                if spider.will_retry(task, failure):
                    return
            if "download_stopped" not in response.flags and (kind := sniff(response.body)):
                yield Capture(kind, kept_headers(response), response.body)
            callback = getattr(spider, self._stored.get("callback", "parse"))
            async for output in _outputs(partial(callback, response, **cb_kwargs)):
                yield output
            return
        failure = None
        for output in self._as_built_in(response):
            failure = output if isinstance(output, Outcome) and output.failed else failure
            yield output
        if failure and "errback" in self._stored and not spider.will_retry(task, failure):
            error = Failure(HttpError(response, failure.detail))
            error.request = response.request  # type: ignore[attr-defined]
            async for output in _outputs(partial(getattr(spider, self._stored["errback"]), error)):
                yield output

    async def fail(self, failure: Failure) -> AsyncIterator[Any]:
        """Errbacks skip the spider middlewares, so this makes its own visit."""
        spider, task = self._spider, self._task
        outcome = spider.outcome_of(failure)
        found: list[Output] = (
            [outcome] if "callback" in self._stored else list(spider.failed(task, outcome))
        )
        if "errback" in self._stored and not spider.will_retry(task, outcome):
            try:
                errback = partial(getattr(spider, self._stored["errback"]), failure)
                async for output in _outputs(errback):
                    if isinstance(output, Request):
                        found.append(link_or_refusal(spider, output, task, len(found), None))
                    elif isinstance(output, Output):
                        found.append(output)
                    elif not isinstance(output, Failure):
                        yield output
            except Exception:
                spider.logger.exception("The errback for %s failed", task.url)
        yield make_visit(spider, task, found)

    def _as_built_in(self, response: Response) -> list[Any]:
        spider, task = self._spider, self._task
        if "callback" not in self._stored:
            return list(_built_in_parse(type(spider))(spider, response))
        return spider.redirection(response, task) or [spider.http_failure(response)]

    def _is_for_callback(self, response: Response) -> bool:
        """The statuses that Scrapy's HttpErrorMiddleware lets through."""
        spider, meta, status = self._spider, response.meta, response.status
        if 200 <= status < 300 or meta.get("handle_httpstatus_all"):
            return True
        if "handle_httpstatus_list" in meta:
            return status in meta["handle_httpstatus_list"]
        if status in getattr(spider, "handle_httpstatus_list", ()):
            return True
        allowed = spider.settings.getlist("HTTPERROR_ALLOWED_CODES")
        is_allowed = spider.settings.getbool("HTTPERROR_ALLOW_ALL") or status in map(int, allowed)
        return is_allowed and not spider.redirection(response, self._task)


async def _outputs(call: Callable[[], Any]) -> AsyncIterator[Any]:
    """Scrapy lets a callback return or yield, with or without `async`."""
    if inspect.isawaitable(result := call()):
        result = await result
    if isinstance(result, AsyncIterator):
        async for output in result:
            yield output
    else:
        for output in arg_to_iter(result):
            yield output


def _built_in_parse(spider: type[Spider]) -> Callable[..., Any]:
    """A subclass's `parse` is its callback. Ours also follows redirects and keeps imports."""
    ours = (each for each in spider.__mro__ if each.__module__.startswith("wsdlhunter."))
    parse: Callable[..., Any] = next(vars(each)["parse"] for each in ours if "parse" in vars(each))
    return parse
