"""What a run has learnt of its patterns of link, and the waiting URLs of each pattern."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache

from sqlalchemy import BigInteger, Connection, Insert, bindparam, literal_column, select, update

from wsdlhunter.catalog.frontier.queue import TASK
from wsdlhunter.catalog.schema import pattern, url
from wsdlhunter.catalog.statements import (
    AMONG,
    AnyRow,
    batches,
    dialect_insert,
    execute_many,
    fetch,
    fetch_among,
    update_by_id,
)
from wsdlhunter.scope.patterns import Pattern, Tally, credit_above
from wsdlhunter.urls import text_key, url_key

_RUN = bindparam("run", type_=BigInteger)
_OF_HOST = select(*pattern.c["key", "features", "tried", "credit", "waiting"]).where(
    pattern.c.run_id == _RUN, pattern.c.host == bindparam("name")
)
_THE_PATTERN = update(pattern).where(
    pattern.c.run_id == _RUN,
    pattern.c.host == bindparam("name"),
    pattern.c.key == bindparam("pattern"),
)
_NOTE_TRIES = _THE_PATTERN.values(
    tried=pattern.c.tried + bindparam("tries"), waiting=pattern.c.waiting & bindparam("has_more")
)
# The literal lets the planner see that the partial index applies.
_NEXT = (
    TASK.where(url.c.run_id == _RUN, url.c.pattern == bindparam("pattern"))
    .where(url.c.state == literal_column("'waiting'"), url.c.lost < 1)
    .where(url.c.due_at <= bindparam("now"))
    .order_by(url.c.rank, url.c.id)
    .limit(bindparam("count"))
)
_AMONG = (url.c.run_id == _RUN) & url.c.key.in_(AMONG)
_UNANSWERED = TASK.add_columns(url.c.state).where(
    _AMONG,
    url.c.state.concat("").in_(("waiting", "processing")),
    url.c.attempts + url.c.lost < 1,
    url.c.rank + 0 <= 0,
)
_WAY = (
    select(*url.c["id", "key", "host", "via", "pattern", "credit"])
    .where(_AMONG)
    .with_for_update(skip_locked=True)  # Another worker is giving it credit already.
)

# A host, and the key of one of its patterns.
Address = tuple[str, int]


def key_of(host: str, features: Pattern) -> int:
    return text_key(repr((host, *features)))


def tallies(connection: Connection, run_id: int, host: str) -> dict[int, tuple[Pattern, Tally]]:
    return {
        key: (Pattern(*features), Tally(*tally))
        for key, features, *tally in fetch(connection, _OF_HOST, run=run_id, name=host)
    }


def waiting(connection: Connection, run_id: int, key: int, count: int, now: float) -> list[AnyRow]:
    return list(fetch(connection, _NEXT, run=run_id, pattern=key, count=count, now=now))


def unanswered(connection: Connection, run_id: int, keys: Iterable[int]) -> dict[int, AnyRow]:
    """Those of the URLs that still await their first answer."""
    return {row.key: row for row in fetch_among(connection, _UNANSWERED, keys, run=run_id)}


def give_credit(connection: Connection, run_id: int, keys: Iterable[int]) -> dict[Address, float]:
    """Credit the URLs that led to services, and all on the way to them. Gives each pattern's gain.

    A URL keeps only its best credit, so one page with many services does not make a rule.
    """
    gains: dict[Address, float] = defaultdict(float)
    due = dict.fromkeys(keys, 1.0)
    while due:
        above: dict[int, float] = {}
        for batch in batches(due):
            found = fetch(connection, _WAY, run=run_id, among=batch)
            rows = [row for row in found if due[row.key] > (row.credit or 0)]
            update_by_id(connection, url, [{"row_id": r.id, "credit": due[r.key]} for r in rows])
            for row in rows:
                credit = due[row.key]
                if row.pattern is not None:
                    gains[row.host, row.pattern] += credit - (row.credit or 0)
                    credit = credit_above(credit)
                if row.via:
                    key = url_key(row.via)
                    above[key] = max(credit, above.get(key, 0))
        due = above
    return gains


def note_commit(
    connection: Connection,
    run_id: int,
    linked: Mapping[Address, Pattern],
    gains: Mapping[Address, float],
) -> None:
    """Call this last in the transaction: a lease too locks its hosts first, then patterns."""
    rows = [
        {"run_id": run_id, "host": each[0], "key": each[1], "features": linked.get(each, ())}
        | {"tried": 0, "credit": gains.get(each, 0.0), "waiting": each in linked}
        for each in sorted({*linked, *gains})
    ]
    execute_many(connection, _add(connection.dialect.name), rows)


def note_lease(
    connection: Connection,
    run_id: int,
    host: str,
    tries: Mapping[int, int],
    emptied: Collection[int],
) -> None:
    rows = [
        {"run": run_id, "name": host, "pattern": key}
        | {"tries": tries.get(key, 0), "has_more": key not in emptied}
        for key in sorted({*tries, *emptied})
    ]
    execute_many(connection, _NOTE_TRIES, rows)


@cache
def _add(dialect: str) -> Insert:
    statement = dialect_insert(dialect, pattern)
    new = statement.excluded
    sums = {"credit": pattern.c.credit + new.credit, "waiting": pattern.c.waiting | new.waiting}
    return statement.on_conflict_do_update(index_elements=list(pattern.primary_key), set_=sums)
