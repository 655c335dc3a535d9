"""Note the rows that a transaction changes, so that each is indexed once, before the commit."""

from collections.abc import Iterable

from sqlalchemy import Connection


def services(connection: Connection, ids: Iterable[int]) -> None:
    connection.info.setdefault("services", set()).update(ids)


def pages(connection: Connection, ids: Iterable[int]) -> None:
    connection.info.setdefault("pages", set()).update(ids)


def take(connection: Connection) -> tuple[set[int], set[int]]:
    return connection.info.pop("services", set()), connection.info.pop("pages", set())
