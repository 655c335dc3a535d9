"""Import WSDL files and zip files."""

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from urllib.parse import unquote

from wsdlhunter.catalog.recording.readings import Reading
from wsdlhunter.catalog.recording.roots import Sighting
from wsdlhunter.extract.documents import claims_to_be_wsdl, has_service, roots_among
from wsdlhunter.extract.zips import Zip
from wsdlhunter.ingest.events import Advance, Event, Problem, Stage, Tally, failed
from wsdlhunter.ingest.local import find_file, locate, read_file
from wsdlhunter.ingest.recording import Importer, Root, lack_of, slices
from wsdlhunter.ingest.walk import File
from wsdlhunter.urls import IN_ZIP, location_key, text_key
from wsdlhunter.wsdl.document import Document, Unreadable
from wsdlhunter.wsdl.limits import limits_of
from wsdlhunter.wsdl.loading import NOT_FETCHED, ClosureBuilder, Find, Original
from wsdlhunter.wsdl.xml.sniff import sniff


class FileImport:
    def __init__(self, importer: Importer) -> None:
        self._importer, self._config = importer, importer.catalog.config
        self._builder = ClosureBuilder(limits_of(self._config))
        self._max_bytes = self._config.max_document_bytes
        self._files: dict[str, File] = {}
        self._wsdls: dict[str, tuple[bool, set[str]]] = {}
        # WSDLs that are no roots, as `Importer.absorb` takes them.
        self._parts: dict[int, int] = {}

    def survey(self, file: File) -> Event:
        """Note what a file imports. Which files are roots is known when all have been seen."""
        try:
            original = read_file(file.path, self._max_bytes)
            document = self._builder.parse(original)
        except Unreadable as error:
            expected = file.path == file.given or claims_to_be_wsdl(file.path.name)
            harmless = error.reason == "not-wsdl" and not expected
            return Tally("other_files") if harmless else failed(file.path, error)
        except OSError as error:
            return failed(file.path, error)
        if document.kind != "wsdl":
            return Tally("schemas")
        find = partial(self._find_wsdl, root_url=original.url)
        reached = self._builder.build(original, find, web=False).documents
        name = os.path.realpath(file.path)
        self._files[name] = file
        self._wsdls[name] = has_service(document), {_real_path(each) for each in reached[1:]}
        return Tally("wsdls")

    def record(self, zips: Sequence[File]) -> Iterator[Event]:
        roots = [self._files.pop(name) for name in roots_among(self._wsdls)]
        self._parts |= {location_key(f.path.as_uri()): _job(f) for f in self._files.values()}
        yield Stage("Importing", len(roots) + len(zips))
        for batch in slices(self._read(roots, zips)):
            yield from self._importer.record([each for each in batch if isinstance(each, Root)])
            yield from (each for each in batch if not isinstance(each, Root))
        self._importer.absorb(self._parts)

    def _read(self, roots: Iterable[File], zips: Iterable[File]) -> Iterator[Root | Event]:
        for read, files in ((self._read_file, roots), (self._read_zip, zips)):
            for file in files:
                try:
                    yield from read(file)
                except (Unreadable, OSError) as error:
                    yield failed(file.path, error)
                yield Advance()

    def _find_wsdl(self, location: str, root_url: str) -> Original | str:
        """Schemas do not decide which WSDLs are roots, and are not worth parsing for that."""
        found = find_file(location, root_url, self._max_bytes)
        return NOT_FETCHED if isinstance(found, str) or sniff(found.read()) != "wsdl" else found

    def _read_file(self, file: File) -> Iterator[Root | Event]:
        root = read_file(file.path, self._max_bytes)
        find = partial(find_file, root_url=root.url, max_bytes=self._max_bytes)
        return self._root(root, find, file, str(file.path))

    def _read_zip(self, file: File) -> Iterator[Root | Event]:
        with file.path.open("rb") as stream:
            archive = Zip(stream, file.path.as_uri(), self._config)
        members = archive.members
        wsdls = {url for url, each in members.items() if each.kind == "wsdl"}

        def label(url: str) -> str:
            return f"{file.path}{IN_ZIP}{unquote(url.partition(IN_ZIP)[2])}"

        yield Tally("zips")
        yield Tally("wsdls", len(wsdls))
        yield Tally("schemas", len(members) - len(wsdls))
        yield from (failed(label(url), error) for url, error in archive.problems.items())
        self._parts |= {location_key(url): _job(file) for url in wsdls.difference(archive.roots)}
        for url in archive.roots:
            yield from self._root(archive.read(url), archive.find, file, label(url))

    def _root(self, root: Original, find: Find, file: File, label: str) -> Iterator[Root | Problem]:
        # The very bytes that were parsed are stored, since a file may change in the meantime.
        originals = {root.sha256: root}

        def find_and_keep(location: str) -> Original | str:
            if isinstance(found := find(location), Original):
                originals[found.sha256] = found
            return found

        closure = self._builder.build(root, find_and_keep, web=False)
        # An import may name any file, and only documents belong in the catalog.
        bodies = {each.sha256: originals[each.sha256].read() for each in closure.documents}
        # Not the file's own time, which copying and version control do not keep.
        reading = Reading(closure, datetime.now(UTC))
        try:
            self._importer.prepare(reading)
        except Unreadable as error:
            yield failed(label, error)
            return
        source = os.fsencode(file.given).decode(errors="replace")
        yield Root(reading, Sighting(_job(file), source, "file"), bodies)
        if lack := lack_of(reading, label):
            yield lack


def _job(file: File) -> int:
    return text_key(f"import {file.given}")


def _real_path(document: Document) -> str:
    return os.path.realpath(locate(document.url) or "")
