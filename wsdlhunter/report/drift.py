"""The differences within families, as rows."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from wsdlhunter.catalog.browse.families import Family, drift_of
from wsdlhunter.catalog.browse.history import Difference
from wsdlhunter.catalog.browse.inventory import InventoryRow
from wsdlhunter.text import some_of

COLUMNS = (
    *("service", "environment", "address", "severity", "path", "difference"),
    *("baseline_environment", "baseline_address", "family"),
)

MAX_SECONDS = 15  # Of processor time. Each comparison reads two WSDLs.
_MAX_CONTRACTS = 20  # Of one family.
_MAX_DIFFERENCES = 100
_MAX_MEMBERS = 10


def drift_rows(connection: Any, families: Iterable[Family]) -> Iterator[tuple[Any, ...]]:
    """What a limit leaves out gets a row with the command that shows it."""
    spent = 0.0
    for family in families:
        start, baseline = time.thread_time(), family.baseline
        drifts = drift_of(connection, family, _MAX_CONTRACTS if spent < MAX_SECONDS else 0)
        spent += time.thread_time() - start
        for drift in drifts:
            differences = drift.differences[:_MAX_DIFFERENCES]
            if differences != drift.differences or not differences:
                what = "the rest" if differences else "how it differs"
                command = f"wsdlhunter diff {baseline.service_id} {drift.members[0].service_id}"
                differences.append(Difference("", "", f"`{command}` shows {what}"))
            where = _listed(drift.members, "environment"), _listed(drift.members, "address")
            for each in differences:
                yield (
                    *(family.name, *where, each.severity, each.path, each.description),
                    *(baseline.environment, baseline.address, family.family),
                )


def _listed(members: list[InventoryRow], column: str) -> str:
    values = list(dict.fromkeys(filter(None, (getattr(each, column) for each in members))))
    return some_of(values, _MAX_MEMBERS)
