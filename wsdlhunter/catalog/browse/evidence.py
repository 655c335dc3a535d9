"""What stands behind the inventory's rows: operations, callers, logs, seeds sheets and runs."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.gaps import LATEST_RUNS
from wsdlhunter.catalog.browse.inventory import SHOWN
from wsdlhunter.catalog.schema import (
    inventory,
    operation,
    run,
    seed_row,
    seed_service,
    url,
    usage,
    usage_file,
)
from wsdlhunter.catalog.statements import AnyRow

_MAX_DOCUMENTATION = 500


@dataclass(frozen=True, slots=True)
class Log:
    file: str
    first_request: datetime | None
    last_request: datetime | None
    hosts: list[str]
    requests: int
    unreadable: int


@dataclass(frozen=True, slots=True)
class LatestRun:
    id: int
    spider: str
    arguments: dict[str, Any]
    started_at: datetime
    outcome: str
    message: str | None
    is_pruned: bool  # Its gaps are no longer kept.


def operation_rows(connection: Connection) -> Iterator[AnyRow]:
    """The service's id, name and environment, and the operation's name and documentation."""
    query = (
        select(*inventory.c["service_id", "name", "environment"], operation.c.name)
        .add_columns(func.substr(operation.c.documentation, 1, _MAX_DOCUMENTATION))
        .join(operation, operation.c.service_id == inventory.c.id)
        .where(SHOWN)
        .order_by(inventory.c.label, inventory.c.id, operation.c.position)
    )
    return iter(connection.execute(query.execution_options(yield_per=5000)))


def usage_rows(connection: Connection) -> Iterator[AnyRow]:
    """The id and name of the service in the inventory, then the usage with its file and line."""
    shown_as = func.coalesce(inventory.c.merged_into, inventory.c.id)
    query = (
        select(shown_as, inventory.c.name, *usage.c["address", "caller", "requests", "last_used"])
        .add_columns(usage_file.c.path, usage.c.line)
        .select_from(usage.join(usage_file, usage_file.c.id == usage.c.file_id))
        .outerjoin(inventory, inventory.c.id == usage.c.service_id)
        .order_by(usage.c.host, usage.c.address, usage.c.file_id, usage.c.position)
    )
    return iter(connection.execute(query.execution_options(yield_per=5000)))


def logs(connection: Connection) -> list[Log]:
    names = "path", "first_request", "last_request", "hosts", "requests", "unreadable"
    query = select(*usage_file.c[names]).where(usage_file.c.is_log).order_by(usage_file.c.path)
    return [Log(*row) for row in connection.execute(query)]


def sheet_facts(connection: Connection) -> dict[int | str, dict[str, str]]:
    """The other columns of seeds sheets: by the id of a service, or else by the row's address."""
    shown_as = func.coalesce(inventory.c.merged_into, inventory.c.id)
    query = (
        select(shown_as, *seed_row.c["url", "facts"])
        .select_from(seed_row.outerjoin(seed_service, seed_service.c.key == seed_row.c.key))
        .outerjoin(inventory, inventory.c.id == seed_service.c.service_id)
    )
    return {id_ or address: facts for id_, address, facts in connection.execute(query) if facts}


def latest_runs(connection: Connection) -> list[LatestRun]:
    """Each job's, the newest first."""
    is_pruned = (run.c.urls > 0) & ~select(url.c.id).where(url.c.run_id == run.c.id).exists()
    query = select(*run.c["id", "spider", "arguments", "started_at", "outcome", "message"])
    query = query.add_columns(is_pruned).where(run.c.id.in_(LATEST_RUNS))
    return [LatestRun(*row) for row in connection.execute(query.order_by(run.c.id.desc()))]
