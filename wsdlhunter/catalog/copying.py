"""Copy a whole catalog into an empty one, ids and unfinished runs included."""

from collections.abc import Callable

from sqlalchemy import Connection, Table, func, insert, select, text

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.schema import blob, metadata, run, service, worker
from wsdlhunter.catalog.search import index
from wsdlhunter.errors import UserError

Progress = Callable[[int, int], None]


def copy(source: Catalog, target: Catalog, progress: Progress) -> dict[str, int]:
    """One snapshot is read and one transaction written, so a failure leaves the target empty."""
    with source.snapshot() as reader:
        counts = {table: _count(reader, table) for table in _tables()}
        target.write(lambda writer: _fill(reader, writer, target.name, counts, progress))
    return {"services": counts[service], "runs": counts[run], "rows": sum(counts.values())}


def _tables() -> list[Table]:
    # A worker of the source is none of the target's; its URLs return when the run is resumed.
    return [table for table in metadata.tables.values() if table is not worker]


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0


def _fill(
    reader: Connection, writer: Connection, name: str, counts: dict[Table, int], progress: Progress
) -> None:
    if any(_count(writer, table) for table in counts):
        raise UserError(f"The catalog {name} is not empty. Copy into an empty database.")
    done, total = 0, sum(counts.values())
    for table in counts:
        rows = reader.execute(
            select(table).execution_options(yield_per=100 if table is blob else 2000)
        )
        for batch in rows.mappings().partitions():
            writer.execute(insert(table), [dict(row) for row in batch])
            progress(done := done + len(batch), total)
        if table.autoincrement_column is not None:
            _set_last_id(writer, table, _last_id(reader, table))
    index.rebuild(writer)


def _last_id(connection: Connection, table: Table) -> int:
    """Ids of rows that were forgotten count too: they must never name another service."""
    query = (
        "SELECT seq FROM sqlite_sequence WHERE name = :name"
        if connection.dialect.name == "sqlite"
        else "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))"
    )
    given = connection.scalar(text(query), {"name": table.name})
    return int(given or connection.scalar(select(func.max(table.c.id))) or 0)


def _set_last_id(connection: Connection, table: Table, last: int) -> None:
    statement = (
        "UPDATE sqlite_sequence SET seq = :last WHERE name = :name"
        if connection.dialect.name == "sqlite"
        else "SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"
    )
    if last:
        connection.execute(text(statement), {"name": table.name, "last": last})
