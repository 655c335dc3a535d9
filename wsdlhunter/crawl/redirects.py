"""A redirect is a link of its own, so that pace, robots.txt, scope and the guard hold for it."""

from collections.abc import Iterator

from wsdlhunter.items import Link, Outcome, Output, Task
from wsdlhunter.urls import resolve, url_key

# Sites bounce a client through a page that sets a cookie, so one return to a URL is no loop.
_RETURNS = 1


def follow_redirect(task: Task, location: str, most: int) -> Iterator[Output]:
    target = resolve(task.url, location)
    if target is None:
        yield Outcome("bad-redirect", "it redirects to something other than http", failed=True)
        return
    chain = [*task.context.get("redirects", ()), task.key]
    returns = chain.count(url_key(target))
    if returns > _RETURNS or len(chain) > most:
        yield Outcome("redirect-loop", "it loops, or passes REDIRECT_MAX_TIMES", failed=True)
        return
    yield Outcome("redirect", target)
    context = {**task.context, "redirects": chain}
    yield Link(target, task.kind, task.priority + 1, 0, context, redirect=True, again=returns > 0)
