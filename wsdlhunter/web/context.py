"""What routes are given: the server's parts, and checked parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import Depends, HTTPException, Path, Query, Request
from pydantic import AfterValidator, BeforeValidator

from wsdlhunter.catalog.browse.inventory import InventoryFilters
from wsdlhunter.catalog.browse.paging import MAX_ID
from wsdlhunter.catalog.search.query import Filters
from wsdlhunter.catalog.search.tokens import fold
from wsdlhunter.text import storable
from wsdlhunter.web.access import Access
from wsdlhunter.web.catalog_handle import CatalogHandle
from wsdlhunter.web.crawls import Crawls

MAX_PAGE = 1_000_000


@dataclass(frozen=True, slots=True)
class Server:
    catalogs: CatalogHandle
    access: Access
    crawls: Crawls | None  # None without --allow-crawl.


def server_of(request: Request) -> Server:
    server: Server = request.app.state.server
    return server


async def _catalogs(request: Request) -> CatalogHandle:
    return server_of(request).catalogs


# A form sends a field that was left alone as an empty one.
_BLANK_IS_NONE = BeforeValidator(lambda value: None if value == "" else value)

Store = Annotated[CatalogHandle, Depends(_catalogs)]
Id = Annotated[int, Path(ge=1, le=MAX_ID)]
OptionalId = Annotated[int | None, Query(ge=1, le=MAX_ID), _BLANK_IS_NONE]
PageNumber = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Words = Annotated[str, Query(max_length=2000), AfterValidator(storable)]
Flag = Annotated[bool | None, Query(), _BLANK_IS_NONE]
Digest = Annotated[str, Path(pattern="^[0-9a-f]{64}$")]
InventoryFacet = Literal["state", "owner", "environment"]
Facet = Literal[
    InventoryFacet, "provider", "host", "country", "tag", "protocol", "stack", "has_wsdl", "up"
]


async def _filters(
    provider: Words = "",
    host: Words = "",
    country: Words = "",
    tag: Words = "",
    protocol: Words = "",
    stack: Words = "",
    has_wsdl: Flag = None,
    up: Flag = None,
    state: Words = "",
    owner: Words = "",
    environment: Words = "",
    field: Words = "",
) -> Filters:
    return Filters(
        provider=provider.strip() or None,
        host=host.strip() or None,
        country=country.strip() or None,
        tag=tag.strip() or None,
        protocol=protocol.strip() or None,
        stack=stack.strip() or None,
        has_wsdl=has_wsdl,
        up=up,
        state=state.strip() or None,
        owner=owner.strip() or None,
        environment=environment.strip() or None,
        field=field.strip() or None,
    )


async def _inventory_filters(
    q: Words = "",
    state: Words = "",
    owner: Words = "",
    environment: Words = "",
    host: Words = "",
    stack: Words = "",
    family: Words = "",
    up: Flag = None,
    drifted: Flag = None,
) -> InventoryFilters:
    return InventoryFilters(
        words=q.strip() or None,
        state=state.strip() or None,
        owner=owner.strip() or None,
        environment=environment.strip() or None,
        host=host.strip() or None,
        stack=stack.strip() or None,
        family=family or None,
        up=up,
        drifted=drifted,
    )


Narrowed = Annotated[Filters, Depends(_filters)]
NarrowedInventory = Annotated[InventoryFilters, Depends(_inventory_filters)]


def chosen(filters: Mapping[str, str | bool | None]) -> dict[str, str]:
    """Those that are set, as an address spells them."""
    return {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in filters.items()
        if value is not None
    }


def holding(text: str, counts: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """The values of a filter that hold a text."""
    text = fold(text.strip())
    return [each for each in counts if text in fold(each[0])] if text else counts


def no_such(what: str, identity: object) -> HTTPException:
    return HTTPException(404, f"There is no {what} {identity} in this catalog.")
