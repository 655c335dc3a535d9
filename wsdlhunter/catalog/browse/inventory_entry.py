"""What the inventory says of one service."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.inventory import InventoryRow, ordered
from wsdlhunter.catalog.schema import inventory, seed_row, seed_service


@dataclass(frozen=True, slots=True)
class InventoryEntry:
    row: InventoryRow  # It has another service's id if that one stands for this.
    merged: list[InventoryRow]  # The other sources that tell of the same service.
    facts: dict[str, str]  # The other columns of a seeds sheet.


def inventory_entry(connection: Connection, service_id: int) -> InventoryEntry | None:
    shown_as = func.coalesce(inventory.c.merged_into, inventory.c.id)
    if not (shown := connection.scalar(select(shown_as).where(inventory.c.id == service_id))):
        return None
    row = InventoryRow(*connection.execute(ordered(inventory.c.id == shown)).one())
    others = connection.execute(ordered(inventory.c.merged_into == shown))
    merged = [InventoryRow(*each) for each in others]
    sheets = select(seed_row.c.facts).where(
        seed_row.c.key == seed_service.c.key,
        seed_service.c.service_id.in_([each.service_id for each in (row, *merged)]),
    )
    said = connection.scalars(sheets.order_by(seed_row.c.read_at))
    return InventoryEntry(row, merged, dict(pair for facts in said for pair in facts.items()))


def count_merged(connection: Connection) -> int:
    """The catalog's services that another one stands for in the inventory."""
    merged = inventory.c.merged_into.is_not(None), inventory.c.id > 0
    return connection.scalar(select(func.count()).where(*merged)) or 0
