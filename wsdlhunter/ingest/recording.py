"""Record the roots that `wsdlhunter import` has read, a batch to a transaction."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from sqlalchemy import Connection, bindparam, func, select

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.recording import blobs, removal, roots
from wsdlhunter.catalog.recording.bundles import Bundles
from wsdlhunter.catalog.recording.readings import Reading
from wsdlhunter.catalog.schema import listing, root, service, sighting, version
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.ingest.events import Problem
from wsdlhunter.wsdl.document import Unreadable

_VERSIONS = select(func.count()).where(version.c.service_id == service.c.id).scalar_subquery()
_SERVICES_AT = select(
    *service.c["id", "name", "kind", "wsdl_url", "complete"], _VERSIONS.label("versions")
).where(service.c.location == bindparam("location"))


@dataclass(frozen=True, slots=True)
class Imported:
    id: int
    name: str
    kind: str
    wsdl_url: str
    complete: bool
    status: str  # "new", "changed" or "unchanged"


@dataclass(frozen=True, slots=True)
class Root:
    reading: Reading
    seen: roots.Sighting
    bodies: Mapping[str, bytes] = field(default_factory=dict)  # Those not yet among the blobs.
    aliases: Sequence[str] = ()


def sole_root(connection: Connection, location: int, job: int) -> AnyRow | None:
    """The root at `location`, if all that is known of it came from one job's imports."""
    others = select(sighting.c.job).where(sighting.c.root_id == root.c.id, sighting.c.job != job)
    listed = select(listing.c.id).join(service, service.c.id == listing.c.service_id)
    query = select(root).where(root.c.location == location, root.c.run_id.is_(None))
    unlisted = ~listed.where(service.c.root_id == root.c.id).exists()
    return connection.execute(query.where(~others.exists(), unlisted)).first()


class Importer:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.bundles = Bundles(catalog.config.files_folder)

    def prepare(self, reading: Reading) -> None:
        """Do the slow work now, outside the write lock, unless the catalog has these bytes."""
        if self.catalog.read(lambda connection: roots.is_stored(connection, reading)):
            return
        try:
            reading.prepare(self.bundles.folder is not None)
        except Exception as error:  # One odd document must not end an import.
            message = f"a fault in wsdlhunter stopped its reading: {error!r}"
            raise Unreadable("internal-error", message) from error

    def record(self, found: Sequence[Root]) -> list[Imported]:
        return self.catalog.write(
            lambda connection: [s for each in found for s in self.add(connection, each)]
        )

    def add(self, connection: Connection, found: Root) -> list[Imported]:
        where = {"location": found.reading.location}
        before = {row.id: row for row in connection.execute(_SERVICES_AT, where)}
        blobs.store(connection, found.bodies)
        recorded = roots.record(connection, found.reading, found.seen, self.bundles, found.aliases)
        services = []
        for row in connection.execute(_SERVICES_AT, where):
            if row.id in recorded.service_ids:
                old = before.get(row.id)
                same = old and (old.versions, old.complete) == (row.versions, row.complete)
                status = "new" if old is None else "unchanged" if same else "changed"
                services.append(
                    Imported(row.id, row.name, row.kind, row.wsdl_url, row.complete, status)
                )
        return services

    def absorb(self, parts: Mapping[int, int]) -> None:
        """Drop the roots at these locations, which are now imported by other files.

        Each maps to the job that may have recorded it. One with a history of its own stays.
        """

        def work(connection: Connection) -> None:
            ids = []
            for location, job in parts.items():
                services = connection.execute(_SERVICES_AT, {"location": location}).all()
                unchanged = services and all(each.versions == 1 for each in services)
                if unchanged and (old := sole_root(connection, location, job)):
                    ids.append(old.id)
            self.withdraw(connection, ids)

        self.catalog.write(work)

    def withdraw(self, connection: Connection, root_ids: Sequence[int]) -> None:
        # Should the commit fail, the next sweep writes the bundles again.
        for name, files in removal.bundles_of(connection, root_ids).items():
            self.bundles.remove(name, files)
        removal.remove(connection, root_ids)

    def own_files(self) -> set[Path]:
        """The catalog and its bundles, which a folder that is imported may hold."""
        paths: set[Path] = set()
        if database := self.catalog.path:
            paths = {Path(f"{database.resolve()}{suffix}") for suffix in ("", "-wal", "-shm")}
        if folder := self.bundles.folder and self.bundles.folder.resolve():
            names = self.catalog.read(lambda c: c.scalars(select(root.c.bundle)).all())
            paths.update(folder / name for name in names if name)
        return paths


T = TypeVar("T")

# Parsed closures are held until their commit, and other writers wait for that commit.
_SLICE_SECONDS = 0.2


def slices(items: Iterable[T]) -> Iterator[list[T]]:
    """Group `items` by the time that it takes to make them."""
    batch: list[T] = []
    deadline = time.monotonic() + _SLICE_SECONDS
    for item in items:
        batch.append(item)
        if time.monotonic() > deadline:
            yield batch
            batch, deadline = [], time.monotonic() + _SLICE_SECONDS
    if batch:
        yield batch


def lack_of(reading: Reading, source: str) -> Problem | None:
    if not (missing := reading.closure.missing):
        return None
    more = f", and {len(missing) - 1:,} more" if len(missing) > 1 else ""
    message = f"incomplete: it imports {missing[0].location} ({missing[0].reason}){more}"
    return Problem("warning", source, message)
