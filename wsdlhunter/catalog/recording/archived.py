"""The index of what WARC files held, by which imports are found across files and commands.

An entry goes through stages, so that an import that was killed goes on from where it stopped.
"""

from collections.abc import Sequence

from sqlalchemy import (
    Connection,
    case,
    delete,
    select,
    update,
)

from wsdlhunter.catalog.recording import blobs
from wsdlhunter.catalog.schema import archived, need, warc
from wsdlhunter.catalog.statements import Values, upsert
from wsdlhunter.items import ArchivedRecord
from wsdlhunter.urls import host_of, location_key, text_key, url_key

NEW, TO_SURVEY, TO_RECORD = 1, 2, 3
REDIRECTS = ("redirect", "temporary")  # The kinds of entry; only the first moves a root.


def is_finished(connection: Connection, file_key: int) -> bool:
    return connection.scalar(select(warc.c.key).where(warc.c.key == file_key)) is not None


def add(connection: Connection, entries: Sequence[ArchivedRecord], finishes: int | None) -> None:
    blobs.store(connection, {each.sha256: each.body for each in entries if each.sha256})
    rows = [_row(each) for each in entries]
    # In the order of the file, which tells apart captures of one second.
    upsert(connection, archived, rows, "identity", only=(), ordered=False)
    if finishes is not None:
        upsert(connection, warc, [{"key": finishes}], "key")


def take_in(connection: Connection) -> None:
    """Send to be surveyed each WSDL that is new, or that a new entry may change."""
    _resolve_revisits(connection)
    fresh = archived.alias("fresh")
    new_keys = select(fresh.c.key).where(fresh.c.stage == NEW, fresh.c.kind != "revisit")
    led_to = select(fresh.c.target).where(fresh.c.stage == NEW, fresh.c.kind.in_(REDIRECTS))
    affected = select(need.c.key).where(need.c.target.in_(new_keys.union(led_to)))
    wsdls = update(archived).where(archived.c.kind == "wsdl", archived.c.key.in_(affected))
    connection.execute(wsdls.where(archived.c.stage.is_distinct_from(NEW)).values(stage=TO_SURVEY))
    onward = case((archived.c.kind == "wsdl", TO_SURVEY))
    connection.execute(update(archived).where(archived.c.stage == NEW).values(stage=onward))


def locations_at(connection: Connection, stage: int, most: int) -> list[int]:
    query = select(archived.c.location).where(archived.c.stage == stage).order_by(archived.c.id)
    return list(dict.fromkeys(connection.scalars(query.limit(most))))


def forget(connection: Connection, host: str) -> None:
    """Drop a host's entries. Any file may have held some, so each will be read again if asked."""
    theirs = archived.c.host == host
    connection.execute(delete(need).where(need.c.key.in_(select(archived.c.key).where(theirs))))
    if connection.execute(delete(archived).where(theirs)).rowcount:
        connection.execute(delete(warc))


def _row(entry: ArchivedRecord) -> Values:
    content = entry.sha256 or f"{entry.target} {entry.digest}"
    return {
        "identity": text_key(f"{entry.url} {entry.captured_at.isoformat()} {content}"),
        "key": url_key(entry.url),
        "url": entry.url,
        "host": host_of(entry.url),
        "kind": entry.kind,
        "captured_at": entry.captured_at,
        "sha256": entry.sha256,
        "headers": entry.headers if entry.sha256 else None,
        "serves": entry.serves,
        "digest": entry.digest,
        "target": url_key(entry.target) if entry.target else None,
        "location": None if entry.kind in REDIRECTS else location_key(entry.url),
        "stage": NEW,
    }


def _resolve_revisits(connection: Connection) -> None:
    """By digest; one that has none, such as a 304, repeats the last capture before it."""
    original, fresh = archived.alias("original"), archived.alias("fresh")
    news = (fresh.c.stage == NEW, fresh.c.sha256.is_not(None))
    same_bytes = original.c.digest == archived.c.digest
    earlier = (original.c.key == archived.c.target) & (
        original.c.captured_at <= archived.c.captured_at
    )
    undigested = archived.c.digest.is_(None)
    for due, repeats in (
        (archived.c.stage == NEW, same_bytes),
        (archived.c.digest.in_(select(fresh.c.digest).where(*news)), same_bytes),
        (undigested & (archived.c.stage == NEW), earlier),
        (undigested & archived.c.target.in_(select(fresh.c.key).where(*news)), earlier),
    ):
        found = select(original.c.id).where(repeats, original.c.sha256.is_not(None))
        newest = found.order_by(original.c.captured_at.desc(), original.c.id).limit(1)
        values = {
            name: newest.with_only_columns(original.c[name]).scalar_subquery()
            for name in ("kind", "sha256", "headers", "serves")
        }
        revisits = update(archived).where(archived.c.kind == "revisit", due, found.exists())
        connection.execute(revisits.values(**values, stage=NEW, target=None))
