"""The overview, search, and the values of filters."""

from dataclasses import dataclass

from fastapi import APIRouter

from wsdlhunter.catalog.browse.overview import Overview, overview
from wsdlhunter.catalog.browse.paging import Paged, sliced
from wsdlhunter.catalog.browse.providers import Order, ProviderRow, Providers
from wsdlhunter.catalog.search import query
from wsdlhunter.web.api.lists import Span, listed
from wsdlhunter.web.context import Facet, Flag, Narrowed, Store, Words, holding

router = APIRouter()


@dataclass(frozen=True, slots=True)
class FacetValue:
    value: str
    services: int


@router.get("/overview")
def totals(catalogs: Store) -> Overview:
    """Counts, and services by country, stack and state of WSDL."""
    return catalogs.totals(overview)


@listed(router, "/search", query.HIT_COLUMNS)
def search(
    catalogs: Store, filters: Narrowed, span: Span, q: Words = "", copies: Flag = None
) -> Paged[query.Hit]:
    """Services, best first. Each hit's marks are the slices of its snippet or name that match."""
    with catalogs.catalog().reading() as connection:
        found = query.search_services(connection, q, filters, span.limit, span.offset, bool(copies))
    return Paged(found.total, span.limit, span.offset, found.hits)


@router.get("/search/facets")
def facets(
    catalogs: Store, filters: Narrowed, q: Words = "", copies: Flag = None
) -> dict[str, list[FacetValue]]:
    """For each filter, its commonest values among the hits."""
    with catalogs.catalog().reading() as connection:
        found = query.facets(connection, q, filters, bool(copies))
    return {name: [FacetValue(*each) for each in values] for name, values in found.items()}


@listed(router, "/search/facets/{name}")
def facet_values(
    catalogs: Store,
    name: Facet,
    filters: Narrowed,
    span: Span,
    q: Words = "",
    copies: Flag = None,
    find: Words = "",
) -> Paged[FacetValue]:
    """All values of one filter among the hits, or those that hold a text; the commonest first."""
    with catalogs.catalog().reading() as connection:
        values = query.facet_values(connection, name, q, filters, bool(copies))
    return sliced([FacetValue(*each) for each in holding(find, values)], span.limit, span.offset)


@listed(router, "/search/pages", query.PAGE_COLUMNS)
def search_pages(catalogs: Store, span: Span, q: Words = "") -> Paged[query.PageHit]:
    """Indexed pages, best first."""
    with catalogs.catalog().reading() as connection:
        found = query.search_pages(connection, q, span.limit, span.offset)
    return Paged(found.total, span.limit, span.offset, found.hits)


@listed(router, "/providers")
def providers(
    catalogs: Store, span: Span, q: Words = "", order: Order = "services"
) -> Paged[ProviderRow]:
    """Providers, or those whose name or country holds a text."""
    return catalogs.totals(Providers).find(q, order, span.limit, span.offset)
