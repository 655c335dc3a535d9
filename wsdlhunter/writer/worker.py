"""One worker's side of a run: commit what was fetched, lease more, and record what is ready."""

import secrets
import time
from collections.abc import Callable
from functools import partial

from cachetools import TTLCache
from sqlalchemy import Connection

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.frontier import (
    captures,
    depths,
    gaps,
    leases,
    retention,
    runs,
    summaries,
    trials,
    visits,
)
from wsdlhunter.catalog.frontier.queue import Frontier, queue_counts
from wsdlhunter.catalog.recording import (
    absences,
    arrivals,
    changes,
    claims,
    endpoints,
    listings,
    moves,
    notices,
    outages,
    seed_rows,
    usages,
)
from wsdlhunter.catalog.recording.bundles import Bundles
from wsdlhunter.catalog.recording.notices import Notice
from wsdlhunter.catalog.search import authority
from wsdlhunter.catalog.statements import AnyRow, batches
from wsdlhunter.items import ServiceItem, Task
from wsdlhunter.jobs import Delivery, Job, Joined, Receipt, Summary
from wsdlhunter.urls import origin_of
from wsdlhunter.writer import findings, imports, losses, monitoring
from wsdlhunter.writer.feed import Feed
from wsdlhunter.writer.ordering import LearnedOrder

BEAT_SECONDS = 2.0


