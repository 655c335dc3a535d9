"""This process's part in a run: the tasks that it holds, and the traffic with the catalog."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from scrapy.crawler import Crawler

from wsdlhunter.errors import UserError
from wsdlhunter.extensions.webhook import Webhook, failure_notice
from wsdlhunter.frontier import engine
from wsdlhunter.frontier.budget import ByteBudget
from wsdlhunter.frontier.hosts import HostQueues
from wsdlhunter.frontier.pace import Pace, Timing
from wsdlhunter.frontier.seen import SeenLinks
from wsdlhunter.frontier.writer_process import WriterProcess
from wsdlhunter.items import Link, Seed, ServiceItem, Task, Visit, Zone
from wsdlhunter.jobs import Delivery, Job, Joined, Receipt, Summary
from wsdlhunter.spidermiddlewares.visit import key_of
from wsdlhunter.urls import host_of, origin_of

logger = logging.getLogger(__name__)

# A signal, sent about once a second with `queues` (the run's URLs by state) and `workers`.
PROGRESS = object()

MAX_UNCOMMITTED = 200  # What a killed worker's successor may have to fetch again.
MAX_HELD = 1024
_MOST_UNEMITTED = 200  # Services on their way through the pipelines.
_BATCH = 64
_BATCH_SECONDS = 0.05
_IDLE_SECONDS = 0.15
_LONG_WAIT = 1.5
_BEAT_SECONDS = 3.0


class Run:
    def __init__(self, crawler: Crawler, job: Job, pace: Pace, writer: WriterProcess) -> None:
        self.job, self.pace = job, pace
        self._webhook = Webhook(job.config) if job.config.webhook else None
        self.seen, self.budget = SeenLinks(), ByteBudget()
        self.joined: Joined | None = None
        self.summary: Summary | None = None
        self.failure: str | None = None
        self.drained = self.must_stop = False
        self.stranded: Callable[[], None] = lambda: None
        self.started: dict[int, Task] = {}
        self.timings: dict[int, Timing] = {}
        self._crawler, self._writer = crawler, writer
        per_host = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self.hosts = HostQueues(pace, per_host, self._wake_engine)
        self._held: dict[int, str] = {}
        self._visits: deque[Visit] = deque()
        self._links: list[tuple[Link, int, Zone | None]] = []
        self._committing = self._unemitted = 0
        self._pause = _BATCH_SECONDS
        self._stopping = self._gives_back = False
        self._urgent = asyncio.Event()
        self._pump: asyncio.Task[None] | None = None
        self._beating: asyncio.Task[None] | None = None
        self._emitting: asyncio.Task[None] | None = None

    def add_seeds(self, seeds: list[Seed]) -> None:
        """Call before `open`."""
        self.job.seeds += seeds
        if self.job.queue is None:
            self.pace.start_hosts.update(
                host_of(seed.link.url).removeprefix("www.") for seed in seeds
            )

    def add(self, link: Link) -> None:
        """Queue a link that came of no page. Its address may be crawled text, so it is guarded."""
        link.key = key_of(link)
        seeds = enumerate(self.job.seeds)
        own = next(
            (n for n, each in seeds if origin_of(each.link.url) == origin_of(link.url)), None
        )
        self._links.append((link, own or 0, "public" if own is None else self.job.seeds[own].zone))
        self._urgent.set()
        if self.drained and not self._stopping:
            self.drained = False
            self._pump = asyncio.create_task(self._exchange_until_drained())

    async def open(self) -> None:
        self.joined = await self._writer.call("open", self.job)
        self._pump = asyncio.create_task(self._exchange_until_drained())
        self._beating = asyncio.create_task(self._keep_beating())

    def take(self) -> Task | None:
        if len(self.started) + len(self._visits) + self._committing >= MAX_UNCOMMITTED:
            return None
        if task := self.hosts.take():
            self.started[task.id] = task
            self.timings[task.id] = Timing()
        return task

    def put_back(self, task: Task) -> None:
        """The task needs another request, which must wait for its host's next turn."""
        del self.started[task.id]
        self._release(task, done=False)
        self.budget.release([task.id])

    def deliver(self, visit: Visit) -> None:
        if self.started.pop(visit.task.id, None) is None:
            return
        self._release(visit.task, done=True)
        del self._held[visit.task.id]
        visit.task.known = None  # The writer has it.
        self._visits.append(visit)
        if self.failure:  # Nothing more is committed, and the other downloads must end.
            self.budget.release([visit.task.id])
            self._visits.clear()
        # With half of the tasks done, more should be on their way before the rest are.
        elif (
            len(self._visits) >= min(_BATCH, len(self._held))
            or self._starving()
            or self.budget.is_spent
        ):
            self._urgent.set()

    def fail(self, error: Exception) -> None:
        """Stop, and leave the run to be resumed."""
        if self.failure is None:
            if not isinstance(error, UserError):
                logger.error("A fault in wsdlhunter stopped the run.", exc_info=error)
            cause = str(error) if isinstance(error, UserError) else "wsdlhunter met a fault."
            self.failure = f"{cause} The same command then resumes the run; nothing is lost."
        self.budget.release(visit.task.id for visit in self._visits)
        self._wake_engine()

    async def flush(self) -> None:
        """Commit the last visits, while the pipelines are still open for the services."""
        self._stopping = True
        self._urgent.set()
        if self._pump:
            await self._pump
        if self.joined and not (self.failure or self.drained):
            try:
                self._emit(await self._writer.call("flush", self._delivery(room=0)))
            except Exception as error:
                self.fail(error)
        if self._emitting:
            await self._emitting

    async def close(self, judge: Callable[[Summary], str | None]) -> None:
        told = False
        if self._beating:
            self._beating.cancel()
        try:
            if self.joined:
                finished = self.drained and not self.failure
                verdict = judge(await self._writer.call("summarise")) if finished else None
                self.summary = await self._writer.call("close", finished, self.failure or verdict)
                self.failure = self.failure or verdict
                told = await self._deliver_notices()
                await self._writer.call("disconnect")
        except Exception as error:
            self.fail(error)
        finally:
            self._writer.close()
        if self._webhook and self.failure and not told:
            await self._webhook.post(failure_notice(self.job, self.joined, self.failure))

    def _release(self, task: Task, done: bool) -> None:
        timing = self.timings.pop(task.id)
        self.hosts.release(task, timing, done)
        if timing.retry_after >= _LONG_WAIT:
            # Held tasks take up room that other hosts need, and are blamed if this worker dies.
            for each in self.hosts.withdraw(task.host):
                del self._held[each.id]
            self._gives_back = True

    async def _deliver_notices(self) -> bool:
        """Post this run's notice, after any that failed before. False if there is none."""
        if self._webhook is None:
            return False
        notices = await self._writer.call("undelivered")
        for run_id, notice in notices.items():
            if not await self._webhook.post(notice):
                logger.warning("The notice is kept, and sent again after the next run.")
                break
            await self._writer.call("delivered", run_id)
        return bool(notices)

    async def _exchange_until_drained(self) -> None:
        try:
            while not (self._stopping or self.drained or self.failure):
                self._urgent.clear()
                self.stranded()
                receipt = await self._exchange()
                if self._emitting and self._unemitted > _MOST_UNEMITTED:
                    await self._emitting  # A slow pipeline holds the crawl back.
                self._accept(receipt)
                if not (receipt.drained or (receipt.busy and self._starving())):
                    await self._rest(receipt.busy or bool(self.started or receipt.tasks))
        except Exception as error:
            self.fail(error)

    async def _keep_beating(self) -> None:
        """Exchanges renew the leases too, but there are none while a slow pipeline is awaited."""
        try:
            while True:
                await asyncio.sleep(_BEAT_SECONDS)
                if not (self._writer.calls_pending or self.failure):
                    await self._writer.call("beat")
        except Exception as error:
            self.fail(error)

    async def _exchange(self) -> Receipt:
        delivery = self._delivery(max(0, MAX_HELD - len(self._held)))
        self._committing = len(delivery.visits)
        try:
            receipt: Receipt = await self._writer.call("exchange", delivery)
        finally:
            self._committing = 0
            self.budget.release(visit.task.id for visit in delivery.visits)
        return receipt

    def _delivery(self, room: int) -> Delivery:
        visits = list(self._visits)
        self._visits.clear()
        links, self._links = self._links, []
        gives_back, self._gives_back = self._gives_back, False
        return Delivery(visits, self.hosts.turns(), dict(self._held), room, links, gives_back)

    def _accept(self, receipt: Receipt) -> None:
        if receipt.leases_lost:
            self.seen.clear()  # Links were noted as seen that never reached the frontier.
        self.hosts.workers, self.must_stop = receipt.workers, receipt.must_stop
        for task in receipt.tasks:
            # A lease that ran out may come back to the worker that is still on it.
            if task.id not in self._held and all(task.id != v.task.id for v in self._visits):
                self._held[task.id] = task.host
                self.hosts.put(task)
        self._emit(receipt.services)
        self.drained = receipt.drained and not self._links
        if receipt.queues:
            self._crawler.signals.send_catch_log(
                PROGRESS, queues=receipt.queues, workers=receipt.workers
            )
        self._wake_engine()

    async def _rest(self, busy: bool) -> None:
        # Slow down by degrees, since a retry or another worker's links may be just about due.
        self._pause = _BATCH_SECONDS if busy else min(_IDLE_SECONDS, self._pause * 1.1)
        with suppress(TimeoutError):
            async with asyncio.timeout(self._pause):
                await self._urgent.wait()

    def _starving(self) -> bool:
        return not (self.started or self.hosts)

    def _emit(self, services: list[ServiceItem]) -> None:
        async def emit(earlier: asyncio.Task[None] | None) -> None:
            if earlier:
                await earlier
            await engine.send_items(self._crawler, services)
            self._unemitted -= len(services)
            self._wake_engine()  # It may have found the run drained, and the pipelines busy.

        if services:
            self._unemitted += len(services)
            self._emitting = asyncio.create_task(emit(self._emitting))

    def _wake_engine(self) -> None:
        engine.wake(self._crawler)
