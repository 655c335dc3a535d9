"""Which sites a crawl may read, and which URLs the user has ruled out."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from wsdlhunter.errors import UserError
from wsdlhunter.scope.guard import Address, Place, address_in, place_named
from wsdlhunter.urls import ascii_host, host_of, origin_of, site_of

_HOST_PATTERN = re.compile(r"(?:https?://)?([\w.*-]+|\[[0-9a-f:]+\])(?::(\d+|\*))?/?", re.ASCII)
_IS_CIDR = re.compile(r"[\d:\]]/\d")
_IS_REGEX = re.compile(r"[\\^$|(\[]|\.[*+]")


class Scope:
    def __init__(self, starts: Iterable[str], hosts: str = "", exclude: str = "") -> None:
        self._sites = frozenset(map(site_of, starts))
        entries = hosts.replace(",", " ").split()
        self._networks = [_network(each) for each in entries if _IS_CIDR.search(each)]
        self._hosts = [_host_pattern(each) for each in entries if not _IS_CIDR.search(each)]
        self.has_networks = bool(self._networks)
        self._addresses: dict[str, Sequence[Address]] = {}
        patterns = filter(None, map(str.strip, re.split(r",(?!\d*\})", exclude)))
        self._excluded = [_url_pattern(each) for each in patterns]

    def holds(self, url: str) -> bool:
        return site_of(url) in self._sites or (
            bool(self._hosts or self._networks) and self._is_named(url)
        )

    def learn(self, host: str, addresses: Sequence[Address]) -> None:
        """Note what a name resolves to, before any link to it is judged."""
        self._addresses[host] = addresses

    def knows(self, host: str) -> bool:
        return host in self._addresses or address_in(host) is not None

    def addresses_of(self, host: str) -> Sequence[Address]:
        address = address_in(host)
        return (address,) if address else self._addresses.get(host, ())

    def excludes(self, url: str) -> bool:
        if not self._excluded:
            return False
        # The path is tried alone as well, so that `^/private` means what it seems to.
        target = url[len(origin_of(url)) :]
        return any(each.search(url) or each.search(target) for each in self._excluded)

    def _is_named(self, url: str) -> bool:
        host, written = host_of(url), re.search(r":(\d+)$", origin_of(url))
        port = written[1] if written else "443" if url.startswith("https") else "80"
        for address in self.addresses_of(host) if self._networks else ():
            if any(each.admits(host, address, int(port)) for each in self._networks):
                return True
        return any(
            wanted in ("*", port)
            and (fnmatchcase(host, name) or host.removeprefix("www.") == name.removeprefix("*."))
            for name, wanted in self._hosts
        )


def _host_pattern(text: str) -> tuple[str, str]:
    match = _HOST_PATTERN.fullmatch(ascii_host(text))
    if not match or not match[1].strip("*."):
        raise _refusal(text)
    return re.sub(r"^\.", "*.", match[1].strip("[]")), match[2] or "*"


def _network(text: str) -> Place:
    place = place_named(text)
    if place is None or place.network is None:
        raise _refusal(text)
    return place


def _refusal(text: str) -> UserError:
    return UserError(
        "The argument `scope` takes hosts and CIDRs such as *.corp.example, erp:8080 or "
        f"10.0.0.0/8, separated by commas; {text!r} is not one."
    )


def _url_pattern(text: str) -> re.Pattern[str]:
    if not _IS_REGEX.search(text):
        text = ".*".join(map(re.escape, text.strip("*").split("*")))
    try:
        return re.compile(text, re.I)
    except re.error as error:
        raise UserError(
            f"The `exclude` pattern {text!r} is not a valid regular expression ({error}). "
            "Mend it, or give plain text with * for anything, such as /archive/*.html."
        ) from None
