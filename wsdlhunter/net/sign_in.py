"""Send requests to one origin with its credentials, in the scheme that it takes."""

import asyncio
import re
import ssl
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from itertools import chain

from yarl import URL

from wsdlhunter.items import Zone
from wsdlhunter.net import ntlm
from wsdlhunter.net.credentials import Login
from wsdlhunter.net.exchange import HttpRequest, HttpResponse, Pool

# Windows locks an account after a handful of wrong passwords.
_MOST_REJECTIONS = 3
# IIS says 401.1 to a wrong password, and these once the account has signed in.
_PATH_DENIED = re.compile(rb"(?:Error|Error message|<title>[^<]*) 401\.[235]\b")
_QUOTED = re.compile(r'"[^"]*"')
_OFFER = re.compile(r"\s*([A-Za-z][\w-]*)(?:\s+(\S+).*)?\s*")


_SendOn = Callable[[Pool, URL, str | None], Awaitable[HttpResponse]]


class SignIn:
    def __init__(self, login: Login, new_pool: Callable[[Zone | None], Pool]) -> None:
        self._login, self._new_pool = login, new_pool
        # DOMAIN\user is a Windows account, whose password need not be sent at all.
        self._auth = login.auth or ("ntlm" if "\\" in (login.username or "") else "basic")
        # NTLM signs a connection in, not a request, so a pool serves one request at a time.
        self._idle: dict[Zone | None, list[Pool]] = {}
        self._accepted = False
        self._rejections = 0
        self._unproven = asyncio.Lock()
        # Where a handshake ended in 401. If only the path was denied, that connection is signed in.
        self._doubtful: dict[Zone | None, Pool] = {}
        self._denied: set[str] = set()

    async def send(
        self, request: HttpRequest, url: URL, context: ssl.SSLContext | None, zone: Zone | None
    ) -> HttpResponse:
        async def send_on(pool: Pool, at: URL, authorization: str | None) -> HttpResponse:
            secrets = {"Authorization": authorization} if authorization else {}
            asked = request if at == url else replace(request, method="GET", body=b"", wanted=None)
            return await pool.send(asked, at, context, self._login.headers | secrets, True)

        idle = self._idle.setdefault(zone, [])
        pool = idle.pop() if idle else self._new_pool(zone)
        try:
            response, scheme = await self._answer(partial(send_on, pool, url))
            if scheme and not self._accepted:
                async with self._unproven:
                    proven = await self._prove(send_on, scheme, request, url, zone, pool)
                    if self._accepted and (held := self._doubtful.pop(zone, pool)) is not pool:
                        idle.append(held)
                response, scheme = (
                    proven or response,
                    scheme if self._accepted and not proven else None,
                )
            if scheme:
                send = partial(send_on, pool, url)
                response = await self._shake_hands(send, scheme, request, url)
        finally:
            if pool is not self._doubtful.get(zone):
                idle.append(pool)
        if response.status in (401, 403):
            response.refusal = self._refusal(response)
        return response

    async def close(self) -> None:
        for pool in chain(*self._idle.values(), self._doubtful.values()):
            await pool.close()

    async def _answer(self, send: ntlm.Send) -> tuple[HttpResponse, str | None]:
        """The answer, and the scheme of the NTLM handshake that it calls for, if it does."""
        login = self._login
        sends_basic = login.username is not None and self._auth == "basic"
        response = await send(login.basic if sends_basic else None)
        if response.status != 401 or login.username is None:
            return response, None
        offered = _offers(response)
        scheme = next((each for each in ("NTLM", "Negotiate") if each.lower() in offered), None)
        if scheme and login.auth != "basic" and not (sends_basic and "basic" in offered):
            self._auth = "ntlm"
            return response, scheme
        if "basic" in offered and not (sends_basic or login.auth):
            self._auth = "basic"
            return await send(login.basic), None
        return response, None

    async def _prove(
        self,
        send_on: _SendOn,
        scheme: str,
        request: HttpRequest,
        url: URL,
        zone: Zone | None,
        own: Pool,
    ) -> HttpResponse | None:
        """Ask for a URL while the password may be wrong, spending as few tries as can be.

        A 401 after a handshake means a wrong password, or a path that is closed to the account.
        """
        if self._accepted:
            return None
        if pool := self._doubtful.get(zone):
            response = await send_on(pool, url, None)  # This costs no try.
            self._accepted = response.status < 400
            if response.status != 401:
                return response
        if self._has_given_up:
            return None
        pool = self._doubtful.setdefault(zone, own)
        response = await self._shake_hands(partial(send_on, pool, url), scheme, request, url)
        # One try goes to the site's root, which an account can usually read, or to its like.
        self._denied.add(url.path)
        if not (self._accepted or self._has_given_up or self._denied & {"/", "/robots.txt"}):
            self._denied.add("/")
            send = partial(send_on, pool, url.origin() / "")
            if (await send(None)).status == 401:
                await self._shake_hands(send, scheme, request, url)
        return response

    async def _shake_hands(
        self, send: ntlm.Send, scheme: str, request: HttpRequest, url: URL
    ) -> HttpResponse:
        handshake = ntlm.Handshake(self._login, url.raw_host or "", request.secured)
        response = await send(f"{scheme} {handshake.opening()}")
        challenge = _offers(response).get(scheme.lower()) if response.status == 401 else None
        if challenge and (proof := handshake.reply(challenge)):
            response = await send(f"{scheme} {proof}")
            signed_in = response.status != 401 or bool(_PATH_DENIED.search(response.body))
            self._rejections += not signed_in
            self._accepted |= signed_in
        return response

    @property
    def _has_given_up(self) -> bool:
        return not self._accepted and self._rejections >= _MOST_REJECTIONS

    def _refusal(self, response: HttpResponse) -> str:
        if self._has_given_up:
            return (
                f"it refused the password {_MOST_REJECTIONS} times, so it is no longer tried, "
                "lest the account be locked; correct it and add retry=1. If it is right, "
                "those paths are closed to the account: start from a URL that it may read"
            )
        asks = ", ".join(_offers(response))[:60]
        return "it did not accept the credentials" + (f" (it asks for {asks})" if asks else "")


def _offers(response: HttpResponse) -> dict[str, str]:
    """The schemes of a 401 in lower case, each with its token."""
    text = b",".join(
        value for name, value in response.headers if name.lower() == b"www-authenticate"
    )
    offers = map(_OFFER.fullmatch, _QUOTED.sub("", text.decode("latin-1")).split(","))
    return {offer[1].lower(): offer[2] or "" for offer in offers if offer}
