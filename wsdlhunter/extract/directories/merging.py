"""From the claims of many pages to listings. The order of the claims makes no difference."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from math import inf
from typing import Any
from urllib.parse import unquote

from wsdlhunter.extract.values import CATEGORY_SEPARATOR, row_url
from wsdlhunter.items import SUBJECTS, Claim, Listing
from wsdlhunter.scope.addresses import with_query
from wsdlhunter.urls import location_key, url_key

MOST_STEPS = 12  # From a service up to the home page.
_MOST_RIVALS = 3  # What more lists than this link to alike is in a sidebar, and belongs to none.

Values = dict[str, Any]


@dataclass
class Merged:
    """One service under one provider."""

    address: str
    is_wsdl: bool
    page: str  # The page that tells most of it.
    values: Values
    own_pages: list[str] = field(default_factory=list)  # Those about it alone, the plainest first.
    unread_pages: list[str] = field(default_factory=list)  # Where its rows link to in vain.

    def urls(self) -> Iterator[str]:
        """What it may be known by, the best first."""
        yield from self.own_pages
        name, provider = self.values.get("name", ""), self.values.get("provider", "")
        yield row_url(self.page, name, self.address)
        yield row_url(self.page, name, self.address, by=provider)

    def listing(self) -> Listing:
        last_segment = unquote(self.address.partition("?")[0].rstrip("/").rpartition("/")[2])
        values: Values = {"name": last_segment or self.address} | self.values
        if since := values.get("monitored_since"):
            values["monitored_since"] = date.fromisoformat(since)
        return Listing(url=next(self.urls()), wsdl_url=self.address, **values)


def description_url(address: str, is_wsdl: bool) -> str:
    return address if is_wsdl else with_query(address)


def location_of(claim: Claim) -> int | None:
    """The key that an endpoint has in common with each spelling of its WSDL's address."""
    return location_key(description_url(claim.address, claim.is_wsdl)) if claim.address else None


