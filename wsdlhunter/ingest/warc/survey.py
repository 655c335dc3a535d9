"""Work out what each archived WSDL imports, and so which of them must be recorded."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select, update

from wsdlhunter.catalog.recording import roots
from wsdlhunter.catalog.recording.archived import TO_RECORD
from wsdlhunter.catalog.schema import archived, need, root
from wsdlhunter.catalog.statements import AnyRow, batches, update_by_id, upsert
from wsdlhunter.ingest.recording import Importer, sole_root
from wsdlhunter.ingest.warc.histories import JOB
from wsdlhunter.ingest.warc.homes import home_of
from wsdlhunter.ingest.warc.reader import ArchiveReader
from wsdlhunter.urls import url_key
from wsdlhunter.wsdl.document import Unreadable

_RESTING = update(archived).where(archived.c.kind == "wsdl", archived.c.stage.is_(None))
# A WSDL that was recorded as a root, and is now known to be imported.
_RECONSIDER = _RESTING.where(
    archived.c.key.in_(bindparam("keys", expanding=True)), archived.c.fingerprint.is_not(None)
).values(stage=TO_RECORD)
_ROOT_AT = select(root).where(root.c.location == bindparam("location"))
_STAYS = select(archived.c.id).where(
    archived.c.location == bindparam("location"), archived.c.kind == "wsdl"
)


@dataclass(frozen=True, slots=True)
class Surveyed:
    row: AnyRow
    home: int
    looked_up: set[int]
    imports: set[int]
    complete: bool
    changed: bool


def survey(connection: Connection, reader: ArchiveReader, row: AnyRow) -> Surveyed:
    home, decided_by = home_of(connection, row)
    try:
        assembled = reader.assemble(connection, row)
    except Unreadable:  # Reported when it is to be recorded.
        return Surveyed(row, home, decided_by, set(), False, True)
    reading = assembled.reading
    changed = reading.digest != row.fingerprint or home != row.location
    imports = {url_key(each.url) for each in reading.closure.documents} - {row.key}
    looked_up = decided_by | assembled.looked_up
    return Surveyed(row, home, looked_up, imports, reading.closure.complete, changed)


def commit(connection: Connection, results: Sequence[Surveyed], importer: Importer) -> None:
    needs = {
        (each.row.key, target, imported)
        for each in results
        for targets, imported in ((each.imports, True), (each.looked_up - each.imports, False))
        for target in targets
    }
    rows = [{"key": key, "target": target, "imported": flag} for key, target, flag in needs]
    upsert(connection, need, rows, "key", "target", "imported")
    surveyed = [
        {"row_id": each.row.id, "location": each.home, "complete": each.complete}
        | {"stage": TO_RECORD if each.changed else None}
        for each in results
    ]
    update_by_id(connection, archived, surveyed)
    for keys in batches({key for each in results for key in each.imports}):
        connection.execute(_RECONSIDER, {"keys": keys})
    for each in results:
        if each.home != each.row.location:
            _rehome(connection, each.row.location, each.home, importer)


def plan_replays(connection: Connection) -> None:
    """History is written forwards: the captures after one that is due are recorded again."""
    due = archived.alias("due")
    places = select(due.c.location).where(due.c.stage == TO_RECORD)
    earlier = select(due.c.id).where(
        due.c.stage + 0 == TO_RECORD,  # The sum keeps the planner on the index of locations.
        due.c.location == archived.c.location,
        due.c.captured_at <= archived.c.captured_at,
    )
    later = _RESTING.where(archived.c.location.in_(places), earlier.exists())
    connection.execute(later.values(stage=TO_RECORD))


def _rehome(connection: Connection, old: int, new: int, importer: Importer) -> None:
    """The root goes along with its last capture, so that its services keep their ids."""
    moved = sole_root(connection, old, JOB)
    if moved is None or connection.execute(_STAYS, {"location": old}).first():
        return
    if connection.execute(_ROOT_AT, {"location": new}).first():
        importer.withdraw(connection, [moved.id])
    else:
        roots.move(connection, moved, new)
