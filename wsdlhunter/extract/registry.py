"""Reading one page of a registry through its profile."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wsdlhunter.extract.html import base_url
from wsdlhunter.extract.profiles.facts import Facts
from wsdlhunter.extract.profiles.fields import Fields, last_segment
from wsdlhunter.extract.profiles.formats import facts_of, inner_rows, parse_page
from wsdlhunter.extract.profiles.links import Page, RegistryLink, every_link, follow, next_page
from wsdlhunter.extract.profiles.paging import PAGED, turn_page
from wsdlhunter.extract.profiles.rules import LinkRule, PageRule, Profile, target_of
from wsdlhunter.extract.values import (
    CATEGORY_SEPARATOR,
    parse_date,
    parse_percent,
    row_url,
    wsdl_at,
)
from wsdlhunter.items import PAGE, SUBJECTS, Listing, Provider

__all__ = ["RegistryLink", "RegistryPage", "read_page", "type_of"]

# Some pagers offer a next page for ever. One empty page may be an accident; this many end a list.
_EMPTY_PAGES = 3
_LONGEST_ERROR = 400


@dataclass(slots=True)
class RegistryPage:
    page_type: str | None
    links: list[RegistryLink] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    providers: list[Provider] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    error: str | None = None  # What an API says in place of an answer.


def read_page(
    profile: Profile,
    url: str,
    body: bytes,
    content_type: str = "",
    context: Mapping[str, Any] | None = None,
    page_type: str | None = None,
) -> RegistryPage:
    """Read a page. `context` and `page_type` are those of the link that led to it."""
    result = RegistryPage(type_of(profile, url, page_type))
    rule, overrides = profile.pages.get(result.page_type or ""), profile.overrides
    kind = rule.format if rule else "html"
    try:
        root = parse_page(kind, url, body, content_type, overrides)
    except ValueError as error:
        result.warnings.append(f"expected {kind.upper()}: {error}")
        return result
    base = base_url(root, url) if kind == "html" else url
    page = Page(url, result.page_type, kind, root, base, context or {})
    if rule and "error" in rule.fields:
        words = Fields(rule.fields, kind, root, Facts(), url, base, []).all("error")
        if words:
            result.error = "; ".join(dict.fromkeys(words))[:_LONGEST_ERROR]
            return result
    if result.page_type is not None:
        _read_known(profile, page, result.page_type, result)
    elif page_type is None:
        result.links = _ways_in(profile, page)
    else:
        result.warnings.append(
            f"expected a {page_type} page, but the address is not one: "
            "the registry may have redirected to a login or error page"
        )
    result.links = overrides.apply("links", result.links, page)
    result.listings = overrides.apply("listings", result.listings, page)
    result.providers = overrides.apply("providers", result.providers, page)
    return result


def type_of(profile: Profile, url: str, expected: str | None) -> str | None:
    """The type that a page is read as, given that of the link to it."""
    if expected in profile.pages and expected and not profile.pages[expected].url:
        return expected
    # The URL has the last word, because a redirect may have led to another kind of page.
    found = profile.page_type(url)
    if found in profile.pages:
        return found
    start = profile.start
    return start if start and expected is None and not profile.pages[start].url else None


def _ways_in(profile: Profile, page: Page) -> list[RegistryLink]:
    """From a page of no known type, such as a home page: links to the start type, else any."""
    start = profile.pages.get(profile.start or "")
    for name in filter(None, (profile.start, *profile.pages)):
        rule = LinkRule(every_link, name)
        if profile.pages[name].url and (links := follow(profile, page, rule)):
            pager = start.next if start and name != profile.start else None
            # It is the first list under an address of its own, so it may be paged as that is.
            if pager and (following := next_page(profile, page, pager, None)):
                links = [link for link in links if link.url != following]
                links.append(RegistryLink(following, PAGE, True))
            return links
    return []


def _read_known(profile: Profile, page: Page, page_type: str, result: RegistryPage) -> None:
    rule = profile.pages[page_type]
    rows = rule.rows[0](page.root) if rule.rows else []
    handed_down = {key: page.context[key] for key in SUBJECTS if page.context.get(key)}
    for scope in inner_rows(rows, rule.rows[1:]) if rule.rows else [page.root]:
        facts = facts_of(page.format, scope) if rule.fields else Facts()
        fields = Fields(
            rule.fields, page.format, scope, facts, page.url, page.base, result.warnings
        )
        if rule.fields.get("where") and not fields.text("where"):
            continue
        known = _inherit(fields, page.context)
        _record(profile, page, rule, fields, known, result)
        if not rule.rows:
            handed_down = known
    source = Page(page.url, page_type, page.format, page.root, page.base, handed_down)
    result.links = _links(profile, source, rule)
    has_items = bool(result.links or rows)
    if rule.paging:
        turn = turn_page(rule.paging, page, rows or [link.url for link in result.links])
        following, onward = turn.url, {**handed_down, PAGED: turn.note}
        result.warnings += filter(None, [turn.warning])
    else:
        empty = 0 if has_items else page.context.get("empty_pages", 0) + 1
        following = next_page(profile, source, rule.next, page_type) if rule.next else None
        onward = {**handed_down, "empty_pages": empty} if empty else dict(handed_down)
        if following and empty >= _EMPTY_PAGES:
            result.warnings.append(f"stopped paging after {empty} empty pages in a row")
            return
    detours = _detours(profile, source, rule, has_items, bool(following))
    if following:
        result.links = [link for link in result.links if link.url != following]
        result.links.append(RegistryLink(following, page_type, True, onward))
    result.links += [link for link in detours if all(link.url != old.url for old in result.links)]


def _inherit(fields: Fields, context: Mapping[str, Any]) -> dict[str, Any]:
    """The provider, country and category: the page's own, or else those handed down to it."""
    inherited = {key: context.get(key) for key in SUBJECTS}
    provider = fields.text("provider")
    if provider and inherited["provider"] not in (None, provider):
        inherited["country"] = None
    own = {
        "provider": provider,
        "country": fields.text("country"),
        "category": CATEGORY_SEPARATOR.join(fields.all("category")),
    }
    return {key: value for key in SUBJECTS if (value := own[key] or inherited[key])}


