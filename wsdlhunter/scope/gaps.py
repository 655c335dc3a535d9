"""Which kind of gap a URL leaves: by the way that it ended, or by whose host it is on."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

from wsdlhunter.items import GapKind, Zone
from wsdlhunter.scope.addresses import is_internal
from wsdlhunter.scope.guard import Address, address_in, is_localhost, zone_of
from wsdlhunter.urls import host_of

LOGIN = ("http-401", "http-403", "login")
NOT_ALLOWED = ("fence", "guard")
# Asking again may help, and nothing has been learned of what is there.
NO_ANSWER = (
    *("dns", "refused", "timeout", "connection", "tls", "proxy", "cut-off", "bad-http"),
    *("retry-after", "http-429", "http-502", "http-503", "http-504"),
)
NOT_THERE = ("http-404", "http-410", "soft-404", "parked")
_LIMITS = ("too-large", "too-deep", "truncated-list")
# These leave a gap even where the URL was only a guess, and so did not end as an error.
TELLING = (*LOGIN, *NOT_ALLOWED, *NO_ANSWER, *_LIMITS, "robots")


def kind_of(reason: str, is_service: bool, is_named: bool) -> GapKind | None:
    """A dead link hides nothing, unless the user or a list of services has named its address."""
    if reason in LOGIN:
        return "login"
    if reason == "robots":
        return "robots"
    if reason in (*_LIMITS, "not-archived"):
        return "limit"
    if (reason in NOT_THERE and not is_named) or reason == "trap":  # A trap's cut is noted.
        return None
    return "no-metadata" if is_service and reason not in TELLING else "unreachable"


def is_sibling(url: str, home: str, zone: Zone | None, addresses: Sequence[Address] = ()) -> bool:
    """Does `url` probably belong to those who own `home`, which was reached from `zone`?

    `addresses` are those of its host, if that has been looked up.
    """
    host, own = host_of(url), host_of(home)
    address = address_in(host)
    if is_localhost(host) or (address and zone_of(address) == "loopback"):
        return zone == "loopback"  # Otherwise it is the machine of whoever wrote the page.
    if address:
        is_inside = zone_of(address) != "public" and zone != "public"
        return host == own or (is_inside and not address.is_link_local)
    if is_internal(url) and not host.endswith(".invalid"):
        return True
    if zone != "public" and any(zone_of(each) == "private" for each in addresses):
        return True
    return host.split(".")[-2:] == own.split(".")[-2:] and domain_of(host) == domain_of(own)


@lru_cache(maxsize=4096)
def domain_of(host: str) -> str:
    """The registrable domain. Under a suffix that is not public, the last two labels."""
    domain: str = _suffix_list()(host).top_domain_under_public_suffix
    return domain or ".".join(host.split(".")[-2:])


@cache
def _suffix_list() -> Callable[[str], Any]:
    from tldextract import TLDExtract  # Slow to import, and most runs never ask.

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
