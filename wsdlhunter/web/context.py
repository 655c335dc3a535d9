"""What routes are given: the server's parts, and checked parameters."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query, Request
from pydantic import AfterValidator, BeforeValidator

from wsdlhunter.catalog.browse.paging import MAX_ID
from wsdlhunter.catalog.search.query import Filters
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


async def _filters(
    provider: Words = "",
    host: Words = "",
    country: Words = "",
    tag: Words = "",
    protocol: Words = "",
    stack: Words = "",
    has_wsdl: Flag = None,
    up: Flag = None,
) -> Filters:
    return Filters(
        provider or None,
        host or None,
        country or None,
        tag or None,
        protocol or None,
        stack or None,
        has_wsdl,
        up,
    )


Narrowed = Annotated[Filters, Depends(_filters)]


def no_such(what: str, identity: object) -> HTTPException:
    return HTTPException(404, f"There is no {what} {identity} in this catalog.")
