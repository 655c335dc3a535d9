"""Keep discovery from doing anything: no operation is called, and no session is ended."""

import re
from urllib.parse import unquote

from cachetools import LRUCache

from wsdlhunter.scope.addresses import asks_for_wsdl, is_static, place_of
from wsdlhunter.urls import resolve

_PORT = re.compile(rb"""address\s[^<>]{0,200}?location\s*=\s*["'](http[^"'<>]{1,2000})""")
_MOST_PORTS = 100
_FRONT_PAGE = re.compile(r"/(?:index|default)\.\w+$")
_HARMFUL = re.compile(
    r"(?:log|sign)[\W_]?(?:out|off)|(?<![a-z])(?:del|exit|drop|kill|stop)(?![a-z])"
    r"|delete|remove|destroy|purge|revoke|undeploy|deactivate|disable|shutdown|unsubscribe"
    r"|abmelden|l[öo]e?schen|d[ée]connex|supprimer|cerrar.sesi|eliminar|退出|注销|登出|删除",
    re.I,
)


def is_harmful(url: str, text: str = "") -> bool:
    """Might following it, while signed in, end the session or destroy something?"""
    return bool(_HARMFUL.search(f"{unquote(url.split('/', 3)[-1])} {text}"))


def acts_on_service(url: str) -> bool:
    """`/delete/a.wsdl` does something to a WSDL, while `/DeleteOrder?wsdl` only describes one."""
    parts = re.split(r"[/?&=;]|\.(?:php|aspx?|jsp|do)\b", unquote(url.split("/", 3)[-1]))
    return any(map(_HARMFUL.fullmatch, parts))


def is_below(url: str, other: str) -> bool:
    """Would `url` call an operation, should `other` turn out to be an endpoint or its WSDL?"""
    address, mark, query = other.partition("?")
    address = address.rstrip("/")
    if not url.startswith((address + "/", address + "?")) or address.count("/") < 3:
        return False
    if asks_for_wsdl(url) or is_static(url):
        return False
    # No two URLs may be below each other, or they would wait for each other.
    return query.lower() == "wsdl" if mark else len(url) > len(other)


def addresses_above(url: str) -> list[str]:
    """The nearest addresses that `url` would call an operation of, were they endpoints."""
    address = url.partition("?")[0]
    above = address.rstrip("/").rpartition("/")[0]
    return [each for each in (address, above, above + "/") if is_below(url, each)]


class Endpoints:
    """Endpoints that this process has met. Some run an operation on a GET below their address."""

    def __init__(self) -> None:
        self._places: LRUCache[int, bool] = LRUCache(50_000)
        self._sites: LRUCache[str, bool] = LRUCache(20_000)

    def note(self, url: str) -> None:
        place = place_of(url).rstrip("/")
        # A site's front page can answer ?wsdl and still be the way to all its other pages.
        if "/" in place and not _FRONT_PAGE.search(place):
            self._places[hash(place)] = True
            self._sites[url.split("/", 3)[2].removeprefix("www.")] = True

    def note_ports(self, wsdl: bytes) -> None:
        for address in _PORT.findall(wsdl)[:_MOST_PORTS]:
            if url := resolve("", address.decode(errors="replace")):
                self.note(url)

    def is_call(self, url: str) -> bool:
        if not self._sites.get(url.split("/", 3)[2].removeprefix("www.")) or is_static(url):
            return False
        place = place_of(url).rstrip("/")
        if "?" not in url:
            place = place.rpartition("/")[0]
        while "/" in place:
            if self._places.get(hash(place)):
                return True
            place = place.rpartition("/")[0]
        return False
