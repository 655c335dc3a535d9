"""The address guard: which names may be looked up, and which addresses contacted."""

import re
from dataclasses import dataclass
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from socket import inet_aton

from wsdlhunter.errors import UserError
from wsdlhunter.items import Outcome, Zone
from wsdlhunter.urls import ascii_host

Address = IPv4Address | IPv6Address

_NAT64 = IPv6Network("64:ff9b::/96")
# Python counts these as global: IPv4-compatible and the like, 6to4, and site-local.
_NOT_GLOBAL = tuple(map(IPv6Network, ("::/8", "2002::/16", "fec0::/10")))
_ENTRY = re.compile(r"(?P<place>\[[^\]]+\](?:/\d+)?|[^:]+|.+/\d+):(?P<port>\d{1,5})")
_NUMBERS = re.compile(r"[0-9][0-9a-fx.]*", re.I)
_NAME = re.compile(r"(\*\.)?([a-z0-9_-]+\.)*[a-z0-9_-]*[a-z_-][a-z0-9_-]*")


@lru_cache(maxsize=4096)
def address_in(host: str) -> Address | None:
    """The address that `host` spells out, with any IPv4 address inside it unwrapped."""
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return _old_style_address(host)
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return IPv4Address(int(address) & 0xFFFFFFFF)
        return address.ipv4_mapped or address
    return address


@lru_cache(maxsize=4096)
def zone_of(address: Address) -> Zone:
    # Connecting to 0.0.0.0 reaches this machine.
    if address.is_loopback or address.is_unspecified:
        return "loopback"
    if address.is_multicast or any(address in network for network in _NOT_GLOBAL):
        return "private"
    return "public" if address.is_global else "private"


def is_localhost(host: str) -> bool:
    return host == "localhost" or host.endswith(".localhost")


@dataclass(frozen=True, slots=True)
class Place:
    name: str | None
    network: IPv4Network | IPv6Network | None
    port: int | None

    def admits(self, host: str, address: Address | None, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if self.name is None:
            return address is not None and self.network is not None and address in self.network
        return host.endswith(self.name[1:]) if self.name[0] == "*" else host == self.name


class Guard:
    """Gives the refusal for a name or an address, or None when it may be used."""

    def __init__(self, fence: str = "") -> None:
        self._fence = [_fenced(entry.strip()) for entry in fence.split(",") if entry.strip()]
        self.check_address = lru_cache(maxsize=1024)(self._check_address)  # Asked for every URL.

    def check_name(self, host: str, port: int) -> Outcome | None:
        """May `host` be looked up? Literal addresses and localhost need no look-up."""
        if not self._fence or address_in(host) or is_localhost(host):
            return None
        return self._check_fence(host, None, port)

    def _check_address(self, host: str, address: Address, port: int, zone: Zone) -> Outcome | None:
        """May a URL whose start URL is in `zone` connect to `address`?"""
        if address.is_link_local:
            return _refuse("guard", f"{address} is link-local, and is never contacted")
        if self._fence:
            return self._check_fence(host, address, port)
        if (found := zone_of(address)) in ("public", zone):
            return None
        return _refuse(
            "guard",
            f"{host} is a {found} address, and the start URL is a {zone} one; "
            "name the places that may be contacted in WSDLHUNTER_FENCE to allow it",
        )

    def _check_fence(self, host: str, address: Address | None, port: int) -> Outcome | None:
        if any(place.admits(host, address, port) for place in self._fence):
            return None
        return _refuse("fence", f"{host}:{port} is outside WSDLHUNTER_FENCE; add it to allow it")


def _refuse(reason: str, detail: str) -> Outcome:
    return Outcome(reason, detail, failed=True)


def place_named(entry: str) -> Place | None:
    """Read `host`, `*.domain` or a CIDR, with an optional `:port`."""
    parts = _ENTRY.fullmatch(entry)
    text, port = (parts["place"], int(parts["port"])) if parts else (entry, None)
    text = ascii_host(text).replace("[", "").replace("]", "").rstrip(".")
    if port is not None and port > 65535:
        return None
    try:
        if _NAME.fullmatch(text):
            return Place(text, None, port)
        return Place(None, ip_network(text, strict=False), port)
    except ValueError:
        return None


def _fenced(entry: str) -> Place:
    if place := place_named(entry):
        return place
    raise UserError(
        f"WSDLHUNTER_FENCE cannot use {entry!r}. Give a comma-separated list of host, *.domain "
        "or CIDR entries, each with an optional :port, such as *.corp.example,10.0.0.0/8:8080."
    )


def _old_style_address(host: str) -> IPv4Address | None:
    """Resolvers and proxies take 2130706433, 0x7f.1 and 0177.0.0.1 for 127.0.0.1."""
    try:
        return IPv4Address(inet_aton(host)) if _NUMBERS.fullmatch(host) else None
    except OSError:
        return None
