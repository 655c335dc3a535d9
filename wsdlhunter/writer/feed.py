"""The services that a worker has recorded, on their way to feeds and users' pipelines."""

from collections.abc import Iterable
from functools import partial

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.recording.service_items import service_items
from wsdlhunter.catalog.schema import service, sighting
from wsdlhunter.items import ServiceItem
from wsdlhunter.jobs import Job


class Feed:
    """A new service with a known one's name may prove to be that one, moved. It goes out last."""

    def __init__(self, catalog: Catalog, job: Job) -> None:
        self.ready: list[ServiceItem] = []
        self._catalog = catalog
        self._known_names, self._last_known_id = catalog.read(partial(_known, job=job.key))
        self._added: set[int] = set()
        self._held_back: list[int] = []

    def add(self, service_ids: Iterable[int]) -> None:
        new = set(service_ids) - self._added
        self._added |= new
        for item in self._items(new):
            if item["id"] > self._last_known_id and item["name"] in self._known_names:
                self._held_back.append(item["id"])
            else:
                self.ready.append(item)

    def take(self, is_last: bool) -> list[ServiceItem]:
        items, self.ready = self.ready, []
        if is_last:
            items += self._items(self._held_back)
            self._held_back.clear()
        return items

    def _items(self, ids: Iterable[int]) -> list[ServiceItem]:
        ordered = sorted(ids)
        return self._catalog.read(partial(service_items, service_ids=ordered)) if ordered else []


def _known(connection: Connection, job: int) -> tuple[set[str], int]:
    theirs = select(sighting.c.root_id).where(sighting.c.job == job)
    names = connection.scalars(select(service.c.name).where(service.c.root_id.in_(theirs)))
    return set(names), connection.scalar(select(func.max(service.c.id))) or 0
