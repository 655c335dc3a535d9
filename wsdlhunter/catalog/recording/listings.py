"""Registries' entries, and the link from each to a service."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, select

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.frontier.queue import Frontier, QueuedLink
from wsdlhunter.catalog.frontier.results import Result, result_of
from wsdlhunter.catalog.recording import roots
from wsdlhunter.catalog.recording.readings import MAX_NAME
from wsdlhunter.catalog.schema import endpoint, listing, probe, provider, service, url
from wsdlhunter.catalog.search.subjects import LISTED
from wsdlhunter.catalog.statements import (
    AMONG,
    AnyRow,
    Values,
    batches,
    fetch,
    fetch_among,
    fetch_first,
    fetch_value,
    insert_one,
    update_by_id,
    upsert,
)
from wsdlhunter.items import (
    ENDPOINT,
    IMPORT,
    PAGE,
    WSDL,
    WSDL_PRIORITY,
    Found,
    Link,
    Listing,
    Origin,
    Provider,
)
from wsdlhunter.scope.addresses import whole_of, with_query
from wsdlhunter.urls import host_of, location_key, text_key, url_key

# The readers of listings, besides profiles and UDDI.
GENERAL, IN_PASSING = "general", "site"

_MOST_TRIES = 3
FIELDS = [spec.name for spec in fields(Listing)]
_PENDING = (listing.c.run_id == bindparam("run"), listing.c.awaits.is_not(None))
_EXACT = listing.c.reader.is_(None)
_other = listing.alias("other")
_HAS_SIBLING = select(_other.c.id).where(
    _other.c.service_id == listing.c.service_id, _other.c.id != listing.c.id
)
_STORED = select(*listing.c["key", "service_id", *LISTED]).where(
    listing.c.registry == bindparam("registry"), listing.c.key.in_(AMONG)
)
_WAITING = (
    select(*listing.c["id", "registry", "name", "url", "wsdl_url", "service_id", "awaits"])
    .add_columns(*listing.c["last_seen", "fallback_urls", "location", "reader", "unnamed"])
    .add_columns(listing.c.wsdl_error, url.c.root_id, _HAS_SIBLING.exists().label("has_sibling"))
    .outerjoin(url, (url.c.run_id == listing.c.run_id) & (url.c.key == listing.c.awaits))
    .where(*_PENDING, url.c.unsettled.is_(None))
)
_READY = _WAITING.where(
    (url.c.id.is_(None) & _EXACT) | url.c.state.concat("").in_(("done", "error"))
)
_ANY_READY = _READY.limit(1)
_TAKE_READY = _READY.limit(400).with_for_update(of=listing, skip_locked=True)
_AWAITING = select(listing.c.awaits, listing.c.service_id).where(
    *_PENDING,
    listing.c.awaits.in_(AMONG),
    listing.c.service_id.is_not(None),
)
_SERVICES = select(*service.c["id", "root_id", "name", "kind", "gone_at"]).order_by(service.c.id)
_OF_ROOTS = _SERVICES.where(service.c.root_id.in_(AMONG))


class _End(NamedTuple):
    """What came of a listing's addresses."""

    row: AnyRow
    address: str
    root_id: int | None
    error: str | None
    zone: str | None


def store(connection: Connection, run_id: int, found: list[Found[Listing]]) -> None:
    rows = {}
    for each in found:
        item = each.item
        rows[each.source, url_key(item.url)] = {name: getattr(item, name) for name in FIELDS} | {
            "registry": each.source,
            "key": url_key(item.url),
            "run_id": run_id,
            "seed": each.visit.task.seed,
            "awaits": url_key(item.wsdl_url) if item.wsdl_url else 0,
            "last_seen": each.visit.fetched_at,
            "location": location_key(item.wsdl_url) if item.wsdl_url else None,
            **dict.fromkeys(("reader", "bare", "unnamed")),
        }
    for registry in {registry for registry, _ in rows}:
        keys = (key for source, key in rows if source == registry)
        for old in fetch_among(connection, _STORED, keys, registry=registry):
            note_change(connection, old, rows[registry, old.key])
    upsert(connection, listing, list(rows.values()), "registry", "key")
    named = [
        (each.source, Provider(each.item.provider, each.item.country))
        for each in found
        if each.item.provider
    ]
    keep_providers(connection, named, overwrite=False)


def note_change(connection: Connection, old: AnyRow, values: Values) -> None:
    """Call before a listing is overwritten. Most say each night what they said before."""
    if old.service_id and any(getattr(old, name) != values[name] for name in LISTED):
        reindex.services(connection, [old.service_id])


def store_providers(connection: Connection, run_id: int, found: list[Found[Provider]]) -> None:
    keep_providers(connection, [(each.source, each.item) for each in found], overwrite=True)


def services_awaiting(
    connection: Connection, run_id: int, keys: Sequence[int]
) -> dict[int, list[int]]:
    """By the key of a WSDL, the services that its listings have had so far."""
    found: dict[int, list[int]] = {}
    for key, service_id in fetch_among(connection, _AWAITING, keys, run=run_id):
        found.setdefault(key, []).append(service_id)
    return found


