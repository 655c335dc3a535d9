"""Remove a registry, site or host from the catalog, keeping what another source has too."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sqlalchemy import Connection, Select, delete, select, union, update

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog import schema as t
from wsdlhunter.catalog.frontier import gaps, leases, retention
from wsdlhunter.catalog.recording import archived, blobs, removal, seed_rows, usages
from wsdlhunter.catalog.statements import batches
from wsdlhunter.errors import UserError
from wsdlhunter.urls import ascii_host, host_of, site_of


@dataclass(slots=True)
class Plan:
    sources: set[str]
    host: str | None = None
    listings: set[int] = field(default_factory=set)
    roots: set[int] = field(default_factory=set)
    services: set[int] = field(default_factory=set)
    pages: set[int] = field(default_factory=set)
    runs: set[int] = field(default_factory=set)
    bundles: dict[str, list[str]] = field(default_factory=dict)
    files: set[int] = field(default_factory=set)  # Logs and code that were given as seeds.
    places: set[int] = field(default_factory=set)  # The addresses that such files name.
    has_gaps: bool = False
    kept: int = 0  # Roots that another source has too.

    def __bool__(self) -> bool:
        return bool(
            self.sources
            or self.services
            or self.pages
            or self.has_gaps
            or self.files
            or self.places
        )


def known_sources(connection: Connection) -> list[str]:
    columns = [t.sighting.c.source, t.listing.c.registry, t.provider.c.registry]
    columns += [t.seed.c.source, t.page.c.source, t.service.c.source, t.seed_row.c.source]
    return sorted(filter(None, connection.scalars(union(*map(select, columns)))))


def plan(connection: Connection, name: str) -> Plan:
    found = Plan({source for source in known_sources(connection) if _names(name, source)})
    if not found.sources:
        found.host = host_of(name if "://" in name else "//" + name) or None

    def ids(query: Select[Any]) -> set[int]:
        return set(connection.scalars(query))

    def owned(table: Any) -> Any:
        return table.c.host == found.host if found.host else table.c.source.in_(found.sources)

    ours = t.listing.c.registry.in_(found.sources)
    found.listings = ids(select(t.listing.c.id).where(ours))
    listed_elsewhere = select(t.listing.c.service_id).where(~ours, t.listing.c.service_id > 0)
    keep = ids(select(t.service.c.root_id).where(t.service.c.id.in_(listed_elsewhere)))
    if found.host:
        roots = ids(select(t.root.c.id).where(owned(t.root)))
    else:
        roots = ids(select(t.sighting.c.root_id).where(owned(t.sighting)))
        keep |= ids(select(t.sighting.c.root_id).where(~owned(t.sighting)))
    found.roots, found.kept = roots - keep, len(roots & keep)
    placeholders = select(t.service.c.id).where(
        t.service.c.root_id.is_(None),
        t.service.c.id.in_(select(t.listing.c.service_id).where(ours)) | owned(t.service),
        t.service.c.id.not_in(listed_elsewhere),
    )
    found.services = ids(placeholders) | removal.services_of(connection, found.roots)
    found.pages = ids(select(t.page.c.id).where(owned(t.page)))
    found.runs = ids(select(t.seed.c.run_id).where(t.seed.c.source.in_(found.sources)))
    found.runs -= ids(select(t.seed.c.run_id).where(t.seed.c.source.not_in([*found.sources, ""])))
    found.files = usages.files_under(connection, name)
    found.places = usages.on_sites(connection, partial(_names, name))
    found.has_gaps = not found.kept and bool(
        ids(select(t.gap.c.run_id).where(t.gap.c.host == found.host))
    )
    found.bundles = removal.bundles_of(connection, found.roots)
    return found


def forget(connection: Connection, name: str, clock: float) -> Plan:
    """Delete the rows. The caller deletes the plan's bundles once this is committed."""
    found = plan(connection, name)
    for run_id in connection.scalars(select(t.worker.c.run_id).distinct()).all():
        if leases.living(connection, run_id, clock):
            raise UserError(
                f"Run {run_id} is in progress. Stop it, or wait for it, then try again."
            )
    listed = removal.among(connection, t.listing.c.service_id, t.listing.c.id, found.listings)
    changed_runs = gaps.drop_notes(connection, found.sources, found.host)
    changed_runs = (changed_runs | gaps.drop_files(connection, name)) - found.runs
    digests = _forget_urls(connection, found)
    for ids, columns in (
        (found.listings, [t.listing.c.id]),
        (found.pages, [t.page.c.id, t.hit.c.page_id]),
        (found.runs, [t.run.c.id]),
        (found.sources, [t.provider.c.registry, t.claim.c.registry, t.sighting.c.source]),
    ):
        for column in columns:
            removal.delete_among(connection, column, ids)
    for host in filter(None, (found.host, *found.sources)):
        captures = t.archived
        digests.update(connection.scalars(select(captures.c.sha256).where(captures.c.host == host)))
        archived.forget(connection, host)
        connection.execute(delete(t.pattern).where(t.pattern.c.host == host_of("//" + host)))
    removal.remove(connection, found.roots, found.services)
    usages.remove(connection, found.files)
    usages.forget(connection, found.places, partial(_names, name))
    seed_rows.forget(connection, found.sources)
    gaps.rebuild(connection, changed_runs)
    blobs.drop_unused(connection, digests - {None})
    reindex.pages(connection, found.pages)
    reindex.services(connection, filter(None, listed))
    return found


def _names(name: str, source: str) -> bool:
    """A site may be named by its URL, with or without `www.` and the port."""
    if name == source:
        return True
    site = ascii_host(site_of(name) if "://" in name else name).removeprefix("www.")
    authority = source.partition("/")[0].removeprefix("www.")
    return bool(site) and site in (authority, authority.rpartition(":")[0])


def _forget_urls(connection: Connection, found: Plan) -> set[str]:
    """Drop the URLs, and the stored answers that would let a later run skip the download."""
    seeds = select(t.seed.c.number).where(
        t.seed.c.run_id == t.url.c.run_id, t.seed.c.source.in_(found.sources)
    )
    theirs = t.url.c.host == found.host if found.host else t.url.c.seed.in_(seeds)
    rows = connection.execute(
        delete(t.url).where(theirs).returning(t.url.c.key, t.url.c.sha256)
    ).all()
    for batch in batches(found.roots):
        rooted = delete(t.url).where(t.url.c.root_id.in_(batch))
        rows = [*rows, *connection.execute(rooted.returning(t.url.c.key, t.url.c.sha256))]
    removal.delete_among(connection, t.capture.c.key, {row.key for row in rows})
    # The rows of a run with other start URLs stay in their places, but name no source.
    connection.execute(update(t.seed).where(t.seed.c.source.in_(found.sources)).values(source=""))
    return {row.sha256 for row in rows if row.sha256} | retention.drop_frontiers(
        connection, found.runs
    )
