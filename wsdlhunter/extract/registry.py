"""Reading one page of a registry through its profile."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from wsdlhunter.extract.facts import Facts, read_facts
from wsdlhunter.extract.fields import Fields, last_segment
from wsdlhunter.extract.html import Element, base_url, decode, parse_html
from wsdlhunter.extract.links import CATEGORY_SEPARATOR, Page, RegistryLink, follow, next_page
from wsdlhunter.extract.rules import LinkRule, PageRule, Profile, target_of
from wsdlhunter.extract.schema import HANDED_DOWN
from wsdlhunter.extract.selectors import Node
from wsdlhunter.extract.values import parse_date, parse_percent
from wsdlhunter.items import Listing, Provider

__all__ = ["RegistryLink", "RegistryPage", "read_page"]

# Some pagers offer a next page for ever. One empty page may be an accident; this many end a list.
_EMPTY_PAGES = 3


@dataclass(slots=True)
class RegistryPage:
    page_type: str | None
    links: list[RegistryLink] = field(default_factory=list)
    listings: list[Listing] = field(default_factory=list)
    providers: list[Provider] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_page(
    profile: Profile,
    url: str,
    body: bytes,
    content_type: str = "",
    context: Mapping[str, Any] | None = None,
    page_type: str | None = None,
) -> RegistryPage:
    """Read a page. `context` and `page_type` are those of the link that led to it."""
    result = RegistryPage(_page_type(profile, url, page_type))
    overrides = profile.overrides
    root = parse_html(overrides.apply("markup", decode(body, content_type), url))
    page = Page(url, result.page_type, root, base_url(root, url), context or {})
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


def _page_type(profile: Profile, url: str, expected: str | None) -> str | None:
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
    for name in filter(None, (profile.start, *profile.pages)):
        if profile.pages[name].url and (links := follow(profile, page, LinkRule(_whole, name))):
            return links
    return []


def _whole(root: Element) -> list[Node]:
    return [root]


def _read_known(profile: Profile, page: Page, page_type: str, result: RegistryPage) -> None:
    rule = profile.pages[page_type]
    scopes = rule.rows(page.root) if rule.rows else [page.root]
    handed_down = {key: page.context[key] for key in HANDED_DOWN if page.context.get(key)}
    for scope in scopes:
        if isinstance(scope, str):
            continue
        facts = read_facts(scope) if rule.fields else Facts()
        fields = Fields(rule.fields, scope, facts, page.url, page.base, result.warnings)
        known = _inherit(fields, page.context)
        _record(profile, page, rule, fields, known, result)
        if not rule.rows:
            handed_down = known
    source = Page(page.url, page_type, page.root, page.base, handed_down)
    result.links = _links(profile, source, rule)
    has_rows = bool(rule.rows and scopes)
    empty = 0 if result.links or has_rows else page.context.get("empty_pages", 0) + 1
    following = next_page(profile, source, rule.next, page_type) if rule.next else None
    if following and empty >= _EMPTY_PAGES:
        result.warnings.append(f"stopped paging after {empty} empty pages in a row")
        return
    detours = _detours(profile, source, rule, bool(result.links or has_rows), bool(following))
    if following:
        onward = {**handed_down, "empty_pages": empty} if empty else dict(handed_down)
        result.links = [link for link in result.links if link.url != following]
        result.links.append(RegistryLink(following, page_type, True, onward))
    result.links += [link for link in detours if all(link.url != old.url for old in result.links)]


def _inherit(fields: Fields, context: Mapping[str, Any]) -> dict[str, Any]:
    """The provider, country and category: the page's own, or else those handed down to it."""
    inherited = {key: context.get(key) for key in HANDED_DOWN}
    provider = fields.text("provider")
    if provider and inherited["provider"] not in (None, provider):
        inherited["country"] = None
    own = {
        "provider": provider,
        "country": fields.text("country"),
        "category": CATEGORY_SEPARATOR.join(fields.all("category")),
    }
    return {key: value for key in HANDED_DOWN if (value := own[key] or inherited[key])}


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
    wsdl_url, description = fields.link("wsdl_url"), fields.text("description")
    name = fields.text("name")
    if rule.rows and not (name or wsdl_url):
        return None  # A heading or a spacer.
    if not (rule.rows or wsdl_url or description or fields.facts.texts):
        fields.warnings.append("no service on this page: it has no WSDL URL and no labelled value")
        return None
    if not wsdl_url:
        fields.warnings.append("wsdl_url: no address found")
    if rule.rows:
        name = name or last_segment(wsdl_url or "")
        url = f"{page.url}#{quote(wsdl_url or name, safe=':/?=&')}"
    else:
        name = name or page.context.get("name") or last_segment(page.url)
        url = page.url
    return Listing(
        url=fields.link("url") or url,
        name=name or url,
        provider=known.get("provider"),
        country=known.get("country"),
        description=description,
        tags=list(dict.fromkeys(fields.all("tags"))),
        category=known.get("category"),
        wsdl_url=wsdl_url,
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