def any_ready(connection: Connection, run_id: int) -> bool:
    return bool(fetch(connection, _ANY_READY, run=run_id))


def any_pending(connection: Connection, run_id: int) -> bool:
    query = select(listing.c.id).where(*_PENDING, _EXACT).limit(1)
    return connection.execute(query, {"run": run_id}).first() is not None


def link(connection: Connection, frontier: Frontier, origin: Origin) -> list[int]:
    """Give a service to each listing whose WSDL now has an outcome, and return those services."""
    rows = fetch(connection, _TAKE_READY, run=frontier.run_id)
    ends, followed, leads = [], [], []
    for row in rows:
        root_id, error, zone, address = row.root_id, None, None, row.wsdl_url
        if root_id is None and row.reader:
            # Discovery has other ways to a WSDL, so a failure counts only at the run's end.
            end = result_of(connection, frontier.run_id, row.awaits)
            awaits = end.row.key if end and not _is_dead(end) else 0
            followed.append({"row_id": row.id, "awaits": awaits})
            continue
        if root_id is None or row.fallback_urls:
            address, result = _best_address(connection, frontier.run_id, row)
            if isinstance(result, QueuedLink):
                leads.append(result)
                followed.append({"row_id": row.id, "awaits": url_key(address)})
                continue
            if result and (result.pending or result.row.unsettled):
                followed.append({"row_id": row.id, "awaits": result.row.key})
                continue
            root_id, zone = (result.row.root_id, result.row.zone) if result else (None, None)
            if root_id is None:
                error = result.failure("not-wsdl") if result else _unfetched(row)
                root_id = roots.root_at(connection, row.wsdl_url) if row.wsdl_url else None
        ends.append(_End(row, address, root_id, error, zone))
    update_by_id(connection, listing, followed)
    found = _attach(connection, ends, origin)
    frontier.wake(connection, frontier.add(connection, leads))
    return found


def link_rest(connection: Connection, run_id: int, origin: Origin) -> list[int]:
    """With an empty frontier, give a service to each listing that its own address gave none."""
    waiting = _WAITING.where(~_EXACT).order_by(listing.c.id).with_for_update(of=listing)
    rows = connection.execute(waiting, {"run": run_id}).all()
    if not rows:
        return []
    # A WSDL that was found on another host, in another spelling or by the endpoint's help page.
    led_to: dict[int, list[int]] = defaultdict(list)
    tries = select(url.c.via, url.c.key).where(url.c.run_id == run_id, url.c.via.is_not(None))
    for via, key in connection.execute(tries.where(url.c.kind.not_in((PAGE, IMPORT)))):
        led_to[url_key(via)].append(key)
    ports = select(endpoint.c.address, service.c.root_id).join(
        service, (service.c.id == endpoint.c.service_id) & service.c.root_id.is_not(None)
    )
    described = {
        address: root_id
        for addresses in batches({row.wsdl_url for row in rows})
        for address, root_id in connection.execute(ports.where(endpoint.c.address.in_(addresses)))
    }
    ends = [_last_word(connection, run_id, row, led_to, described) for row in rows]
    return _attach(connection, ends, origin)


def _last_word(
    connection: Connection,
    run_id: int,
    row: AnyRow,
    led_to: dict[int, list[int]],
    described: dict[str, int],
) -> _End:
    address = row.wsdl_url
    is_endpoint = row.location != location_key(address)
    asked = with_query(address) if is_endpoint else whole_of(address) or address
    keys, results = [url_key(asked), url_key(address)], []
    for key in keys:
        if result := result_of(connection, run_id, key):
            results.append(result)
            # A page that leads to many is a list of services, and not this one's.
            onward = led_to.get(result.row.key, [])
            keys += [each for each in onward if each not in keys and len(onward) <= _MOST_TRIES]
    if found := next((each.row for each in results if each.row.root_id), None):
        return _End(row, address, found.root_id, None, found.zone)
    if is_endpoint and address in described:
        return _End(row, address, described[address], None, None)
    if results:
        error, zone = results[0].failure(results[0].row.reason or "not-wsdl"), results[0].row.zone
    else:
        error, zone = "not-tried" if address.startswith("http") else "not-http", None
    return _End(row, address, roots.root_at(connection, asked), error, zone)


