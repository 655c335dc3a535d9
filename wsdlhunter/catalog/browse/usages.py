"""Who calls an address, and which files name it."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, or_, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.schema import inventory, usage, usage_file
from wsdlhunter.extract.usages.addresses import place_key

_SHOWN_AS = func.coalesce(inventory.c.merged_into, inventory.c.id)


@dataclass(frozen=True, slots=True)
class UsageRow:
    service_id: int | None
    service: str | None
    address: str
    caller: str | None
    requests: int | None
    last_used: datetime | None
    file: str
    line: int | None


def list_usages(
    connection: Connection,
    limit: int,
    offset: int,
    service_id: int | None = None,
    address: str = "",
    text: str = "",
) -> Paged[UsageRow]:
    """The busiest first. A service has the usages of all that the inventory has merged with it."""
    query = (
        select(inventory.c.service_id, inventory.c.name)
        .add_columns(*usage.c["address", "caller", "requests", "last_used"])
        .add_columns(usage_file.c.path, usage.c.line)
        .select_from(usage.join(usage_file, usage_file.c.id == usage.c.file_id))
        .outerjoin(inventory, inventory.c.id == usage.c.service_id)
        .order_by(usage.c.requests.desc().nulls_last(), usage.c.file_id, usage.c.position)
    )
    if service_id:
        shown = connection.scalar(select(_SHOWN_AS).where(inventory.c.id == service_id)) or 0
        merged = select(*inventory.c["id", "address"])
        merged = merged.where((inventory.c.id == shown) | (inventory.c.merged_into == shown))
        rows = connection.execute(merged).all()
        places = [place_key(row.address) for row in rows if row.id < 0]
        ids = [row.id for row in rows]
        query = query.where(usage.c.service_id.in_(ids) | usage.c.place.in_(places))
    if address:
        query = query.where(usage.c.place == place_key(address))
    if text := text.strip():
        columns = usage.c.address, usage.c.caller, usage_file.c.path, inventory.c.name
        query = query.where(or_(*(each.icontains(text, autoescape=True) for each in columns)))
    return paged(connection, query, UsageRow, limit, offset)
