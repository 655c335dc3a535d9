"""Hand each kind of thing that visits found to the module that stores it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, bindparam, select

from wsdlhunter.catalog.frontier import gaps
from wsdlhunter.catalog.recording import claims, listings, pages, probes
from wsdlhunter.catalog.schema import seed
from wsdlhunter.catalog.statements import AMONG, fetch_among
from wsdlhunter.config import Config
from wsdlhunter.items import Claim, Found, Gap, KeptPage, Listing, Probe, Provider, Visit, ZipFile
from wsdlhunter.writer import zip_members

_STORES: dict[type, Callable[[Connection, int, list[Found[Any]]], None]] = {
    Provider: listings.store_providers,
    Listing: listings.store,
    Claim: claims.store,
    KeptPage: pages.store,
    Probe: probes.store,
    Gap: gaps.store_notes,
}
_SOURCES = select(seed.c.number, seed.c.source).where(
    seed.c.run_id == bindparam("run"), seed.c.number.in_(AMONG)
)


def record(connection: Connection, run_id: int, visits: Sequence[Visit], config: Config) -> None:
    visits = [visit for visit in visits if visit.findings]
    if not visits:
        return
    sources = sources_of(connection, run_id, {visit.task.seed for visit in visits})
    stores = dict(_STORES)
    stores[ZipFile] = partial(zip_members.store, config=config)
    for kind, store in stores.items():
        found = [
            Found(item, visit, sources[visit.task.seed])
            for visit in visits
            for item in visit.findings
            if type(item) is kind
        ]
        if found:
            store(connection, run_id, found)


def sources_of(connection: Connection, run_id: int, seeds: set[int]) -> dict[int, str]:
    rows = fetch_among(connection, _SOURCES, seeds, run=run_id)
    return defaultdict(str, {row.number: row.source for row in rows})  # A monitor has no seeds.
