"""A service's versions, each with what changed since the one before."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.schema import change, version

_GRAVEST_FIRST = {"breaking": 0, "warning": 1}


@dataclass(frozen=True, slots=True)
class Difference:
    severity: str
    path: str
    description: str


@dataclass(frozen=True, slots=True)
class Version:
    id: int
    number: int  # From 1, in order of capture.
    captured_at: datetime
    last_captured_at: datetime
    complete: bool
    changes: list[Difference]


def list_versions(
    connection: Connection, service_id: int, limit: int, offset: int
) -> Paged[Version]:
    """Newest first."""
    query = (
        select(*version.c["id", "captured_at", "last_captured_at", "complete"])
        .where(version.c.service_id == service_id)
        .order_by(version.c.captured_at.desc(), version.c.id.desc())
    )
    found = paged(connection, query, lambda *row: row, limit, offset)
    changes = select(*change.c["version_id", "severity", "path", "description"]).where(
        change.c.service_id == service_id, change.c.version_id.in_(row[0] for row in found.items)
    )
    differences: dict[int, list[Difference]] = defaultdict(list)
    for version_id, *row in connection.execute(changes.order_by(change.c.id)):
        differences[version_id].append(Difference(*row))
    items = []
    for index, (version_id, first, last, complete) in enumerate(found.items, offset):
        ordered = sorted(differences[version_id], key=lambda d: _GRAVEST_FIRST.get(d.severity, 2))
        items.append(Version(version_id, found.total - index, first, last, complete, ordered))
    return Paged(found.total, limit, offset, items)
