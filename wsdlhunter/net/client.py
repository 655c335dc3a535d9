"""One HTTP exchange, within the guard and the limits. Redirects and retries are the caller's."""

import asyncio
import ssl
import time
from functools import partial

import aiohttp
from aiohttp.abc import AbstractCookieJar
from yarl import URL

from wsdlhunter.config import Config
from wsdlhunter.items import Zone
from wsdlhunter.net.credentials import Keyring, Login
from wsdlhunter.net.credentials_file import read_logins
from wsdlhunter.net.exchange import HttpRequest, HttpResponse, Pool
from wsdlhunter.net.failures import FetchError, explain, proxy_refusal
from wsdlhunter.net.refusals import Refusals
from wsdlhunter.net.resolver import Directory, GuardedResolver
from wsdlhunter.net.sign_in import SignIn
from wsdlhunter.net.tls import Terms, Tls
from wsdlhunter.scope.guard import Guard, address_in, is_localhost, zone_of

__all__ = ["Client", "HttpRequest", "HttpResponse"]


class Client:
    def __init__(
        self,
        config: Config,
        cookies: bool = True,
        verify: bool = False,
        bind: tuple[str, int] | None = None,
    ) -> None:
        self.directory = Directory(Guard(config.fence))
        self._config, self._cookies, self._verify, self._bind = config, cookies, verify, bind
        logins = read_logins(config.credentials)
        self._keyring = Keyring(logins)
        self._tls = Tls(config.ca_file, [each.certificate for each in logins if each.certificate])
        self._refusals = Refusals(self._keyring)
        self._jar: AbstractCookieJar | None = None
        # A pool per zone, so that no URL reuses a connection that its own zone may not open.
        self._pools: dict[Zone | None, Pool] = {}
        self._sign_ins: dict[tuple[Login, URL], SignIn] = {}

    def has_credentials(self, url: str) -> bool:
        """Has the user given credentials for this URL's host and port?"""
        login = self._keyring.find_url(url)
        return login is not None and login.has_secrets

    def learn_password(self, raw_url: str) -> None:
        """Use the `user:password@` of an address that the user typed, for its host alone."""
        self._keyring.learn(raw_url)

    async def fetch(self, request: HttpRequest) -> HttpResponse:
        host = ""
        try:
            url = URL(request.url, encoded=True)
            host, port = (url.raw_host or "").rstrip(".").lower(), url.port or 0
            if not host or url.scheme not in ("http", "https"):
                raise ValueError
            if "@" in url.raw_authority:
                url = url.with_user(None)  # aiohttp would send it, whatever the connection.
            login = self._keyring.find(host, port)
            async with asyncio.timeout(request.timeout or None) as request.deadline:
                await self._check(request, host, port)
                request.sent_at = time.monotonic()
                if url.scheme == "https":
                    return await self._send_secured(request, url, login, (host, port))
                response = await self._send(request, url, login, None)
                if response.status == 407:
                    raise proxy_refusal(407)  # It says nothing of the site.
                return response
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise explain(error, host) from None
        finally:
            # It leads to the task and so to the body, and idle timers keep the request alive.
            request.deadline = None

    async def close(self) -> None:
        for pool in self._pools.values():
            await pool.close()
        for sign_in in self._sign_ins.values():
            await sign_in.close()
        self.directory.close()

    async def _check(self, request: HttpRequest, host: str, port: int) -> None:
        if request.proxy:
            proxy = URL(request.proxy)
            place = proxy.raw_host or "", proxy.port or 0
            await self.directory.allowed(*place, await self.directory.zone(*place))
        if request.proxy and not (address_in(host) or is_localhost(host)):
            # The proxy looks the name up, so the name is all that can be checked.
            if refusal := self.directory.guard.check_name(host, port):
                raise FetchError(refusal)
            request.zone = request.zone or "public"
            return
        request.zone = request.zone or await self.directory.zone(host, port)
        request.host_zone = zone_of((await self.directory.allowed(host, port, request.zone))[0])

    async def _send_secured(
        self, request: HttpRequest, url: URL, login: Login | None, place: tuple[str, int]
    ) -> HttpResponse:
        terms = self._tls.terms(place)
        must_verify = self._verify and not (login and login.insecure)
        while True:
            try:
                response = await self._send(request, url, login, terms)
            except aiohttp.ClientConnectorError as error:
                # The handshake failed, so nothing has been sent yet.
                eased = terms.eased_for(error)
                if eased is None or (must_verify and eased.distrust):
                    raise
                terms = eased
            else:
                response.tls = self._tls.settle(place, terms, request.secured)
                return response

    async def _send(
        self, request: HttpRequest, url: URL, login: Login | None, terms: Terms | None
    ) -> HttpResponse:
        zone = None if request.proxy else request.zone
        login = login if login and login.has_secrets else None
        if login and (login.insecure or (terms and not terms.distrust)):
            context = self._context(terms, login)
            return await self._sign_in(login, url).send(request, url, context, zone)
        if zone not in self._pools:
            self._jar = self._new_jar() if self._jar is None else self._jar
            self._pools[zone] = self._new_pool(self._jar, zone)
        response = await self._pools[zone].send(request, url, self._context(terms, None))
        if login:
            self._refusals.withheld(response, url, terms)
        elif response.status in (401, 403):
            self._refusals.anonymous(response, url)
        return response

    def _context(self, terms: Terms | None, login: Login | None) -> ssl.SSLContext | None:
        return self._tls.context(terms, login.certificate if login else None) if terms else None

    def _sign_in(self, login: Login, url: URL) -> SignIn:
        if (key := (login, url.origin())) not in self._sign_ins:
            # A cookie that credentials have earned is as good as they are, so it stays with them.
            self._sign_ins[key] = SignIn(login, partial(self._new_pool, self._new_jar()))
        return self._sign_ins[key]

    def _new_jar(self) -> AbstractCookieJar:
        if not self._cookies:
            return aiohttp.DummyCookieJar()
        return aiohttp.CookieJar(unsafe=True, quote_cookie=False)

    def _new_pool(self, jar: AbstractCookieJar, zone: Zone | None) -> Pool:
        resolver = GuardedResolver(self.directory, zone)
        return Pool(resolver, jar, self._config.connect_timeout, self._bind)