class Worker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._catalog = catalog = Catalog.open(job.config, create=job.rechecks is None)
        self._bundles = bundles = Bundles(job.config.files_folder)
        bundles.sweep(catalog)
        me = secrets.randbits(62)
        self._frontier, resumed = catalog.write(partial(self._join, worker_id=me))
        self._resolver = imports.ImportResolver(catalog, self._frontier, job, bundles)
        files = str(bundles.folder) if bundles.folder else None
        self.joined = Joined(self._frontier.run_id, resumed, catalog.name, files)
        self._lifts_hubs = job.whole_sites and catalog.read(visits.knows_hubs)
        self._has_company = resumed  # Another process has worked on this run, or does.
        self._alive = self._enrolled = {me}
        self._alone = self._over = self._finished_it = False
        self._beat_at = self._count_at = self._synced_at = 0.0
        self._blame: leases.Blame | None = None
        self._introduced: TTLCache[str, bool] = TTLCache(10_000, ttl=10)  # Servers, by origin.
        self._summary: Summary | None = None
        self._ready: list[AnyRow] = []
        self._feed = Feed(catalog, job)
        self._order = LearnedOrder(self._frontier)

    def exchange(self, delivery: Delivery) -> Receipt:
        """The quick half of a round. `resolve_imports` does the rest while the downloads go on."""
        catalog, receipt = self._catalog, Receipt()
        if self._lifts_hubs:
            catalog.read(partial(visits.lift_hubs, visits=delivery.visits))
        if delivery.visits or delivery.turns or delivery.links:
            receipt.leases_lost = not catalog.write(partial(self._commit, delivery=delivery))
        enrolled = catalog.read(partial(leases.enrolled, run_id=self._frontier.run_id))
        receipt.must_stop = enrolled.get(self._frontier.worker_id, False)
        if time.monotonic() > self._beat_at or enrolled.keys() != self._enrolled:
            self._enrolled = set(enrolled)
            self._has_company |= len(enrolled) > 1
            self._alive, self._over = catalog.write(self._take_stock)
            self._beat_at = time.monotonic() + BEAT_SECONDS
        self._ready = catalog.read(partial(self._resolver.ready, alive=self._alive))
        if not (self._must_record_first() or self._over or receipt.must_stop):
            receipt.tasks = self._claim(delivery)
        receipt.busy = bool(self._ready or delivery.visits or self._feed.ready)
        if not (receipt.busy or receipt.tasks or delivery.held):
            receipt.drained = self._over or (catalog.read(self._is_drained) and self._conclude())
        if (started := time.monotonic()) > self._count_at:
            receipt.queues = catalog.read(partial(queue_counts, run_id=self._frontier.run_id))
            self._count_at = started + max(1.0, 100 * (time.monotonic() - started))
        receipt.workers, receipt.services = len(self._alive), self._feed.take(receipt.drained)
        return receipt

    def resolve_imports(self, is_wanted: Callable[[], bool] = lambda: False) -> None:
        """What is left when `is_wanted` says so is found again by the next exchange."""
        ready, self._ready = self._ready, []
        self._feed.add(self._resolver.resolve(ready, is_wanted))

    def flush(self, delivery: Delivery) -> list[ServiceItem]:
        """Commit the last visits of a worker that is stopping."""
        services = self.exchange(delivery).services
        self.resolve_imports()
        return services + self._feed.take(is_last=True)

    def beat(self) -> None:
        """Renew the leases between exchanges. Another thread may call this during a long one."""
        self._catalog.write(lambda c: leases.renew(c, self._frontier, self._catalog.clock()))

    def summarise(self) -> Summary:
        self._summary = self._catalog.read(
            lambda c: summaries.summarise(c, self._frontier.run_id, self._job.whole_sites)
        )
        return self._summary

    def close(self, drained: bool, failure: str | None) -> Summary:
        """Leave the run, finishing it if it has `drained`."""
        # A drained run has just been summarised for its spider to judge.
        catalog, summary = self._catalog, (drained and self._summary) or self.summarise()

        def leave(connection: Connection) -> bool:
            leases.leave(connection, self._frontier, catalog.clock())
            if not drained:
                runs.pause(connection, summary, failure, catalog.clock())
            elif runs.finish(connection, summary, failure):
                self._wind_up(connection, summary, failure)
                return True
            return False

        self._finished_it = catalog.write(leave)
        if self._finished_it:
            summary.changes = catalog.read(partial(changes.tally, run_id=summary.run_id))
            keep_days = self._job.config.keep_days
            catalog.write(partial(retention.prune, run_id=summary.run_id, keep_days=keep_days))
        summary.outcome = catalog.read(partial(runs.outcome_of, run_id=summary.run_id))
        return summary

    def undelivered(self) -> dict[int, Notice]:
        """Of a run's workers, only the one that finished it delivers."""
        return self._catalog.read(notices.undelivered) if self._finished_it else {}

    def delivered(self, run_id: int) -> None:
        self._catalog.write(partial(notices.mark_delivered, run_id=run_id))

    def disconnect(self) -> None:
        """SQLite folds its log into the file, so that copying the file copies the catalog."""
        self._catalog.close()

    def _conclude(self) -> bool:
        """The steps that need an empty frontier. False if they have put more in it."""
        catalog, frontier, job = self._catalog, self._frontier, self._job
        if job.limits_depth and catalog.write(partial(depths.settle, frontier=frontier)):
            return False
        if catalog.write(lambda c: trials.hand_over(c, frontier, job.trial_pages)):
            return False
        if job.origin == "crawl" and catalog.write(
            lambda c: absences.revisit(c, frontier, job.key)
        ):
            return False
        follow = partial(moves.follow, job=job, run_id=frontier.run_id, bundles=self._bundles)
        for move in catalog.read(partial(moves.find, run_id=frontier.run_id)):
            self._feed.add(catalog.write(partial(follow, move=move)))
        catalog.write(partial(moves.note_aliases, run_id=frontier.run_id))
        self._feed.add(catalog.write(lambda c: endpoints.record(c, frontier.run_id, job.origin)))
        locations = catalog.read(partial(claims.locations_to_conclude, run_id=frontier.run_id))
        for batch in batches(locations):
            catalog.write(partial(claims.conclude, run_id=frontier.run_id, locations=batch))
        catalog.write(partial(claims.conclude_providers, run_id=frontier.run_id))
        self._feed.add(catalog.write(lambda c: listings.link_rest(c, frontier.run_id, job.origin)))
        return True

    def _wind_up(self, connection: Connection, summary: Summary, failure: str | None) -> None:
        run_id = self._frontier.run_id
        retention.drop_working_notes(connection, run_id)
        if self._job.origin != "archive":  # There, 404 only means that nothing was captured.
            absences.count_misses(connection, run_id, has_failed=bool(failure))
        arrivals.record(connection, self._job, run_id)
        summary.loss = None if failure else losses.describe(connection, self._job, summary)
        if summary.loss:
            runs.note_loss(connection, run_id, summary.loss)
        usages.link(connection, run_id, self._job.seeds if self._job.usages else ())
        seed_rows.store(connection, run_id, self._job.seeds)
        if self._job.ranks_pages:
            for source in {seed.source for seed in self._job.seeds}:
                authority.update(connection, source)
        news = [] if self._job.origin == "archive" else outages.record(connection, run_id)
        if self._job.config.webhook:
            notices.compose(connection, run_id, news)

    def _join(self, connection: Connection, worker_id: int) -> tuple[Frontier, bool]:
        job = self._job
        frontier, resumed = runs.join(connection, job, worker_id, self._catalog.clock())
        if job.rechecks is not None and not resumed:
            monitoring.plant(connection, frontier, job.rechecks)
        if job.usages:
            usages.store(connection, job.usages)
            gaps.note_files(connection, frontier.run_id, job.usages.gaps)
        return frontier, resumed

    def _commit(self, connection: Connection, delivery: Delivery) -> bool:
        job, frontier = self._job, self._frontier
        store = partial(findings.record, connection, frontier.run_id, config=job.config)
        clock = self._catalog.clock()
        linked = self._order.classify(connection, delivery.visits)
        committed = visits.commit(connection, frontier, delivery, job, clock, store)
        self._order.learn(connection, committed, linked)
        if delivery.gives_back:
            leases.release(connection, frontier, frontier.worker_id, clock, delivery.held)
        return len(committed) == len(delivery.visits)

    def _take_stock(self, connection: Connection) -> tuple[set[int], bool]:
        catalog, alive = self._catalog, self._alive
        leases.beat(connection, self._frontier, catalog.clock())
        # After an outage every heartbeat is old; the others need time to renew theirs.
        back_for = time.monotonic() - catalog.reconnected_at
        if not catalog.reconnected_at or back_for > leases.LEASE_SECONDS:
            alive = leases.reap(connection, self._frontier, catalog.clock())
        self._blame = leases.blame(connection, self._frontier.run_id)
        return alive, runs.is_over(connection, self._frontier.run_id)

    def _must_record_first(self) -> bool:
        is_behind = len(self._ready) >= imports.BATCH
        # A dead worker's root is read alone, or it would share the blame of a download that kills.
        return is_behind or any(row.worker != self._frontier.worker_id for row in self._ready)

    def _claim(self, delivery: Delivery) -> list[Task]:
        catalog, frontier = self._catalog, self._frontier
        if (self._alone and delivery.held) or not delivery.room:
            return []

        def claim(connection: Connection) -> tuple[list[Task], bool]:
            clock = catalog.clock()
            if catalog.reconnected_at > self._synced_at:
                # A lease may have been committed just as the connection broke, and never arrived.
                leases.release(connection, frontier, frontier.worker_id, clock, delivery.held)
            alone_after = self._blame.alone_after if self._blame else None
            workers = len(self._alive)
            choose = partial(self._order.choose, connection, now=clock)
            tasks, alone = frontier.claim(connection, delivery, workers, clock, alone_after, choose)
            self._order.line_up(tasks)
            if self._has_company:
                self._introduce(connection, tasks)
            if self._job.conditional:
                captures.attach(connection, tasks)
            if self._job.discovers and self._has_company:
                endpoints.attach(connection, frontier.run_id, tasks)
                gaps.mark_written(connection, frontier.run_id, tasks)
            return tasks, alone

        tasks, self._alone = catalog.write(claim)
        self._synced_at = time.monotonic()
        return tasks

    def _introduce(self, connection: Connection, tasks: list[Task]) -> None:
        """A server that is down when this process first asks may have answered another."""
        for task in tasks:
            if (server := origin_of(task.url)) not in self._introduced:
                self._introduced[server] = True
                task.known_good = self._frontier.known_good(connection, task)

    def _is_drained(self, connection: Connection) -> bool:
        frontier = self._frontier
        return not (
            frontier.has_work(connection) or listings.any_pending(connection, frontier.run_id)
        )
