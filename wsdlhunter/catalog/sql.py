"""Run a user's query so that it cannot change anything, and give the same values on both databases.

The statement goes straight to the driver, so `:name` and `%` mean only what SQL makes of them.
"""

import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sqlalchemy import inspect

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.errors import UserError
from wsdlhunter.text import storable

_ONLY_QUERIES = "`sql` only reads: give it one SELECT statement."
_SEE_VIEWS = "`wsdlhunter sql` with no query lists the views and their columns."

_READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE}
_DESCRIBING_PRAGMAS = {"table_info", "table_xinfo", "table_list", "index_list", "index_info"}
_DESCRIBING_PRAGMAS |= {"data_version"}  # FTS5 asks for this itself.
# SQLite knows no type for a view's computed columns. Each has a word that its query must hold.
_COMPUTED_FLAGS = {"has_details": "", "required": "fields", "repeats": "fields"}

# A read-only transaction still lets functions write files or end sessions. Those are volatile.
_VOLATILE = """
    SELECT min(proname) FROM pg_proc
    WHERE provolatile = 'v' AND lower(proname) = ANY(%s)
        AND NOT 'internal'::regtype = ANY(proargtypes::oid[])
        AND proname !~ '^(random|gen_random_uuid|clock_timestamp|timeofday|pg_.*_size)$'"""


@dataclass(frozen=True)
class Rows:
    """A result, fetched as it is read. Times are in UTC, and JSON is decoded."""

    columns: list[str]
    rows: Iterator[list[Any]]


@contextmanager
def query(catalog: Catalog, statement: str) -> Iterator[Rows]:
    if storable(statement) != statement:
        raise UserError("The query holds a NUL or bytes that are not UTF-8. Remove them.")
    with (
        _on_sqlite(catalog.path, statement, catalog.config.db_patience)
        if catalog.path
        else _on_postgresql(catalog, statement)
    ) as cursor:
        if not cursor.description:
            raise UserError(f"There is no query to run. {_ONLY_QUERIES}")
        names = [column[0] for column in cursor.description]
        flags = {name for name, word in _COMPUTED_FLAGS.items() if word in statement.lower()}
        yield Rows(_unique(names), _values(cursor, [name in flags for name in names]))


def views(catalog: Catalog) -> dict[str, list[str]]:
    """The names of the views, each with its columns."""
    with catalog.reading() as connection:
        inspector = inspect(connection)
        return {
            name: [column["name"] for column in inspector.get_columns(name)]
            for name in sorted(inspector.get_view_names())
        }


@contextmanager
def _on_sqlite(path: Path, statement: str, patience: float) -> Iterator[Any]:
    # Not `as_uri`, which makes a host of a Windows share. SQLite refuses hosts.
    address = f"file:{quote(os.fsencode(path.resolve()))}?mode=ro"
    try:
        with closing(
            sqlite3.connect(
                address,
                timeout=patience,
                detect_types=sqlite3.PARSE_DECLTYPES,
                uri=True,
                isolation_level=None,
            )
        ) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.set_authorizer(_authorize)
            # Python sees Ctrl-C only when it gets to run.
            connection.set_progress_handler(lambda: None, 100_000)
            yield connection.execute(statement)
    except sqlite3.Error as error:
        if str(error) == "interrupted":
            raise KeyboardInterrupt from None
        refused = re.search("authoriz|readonly|one statement|is a view|be modified", str(error))
        raise _failure(str(error), bool(refused)) from None


def _authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
    allowed = (
        action in _READS
        or (action == sqlite3.SQLITE_FUNCTION and second != "fts3_tokenizer")
        or (action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _DESCRIBING_PRAGMAS)
        # Asked when json_each and its like are first used. The file is open read-only.
        or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


@contextmanager
def _on_postgresql(catalog: Catalog, statement: str) -> Iterator[Any]:
    import psycopg

    if 'u&"' in statement.lower():
        raise UserError('`sql` does not take names written as U&"...". Spell the name out.')
    with catalog.reading() as connection:  # Never committed.
        driver: Any = connection.connection.driver_connection
        try:
            driver.execute("SET TRANSACTION READ ONLY; SET LOCAL TIME ZONE 'UTC'")
            words = re.findall(r"\w+", statement.lower())
            if name := driver.execute(_VOLATILE, [words]).fetchone()[0]:
                raise UserError(f"The function {name} may change things. {_ONLY_QUERIES}")
            # A cursor can be declared for a single query only, so COPY, DO and SET cannot run.
            with driver.cursor("wsdlhunter_query") as cursor:
                cursor.itersize = 2000
                yield cursor.execute(statement)
        except psycopg.Error as error:
            cause = error.diag.message_primary or str(error)
            refused = re.search("read-only|multiple commands|CURSOR|INTO is not", cause)
            is_query = re.match(r"(?i)[\s(]*(select|with|values|table|--|/\*)", statement)
            raise _failure(cause, bool(refused) or not is_query) from None


def _failure(cause: str, refused: bool) -> UserError:
    cause = " ".join(cause.split()).rstrip(".")
    if refused:
        return UserError(f"The statement was refused ({cause}). {_ONLY_QUERIES}")
    return UserError(f"The query failed: {cause}. {_SEE_VIEWS}")


def _values(cursor: Iterable[tuple[Any, ...]], are_flags: list[bool]) -> Iterator[list[Any]]:
    flags = [number for number, is_flag in enumerate(are_flags) if is_flag]
    for row in cursor:
        values = [_plain(value) for value in row]
        for number in flags:
            if values[number] in (0, 1):
                values[number] = bool(values[number])
        yield values


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    if isinstance(value, Decimal):
        whole = value.is_finite() and value == value.to_integral_value()
        value = int(value) if whole else float(value)
    if isinstance(value, float) and value - value != 0:
        return str(value)  # JSON and xlsx have no infinity and no NaN.
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, dict):
        return dict(sorted(value.items()))  # PostgreSQL does not keep the order of keys.
    return value


def _unique(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a JSON object would keep only the last."""
    taken: list[str] = []
    for name in names:
        candidate, number = name, 1
        while candidate in taken or (number > 1 and candidate in names):
            candidate = f"{name}_{(number := number + 1)}"
        taken.append(candidate)
    return taken


def _register(declared: str, convert: Callable[[str], Any]) -> None:
    def read(data: bytes) -> Any:
        text = data.decode(errors="replace")
        try:
            return convert(text)
        except (ValueError, KeyError):  # A UNION can put anything under a column's type.
            return text

    sqlite3.register_converter(declared, read)


# These affect only connections that ask for declared types.
_register("BOOLEAN", {"0": False, "1": True}.__getitem__)
_register("JSON", json.loads)
_register("DATE", date.fromisoformat)
_register("DATETIME", datetime.fromisoformat)
