"""The changes that concern some operations.

A row does not say which ports or policies an operation depends on, so the two versions are read
again and compared as `diff --operation` compares them.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import Connection, select

from wsdlhunter.catalog.recording.changes import ChangeRow
from wsdlhunter.catalog.recording.readings import restore
from wsdlhunter.catalog.recording.versions import history
from wsdlhunter.catalog.schema import change, operation
from wsdlhunter.text import storable
from wsdlhunter.wsdl.diff.narrowing import narrow_services, offers_any
from wsdlhunter.wsdl.diff.services import compare


def services_offering(
    connection: Connection, names: Collection[str], service_id: int | None
) -> dict[str, set[int]]:
    """The services that have, or once had, each of the operations."""
    present = select(operation.c.name, operation.c.service_id).where(operation.c.name.in_(names))
    removed = select(change.c.path, change.c.service_id).where(
        change.c.description.in_([f"{name}: operation removed" for name in names])
    )
    found: dict[str, set[int]] = {}
    for name, owner in connection.execute(present.union(removed)):
        if service_id in (None, owner):
            found.setdefault(name, set()).add(owner)
    return found


def concerning(
    connection: Connection, rows: Sequence[ChangeRow], names: Collection[str], ids: Collection[int]
) -> list[ChangeRow]:
    """`ids` are the services that offer the operations."""
    found: list[ChangeRow] = []
    compared: set[int] = set()
    for row in (row for row in rows if row.service_id in ids):
        if row.version_id is None or not row.path:  # The whole service has gone or come back.
            found.append(row)
        elif row.version_id not in compared:
            compared.add(row.version_id)
            found += _compared_again(connection, row, names)
    return found


def _compared_again(
    connection: Connection, row: ChangeRow, names: Collection[str]
) -> list[ChangeRow]:
    versions = history(connection, row.service_id)
    position = [each.id for each in versions].index(row.version_id)
    pair = versions[max(position - 1, 0)], versions[position]
    old, new = (restore(connection, each).named(each.name).service for each in pair)
    if not any(offers_any(each, names) for each in (old, new, old.unoffered, new.unoffered)):
        return []
    return [
        replace(
            row,
            severity=each.severity,
            path=each.path,
            description=storable(f"{each.path}: {each.description}"),
        )
        for each in compare(*narrow_services(old, new, names))
    ]
