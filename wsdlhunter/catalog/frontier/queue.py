"""The URLs of a run: adding them, and leasing them to workers at each host's pace."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import (
    BigInteger,
    Connection,
    Double,
    Text,
    bindparam,
    case,
    func,
    literal_column,
    or_,
    select,
    update,
)

from wsdlhunter.catalog.schema import host, url
from wsdlhunter.catalog.statements import (
    AMONG,
    AnyRow,
    Values,
    batches,
    execute_many,
    fetch,
    fetch_among,
    update_by_id,
    upsert,
)
from wsdlhunter.items import ENDPOINT, IMPORT, HostTurn, Link, Task, Zone
from wsdlhunter.jobs import Delivery
from wsdlhunter.urls import host_of, origin_of, url_key

FINISHED = ("done", "error")
# A host is leased this long before it is due, so that the round trip costs it no time.
HORIZON = 1.0
_MOST_OF_A_HOST = 160
_LEAST_OF_A_HOST = 24
# The URL gave what was asked for, and not an error or a sign-in page.
ANSWERED = (url.c.state == "done") & (
    url.c.reason.is_(None)
    | url.c.content.is_not(None)
    | url.c.reason.in_(("sitemap", "service-list", "help-page", "zip", ENDPOINT))
)
REQUEUED: Values = {
    "state": "waiting",
    "attempts": 0,
    "lost": 0,
    "due_at": 0.0,
    **dict.fromkeys(("reason", "detail", "target", "unsettled", "awaits", "root_id")),
}

_RUN, _NOW = bindparam("run", type_=BigInteger), bindparam("now", type_=Double)
TASK = select(
    *url.c["id", "key", "url", "host", "kind", "rank", "depth"],
    *url.c["seed", "zone", "via", "context", "attempts", "pattern"],
)
_WAITING = (url.c.run_id == _RUN) & (url.c.state == "waiting")
_KNOWN = select(
    *url.c["id", "key", "host", "kind", "state", "zone", "reason", "depth", "rank"]
).where(url.c.run_id == _RUN, url.c.key.in_(AMONG))
_OF_HOST = TASK.where(_WAITING, url.c.host == bindparam("name"), url.c.due_at <= _NOW).limit(
    bindparam("count")
)
_NEXT = _OF_HOST.where(url.c.lost < 1).order_by(url.c.rank, url.c.id)
_NEXT_LOST = _OF_HOST.where(url.c.lost > 0, url.c.lost < bindparam("alone_after")).order_by(
    url.c.lost, url.c.rank, url.c.id
)
# The literal and the concatenation keep the planner on the small index of suspects. One that was
# alone when a worker died goes first, where it is least likely to meet another kill by chance.
_NEXT_SUSPECT = (
    TASK.where(url.c.run_id == _RUN, url.c.lost > literal_column("1"))
    .where(url.c.lost >= bindparam("alone_after"), url.c.due_at <= _NOW)
    .where(url.c.state.concat("") == "waiting", url.c.host.in_(bindparam("names", expanding=True)))
    .order_by(url.c.lost.desc(), url.c.rank, url.c.id)
    .limit(1)
)
_START = bindparam("start", type_=Text)
_KNOWN_GOOD = (
    TASK.where(url.c.run_id == _RUN, url.c.host == bindparam("name"), ANSWERED)
    .where(func.substr(url.c.url, 1, func.length(_START)) == _START)
    .order_by(url.c.rank, url.c.id)
    .limit(1)
)
_DUE_HOSTS = (
    select(host.c.name, host.c.open, host.c.due_at, host.c.last_holder)
    .where(
        host.c.run_id == _RUN,
        host.c.work_at.is_not(None),
        host.c.work_at <= _NOW,
        host.c.due_at <= _NOW + HORIZON,
        host.c.holder.is_(None),
    )
    .order_by(host.c.due_at)
    .limit(bindparam("count"))
    .with_for_update(skip_locked=True)
)
_THE_HOST = update(host).where(host.c.run_id == _RUN, host.c.name == bindparam("host_name"))
_NOTE_NEXT_WORK = _THE_HOST.values(
    work_at=select(func.min(url.c.due_at))
    .where(_WAITING, url.c.host == bindparam("host_name"))
    .scalar_subquery()
)
_RETURN_HOST = _THE_HOST.values(
    holder=func.nullif(host.c.holder, bindparam("me")),
    due_at=case((host.c.due_at > bindparam("until"), host.c.due_at), else_=bindparam("until")),
)
_LEASE = update(url).where(url.c.id.in_(AMONG))


@dataclass(frozen=True, slots=True)
class QueuedLink:
    """A link, with what it inherits from the page that it was found on."""

    link: Link
    depth: int
    seed: int
    zone: Zone | None
    via: str | None


@dataclass(frozen=True, slots=True)
class Frontier:
    run_id: int
    worker_id: int
    queue: str | None = None
    full_pace: bool = False

    def add(self, connection: Connection, leads: Iterable[QueuedLink]) -> set[str]:
        """Add what is new. Pass the hosts that this returns to `wake`, last in the transaction."""
        by_key: dict[int, list[QueuedLink]] = {}
        for lead in leads:
            by_key.setdefault(lead.link.key or url_key(lead.link.url), []).append(lead)
        known = self._known(connection, by_key)
        rows = [self._row(key, each[0]) for key, each in by_key.items() if key not in known]
        if rows:
            # In order of discovery, which breaks ties between priorities.
            upsert(connection, url, rows, "run_id", "key", only=(), ordered=False)
        hosts = {row["host"] for row in rows}
        repeated = {key: each for key, each in by_key.items() if key in known or len(each) > 1}
        known |= self._known(connection, repeated.keys() - known.keys())
        for key, each in repeated.items():
            for lead in each:
                if _promote(connection, known[key], lead):
                    hosts.add(known[key].host)
        return hosts

    def wake(self, connection: Connection, hosts: Iterable[str]) -> None:
        fresh = {"run_id": self.run_id, "open": False, "due_at": 0.0, "work_at": 0.0}
        rows = [{**fresh, "name": name} for name in hosts]
        upsert(connection, host, rows, "run_id", "name", only=("work_at",))

    def return_hosts(
        self, connection: Connection, turns: Mapping[str, HostTurn], now: float
    ) -> None:
        rows = [
            {"run": self.run_id, "me": self.worker_id, "host_name": name}
            | {"until": now + turn.wait, "open": turn.open}
            for name, turn in sorted(turns.items())
        ]
        execute_many(connection, _RETURN_HOST, rows)

    def claim(
        self,
        connection: Connection,
        delivery: Delivery,
        workers: int,
        now: float,
        alone_after: int | None = None,
        choose: Callable[[list[AnyRow], int], list[AnyRow]] = lambda rows, held: rows,
    ) -> tuple[list[Task], bool]:
        """Lease more URLs. The flag tells that the one URL given must be fetched alone.

        `alone_after` is given once a worker has died. The URLs that dead workers held go last,
        so that the next death, if it has another cause, falls on others. `choose` may put other
        URLs of a host in place of its next ones, and is told how many of them are held.
        """
        held, room = Counter(delivery.held.values()), delivery.room
        used = Counter(visit.task.host for visit in delivery.visits)
        where = {"run": self.run_id, "now": now, "alone_after": alone_after}
        hosts = fetch(connection, _DUE_HOSTS, **where, count=room + len(held))
        picks, short = [], []
        for each in hosts:
            # A host gets more the faster it goes, so that slow ones cannot take up all the room.
            least = max(1, _LEAST_OF_A_HOST // workers)
            share = min(_MOST_OF_A_HOST, least + 2 * used[each.name])
            count = min(room, (share if self._shared(each) else 1) - held[each.name])
            # Whoever had the host last lets the other workers have a go at it first.
            yields = workers > 1 and each.last_holder == self.worker_id and each.due_at > now
            if count <= 0 or yields:
                continue
            of_host = {**where, "name": each.name}
            rows = list(fetch(connection, _NEXT, **of_host, count=count))
            rows = choose(rows, held[each.name])
            # Few at a time, since all that are held with a URL that kills must be tried alone.
            if alone_after and (more := min(count, least - held[each.name]) - len(rows)) > 0:
                rows += fetch(connection, _NEXT_LOST, **of_host, count=more)
            if len(rows) < count:
                short.append({"run": self.run_id, "host_name": each.name})
            # A priority below zero waits for the host's other URLs, and for all that they lead to.
            first = [row for row in rows if row.rank <= 0]
            rows = first if first or held[each.name] else rows
            room -= len(rows)
            if rows:
                picks.append((each, rows))
        suspect = None
        if alone_after and hosts and not (picks or held):
            due = {each.name: each for each in hosts}
            if suspect := connection.execute(_NEXT_SUSPECT, {**where, "names": list(due)}).first():
                picks.append((due[suspect.host], [suspect]))
        tasks = self._lease(connection, picks, now)
        execute_many(connection, _NOTE_NEXT_WORK, short)
        return tasks, suspect is not None

    def known_good(self, connection: Connection, task: Task) -> Task | None:
        """A URL that the task's server has answered in this run."""
        start = "" if self.queue else origin_of(task.url) + "/"
        where = {"run": self.run_id, "name": task.host, "start": start}
        row = connection.execute(_KNOWN_GOOD, where).first()
        return _task(row, 0.0, False) if row else None

    def has_work(self, connection: Connection) -> bool:
        mine = select(url.c.id).where(url.c.run_id == self.run_id)
        open_rows = mine.where(url.c.state.in_(("waiting", "processing"))).exists()
        unsettled = mine.where(url.c.unsettled.is_not(None)).exists()
        return bool(connection.scalar(select(or_(open_rows, unsettled))))

    def _shared(self, host_row: AnyRow) -> bool:
        return self.full_pace and bool(host_row.open)

    def _lease(
        self,
        connection: Connection,
        picks: Sequence[tuple[AnyRow, Sequence[AnyRow]]],
        now: float,
    ) -> list[Task]:
        """The lock on a host's row is what keeps two workers from picking the same URLs."""
        tasks = [
            _task(row, max(0.0, each.due_at - now), self._shared(each))
            for each, rows in picks
            for row in rows
        ]
        for ids in batches(task.id for task in tasks):
            lease = {"among": ids, "state": "processing", "worker": self.worker_id}
            execute_many(connection, _LEASE, [lease])
        mine = {"run": self.run_id, "holder": self.worker_id, "last_holder": self.worker_id}
        taken = [{**mine, "host_name": e.name} for e, _ in picks if not self._shared(e)]
        execute_many(connection, _THE_HOST, taken)
        return tasks

    def _known(self, connection: Connection, keys: Iterable[int]) -> dict[int, AnyRow]:
        return {row.key: row for row in fetch_among(connection, _KNOWN, keys, run=self.run_id)}

    def _row(self, key: int, lead: QueuedLink) -> Values:
        link = lead.link
        return {
            "run_id": self.run_id,
            "key": key,
            "url": link.url,
            "host": self.queue or host_of(link.url),
            "kind": link.kind,
            "state": "waiting",
            "rank": -link.priority,
            "depth": lead.depth,
            "seed": lead.seed,
            "zone": lead.zone,
            "via": lead.via,
            "context": link.context or None,
            "attempts": 0,
            "lost": 0,
            "due_at": 0.0,
            "pattern": link.pattern,
        }


