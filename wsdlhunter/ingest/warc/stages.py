"""Import WARC files: scan them all, survey the WSDLs' imports, then record the roots."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.recording import archived
from wsdlhunter.catalog.recording.readings import Reading
from wsdlhunter.catalog.statements import AnyRow, batches
from wsdlhunter.config import MIB, Config
from wsdlhunter.ingest.events import Advance, Event, Problem, Stage, Tally, failed
from wsdlhunter.ingest.processes import cores, spread
from wsdlhunter.ingest.recording import Imported, Importer, lack_of, slices
from wsdlhunter.ingest.warc import histories, survey
from wsdlhunter.ingest.warc.histories import Verdict
from wsdlhunter.ingest.warc.reader import ArchiveReader
from wsdlhunter.ingest.warc.scan import Batch, scan
from wsdlhunter.urls import text_key
from wsdlhunter.wsdl.document import Unreadable
from wsdlhunter.wsdl.limits import limits_of

# Below these, starting a process costs more than it saves.
_BYTES_PER_PROCESS = 4 * MIB
_ROOTS_PER_PROCESS = 200
_ROOTS_PER_TASK = 100
_ROUND = 50_000  # Entries whose locations are held in memory at once.


def import_warcs(catalog: Catalog, paths: Sequence[Path], fresh: bool) -> Iterator[Event]:
    yield from _scan(catalog, paths, fresh)
    catalog.write(archived.take_in)
    yield from _work_off(catalog, archived.TO_SURVEY, "Resolving imports", _survey)
    catalog.write(survey.plan_replays)
    yield from _work_off(catalog, archived.TO_RECORD, "Recording services", _record)


def _scan(catalog: Catalog, paths: Sequence[Path], fresh: bool) -> Iterator[Event]:
    keys, sizes = {}, {}
    for path in paths:
        try:
            status = path.stat()
        except OSError as error:
            yield failed(path, error)
            continue
        keys[path] = text_key(f"{path} {status.st_size} {status.st_mtime_ns}")
        if fresh or not catalog.read(partial(archived.is_finished, file_key=keys[path])):
            sizes[path] = status.st_size
        else:
            yield Tally("warcs_skipped")
    yield Stage("Reading archives (MiB)", sum(size // MIB for size in sizes.values()))
    work = partial(scan, config=catalog.config)
    processes = min(cores(), sum(sizes.values()) // _BYTES_PER_PROCESS)
    for result in spread(work, list(sizes), processes):
        if not isinstance(result, Batch):
            yield result
            continue
        finishes = keys[result.finishes] if result.finishes else None
        catalog.write(partial(archived.add, entries=result.entries, finishes=finishes))
        yield Tally("wsdls", sum(each.kind == "wsdl" for each in result.entries))
        yield Tally("schemas", sum(each.kind == "xsd" for each in result.entries))


def _work_off(
    catalog: Catalog, stage: int, name: str, work: Callable[[Config, list[int]], Iterator[Event]]
) -> Iterator[Event]:
    """All captures of one location go to one process, which has its own way to the catalog."""
    while locations := catalog.read(partial(archived.locations_at, stage=stage, most=_ROUND)):
        yield Stage(name, len(locations))
        tasks = list(batches(locations, _ROOTS_PER_TASK))
        processes = min(cores(), len(locations) // _ROOTS_PER_PROCESS)
        yield from spread(partial(work, catalog.config), tasks, processes)


def _captures(catalog: Catalog, locations: list[int], stage: int) -> Iterator[AnyRow]:
    for location in locations:
        yield from catalog.read(partial(histories.captures_at, location=location, stage=stage))


def _survey(config: Config, locations: list[int]) -> Iterator[Event]:
    reader = ArchiveReader(limits_of(config))
    with Catalog.open(config) as catalog:
        importer = Importer(catalog)
        results = (
            catalog.read(partial(survey.survey, reader=reader, row=row))
            for row in _captures(catalog, locations, archived.TO_SURVEY)
        )
        for batch in slices(results):
            catalog.write(partial(survey.commit, results=batch, importer=importer))
    yield Advance(len(locations))


def _record(config: Config, locations: list[int]) -> Iterator[Event]:
    services: dict[int, Imported] = {}
    problems: dict[str, Problem | None] = {}  # By URL; only that of its newest capture is told.
    with Catalog.open(config) as catalog:
        importer = Importer(catalog)
        for batch in slices(_verdicts(importer, locations, problems)):
            commit = partial(histories.commit, verdicts=batch, importer=importer)
            for each in catalog.write(commit):
                earlier = services.get(each.id, each).status
                services[each.id] = (
                    each if earlier == "unchanged" else replace(each, status=earlier)
                )
    yield from services.values()
    yield from filter(None, problems.values())
    yield Advance(len(locations))


def _verdicts(
    importer: Importer, locations: list[int], problems: dict[str, Problem | None]
) -> Iterator[Verdict]:
    catalog, last = importer.catalog, None
    reader = ArchiveReader(limits_of(catalog.config))
    for row in _captures(catalog, locations, archived.TO_RECORD):
        reading = None
        try:
            if catalog.read(partial(histories.stands_alone, row=row)):
                assembled = catalog.read(partial(reader.assemble, row=row)).reading
                importer.prepare(last := _reusing(last, assembled))
                reading, problems[row.url] = last, lack_of(last, row.url)
        except Unreadable as error:
            problems[row.url] = Problem("warning", row.url, f"passed over: {error}")
        yield Verdict(row, reading)


def _reusing(last: Reading | None, reading: Reading) -> Reading:
    """Most captures repeat the one before, whose description need not be worked out again."""
    if last is None or (last.digest, last.headers) != (reading.digest, reading.headers):
        return reading
    same = copy(last)
    same.captured_at = reading.captured_at
    return same
