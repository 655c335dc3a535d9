"""Keep the inventory's rows in step with each commit, reading only those that it may change."""

import json
from collections.abc import Mapping
from dataclasses import fields
from operator import attrgetter

from sqlalchemy import Connection, bindparam, delete, insert, select, union

from wsdlhunter.catalog.inventory import entries, merging
from wsdlhunter.catalog.inventory.merging import Entry
from wsdlhunter.catalog.schema import inventory, inventory_key, usage
from wsdlhunter.catalog.statements import AMONG, Values, batches, execute_many, fetch_among, upsert

_STORED = select(inventory).where(inventory.c.id.in_(AMONG))
_WITH_KEYS = select(inventory_key.c.entry_id).where(inventory_key.c.key.in_(AMONG))
_ADD_KEYS = insert(inventory_key)
_DROP_KEYS = delete(inventory_key).where(
    inventory_key.c.key == bindparam("old"), inventory_key.c.entry_id == bindparam("entry")
)
_VALUES = attrgetter(*(each.name for each in fields(Entry)))


def update(connection: Connection, changed: Mapping[int, Entry | None]) -> dict[int, Values]:
    """None deletes an entry. Returns the rows of these entries, and all others that changed."""
    stored = _load(connection, list(changed))
    texts = {id_: each and json.dumps(_VALUES(each)) for id_, each in changed.items()}
    fresh = {id_: changed[id_] for id_ in texts if texts[id_] != stored.get(id_, {}).get("entry")}
    rows = {id_: row for id_, row in stored.items() if changed[id_]}
    old = [_entry(stored[id_]) for id_ in fresh if id_ in stored]
    new = [each for each in fresh.values() if each]
    others = _bearing_on(connection, [*old, *new], set(fresh), stored)
    written = []
    for row in merging.rows_of([*new, *others]):
        row["entry"] = texts.get(row["id"]) or stored[row["id"]]["entry"]
        if row != stored.get(row["id"]):
            written.append(row)
    for ids in batches(id_ for id_, each in fresh.items() if not each):
        connection.execute(delete(inventory).where(inventory.c.id.in_(ids)))
    upsert(connection, inventory, written, "id")
    before, after = ({(key, e.id) for e in side for key in e.found_by()} for side in (old, new))
    if dropped := [{"old": key, "entry": id_} for key, id_ in before - after]:
        connection.execute(_DROP_KEYS, dropped)
    execute_many(connection, _ADD_KEYS, [{"key": k, "entry_id": id_} for k, id_ in after - before])
    return rows | {row["id"]: row for row in written}


def update_addresses(connection: Connection) -> set[int]:
    """After files have been read, or their addresses asked. Returns the services to look at."""
    stored = connection.execute(select(inventory.c.id, inventory.c.entry).where(inventory.c.id < 0))
    earlier = {row.id: _entry(row._asdict()) for row in stored}
    changed: dict[int, Entry | None] = dict.fromkeys(earlier)
    changed.update(entries.of_addresses(connection, earlier))
    counted = select(inventory.c.id).where(inventory.c.requests.is_not(None))
    called = select(usage.c.service_id).where(usage.c.requests.is_not(None))
    ids = {*update(connection, changed), *connection.scalars(union(counted, called))}
    return {each for each in ids if each and each > 0}


def _load(connection: Connection, ids: list[int]) -> dict[int, Values]:
    return {row.id: row._asdict() for row in fetch_among(connection, _STORED, ids)}


def _entry(row: Mapping[str, str]) -> Entry:
    return Entry(*json.loads(row["entry"]))


def _bearing_on(
    connection: Connection, wave: list[Entry], known: set[int], stored: dict[int, Values]
) -> list[Entry]:
    """The other entries that these seek, those that they seek, and so on. Adds to `stored`."""
    found: list[Entry] = []
    asked: set[int] = set()
    while keys := {key for each in wave for key in each.sought()} - asked:
        asked |= keys
        ids = {row.entry_id for row in fetch_among(connection, _WITH_KEYS, keys)} - known
        known |= ids
        stored.update(_load(connection, list(ids - stored.keys())))
        wave = [_entry(stored[id_]) for id_ in ids]
        found += wave
    return found
