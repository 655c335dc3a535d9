"""Tell when a job can no longer read what it used to, although its run has not failed."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from sqlalchemy import Connection, select

from wsdlhunter.catalog.frontier.results import result_of
from wsdlhunter.catalog.recording import absences
from wsdlhunter.catalog.schema import run, seed
from wsdlhunter.jobs import Job, Summary
from wsdlhunter.scope.gaps import LOGIN
from wsdlhunter.text import counted
from wsdlhunter.urls import IN_ZIP, host_of, url_key

_MOST_TOLD = 3
_RENEW = "Give or renew the login in WSDLHUNTER_CREDENTIALS."


def describe(connection: Connection, job: Job, summary: Summary) -> str | None:
    """It holds for every run until it is mended, since one green night would hide it."""
    if job.origin != "crawl":
        return None
    # One for each site, and a sign-in at its start URL explains all the rest.
    losses = dict(_wsdls(connection, job, summary.run_id)) | dict(_starts(connection, job, summary))
    told = list(losses.values())[:_MOST_TOLD]
    if more := len(losses) - len(told):
        told.append(f"The same goes for {counted(more, 'more site')}; see the view `gaps`.")
    return " ".join(told) or None


def _starts(connection: Connection, job: Job, summary: Summary) -> Iterator[tuple[str, str]]:
    locked = {number: each for number, each in enumerate(summary.seeds) if each.reason in LOGIN}
    earlier = select(run.c.id).where(run.c.job == job.key, run.c.id < summary.run_id)
    read = select(seed.c.number, seed.c.source).where(
        seed.c.run_id.in_(earlier), seed.c.outcome == "found", seed.c.reason.is_(None)
    )
    for number, source in connection.execute(read.distinct()) if locked else ():
        if start := locked.get(number):
            yield source, f"{start.url} used to be readable, and now asks for a sign-in. {_RENEW}"


def _wsdls(connection: Connection, job: Job, run_id: int) -> Iterator[tuple[str, str]]:
    """One dead WSDL is a result. A sign-in, or the loss of most of a site's, needs attention."""
    known: Counter[str] = Counter()
    unread: dict[str, dict[str, str]] = defaultdict(dict)
    for row in absences.known_roots(connection, job.key):
        known[row.source] += 1
        if row.run_id != run_id and IN_ZIP not in row.url and row.missed_run != run_id:
            result = result_of(connection, run_id, url_key(row.url))
            if result is None:
                unread[row.source][row.url] = "its start URL could not be read"
            elif (result.row.state, result.row.content) != ("done", "wsdl"):
                unread[row.source][row.url] = result.failure(result.row.reason or "not-wsdl")
    for source, reasons in unread.items():
        locked = [at for at, why in reasons.items() if why in LOGIN and _is_ours(job, source, at)]
        if locked or 2 * len(reasons) > known[source]:
            first = (locked or list(reasons))[0]
            remedy = _RENEW if locked else "retry=1 tries again."
            yield (
                source,
                (
                    f"The job can no longer read {counted(len(reasons), 'WSDL')} "
                    f"that it had from {source}, such as {first} "
                    f"({reasons[first]}). {remedy} If the loss is for good, `wsdlhunter forget "
                    f"{host_of(first)}` drops that host's services."
                ),
            )


def _is_ours(job: Job, source: str, address: str) -> bool:
    """A stranger whom a registry lists may lock a WSDL away, and no login of ours has expired."""
    is_own = host_of(address).removeprefix("www.") == host_of(f"http://{source}")
    return is_own or job.whole_sites or bool(job.config.credentials)
