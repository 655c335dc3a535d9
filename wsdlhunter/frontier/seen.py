"""What this process has sent to the frontier, so that a menu's links are not sent again."""

from cachetools import LRUCache

from wsdlhunter.items import Link, Task, Zone


class SeenLinks:
    def __init__(self) -> None:
        self._sent: LRUCache[int, tuple[int, int]] = LRUCache(50_000)  # Depth and key.

    def has_link(self, url: str, task: Task, hops: int) -> bool:
        """Was it sent at this depth or nearer the start? If so the task remembers passing it."""
        sent = self._sent.get(hash((url, task.zone)))
        if sent is None or sent[0] > task.depth + hops:
            return False
        if sent[0] > hops:
            task.passed_over.append((sent[1], hops))
        return True

    def add_link(self, link: Link, task: Task) -> None:
        self._sent[hash((link.url, task.zone))] = task.depth + link.hops, link.key

    def has(self, name: str, zone: Zone | None) -> bool:
        return self._sent.get(hash((name, zone))) is not None

    def add(self, name: str, zone: Zone | None) -> None:
        self._sent[hash((name, zone))] = 0, 0

    def clear(self) -> None:
        self._sent.clear()
