"""Batched writes in the form that both databases share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, Literal, TypeVar

from sqlalchemy import (
    Connection,
    Dialect,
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

T = TypeVar("T")
Values = dict[str, Any]
AnyRow = Row[*tuple[Any, ...]]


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
    if connection.dialect.name != "sqlite":
        connection.execute(statement, rows)
        return
    connection.exec_driver_sql(*_for_sqlite(connection, statement, rows))


def insert_one(connection: Connection, table: Table, values: Values) -> int:
    """Insert a row, and return its new id."""
    statement = _insert(table)
    if connection.dialect.name != "sqlite":
        return int(connection.execute(statement, values).scalar_one())
    return int(
        connection.exec_driver_sql(*_for_sqlite(connection, statement, [values])).scalar_one()
    )


def _for_sqlite(
    connection: Connection, statement: Insert | Update, rows: Sequence[Values]
) -> tuple[str, list[tuple[Any, ...]]]:
    """SQLAlchemy's work for each row costs several times what SQLite does with it."""
    sql, constants, names, converters = _compiled(statement, tuple(rows[0]), connection.dialect)
    getter = itemgetter(*names, names[0])  # With one name alone it would not give a tuple.
    prepared = []
    for row in rows:
        values = list(getter(row | constants if constants else row))[:-1]
        for place, convert in converters:
            values[place] = convert(values[place])
        prepared.append(tuple(values))
    return sql, prepared


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Split the values of an IN list, which both databases limit."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


@lru_cache(maxsize=256)
def _compiled(
    statement: Insert | Update, keys: tuple[str, ...], dialect: Dialect
) -> tuple[str, Values, list[str], list[tuple[int, Callable[[Any], Any]]]]:
    compiled = statement.compile(dialect=dialect, column_keys=list(keys))
    binds = {name: compiled.binds[name] for name in compiled.positiontup or ()}
    constants = {name: bind.value for name, bind in binds.items() if not bind.required}
    names = list(compiled.positiontup or ())
    converters = (binds[name].type.dialect_impl(dialect).bind_processor(dialect) for name in names)
    return compiled.string, constants, names, [(i, f) for i, f in enumerate(converters) if f]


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
