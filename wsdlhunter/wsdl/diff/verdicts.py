"""A change, and how much it matters on each side of a call."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

T = TypeVar("T")

Severity = Literal["breaking", "warning", "compatible"]
SEVERITIES: tuple[Severity, ...] = ("breaking", "warning", "compatible")

_MAX_QUOTED = 200
_MAX_LISTED = 8


@dataclass(frozen=True, slots=True)
class Change:
    severity: Severity
    path: str
    """Such as `GetQuote/request/symbol`."""
    description: str


class Verdict(NamedTuple):
    """The severity of a change in what a client sends, and in what it receives."""

    request: Severity
    response: Severity


class Finding(NamedTuple):
    """A change within one type, before it is known which messages use the type."""

    verdict: Verdict
    description: str
    step: str = ""
    """The field that it concerns, or empty for the type itself."""
    sweeping: bool = False
    """It is likely to hold for every field of a message, and is worth saying once."""


NARROWER = Verdict("breaking", "compatible")
WIDER = Verdict("compatible", "breaking")
EXTENDED = Verdict("compatible", "warning")
DIFFERENT = Verdict("breaking", "breaking")
DOUBTFUL = Verdict("warning", "warning")
SAME = Verdict("compatible", "compatible")


def verdict_of(lost: bool, gained: bool) -> Verdict:
    """A request breaks by what is no longer accepted, and a response by what now is."""
    return Verdict("breaking" if lost else "compatible", "breaking" if gained else "compatible")


def match(
    olds: Iterable[T], news: Iterable[T], *keys: Callable[[T], Hashable]
) -> tuple[list[tuple[T, T]], list[T], list[T]]:
    """Pair things by each key in turn. Return the pairs, the removed and the added."""
    pairs: list[tuple[T, T]] = []
    removed, added = list(olds), dict(enumerate(news))
    for key in keys:
        waiting: dict[Hashable, deque[int]] = {}
        for position, new in added.items():
            waiting.setdefault(key(new), deque()).append(position)
        unpaired = []
        for old in removed:
            if positions := waiting.get(key(old)):
                pairs.append((old, added.pop(positions.popleft())))
            else:
                unpaired.append(old)
        removed = unpaired
    return pairs, removed, list(added.values())


def shown(value: object) -> str:
    text = "" if value is None else str(value)
    return text[:_MAX_QUOTED] + "..." if len(text) > _MAX_QUOTED else text or "none"


def changed(what: str, old: object, new: object) -> str:
    return f"{what} changed from {shown(old)} to {shown(new)}"


def listed(values: list[str]) -> str:
    text = ", ".join(shown(value or '""') for value in values[:_MAX_LISTED])
    return text if len(values) <= _MAX_LISTED else f"{text} and {len(values) - _MAX_LISTED} more"
