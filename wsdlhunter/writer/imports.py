"""Turn a run's finished downloads into services, once nothing that they need is pending."""

import logging
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import chain

from sqlalchemy import Connection, bindparam, or_, select, update
from sqlalchemy.exc import SQLAlchemyError

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.frontier import leases
from wsdlhunter.catalog.frontier.queue import Frontier
from wsdlhunter.catalog.frontier.results import redirects_to
from wsdlhunter.catalog.recording import listings, moves, roots, versions
from wsdlhunter.catalog.recording.bundles import Bundles
from wsdlhunter.catalog.recording.readings import STORED_LIMITS, Reading, Unchanged, preparations
from wsdlhunter.catalog.schema import url
from wsdlhunter.catalog.statements import AMONG, AnyRow, Values, fetch, fetch_among, update_by_id
from wsdlhunter.jobs import Job
from wsdlhunter.text import storable
from wsdlhunter.urls import location_key
from wsdlhunter.writer.assembly import Assembler, Assembly
from wsdlhunter.writer.findings import sources_of
from wsdlhunter.wsdl.document import Unreadable
from wsdlhunter.wsdl.limits import limits_of
from wsdlhunter.wsdl.loading import ClosureBuilder

logger = logging.getLogger(__name__)

BATCH = 200
# Parsed closures are held until their commit, and the downloads' next commit waits for that.
_SLICE_ROOTS, _SLICE_BYTES = 50, 512 * 1024

_awaited = url.alias("awaited")
_READY = (
    select(*url.c["id", "worker", "lost"])
    .where(url.c.run_id == bindparam("run"), url.c.unsettled.is_not(None))
    .where(
        or_(url.c.worker == bindparam("me"), url.c.worker.not_in(AMONG)),
        ~select(_awaited.c.id)
        .where(_awaited.c.run_id == url.c.run_id, _awaited.c.key == url.c.awaits)
        .where(_awaited.c.state.concat("").in_(("waiting", "processing")))
        .exists(),
    )
    .order_by(url.c.due_at, url.c.id)
    .limit(BATCH)
)
_UNRESOLVED = (
    select(url).where(url.c.id.in_(AMONG), url.c.unsettled.is_not(None)).order_by(url.c.id)
)
_STILL_UNRESOLVED = (
    select(url.c.id)
    .where(url.c.id.in_(AMONG), url.c.unsettled.is_not(None))
    .with_for_update(skip_locked=True)
)


