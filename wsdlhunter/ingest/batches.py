"""Gather readings until there are enough for a commit."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from wsdlhunter.catalog.recording.readings import Reading
from wsdlhunter.ingest.events import Problem

T = TypeVar("T")

# Parsed closures are held until their commit, and other writers wait for that commit.
_SLICE_SECONDS = 0.2


def slices(items: Iterable[T]) -> Iterator[list[T]]:
    """Group `items` by the time that it takes to make them."""
    batch: list[T] = []
    deadline = time.monotonic() + _SLICE_SECONDS
    for item in items:
        batch.append(item)
        if time.monotonic() > deadline:
            yield batch
            batch, deadline = [], time.monotonic() + _SLICE_SECONDS
    if batch:
        yield batch


def lack_of(reading: Reading, source: str) -> Problem | None:
    if not (missing := reading.closure.missing):
        return None
    more = f", and {len(missing) - 1:,} more" if len(missing) > 1 else ""
    message = f"incomplete: it imports {missing[0].location} ({missing[0].reason}){more}"
    return Problem("warning", source, message)
