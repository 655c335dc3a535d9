"""Keep what pages claim, and from that the listings that are read without a profile.

A listing is merged anew with each claim of its address, and once more when the run has read all
pages. So the order of the pages does not count, nor which worker read them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import fields

from sqlalchemy import Connection, bindparam, delete, insert, select

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.recording import listings
from wsdlhunter.catalog.schema import claim, listing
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
from wsdlhunter.extract.directories.merging import (
    MOST_STEPS,
    Directory,
    Merged,
    description_url,
    location_of,
)
from wsdlhunter.items import Claim, Found, Provider
from wsdlhunter.urls import url_key

_FIELDS = [spec.name for spec in fields(Claim)]
_DETAILS: tuple[str, ...] = (
    "provider",
    "country",
    "description",
    "tags",
    "category",
    "environment",
    "facts",
)
_DETAILS += ("availability", "monitored_since")
_ADD = insert(claim)
_OF_RUN = select(claim).where(claim.c.run_id == bindparam("run"))
_AT, _ABOUT = _OF_RUN.where(claim.c.location.in_(AMONG)), _OF_RUN.where(claim.c.about.in_(AMONG))
_LISTINGS_AT = select(listing).where(listing.c.location.in_(AMONG)).order_by(listing.c.id)
_LISTINGS_OF = select(listing).where(
    listing.c.registry == bindparam("registry"), listing.c.key.in_(AMONG)
)


def store(connection: Connection, run_id: int, found: list[Found[Claim]]) -> None:
    rows: list[Values] = [
        {"run_id": run_id, "seed": each.visit.task.seed, "registry": each.source}
        | {"about": url_key(each.item.about or ""), "location": location_of(each.item)}
        | {"content": {name: getattr(each.item, name) for name in _FIELDS}}
        | {"seen_at": each.visit.fetched_at}
        for each in found
    ]
    execute_many(connection, _ADD, rows)
    for locations in batches(sorted({row["location"] for row in rows} - {None})):
        _merge(connection, run_id, locations, is_final=False)


def locations_to_conclude(connection: Connection, run_id: int) -> list[int]:
    """All but those that `site` has met only on a page of their own, where no more can be said."""
    other = claim.alias()
    others = select(other.c.id).where(other.c.run_id == run_id, other.c.id != claim.c.id)
    own = select(listing.c.id).where(
        listing.c.registry == claim.c.registry,
        listing.c.key == claim.c.about,
        listing.c.location == claim.c.location,
        listing.c.run_id == run_id,
        listing.c.reader == listings.IN_PASSING,
    )
    query = select(claim.c.location).where(
        claim.c.run_id == run_id,
        claim.c.location.is_not(None),
        ~own.exists()
        | others.where(other.c.location == claim.c.location).exists()
        | others.where(other.c.about == claim.c.about).exists(),
    )
    return list(connection.scalars(query.distinct().order_by(claim.c.location)))


def conclude_providers(connection: Connection, run_id: int) -> None:
    """Tonight's listings have the last word on their providers, also those not merged again."""
    query = select(*listing.c["registry", "provider", "country"]).where(
        listing.c.run_id == run_id,
        listing.c.reader == listings.IN_PASSING,
        listing.c.provider.is_not(None),
    )
    rows = connection.execute(query.order_by(listing.c.location, listing.c.id))
    named = [(registry, Provider(name, country)) for registry, name, country in rows]
    listings.keep_providers(connection, named, overwrite=True)


def conclude(connection: Connection, run_id: int, locations: list[int]) -> None:
    """For a run that has read all its pages."""
    _merge(connection, run_id, locations, is_final=True)


def _merge(connection: Connection, run_id: int, locations: list[int], is_final: bool) -> None:
    told: dict[str, dict[int, list[AnyRow]]] = defaultdict(lambda: defaultdict(list))
    claims: dict[int, Claim] = {}
    for row in fetch(connection, _AT, run=run_id, among=locations):
        told[row.registry][row.location].append(row)
        claims[row.id] = Claim(**row.content)
    directory = _directory_around(connection, run_id, claims.values())
    stored: dict[tuple[str, int], list[AnyRow]] = defaultdict(list)
    for row in fetch(connection, _LISTINGS_AT, among=locations):
        stored[row.registry, row.location].append(row)
    for registry, by_location in told.items():
        merged = {
            at: directory.merge(claims[r.id] for r in rows) for at, rows in by_location.items()
        }
        writer = _Writer(connection, run_id, registry, is_final)
        everyone = (each for group in merged.values() for each in group)
        writer.look_up(url for each in everyone for url in each.own_pages or each.urls())
        for location, rows in by_location.items():
            writer.replace(stored[registry, location], merged[location], rows)
        writer.finish(directory.provider_pages)


def _directory_around(
    connection: Connection, run_id: int, mentions: Collection[Claim]
) -> Directory:
    """The pages of some mentions, and all that lead to them."""
    about: dict[int, list[Claim]] = {}
    wanted = {url_key(url) for each in mentions for url in (each.page, each.about) if url}
    for _ in range(MOST_STEPS):
        about |= {key: [] for key in wanted}
        above = set()
        for row in fetch_among(connection, _ABOUT, wanted, run=run_id):
            about[row.about].append(Claim(**row.content))
            above.add(row.content["page"])
        wanted = set(map(url_key, above)) - about.keys()
    return Directory(about)


