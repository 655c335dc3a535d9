"""A table of a profile's TOML, read key by key."""

import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any, NoReturn

from wsdlhunter.errors import UserError
from wsdlhunter.extract.profiles.selectors import Selector, compile_selector, compile_template

PROFILE_KEYS = (
    "name",
    "description",
    "extends",
    "claims",
    "start",
    "date_order",
    "python",
    "entry",
    "imports",
    "hints",
    "pages",
)


def suggest(word: str, known: Collection[str]) -> str:
    if close := get_close_matches(word.lower(), known, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"Use one of: {', '.join(known)}."


class Table:
    """A TOML table that knows where it is, so that every complaint names the file and the key."""

    def __init__(self, origin: str, path: str, data: Any, keys: Collection[str] | None) -> None:
        self.origin, self.path = origin, path
        if not isinstance(data, dict):
            self.fail("", f"must be a table of keys and values, not {data!r}.")
        self.data: dict[str, Any] = data
        for key in data:
            if keys is not None and key not in keys:
                if key in PROFILE_KEYS and not get_close_matches(key, keys):
                    self.fail(key, "is not a key here. Move it above the first [table].")
                self.fail(key, f"is not a known key. {suggest(key, keys)}")

    def fail(self, key: str, complaint: str) -> NoReturn:
        raise UserError(f"{self.origin}: {self._name(key)} {complaint}")

    def _name(self, key: str) -> str:
        return ".".join(filter(None, (self.path, key)))

    def table(self, key: str, keys: Collection[str] | None) -> "Table":
        return Table(self.origin, self._name(key), self.data.get(key, {}), keys)

    def tables(self, key: str, keys: Collection[str]) -> list["Table"]:
        """One table or a list of them. A plain string stands for `{ select = "..." }`."""
        value = self.data.get(key, [])
        named = [(key, value)]
        if isinstance(value, list):
            named = [(f"{key}[{number}]", each) for number, each in enumerate(value, 1)]
        return [
            Table(self.origin, self._name(name), {"select": v} if isinstance(v, str) else v, keys)
            for name, v in named
        ]

    def text(self, key: str) -> str | None:
        value = self.data.get(key)
        if value is not None and not isinstance(value, str):
            self.fail(key, f"must be some text in quotes, not {value!r}.")
        return value if value and value.strip() else None

    def texts(self, key: str) -> list[str]:
        value = self.data.get(key, [])
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(each, str) and each.strip() for each in values):
            self.fail(key, f"must be some text in quotes or a list of texts, not {value!r}.")
        return values

    def flag(self, key: str) -> bool:
        value = self.data.get(key, False)
        if not isinstance(value, bool):
            self.fail(key, f"must be true or false without quotes, not {value!r}.")
        return value

    def choice(self, key: str, choices: Collection[str]) -> str | None:
        value = self.text(key)
        if value is not None and value not in choices:
            self.fail(key, f'cannot be "{value}". {suggest(value, choices)}')
        return value

    def regex(self, key: str) -> re.Pattern[str] | None:
        source = self.text(key)
        try:
            return re.compile(source, re.IGNORECASE) if source else None
        except re.error as error:
            self.fail(key, f"is not a regular expression ({error}). Escape ? . ( [ with \\.")

    def url_regex(self, key: str) -> re.Pattern[str] | None:
        if re.match(r"\^?https?\??:", self.text(key) or ""):
            self.fail(key, "is matched against the path and query. Leave out the scheme and host.")
        return self.regex(key)

    def number(self, key: str, default: int) -> int:
        value = self.data.get(key, default)
        if type(value) is not int or value < 0:
            self.fail(key, f"must be a whole number without quotes, not {value!r}.")
        return value

    def selector(self, key: str, page_format: str) -> Selector | None:
        source = self.text(key)
        return self._compiled(key, compile_selector, source, page_format) if source else None

    def selectors(self, key: str, page_format: str) -> tuple[Selector, ...]:
        sources = [] if self.data.get(key) == "" else self.texts(key)
        return tuple(self._compiled(key, compile_selector, each, page_format) for each in sources)

    def template(self, key: str, page_format: str, is_url: bool) -> Selector | None:
        text = self.text(key)
        return self._compiled(key, compile_template, text, page_format, is_url) if text else None

    def _compiled(self, key: str, compiler: Callable[..., Selector], *arguments: Any) -> Selector:
        try:
            return compiler(*arguments)
        except ValueError as error:
            self.fail(key, f"{error}.")
