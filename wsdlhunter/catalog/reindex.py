"""Note the rows that a transaction changes, so that each is indexed once, before the commit."""

from collections.abc import Iterable

from sqlalchemy import Connection


def services(connection: Connection, ids: Iterable[int]) -> None:
    connection.info.setdefault("services", set()).update(ids)


def pages(connection: Connection, ids: Iterable[int]) -> None:
    connection.info.setdefault("pages", set()).update(ids)


def addresses(connection: Connection) -> None:
    """What logs, configuration or seeds files say has changed, or what came of asking them."""
    connection.info["addresses"] = True


def take(connection: Connection) -> tuple[set[int], set[int], bool]:
    info = connection.info
    return info.pop("services", set()), info.pop("pages", set()), info.pop("addresses", False)
