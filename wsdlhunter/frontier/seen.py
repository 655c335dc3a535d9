"""What this process has sent to the frontier, so that a menu's links are not sent again."""

from wsdlhunter.items import Link, Task, Zone

_GENERATION = 25_000


class SeenLinks:
    """Keeps what was used lately in two dicts, since an LRU cache is slow for every link."""

    def __init__(self) -> None:
        self._recent: dict[int, tuple[int, int]] = {}  # Depth and key.
        self._older: dict[int, tuple[int, int]] = {}
        self._near_start: dict[tuple[str, Zone | None], set[str]] = {}

    def has_link(self, url: str, task: Task, hops: int) -> bool:
        """Was it sent at this depth or nearer the start? If so the task remembers passing it."""
        sent = self._recent.get(name := hash((url, task.zone))) or self._recall(name)
        if sent is None or sent[0] > task.depth + hops:
            return False
        if sent[0] > hops:
            task.passed_over.append((sent[1], hops))
        return True

    def near_start(self, origin: str, task: Task) -> set[str]:
        """For the caller to fill with links, as a site writes them, that no page can bring nearer.

        They are forgotten with the links themselves.
        """
        return self._near_start.setdefault((origin, task.zone), set())

    def add_link(self, link: Link, task: Task) -> None:
        self._keep(hash((link.url, task.zone)), (task.depth + link.hops, link.key))

    def has(self, name: str, zone: Zone | None) -> bool:
        return (key := hash((name, zone))) in self._recent or self._recall(key) is not None

    def add(self, name: str, zone: Zone | None) -> None:
        self._keep(hash((name, zone)), (0, 0))

    def clear(self) -> None:
        self._recent, self._older, self._near_start = {}, {}, {}

    def _recall(self, name: int) -> tuple[int, int] | None:
        if sent := self._older.get(name):
            self._keep(name, sent)
        return sent

    def _keep(self, name: int, sent: tuple[int, int]) -> None:
        if len(self._recent) >= _GENERATION:
            self._recent, self._older, self._near_start = {}, self._recent, {}
        self._recent[name] = sent
