"""Which credentials belong to which host."""

from base64 import b64encode
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from wsdlhunter.scope.guard import Place, address_in
from wsdlhunter.urls import resolve

_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True, slots=True, repr=False)
class Certificate:
    file: Path
    key: Path | None
    password: str | None


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Login:
    """One entry of the credentials. It has no repr, so that no traceback shows it."""

    place: Place
    any_port: bool = False
    username: str | None = None
    password: str = ""
    auth: str | None = None  # "basic" or "ntlm"; None for whichever the server asks for.
    headers: dict[str, str] = field(default_factory=dict)
    certificate: Certificate | None = None
    insecure: bool = False

    @property
    def has_secrets(self) -> bool:
        return bool(self.username is not None or self.headers or self.certificate)

    @property
    def basic(self) -> str:
        pair = f"{self.username}:{self.password}".encode(errors="surrogateescape")
        return "Basic " + b64encode(pair).decode()

    def covers(self, host: str, port: int) -> bool:
        # Another port is often another program, run by someone else.
        named = self.any_port or self.place.port or port in _USUAL_PORTS.values()
        return bool(named) and self.place.admits(host, address_in(host), port)


class Keyring:
    def __init__(self, logins: list[Login]) -> None:
        self._logins = sorted(logins, key=_narrowest_first)
        self._typed: dict[tuple[str, int], Login] = {}

    def find(self, host: str, port: int) -> Login | None:
        if not (self._logins or self._typed):
            return None
        covering = (login for login in self._logins if login.covers(host, port))
        return self._typed.get((host, port)) or next(covering, None)

    def find_url(self, url: str) -> Login | None:
        place = (self._logins or self._typed) and _place_of(url)
        return self.find(*place) if place else None

    def on_another_port(self, host: str) -> bool:
        return any(
            login.has_secrets and login.covers(host, login.place.port or 443)
            for login in (*self._logins, *self._typed.values())
        )

    def learn(self, raw_url: str) -> None:
        """Take the `user:password@` of a typed address. The host's entry keeps its other keys."""
        scheme, mark, rest = raw_url.strip().partition("://")
        schemes, rest = ([scheme], rest) if mark else (list(_USUAL_PORTS), scheme)
        userinfo = rest.partition("/")[0].rpartition("@")[0]
        if not userinfo:
            return
        username, _, password = (
            unquote(part, errors="surrogateescape") for part in userinfo.partition(":")
        )
        for place in filter(None, (_place_of(f"{each}://{rest}") for each in schemes)):
            known = self.find(*place) or Login(Place(place[0], None, place[1]))
            self._typed[place] = replace(known, username=username, password=password)


def _place_of(url: str) -> tuple[str, int] | None:
    if not (resolved := resolve("", url)):
        return None
    parts = urlsplit(resolved)
    return (parts.hostname or "").rstrip("."), parts.port or _USUAL_PORTS[parts.scheme]


def _narrowest_first(login: Login) -> tuple[int, int, bool, bool]:
    name, network = login.place.name or "", login.place.network
    breadth = network.num_addresses if network else 1 + name.startswith("*")
    return breadth, -len(name), login.place.port is None, login.any_port