def _attach(connection: Connection, ends: list[_End], origin: Origin) -> list[int]:
    """Return the services to report. `site` reports only those that it has found to exist."""
    offered = _services_of(connection, {end.root_id for end in ends if end.root_id})
    linked, found, left, changed = [], [], set(), set()
    for row, address, root_id, error, zone in ends:
        choice = _choose(row, offered.get(root_id or 0, []))
        service_id = choice.id if choice else _placeholder(connection, row, origin, zone)
        name = choice.name if choice and row.unnamed else row.name
        linked.append(
            {"row_id": row.id, "awaits": None, "wsdl_url": address, "wsdl_error": error}
            | {"service_id": service_id, "name": name}
        )
        found += [] if error and row.reader == IN_PASSING else [service_id]
        left |= {row.service_id} - {service_id, None}
        is_same = (service_id, name, error) == (row.service_id, row.name, row.wsdl_error)
        # Of a service's listings, the one that was seen last speaks for it.
        if not is_same or row.has_sibling:
            changed.add(service_id)
    update_by_id(connection, listing, linked)
    drop_unlisted(connection, left)
    reindex.services(connection, changed | left)
    return found


def _best_address(
    connection: Connection, run_id: int, row: AnyRow
) -> tuple[str, Result | QueuedLink | None]:
    """A listing's first address that is not known to be dead, or else its very first."""
    first = result_of(connection, run_id, url_key(row.wsdl_url)) if row.wsdl_url else None
    if first and _is_dead(first):
        for address in row.fallback_urls or ():
            result = result_of(connection, run_id, url_key(address))
            if result is None:
                onward, dead = Link(address, WSDL, WSDL_PRIORITY, hops=0), first.row
                return address, QueuedLink(onward, dead.depth, dead.seed, dead.zone, row.url)
            if not _is_dead(result):
                return address, result
    return row.wsdl_url, first


def _is_dead(result: Result) -> bool:
    return not (result.pending or result.row.unsettled or result.row.root_id)


def _unfetched(row: AnyRow) -> str:
    return "bad-url" if row.wsdl_url else "no-address"


def _services_of(connection: Connection, root_ids: set[int]) -> dict[int, list[AnyRow]]:
    found: dict[int, list[AnyRow]] = {}
    for row in fetch_among(connection, _OF_ROOTS, root_ids):
        found.setdefault(row.root_id, []).append(row)
    return found


def _choose(row: AnyRow, offered: list[AnyRow]) -> AnyRow | None:
    """The service of the listing's own name, else the first."""
    if not offered:
        return None
    return min(offered, key=lambda s: (bool(s.gone_at), s.name.casefold() != row.name.casefold()))


_KINDS = select(*service.c["id", "kind", "name", "wsdl_url"])
_OWN = _KINDS.filter_by(id=bindparam("id"))
_SAME = _KINDS.filter_by(location=bindparam("location"), name=bindparam("name"))
_BARE = _KINDS.filter_by(location=bindparam("location"), kind=ENDPOINT)


def _placeholder(connection: Connection, row: AnyRow, origin: Origin, zone: str | None) -> int:
    """The row of a listing that has no WSDL. One that has lost its WSDL keeps its service."""
    values: Values = {
        "location": location_key(row.wsdl_url) if row.wsdl_url else text_key("listing " + row.url),
        "name": row.name[:MAX_NAME],
    }
    if row.reader:
        values["location"] = row.location
        if endpoint_id := fetch_value(connection, _BARE, location=row.location):
            return int(endpoint_id)
    current = fetch_first(connection, _OWN, id=row.service_id) if row.service_id else None
    if current is None or current.kind == "listing":
        current = fetch_first(connection, _SAME, **values) or current
    if current and current.kind != "listing":
        return int(current.id)
    values |= {"wsdl_url": row.wsdl_url, "host": host_of(row.wsdl_url or "") or None}
    values |= {"last_seen": row.last_seen, "origin": origin, "zone": zone}
    if current is None:
        fresh = {"kind": "listing", "complete": False, "first_seen": row.last_seen}
        return insert_one(connection, service, values | fresh)
    update_by_id(connection, service, [{**values, "row_id": current.id}])
    if (current.name, current.wsdl_url) != (values["name"], row.wsdl_url):
        reindex.services(connection, [current.id])
    return int(current.id)


def drop_unlisted(connection: Connection, ids: set[int]) -> None:
    """Delete the placeholders that their listings have left for a real service."""
    if not ids:
        return
    listed = select(listing.c.id).where(listing.c.service_id == service.c.id).exists()
    unlisted = delete(service).where(service.c.id.in_(ids), service.c.kind == "listing", ~listed)
    dropped = list(connection.scalars(unlisted.returning(service.c.id)))
    connection.execute(delete(probe).where(probe.c.service_id.in_(dropped)))


def keep_providers(
    connection: Connection, found: list[tuple[str, Provider]], overwrite: bool
) -> None:
    """Each comes with the name of its registry."""
    rows: dict[tuple[str, str], Values] = {}
    for registry, each in found:
        name = each.name[:MAX_NAME]
        row = rows.setdefault((registry, name), {"registry": registry, "name": name})
        row["country"] = each.country or row.get("country")
        row["url"] = each.url or row.get("url")
    # A provider's own page has the last word; a listing only fills in what is unknown.
    upsert(
        connection,
        provider,
        list(rows.values()),
        "registry",
        "name",
        fill="new" if overwrite else "old",
    )
