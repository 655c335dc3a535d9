"""Workers' heartbeats, and the return of what a dead worker held."""

import os
import socket
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, bindparam, delete, func, select, update

from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.frontier.queue import Frontier
from wsdlhunter.catalog.schema import host, run, url, worker
from wsdlhunter.catalog.statements import batches, fetch, upsert

LEASE_SECONDS = 15.0
KILLER = {
    "state": "error",
    "reason": "crash",
    "detail": "workers kept dying while they held it, even alone; retry=1 tries it again",
    "unsettled": None,
}

_ENROLLED = select(worker.c.id, worker.c.must_stop).where(worker.c.run_id == bindparam("run"))


@dataclass(frozen=True, slots=True)
class Blame:
    """At how many deaths a URL must be held before it is fetched alone, and is set aside."""

    alone_after: int = 3
    fatal_after: int = 5


def blame(connection: Connection, run_id: int) -> Blame | None:
    """None until a worker dies. If many die that no URL accounts for, it takes more proof."""
    if not (deaths := connection.scalar(select(run.c.deaths).where(run.c.id == run_id))):
        return None
    usual = Blame()
    if deaths <= usual.fatal_after:
        return usual
    killers = select(func.count()).where(
        url.c.run_id == run_id, url.c.state == "error", url.c.reason == KILLER["reason"]
    )
    unexplained = deaths - usual.fatal_after * (1 + connection.execute(killers).scalar_one())
    doubt = max(0, min(3, unexplained // 8))
    return Blame(usual.alone_after + doubt, usual.fatal_after + 2 * doubt)


def machine() -> str:
    """Names the space in which process ids mean something: containers can share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:
        return socket.gethostname()


def beat(connection: Connection, frontier: Frontier, clock: float) -> None:
    row = {"id": frontier.worker_id, "run_id": frontier.run_id, "beat": clock}
    upsert(connection, worker, [{**row, "machine": machine(), "pid": os.getpid()}], "id")
    _mark_active(connection, frontier.run_id)
    # The others may have taken this worker for dead, and paused the run as they left.
    paused = update(run).where(run.c.id == frontier.run_id, run.c.outcome != "running")
    connection.execute(paused.filter_by(finished_at=None).values(outcome="running", message=None))


def renew(connection: Connection, frontier: Frontier, clock: float) -> None:
    """A heartbeat that may arrive after the worker has left, and then must not enrol it again."""
    this = update(worker).where(worker.c.id == frontier.worker_id)
    if connection.execute(this.values(beat=clock)).rowcount:
        _mark_active(connection, frontier.run_id)


def enrolled(connection: Connection, run_id: int) -> dict[int, bool]:
    """Each worker, and whether it must stop. Cheap enough to ask in every round."""
    return {row.id: bool(row.must_stop) for row in fetch(connection, _ENROLLED, run=run_id)}


def ask_to_stop(connection: Connection, run_id: int) -> bool:
    """Have the run's workers commit what they hold, and end. False if it has none.

    A signal would not reach other machines, and on Windows it would end them without a commit.
    """
    ask = update(worker).where(worker.c.run_id == run_id).values(must_stop=True)
    return bool(connection.execute(ask).rowcount)


def living(connection: Connection, run_id: int, clock: float) -> set[int]:
    here = machine()
    return {
        row.id
        for row in connection.execute(select(worker).where(worker.c.run_id == run_id))
        if row.beat > clock - LEASE_SECONDS and (row.machine != here or _is_running(row.pid))
    }


def reap(connection: Connection, frontier: Frontier, clock: float) -> set[int]:
    """Return dead workers' URLs to the frontier, and give the ids of the living."""
    # Holders are read first: one that joins in between is then not among them.
    mine = url.c.run_id == frontier.run_id
    holders = set(connection.scalars(select(url.c.worker).where(mine, url.c.state == "processing")))
    holders.update(enrolled(connection, frontier.run_id))
    alive = living(connection, frontier.run_id, clock) | {frontier.worker_id}
    for dead in sorted(holders - alive):
        this = update(run).where(run.c.id == frontier.run_id)
        connection.execute(this.values(deaths=func.coalesce(run.c.deaths, 0) + 1))
        fatal = (blame(connection, frontier.run_id) or Blame()).fatal_after
        held = update(url).where(mine, url.c.state == "processing", url.c.worker == dead)
        connection.execute(held.values(lost=url.c.lost + 1))
        connection.execute(held.where(url.c.lost >= fatal).values(**KILLER, lost=0))
        release(connection, frontier, dead, clock)
        connection.execute(delete(worker).where(worker.c.id == dead))
    return alive


def release(
    connection: Connection,
    frontier: Frontier,
    holder: int,
    clock: float,
    keep: Collection[int] = (),
) -> None:
    """Hand back the URLs that `holder` has leased, but for those in `keep`, and their hosts."""
    held = (url.c.run_id == frontier.run_id, url.c.state == "processing", url.c.worker == holder)
    rows = connection.execute(select(url.c.id, url.c.host).where(*held)).all()
    for ids in batches(row.id for row in rows if row.id not in keep):
        connection.execute(update(url).where(*held, url.c.id.in_(ids)).values(state="waiting"))
    frontier.wake(connection, {row.host for row in rows if row.id not in keep})
    hosts = update(host).where(host.c.run_id == frontier.run_id, host.c.holder == holder)
    hosts = hosts.where(host.c.name.not_in({row.host for row in rows if row.id in keep}))
    # Its last request may have gone out a moment ago.
    connection.execute(hosts.where(host.c.due_at < clock + 1).values(due_at=clock + 1))
    connection.execute(hosts.values(holder=None))


def leave(connection: Connection, frontier: Frontier, clock: float) -> None:
    release(connection, frontier, frontier.worker_id, clock)
    connection.execute(delete(worker).where(worker.c.id == frontier.worker_id))
    _mark_active(connection, frontier.run_id)


def _mark_active(connection: Connection, run_id: int) -> None:
    """This locks the run's row, so workers come and go in turn, and the last knows that it is."""
    connection.execute(update(run).where(run.c.id == run_id).values(active_at=now()))


def _is_running(pid: int) -> bool:
    if pid == os.getpid():
        return True
    import psutil  # Slow to import, and most workers are alone.

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.Error:
        return True
