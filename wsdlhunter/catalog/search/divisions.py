"""Where a query's word may be divided. The index divides `FedEx`, and a query's case never counts.

So the index lists its terms, and a word is cut in each way that gives known terms.
"""

import json
from collections.abc import Iterable
from functools import lru_cache

from sqlalchemy import Column, Connection, MetaData, Table, Text, delete, select

from wsdlhunter.catalog.search.tokens import is_unspaced, stem
from wsdlhunter.catalog.statements import batches

Division = tuple[str, ...]

_MAX_WORD, _MAX_PART = 80, 24
_MOST = 6  # Divisions of one word.

# Terms are never unlearnt. One that has outlived its text only matches nothing.
_known = Table("wh_search_term", MetaData(), Column("term", Text, primary_key=True))


def learn(connection: Connection, texts: Iterable[str]) -> None:
    """`texts` are terms with spaces between."""
    terms = [each for each in set(" ".join(texts).split()) if _may_be_part(each)]
    if not terms:
        return
    if connection.dialect.name == "sqlite":
        statement = "INSERT OR IGNORE INTO wh_search_term SELECT value FROM json_each(?)"
        connection.exec_driver_sql(statement, (json.dumps(terms),))
    else:
        statement = "INSERT INTO wh_search_term SELECT unnest(%s::text[]) ON CONFLICT DO NOTHING"
        connection.exec_driver_sql(statement, (terms,))


def clear(connection: Connection) -> None:
    connection.execute(delete(_known))


def divide(connection: Connection, word: str) -> list[Division]:
    """The ways to read a folded word as other terms than its own, with the fewest first."""
    if len(word) > _MAX_WORD or not word.isalpha() or is_unspaced(word):
        return []
    parts = _parts(word)
    known: set[str] = set()
    for batch in batches({term for _, _, term in parts}):
        known.update(connection.scalars(select(_known.c.term).where(_known.c.term.in_(batch))))
    best: dict[int, list[Division]] = {0: [()]}
    for start, end, term in parts:
        if term in known and start in best:
            ways = [*best.get(end, ()), *((*before, term) for before in best[start])]
            best[end] = sorted(dict.fromkeys(ways), key=len)[: _MOST + 1]
    return [each for each in best.get(len(word), ()) if each != (stem(word),)][:_MOST]


@lru_cache(maxsize=256)
def _parts(word: str) -> list[tuple[int, int, str]]:
    parts = []
    for start in range(len(word)):
        for end in range(start + 1, min(start + _MAX_PART, len(word)) + 1):
            parts.append((start, end, stem(part := word[start:end])))
            if part.endswith("us") and len(part) > 3:  # The index reads `SKUs` as a plural.
                parts.append((start, end, part[:-1]))
    return parts


def _may_be_part(term: str) -> bool:
    return len(term) <= _MAX_PART and term.isalpha() and (term.isascii() or not is_unspaced(term))
