"""Send requests to one origin with its credentials, in the scheme that it takes."""

import asyncio
import re
import ssl
from collections.abc import Callable
from contextlib import nullcontext

from yarl import URL

from wsdlhunter.items import Zone
from wsdlhunter.net import ntlm
from wsdlhunter.net.credentials import Login
from wsdlhunter.net.exchange import HttpRequest, HttpResponse, Pool

# Windows locks an account after a handful of wrong passwords.
_MOST_REJECTIONS = 3
_QUOTED = re.compile(r'"[^"]*"')
_OFFER = re.compile(r"\s*([A-Za-z][\w-]*)(?:\s+(\S+).*)?\s*")


class SignIn:
    def __init__(self, login: Login, new_pool: Callable[[Zone | None], Pool]) -> None:
        self._login, self._new_pool = login, new_pool
        # DOMAIN\user is a Windows account, whose password need not be sent at all.
        self._auth = login.auth or ("ntlm" if "\\" in (login.username or "") else "basic")
        # NTLM signs a connection in, not a request, so a pool serves one request at a time.
        self._idle: dict[Zone | None, list[Pool]] = {}
        self._accepted = False
        self._rejections = 0
        self._first_handshake = asyncio.Lock()

    async def send(
        self, request: HttpRequest, url: URL, context: ssl.SSLContext | None, zone: Zone | None
    ) -> HttpResponse:
        idle = self._idle.setdefault(zone, [])
        pool = idle.pop() if idle else self._new_pool(zone)

        async def send(authorization: str | None) -> HttpResponse:
            secrets = {"Authorization": authorization} if authorization else {}
            return await pool.send(request, url, context, self._login.headers | secrets, True)

        try:
            response = await self._answer(send, request, url)
        finally:
            idle.append(pool)
        if response.status in (401, 403):
            response.refusal = self._refusal(response)
        return response

    async def close(self) -> None:
        for pools in self._idle.values():
            for pool in pools:
                await pool.close()

    async def _answer(self, send: ntlm.Send, request: HttpRequest, url: URL) -> HttpResponse:
        login = self._login
        sends_basic = login.username is not None and self._auth == "basic"
        response = await send(login.basic if sends_basic else None)
        if response.status != 401 or login.username is None:
            return response
        offered = _offers(response)
        scheme = next((each for each in ("NTLM", "Negotiate") if each.lower() in offered), None)
        if scheme and login.auth != "basic" and not (sends_basic and "basic" in offered):
            self._auth = "ntlm"
            async with nullcontext() if self._accepted else self._first_handshake:
                return await self._shake_hands(send, scheme, request, url) or response
        if "basic" in offered and not (sends_basic or login.auth):
            self._auth = "basic"
            return await send(login.basic)
        return response

    async def _shake_hands(
        self, send: ntlm.Send, scheme: str, request: HttpRequest, url: URL
    ) -> HttpResponse | None:
        if self._has_given_up:
            return None
        handshake = ntlm.Handshake(self._login, url.raw_host or "", request.secured)
        response = await send(f"{scheme} {handshake.opening()}")
        challenge = _offers(response).get(scheme.lower()) if response.status == 401 else None
        if challenge and (proof := handshake.reply(challenge)):
            response = await send(f"{scheme} {proof}")
            self._rejections += response.status == 401
            self._accepted |= response.status != 401
        return response

    @property
    def _has_given_up(self) -> bool:
        return not self._accepted and self._rejections >= _MOST_REJECTIONS

    def _refusal(self, response: HttpResponse) -> str:
        if self._has_given_up:
            return (
                f"it refused the password {_MOST_REJECTIONS} times, so it is no longer tried, "
                "lest the account be locked; correct it and add retry=1"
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
