"""The tasks that this worker has leased, queued by host until each host is due."""

import asyncio
import heapq
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from wsdlhunter.frontier.pace import Pace, Timing
from wsdlhunter.items import HostTurn, Task


@dataclass(slots=True)
class _Host:
    queue: list[tuple[int, int, int, Task]] = field(default_factory=list)
    active: int = 0
    due: float = 0.0
    open: bool = False
    timer: asyncio.TimerHandle | None = None


class HostQueues:
    def __init__(self, pace: Pace, per_host: int, wake: Callable[[], None]) -> None:
        self._pace, self._per_host, self._wake = pace, per_host, wake
        self._hosts: dict[str, _Host] = {}
        self._ready: dict[str, _Host] = {}  # In order, so that hosts take turns.
        self._returned: set[str] = set()
        self.workers = 1

    def __bool__(self) -> bool:
        """Can a task start now?"""
        return bool(self._ready)

    def put(self, task: Task) -> None:
        host = self._hosts.setdefault(task.host, _Host())
        host.due = max(host.due, time.monotonic() + task.wait) if task.wait else host.due
        host.open = host.open or task.shared
        task.wait = 0.0
        heapq.heappush(host.queue, (*(task.turn or (-task.priority, task.id)), task.id, task))
        self._offer(task.host, host)

    def take(self) -> Task | None:
        if not self._ready:
            return None
        name = next(iter(self._ready))
        host = self._ready.pop(name)
        host.active += 1
        task = heapq.heappop(host.queue)[-1]
        self._offer(name, host)
        return task

    def release(self, task: Task, timing: Timing, done: bool = True) -> None:
        """A request has ended. Unless the task is `done`, it goes back in the queue."""
        host = self._hosts[task.host]
        host.active -= 1
        host.open = self._pace.is_open(task, timing)
        self._ready.pop(task.host, None)
        self.note(task, timing)
        if done:
            self._returned.add(task.host)
            self._offer(task.host, host)
        else:
            self.put(task)

    def note(self, task: Task, timing: Timing) -> None:
        """Leave the host alone for as long as a request that has just ended asks."""
        host = self._hosts.setdefault(task.host, _Host())
        if timing.sent_at is not None:
            host.due = max(host.due, timing.sent_at + self._pace.gap(task, timing))
        if timing.retry_after:
            host.due = max(host.due, time.monotonic() + timing.retry_after)
        if self._ready.pop(task.host, None):
            self._offer(task.host, host)

    async def wait_for(self, task: Task, timing: Timing) -> None:
        """Take the host's next turn for a request that is in no queue."""
        self.note(task, timing)  # Its robots.txt may just have been fetched.
        while (host := self._hosts.get(task.host)) and host.due > time.monotonic():
            await asyncio.sleep(host.due - time.monotonic())
        if not task.shared:
            self.note(task, replace(timing, sent_at=time.monotonic()))

    def withdraw(self, name: str) -> list[Task]:
        """Empty a host's queue. The frontier will lease one task of it when it is due again."""
        host = self._hosts[name]
        tasks, host.queue, host.open = [entry[-1] for entry in host.queue], [], False
        self._ready.pop(name, None)
        self._returned.add(name)
        return tasks

    def turns(self) -> dict[str, HostTurn]:
        """Hand back the hosts whose tasks have ended since the last call."""
        now = time.monotonic()
        hosts = {name: self._hosts[name] for name in self._returned}
        self._returned.clear()
        self._hosts = {
            name: host
            for name, host in self._hosts.items()
            if host.queue or host.active or host.due > now
        }
        return {name: HostTurn(max(0.0, h.due - now), h.open) for name, h in hosts.items()}

    def _offer(self, name: str, host: _Host) -> None:
        # Workers split a host's slots between them, so that its limit holds for the run.
        slots = max(1, self._per_host // self.workers) if host.open else 1
        if not host.queue or host.active >= slots:
            return
        if (wait := host.due - time.monotonic()) <= 0:
            self._ready.setdefault(name, host)
        elif host.timer is None:
            self._ready.pop(name, None)
            host.timer = asyncio.get_running_loop().call_later(wait, self._ring, name, host)

    def _ring(self, name: str, host: _Host) -> None:
        host.timer = None
        self._offer(name, host)
        self._wake()
