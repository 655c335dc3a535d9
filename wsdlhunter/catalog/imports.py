"""Record the roots that `wsdlhunter import` has read, a batch to a transaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection, bindparam, func, select

from wsdlhunter.catalog import blobs, roots
from wsdlhunter.catalog.bundles import Bundles
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.readings import Reading
from wsdlhunter.catalog.schema import root, service, version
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

    def own_files(self) -> set[Path]:
        """The catalog and its bundles, which a folder that is imported may hold."""
        paths: set[Path] = set()
        if database := self.catalog.path:
            paths = {Path(f"{database.resolve()}{suffix}") for suffix in ("", "-wal", "-shm")}
        if folder := self.bundles.folder and self.bundles.folder.resolve():
            names = self.catalog.read(lambda c: c.scalars(select(root.c.bundle)).all())
            paths.update(folder / name for name in names if name)
        return paths
