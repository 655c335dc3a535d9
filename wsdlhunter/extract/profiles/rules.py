"""A registry profile, once it has been checked and compiled."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from wsdlhunter.extract.profiles.overrides import Overrides
from wsdlhunter.extract.profiles.selectors import Selector
from wsdlhunter.urls import origin_of

_PATH_PARAMETER = re.compile(r";[^/]*")


@dataclass(frozen=True, slots=True)
class Source:
    """One place to look for a field's value."""

    labels: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    select: Selector | None = None
    url: re.Pattern[str] | None = None
    pattern: re.Pattern[str] | None = None
    reject: re.Pattern[str] | None = None
    like_url: bool = False


@dataclass(frozen=True, slots=True)
class LinkRule:
    select: Selector
    to: str
    pattern: re.Pattern[str] | None = None
    text: re.Pattern[str] | None = None
    text_as: str | None = None
    unless: str | None = None
    offsite: bool = False


@dataclass(frozen=True, slots=True)
class Paging:
    parameter: str
    by_offset: bool
    first: int
    total: Selector | None


@dataclass(frozen=True, slots=True)
class PageRule:
    url: re.Pattern[str] | None
    format: str
    ignore_query: bool
    links: tuple[LinkRule, ...]
    next: Selector | None
    paging: Paging | None
    record: str | None
    rows: tuple[Selector, ...]  # Each looks within what the one before has found.
    fields: Mapping[str, tuple[Source, ...]]  # With `where` and `error`, which are read alike.


@dataclass(frozen=True, slots=True)
class ApiStart:
    cut: re.Pattern[str] | None
    paths: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Imports:
    list: str
    rows: Selector
    name: Selector
    url: Selector


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    description: str
    fingerprint: str
    claims: re.Pattern[str] | None
    date_order: str | None
    start: str | None
    pages: Mapping[str, PageRule]
    entry: ApiStart | None
    imports: Imports | None
    hints: Mapping[str, str]
    overrides: Overrides

    def page_type(self, url: str) -> str | None:
        """The first page type whose pattern fits the URL."""
        target = target_of(url)
        for name, page in self.pages.items():
            if page.url and page.url.search(target):
                return self.overrides.apply("page_type", name, url)
        return self.overrides.apply("page_type", None, url)


@lru_cache(maxsize=256)
def target_of(url: str) -> str:
    """What URL patterns are matched against: the path, less any `;jsessionid`, and the query."""
    path, _, query = url.partition("#")[0][len(origin_of(url)) :].partition("?")
    path = (_PATH_PARAMETER.sub("", path) if ";" in path else path) or "/"
    return f"{path}?{query}" if query else path
