"""Turn what the general reader makes of a page into claims, which the catalog merges later."""

import json
from collections.abc import Iterator
from typing import Any

from wsdlhunter.extract.discovery.leads import Leads
from wsdlhunter.extract.discovery.page import Page
from wsdlhunter.extract.listings import ListedService, PageListings, read_listings
from wsdlhunter.items import SUBJECTS, Claim, Output
from wsdlhunter.scope.addresses import Role

_VALUES = ("name", "description", "environment", "tags", "availability", "facts", *SUBJECTS)


class ListingKeeper:
    """Keeps the listings of the pages that a crawl passes, and sees that each is tried."""

    def read(self, page: Page, leads: Leads) -> Iterator[Output]:
        """The page's claims, then its links."""
        document, found = document_of(page), PageListings()
        if document is not None:
            found = read_listings(page.url, document, source=page.lower)
        add_addresses(found, leads)
        for claim in service_claims(page.url, found):
            claim.in_passing = True
            yield claim
        yield from leads.finish(page)


def document_of(page: Page) -> Any:
    """A page's root element or JSON data; None if it has neither."""
    if page.source.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(page.source, strict=False)
        except (ValueError, RecursionError):
            pass
    return page.root if page.is_markup and not page.is_code else None


def add_addresses(found: PageListings, leads: Leads) -> None:
    """A label can show an address to be a service's where the address itself does not."""
    find = leads.state.targets.finder(leads.base)
    for service in found.services:
        target = find(service.address) if service.address else None
        if target and not leads.has_wsdl_link(target):
            role = Role.WSDL if service.is_wsdl else Role.ENDPOINT
            leads.add(target if target.is_service else target.known_as(role))


def service_claims(url: str, found: PageListings) -> Iterator[Claim]:
    for service in found.services:
        values = values_of(service)
        if found.is_service_page:
            yield Claim("page", url, url, values, service.address, service.is_wsdl)
        else:
            yield Claim("row", url, service.page_url, values, service.address, service.is_wsdl)


def values_of(service: ListedService) -> dict[str, Any]:
    values = {name: getattr(service, name) for name in _VALUES}
    values["monitored_since"] = service.date and service.date.isoformat()
    return {name: value for name, value in values.items() if value or value == 0}
