"""Why services are in their state."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection, select

from wsdlhunter.catalog.browse.inventory import DRIFTED
from wsdlhunter.catalog.schema import inventory, outage, service, version
from wsdlhunter.catalog.statements import batches
from wsdlhunter.wsdl.closure import Missing


@dataclass(slots=True)
class Condition:
    state: str
    reason: str | None
    owner: str | None
    environment: str | None
    gone_at: datetime | None
    drifted: bool  # Its family has.
    down_at: datetime | None = None
    missing: list[Missing] = field(default_factory=list)


def conditions(connection: Connection, service_ids: Iterable[int | None]) -> dict[int, Condition]:
    rows = connection.execute(
        select(*inventory.c["id", "family", "state", "reason", "owner", "environment"])
        .add_columns(service.c.gone_at)
        .join(service, service.c.id == inventory.c.id)
        .where(inventory.c.id.in_(list(filter(None, service_ids))))
    ).all()
    theirs = inventory.c.family.in_({row.family for row in rows} - {None})
    drifted = set(connection.scalars(DRIFTED.where(theirs)))
    found = {
        row.id: Condition(
            row.state, row.reason, row.owner, row.environment, row.gone_at, row.family in drifted
        )
        for row in rows
    }
    lasting = select(*outage.c["service_id", "down_at"]).where(
        outage.c.service_id.in_([row.id for row in rows if not row.gone_at]),
        outage.c.back_at.is_(None),
    )
    for service_id, down_at in connection.execute(lasting.order_by(outage.c.down_at.desc())):
        found[service_id].down_at = down_at
    incomplete = (row.id for row in rows if row.state == "incomplete")
    for service_id, missing in missing_imports(connection, incomplete).items():
        found[service_id].missing = missing
    return found


def missing_imports(connection: Connection, service_ids: Iterable[int]) -> dict[int, list[Missing]]:
    current = select(service.c.id, version.c.parts).where(version.c.id == service.c.version_id)
    return {
        id_: [Missing(each["location"], each["reason"]) for each in parts if "reason" in each]
        for batch in batches(service_ids)
        for id_, parts in connection.execute(current.where(service.c.id.in_(batch)))
    }
