"""Run a statement that is kept for reuse straight on SQLite's driver.

SQLAlchemy still writes the SQL and converts the values. Its work for each execution is left out,
since that costs several times what SQLite does.
"""

import sqlite3
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Dialect, Insert, Select, Update
from sqlalchemy.exc import DBAPIError

Statement = Select[*tuple[Any, ...]] | Insert | Update
_Converters = list[tuple[int, Callable[[Any], Any]]]


def select(connection: Connection, query: Statement, values: Mapping[str, Any]) -> list[Any]:
    """The rows are named tuples."""
    prepared = _prepare(query, tuple(values), connection.dialect)
    sql, arguments = prepared.bind(values)
    try:
        rows = _driver(connection).execute(sql, arguments).fetchall()
    except sqlite3.Error as error:
        raise DBAPIError.instance(sql, None, error, sqlite3.Error) from error
    if prepared.readers:
        rows = [_converted(list(row), prepared.readers) for row in rows]
    return list(map(prepared.row_type._make, rows))


def write(
    connection: Connection, statement: Insert | Update, rows: Sequence[Mapping[str, Any]]
) -> None:
    """Every row has the same keys. A statement with an IN list takes only one row."""
    prepared = _prepare(statement, tuple(rows[0]), connection.dialect)
    bound = list(map(prepared.bind, rows))
    try:
        _driver(connection).executemany(bound[0][0], [arguments for _, arguments in bound])
    except sqlite3.Error as error:
        raise DBAPIError.instance(bound[0][0], None, error, sqlite3.Error) from error


class _Prepared:
    def __init__(self, statement: Statement, keys: tuple[str, ...], dialect: Dialect) -> None:
        compiled = self._compiled = statement.compile(dialect=dialect, column_keys=list(keys))
        self._names = list(compiled.positiontup or ())
        binds = [compiled.binds[name] for name in self._names]
        pairs = list(zip(self._names, binds, strict=True))
        self._defaults = {name: bind.value for name, bind in pairs if name not in keys}
        if lacking := [name for name, bind in pairs if bind.required and name not in keys]:
            raise TypeError(f"No value for {lacking} in {compiled.string}")
        writers = [bind.type.dialect_impl(dialect).bind_processor(dialect) for bind in binds]
        # From the last, so that a list which is spread out moves no place that is yet to come.
        self._lists = [(n, writers[n]) for n, bind in enumerate(binds) if bind.expanding][::-1]
        self._writers = _placed(None if binds[n].expanding else w for n, w in enumerate(writers))
        self._texts: dict[tuple[int, ...], str] = {(): compiled.string}
        columns = statement.exported_columns
        types = (column.type.dialect_impl(dialect) for column in columns)
        self.readers = _placed(each.result_processor(dialect, None) for each in types)
        names = map(str, columns.keys())
        self.row_type: Any = namedtuple("Row", names, rename=True)  # type: ignore[misc]

    def bind(self, values: Mapping[str, Any]) -> tuple[str, list[Any]]:
        if self._defaults:
            values = {**self._defaults, **values}
        arguments = _converted(list(map(values.__getitem__, self._names)), self._writers)
        lengths: tuple[int, ...] = ()
        for place, convert in self._lists:
            items = _padded(list(map(convert, arguments[place]) if convert else arguments[place]))
            arguments[place : place + 1] = items
            lengths += (len(items),)
        if lengths not in self._texts:
            places = zip(self._lists, lengths, strict=True)
            blanks = {self._names[place]: [None] * length for (place, _), length in places}
            expanded = self._compiled.construct_expanded_state({**values, **blanks})
            self._texts[lengths] = expanded.statement
        return self._texts[lengths], arguments


_prepare = lru_cache(maxsize=512)(_Prepared)


def _driver(connection: Connection) -> sqlite3.Connection:
    driver: sqlite3.Connection = connection.connection.dbapi_connection  # type: ignore[assignment]
    return driver


def _placed(converters: Iterable[Callable[[Any], Any] | None]) -> _Converters:
    return [(place, convert) for place, convert in enumerate(converters) if convert]


def _converted(values: list[Any], converters: _Converters) -> list[Any]:
    for place, convert in converters:
        values[place] = convert(values[place])
    return values


def _padded(items: list[Any]) -> list[Any]:
    """Repeat the last up to a power of two, so that SQLite has few texts to compile."""
    return items + items[-1:] * ((1 << (len(items) - 1).bit_length()) - len(items))
