"""The last answer to each URL, kept so that the next run can ask conditionally."""

import zlib
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select, update

from wsdlhunter.catalog.schema import capture
from wsdlhunter.catalog.statements import AMONG, batches, execute_many, fetch_among, upsert
from wsdlhunter.items import Capture, Task, Visit
from wsdlhunter.urls import host_of

_KNOWN = select(capture).where(capture.c.key.in_(AMONG))
_CONFIRM = update(capture).where(capture.c.key.in_(AMONG))
_REREAD = update(capture).where(capture.c.key == bindparam("page_key"))


def attach(connection: Connection, tasks: Sequence[Task]) -> None:
    by_key = {task.key: task for task in tasks}
    for row in fetch_among(connection, _KNOWN, by_key):
        by_key[row.key].known = Capture(row.kind, row.headers, row.page, row.sha256, row.reading)


def keep(connection: Connection, visits: Sequence[Visit]) -> None:
    rows, confirmed, reread = [], [], []
    for visit in visits:
        found = visit.capture
        if found is None or not found.headers.keys() & {"etag", "last-modified"}:
            continue
        if found.body is None:
            confirmed.append(visit.task.key)
            if found.reading:
                reread.append({"page_key": visit.task.key, "reading": found.reading})
            continue
        rows.append(
            {
                "key": visit.task.key,
                "host": host_of(visit.task.url),
                "kind": found.kind,
                "headers": found.headers,
                "sha256": found.sha256,
                "page": zlib.compress(found.body, 1) if found.kind == "page" else None,
                "seen_at": visit.fetched_at,
                "reading": found.reading,
            }
        )
    upsert(connection, capture, rows, "key")
    execute_many(connection, _REREAD, reread)
    for keys in batches(confirmed):
        execute_many(connection, _CONFIRM, [{"among": keys, "seen_at": visits[0].fetched_at}])
