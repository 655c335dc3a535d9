"""The order of a site's pages: give each link a pattern, and lease the promising ones first.

The tallies are in the catalog, where every worker and a resumed run find them. What is
kept here is only a copy, so nothing is lost with the process or a transaction.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from cachetools import LRUCache
from sqlalchemy import Connection

from wsdlhunter.catalog.frontier import patterns
from wsdlhunter.catalog.frontier.queue import Frontier
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.extract.discovery.kinds import (
    INDEX_PRIORITY,
    PAGE_PRIORITY,
    SCRIPT_PRIORITY,
    UNLINKED,
)
from wsdlhunter.items import ENDPOINT, IMPORT, PAGE, Link, Task, Visit
from wsdlhunter.scope.patterns import OPENING_CREDIT, Chooser, Pattern, hint_of
from wsdlhunter.scope.safety import addresses_above
from wsdlhunter.scope.shapes import Shapes
from wsdlhunter.urls import host_of, url_key

# Of one host. Further links are told apart by their shape and words alone, and then by words.
_MANY_PATTERNS, _MOST_PATTERNS = 500, 800
_PATTERNS_IN_MEMORY = 20_000
# A host's model is fitted anew after one try for so many patterns, which bounds the cost of a try.
_PATTERNS_PER_TRY = 16
_DEEPEST = 6
# Leased pages were chosen without the latest news, so they are kept to a share of those read.
_LEAST_AHEAD, _TRIES_PER_PAGE_AHEAD = 32, 8

Linked = dict[patterns.Address, Pattern]


@dataclass(slots=True)
class _Host:
    chooser: Chooser
    patterns: dict[int, Pattern]
    keys: dict[Pattern, int]
    tries: int = 0  # Since the fit.


@dataclass(slots=True)
class _Lease:
    rows: dict[int, AnyRow] = field(default_factory=dict)  # By id, in order.
    early: list[AnyRow] = field(default_factory=list)  # Taken out of the plain order.
    emptied: set[int] = field(default_factory=set)


class LearnedOrder:
    def __init__(self, frontier: Frontier) -> None:
        self._run_id, self._queue = frontier.run_id, frontier.queue
        self._shapes = Shapes()
        self._hosts: LRUCache[str, _Host] = LRUCache(
            _PATTERNS_IN_MEMORY, lambda host: min(len(host.keys), _MOST_PATTERNS) + 10
        )
        self._favoured: set[int] = set()
        self._leased = count()

    def classify(self, connection: Connection, visits: Sequence[Visit]) -> Linked:
        """Set the pattern of each link to an ordinary page. Pass the result to `learn`."""
        linked: Linked = {}
        for visit in visits:
            task, by_host = visit.task, defaultdict[str, list[Link]](list)
            for link in visit.links:
                if _is_ordinary(link):
                    by_host[self._queue_of(link.url)].append(link)
                elif link.redirect and task.pattern and self._queue_of(link.url) == task.host:
                    # It is the same link still, and must not wait for its turn a second time.
                    link.pattern, link.priority = task.pattern, link.priority + 1
                    linked.setdefault((task.host, task.pattern), Pattern())
            for name, own in by_host.items():
                host = self._hosts.get(name) or self._fit(connection, name)
                shapes = self._shapes.learn(name, task.url, (link.url for link in own))
                parent = self._shapes.of(name, task.url)
                for link, shape in zip(own, shapes, strict=True):
                    depth = task.depth + link.hops
                    hint = hint_of(link.priority + depth - PAGE_PRIORITY)
                    where = link.place or "", parent, link.beside_service
                    pattern = Pattern(shape, hint, *where, min(depth, _DEEPEST))
                    link.pattern = _admit(name, host, pattern)
                    linked[name, link.pattern] = host.patterns[link.pattern]
        return linked

    def learn(self, connection: Connection, visits: Sequence[Visit], linked: Linked) -> None:
        if not self._hosts:  # No link has had a pattern, as in the crawl of a profile.
            return
        finds = (_finder(visit.task) for visit in visits if _is_service(visit))
        gains = patterns.give_credit(connection, self._run_id, filter(None, finds))
        for visit in visits:
            task = visit.task
            if task.pattern and sum(link.pattern is not None for link in visit.links) > 1:
                gains[task.host, task.pattern] += OPENING_CREDIT
        patterns.note_commit(connection, self._run_id, linked, gains)

    def choose(
        self, connection: Connection, in_order: Sequence[AnyRow], held: int, now: float
    ) -> list[AnyRow]:
        """The URLs to lease in place of these, which are one host's next in plain order."""
        if not any(row.pattern for row in in_order):
            return list(in_order)
        name = in_order[0].host
        host = self._hosts.get(name)
        if host is None or host.tries * _PATTERNS_PER_TRY >= len(host.keys):
            host = self._fit(connection, name)
        pages = max(0, max(_LEAST_AHEAD, host.chooser.tries // _TRIES_PER_PAGE_AHEAD) - held)
        in_order = in_order[: pages + sum(not row.pattern for row in in_order)]
        lease = self._fill(connection, host, in_order, now)
        self._put_parents_first(connection, lease)
        tries = Counter(row.pattern for row in lease.rows.values() if row.pattern)
        host.tries += len(in_order)
        patterns.note_lease(connection, self._run_id, name, tries, lease.emptied)
        return list(lease.rows.values())

    def line_up(self, tasks: Sequence[Task]) -> None:
        """Pages are to start in the order of their lease, but for the favoured, which go first."""
        for task in tasks:
            if task.kind == PAGE and 0 < task.priority < INDEX_PRIORITY:
                priority = SCRIPT_PRIORITY - 1 if task.id in self._favoured else PAGE_PRIORITY
                task.turn = (-priority, next(self._leased))
        self._favoured.clear()

    def _queue_of(self, url: str) -> str:
        return self._queue or host_of(url)

    def _fit(self, connection: Connection, name: str) -> _Host:
        stored = patterns.tallies(connection, self._run_id, name)
        by_key = {key: pattern for key, (pattern, _) in stored.items()}
        old = self._hosts.get(name)
        for shape in {p.shape for p in by_key.values() if not (old and p in old.keys)}:
            self._shapes.adopt(name, shape)
        keys = {pattern: key for key, pattern in by_key.items()}
        host = self._hosts[name] = _Host(Chooser(dict(stored.values())), by_key, keys)
        return host

    def _fill(
        self, connection: Connection, host: _Host, in_order: Sequence[AnyRow], now: float
    ) -> _Lease:
        lease, chooser, queues = _Lease(), host.chooser, dict[int, Iterator[AnyRow]]()
        for plain in in_order:
            while plain.id not in lease.rows and len(lease.rows) < len(in_order):
                # What has no pattern, such as a WSDL or a script, keeps its place.
                own = host.patterns.get(plain.pattern)
                pattern, is_favoured = chooser.choose(own) if own else (None, False)
                row = plain
                if pattern:
                    key = host.keys[pattern]
                    if key not in queues:
                        queues[key] = self._waiting(connection, key, now)
                    found = next((each for each in queues[key] if each.id not in lease.rows), None)
                    if found is None:
                        chooser.note_empty(pattern)
                        lease.emptied.add(key)
                        continue
                    lease.early.append(row := found)
                if is_favoured:
                    self._favoured.add(row.id)
                if tried := pattern or own:
                    chooser.note_try(tried)
                lease.rows[row.id] = row
        return lease

    def _waiting(self, connection: Connection, key: int, now: float) -> Iterator[AnyRow]:
        """Few are read at first, since most patterns get one or two turns of a lease."""
        given, wanted = 0, 3
        while True:
            rows = patterns.waiting(connection, self._run_id, key, wanted, now)
            yield from rows[given:]
            if len(rows) < wanted:
                return
            given, wanted = wanted, wanted * 4

    def _put_parents_first(self, connection: Connection, lease: _Lease) -> None:
        """Only the answer of `/calc` can tell that `/calc/add` must be left alone."""
        above = {row.id: list(map(url_key, addresses_above(row.url))) for row in lease.early}
        keys = {key for each in above.values() for key in each}
        unanswered = patterns.unanswered(connection, self._run_id, keys)
        for row in lease.early if unanswered else ():
            parents = (unanswered[key] for key in above[row.id] if key in unanswered)
            if parent := next((each for each in parents if each.host == row.host), None):
                del lease.rows[row.id]
                lease.emptied.discard(row.pattern)
                if (host := self._hosts.get(row.host)) and row.pattern in host.patterns:
                    host.chooser.note_waiting(host.patterns[row.pattern])
                if parent.state == "waiting":
                    lease.rows.setdefault(parent.id, parent)
                    if row.id in self._favoured:
                        self._favoured.add(parent.id)


def _admit(name: str, host: _Host, pattern: Pattern) -> int:
    if pattern not in host.keys and len(host.keys) >= _MANY_PATTERNS:
        pattern = Pattern(pattern.shape, pattern.hint)
        if pattern not in host.keys and len(host.keys) >= _MOST_PATTERNS:
            pattern = Pattern(hint=pattern.hint)
    if (key := host.keys.get(pattern)) is None:
        key = host.keys[pattern] = patterns.key_of(name, pattern)
        host.patterns[key] = pattern
    host.chooser.note_waiting(pattern)
    return key


def _is_ordinary(link: Link) -> bool:
    """What only a script names stays behind the scripts, which may show it to be harmful."""
    is_linked = link.place is not None and UNLINKED not in (link.context or ())
    return is_linked and 0 < link.priority < INDEX_PRIORITY


def _is_service(visit: Visit) -> bool:
    is_wsdl = visit.capture is not None and visit.capture.kind == "wsdl"
    return (is_wsdl and visit.task.kind != IMPORT) or visit.outcome.reason == ENDPOINT


def _finder(task: Task) -> int | None:
    """The key of the URL that earns a find: the link to it, unless that was known for a service."""
    return task.key if task.pattern else url_key(task.via) if task.via else None
