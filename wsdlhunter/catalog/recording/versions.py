"""A service's versions, in order of capture. They may repeat, and are never pruned."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from wsdlhunter.catalog.recording import changes
from wsdlhunter.catalog.recording.readings import ParsedService, Reading, restore
from wsdlhunter.catalog.schema import change, service, version
from wsdlhunter.catalog.statements import AnyRow, Values, fetch, insert_one, update_by_id
from wsdlhunter.text import storable
from wsdlhunter.urls import variant_rank
from wsdlhunter.wsdl.diff.services import compare
from wsdlhunter.wsdl.loading import ClosureBuilder

_HISTORY = (
    select(version)
    .where(version.c.service_id == bindparam("service"))
    .order_by(version.c.captured_at, version.c.id)
)
_CURRENT = (
    select(version)
    .join(service, service.c.version_id == version.c.id)
    .where(service.c.location == bindparam("location"))
)


def prepare(connection: Connection, reading: Reading, builder: ClosureBuilder) -> None:
    """Compare a reading with its services' current versions, so that `record` need not."""
    offered = {parsed.name: parsed for parsed in reading.services}
    for stored in fetch(connection, _CURRENT, location=reading.location):
        parsed = offered.get(stored.name)
        if parsed and not is_same(connection, stored, reading, parsed, builder):
            _changes_since(connection, stored, reading, parsed)


def history(connection: Connection, service_id: int) -> list[AnyRow]:
    return list(fetch(connection, _HISTORY, service=service_id))


def add(connection: Connection, service_id: int, reading: Reading, parsed: ParsedService) -> int:
    times = dict.fromkeys(("captured_at", "last_captured_at"), reading.captured_at)
    values = {"service_id": service_id, **times, **_content(reading, parsed)}
    return insert_one(connection, version, values)


def record(
    connection: Connection,
    service_id: int,
    reading: Reading,
    parsed: ParsedService,
    run_id: int | None,
) -> int:
    """Place a reading in a service's history, and return the id of the version that it is."""
    moment, versions = reading.captured_at, history(connection, service_id)
    before = next((each for each in reversed(versions) if each.captured_at <= moment), None)
    after = next((each for each in versions if each.captured_at > moment), None)
    same = before and is_same(connection, before, reading, parsed)
    if before and (same or _stands_in(before, reading)):
        if moment >= before.last_captured_at:
            values = {**_content(reading, parsed), "last_captured_at": moment}
            if same:  # Others may have noted its hash, even if it is an earlier reader's.
                del values["contract"], values["addresses"]
            update_by_id(connection, version, [{**values, "row_id": before.id}])
        return int(before.id)
    if before and before.last_captured_at > moment:
        after = _split(connection, before)
    elif after and is_same(connection, after, reading, parsed):
        update_by_id(connection, version, [{"captured_at": moment, "row_id": after.id}])
        connection.execute(update(change).filter_by(version_id=after.id).values(detected_at=moment))
        return int(after.id)
    version_id = add(connection, service_id, reading, parsed)
    if before and before.complete and reading.closure.complete:
        found = _changes_since(connection, before, reading, parsed)
        changes.add(connection, service_id, found, moment, run_id, version_id)
    if after and after.complete and reading.closure.complete:
        connection.execute(delete(change).where(change.c.version_id == after.id))
        found = _changes(parsed, _restored(connection, after, reading), reading)
        changes.add(connection, service_id, found, after.captured_at, run_id, after.id)
    return version_id


def confirm(connection: Connection, version_ids: list[int], moment: datetime) -> None:
    rows = [{"row_id": each, "last_captured_at": moment} for each in version_ids]
    update_by_id(connection, version, rows)


def _restored(
    connection: Connection, stored: AnyRow, reading: Reading, builder: ClosureBuilder | None = None
) -> ParsedService:
    """All the services of a WSDL have the same bytes, which are read once."""
    if (key := repr(stored.parts)) not in reading.restored:
        # Under another limit on fields, the same bytes would seem to differ.
        reading.restored[key] = restore(connection, stored, builder, reading.closure.limits.fields)
    return reading.restored[key].named(stored.name)


def _changes_since(
    connection: Connection, stored: AnyRow, reading: Reading, parsed: ParsedService
) -> list[tuple[str, str, str]]:
    if stored.id not in reading.compared:
        reading.compared[stored.id] = _changes(
            _restored(connection, stored, reading), parsed, reading
        )
    return reading.compared[stored.id]


def _changes(
    old: ParsedService, new: ParsedService, reading: Reading
) -> list[tuple[str, str, str]]:
    found = compare(old.service, new.service, reading.findings, old.contract == new.contract)
    unseen = [
        ("warning", "", f"the documents differ, and changes may go unseen, since {cause}")
        for cause in reading.description.cuts[:1]
    ]
    return [(each.severity, each.path, storable(each.description)) for each in found] + unseen


def _content(reading: Reading, parsed: ParsedService) -> Values:
    return {
        "name": parsed.name,
        "contract": parsed.contract,
        "addresses": parsed.addresses,
        "complete": reading.closure.complete,
        "headers": dict(reading.headers),
        "parts": reading.parts,
    }


def is_same(
    connection: Connection,
    stored: AnyRow,
    reading: Reading,
    parsed: ParsedService,
    builder: ClosureBuilder | None = None,
) -> bool:
    if reading.description.cuts and _digests(stored.parts) != _digests(reading.parts):
        return False  # They may differ in what was left out, so both are kept.
    if (stored.contract, stored.addresses) == (parsed.contract, parsed.addresses):
        return True
    # The stored hashes may be an earlier release's, so they only count when they agree.
    old = _restored(connection, stored, reading, builder)
    return (old.contract, old.addresses) == (parsed.contract, parsed.addresses)


def _digests(parts: list[Values]) -> list[str | None]:
    return [part.get("sha256") for part in parts]


def _stands_in(stored: AnyRow, reading: Reading) -> bool:
    """Was the stored version only the best that could be had of what is now read properly?"""
    if variant_rank(stored.parts[0]["url"]) > 1 >= variant_rank(reading.url):
        return True
    missing = {part["location"] for part in stored.parts if "reason" in part}
    return not stored.complete and missing != {m.location for m in reading.closure.missing}


def _split(connection: Connection, stored: AnyRow) -> AnyRow:
    """A different capture has turned up between two equal ones: A becomes A, B, A."""
    values = {**stored._asdict(), "captured_at": stored.last_captured_at}
    del values["id"]
    ended = {"row_id": stored.id, "last_captured_at": stored.captured_at}
    update_by_id(connection, version, [ended])
    return connection.execute(insert(version).returning(version), values).one()
