"""Import whatever lies at the paths that a user gave."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.extract.documents import HEAD_BYTES
from wsdlhunter.ingest.events import Advance, Event, Stage, failed
from wsdlhunter.ingest.files import FileImport
from wsdlhunter.ingest.recording import Importer
from wsdlhunter.ingest.walk import File, walk
from wsdlhunter.ingest.warc.records import is_warc
from wsdlhunter.ingest.warc.stages import import_warcs
from wsdlhunter.scope.bulk import is_zip
from wsdlhunter.wsdl.xml.sniff import sniff

# Content decides, but an archive whose very first record is damaged is known only by its name.
_WARC_NAME = re.compile(r"\.warc(?:\.gz)?\Z", re.I)


def import_paths(catalog: Catalog, paths: Sequence[Path], fresh: bool = False) -> Iterator[Event]:
    importer = Importer(catalog)
    importer.bundles.sweep(catalog)
    found, zips, warcs = [], [], []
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
            elif is_warc(head) or (_WARC_NAME.search(file.path.name) and not sniff(head)):
                warcs.append(file.path)
            else:
                yield files.survey(file)
        yield Advance()
    yield from files.record(zips)
    if warcs:
        yield from import_warcs(catalog, warcs, fresh)
