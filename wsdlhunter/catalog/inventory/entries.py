"""Make entries: of the catalog's services, and of addresses that only a file has named."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from urllib.parse import unquote

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.inventory.merging import MAX_INDEXED, Entry, kin_of
from wsdlhunter.catalog.schema import run, seed, seed_row, seed_service, service, usage, usage_file
from wsdlhunter.catalog.search.subjects import Subject
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.extract.usages.addresses import is_local, path_evidence, service_address
from wsdlhunter.scope.addresses import asks_for_wsdl, endpoint_of, place_of
from wsdlhunter.scope.gaps import LOGIN, NO_ANSWER
from wsdlhunter.urls import host_of, location_of, origin_of, text_key
from wsdlhunter.wsdl.reading.addresses import means_another_machine

_NAME_HEADINGS = ("service", "service name")  # In a seeds sheet.
_BARRED = ("login", "unreachable")


def of_service(subject: Subject) -> Entry:
    row, [facts] = subject.row, subject.facts
    # A listing that has left its page stays, and must not speak for those that are still there.
    listings = sorted(subject.listings, key=lambda each: -each.last_seen.toordinal())
    entry = Entry(row.id, row.name, "unpublished")
    entry.requests = None if facts.requests is None else int(facts.requests)
    entry.last_used = _iso(facts.last_used)
    if row.kind in ("service", "interface"):
        _describe(entry, subject)
    else:
        address = next((each.address for each in subject.endpoints), None) or row.wsdl_url
        _locate(entry, address)
        names = [each.name for each in listings if not each.unnamed]
        entry.name, entry.is_named = (names[0], True) if names else (row.name, False)
        if row.kind == "listing":
            _explain(entry, next((each.wsdl_error for each in listings), None))
    if subject.probes:
        entry.up = any(each.up for each in subject.probes)
    said = [(each.provider, each.environment) for each in listings]
    # A sheet's row about the service outranks a page, but its row about a whole site does not.
    is_about_it = facts.seed_url and _place(facts.seed_url) in entry.places
    said.insert(0 if is_about_it else len(said), (facts.owner, facts.environment))
    entry.owner, entry.environment = (_said(*values) for values in zip(*said, strict=True))
    return entry


def of_addresses(connection: Connection, earlier: Mapping[int, Entry | None]) -> dict[int, Entry]:
    """What logs, configuration and seeds files name, and no service of the catalog is linked to."""
    failures = _failed_seeds(connection)
    entries: dict[int, Entry] = {}

    def entry_at(url: str, is_certain: bool = True) -> Entry | None:
        id_ = address_id(url)
        failure, old = failures.get(_place(url)), earlier.get(id_)
        if id_ not in entries and (is_certain or old or (failure and failure.outcome in _BARRED)):
            name = unquote(_endpoint(url).partition("?")[0].rstrip("/").rpartition("/")[2])
            entries[id_] = Entry(id_, name[:MAX_INDEXED], "unavailable", is_named=False)
            _locate(entries[id_], url)
            # The run that asked for it may have been pruned.
            reason = failure.reason if failure else old.reason if old else None
            _explain(entries[id_], reason if url.startswith("http") else "not-http")
        return entries.get(id_)

    for row in _unlinked_usages(connection):
        if entry := entry_at(row.address):
            if row.requests is not None:
                entry.requests = (entry.requests or 0) + int(row.requests)
            entry.last_used = max(entry.last_used or "", _iso(row.last_used) or "") or None
    linked = select(seed_service.c.key).join(service, service.c.id == seed_service.c.service_id)
    unlinked = select(seed_row).where(~linked.where(seed_service.c.key == seed_row.c.key).exists())
    for row in connection.execute(unlinked.order_by(seed_row.c.key)):
        name = _said(*(v for k, v in sorted(row.facts.items()) if k.lower() in _NAME_HEADINGS))
        evidence = path_evidence(row.url)
        if (name or evidence > 0) and (entry := entry_at(row.url, evidence == 3)):
            entry.owner, entry.environment = _said(row.owner), _said(row.environment)
            entry.name, entry.is_named = name or entry.name, bool(name)
    for row in failures.values():
        # What a log or code named is listed only for as long as that file is kept and names it.
        if "seeds" in row.arguments and not row.is_usage and path_evidence(row.url) == 3:
            entry_at(row.url)
    return entries


def address_id(url: str) -> int:
    """The id of the entry for an address that no service of the catalog is linked to."""
    return -1 - _place(url) % 2**62


def _describe(entry: Entry, subject: Subject) -> None:
    row, [facts] = subject.row, subject.facts
    home = row.wsdl_url or ""
    ports = [each for each in subject.endpoints if _is_usable(each, home)]
    ports.sort(
        key=lambda port: (
            _place(port.address) != _place(home),
            not port.address.startswith("http"),
            not (port.protocol or "").startswith("soap"),
        )
    )
    addresses = list(filter(None, [*(each.address for each in ports), home]))
    entry.address = next(iter(addresses), None)
    entry.places = list(dict.fromkeys(map(_place, addresses)))
    entry.state = "gone" if row.gone_at else "complete" if facts.complete else "incomplete"
    entry.contract, entry.namespace = facts.contract, facts.target_namespace or ""
    entry.stack, entry.security = row.stack, facts.security
    entry.operations = len(subject.operations)
    entry.is_generated = asks_for_wsdl(home) or home.endswith("/mex")
    entry.kin = kin_of(row.name, entry.namespace, (each.name for each in subject.operations))
    entry.reason = facts.outage
    if entry.reason in NO_ANSWER and entry.places[0] == _place(home):
        entry.up = False


def _is_usable(port: AnyRow, wsdl_url: str) -> bool:
    if port.flag not in ("localhost", "placeholder"):
        return bool(port.address)
    host = host_of(port.address or "")
    if not host or means_another_machine(port.address, wsdl_url):
        return False
    return host == host_of(wsdl_url) or not is_local(port.address)


def _locate(entry: Entry, url: str | None) -> None:
    if url:
        entry.address, entry.places = _endpoint(url), [_place(url)]


def _explain(entry: Entry, reason: str | None) -> None:
    """Say why there is no WSDL."""
    entry.reason, entry.state = reason, "unavailable"
    if reason in LOGIN:
        entry.state = "login"
    elif reason in NO_ANSWER:
        entry.state, entry.up = "unreachable", False
    elif reason == "not-http":
        entry.state = reason


def _unlinked_usages(connection: Connection) -> Iterator[AnyRow]:
    query = (
        select(usage.c.address, usage_file.c.site)
        .add_columns(func.sum(usage.c.requests).label("requests"))
        .add_columns(func.max(usage.c.last_used).label("last_used"))
        .join(usage_file, usage_file.c.id == usage.c.file_id)
        .where(~select(service.c.id).where(service.c.id == usage.c.service_id).exists())
        .group_by(usage.c.address, usage_file.c.site)
    )
    for row in sorted(connection.execute(query), key=lambda row: row.address):
        # Every project has a localhost of its own, which names no service.
        if not is_local(row.address) or origin_of(row.address) == row.site:
            yield row


def _failed_seeds(connection: Connection) -> dict[int, AnyRow]:
    """By place, the start URLs that gave no service when each job last ended."""
    latest = select(func.max(run.c.id)).where(run.c.finished_at.is_not(None)).group_by(run.c.job)
    query = (
        select(*seed.c["url", "outcome", "reason", "is_usage"], run.c.arguments)
        .join(run, run.c.id == seed.c.run_id)
        .where(run.c.id.in_(latest), seed.c.outcome != "found", seed.c.source != "")
        .order_by(run.c.id, seed.c.number)
    )
    return {_place(row.url): row for row in connection.execute(query)}


def _endpoint(url: str) -> str:
    return endpoint_of(url) if asks_for_wsdl(url) else url


@lru_cache(maxsize=256)
def _place(url: str) -> int:
    """Equal for an endpoint, its `?wsdl` and its `/mex`, in any scheme and case."""
    address = service_address(location_of(url)).partition("?")
    return text_key(f"{place_of(address[0]).rstrip('/') or url}?{address[2]}")


def _said(*values: str | None) -> str | None:
    return next((value[:MAX_INDEXED] for value in values if value), None)


def _iso(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
