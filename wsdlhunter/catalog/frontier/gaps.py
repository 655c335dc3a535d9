"""What a run could not read, worked out from how its URLs ended and from what its spider noted.

It is worked out anew whenever a worker leaves, so a retry or a resume closes the gaps it fills.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, delete, select, tuple_

from wsdlhunter.catalog.frontier.queue import FINISHED
from wsdlhunter.catalog.recording import endpoints, removal
from wsdlhunter.catalog.schema import gap, gap_note, listing, run, seed, url
from wsdlhunter.catalog.statements import AnyRow, batches, upsert
from wsdlhunter.config import Config
from wsdlhunter.extract.discovery.aliases import aliases
from wsdlhunter.extract.discovery.kinds import ELSE, GUESS, LISTED, PROBE, UNLINKED
from wsdlhunter.extract.discovery.writes import WRITTEN, Writes
from wsdlhunter.items import ENDPOINT, IMPORT, PAGE, WSDL, Found, Gap, GapKind, HostGap, Task
from wsdlhunter.scope import remedies
from wsdlhunter.scope.addresses import (
    endpoint_of,
    is_internal,
    is_reference,
    with_query,
    wsdl_beside,
)
from wsdlhunter.scope.gaps import NO_ANSWER, NOT_ALLOWED, TELLING, kind_of
from wsdlhunter.scope.remedies import Command
from wsdlhunter.urls import canonical, host_of, location_key, origin_of, text_key, url_key

_BY_HAND = ("script", "no-metadata", "document", "form", "plug-in", "file")
_MOST_NAMED = 50
_NO_SEED = -1  # The start URL of a gap that is a file.
_COLUMNS = url.c["key", "url", "kind", "state", "seed", "via", "context", "reason", "detail"]


@dataclass(frozen=True, slots=True)
class Unread:
    kind: GapKind
    url: str
    via: str | None
    seed: int
    reason: str
    detail: str | None
    is_service: bool = False
    count: int = 1


def store_notes(connection: Connection, run_id: int, found: list[Found[Gap]]) -> None:
    note(connection, run_id, ((f.item, f.visit.task.seed, f.visit.task.url) for f in found))


def note(connection: Connection, run_id: int, gaps: Iterable[tuple[Gap, int, str | None]]) -> None:
    """Keep gaps that no URL's end shows, each with its start URL's number and what led to it."""
    rows = {}
    for each, number, via in gaps:
        key, link = text_key(f"{each.kind} {each.reason} {canonical(each.url)}"), url_key(each.url)
        is_link = each.kind in ("out-of-scope", "limit") and via != each.url
        values = {"run_id": run_id, "key": key, "seed": number, "via": via, "links": 1}
        rows[key, number, each.closed] = values | asdict(each) | {"link": link if is_link else None}
    upsert(connection, gap_note, [*rows.values()], "run_id", "key", "seed", "closed", only=())


def note_files(connection: Connection, run_id: int, gaps: Iterable[Gap]) -> None:
    """A resumed run has read its folder anew, and some files may have been mended."""
    connection.execute(delete(gap_note).filter_by(run_id=run_id, seed=_NO_SEED))
    note(connection, run_id, ((each, _NO_SEED, None) for each in gaps))


def drop_files(connection: Connection, path: str) -> set[int]:
    """Forget those about the files at or under a path. Returns the runs to `rebuild`."""
    own = Path(path).as_uri() if Path(path).is_absolute() else None
    rows = connection.execute(select(*gap_note.c["url", "run_id"]).filter_by(seed=_NO_SEED))
    meant = [row for row in rows if own and f"{row.url}/".startswith(f"{own}/")]
    removal.delete_among(connection, gap_note.c.url, {row.url for row in meant})
    return {row.run_id for row in meant}


def mark_written(connection: Connection, run_id: int, tasks: Sequence[Task]) -> None:
    """Tell tasks of the scripts that post to them, which this process may not have read."""
    if unlinked := [task for task in tasks if UNLINKED in task.context]:
        notes = select(gap_note.c.url, gap_note.c.detail).filter_by(run_id=run_id, reason=WRITTEN)
        writes = Writes()
        for place, pattern in connection.execute(notes):
            writes.add(place, pattern)
        for task in unlinked:
            task.is_written = task.url in writes


def unread(connection: Connection, run_id: int, waiting: bool = True) -> Iterator[Unread]:
    """One URL comes more than once if it has several reasons, or several start URLs led to it."""
    had = _Had(connection, run_id)
    yield from _ended(connection, run_id, had)
    yield from _listed(connection, run_id)
    noted = (each for each in _noted(connection, run_id) if not had.withdraws(each))
    for batch in batches(noted, 5000):
        unsure = [each.url for each in batch if each.kind == "no-metadata"]
        described = endpoints.described(connection, run_id, unsure)
        yield from (e for e in batch if e.kind != "no-metadata" or e.url not in described)
    left = select(*_COLUMNS).where(url.c.run_id == run_id, url.c.state.not_in(FINISHED))
    for row in connection.execute(left) if waiting else ():
        yield Unread("limit", row.url, row.via, row.seed, "unfinished", "the run has not ended")


class Tally:
    """Folds URLs into one gap for each kind and host."""

    def __init__(self) -> None:
        self._gaps: dict[tuple[str, str], HostGap] = {}
        self._counted: set[int] = set()
        self._others: dict[tuple[str, str], list[str]] = defaultdict(list)

    def add(self, each: Unread) -> None:
        first = HostGap(each.kind, each.url, each.via, 0, [], each.detail)
        folded = self._gaps.setdefault((each.kind, host_of(each.url)), first)
        if each.reason not in folded.reasons:
            folded.reasons.append(each.reason)
        if (key := hash((each.kind, each.url, each.count))) not in self._counted:
            self._counted.add(key)
            folded.count += each.count
            # Someone has to visit each of these, so one example is not enough.
            if each.url != folded.url and (each.kind in _BY_HAND or each.reason in _BY_HAND):
                others = self._others[folded.kind, folded.url]
                others += [each.url][: _MOST_NAMED - len(others)]

    @property
    def gaps(self) -> list[HostGap]:
        return [self._with_others(each) for each in self._gaps.values()]

    def _with_others(self, each: HostGap) -> HostGap:
        if not (others := self._others.get((each.kind, each.url))):
            return each
        return replace(each, detail=f"{each.detail or each.reasons[0]}. Others: {' '.join(others)}")


def store(connection: Connection, run_id: int, gaps: Sequence[HostGap]) -> None:
    command = command_of(connection, run_id)
    rows = [
        {"run_id": run_id, "kind": each.kind, "host": host_of(each.url), "url": each.url}
        | {"via": each.via, "count": each.count, "reason": ", ".join(each.reasons)}
        | {"detail": each.detail, "remedy": " ".join(remedies.remedy([each], command))}
        for each in gaps
    ]
    connection.execute(delete(gap).where(gap.c.run_id == run_id))
    upsert(connection, gap, rows, "run_id", "kind", "host")


def stored(connection: Connection, run_id: int) -> list[HostGap]:
    rows = connection.execute(select(gap).where(gap.c.run_id == run_id).order_by(gap.c.host))
    return [
        HostGap(
            row.kind, row.url, row.via, row._mapping["count"], row.reason.split(", "), row.detail
        )
        for row in rows
    ]


def current(connection: Connection, run_id: int, waiting: bool = True) -> list[HostGap]:
    tally = Tally()
    for each in unread(connection, run_id, waiting):
        tally.add(each)
    return tally.gaps


def rebuild(connection: Connection, run_ids: Iterable[int] | None = None) -> None:
    """Work out the gaps of these runs, or of all, from the URLs that they still have."""
    for run_id in connection.scalars(select(run.c.id)).all() if run_ids is None else run_ids:
        store(connection, run_id, current(connection, run_id))


def drop_notes(connection: Connection, sources: set[str], host: str | None) -> set[int]:
    """Forget those of some start URLs, or about a host. Returns the runs to `rebuild`."""
    if host:
        notes = select(gap_note.c.url).where(gap_note.c.url.contains(host, autoescape=True))
        urls = {each for each in connection.scalars(notes) if host_of(each) == host}
        removal.delete_among(connection, gap_note.c.url, urls)
        return set(connection.scalars(select(gap.c.run_id).where(gap.c.host == host)))
    theirs = select(seed.c.run_id, seed.c.number).where(seed.c.source.in_(sources))
    connection.execute(
        delete(gap_note).where(tuple_(gap_note.c.run_id, gap_note.c.seed).in_(theirs))
    )
    return set(connection.scalars(theirs))


def command_of(connection: Connection, run_id: int, db: str | None = None) -> Command:
    """`db` is how the user has just named the catalog, which may have moved since the run."""
    row = connection.execute(select(run).where(run.c.id == run_id)).one()
    # An older release kept only a run's arguments.
    depth = int(row.arguments.get("depth", 10))
    defaults = {
        "accepts": ("scope", "depth", "render", "mex") if row.spider == "site" else (),
        "limits": remedies.limits_of(Config(), depth),
    }
    command = Command(run_id, row.spider, row.arguments, **row.command or defaults)
    settings = {name: value for name, value in command.settings.items() if name != remedies.DB}
    command = replace(command, settings=settings)
    return command.under(**remedies.carried({remedies.DB: db}))


class _Had:
    """The addresses that gave a WSDL in this run, themselves or by what was tried after them."""

    def __init__(self, connection: Connection, run_id: int) -> None:
        mine = url.c.run_id == run_id
        self._redirects: dict[int, list[AnyRow]] = defaultdict(list)
        for row in connection.execute(
            select(*_COLUMNS, url.c.target).where(mine, url.c.target.is_not(None))
        ):
            self._redirects[row.target].append(row)
        self._locations: set[int] = set()
        self._incomplete: set[str] = set()
        self._imported: set[str] = set()
        documents = select(*_COLUMNS).where(mine, url.c.sha256.is_not(None), url.c.state == "done")
        for row in connection.execute(documents):
            if row.kind == IMPORT:
                self._imported.add(_target_of(row.url))
            else:
                self._locations.update(location_key(each.url) for each in self.chain(row))
            if row.reason == "incomplete":
                self._incomplete.add(row.url)

    def chain(self, end: AnyRow) -> list[AnyRow]:
        """`end`, then all that redirects to it."""
        rows, keys = [end], {end.key}
        for row in rows:
            more = [each for each in self._redirects.get(row.key, ()) if each.key not in keys]
            keys.update(each.key for each in more)
            rows += more
        return rows

    def covers(self, row: AnyRow) -> bool:
        if row.kind == IMPORT:  # One that names a back end is tried on its root's host too.
            is_needed = row.via in self._incomplete and not is_reference(row.url)
            return not is_needed or _target_of(row.url) in self._imported
        if row.kind == PAGE:
            return False
        tried = [*_spellings(row.url), *_context(row).get(ELSE, ())]
        return self._has_any(tried) or self._has_alias(row.url, row.via)

    def withdraws(self, note: Unread) -> bool:
        """A back end that a page names is no other host, if the page's own gave the WSDL."""
        if note.kind == "out-of-scope":
            return not self._has_any(_spellings(note.url)) and self._has_alias(note.url, note.via)
        return note.kind == "no-metadata" and self._has_any(_spellings(note.url))

    def _has_alias(self, address: str, page: str | None) -> bool:
        # Only where it may be a back end: a partner's service is not ours for having our path.
        is_own = page and (origin_of(address) == origin_of(page) or is_internal(address))
        spellings = _spellings(address)[:2] if is_own else ()
        return bool(page and any(self._has_any(aliases(each, page)) for each in spellings))

    def _has_any(self, addresses: Iterable[str]) -> bool:
        return any(location_key(each) in self._locations for each in addresses)


