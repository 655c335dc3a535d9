"""What changed between versions of services."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, insert, select

from wsdlhunter.catalog.schema import change, service


@dataclass(frozen=True, slots=True)
class ChangeRow:
    service_id: int
    service: str
    wsdl_url: str | None
    detected_at: datetime
    severity: str
    path: str
    description: str  # Begins with the path.
    version_id: int | None
    run_id: int | None


def add(
    connection: Connection,
    service_id: int,
    changes: Iterable[tuple[str, str, str]],
    detected_at: datetime,
    run_id: int | None,
    version_id: int | None = None,
) -> None:
    """Each change is a severity, a path and a phrase."""
    rows = [
        {"service_id": service_id, "version_id": version_id, "run_id": run_id}
        | {"detected_at": detected_at, "severity": severity, "path": path}
        | {"description": f"{path}: {phrase}" if path else phrase}
        for severity, path, phrase in changes
    ]
    if rows:
        connection.execute(insert(change), rows)


def list_changes(
    connection: Connection,
    since: datetime | None = None,
    breaking: bool = False,
    service_id: int | None = None,
    limit: int | None = None,
    offset: int = 0,
    run_id: int | None = None,
) -> list[ChangeRow]:
    """The newest first."""
    query = (
        select(change.c.service_id, service.c.name, service.c.wsdl_url, change.c.detected_at)
        .add_columns(*change.c["severity", "path", "description", "version_id", "run_id"])
        .join(service, service.c.id == change.c.service_id)
        .where(*_conditions(since, breaking, service_id, run_id))
        .order_by(change.c.detected_at.desc(), change.c.id)
    )
    return [ChangeRow(*row) for row in connection.execute(query.limit(limit).offset(offset))]


def count_changes(
    connection: Connection,
    since: datetime | None = None,
    breaking: bool = False,
    service_id: int | None = None,
) -> int:
    query = select(func.count(change.c.id)).where(*_conditions(since, breaking, service_id, None))
    return connection.scalar(query) or 0


def tally(connection: Connection, run_id: int) -> dict[str, int]:
    query = select(change.c.severity, func.count()).where(change.c.run_id == run_id)
    return dict(connection.execute(query.group_by(change.c.severity).order_by("severity")).all())


def _conditions(
    since: datetime | None, breaking: bool, service_id: int | None, run_id: int | None
) -> list[Any]:
    conditions = [change.c.severity == "breaking"] if breaking else []
    if since is not None:
        conditions.append(change.c.detected_at >= since)
    if service_id is not None:
        conditions.append(change.c.service_id == service_id)
    if run_id is not None:
        conditions.append(change.c.run_id == run_id)
    return conditions
