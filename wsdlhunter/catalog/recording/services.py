"""Keep the rows of a root's services in step with its newest reading."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.recording import absences, changes, contents, versions
from wsdlhunter.catalog.recording.readings import STORED_LIMITS, ParsedService, Reading, restore
from wsdlhunter.catalog.schema import endpoint, operation, service, version
from wsdlhunter.catalog.statements import (
    AMONG,
    AnyRow,
    Values,
    execute_many,
    fetch,
    insert_one,
    update_by_id,
)
from wsdlhunter.errors import Unreadable
from wsdlhunter.urls import host_of, text_key
from wsdlhunter.wsdl.loading import ClosureBuilder

# Rows that stand in for a service whose WSDL has not been had. The service takes over the id.
PLACEHOLDERS = ("listing", "endpoint")

_CANDIDATES = select(
    *service.c["id", "name", "kind", "root_id", "location", "complete", "gone_at"],
    *service.c["first_seen", "version_id"],
).order_by(service.c.id)
_IS_AT = service.c.location == bindparam("location")
_AT = _CANDIDATES.where(_IS_AT)
_AT_OR_LISTED = _CANDIDATES.where(_IS_AT | service.c.id.in_(AMONG))
_CURRENT = select(*service.c["id", "name", "version_id", "problems"]).where(
    service.c.root_id == bindparam("root"), service.c.gone_at.is_(None)
)
_CLEAR = [
    delete(table).where(table.c.service_id == bindparam("service"))
    for table in (operation, endpoint)
]
_ADD_OPERATIONS, _ADD_ENDPOINTS = insert(operation), insert(endpoint)


def record(
    connection: Connection,
    root_id: int,
    reading: Reading,
    listed: Sequence[int],
    run_id: int | None,
) -> list[int]:
    """Record the root's newest reading. `listed` are services of listings that lead to it."""
    location = reading.location
    candidates = _AT_OR_LISTED if listed else _AT
    rows = fetch(connection, candidates, location=location, among=listed)
    named = {row.name: row for row in rows if row.location == location}
    spare = [row for row in rows if _is_spare(row, root_id, reading)]
    ids = []
    for parsed in reading.services:
        old = named.get(parsed.name) or (spare.pop(0) if spare else None)
        values = {"root_id": root_id, "location": location, **_values(reading, parsed)}
        if old is None:
            service_id = insert_one(
                connection, service, {**values, "first_seen": reading.captured_at}
            )
            values = {"version_id": versions.add(connection, service_id, reading, parsed)}
        else:
            service_id = old.id
            values["version_id"] = versions.record(connection, service_id, reading, parsed, run_id)
            values["first_seen"] = min(old.first_seen, reading.captured_at)
            clear_details(connection, service_id)
            if old.gone_at:
                back = [("compatible", "", "the service is back")]
                changes.add(connection, service_id, back, reading.captured_at, run_id)
        update_by_id(connection, service, [{**values, "row_id": service_id}])
        _add_details(connection, service_id, reading, parsed)
        ids.append(service_id)
    dropped = [r.id for r in rows if r.root_id == root_id and r.id not in ids and not r.gone_at]
    if dropped and reading.closure.complete:
        why = "the service was removed from its WSDL"
        absences.mark_gone(connection, dropped, why, reading.captured_at, run_id)
    reindex.services(connection, ids)
    return ids


def record_past(
    connection: Connection, root: AnyRow, reading: Reading, run_id: int | None
) -> list[int]:
    """Add a reading that is older than the root's newest to the history alone."""
    rows = fetch(connection, _AT, location=root.location)
    named, ids = {row.name: row for row in rows if row.root_id == root.id}, []
    for parsed in reading.services:
        if old := named.get(parsed.name):
            service_id = old.id
            version_id = versions.record(connection, service_id, reading, parsed, run_id)
            values = {"first_seen": min(old.first_seen, reading.captured_at)}
            values["version_id"] = versions.history(connection, service_id)[-1].id
            if values["version_id"] == version_id != old.version_id:  # It has gone since.
                values |= {**_values(reading, parsed), "gone_at": old.gone_at}
                clear_details(connection, service_id)
                _add_details(connection, service_id, reading, parsed)
        else:
            values = {**_values(reading, parsed), "root_id": root.id, "location": root.location}
            values |= {"first_seen": reading.captured_at, "gone_at": root.captured_at}
            service_id = insert_one(connection, service, values)
            values = {"version_id": versions.add(connection, service_id, reading, parsed)}
            _add_details(connection, service_id, reading, parsed)
        update_by_id(connection, service, [{**values, "row_id": service_id}])
        ids.append(service_id)
    reindex.services(connection, ids)
    return ids


