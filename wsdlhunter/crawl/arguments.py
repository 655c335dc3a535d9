"""Spider arguments, which arrive as strings from the command line and from scrapyd."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from wsdlhunter.errors import UserError
from wsdlhunter.text import storable
from wsdlhunter.urls import without_password

COMMON = ("pace", "delay", "robots", "fresh", "retry", "as_of", "archive")
# These say how to go about a run, not which run it is.
NOT_IDENTITY = ("pace", "delay", "fresh", "retry")

_FLAGS = dict.fromkeys(("1", "true", "yes", "on"), True)
_FLAGS |= dict.fromkeys(("0", "false", "no", "off"), False)


class Arguments:
    def __init__(self, spider: str, given: Mapping[str, object], accepted: Iterable[str]) -> None:
        known = [*accepted, *COMMON]
        # A script passes None for an argument that it leaves out.
        self._given = {
            name: str(value).strip()
            for name, value in given.items()
            if name != "_job" and value is not None
        }
        for name, value in self._given.items():
            if name not in known:
                guess = get_close_matches(name.lower(), known, 1, 0.5)
                hint = f"Did you mean `{guess[0]}`? " if guess else ""
                raise UserError(
                    f"The spider {spider} has no argument `{without_password(name)}`. "
                    f"{hint}It takes: {', '.join(known)}."
                )
            if not value:
                raise UserError(f"The argument `{name}` is empty. Give it a value or leave it out.")

    def shown(self) -> dict[str, str]:
        return {name: storable(without_password(value)) for name, value in self._given.items()}

    def text(self, name: str) -> str | None:
        return self._given.get(name)

    def choice(self, name: str, *choices: str) -> str | None:
        value = self._given.get(name, "").lower() or None
        if value is not None and value not in choices:
            raise self._wrong(name, " or ".join(choices))
        return value

    def flag(self, name: str) -> bool:
        if (value := self._given.get(name, "0").lower()) not in _FLAGS:
            raise self._wrong(name, "1 or 0")
        return _FLAGS[value]

    def seconds(self, name: str) -> float | None:
        try:
            value = float(self._given[name]) if name in self._given else None
        except ValueError:
            value = -1.0
        if value is not None and not (value >= 0 and math.isfinite(value)):
            raise self._wrong(name, "a number of seconds, such as 0.5")
        return value

    def count(self, name: str) -> int | None:
        if (value := self._given.get(name)) is not None and not value.isdecimal():
            raise self._wrong(name, "a whole number from 0 up")
        return None if value is None else int(value)

    def _wrong(self, name: str, expected: str) -> UserError:
        return UserError(f"The argument `{name}` must be {expected}; it is {self._given[name]!r}.")
