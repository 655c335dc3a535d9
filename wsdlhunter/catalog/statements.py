"""Batched reads and writes in the form that both databases share."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import Any, Literal, TypeVar

from sqlalchemy import (
    BindParameter,
    Connection,
    Insert,
    Row,
    Table,
    Update,
    bindparam,
    func,
    insert,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite

from wsdlhunter.catalog import prepared

T = TypeVar("T")
Values = dict[str, Any]
AnyRow = Row[*tuple[Any, ...]]
AMONG: BindParameter[Any] = bindparam("among", expanding=True)


def dialect_insert(dialect: str, table: Table) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def upsert(
    connection: Connection,
    table: Table,
    rows: Sequence[Values],
    *keys: str,
    only: tuple[str, ...] | None = None,
    newer: str | None = None,
    fill: Literal["new", "old"] | None = None,
    ordered: bool = True,
) -> None:
    """Insert `rows`. One whose `keys` are taken overwrites the old row.

    `only` limits the columns that are overwritten, and `newer` names one that must not go back.
    With `fill`, NULL never wins, and between two values the new or the old one does.
    """
    if not rows:
        return
    changed = tuple(name for name in rows[0] if name not in keys) if only is None else only
    if ordered:
        # One order for all workers, so that they wait for each other instead of deadlocking.
        rows = sorted(rows, key=itemgetter(*keys))
    execute_many(
        connection, _upsert(connection.dialect.name, table, keys, changed, newer, fill), rows
    )


def update_by_id(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Set the same columns on many rows; each names its row as `row_id`."""
    execute_many(connection, _update(table), rows)


def execute_many(
    connection: Connection, statement: Insert | Update, rows: Sequence[Values]
) -> None:
    """Run a statement that is kept for reuse. Every row must have the same keys."""
    if not rows:
        return
    if connection.dialect.name == "sqlite":
        prepared.write(connection, statement, rows)
    else:
        connection.execute(statement, rows)


def fetch(connection: Connection, query: prepared.Statement, **values: Any) -> Sequence[AnyRow]:
    """All the rows of a query that is kept for reuse. Read them by name or by position."""
    if connection.dialect.name == "sqlite":
        return prepared.select(connection, query, values)
    return connection.execute(query, values).all()


def fetch_first(connection: Connection, query: prepared.Statement, **values: Any) -> AnyRow | None:
    return next(iter(fetch(connection, query, **values)), None)


def fetch_value(connection: Connection, query: prepared.Statement, **values: Any) -> Any:
    """The first column of the first row, or None."""
    rows = fetch(connection, query, **values)
    return rows[0][0] if rows else None


def fetch_among(
    connection: Connection, query: prepared.Statement, among: Iterable[Any], **values: Any
) -> list[AnyRow]:
    """For a query whose IN list is `AMONG`, however long that is."""
    return [
        row for part in batches(among) for row in fetch(connection, query, among=part, **values)
    ]


def insert_one(connection: Connection, table: Table, values: Values) -> int:
    """Insert a row, and return its new id."""
    return int(fetch_value(connection, _insert(table), **values))


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Split the values of an IN list, which both databases limit."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


@cache
def _insert(table: Table) -> Insert:
    return insert(table).returning(table.c.id)


@cache
def _upsert(
    dialect: str,
    table: Table,
    keys: tuple[str, ...],
    changed: tuple[str, ...],
    newer: str | None,
    fill: str | None,
) -> Insert:
    statement = dialect_insert(dialect, table)
    if not changed:
        return statement.on_conflict_do_nothing(index_elements=keys)
    values: Values = {name: statement.excluded[name] for name in changed}
    if fill:
        order = 1 if fill == "new" else -1
        values = {
            name: func.coalesce(*(new, table.c[name])[::order]) for name, new in values.items()
        }
    condition = table.c[newer] <= statement.excluded[newer] if newer else None
    return statement.on_conflict_do_update(index_elements=keys, set_=values, where=condition)


@cache
def _update(table: Table) -> Update:
    return update(table).where(table.c.id == bindparam("row_id"))
