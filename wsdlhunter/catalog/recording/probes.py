"""Availability checks."""

from sqlalchemy import Connection, insert

from wsdlhunter.catalog import reindex
from wsdlhunter.catalog.schema import probe
from wsdlhunter.items import ENDPOINT, Found, Probe

_COPIED = ("url", "target", "up", "milliseconds", "reason")


def store(connection: Connection, run_id: int, found: list[Found[Probe]]) -> None:
    rows = [
        {"service_id": service_id, "run_id": run_id, "checked_at": each.visit.fetched_at}
        | {name: getattr(each.item, name) for name in _COPIED}
        for each in found
        for service_id in each.item.service_ids
    ]
    if rows:
        connection.execute(insert(probe), rows)
    # The index knows which endpoints are up.
    endpoints = (each.item for each in found if each.item.target == ENDPOINT)
    reindex.services(connection, (id_ for item in endpoints for id_ in item.service_ids))
