"""A registry profile, once it has been checked and compiled."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import urlsplit

from wsdlhunter.extract.overrides import Overrides
from wsdlhunter.extract.selectors import Selector

_PATH_PARAMETER = re.compile(r";[^/]*")


@dataclass(frozen=True, slots=True)
class Source:
    """One place to look for a field's value."""

    labels: tuple[str, ...] = ()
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
class PageRule:
    url: re.Pattern[str] | None
    ignore_query: bool
    links: tuple[LinkRule, ...]
    next: Selector | None
    record: str | None
    rows: Selector | None
    fields: Mapping[str, tuple[Source, ...]]


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    description: str
    fingerprint: str
    claims: re.Pattern[str] | None
    date_order: str | None
    start: str | None
    pages: Mapping[str, PageRule]
    overrides: Overrides

    def page_type(self, url: str) -> str | None:
        """The first page type whose pattern fits the URL."""
        target = target_of(url)
        fitting = (
            name for name, page in self.pages.items() if page.url and page.url.search(target)
        )
        return self.overrides.apply("page_type", next(fitting, None), url)


@lru_cache(maxsize=256)
def target_of(url: str) -> str:
    """What URL patterns are matched against: the path, less any `;jsessionid`, and the query."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    path = _PATH_PARAMETER.sub("", parts.path) or "/"
    return f"{path}?{parts.query}" if parts.query else path
