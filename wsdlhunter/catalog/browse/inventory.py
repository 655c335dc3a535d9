"""The inventory: a page of it or all of it, narrowed by filters, and its counts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Select, func, select

from wsdlhunter.catalog.browse.paging import Paged
from wsdlhunter.catalog.browse.service_rows import STATE_NAMES as WSDL_STATE_NAMES
from wsdlhunter.catalog.browse.service_rows import WsdlState
from wsdlhunter.catalog.schema import inventory, service
from wsdlhunter.catalog.search.tokens import fold
from wsdlhunter.urls import ascii_host

State = WsdlState | Literal["login", "unreachable", "not-http"]
Counts = list[tuple[str | None, int]]

STATE_NAMES = WSDL_STATE_NAMES | {
    "login": "Needs a login",
    "unreachable": "No answer",
    "not-http": "Not on HTTP",
}
NOT_KNOWN = "-"  # As a filter's value, it matches the rows that have none.
COUNTED = ("state", "owner", "environment")
_INDEXED = inventory.c["owner", "environment", "state"]  # In their index's order.

SHOWN = inventory.c.merged_into.is_(None)
# Without all its imports, a contract differs from any other.
DRIFTED = (
    select(inventory.c.family)
    .where(SHOWN, inventory.c.state == "complete")
    .group_by(inventory.c.family)
    .having(func.min(inventory.c.contract) != func.max(inventory.c.contract))
    .correlate(None)
)


@dataclass(frozen=True, slots=True)
class InventoryRow:
    """As in the view."""

    service_id: int | None
    name: str
    address: str | None
    host: str | None
    owner: str | None
    environment: str | None
    stack: str | None
    security: list[str] | None
    state: State
    up: bool | None
    operations: int | None
    family: str | None
    contract: str | None
    requests: int | None
    last_used: datetime | None
    reason: str | None


COLUMNS = tuple(each.name for each in fields(InventoryRow))


@dataclass(frozen=True)
class InventoryFilters:
    """A value matches whole, whatever its case and accents."""

    words: str | None = None  # Each is a part of the name or the address.
    state: str | None = None
    owner: str | None = None
    environment: str | None = None
    host: str | None = None
    stack: str | None = None
    family: str | None = None
    up: bool | None = None
    drifted: bool | None = None  # Whether its family has.


_UNFILTERED = InventoryFilters()


def inventory_page(
    connection: Connection,
    filters: InventoryFilters,
    limit: int,
    offset: int,
    total: int | None = None,
) -> Paged[InventoryRow]:
    """By name, then address. A caller that knows the `total` saves a scan."""
    where = _conditions(connection, filters)
    if total is None:
        total = connection.scalar(select(func.count()).select_from(inventory).where(*where)) or 0
    rows = connection.execute(ordered(*where).limit(limit).offset(offset))
    return Paged(total, limit, offset, [InventoryRow(*row) for row in rows])


def inventory_rows(
    connection: Connection, filters: InventoryFilters = _UNFILTERED
) -> Iterator[tuple[Any, ...]]:
    """All that match, as values for `COLUMNS`."""
    return map(tuple, connection.execute(ordered(*_conditions(connection, filters))))


def inventory_counts(
    connection: Connection, filters: InventoryFilters = _UNFILTERED
) -> dict[str, Counts]:
    """Every value of state, owner and environment, the commonest first, and None last."""
    query = select(*inventory.c[COUNTED], func.count()).where(*_conditions(connection, filters))
    rows = connection.execute(query.group_by(*_INDEXED)).all()
    return {name: tally([(row[n], row[-1]) for row in rows]) for n, name in enumerate(COUNTED)}


def merged_entries(connection: Connection) -> dict[int, int]:
    """For each service or address that has no row of its own, the id of the row that has it."""
    return dict(connection.execute(select(*inventory.c["id", "merged_into"]).where(~SHOWN)).all())


def stored_wsdls(connection: Connection) -> Iterator[tuple[int, str, bool]]:
    """A row's id, the address of its WSDL or of a copy with another contract, and if it is that."""
    shown = inventory.alias()
    differs = (inventory.c.contract != shown.c.contract) & (inventory.c.state == "complete")
    query = (
        select(shown.c.id, service.c.wsdl_url, ~SHOWN)
        .join_from(inventory, service, service.c.id == inventory.c.id)
        .join(shown, shown.c.id == func.coalesce(inventory.c.merged_into, inventory.c.id))
        .where(inventory.c.contract.is_not(None), SHOWN | differs & (shown.c.state == "complete"))
    )
    return ((id_, url, bool(is_copy)) for id_, url, is_copy in connection.execute(query))


def tally(counts: Counts) -> Counts:
    """Spellings that a filter takes for one value count as one, under the commonest of them."""
    spellings: Counter[str | None] = Counter()
    for value, number in counts:
        spellings[value] += number
    chosen: dict[str | None, str | None] = {}
    totals: Counter[str | None] = Counter()
    for value, number in sorted(spellings.items(), key=_commonest_first):
        totals[chosen.setdefault(value and _plain(value), value)] += number
    return sorted(totals.items(), key=_commonest_first)


def ordered(*where: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    return select(*inventory.c[COLUMNS]).where(*where).order_by(inventory.c.label, inventory.c.id)


def _commonest_first(count: tuple[str | None, int]) -> tuple[bool, int, str]:
    return count[0] is None, -count[1], count[0] or ""


def _plain(value: str) -> str:
    return " ".join(fold(value).split())


def _conditions(connection: Connection, filters: InventoryFilters) -> list[ColumnElement[bool]]:
    where: list[ColumnElement[bool]] = [SHOWN]
    for word in fold(filters.words or "").split()[:32]:
        where.append(inventory.c.label.contains(word, autoescape=True))
    for name in (*COUNTED, "stack"):
        column, wanted = inventory.c[name], getattr(filters, name)
        if wanted == NOT_KNOWN:
            where.append(column.is_(None))
        elif wanted and name == "state":
            where.append(column == _plain(wanted))
        elif wanted:
            # The databases fold case in different ways, and accents not at all.
            known = connection.scalars(select(column).where(SHOWN).distinct())
            where.append(column.in_([v for v in known if v and _plain(v) == _plain(wanted)]))
    if filters.host:
        where.append(inventory.c.host == ascii_host(filters.host.strip()))
    if filters.family:
        where.append(inventory.c.family == filters.family)
    if filters.up is not None:
        where.append(inventory.c.up == filters.up)
    if filters.drifted is not None:
        has_drifted = inventory.c.family.in_(DRIFTED)
        where.append(has_drifted if filters.drifted else has_drifted.is_not(True))
    return where