class ImportResolver:
    def __init__(self, catalog: Catalog, frontier: Frontier, job: Job, bundles: Bundles) -> None:
        self._catalog, self._frontier, self._job, self._bundles = catalog, frontier, job, bundles
        self._assembler = Assembler(frontier.run_id, limits_of(job.config), bundles)
        self._restorer = ClosureBuilder(STORED_LIMITS)

    def ready(self, connection: Connection, alive: Collection[int]) -> list[AnyRow]:
        """Roots that this worker fetched, or a dead one did, and that wait for nothing."""
        mine = {"run": self._frontier.run_id, "me": self._frontier.worker_id}
        return list(fetch(connection, _READY, **mine, among=list(alive)))

    def resolve(self, rows: Sequence[AnyRow], is_wanted: Callable[[], bool]) -> list[int]:
        """Return the services that were seen. It stops after a slice if the worker `is_wanted`."""
        seen: list[int] = []
        for row in rows:
            if row.worker != self._frontier.worker_id:
                seen += self._adopt(row)
        pending = [row.id for row in rows if row.worker == self._frontier.worker_id]
        while pending:
            ids, rest = sorted(pending[:_SLICE_ROOTS]), pending[_SLICE_ROOTS:]
            assemblies = self._catalog.read(partial(self._assemble, ids=ids))
            seen += self._catalog.write(partial(self._record, assemblies=assemblies))
            last = assemblies[-1].row.id if assemblies else ids[-1]
            pending = [] if is_wanted() else [each for each in ids if each > last] + rest
        if self._catalog.read(partial(listings.any_ready, run_id=self._frontier.run_id)):
            seen += self._catalog.write(
                partial(listings.link, frontier=self._frontier, origin=self._job.origin)
            )
        return seen

    def _adopt(self, row: AnyRow) -> list[int]:
        """A dead worker's root may be what killed it, so it is counted and then read alone."""
        values: Values = {"worker": self._frontier.worker_id, "lost": url.c.lost + 1}
        blame = self._catalog.read(partial(leases.blame, run_id=self._frontier.run_id))
        if row.lost + 1 >= (blame or leases.Blame()).fatal_after:
            values |= {**leases.KILLER, "lost": 0}
        take = update(url).where(url.c.id == row.id, url.c.worker == row.worker).values(values)
        taken = self._catalog.write(lambda connection: connection.execute(take).rowcount)
        if not taken or "state" in values:
            return []
        assemblies = self._catalog.read(partial(self._assemble, ids=[row.id]))
        return self._catalog.write(partial(self._record, assemblies=assemblies))

    def _assemble(self, connection: Connection, ids: Sequence[int]) -> list[Assembly]:
        """Do the slow work outside the write lock, for as many of the roots as fit a slice."""
        run_id, rows = self._frontier.run_id, fetch(connection, _UNRESOLVED, among=ids)
        known = roots.known(connection, (row.url for row in rows))
        aliases = redirects_to(connection, run_id, [row.key for row in rows])
        assemblies, changed, size = [], [], 0
        for row in rows:
            old = known.get(location_key(row.url))
            assemblies.append(assembly := self._assembler.assemble(connection, row, old))
            if isinstance(reading := assembly.reading, Reading):
                reading.published_at = moves.stands_in_for(
                    connection, run_id, row, aliases[row.key]
                )
                if not (old and old.fingerprint == reading.fingerprint):
                    changed.append(assembly)
            if (size := size + assembly.size) > _SLICE_BYTES:
                break
        # A step is done for all before the next, which keeps its code in the processor's cache.
        for step in preparations(self._bundles.folder is not None):
            _prepare(changed, step)
        if known or any(aliases.values()):  # Else no root here has a version to compare with.
            _prepare(changed, lambda each: versions.prepare(connection, each, self._restorer))
        return assemblies

    def _record(self, connection: Connection, assemblies: Sequence[Assembly]) -> list[int]:
        frontier = self._frontier
        ids = {
            row.id
            for row in fetch_among(connection, _STILL_UNRESOLVED, (a.row.id for a in assemblies))
        }
        assemblies = [each for each in assemblies if each.row.id in ids]
        seen = self._record_roots(connection, [(a.row, a.reading) for a in assemblies if a.reading])
        waiting = [each for each in assemblies if each.reading is None]
        # One that waits for another root is ready again at once, so it goes behind the others.
        later = {"due_at": self._catalog.clock(), "lost": 0}
        update_by_id(
            connection, url, [{"row_id": a.row.id, "awaits": a.awaits, **later} for a in waiting]
        )
        unreadable = {id_: why for each in assemblies for id_, why in each.unreadable.items()}
        update_by_id(connection, url, [_failure(*each) for each in sorted(unreadable.items())])
        # In the same commit, so that each service is indexed once, with its listing.
        seen += listings.link(connection, frontier, self._job.origin)
        leads = (lead for each in waiting for lead in each.leads)
        frontier.wake(connection, frontier.add(connection, leads))
        return seen

    def _record_roots(
        self, connection: Connection, found: list[tuple[AnyRow, Reading | Unchanged]]
    ) -> list[int]:
        job, run_id = self._job, self._frontier.run_id
        sources = sources_of(connection, run_id, {row.seed for row, _ in found})
        aliases = redirects_to(connection, run_id, [row.key for row, _ in found])
        listed = listings.services_awaiting(
            connection, run_id, [*aliases, *chain(*aliases.values())]
        )
        seen, recorded_rows = [], []
        for row, reading in found:
            sighting = roots.Sighting(
                job.key, sources[row.seed], job.origin, row.zone, row.via, run_id
            )
            others = list(aliases[row.key].values())
            if isinstance(reading, Unchanged):
                recorded, is_whole = roots.confirm(connection, reading, sighting, others), True
            else:
                ids = [id_ for key in (row.key, *aliases[row.key]) for id_ in listed.get(key, ())]
                recorded = roots.record(connection, reading, sighting, self._bundles, others, ids)
                is_whole = reading.closure.complete
            if recorded:  # Else it stays ready, and is assembled again.
                seen += recorded.service_ids
                recorded_rows.append(
                    {"row_id": row.id, "root_id": recorded.root_id, "unsettled": None}
                    | {"awaits": None, "reason": "wsdl" if is_whole else "incomplete", "lost": 0}
                )
        update_by_id(connection, url, recorded_rows)
        return seen


def _prepare(assemblies: Sequence[Assembly], step: Callable[[Reading], object]) -> None:
    for assembly in assemblies:
        try:
            if isinstance(assembly.reading, Reading):
                step(assembly.reading)
        except SQLAlchemyError:  # No fault of the document; the catalog tries again.
            raise
        except Exception as error:  # One odd document must not end a crawl.
            row, assembly.reading = assembly.row, None
            logger.exception("A fault in wsdlhunter stopped it from reading %s", row.url)
            assembly.unreadable[row.id] = Unreadable("internal-error", repr(error))


def _failure(url_id: int, error: Unreadable) -> Values:
    cause = {"reason": error.reason, "detail": storable(str(error))}
    return {"row_id": url_id, "state": "error", "unsettled": None, **cause}
