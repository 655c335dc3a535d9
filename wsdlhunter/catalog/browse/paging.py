"""One page of a long list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlalchemy import Connection, Select, func, select

T = TypeVar("T")

MAX_ID = 2**63 - 1  # Neither database takes a larger number.


@dataclass(frozen=True)
class Paged(Generic[T]):
    total: int
    limit: int
    offset: int
    items: list[T]


def paged(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    make: Callable[..., T],
    limit: int,
    offset: int,
) -> Paged[T]:
    """`make` is called with the columns of each row."""
    total = connection.scalar(select(func.count()).select_from(query.order_by(None).subquery()))
    rows = connection.execute(query.limit(limit).offset(offset))
    return Paged(total or 0, limit, offset, [make(*row) for row in rows])


def sliced(items: list[T], limit: int, offset: int) -> Paged[T]:
    return Paged(len(items), limit, offset, items[offset : offset + limit])
