"""The inventory, with its families, usages and gaps."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, HTTPException

from wsdlhunter.catalog.browse.families import Drift, Family, drift_of, family_named, list_families
from wsdlhunter.catalog.browse.gaps import GapRow, list_gaps
from wsdlhunter.catalog.browse.inventory import InventoryRow, inventory_page
from wsdlhunter.catalog.browse.inventory_entry import InventoryEntry, inventory_entry
from wsdlhunter.catalog.browse.paging import MAX_ID, Paged, sliced
from wsdlhunter.catalog.browse.usages import UsageRow, list_usages
from wsdlhunter.report import drift as drifts
from wsdlhunter.web.api.lists import Span, listed
from wsdlhunter.web.api.search import FacetValue
from wsdlhunter.web.api.services import reading_service
from wsdlhunter.web.context import (
    Flag,
    Id,
    InventoryFacet,
    NarrowedInventory,
    OptionalId,
    Store,
    Words,
    holding,
    no_such,
)

_CONTRACTS = 20

router = APIRouter()


@dataclass(frozen=True, slots=True)
class FamilyRow:
    family: str
    name: str
    members: int
    environments: list[str]
    drifted: bool
    baseline_id: int | None


@dataclass(frozen=True, slots=True)
class FamilyDetail(Family):
    drift: list[Drift]


@listed(router, "/inventory")
def inventory(catalogs: Store, filters: NarrowedInventory, span: Span) -> Paged[InventoryRow]:
    """Every service once, by name, with its address, owner, environment and state."""
    with catalogs.catalog().reading() as connection:
        return inventory_page(connection, filters, span.limit, span.offset)


@listed(router, "/inventory/facets/{name}")
def inventory_facet_values(
    catalogs: Store, name: InventoryFacet, filters: NarrowedInventory, span: Span, find: Words = ""
) -> Paged[FacetValue]:
    """All values of state, owner or environment, the commonest first. `-` stands for none."""
    values = holding(find, catalogs.inventory_facets(filters)[name])
    return sliced([FacetValue(*each) for each in values], span.limit, span.offset)


@router.get("/services/{id}/inventory")
def service_inventory(catalogs: Store, id: Id) -> InventoryEntry:
    """Its row in the inventory, what was merged into that row, and facts from seeds sheets."""
    with catalogs.catalog().reading() as connection:
        if entry := inventory_entry(connection, id):
            return entry
    raise no_such("service", id)


@listed(router, "/families")
def families(catalogs: Store, span: Span, drifted: Flag = None) -> Paged[FamilyRow]:
    """The families that have several members, or only those that have drifted."""
    with catalogs.catalog().reading() as connection:
        found = list_families(connection, span.limit, span.offset, bool(drifted))
    return Paged(found.total, span.limit, span.offset, list(map(_family_row, found.items)))


@router.get("/services/{id}/family")
def service_family(catalogs: Store, id: Id) -> FamilyDetail:
    """Its family's members, and how the first 20 other contracts differ from the baseline's."""
    with catalogs.catalog().reading() as connection:
        found = family_of(connection, id)
        drift = drift_of(connection, found, _CONTRACTS)
    return FamilyDetail(
        found.family, found.name, found.members, found.baseline, found.drifted, drift
    )


@listed(router, "/drift", drifts.COLUMNS)
def drift(catalogs: Store, span: Span, family: Words = "") -> Paged[dict[str, Any]]:
    """The differences within all families, or within one."""

    def compare(connection: Any) -> list[dict[str, Any]]:
        if family:
            found = list(filter(None, [family_named(connection, family)]))
        else:
            found = list_families(connection, MAX_ID, 0, drifted=True).items
        rows = drifts.drift_rows(connection, found)
        return [dict(zip(drifts.COLUMNS, row, strict=True)) for row in rows]

    return sliced(catalogs.until_changed(compare, ("drift", family)), span.limit, span.offset)


@listed(router, "/usages")
def usages(
    catalogs: Store, span: Span, service: OptionalId = None, address: Words = "", q: Words = ""
) -> Paged[UsageRow]:
    """Who calls each address and which files name it, the busiest first."""
    with reading_service(catalogs, service) as connection:
        return list_usages(connection, span.limit, span.offset, service, address, q)


@listed(router, "/gaps")
def gaps(catalogs: Store, span: Span) -> Paged[GapRow]:
    """What the latest run of each job could not read, with the remedies."""
    with catalogs.catalog().reading() as connection:
        return list_gaps(connection, span.limit, span.offset)


def family_of(connection: Any, service_id: int) -> Family:
    if not (entry := inventory_entry(connection, service_id)):
        raise no_such("service", service_id)
    if entry.row.family and (family := family_named(connection, entry.row.family)):
        return family
    raise HTTPException(404, f"Service {service_id} has no WSDL, and so no family.")


def _family_row(each: Family) -> FamilyRow:
    environments = sorted({member.environment for member in each.members if member.environment})
    size, baseline = len(each.members), each.baseline.service_id
    return FamilyRow(each.family, each.name, size, environments, each.drifted, baseline)
