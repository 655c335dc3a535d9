"""The folder of bundles. They are derived from stored bytes, so a lost one is written again."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, select

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.recording.readings import Reading, restore
from wsdlhunter.catalog.schema import root, service, version
from wsdlhunter.catalog.statements import AnyRow, Values, batches, update_by_id
from wsdlhunter.errors import UserError
from wsdlhunter.files import Clones, write_files
from wsdlhunter.urls import host_of
from wsdlhunter.wsdl.bundle import ROOT_NAME, is_up_to_date

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.I)


class Bundles:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._clones = Clones()

    def has(self, name: str | None) -> bool:
        """Is there nothing to write for a root whose bundle is recorded as `name`?"""
        if self.folder is None:
            return True
        return name is not None and is_up_to_date(self.folder / name / ROOT_NAME)

    def write(self, connection: Connection, reading: Reading, old: AnyRow | None) -> Values:
        """Write the bundle, and return what its root must remember of it."""
        if self.folder is None:
            # A bundle from an earlier run is now out of date; the next sweep must notice.
            return {"bundle": None} if old else {}
        name = (old and old.bundle) or _free_name(connection, self.folder, reading)
        folder, files = self.folder / name, reading.files
        try:
            write_files(folder, files, ROOT_NAME, self._clones)
            _unlink(folder, set((old and old.bundle_files) or ()) - files.keys())
        except OSError as error:
            raise self._unwritable(error) from error
        return {"bundle": name, "bundle_files": sorted(files)}

    def remove(self, name: str, files: Iterable[str]) -> None:
        """Delete the files that were written, and the folders only if that leaves them empty."""
        if self.folder is not None:
            _unlink(self.folder / name, files)
            with suppress(OSError):
                (self.folder / name).rmdir()
                (self.folder / name).parent.rmdir()

    def sweep(self, catalog: Catalog) -> None:
        if self.folder is None:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from error
        with catalog.reading() as connection:
            rows = connection.execute(select(root.c.id, root.c.bundle))
            lacking = [row.id for row in rows if not self.has(row.bundle)]
        for ids in batches(lacking, 50):
            catalog.write(partial(self._rewrite, ids=ids))

    def _rewrite(self, connection: Connection, ids: list[int]) -> None:
        for row in connection.execute(select(root).where(root.c.id.in_(ids))).all():
            newest = connection.execute(
                select(version)
                .join(service, service.c.version_id == version.c.id)
                .where(service.c.root_id == row.id)
                .order_by(version.c.last_captured_at.desc())
            ).first()
            if newest:
                values = self.write(connection, restore(connection, newest), row)
                update_by_id(connection, root, [{**values, "row_id": row.id}])

    def _unwritable(self, error: OSError) -> UserError:
        return UserError(
            f"Cannot write bundles to {self.folder}: {error.strerror}. Make room there, or set "
            "WSDLHUNTER_FILES to a folder that you can write to (empty turns bundles off)."
        )


def _unlink(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        (folder / name).unlink(missing_ok=True)


def _free_name(connection: Connection, folder: Path, reading: Reading) -> str:
    """A root that moves keeps its folder, whose name a new root at the old address would get."""
    name = plain = folder_name(reading)
    numbers = count(2)
    while (folder / name).exists() and connection.scalar(select(root.c.id).filter_by(bundle=name)):
        name = f"{plain}-{next(numbers)}"
    return name


def folder_name(reading: Reading) -> str:
    # The key keeps apart names that only differ in case, or in what had to be dropped.
    key = f"{reading.location & 0xFFFFFFFFFFFF:012x}"
    host = _safe(host_of(reading.url), 80).lower() or "local"
    return f"{host}/{_safe(reading.services[0].name, 48).replace('.', '_') or 'service'}-{key}"


def _safe(text: str, length: int) -> str:
    text = re.sub(r"[^A-Za-z0-9._-]+", "_", unicodedata.normalize("NFKD", text))
    text = text[:length].strip("._-")
    return "_" + text if _DEVICE.match(text) else text