def current(connection: Connection, root_id: int) -> Sequence[AnyRow]:
    """The root's services that are not gone."""
    return fetch(connection, _CURRENT, root=root_id)


def confirm(
    connection: Connection, root_id: int, moment: datetime, note: str | None = None
) -> list[int]:
    """The root answered, and gave nothing that should replace what is stored."""
    rows = current(connection, root_id)
    changes: list[Values] = [{"row_id": row.id, "last_seen": moment} for row in rows]
    if note is None:
        versions.confirm(connection, [row.version_id for row in rows], moment)
    else:
        prefix = note.partition(":")[0]
        for row, change in zip(rows, changes, strict=True):
            change["problems"] = [*(p for p in row.problems if not p.startswith(prefix)), note]
    update_by_id(connection, service, changes)
    return [row.id for row in rows]


def read_again(connection: Connection) -> None:
    """Give an earlier release's services their fields, and hashes that match new copies."""
    in_use = select(service.c.version_id).where(service.c.version_id.is_not(None))
    builder, parts = ClosureBuilder(STORED_LIMITS), None
    for version_id in connection.scalars(in_use.order_by(service.c.root_id)).all():
        stored = connection.execute(select(version).where(version.c.id == version_id)).one()
        with suppress(Unreadable):  # It keeps its key, and must not keep the catalog shut.
            if stored.parts != parts:
                reading, parts = restore(connection, stored, builder), stored.parts
            parsed = reading.named(stored.name)
            values = {"copy_key": _copy_key(parsed), "contract": parsed.contract}
            update_by_id(connection, service, [{**values, "row_id": stored.service_id}])
            contents.store(connection, stored.service_id, parsed.packed_fields, reading.closure)


def clear_details(connection: Connection, service_id: int) -> None:
    for statement in _CLEAR:
        connection.execute(statement, {"service": service_id})


def _is_spare(row: AnyRow, root_id: int, reading: Reading) -> bool:
    """May a service that is new to this root take over the row, and so keep its id?"""
    if row.kind in PLACEHOLDERS and row.location != reading.location:
        return True
    provisional = row.root_id == root_id and (row.kind == "interface" or not row.complete)
    claimed = any(parsed.name == row.name for parsed in reading.services)
    return (provisional or row.kind in PLACEHOLDERS) and not claimed


def _values(reading: Reading, parsed: ParsedService) -> Values:
    description = reading.description
    return {
        "name": parsed.name,
        "kind": parsed.service.kind,
        "wsdl_url": reading.url,
        "host": host_of(reading.url) or None,
        "wsdl_version": description.wsdl_version,
        "target_namespace": description.target_namespace or None,
        "documentation": parsed.service.documentation or description.documentation or None,
        "complete": description.complete,
        "stack": description.stack,
        "security": list(parsed.service.security),
        "problems": [*reading.notes, *description.problems],
        "fields": parsed.fields,
        "copy_key": _copy_key(parsed),
        "contract": parsed.contract,
        "last_seen": reading.captured_at,
        "gone_at": None,
    }


def _copy_key(parsed: ParsedService) -> int:
    return text_key(f"{parsed.name} {parsed.contract} {parsed.addresses}")


def _add_details(
    connection: Connection, service_id: int, reading: Reading, parsed: ParsedService
) -> None:
    operations = [
        {"service_id": service_id, "position": position, "name": each.name}
        | {"documentation": each.documentation or None}
        for position, each in enumerate(parsed.service.operations)
    ]
    endpoints = [
        {"service_id": service_id, "position": position, "name": each.name}
        | {"address": each.address or None, "protocol": each.protocol, "flag": each.flag}
        for position, each in enumerate(parsed.service.endpoints)
    ]
    execute_many(connection, _ADD_OPERATIONS, operations)
    execute_many(connection, _ADD_ENDPOINTS, endpoints)
    contents.store(connection, service_id, parsed.packed_fields, reading.closure)