def _record(
    profile: Profile,
    page: Page,
    rule: PageRule,
    fields: Fields,
    known: Mapping[str, Any],
    result: RegistryPage,
) -> None:
    provider, country = known.get("provider"), known.get("country")
    if rule.record == "provider":
        if provider:
            url = fields.link("url") or (None if rule.rows else _plain(page.url, rule))
            result.providers.append(Provider(provider, country, url))
        else:
            result.warnings.append("provider: no name found")
    elif rule.record == "listing" and (listing := _listing(profile, page, rule, fields, known)):
        result.listings.append(listing)
        # A crawl may never see the provider's page, or that page may not give the country.
        before = page.context
        if provider and (provider != before.get("provider") or not before.get("country")):
            result.providers.append(Provider(provider, country))


def _plain(url: str, rule: PageRule) -> str:
    return url.partition("?")[0] if rule.ignore_query else url


def _listing(
    profile: Profile, page: Page, rule: PageRule, fields: Fields, known: Mapping[str, Any]
) -> Listing | None:
    endpoint, description = fields.link("endpoint"), fields.text("description")
    addresses = list(filter(None, (fields.link("wsdl_url"), endpoint and wsdl_at(endpoint))))
    wsdl_url = next(iter(addresses), None)
    name = fields.text("name")
    if rule.rows and not (name or wsdl_url):
        return None  # A heading or a spacer.
    if not (rule.rows or wsdl_url or description or fields.facts.texts):
        fields.warnings.append("no service on this page: it has no WSDL URL and no labelled value")
        return None
    if not wsdl_url:
        fields.warnings.append("wsdl_url: no address found")
    url = fields.link("url") or page.url
    if rule.rows:
        name = name or last_segment(wsdl_url or "")
        if url == page.url:
            # The URL is a listing's identity, which must hold when the row moves to another page.
            url = row_url(url.partition("?")[0], name, wsdl_url or "")
    else:
        name = name or page.context.get("name") or last_segment(page.url)
    return Listing(
        url=url,
        name=name or url,
        provider=known.get("provider"),
        country=known.get("country"),
        description=description,
        tags=list(dict.fromkeys(fields.all("tags"))),
        category=known.get("category"),
        wsdl_url=wsdl_url,
        fallback_urls=addresses[1:],
        availability=fields.parsed("availability", parse_percent),
        monitored_since=fields.parsed(
            "monitored_since", lambda text: parse_date(text, profile.date_order)
        ),
        facts=fields.facts.texts,
    )


def _links(profile: Profile, page: Page, rule: PageRule) -> list[RegistryLink]:
    links: dict[str, RegistryLink] = {}
    for each in rule.links:
        if not each.unless:
            for link in follow(profile, page, each):
                links.setdefault(link.url, link)
    return list(links.values())


def _detours(
    profile: Profile, page: Page, rule: PageRule, has_links: bool, has_next: bool
) -> list[RegistryLink]:
    """The first `unless` rule that applies: another view of this page, when this one lacks."""
    for each in rule.links:
        if not each.unless or (has_links if each.unless == "links" else has_next):
            continue
        if each.pattern and each.pattern.search(target_of(page.url)):
            continue  # This is that view already.
        if links := follow(profile, page, each):
            return links
    return []
