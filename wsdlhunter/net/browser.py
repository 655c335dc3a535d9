"""Run a page in Chromium, which has no network of its own: a function answers all that it asks."""

import asyncio
import os
import shutil
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from wsdlhunter.errors import UserError
from wsdlhunter.scope.safety import is_harmful

if TYPE_CHECKING:
    from playwright import async_api as api

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_FLAGS = [
    # Whatever Playwright does not intercept finds no host, not even by its IP address.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
]
_UNSEEN = ("image", "media", "font", "stylesheet", "manifest", "texttrack")
_PAGES_AT_ONCE = 2
_MOST_VIEWS = 30
_PATIENCE = 30.0  # Seconds that a page may take, not counting the waits for our own downloads.
_QUIET = 0.6
_FIRST_QUIET = 2.5  # For a page that has not changed yet: it may be waiting for a timer.
_TICK = 0.2
# Links inside web components are no part of the markup, so they are added to it.
_MARKUP = """() => {
  const shadows = node => [...node.querySelectorAll("*")].filter(each => each.shadowRoot)
    .map(each => each.shadowRoot.innerHTML + shadows(each.shadowRoot)).join("");
  return document.documentElement.outerHTML + shadows(document);
}"""
_ROUTES = """() => [...document.links].map(link => link.getAttribute("href"))
  .filter(href => /^#[!/]/.test(href))"""


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes


# Gets a request's method, URL, headers and kind of resource. None refuses the request.
Fetch = Callable[[str, str, dict[str, str], str], Awaitable[Reply | None]]


class RenderError(Exception):
    """The page did not come to rest, or Chromium failed on it."""


def find_chromium() -> str:
    if find_spec("playwright") is None:
        raise UserError('render=1 needs Playwright: pip install "wsdlhunter[browser]"')
    if path := next(filter(None, map(shutil.which, _PROGRAMS)), None):
        return path
    with ThreadPoolExecutor(1) as thread:  # Playwright's blocking API refuses to share a loop.
        path = thread.submit(_playwrights_own).result()
    if Path(path).exists():
        return path
    raise UserError(
        "render=1 needs Chromium, and found none. Install it so that `chromium` is on the PATH "
        "(Debian: apt install chromium), or run: playwright install chromium"
    )


def _playwrights_own() -> str:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        return playwright.chromium.executable_path


class Browser:
    """Chromium is started for the first page that needs it, and again if it has crashed."""

    def __init__(self, program: str, user_agent: str) -> None:
        self._program, self._user_agent = program, user_agent
        self._playwright: api.Playwright | None = None
        self._browser: api.Browser | None = None
        self._starting, self._turns = asyncio.Lock(), asyncio.Semaphore(_PAGES_AT_ONCE)

    async def render(self, url: str, fetch: Fetch, views: list[tuple[str, str]]) -> None:
        """Add the URL and markup of each frame to `views`. They are kept if RenderError follows."""
        from playwright.async_api import Error

        async with self._turns:
            browser, context = await self._started(), None
            try:
                context = await browser.new_context(
                    user_agent=self._user_agent, service_workers="block", accept_downloads=False
                )
                async with asyncio.timeout(_PATIENCE) as deadline:
                    await _Tab(context, fetch, deadline).read(url, views)
            except TimeoutError:
                raise RenderError(f"it was still busy after {_PATIENCE:.0f} s") from None
            except Error as error:
                raise RenderError(error.message.partition("\n")[0]) from None
            finally:
                with suppress(Error):
                    if context:
                        await context.close()

    async def close(self) -> None:
        if self._playwright:
            await self._playwright.stop()  # This ends Chromium too.

    async def _started(self) -> "api.Browser":
        from playwright.async_api import Error, async_playwright

        async with self._starting:
            self._playwright = self._playwright or await async_playwright().start()
            if not (self._browser and self._browser.is_connected()):
                try:
                    self._browser = await self._playwright.chromium.launch(
                        executable_path=self._program,
                        args=_FLAGS,
                        # Chromium refuses to sandbox itself as root.
                        chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                        handle_sigint=False,
                    )
                except Error as error:
                    raise UserError(
                        f"{self._program} did not start: {error.message.splitlines()[0]}. See "
                        "that it runs by itself, with its sandbox, or leave out render=1."
                    ) from None
            return self._browser


class _Tab:
    def __init__(
        self, context: "api.BrowserContext", fetch: Fetch, deadline: asyncio.Timeout
    ) -> None:
        self._context, self._fetch, self._deadline = context, fetch, deadline
        self._asked: set[str] = set()
        self._links: int | None = None
        self._waiting = 0
        self._left = _PATIENCE
        self._active_at = time.monotonic()

    async def read(self, url: str, views: list[tuple[str, str]]) -> None:
        self._context.set_default_timeout(0)
        await self._context.route("**/*", self._answer)
        await self._context.route_web_socket("**/*", lambda socket: socket.close())
        page = await self._context.new_page()
        await page.goto(url, wait_until="commit")
        routes: list[str] = []  # A single-page application keeps its other views behind `#/`.
        for done in range(_MOST_VIEWS):
            await self._rest(page, views, _QUIET if done else _FIRST_QUIET)
            found = [route for route in await page.evaluate(_ROUTES) if not is_harmful("", route)]
            routes += [route for route in dict.fromkeys(found) if route not in routes]
            if done == len(routes):
                return
            self._deadline.reschedule(asyncio.get_running_loop().time() + _PATIENCE)
            await page.evaluate("route => { location.hash = route }", routes[done])
        raise RenderError(f"it has more than {_MOST_VIEWS} views")

    async def _rest(self, page: "api.Page", views: list[tuple[str, str]], quiet: float) -> None:
        """Wait until the page neither asks for anything nor gains links."""
        from playwright.async_api import Error

        self._active_at, first = time.monotonic(), len(views)
        while self._waiting or time.monotonic() - self._active_at < quiet:
            await asyncio.sleep(_TICK)
            with suppress(Error):  # A frame may be on its way to another address.
                views[first:] = [(f.url, await f.evaluate(_MARKUP)) for f in page.frames]
            # A clock or a spinner changes the markup for ever.
            count = sum(_links_in(markup) for _, markup in views[first:])
            if count != self._links:
                quiet, self._links, self._active_at = _QUIET, count, time.monotonic()

    async def _answer(self, route: "api.Route") -> None:
        from playwright.async_api import Error

        request = route.request
        with suppress(Error):  # The page has been closed.
            if request.resource_type in _UNSEEN:
                # A refused style sheet stops some applications.
                await route.fulfill(body="", content_type="text/css")
                return
            is_new = request.url not in self._asked  # A page that polls is at rest all the same.
            self._asked.add(request.url)
            self._pause(+is_new)
            try:
                reply = await self._fetch(
                    request.method, request.url, request.headers, request.resource_type
                )
            finally:
                self._pause(-is_new)
            if reply and self._links is None:
                self._links = _links_in(reply.body.decode())  # The page, before it has run.
            if reply is None:
                await route.abort("aborted")  # With this code a page stays where it is.
            else:
                await route.fulfill(status=reply.status, headers=reply.headers, body=reply.body)

    def _pause(self, step: int) -> None:
        """The page's time stands still while it waits for us, as it does for long when polite."""
        if not step:
            return
        now, when = asyncio.get_running_loop().time(), self._deadline.when()
        self._left = self._left if when is None else when - now
        self._waiting += step
        self._active_at = time.monotonic()
        with suppress(RuntimeError):  # It has run out.
            self._deadline.reschedule(None if self._waiting else now + self._left)


def _links_in(markup: str) -> int:
    return markup.count("href") + markup.count("://")
