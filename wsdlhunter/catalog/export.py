"""Take things out of a catalog: the rows of a view, or every bundle in one zip file."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from hashlib import sha256
from itertools import groupby
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sqlalchemy import Connection, func, select, table

from wsdlhunter.catalog import sql
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.recording.bundles import folder_name
from wsdlhunter.catalog.recording.readings import Reading, restore
from wsdlhunter.catalog.schema import service, version
from wsdlhunter.catalog.statements import AnyRow, batches
from wsdlhunter.errors import UserError
from wsdlhunter.wsdl.bundle import ROOT_NAME

BUNDLES = "bundles"
MANIFEST = "manifest.json"

_STORED = service.join(version, service.c.version_id == version.c.id)
_VERSIONS = (
    select(*service.c["id", "name", "kind", "wsdl_url", "root_id", "gone_at"])
    .add_columns(*version.c["captured_at", "headers", "parts"])
    .select_from(_STORED)
    .order_by(service.c.root_id, version.c.last_captured_at.desc(), service.c.id)
)


def size(catalog: Catalog, name: str) -> int:
    """How many rows a view has, or how many services have a bundle. Refuses other names."""
    if name != BUNDLES and name not in (views := sql.views(catalog)):
        raise UserError(f"There is no view `{name}`. Export {', '.join(views)} or {BUNDLES}.")
    counting = select(func.count()).select_from(_STORED if name == BUNDLES else table(name))
    with catalog.reading() as connection:
        return connection.execute(counting).scalar_one()


def view(catalog: Catalog, name: str) -> AbstractContextManager[sql.Rows]:
    quoted = name.replace('"', '""')
    return sql.query(catalog, f'SELECT * FROM "{quoted}" ORDER BY 1')


def write_bundles(catalog: Catalog, target: IO[bytes], advance: Callable[[], None]) -> int:
    """Zip the current bundle of each service, made from stored bytes. Returns how many services."""
    manifest = []
    with catalog.reading() as connection, ZipFile(target, "w") as archive:
        for _, rows in groupby(_versions(connection), key=lambda row: row.root_id):
            # Services of one WSDL share a bundle, unless one has been dropped from it since.
            written: dict[str, dict[str, Any]] = {}
            for row in rows:
                if (key := json.dumps(row.parts)) not in written:
                    suffix = f"-{row.id}" if written else ""
                    written[key] = _add_bundle(archive, restore(connection, row), suffix)
                manifest.append(_facts(row) | written[key])
                advance()
        _add(archive, MANIFEST, json.dumps(manifest, ensure_ascii=False, indent=1).encode())
    return len(manifest)


def _versions(connection: Connection) -> Iterator[AnyRow]:
    for ids in batches(connection.scalars(_VERSIONS.with_only_columns(service.c.id)).all()):
        yield from connection.execute(_VERSIONS.where(service.c.id.in_(ids))).all()


def _facts(row: AnyRow) -> dict[str, Any]:
    times = {name: getattr(row, name) for name in ("captured_at", "gone_at")}
    return {name: getattr(row, name) for name in ("id", "name", "kind", "wsdl_url")} | {
        name: moment and moment.isoformat() for name, moment in times.items()
    }


def _add_bundle(archive: ZipFile, reading: Reading, suffix: str) -> dict[str, Any]:
    folder = folder_name(reading) + suffix
    files = {f"{folder}/{name}": data for name, data in reading.files.items()}
    for path, data in files.items():
        _add(archive, path, data)
    return {
        "path": f"{folder}/{ROOT_NAME}",
        "files": {path: sha256(data).hexdigest() for path, data in files.items()},
        "missing": [each.location for each in reading.closure.missing],
    }


def _add(archive: ZipFile, path: str, data: bytes) -> None:
    member = ZipInfo(path)  # Undated, so that the same catalog gives the same zip file.
    member.external_attr = 0o100644 << 16
    archive.writestr(member, data, ZIP_DEFLATED)
