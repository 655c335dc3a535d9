"""The WSDLs and the operations of the whole catalog, and the services that share a document."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.browse.service_rows import ServiceRow, list_services
from wsdlhunter.catalog.schema import content, operation, root, service


@dataclass(frozen=True, slots=True)
class WsdlRow:
    url: str
    complete: bool
    captured_at: datetime
    services: int
    service_id: int | None  # The first of them.
    service: str | None


@dataclass(frozen=True, slots=True)
class OperationRow:
    service_id: int
    service: str
    name: str
    documentation: str | None


def list_wsdls(connection: Connection, limit: int, offset: int) -> Paged[WsdlRow]:
    its = service.c.root_id == root.c.id
    first = (select(c).where(its).order_by(service.c.id).limit(1) for c in service.c["id", "name"])
    query = select(*root.c["url", "complete", "captured_at"]).add_columns(
        *(each.scalar_subquery() for each in (select(func.count()).where(its), *first))
    )
    return paged(connection, query.order_by(root.c.id), WsdlRow, limit, offset)


def list_operations(
    connection: Connection, text: str, limit: int, offset: int
) -> Paged[OperationRow]:
    """Those with `text` in their name."""
    name = select(service.c.name).where(service.c.id == operation.c.service_id).scalar_subquery()
    query = select(operation.c.service_id, name, *operation.c["name", "documentation"])
    if text := text.strip():
        query = query.where(operation.c.name.icontains(text, autoescape=True))
    query = query.order_by(operation.c.service_id, operation.c.position)
    return paged(connection, query, OperationRow, limit, offset)


def list_importers(
    connection: Connection, sha256: str, limit: int, offset: int
) -> Paged[ServiceRow]:
    """The services whose current closure holds these bytes, from whatever address."""
    holders = select(content.c.service_id).where(content.c.documents.contains(f'"{sha256}"'))
    return list_services(connection, limit, offset, service.c.id.in_(holders))
