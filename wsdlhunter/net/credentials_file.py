"""Read WSDLHUNTER_CREDENTIALS. An error names a line or a key, and never a value."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NoReturn

from wsdlhunter.errors import UserError
from wsdlhunter.net import ntlm
from wsdlhunter.net.credentials import Certificate, Login
from wsdlhunter.scope.guard import place_named
from wsdlhunter.text import decode

SETTING = "WSDLHUNTER_CREDENTIALS"

_KEYS: tuple[str, ...] = ("username", "password", "auth", "token", "headers")
_KEYS += ("certificate", "key", "key_password", "insecure")
_NEEDS = {"username": "password", "password": "username", "auth": "username"}
_NEEDS |= {"key": "certificate", "key_password": "certificate"}
# People leave the quotes out of ["host:8443"], and TOML would not take it.
_BARE_TITLE = re.compile(r"""^[ \t]*\[[ \t]*([^\s"'\[\]]+?)(\.headers)?[ \t]*\]""", re.M)
_PASTED_SPACES = re.compile(r"^[^\n\"']*", re.M)
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def read_logins(setting: str) -> list[Login]:
    """The setting is a file's path, or the TOML itself."""
    if not setting:
        return []
    if "=" in setting and not os.path.isfile(setting):  # noqa: PTH113 (Path raises on long text)
        origin, folder, text = SETTING, Path(), setting
    else:
        path = Path(setting).expanduser()
        origin, folder, text = f"{path} ({SETTING})", path.parent, _read(path)
    return [
        _HostTable(origin, folder, host, table).login()
        for host, table in _entries(origin, "", _parse(origin, text))
    ]


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        # What is not the name of a file may well be a password.
        is_name = path.suffix == ".toml" or os.path.exists(path)  # noqa: PTH110
        name = f"{path}, which" if is_name else "a file that"
        raise UserError(
            f"{SETTING} names {name} cannot be read: {error.strerror}. "
            "Give the path of a TOML file, or the TOML itself."
        ) from None
    return decode(data, "cp1252")  # A password is too short to guess its charset from.


def _parse(origin: str, text: str) -> dict[str, Any]:
    text = re.sub(r"\r+\n?", "\n", text).lstrip("\ufeff").rstrip("\x1a")
    text = _PASTED_SPACES.sub(lambda start: start[0].replace("\u00a0", " "), text)
    try:
        return tomllib.loads(_BARE_TITLE.sub(r'["\1"\2]', text))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        remedy = (
            "Name each host, and each of its keys, once."
            if str(error).startswith("Cannot")
            else "Write each value as key = 'value', in straight single quotes."
        )
        where = f"line {line[1]}" if line else "its last line"
        raise UserError(f"{origin} is not valid TOML at {where}. {remedy}") from None


def _entries(origin: str, host: str, table: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """TOML reads a.example = {...} as one table inside another."""
    own = {
        key: value
        for key, value in table.items()
        if not isinstance(value, dict) or (host and (key == "headers" or "env" in value))
    }
    if own and not host:
        raise UserError(f'{origin} has keys before its first host. Start with ["host.example"].')
    if own:
        yield host, own
    for key, value in table.items():
        if key not in own:
            yield from _entries(origin, f"{host}.{key}" if host else key, value)


@dataclass(frozen=True, slots=True, repr=False)
class _HostTable:
    origin: str
    folder: Path
    host: str
    table: dict[str, Any]

    def login(self) -> Login:
        name = re.sub(r"(?i)^https?://|/$", "", self.host.strip())
        if (place := place_named(name.removesuffix(":*"))) is None:
            raise UserError(
                f"{self.origin} cannot use the entry {self.host.rpartition('@')[2]!r}. Name it "
                "host, *.domain or CIDR, with an optional :port or :*, and no path or password."
            )
        self._check_keys()
        username, auth = self._text("username"), (self._text("auth") or "").lower() or None
        if auth not in (None, "basic", "ntlm"):
            self._fail("auth", "must be 'basic' or 'ntlm'; for a bearer token, give `token` alone")
        if auth == "ntlm" and not ntlm.is_installed():
            self._fail("auth", f"cannot be used. {ntlm.MISSING}")
        if not isinstance(insecure := self.table.get("insecure", False), bool):
            self._fail("insecure", "must be true or false, without quotes")
        file, key = self._path("certificate"), self._path("key")
        return Login(
            place,
            any_port=name.endswith(":*"),
            username=username,
            password=self._text("password") or "",
            auth=auth,
            headers=self._headers(),
            certificate=Certificate(file, key, self._text("key_password")) if file else None,
            insecure=insecure,
        )

    def _check_keys(self) -> None:
        for key in self.table:
            if key not in _KEYS:
                # A key that is like none of ours may be a secret in the wrong place.
                guess = get_close_matches(key.lower(), _KEYS, 1, 0.5)
                what = f"`{key}` (did you mean `{guess[0]}`?)" if guess else "a key"
                raise UserError(
                    f'{self.origin}: ["{self.host}"] has {what}, which is none of '
                    f"{', '.join(_KEYS)}."
                )
        for key, needed in _NEEDS.items():
            if key in self.table and needed not in self.table:
                self._fail(key, f"needs `{needed}` beside it")
        if "token" in self.table and "username" in self.table:
            self._fail("token", "cannot go with `username`: give one, or put it in `headers`")

    def _headers(self) -> dict[str, str]:
        given = self.table.get("headers", {})
        if not isinstance(given, dict) or not all(map(_HEADER_NAME.fullmatch, given)):
            self._fail("headers", "must be a table such as { X-Api-Key = 'value' }")
        headers = {name: self._value(f"headers.{name}", given[name]).strip() for name in given}
        if token := self._text("token"):
            headers["Authorization"] = "Bearer " + re.sub(r"(?i)^bearer +", "", token.strip())
        return headers

    def _path(self, key: str) -> Path | None:
        name = self._text(key)
        return self.folder / Path(name).expanduser() if name else None

    def _text(self, key: str) -> str | None:
        return self._value(key, self.table[key]) if key in self.table else None

    def _value(self, key: str, value: Any) -> str:
        if isinstance(value, dict) and list(value) == ["env"]:
            if not (found := os.environ.get(str(value["env"]))):
                self._fail(key, f"names the environment variable {value['env']}, which is not set")
            value = found.rstrip("\r\n")
        if not isinstance(value, str):
            self._fail(key, "must be text in quotes, or { env = 'NAME' }")
        if _CONTROL.search(value):
            self._fail(key, "holds a control character. Put text with a \\ in 'single quotes'")
        if not value and "password" not in key:
            self._fail(key, "is empty. Give it a value or leave it out")
        return value

    def _fail(self, key: str, complaint: str) -> NoReturn:
        raise UserError(f'{self.origin}: `{key}` of ["{self.host}"] {complaint}.')
