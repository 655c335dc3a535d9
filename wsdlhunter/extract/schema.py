"""The keys of a profile: checks them, and compiles them into rules."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any, NoReturn

from wsdlhunter.errors import UserError
from wsdlhunter.extract.facts import label_key
from wsdlhunter.extract.rules import LinkRule, PageRule, Source
from wsdlhunter.extract.selectors import Selector, compile_selector

PROFILE_KEYS = (
    "name",
    "description",
    "extends",
    "claims",
    "start",
    "date_order",
    "python",
    "pages",
)
PAGE_KEYS = ("url", "ignore_query", "links", "next", "record", "rows", "fields")
LINK_KEYS = ("select", "to", "pattern", "text", "text_as", "unless", "offsite")
SOURCE_KEYS = ("label", "select", "url", "pattern", "reject", "like_url")
HANDED_DOWN = ("provider", "country", "category")
FIELDS = (
    *HANDED_DOWN,
    "name",
    "url",
    "wsdl_url",
    "description",
    "tags",
    "availability",
    "monitored_since",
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

    def selector(self, key: str) -> Selector | None:
        source = self.text(key)
        try:
            return compile_selector(source) if source else None
        except ValueError as error:
            self.fail(key, f"{error}.")


def compile_pages(profile: Table, start: str | None) -> dict[str, PageRule]:
    table = profile.table("pages", None)
    pages = {name: _page(table.table(name, PAGE_KEYS), table.data) for name in table.data}
    if not any(page.record == "listing" for page in pages.values()):
        table.fail("", 'has no page with services. Add [pages.service] with record = "listing".')
    reached = {start} | {link.to for page in pages.values() for link in page.links}
    for name, page in pages.items():
        if not page.url and name not in reached and "python" not in profile.data:
            table.fail(name, "is never reached. Give it a url pattern, or a link that leads to it.")
    return pages


def _page(table: Table, page_types: Collection[str]) -> PageRule:
    fields = table.table("fields", FIELDS)
    page = PageRule(
        url=table.url_regex("url"),
        ignore_query=table.flag("ignore_query"),
        links=tuple(_link(link, page_types) for link in table.tables("links", LINK_KEYS)),
        next=table.selector("next"),
        record=table.choice("record", ("listing", "provider")),
        rows=table.selector("rows"),
        fields={key: tuple(map(_source, fields.tables(key, SOURCE_KEYS))) for key in fields.data},
    )
    if page.rows and not page.record:
        table.fail("rows", 'needs record = "listing" or "provider" beside it.')
    if page.record == "listing" and "wsdl_url" not in page.fields:
        fields.fail("wsdl_url", 'is missing. Add, say, wsdl_url = { label = "WSDL" }.')
    for key in page.fields:
        if page.record != "listing" and key not in (*HANDED_DOWN, "url"):
            fields.fail(key, 'needs record = "listing". A provider\'s name is called "provider".')
    return page


def _link(table: Table, page_types: Collection[str]) -> LinkRule:
    to = table.choice("to", page_types)
    if to is None:
        table.fail("to", f"is missing. Name the page type it leads to: {', '.join(page_types)}.")
    return LinkRule(
        select=table.selector("select") or compile_selector(".//a[@href]"),
        to=to,
        pattern=table.url_regex("pattern"),
        text=table.regex("text"),
        text_as=table.choice("text_as", (*HANDED_DOWN, "name")),
        unless=table.choice("unless", ("links", "next")),
        offsite=table.flag("offsite"),
    )


def _source(table: Table) -> Source:
    source = Source(
        labels=tuple(map(label_key, table.texts("label"))),
        select=table.selector("select"),
        url=table.url_regex("url"),
        pattern=table.regex("pattern"),
        reject=table.regex("reject"),
        like_url=table.flag("like_url"),
    )
    if bool(source.url) == bool(source.labels or source.select):
        table.fail("", "must say where to look: give label, select or both, or else url.")
    return source
