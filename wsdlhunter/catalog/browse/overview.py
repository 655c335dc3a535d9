"""The whole catalog in numbers."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.service_rows import STATE
from wsdlhunter.catalog.schema import listing, operation, page, provider, root, service
from wsdlhunter.catalog.search.entries import LAST_STAMP


@dataclass(frozen=True, slots=True)
class Share:
    name: str | None  # None where it is not known.
    services: int


@dataclass(frozen=True, slots=True)
class Overview:
    services: int
    wsdls: int
    operations: int
    hosts: int
    providers: int
    pages: int
    countries: list[Share]
    stacks: list[Share]
    states: list[Share]


def rough_size(connection: Connection) -> int:
    """At least the number of services, without counting them."""
    return connection.scalar(select(func.max(service.c.id))) or 0


def last_change(connection: Connection) -> int:
    """It rises with each commit that changes a service or the inventory."""
    return int(connection.execute(LAST_STAMP).scalar_one())


def overview(connection: Connection) -> Overview:
    def count(table: Any) -> int:
        return connection.scalar(select(func.count()).select_from(table)) or 0

    stacks: Counter[str | None] = Counter()
    states: Counter[str | None] = Counter()
    kinds = select(service.c.stack, STATE).subquery()
    for stack, state, number in connection.execute(select(kinds, func.count()).group_by(*kinds.c)):
        stacks[stack] += number
        states[state] += number
    by_country = (
        select(listing.c.country, func.count(listing.c.service_id.distinct()))
        .where(listing.c.country.is_not(None), listing.c.service_id.is_not(None))
        .group_by(listing.c.country)
    )
    return Overview(
        services=states.total(),
        wsdls=count(root),
        operations=count(operation),
        hosts=connection.scalar(select(func.count(service.c.host.distinct()))) or 0,
        providers=count(provider),
        pages=count(page),
        countries=_shares(dict(connection.execute(by_country).all())),
        stacks=_shares(stacks),
        states=_shares(states),
    )


def _shares(counts: dict[str | None, int]) -> list[Share]:
    shares = [Share(name, number) for name, number in counts.items()]
    return sorted(shares, key=lambda share: (share.name is None, -share.services, share.name))
