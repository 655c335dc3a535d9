"""The databases' own full-text indexes: FTS5 on SQLite, tsvector and GIN on PostgreSQL.

They get finished terms and only match them. Each field of a service or page is a row of its
own, so one look-up tells in which fields a term is.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from wsdlhunter.catalog.search.syntax import Phrase
from wsdlhunter.catalog.search.tokens import GAP

SLOTS = 8  # A row's number is its owner's id times this, plus the number of its field.

# PostgreSQL's limits on a tsvector.
_MAX_POSITION = 16383
_MAX_POSITIONS = 255
_MAX_BYTES = 1_000_000


@dataclass(frozen=True)
class FullText:
    table: str

    def add(self, connection: Connection, fields: Mapping[int, Sequence[str]]) -> None:
        rows = [
            (owner * SLOTS + slot, terms)
            for owner in sorted(fields)  # FTS5 flushes whenever a row number goes down.
            for slot, terms in enumerate(fields[owner])
            if terms
        ]
        if not rows:
            return
        if _is_sqlite(connection):
            connection.exec_driver_sql(f"INSERT INTO {self.table}(rowid, terms) VALUES (?,?)", rows)
        else:
            connection.exec_driver_sql(
                f"INSERT INTO {self.table} SELECT unnest(%s::int8[]), unnest(%b::text[])::tsvector",
                ([number for number, _ in rows], [_tsvector(terms) for _, terms in rows]),
            )

    def remove(self, connection: Connection, owners: Iterable[int]) -> None:
        numbers = [owner * SLOTS + slot for owner in sorted(owners) for slot in range(SLOTS)]
        if not numbers:
            return
        if _is_sqlite(connection):
            statement = f"DELETE FROM {self.table} WHERE rowid IN (SELECT value FROM json_each(?))"
            connection.exec_driver_sql(statement, (json.dumps(numbers),))
        else:
            statement = f"DELETE FROM {self.table} WHERE rowid = ANY(%s::int8[])"
            connection.exec_driver_sql(statement, (numbers,))

    def clear(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"DELETE FROM {self.table}")

    def rows(self, connection: Connection, phrases: Sequence[Phrase], first: int = 0) -> list[int]:
        """The rows that hold any of the phrases, numbered from those of owner `first` on."""
        # One string is several times faster to fetch than a row for each number.
        if _is_sqlite(connection):
            statement = f"SELECT group_concat(rowid - ?) FROM {self.table}(?) WHERE rowid >= ?"
            wanted = " OR ".join(map(_fts5, phrases))
        else:
            statement = f"SELECT string_agg((rowid - %s)::text, ',') FROM {self.table} "
            statement += "WHERE terms @@ %s::tsquery AND rowid >= %s"
            wanted = " | ".join(map(_tsquery, phrases))
        start = first * SLOTS
        numbers = connection.exec_driver_sql(statement, (start, wanted, start)).scalar()
        rows: list[int] = json.loads(f"[{numbers or ''}]")
        return rows

    def strengths(self, connection: Connection, phrase: Phrase) -> dict[int, float]:
        """How much each row is about the phrase, by its frequency and the row's length."""
        if _is_sqlite(connection):
            statement, wanted = f"SELECT rowid, -rank FROM {self.table}(?)", _fts5(phrase)
        else:
            statement = f"SELECT rowid, ts_rank(terms, wanted, 1) FROM {self.table}, "
            statement += "CAST(%s AS tsquery) wanted WHERE terms @@ wanted"
            wanted = _tsquery(phrase)
        return {row[0]: row[1] for row in connection.exec_driver_sql(statement, (wanted,))}


SERVICES = FullText("wh_service_text")
PAGES = FullText("wh_page_text")


def _is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


# Terms hold no ASCII but letters and digits, so none needs escaping.


def _fts5(phrase: Phrase) -> str:
    return f'"{" ".join(phrase.terms)}"' + "*" * phrase.prefix


def _tsquery(phrase: Phrase) -> str:
    return " <-> ".join(f"'{term}'" for term in phrase.terms) + ":*" * phrase.prefix


def _tsvector(terms: str) -> str:
    places: dict[str, list[str]] = {}
    for position, term in enumerate(terms.split(" "), 1):
        found = places.setdefault(term, [])
        if not found or (position < _MAX_POSITION and len(found) < _MAX_POSITIONS):
            found.append(str(min(position, _MAX_POSITION)))
    places.pop(GAP, None)
    lexemes, size = [], 0
    for term, found in places.items():
        size += len(term.encode()) + 3 + 2 * len(found)
        if size > _MAX_BYTES:
            break
        lexemes.append(f"'{term}':{','.join(found)}")
    return " ".join(lexemes)
