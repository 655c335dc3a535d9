"""Record archived WSDLs, so that the catalog ends the same whatever order they came in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import BigInteger, Connection, Select, bindparam, func, select

from wsdlhunter.catalog.recording import versions
from wsdlhunter.catalog.recording.readings import Reading
from wsdlhunter.catalog.recording.removal import delete_among
from wsdlhunter.catalog.recording.roots import Sighting
from wsdlhunter.catalog.schema import archived, change, need, root, service, version
from wsdlhunter.catalog.statements import AnyRow, update_by_id
from wsdlhunter.extract.documents import is_root
from wsdlhunter.ingest.recording import Imported, Importer, Root, sole_root
from wsdlhunter.ingest.warc.homes import ONE_VISIT
from wsdlhunter.urls import canonical, text_key, url_key, variant_rank

JOB = text_key("import WARC")
_MAX_ALIASES = 50

_WSDLS = select(archived.c.url, archived.c.serves).where(archived.c.kind == "wsdl").distinct()
_KEY = bindparam("key", type_=BigInteger)
_IMPORTERS = _WSDLS.join(need, need.c.key == archived.c.key).where(
    need.c.target == _KEY, need.c.imported
)
_IMPORTED = _WSDLS.join(need, need.c.target == archived.c.key).where(
    need.c.key == _KEY, need.c.imported
)
_ITSELF = _WSDLS.where(archived.c.key == _KEY)
_HERE = select(archived).where(
    archived.c.location == bindparam("location"), archived.c.kind == "wsdl"
)
_OLDEST_FIRST = _HERE.order_by(archived.c.captured_at, archived.c.id)
_LAST_BEFORE = _HERE.with_only_columns(func.max(archived.c.captured_at)).where(
    archived.c.captured_at < bindparam("moment")
)
_REDIRECTS_TO = (
    select(archived.c.url)
    .where(archived.c.target == _KEY, archived.c.kind == "redirect")
    .distinct()
    .limit(_MAX_ALIASES)
)


@dataclass(frozen=True, slots=True)
class Verdict:
    row: AnyRow
    reading: Reading | None  # None for one that is not to be recorded.


def captures_at(connection: Connection, location: int, stage: int) -> list[AnyRow]:
    rows = connection.execute(_OLDEST_FIRST, {"location": location})
    return [row for row in rows if row.stage == stage]  # In SQL, SQLite would pick the wrong index.


def stands_alone(connection: Connection, row: AnyRow) -> bool:
    """Is it a root, and not just another form of a WSDL that was captured with it?"""
    if importers := _ranks(connection, _IMPORTERS, row.key):
        [rank] = _ranks(connection, _ITSELF, row.key)
        reaches = {name for _, name in _ranks(connection, _IMPORTED, row.key)}
        if not is_root(rank, reaches, importers):
            return False
    if not (form := variant_rank(row.url)):
        return True
    near = archived.c.captured_at.between(row.captured_at - ONE_VISIT, row.captured_at + ONE_VISIT)
    others = connection.execute(_HERE.where(near, archived.c.complete), {"location": row.location})
    return all(variant_rank(other.url) >= form for other in others)


def commit(
    connection: Connection, verdicts: Sequence[Verdict], importer: Importer
) -> list[Imported]:
    services, absorbed = [], set()
    for each in verdicts:
        row, reading = each.row, each.reading
        if reading:
            if row.fingerprint not in (None, reading.digest):
                _withdraw_versions(connection, reading)
            # A standby's address is none of the root's, or the root might later move there.
            aliases = [
                reading.url,
                *connection.scalars(_REDIRECTS_TO, {"key": url_key(reading.url)}),
            ]
            seen = Sighting(JOB, row.host, "archive")
            services += importer.add(connection, Root(reading, seen, aliases=aliases))
        done = {"row_id": row.id, "stage": None, "fingerprint": reading and reading.digest}
        update_by_id(connection, archived, [done])
        if row.fingerprint is not None and not reading:
            others = connection.execute(_HERE, {"location": row.location}).all()
            if not any(stands_alone(connection, other) for other in others):
                absorbed.add(row.location)
    found = (sole_root(connection, location, JOB) for location in absorbed)
    importer.withdraw(connection, [each.id for each in found if each])
    return services


def _ranks(connection: Connection, query: Select[Any], key: int) -> list[tuple[bool, str]]:
    """Each WSDL once, however many captures it has."""
    serves: dict[str, bool] = {}
    for row in connection.execute(query, {"key": key}):
        name = canonical(row.url)
        serves[name] = serves.get(name, False) or row.serves
    return [(not flag, name) for name, flag in serves.items()]


def _withdraw_versions(connection: Connection, reading: Reading) -> None:
    """An import nearer in time has turned up. If it matters, the history from here on is void.

    The captures from here on are all due to be recorded again, and will write it anew.
    """
    old, moment = sole_root(connection, reading.location, JOB), reading.captured_at
    if old is None or not reading.closure.complete:
        return
    services = {parsed.name: parsed for parsed in reading.services}
    theirs = select(service.c.id).where(service.c.root_id == old.id, service.c.name.in_(services))
    for service_id in connection.scalars(theirs).all():
        history = versions.history(connection, service_id)
        held = next((each for each in reversed(history) if each.captured_at <= moment), None)
        if held is None:
            continue
        parsed = services.get(held.name)
        if parsed and held.complete and versions.is_same(connection, held, reading, parsed):
            continue
        void = [each.id for each in history if each.captured_at >= moment]
        delete_among(connection, version.c.id, void)
        delete_among(connection, change.c.version_id, void)
        if held.captured_at < moment <= held.last_captured_at:
            last = connection.scalar(_LAST_BEFORE, {"location": old.location, "moment": moment})
            versions.confirm(connection, [held.id], last or held.captured_at)
        update_by_id(connection, root, [{"row_id": old.id, "fingerprint": None}])