class _Writer:
    """Brings a registry's rows into line with its merged listings, keeping each row's identity."""

    def __init__(self, connection: Connection, run_id: int, registry: str, is_final: bool) -> None:
        self._connection, self._run_id = connection, run_id
        self._registry, self._is_final = registry, is_final
        self._by_key: dict[int, AnyRow | None] = {}
        self._added: dict[int, Values] = {}
        self._changed: dict[int, Values] = {}
        self._kept: set[int] = set()
        self._new_keys: set[int] = set()
        self._spare: list[AnyRow] = []
        self._providers: list[Provider] = []

    def look_up(self, urls: Iterable[str]) -> None:
        keys = set(map(url_key, urls)) - self._by_key.keys()
        rows = fetch_among(self._connection, _LISTINGS_OF, keys, registry=self._registry)
        self._by_key |= dict.fromkeys(keys) | {row.key: row for row in rows}

    def replace(self, old: list[AnyRow], merged: list[Merged], claims: list[AnyRow]) -> None:
        """A listing is known by its own page, else by its address and provider."""
        pairs: dict[int, AnyRow] = {}

        def pair(number: int, rows: Iterable[AnyRow | None]) -> None:
            row = next((each for each in rows if each and each.id not in self._kept), None)
            if row and number not in pairs:
                pairs[number] = row
                self._kept.add(row.id)

        for number, each in enumerate(merged):
            pair(number, (self._by_key.get(url_key(url)) for url in each.own_pages))
        for number, each in enumerate(merged):
            provider = each.values.get("provider", "").casefold()
            pair(number, (row for row in old if (row.provider or "").casefold() == provider))
        for number, each in enumerate(merged):
            # Until the end, another provider's row may be one that the run has yet to meet.
            free = [row for row in old if not (row.provider and "provider" in each.values)]
            renamed = [row for row in old if self._is_final and not self._is_exact(row)]
            pair(number, free + renamed)
            self._write(each, pairs.get(number), claims)
        self._spare += [row for row in old if row.run_id == self._run_id and row.reader]

    def finish(self, provider_pages: dict[str, str]) -> None:
        connection = self._connection
        spare = [row for row in self._spare if row.id not in self._kept]
        if spare:
            connection.execute(delete(listing).where(listing.c.id.in_([row.id for row in spare])))
        update_by_id(connection, listing, [self._changed[id_] for id_ in sorted(self._changed)])
        upsert(connection, listing, list(self._added.values()), "registry", "key")
        left = {row.service_id for row in spare if row.service_id}
        listings.drop_unlisted(connection, left)
        reindex.services(connection, left)
        for each in self._providers:
            each.url = provider_pages.get(each.name)
        providers = [(self._registry, each) for each in self._providers]
        listings.keep_providers(connection, providers, overwrite=self._is_final)

    def _write(self, merged: Merged, old: AnyRow | None, claims: list[AnyRow]) -> None:
        in_passing = claims[0].content["in_passing"]
        if old and (self._is_exact(old) or (in_passing and old.reader != listings.IN_PASSING)):
            return  # A profile, or a crawl of the directory as such, knows it better.
        item, url = merged.listing(), self._url_for(merged, old)
        values = {name: getattr(item, name) for name in listings.FIELDS}
        is_final = self._is_final or (in_passing and len(claims) == 1 and merged.own_pages)
        if old and (not is_final or old.url in merged.unread_pages):
            # Its own page is yet to come, or did not answer tonight.
            values |= {name: getattr(old, name) for name in _DETAILS if name not in merged.values}
        if old and "name" not in merged.values:
            values["name"] = old.name
        values |= {
            "unnamed": "name" not in merged.values,
            "bare": in_passing and all(values[name] in (None, [], {}) for name in _DETAILS),
            "reader": listings.IN_PASSING if in_passing else listings.GENERAL,
            "url": url,
            "key": url_key(url),
            "location": claims[0].location,
            "run_id": self._run_id,
            "seed": min(each.seed for each in claims),
            "last_seen": max(each.seen_at for each in claims),
        }
        awaits: Values = {"awaits": url_key(description_url(merged.address, merged.is_wsdl))}
        if values["provider"]:
            self._providers.append(Provider(values["provider"], values["country"]))
        if old is None:
            if namesake := self._by_key.get(values["key"]):
                listings.note_change(self._connection, namesake, values)
            self._added[values["key"]] = values | awaits | {"registry": self._registry}
        elif any(getattr(old, name) != value for name, value in values.items()):
            listings.note_change(self._connection, old, values)
            self._changed[old.id] = values | awaits | {"row_id": old.id}

    def _is_exact(self, row: AnyRow) -> bool:
        return bool(row.run_id == self._run_id and not row.reader)

    def _url_for(self, merged: Merged, old: AnyRow | None) -> str:
        """Its own page. A row keeps the URL that it first had, wherever it has moved since."""
        if old and (not merged.own_pages or old.key in map(url_key, merged.own_pages)):
            return str(old.url)
        for url in merged.urls():
            if (key := url_key(url)) not in self._by_key:
                self.look_up([url])
            if not self._by_key[key] and key not in self._new_keys:
                self._new_keys.add(key)
                return url
        return str(old.url) if old else url
