"""Keep what a seeds sheet says of each start URL, for the services that it leads to."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, select

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.frontier.summaries import services_by_seed
from wsdlhunter.catalog.schema import listing, seed_row, seed_service, service
from wsdlhunter.catalog.statements import batches, upsert
from wsdlhunter.items import Seed
from wsdlhunter.scope.addresses import place_of
from wsdlhunter.urls import host_of, site_of, url_key


def store(connection: Connection, run_id: int, seeds: Sequence[Seed]) -> None:
    """For a run that has reached its end."""
    rows = {
        url_key(each.link.url): {"key": url_key(each.link.url), "url": each.link.url}
        | {"host": host_of(each.link.url), "source": each.source, "read_at": now()}
        | {"owner": said.owner, "environment": said.environment, "facts": said.facts}
        for each in seeds
        if (said := each.facts)
    }
    if not rows:
        return
    upsert(connection, seed_row, list(rows.values()), "key")
    by_site = defaultdict(list)
    for each in seeds:
        by_site[site_of(each.link.url)].append(each)
    links = {}
    # What a site only mentions is no find, but its services are its owner's all the same.
    mentioned = select(*listing.c["seed", "service_id", "wsdl_url"]).where(
        listing.c.run_id == run_id, listing.c.wsdl_error.is_not(None), listing.c.service_id > 0
    )
    for number, service_id, url in (
        *connection.execute(mentioned),
        *connection.execute(services_by_seed(run_id)),
    ):
        nearest = _nearest(url, by_site[site_of(url)]) if url else None
        if nearest or service_id not in links:
            links[service_id] = url_key((nearest or seeds[number]).link.url)
    linked = [{"service_id": each, "key": key} for each, key in links.items() if key in rows]
    upsert(connection, seed_service, linked, "service_id")
    # A row may have changed for a service that this run did not reach.
    for keys in batches(rows):
        theirs = select(seed_service.c.service_id).where(seed_service.c.key.in_(keys))
        reindex.services(connection, connection.scalars(theirs))


def forget(connection: Connection, sources: Collection[str]) -> None:
    """Call it once the services are gone."""
    connection.execute(delete(seed_row).where(seed_row.c.source.in_(sources)))
    has_row = seed_service.c.key.in_(select(seed_row.c.key))
    has_service = seed_service.c.service_id.in_(select(service.c.id))
    unlinked = delete(seed_service).where(~(has_row & has_service))
    reindex.services(connection, connection.scalars(unlinked.returning(seed_service.c.service_id)))


def _nearest(wsdl_url: str, seeds: list[Seed]) -> Seed | None:
    """A find is credited to whichever start URL came first, but it belongs to the one above it."""
    place = place_of(wsdl_url).rstrip("/") + "/"
    above = [each for each in seeds if place.startswith(place_of(each.link.url).rstrip("/") + "/")]
    return max(above, key=lambda each: len(place_of(each.link.url)), default=None)