def queue_counts(connection: Connection, run_id: int) -> dict[str, int]:
    query = select(url.c.state, func.count()).where(url.c.run_id == run_id).group_by(url.c.state)
    counts = dict(connection.execute(query).all())
    return {state: counts.get(state, 0) for state in ("waiting", "processing", *FINISHED)}


def _task(row: AnyRow, wait: float, shared: bool) -> Task:
    return Task(
        *(row.id, row.key, row.url, row.host, row.kind, -row.rank, row.depth, row.seed),
        *(row.zone, row.via, row.context or {}, row.attempts, wait, shared, row.pattern),
    )


def _promote(connection: Connection, row: AnyRow, lead: QueuedLink) -> bool:
    """Let a second way to a known URL improve on the first. True if it is to be fetched again."""
    link, this = lead.link, update(url).where(url.c.id == row.id)
    again = link.again and row.state in FINISHED
    if row.kind == IMPORT and link.kind != IMPORT:
        # Linked as well as imported, so it is a root of its own.
        connection.execute(this.values(kind=link.kind, context=link.context, depth=lead.depth))
        connection.execute(this.where(url.c.content == "wsdl").values(unsettled=True))
        again |= row.reason in ("redirect", "not-xml", "login")
    if lead.zone not in (None, row.zone) and (row.zone == "public" or row.reason == "guard"):
        # Another start URL's class may reach what the first could not.
        connection.execute(this.values(zone=lead.zone))
        again |= row.reason == "guard"
    if again:
        values = {**REQUEUED, "url": link.url, "context": link.context, "row_id": row.id}
        update_by_id(connection, url, [values])
    elif row.state == "waiting" and (lead.depth < row.depth or -link.priority < row.rank):
        better = {"depth": min(lead.depth, row.depth), "rank": min(-link.priority, row.rank)}
        update_by_id(connection, url, [{**better, "row_id": row.id}])
    elif lead.depth < row.depth:
        update_by_id(connection, url, [{"depth": lead.depth, "row_id": row.id}])
    return again
