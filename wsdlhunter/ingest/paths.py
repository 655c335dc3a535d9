"""Import whatever lies at the paths that a user gave."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.imports import Importer
from wsdlhunter.extract.documents import HEAD_BYTES
from wsdlhunter.extract.zips import is_zip
from wsdlhunter.ingest.events import Advance, Event, Stage, failed
from wsdlhunter.ingest.files import FileImport
from wsdlhunter.ingest.walk import File, walk


def import_paths(catalog: Catalog, paths: Sequence[Path]) -> Iterator[Event]:
    importer = Importer(catalog)
    importer.bundles.sweep(catalog)
    found, zips = [], []
    for each in walk(paths, importer.own_files()):
        if isinstance(each, File):
            found.append(each)
        else:
            yield each
    files = FileImport(importer)
    yield Stage("Looking at files", len(found))
    for file in found:
        try:
            with file.path.open("rb") as stream:
                head = stream.read(HEAD_BYTES)
        except OSError as error:
            yield failed(file.path, error)
        else:
            if is_zip(head):
                zips.append(file)
            else:
                yield files.survey(file)
        yield Advance()
    yield from files.record(zips)
