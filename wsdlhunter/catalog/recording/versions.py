"""A service's versions, in order of capture. They may repeat, and are never pruned."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from wsdlhunter.catalog.recording import changes
from wsdlhunter.catalog.recording.readings import ParsedService, Reading, restore
from wsdlhunter.catalog.schema import change, version
from wsdlhunter.catalog.statements import AnyRow, Values, insert_one, update_by_id
from wsdlhunter.text import storable
from wsdlhunter.urls import variant_rank
from wsdlhunter.wsdl.diff.services import compare

_HISTORY = (
    select(version)
    .where(version.c.service_id == bindparam("service"))
    .order_by(version.c.captured_at, version.c.id)
)


def history(connection: Connection, service_id: int) -> list[AnyRow]:
    return list(connection.execute(_HISTORY, {"service": service_id}))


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
    if before and (_same(connection, before, reading, parsed) or _stands_in(before, reading)):
        if moment >= before.last_captured_at:
            values = {**_content(reading, parsed), "last_captured_at": moment}
            update_by_id(connection, version, [{**values, "row_id": before.id}])
        return int(before.id)
    if before and before.last_captured_at > moment:
        after = _split(connection, before)
    elif after and _same(connection, after, reading, parsed):
        update_by_id(connection, version, [{"captured_at": moment, "row_id": after.id}])
        connection.execute(update(change).filter_by(version_id=after.id).values(detected_at=moment))
        return int(after.id)
    version_id = add(connection, service_id, reading, parsed)
    if before and before.complete and reading.closure.complete:
        found = _changes(restore(connection, before).named(before.name), parsed)
        changes.add(connection, service_id, found, moment, run_id, version_id)
    if after and after.complete and reading.closure.complete:
        connection.execute(delete(change).where(change.c.version_id == after.id))
        found = _changes(parsed, restore(connection, after).named(after.name))
        changes.add(connection, service_id, found, after.captured_at, run_id, after.id)
    return version_id


def confirm(connection: Connection, version_ids: list[int], moment: datetime) -> None:
    rows = [{"row_id": each, "last_captured_at": moment} for each in version_ids]
    update_by_id(connection, version, rows)


def _changes(old: ParsedService, new: ParsedService) -> list[tuple[str, str, str]]:
    return [
        (c.severity, c.path, storable(c.description)) for c in compare(old.service, new.service)
    ]


def _content(reading: Reading, parsed: ParsedService) -> Values:
    return {
        "name": parsed.name,
        "contract": parsed.contract,
        "addresses": parsed.addresses,
        "complete": reading.closure.complete,
        "headers": dict(reading.headers),
        "parts": reading.parts,
    }


def _same(connection: Connection, stored: AnyRow, reading: Reading, parsed: ParsedService) -> bool:
    if (stored.contract, stored.addresses) == (parsed.contract, parsed.addresses):
        return True
    # The stored hashes may be an earlier release's, so they only count when they agree.
    old = restore(connection, stored).named(stored.name)
    return (old.contract, old.addresses) == (parsed.contract, parsed.addresses)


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
