"""DNS behind the address guard. A connection can only use an address that was checked here."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv6Address

from aiohttp.abc import AbstractResolver, ResolveResult
from cachetools import TTLCache

from wsdlhunter.items import Zone
from wsdlhunter.net.failures import FetchError
from wsdlhunter.scope.guard import Address, Guard, address_in, is_localhost, zone_of

_KEEP_SECONDS = 300
_KEEP_NAMES = 10_000
_STRICTEST_FIRST: list[Zone] = ["public", "private", "loopback"]


class Directory:
    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self._names: TTLCache[str, list[Address]] = TTLCache(_KEEP_NAMES, _KEEP_SECONDS)
        # Look-ups block, and dead domains are slow; they must not queue behind each other.
        self._threads = ThreadPoolExecutor(64, "dns")

    async def zone(self, host: str, port: int) -> Zone:
        """The class of a start URL's host; the strictest, if it has addresses of several."""
        zones = map(zone_of, await self.addresses(host, port))
        return min(zones, key=_STRICTEST_FIRST.index)

    async def allowed(self, host: str, port: int, zone: Zone) -> list[Address]:
        addresses = await self.addresses(host, port)
        refusals = {each: self.guard.check_address(host, each, port, zone) for each in addresses}
        allowed = [address for address, refusal in refusals.items() if refusal is None]
        if not allowed and (refusal := refusals[addresses[0]]):
            raise FetchError(refusal)
        return allowed

    async def look_up(self, host: str) -> list[str]:
        answers = await asyncio.get_running_loop().run_in_executor(
            self._threads, socket.getaddrinfo, host, None, socket.AF_UNSPEC, socket.SOCK_STREAM
        )
        return [str(response[4][0]) for response in answers]

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    async def addresses(self, host: str, port: int) -> list[Address]:
        if address := address_in(host):
            return [address]
        if is_localhost(host):
            return [IPv4Address("127.0.0.1"), IPv6Address("::1")]
        if refusal := self.guard.check_name(host, port):
            raise FetchError(refusal)
        if not (addresses := self._names.get(host)):
            addresses = list(filter(None, map(address_in, await self.look_up(host))))
            if not addresses:
                raise socket.gaierror(socket.EAI_NONAME, host)
            self._names[host] = addresses
        return addresses


class GuardedResolver(AbstractResolver):
    def __init__(self, directory: Directory, zone: Zone | None) -> None:
        self._directory, self._zone = directory, zone

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        name = host.rstrip(".")
        zone = self._zone or await self._directory.zone(name, port)
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in await self._directory.allowed(name, port, zone)
        ]

    async def close(self) -> None:
        """The directory belongs to the client."""