class Directory:
    """A directory's pages. `claims` are by the key of the page that they are about."""

    def __init__(self, claims: Mapping[int, Sequence[Claim]]) -> None:
        self._claims = claims
        self._subjects: dict[int, Values] = {}
        self.provider_pages: dict[str, str] = {}

    def merge(self, mentions: Iterable[Claim]) -> list[Merged]:
        """The listings among the claims of one address."""
        told = [(each, self._values(each)) for each in mentions if not self._is_superseded(each)]
        told.sort(key=lambda pair: self._rank(*pair))
        groups: list[list[tuple[Claim, Values]]] = []
        for claim, values in sorted(told, key=lambda pair: "provider" not in pair[1]):
            if (group := _group_for(claim, values, groups)) is None:
                groups.append(group := [])
            group.append((claim, values))
        return [self._merged(sorted(each, key=lambda pair: self._rank(*pair))) for each in groups]

    def _about(self, url: str | None, *kinds: str) -> list[Claim]:
        claims = self._claims.get(url_key(url), ()) if url else ()
        return sorted((c for c in claims if c.kind in kinds), key=lambda c: (c.depth, c.page))

    def _rank(self, claim: Claim, values: Values) -> tuple[Any, ...]:
        """An article that names one service looks like its page, but no list links to it."""
        is_own = claim.kind == "page"
        is_listed = is_own and bool(self._rows_for(claim.page))
        return not is_listed, -len(values), is_own, len(claim.page), claim.page

    def _merged(self, group: list[tuple[Claim, Values]]) -> Merged:
        best = min(group, key=lambda pair: not pair[0].is_wsdl)[0]
        merged = Merged(
            best.address or "", best.is_wsdl, group[0][0].page, _filled(v for _, v in group)
        )
        if group[0][0].kind == "page":
            own = (claim.page for claim, _ in group if claim.kind == "page")
            # Links differ by such parameters as `from`, so the shortest is the page itself.
            plainest = sorted(
                own, key=lambda url: len(url) if _is_variant(url, merged.page) else inf
            )
            merged.own_pages = [url for url in plainest if len(self._addresses_on(url)) == 1]
        links = (claim.about for claim, _ in group if claim.about)
        merged.unread_pages = [url for url in links if not self._about(url, "page", "subject")]
        return merged

    def _addresses_on(self, url: str | None) -> set[int | None]:
        return set(map(location_of, self._about(url, "page")))

    def _is_superseded(self, claim: Claim) -> bool:
        """A row may give the endpoint, and the page that it links to a WSDL kept elsewhere."""
        if claim.kind != "row" or len(addresses := self._addresses_on(claim.about)) != 1:
            return False
        own = self._about(claim.about, "page")[0]
        agrees = all(_same(claim.values.get(k), own.values.get(k)) for k in ("name", "environment"))
        return agrees and own.is_wsdl >= claim.is_wsdl and location_of(claim) not in addresses

    def _rows_for(self, url: str) -> list[Claim]:
        """Those that link to a page, or to what redirects to it."""
        urls, rows = [url], []
        for each in urls:
            rows += self._about(each, "row")
            urls += [c.page for c in self._about(each, "same") if c.page not in urls]
        return rows

    def _values(self, claim: Claim) -> Values:
        if claim.kind == "row":
            return _filled([claim.values, self.subject(claim.page)])
        rows = self._rows_for(claim.page)
        # A row with an address of its own speaks for that address, and is merged by it.
        hints = [row.values for row in rows if not row.address or self._is_superseded(row)]
        return _filled([claim.values, *hints, self._handed_to(claim.page, rows)])

    def _handed_to(self, url: str, rows: Sequence[Claim]) -> Values:
        """What the lists that link to a service's page are about."""
        handed = {}
        for name in SUBJECTS:
            weights = [
                ((url.startswith(row.page.partition("?")[0].rstrip("/") + "/"), row.links), value)
                for row in rows
                if (value := self.subject(row.page).get(name))
            ]
            rivals = {value for weight, value in weights if weight == max(weights)[0]}
            if 0 < len(rivals) <= _MOST_RIVALS:
                handed[name] = min(rivals, key=lambda v: (-v.count(CATEGORY_SEPARATOR), v))
        return handed

    def subject(self, url: str, steps: int = MOST_STEPS) -> Values:
        """The provider, country and category of all that a page lists."""
        if (key := url_key(url)) not in self._subjects:
            self._subjects[key] = {}  # Pages link in circles.
            self._subjects[key] = self._work_out(url, steps - 1) if steps else {}
        return self._subjects[key]

    def _work_out(self, url: str, steps: int) -> Values:
        itself = next(iter(self._about(url, "subject")), None)
        own = itself.values if itself else {}
        links = [c for c in self._about(url, "row", "label") if c.page != url]
        # Links from below or beside, as breadcrumbs and sidebars are, say nothing of its place.
        above = [c for c in links if not itself or c.depth < itself.depth]
        rows = [c for c in above if c.kind == "row"]
        named = {name: value for name in SUBJECTS if (value := _named(url, name, own, links))}
        subject = dict(named)
        if "provider" in named:
            self.provider_pages.setdefault(named["provider"], url)
        for name in SUBJECTS:
            values = {c.values.get(name) or self.subject(c.page, steps).get(name) for c in rows}
            # A provider is in one country whichever way it is reached, but in no one category.
            values -= {None} if name == "country" else set()
            if len(values) == 1 and (value := values.pop()):
                subject.setdefault(name, value)
        if "category" in named:
            paths = (self.subject(c.page, steps).get("category", "") for c in above)
            path = min(paths, key=len, default="")
            if path and named["category"] not in path.split(CATEGORY_SEPARATOR):
                subject["category"] = path + CATEGORY_SEPARATOR + named["category"]
        for claim in self._about(url, "same"):
            before = self.subject(claim.page, steps)
            # "Acme, page 2" is Acme, but an arrow to the next provider looks like a pager too.
            if all(
                _folded(before[name].rpartition(CATEGORY_SEPARATOR)[2]) in _folded(own[name])
                for name in before.keys() & own.keys()
            ):
                subject |= before
        return subject


def _named(url: str, name: str, own: Values, links: Sequence[Claim]) -> str | None:
    """A link says "Maps" where its page says "Services in Maps", or has the whole list's title."""
    title: str | None = own.get(name)
    texts = [
        text
        for claim in links
        if (text := claim.values.get(name)) and text == claim.values.get("name", text)
    ]
    agreed = [text for text in texts if text.casefold() in (title or "").casefold()]
    if agreed:
        return str(max(agreed, key=len))
    return str(texts[0]) if texts and ("?" in url or not title) else title


def _group_for(
    claim: Claim, values: Values, groups: list[list[tuple[Claim, Values]]]
) -> list[tuple[Claim, Values]] | None:
    """A row belongs with the page that it links to, however each spells the provider."""

    def has(group: list[tuple[Claim, Values]], name: str) -> bool:
        return name in values and _folded(group[0][1].get(name)) == _folded(values[name])

    linked = [g for g in groups if any(c.kind == "page" and c.page == claim.about for c, _ in g)]
    choices = linked or [group for group in groups if has(group, "provider")]
    if not choices and "provider" not in values:
        choices = [group for group in groups if has(group, "name")] or groups
    return choices[0] if choices else None


def _filled(sources: Iterable[Values]) -> Values:
    """Each value from the first source that has it, and the facts of all."""
    values: Values = {}
    for source in sources:
        facts = source.get("facts", {}) | values.get("facts", {})
        values = source | values | ({"facts": facts} if facts else {})
    return values


def _is_variant(url: str, other: str) -> bool:
    return url.partition("?")[0] == other.partition("?")[0]


def _folded(text: str | None) -> str:
    return (text or "").casefold()


def _same(one: str | None, other: str | None) -> bool:
    return not (one and other) or _folded(one) == _folded(other)
