"""Services as rows of a list."""

from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, case, func, select

from wsdlhunter.catalog.browse.paging import Paged
from wsdlhunter.catalog.schema import operation, service
from wsdlhunter.catalog.statements import batches

WsdlState = Literal["complete", "incomplete", "gone", "unavailable", "unpublished"]

STATE_NAMES: dict[str, str] = {
    "complete": "Complete",
    "incomplete": "Imports missing",
    "gone": "Gone",
    "unavailable": "WSDL unavailable",
    "unpublished": "No WSDL published",
}

STATE = case(
    (service.c.gone_at.is_not(None), "gone"),
    (service.c.kind == "listing", "unavailable"),
    (service.c.kind == "endpoint", "unpublished"),
    (service.c.complete, "complete"),
    else_="incomplete",
).label("state")

_OPERATIONS = select(func.count()).where(operation.c.service_id == service.c.id).scalar_subquery()


@dataclass(frozen=True, slots=True)
class ServiceRow:
    id: int
    name: str
    kind: str
    wsdl_url: str | None
    stack: str | None
    state: WsdlState
    operations: int


def list_services(
    connection: Connection, limit: int, offset: int, *where: ColumnElement[Any]
) -> Paged[ServiceRow]:
    total = connection.scalar(select(func.count()).select_from(service).where(*where)) or 0
    # Only the rows of this page have their operations counted.
    ids = select(service.c.id).where(*where).order_by(service.c.id).limit(limit).offset(offset)
    return Paged(total, limit, offset, service_rows(connection, list(connection.scalars(ids))))


def service_rows(connection: Connection, ids: list[int]) -> list[ServiceRow]:
    columns = (*service.c["id", "name", "kind", "wsdl_url", "stack"], STATE, _OPERATIONS)
    query = select(*columns).order_by(service.c.id)
    parts = (connection.execute(query.where(service.c.id.in_(batch))) for batch in batches(ids))
    return [ServiceRow(*row) for rows in parts for row in rows]
