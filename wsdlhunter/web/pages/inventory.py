"""The inventory: its services, families, usages and gaps."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response

from wsdlhunter.catalog.browse import evidence
from wsdlhunter.catalog.browse.conditions import conditions
from wsdlhunter.catalog.browse.families import drift_of, drifted_members, list_families
from wsdlhunter.catalog.browse.gaps import list_gaps
from wsdlhunter.catalog.browse.inventory import InventoryFilters, inventory_page
from wsdlhunter.catalog.browse.inventory_entry import count_merged
from wsdlhunter.catalog.browse.paging import Paged, sliced
from wsdlhunter.catalog.browse.usages import list_usages
from wsdlhunter.web.api.inventory import family_of
from wsdlhunter.web.api.services import reading_service
from wsdlhunter.web.catalog_handle import CatalogHandle
from wsdlhunter.web.context import (
    Flag,
    Id,
    InventoryFacet,
    NarrowedInventory,
    OptionalId,
    PageNumber,
    Store,
    Words,
    chosen,
    holding,
)
from wsdlhunter.web.rendering import check_page, render, window

_SERVICES, _ROWS, _FAMILIES, _CONTRACTS, _VALUES = 25, 50, 20, 10, 120

router = APIRouter()


@dataclass(frozen=True, slots=True)
class InventoryTotals:
    services: int
    merged: int  # The catalog's services that have no row of their own.
    families: int
    drifted: int
    gaps: int = 0


def inventory_totals(catalogs: CatalogHandle) -> InventoryTotals:
    with catalogs.catalog().reading() as connection:
        gaps = list_gaps(connection, 0, 0).total
    return replace(catalogs.until_changed(_totals, _totals), gaps=gaps)


@router.get("/inventory")
def services(
    request: Request, catalogs: Store, filters: NarrowedInventory, page: PageNumber = 1
) -> Response:
    facets = catalogs.inventory_facets(filters)
    total = sum(number for _, number in facets["state"])
    with catalogs.catalog().reading() as connection:
        check_page(found := inventory_page(connection, filters, *window(page, _SERVICES), total))
        why = conditions(connection, (each.service_id for each in found.items))
    values = {"facets": facets, "q": filters.words or ""}
    values |= {"chosen": chosen(asdict(replace(filters, words=None)))}
    return _render(request, catalogs, "inventory_services.html", found=found, why=why, **values)


@router.get("/inventory/facets/{name}")
def facet_values(
    request: Request,
    catalogs: Store,
    name: InventoryFacet,
    filters: NarrowedInventory,
    find: Words = "",
    page: PageNumber = 1,
) -> Response:
    values = holding(find, catalogs.inventory_facets(filters)[name])
    check_page(found := sliced(values, *window(page, _VALUES)))
    return render(request, "facet.html", found=found, name=name, find=find, target="/inventory")


@router.get("/inventory/families")
def families(
    request: Request, catalogs: Store, drifted: Flag = None, page: PageNumber = 1
) -> Response:
    with catalogs.catalog().reading() as connection:
        check_page(found := list_families(connection, *window(page, _FAMILIES), bool(drifted)))
    return _render(request, catalogs, "inventory_families.html", found=found, drifted=drifted)


@router.get("/services/{id}/family")
def family(
    request: Request, catalogs: Store, id: Id, page: PageNumber = 1, members: PageNumber = 1
) -> Response:
    with catalogs.catalog().reading() as connection:
        whole = family_of(connection, id)
        contracts = sliced(drifted_members(whole), *window(page, _CONTRACTS))
        shown = sliced(whole.members, *window(members, _ROWS))
        check_page(contracts, shown)
        # Each comparison reads a WSDL, so only this page's are made.
        part = replace(whole, members=[each for group in contracts.items for each in group])
        drifts = Paged(contracts.total, *window(page, _CONTRACTS), drift_of(connection, part))
    return render(request, "family.html", family=whole, members=shown, drifts=drifts)


@router.get("/inventory/usages")
def usages(
    request: Request,
    catalogs: Store,
    service: OptionalId = None,
    address: Words = "",
    q: Words = "",
    page: PageNumber = 1,
) -> Response:
    with reading_service(catalogs, service) as connection:
        check_page(found := list_usages(connection, *window(page, _ROWS), service, address, q))
        values = {"logs": evidence.logs(connection), "q": q, "one": service or address}
    return _render(request, catalogs, "inventory_usages.html", found=found, **values)


@router.get("/inventory/gaps")
def gaps(request: Request, catalogs: Store, page: PageNumber = 1) -> Response:
    with catalogs.catalog().reading() as connection:
        check_page(found := list_gaps(connection, *window(page, _ROWS)))
        runs = evidence.latest_runs(connection)
    return _render(request, catalogs, "inventory_gaps.html", found=found, runs=runs)


def _totals(connection: Any) -> InventoryTotals:
    count = partial(list_families, connection, 0, 0)
    services = inventory_page(connection, InventoryFilters(), 0, 0).total
    return InventoryTotals(services, count_merged(connection), count().total, count(True).total)


def _render(request: Request, catalogs: CatalogHandle, template: str, **values: Any) -> Response:
    return render(request, template, totals=inventory_totals(catalogs), **values)
