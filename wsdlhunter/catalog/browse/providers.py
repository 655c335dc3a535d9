"""The providers that registries name, with the number of their services."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.paging import Paged, sliced
from wsdlhunter.catalog.schema import listing, provider
from wsdlhunter.catalog.search.tokens import fold

Order = Literal["services", "name"]


@dataclass(frozen=True, slots=True)
class ProviderRow:
    registry: str
    name: str
    country: str | None
    url: str | None
    services: int
    dead_listings: int


class Providers:
    """All of them, read at once: counting for one page costs as much as counting for all."""

    def __init__(self, connection: Connection) -> None:
        tallies = select(
            *listing.c["registry", "provider"],
            func.count(listing.c.service_id.distinct()),
            func.count(listing.c.wsdl_error),
        ).group_by(*listing.c["registry", "provider"])
        counts = {row[:2]: row[2:] for row in connection.execute(tallies)}
        rows = connection.execute(select(*provider.c["registry", "name", "country", "url"]))
        self._by_name = sorted(
            (ProviderRow(*row, *counts.get(row[:2], (0, 0))) for row in rows),
            key=lambda row: (row.name.casefold(), row.registry),
        )
        self._by_services = sorted(self._by_name, key=lambda row: -row.services)
        self._names = Counter(fold(row.name) for row in self._by_name)

    def has_namesake(self, row: ProviderRow) -> bool:
        """A search takes the same name in another registry, or in another case, for this one."""
        return self._names[fold(row.name)] > 1

    def find(self, text: str, order: Order, limit: int, offset: int) -> Paged[ProviderRow]:
        """Those with `text` in their name or country."""
        rows = self._by_name if order == "name" else self._by_services
        if text := text.strip().casefold():
            rows = [row for row in rows if text in f"{row.name}\n{row.country or ''}".casefold()]
        return sliced(rows, limit, offset)
