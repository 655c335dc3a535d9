"""Tell when a job can no longer read what it used to, although its run has not failed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from sqlalchemy import Connection, Select, select

from wsdlhunter.catalog.frontier.queue import ANSWERED
from wsdlhunter.catalog.frontier.results import STANDARD, redirects_to, result_of
from wsdlhunter.catalog.recording import absences
from wsdlhunter.catalog.schema import gap_note, root, run, seed, service, sighting, url, version
from wsdlhunter.catalog.statements import AnyRow, batches
from wsdlhunter.jobs import Job, Summary
from wsdlhunter.scope.gaps import LOGIN
from wsdlhunter.text import counted
from wsdlhunter.urls import IN_ZIP, host_of, site_of, url_key

_MOST_TOLD = 3
_RENEW = "Give or renew the login in WSDLHUNTER_CREDENTIALS."

# A site, and what is to be said of it.
_Loss = tuple[str, str]


def describe(connection: Connection, job: Job, summary: Summary) -> str | None:
    """It holds for every run until it is mended, since one green night would hide it."""
    run_id = summary.run_id
    if job.origin == "monitor":
        losses = dict(_monitored(connection, job, run_id))
    elif job.origin == "crawl":
        known = absences.known_roots(connection, job.key)
        # One for each site, and a sign-in at its start URL explains all the rest.
        losses = dict(_pages(connection, job, run_id, known))
        losses |= dict(_wsdls(connection, job, run_id, known))
        losses |= dict(_starts(connection, job, summary))
    else:
        return None
    told = list(losses.values())[:_MOST_TOLD]
    if more := len(losses) - len(told):
        told.append(f"The same goes for {counted(more, 'more site')}; see the view `gaps`.")
    return " ".join(told) or None


def _starts(connection: Connection, job: Job, summary: Summary) -> Iterator[_Loss]:
    locked = {number: each for number, each in enumerate(summary.seeds) if each.reason in LOGIN}
    read = select(seed.c.number, seed.c.source).where(
        seed.c.run_id.in_(_earlier(job, summary.run_id)),
        seed.c.outcome == "found",
        seed.c.reason.is_(None),
    )
    for number, source in connection.execute(read.distinct()) if locked else ():
        if start := locked.get(number):
            yield source, _asks_for_sign_in(start.url)


def _pages(
    connection: Connection, job: Job, run_id: int, known: Sequence[AnyRow]
) -> Iterator[_Loss]:
    """The WSDLs that a page gave may still be readable, but a new one there would be missed."""
    if locked := _locked(connection, run_id):
        sources = {url_key(row.via): row.source for row in known if row.via}
        for row in _once_read(connection, job, run_id, locked & sources.keys()):
            if _is_ours(job, [sources[row.key]], row.url):
                yield sources[row.key], _asks_for_sign_in(row.url)


def _monitored(connection: Connection, job: Job, run_id: int) -> Iterator[_Loss]:
    """A WSDL that answers 401 is up, but a change to it would go unseen."""
    rows = _once_read(connection, job, run_id, _locked(connection, run_id))
    sources = connection.scalars(select(sighting.c.source).distinct()).all() if rows else ()
    for row in rows:
        if row.content and STANDARD not in (row.context or ()) and _is_ours(job, sources, row.url):
            yield site_of(row.url), _asks_for_sign_in(row.url)


def _wsdls(
    connection: Connection, job: Job, run_id: int, known: Sequence[AnyRow]
) -> Iterator[_Loss]:
    """One dead WSDL is a result. A sign-in, or the loss of most of a site's, needs attention."""
    lacking = select(url.c.root_id).where(url.c.run_id == run_id, url.c.reason == "incomplete")
    stale = set(
        connection.scalars(lacking.join(root, root.c.id == url.c.root_id).where(root.c.complete))
    )
    unread: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for row in known:
        if row.id in stale:
            unread[row.source].append(_lost_import(connection, run_id, row))
        elif row.run_id != run_id and IN_ZIP not in row.url and row.missed_run != run_id:
            result = result_of(connection, run_id, url_key(row.url))
            if result is None:
                unread[row.source].append((row.url, "its start URL could not be read"))
            elif (result.row.state, result.row.content) != ("done", "wsdl"):
                unread[row.source].append(
                    (row.url, result.failure(result.row.reason or "not-wsdl"))
                )
    totals = Counter(row.source for row in known)
    for source, lost in unread.items():
        locked = [(at, why) for at, why in lost if why in LOGIN and _is_ours(job, [source], at)]
        if locked or 2 * len(lost) > totals[source]:
            address, reason = (locked or lost)[0]
            remedy = _RENEW if locked else "retry=1 tries again."
            yield (
                source,
                (
                    f"The job can no longer read {counted(len(lost), 'WSDL')} "
                    f"that it had from {source}: {address} gave no document ({reason}). {remedy} "
                    f"If the loss is for good, `wsdlhunter forget {host_of(address)}` drops that "
                    "host's services."
                ),
            )


def _lost_import(connection: Connection, run_id: int, known: AnyRow) -> tuple[str, str]:
    """For a root whose last whole copy was kept. An import that asks for a sign-in comes first."""
    current = select(version.c.parts).join(service, service.c.version_id == version.c.id)
    living = service.c.root_id == known.id, service.c.gone_at.is_(None)
    lost = []
    for part in connection.scalar(current.where(*living).limit(1)) or ():
        result = result_of(connection, run_id, url_key(part["location"]))
        if result and not result.row.sha256 and STANDARD not in (result.row.context or ()):
            lost.append((part["location"], result.failure("not-xml")))
    new_import = known.url, "an import could not be had"
    return max(lost, key=lambda each: each[1] in LOGIN, default=new_import)


def _locked(connection: Connection, run_id: int) -> set[int]:
    """The keys of the URLs that ask for a sign-in, or redirect to one that does."""
    query = select(url.c.key).where(url.c.run_id == run_id, url.c.reason.in_(LOGIN))
    # A page that only says "Access denied" ends as any other, and leaves a note.
    refusing = select(gap_note.c.url).filter_by(run_id=run_id, kind="login")
    keys = {*connection.scalars(query), *map(url_key, connection.scalars(refusing))}
    for batch in batches(sorted(keys)):
        keys.update(*redirects_to(connection, run_id, batch).values())
    return keys


def _once_read(
    connection: Connection, job: Job, run_id: int, keys: Collection[int]
) -> list[AnyRow]:
    read = select(*url.c["key", "url", "content", "context"]).where(
        url.c.run_id.in_(_earlier(job, run_id)), ANSWERED
    )
    batched = (connection.execute(read.where(url.c.key.in_(each))) for each in batches(keys))
    rows = {row.key: row for batch in batched for row in batch}
    return sorted(rows.values(), key=lambda row: row.url)


def _earlier(job: Job, run_id: int) -> Select[int]:
    return select(run.c.id).where(run.c.job == job.key, run.c.id < run_id)


def _asks_for_sign_in(address: str) -> str:
    return f"{address} used to be readable, and now asks for a sign-in. {_RENEW}"


def _is_ours(job: Job, sources: Collection[str], address: str) -> bool:
    """A stranger whom a registry lists may lock a WSDL away, and no login of ours has expired."""
    if job.whole_sites or job.config.credentials:
        return True
    host = host_of(address).removeprefix("www.")
    return any(host == host_of(f"http://{source}") for source in sources)
