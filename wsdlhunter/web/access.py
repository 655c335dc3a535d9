"""Who may talk to the server, and what a browser may do with its answers."""

import secrets
import socket
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from fastapi import HTTPException, Request, Response
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wsdlhunter.scope.guard import address_in, is_localhost
from wsdlhunter.urls import host_of

MAX_FORM_BYTES = 32 * 1024

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Crawled sites learn nothing of the catalog, and our own form still names its Origin.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


@dataclass(frozen=True, slots=True)
class Access:
    names: frozenset[str] = frozenset()  # Host names that are ours, besides localhost.
    token: str | None = field(default=None, repr=False)  # Needed to start or stop a crawl.
    form_key: str = field(default_factory=secrets.token_urlsafe, repr=False)

    def knows(self, host: str) -> bool:
        """DNS rebinding needs a name, so an address in figures is always safe."""
        return host in self.names or is_localhost(host) or address_in(host) is not None

    def check_form(self, request: Request, form_key: str) -> None:
        """Refuse a form that was not sent from one of our own pages."""
        site, origin = (request.headers.get(name) for name in ("sec-fetch-site", "origin"))
        foreign = origin is not None and origin.partition("://")[2] != request.headers["host"]
        if foreign or site not in (None, "same-origin"):
            raise HTTPException(403, "This form was sent from another site, so it was refused.")
        if not _same(form_key, self.form_key):
            raise HTTPException(403, "This form has expired. Reload its page, and send it again.")

    def admits(self, token: str) -> bool:
        return self.token is None or _same(token.strip(), self.token)


def access_for(host: str, on_loopback: bool, names: Iterable[str], token: str | None) -> Access:
    """An extra name means a proxy or other machines, so then too a token is needed."""
    extra = {host_of(name if "://" in name else f"//{name}") for name in names}
    own = {host.lower()} if on_loopback else {host.lower(), socket.gethostname().lower()}
    if not token and (extra or not on_loopback):
        token = secrets.token_urlsafe(18)
    return Access(frozenset(own | extra) - {""}, token or None)


class Gate:
    """Refuses foreign Host headers and oversized forms, and hardens every response."""

    def __init__(
        self, app: ASGIApp, access: Access, refuse: Callable[[Request, int, str], Response]
    ) -> None:
        self._app, self._access, self._refuse = app, access, refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def harden(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        headers, answer = Headers(scope=scope), self._app
        host, length = host_of("//" + headers.get("host", "")), headers.get("content-length", "0")
        if not self._access.knows(host):
            text = "This server does not answer to that host name. Add it with --allow-host.\n"
            answer = Response(text, 400, media_type="text/plain")
        elif "transfer-encoding" in headers or int(length) > MAX_FORM_BYTES:
            text = f"A request must state its length, and that is at most {MAX_FORM_BYTES} bytes."
            answer = self._refuse(Request(scope), 413, text)
        elif scope["method"] == "HEAD":
            scope = {**scope, "method": "GET"}  # The server drops the body.
        return await answer(scope, receive, harden)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))
