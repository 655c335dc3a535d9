"""Back-pressure in bytes: large bodies take turns, from their download to their commit."""

import asyncio
from collections.abc import Awaitable, Iterable

from wsdlhunter.config import MIB

MAX_BYTES = 24 * MIB
_SMALL = MIB // 4  # The limit on URLs in flight is enough for these.


class ByteBudget:
    """One task at a time may go over the limit, so that some download can always end."""

    def __init__(self, limit: int = MAX_BYTES) -> None:
        self._limit = limit
        self._sizes: dict[int, int] = {}  # By task.
        self._over: int | None = None
        self._waiting: dict[int, tuple[int, asyncio.Future[None]]] = {}  # In order of arrival.

    @property
    def is_spent(self) -> bool:
        return self._over is not None

    def reserve(self, task_id: int, size: int) -> Awaitable[None] | None:
        """Make room for a task's body to reach `size`. What is returned must be awaited first."""
        if size <= _SMALL or self._grant(task_id, size):
            return None
        granted = asyncio.get_running_loop().create_future()
        self._waiting[task_id] = size, granted
        return granted

    def release(self, task_ids: Iterable[int]) -> None:
        if not self._sizes:
            return
        for task_id in task_ids:
            self._sizes.pop(task_id, None)
            if task_id == self._over:
                self._over = None
        if sum(self._sizes.values()) <= self._limit:
            self._over = None
        for task_id, (size, granted) in list(self._waiting.items()):
            if granted.cancelled():
                del self._waiting[task_id]
            elif self._grant(task_id, size):
                del self._waiting[task_id]
                granted.set_result(None)

    def _grant(self, task_id: int, size: int) -> bool:
        if size <= (had := self._sizes.get(task_id, 0)):
            return True
        if sum(self._sizes.values()) - had + size > self._limit:
            if self._over not in (None, task_id):
                return False
            self._over = task_id
        self._sizes[task_id] = size
        return True
