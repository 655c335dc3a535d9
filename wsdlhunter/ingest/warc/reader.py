"""Assemble an archived WSDL from the captures that are nearest to it in time."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from wsdlhunter.catalog.recording.readings import Reading, stored
from wsdlhunter.catalog.schema import archived
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.ingest.warc.homes import stands_in_for
from wsdlhunter.urls import location_key, url_key
from wsdlhunter.wsdl.limits import Limits
from wsdlhunter.wsdl.loading import ClosureBuilder, Original

_MAX_REDIRECTS = 20
_CANDIDATES = 3  # On each side. The nearest may be a redirect to a login page.

_AT = select(archived).where(archived.c.key == bindparam("key"), archived.c.kind != "revisit")
_TIME = archived.c.captured_at
_BEFORE = _AT.where(bindparam("moment") >= _TIME).order_by(_TIME.desc(), archived.c.id.desc())
_AFTER = _AT.where(bindparam("moment") < _TIME).order_by(_TIME, archived.c.id)
_AROUND = (_BEFORE.limit(_CANDIDATES), _AFTER.limit(_CANDIDATES))


@dataclass(slots=True)
class Assembled:
    reading: Reading
    looked_up: set[int]  # The keys of its imports, found or not, and of the redirects to them.


class ArchiveReader:
    def __init__(self, limits: Limits) -> None:
        self._builder = ClosureBuilder(limits)

    def assemble(self, connection: Connection, row: AnyRow) -> Assembled:
        """Raises `Unreadable` only if a limit has been lowered since the file was read."""
        looked_up: set[int] = set()

        def find(address: str) -> Original | str:
            passed: set[int] = set()
            entry = _nearest(connection, url_key(address), row.captured_at, passed)
            looked_up.update(passed)
            return stored(connection, entry) if entry else "not-archived"

        closure = self._builder.build(stored(connection, row), find, web=True)
        reading = Reading(closure, row.captured_at, row.headers)
        if row.location != location_key(row.url):
            reading.published_at = stands_in_for(connection, row, set())
        reading.location = row.location
        return Assembled(reading, looked_up)


def _nearest(connection: Connection, key: int, moment: datetime, passed: set[int]) -> AnyRow | None:
    if key in passed or len(passed) > _MAX_REDIRECTS:
        return None
    passed.add(key)
    where = {"key": key, "moment": moment}
    rows = [row for query in _AROUND for row in connection.execute(query, where)]
    for row in sorted(rows, key=lambda row: abs(row.captured_at - moment)):
        found = _nearest(connection, row.target, moment, passed) if row.sha256 is None else row
        if found:
            return found
    return None
