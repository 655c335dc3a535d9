"""The same service in several places, and how its members differ."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.documents import stored_version
from wsdlhunter.catalog.browse.history import Difference
from wsdlhunter.catalog.browse.inventory import DRIFTED, SHOWN, InventoryRow, ordered
from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.recording.readings import restore
from wsdlhunter.catalog.schema import inventory
from wsdlhunter.catalog.statements import batches
from wsdlhunter.errors import Unreadable
from wsdlhunter.wsdl.diff.services import compare
from wsdlhunter.wsdl.model import Service

_PRODUCTION = re.compile(r"(?:prod\w*|prd|live)\b", re.I)
_UNREADABLE = Difference("warning", "", "the stored WSDL could not be read to compare it")


@dataclass(frozen=True, slots=True)
class Family:
    family: str  # As in the inventory.
    name: str
    members: list[InventoryRow]
    baseline: InventoryRow  # The member in production, else one with the commonest contract.
    drifted: bool


@dataclass(frozen=True, slots=True)
class Drift:
    """Members with one contract, and what a client of the baseline would meet there."""

    members: list[InventoryRow]
    differences: list[Difference]


def list_families(
    connection: Connection, limit: int, offset: int, drifted: bool = False
) -> Paged[Family]:
    """Those with several members, or only those that have `drifted`."""
    several = (
        select(inventory.c.family)
        .where(SHOWN, inventory.c.family.is_not(None))
        .group_by(inventory.c.family)
        .having(func.count() > 1)
    )
    query = (DRIFTED if drifted else several).order_by(inventory.c.family)
    found = paged(connection, query, str, limit, offset)
    return Paged(found.total, limit, offset, _families(connection, found.items))


def family_named(connection: Connection, family: str) -> Family | None:
    return next(iter(_families(connection, [family])), None)


def drifted_members(family: Family) -> list[list[InventoryRow]]:
    """Those whose contract is not the baseline's, by contract."""
    by_contract: dict[str | None, list[InventoryRow]] = {}
    for member in family.members:
        if member.state == "complete" and member.contract != family.baseline.contract:
            by_contract.setdefault(member.contract, []).append(member)
    return list(by_contract.values())


def drift_of(connection: Connection, family: Family, limit: int | None = None) -> list[Drift]:
    """It reads a WSDL for each contract, up to `limit`. The others get no differences."""
    drifts = [Drift(members, []) for members in drifted_members(family)]
    baseline = _service(connection, family.baseline) if drifts[:limit] else None
    for drift in drifts[:limit]:
        if baseline and (other := _service(connection, drift.members[0])):
            changes = compare(baseline, other, same_contract=False)
            drift.differences.extend(Difference(c.severity, c.path, c.description) for c in changes)
        else:
            drift.differences.append(_UNREADABLE)
    return drifts


def _families(connection: Connection, names: list[str]) -> list[Family]:
    members: dict[str, list[InventoryRow]] = {name: [] for name in names}
    for batch in batches(names):
        for row in connection.execute(ordered(SHOWN, inventory.c.family.in_(batch))):
            members[row.family].append(InventoryRow(*row))
    return [_family(name, rows) for name, rows in members.items() if rows]


def _family(name: str, members: list[InventoryRow]) -> Family:
    contracts = Counter(each.contract for each in members if each.state == "complete")
    baseline = min(
        members,
        key=lambda each: (
            each.state != "complete",
            not _PRODUCTION.match(each.environment or ""),
            -contracts[each.contract],
            each.service_id,
        ),
    )
    return Family(name, baseline.name, members, baseline, len(contracts) > 1)


def _service(connection: Connection, member: InventoryRow) -> Service | None:
    """Without its addresses, which are meant to differ."""
    with suppress(Unreadable):
        if stored := stored_version(connection, member.service_id or 0):
            found = restore(connection, stored).named(stored.name).service
            return replace(found, endpoints=tuple(replace(e, address="") for e in found.endpoints))
    return None