def _ended(connection: Connection, run_id: int, had: _Had) -> Iterator[Unread]:
    query = select(*_COLUMNS).where(
        url.c.run_id == run_id,
        url.c.target.is_(None),
        url.c.state.in_(FINISHED),
        (url.c.state == "error") | url.c.reason.in_((*TELLING, ENDPOINT)),
    )
    for rows in batches(connection.execute(query.order_by(url.c.id)).all(), 5000):
        # An endpoint that turns a GET away hides nothing once its WSDL has been had.
        services = [
            row.url
            for row in rows
            if (row.kind == ENDPOINT or _is_bare(row))
            and row.reason not in (*NO_ANSWER, *NOT_ALLOWED)
        ]
        described = endpoints.described(connection, run_id, services)
        for row in rows:
            if row.url not in described:
                yield from _gaps_of(had.chain(row), had)


def _gaps_of(chain: list[AnyRow], had: _Had) -> Iterator[Unread]:
    end = chain[0]
    if end.reason in NO_ANSWER:  # By its other scheme it may have answered, which says more.
        end = next((each for each in chain if (each.reason or "").startswith("http-")), end)
    # Servers that refuse every path they lack refuse a sitemap too.
    is_no_sitemap = all(map(_is_sitemap_guess, chain)) and end.reason not in NO_ANSWER
    if is_no_sitemap or any(map(had.covers, chain)):
        return
    is_service = _is_bare(end) or any(e.kind in (WSDL, GUESS, ENDPOINT, IMPORT) for e in chain)
    is_named = any(
        each.via is None or each.kind == IMPORT or LISTED in _context(each) for each in chain
    )
    if (kind := kind_of(end.reason or "", is_service, is_named)) is None:
        return
    found = Unread(kind, end.url, end.via, end.seed, end.reason or "", end.detail, is_service)
    # The login is needed for the host that sent the crawl to a sign-in page, not for that page's.
    senders = [e for e in chain[1:] if e.reason == "redirect" and not _is_sitemap_guess(e)]
    if kind == "login" and end.reason == "login" and senders:
        yield from (replace(found, url=e.url, via=e.via, seed=e.seed) for e in senders)
    else:
        yield found


