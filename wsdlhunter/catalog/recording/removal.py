"""Delete roots and services with all that hangs on them."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Column, Connection, delete, select

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog import schema as t
from wsdlhunter.catalog.recording import blobs
from wsdlhunter.catalog.statements import batches
from wsdlhunter.urls import url_key

_OF_A_SERVICE = (t.operation, t.endpoint, t.content, t.version, t.change, t.probe, t.outage)


def bundles_of(connection: Connection, root_ids: Iterable[int]) -> dict[str, list[str]]:
    """The folders and files to pass to `Bundles.remove`, once the removal is committed."""
    bundles: dict[str, list[str]] = {}
    written = select(t.root.c.bundle, t.root.c.bundle_files).where(t.root.c.bundle.is_not(None))
    for batch in batches(root_ids):
        bundles.update(connection.execute(written.where(t.root.c.id.in_(batch))).all())
    return bundles


def services_of(connection: Connection, root_ids: Iterable[int]) -> set[int]:
    return set(among(connection, t.service.c.id, t.service.c.root_id, root_ids))


def remove(
    connection: Connection, root_ids: Collection[int], service_ids: Iterable[int] = ()
) -> None:
    """Delete the roots with their services, and those other services. Shared documents stay."""
    services = services_of(connection, root_ids) | set(service_ids)
    closures = among(connection, t.version.c.parts, t.version.c.service_id, services)
    parts = [part for closure in closures for part in closure if "sha256" in part]
    delete_rows(connection, root_ids, services)
    if parts:
        unused = {url_key(part["url"]) for part in parts} - _documents_in_use(connection)
        delete_among(connection, t.document.c.key, unused)
        delete_among(connection, t.capture.c.key, unused)
        blobs.drop_unused(connection, {part["sha256"] for part in parts})


def delete_rows(
    connection: Connection, root_ids: Collection[int], service_ids: Collection[int]
) -> None:
    """Their documents and bytes stay."""
    for column in (t.root.c.id, t.alias.c.root_id, t.sighting.c.root_id):
        delete_among(connection, column, root_ids)
    for column in (t.service.c.id, *(table.c.service_id for table in _OF_A_SERVICE)):
        delete_among(connection, column, service_ids)
    reindex.services(connection, service_ids)


def among(
    connection: Connection, wanted: Column[Any], key: Column[Any], values: Iterable[int]
) -> list[Any]:
    queries = (select(wanted).where(key.in_(batch)) for batch in batches(values))
    return [value for query in queries for value in connection.scalars(query)]


def delete_among(connection: Connection, column: Column[Any], values: Iterable[Any]) -> None:
    for batch in batches(values):
        connection.execute(delete(column.table).where(column.in_(batch)))


def _documents_in_use(connection: Connection) -> set[int]:
    versions = connection.scalars(select(t.version.c.parts).execution_options(yield_per=1000))
    return {url_key(part["url"]) for parts in versions for part in parts if "url" in part}
