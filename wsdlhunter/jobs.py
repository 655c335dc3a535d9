"""What a crawling process and the process that keeps its catalog say to each other."""

import copyreg
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any

from wsdlhunter.config import Config
from wsdlhunter.items import (
    Capture,
    Claim,
    HostGap,
    HostTurn,
    Link,
    Listing,
    Origin,
    Outcome,
    Seed,
    ServiceItem,
    Task,
    UsageFiles,
    Visit,
    Zone,
)


@dataclass(slots=True)
class Job:
    """A request to start a run, or to join the unfinished one with the same key."""

    spider: str
    key: int
    arguments: dict[str, str]
    seeds: list[Seed]
    config: Config
    origin: Origin = "crawl"
    queue: str | None = None  # One host that answers for every URL, such as an archive.
    full_pace: bool = False
    conditional: bool = True
    fresh: bool = False
    retry: bool = False
    whole_sites: bool = False  # A start URL stands for its site, not for one registry or document.
    discovers: bool = False  # It follows links that it knows nothing of.
    limits_depth: bool = False
    trial_pages: tuple[str, ...] = ()  # The page types of a profile that may not fit.
    ranks_pages: bool = False
    command: dict[str, Any] | None = None  # What a next command needs besides the arguments.
    rechecks: frozenset[str] | None = None  # Start from the catalog's services of these origins.
    usages: UsageFiles | None = None  # The files that named its seeds, which are endpoints.


@dataclass(slots=True)
class Joined:
    run_id: int
    resumed: bool
    catalog: str
    files: str | None


@dataclass(slots=True)
class Delivery:
    """Finished visits, and the state of the worker that asks for more."""

    visits: list[Visit]
    turns: dict[str, HostTurn]
    held: dict[int, str]  # Task id to host, for tasks that are leased and not yet delivered.
    room: int
    # Links that came of no page, each with its seed's number and its zone.
    links: list[tuple[Link, int, Zone | None]] = field(default_factory=list)
    gives_back: bool = False  # It has let go of the leased tasks that are not in `held`.


@dataclass(slots=True)
class Receipt:
    tasks: list[Task] = field(default_factory=list)
    services: list[ServiceItem] = field(default_factory=list)
    queues: dict[str, int] | None = None  # URLs by state, now and then.
    workers: int = 1
    busy: bool = False  # Asking again soon will bring more.
    drained: bool = False  # No worker has anything left to do.
    leases_lost: bool = False
    must_stop: bool = False


@dataclass(slots=True)
class SeedResult:
    row: int
    url: str
    outcome: str
    services: int
    reason: str | None
    detail: str | None
    failed: bool = False  # The start URL itself ended in an error.


@dataclass(slots=True)
class Summary:
    """A run's totals, over all of its workers."""

    run_id: int
    queues: dict[str, int]
    services: int
    wsdls: int
    listings: int
    dead_listings: int
    failures: dict[str, int]
    cuts: dict[str, int]
    changes: dict[str, int]
    seeds: list[SeedResult]
    outcome: str | None = None
    gaps: list[HostGap] = field(default_factory=list)
    loss: str | None = None  # What the job used to read, and no longer can.
    endpoints: int = 0  # The services that publish no WSDL.
    hit_count: int = 0  # Pages that hold the keyword...
    hits: list[tuple[str, str]] = field(default_factory=list)  # ...and the first URLs and titles.


def _pickle_by_position(kind: type[Any]) -> None:
    """Each URL crosses the pipe twice, and pickling by name takes three times as long."""
    values = attrgetter(*(each.name for each in fields(kind)))
    copyreg.pickle(kind, lambda instance: (kind, values(instance)))


for _kind in (Task, Visit, Link, Outcome, Capture, Listing, Claim):
    _pickle_by_position(_kind)