def _listed(connection: Connection, run_id: int) -> Iterator[Unread]:
    """A service that a page describes is missed even where its address is merely dead."""
    error = listing.c.wsdl_error
    query = select(*listing.c["wsdl_url", "url", "seed", "wsdl_error"]).where(
        listing.c.run_id == run_id,
        listing.c.wsdl_url.is_not(None),
        (error == "not-http")
        | (listing.c.bare.is_not(True) & error.not_in((*TELLING, "not-tried"))),
    )
    for row in connection.execute(query.order_by(listing.c.id)):
        yield Unread("no-metadata", row.wsdl_url, row.url, row.seed, row.wsdl_error, None, True)


def _noted(connection: Connection, run_id: int) -> Iterator[Unread]:
    other = gap_note.alias("other")
    closed = select(other.c.key).where(
        other.c.run_id == run_id, other.c.key == gap_note.c.key, other.c.closed
    )
    # Another way may have led to it. One WSDL from a host does not mean that its pages were read.
    reached = select(url.c.id).where(url.c.run_id == run_id, url.c.key == gap_note.c.link)
    reached = reached.where((gap_note.c.kind == "limit") | (url.c.kind == PAGE))
    query = select(gap_note).where(gap_note.c.run_id == run_id, ~closed.exists(), ~reached.exists())
    for row in connection.execute(query.order_by(gap_note.c.url)):
        is_service = row.kind == "no-metadata"
        yield Unread(
            row.kind, row.url, row.via, row.seed, row.reason, row.detail, is_service, row.links
        )


def _spellings(address: str) -> list[str]:
    endpoint = endpoint_of(address)
    return [address, with_query(endpoint), *wsdl_beside(endpoint)]


def _is_bare(row: AnyRow) -> bool:
    return bool(row.reason == ENDPOINT)


def _is_sitemap_guess(row: AnyRow) -> bool:
    return bool(row.kind == PROBE and row.url.endswith("/sitemap.xml"))


def _context(row: AnyRow) -> dict[str, Any]:
    return row.context or {}


def _target_of(address: str) -> str:
    return address.removeprefix(origin_of(address))
