"""Open a catalog, and run transactions that outlast a deadlock or a database restart."""

import json
import logging
import random
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, OperationalError

from wsdlhunter.catalog import migrate, reindex
from wsdlhunter.catalog.search import index
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError

T = TypeVar("T")

logger = logging.getLogger(__name__)

_CONFLICTS = ("40001", "40P01", "23505")  # Serialisation failure, deadlock, duplicate key.
_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class CatalogError(UserError):
    """The database cannot be used."""


class NoCatalog(CatalogError):
    """A read found nothing there, and has made nothing."""


class Catalog:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.path = config.sqlite_path
        self.name = str(self.path) if self.path else _public_name(_server_url(config.db))
        self.engine = _sqlite(self.path, config) if self.path else _postgresql(config)
        self.reconnected_at = 0.0
        self._clock_offset = 0.0

    @classmethod
    def open(cls, config: Config, create: bool = False) -> Self:
        """Open the catalog at today's schema. Only `create` makes one where there is none."""
        catalog = cls(config)
        try:
            catalog._prepare(create)
        except BaseException:
            catalog.close()
            raise
        return catalog

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.engine.dispose()

    def clock(self) -> float:
        """The database's time, which all workers agree on."""
        return time.time() + self._clock_offset

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise self._explain(error) from error

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection whose queries all see the same moment, even during a crawl."""
        with self.reading() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    def read(self, work: Callable[[Connection], T]) -> T:
        return self._insist(work, write=False)

    def write(self, work: Callable[[Connection], T]) -> T:
        """Run `work` in one transaction. It may be run again, so it must keep no state."""
        return self._insist(work, write=True)

    def _insist(self, work: Callable[[Connection], T], write: bool) -> T:
        deadline, conflicts = None, 0
        while True:
            try:
                with self.engine.begin() as connection:
                    if write and self.path:
                        # Taking the lock late would fail at once instead of waiting for it.
                        connection.exec_driver_sql("BEGIN IMMEDIATE")
                    reindex.take(connection)  # Left by a transaction that was rolled back.
                    result = work(connection)
                    if any(changed := reindex.take(connection)):
                        index.refresh(connection, *changed)
                    return result
            except DBAPIError as error:
                state = getattr(error.orig, "sqlstate", None) or ""
                if state in _CONFLICTS and (conflicts := conflicts + 1) < 20:
                    time.sleep(random.uniform(0, 0.02 * conflicts))
                    continue
                if isinstance(error, IntegrityError):
                    raise
                away = isinstance(error, OperationalError) and state[:2] in ("", "08", "57")
                if self.path or not away or (deadline and time.monotonic() > deadline):
                    raise self._explain(error) from error
                if deadline is None:
                    logger.warning("The database %s went away; waiting for it.", self.name)
                    deadline = time.monotonic() + self.config.db_patience
                self.engine.dispose()
                time.sleep(0.5)
                self.reconnected_at = time.monotonic()

    def _prepare(self, create: bool) -> None:
        if self.path and not self.path.exists():
            if not create:
                raise self._absent()
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise CatalogError(
                    f"Cannot make the folder for the catalog {self.name}: {error.strerror}. "
                    "Set WSDLHUNTER_DB to a path that you can write to."
                ) from error
        with self.reading() as connection:
            revision = migrate.revision_of(connection)
            if not self.path:
                clock = connection.scalar(text("SELECT extract(epoch FROM clock_timestamp())"))
                self._clock_offset = float(clock) - time.time()
            if revision is None and not create:
                raise self._absent()
            if revision == migrate.latest():
                return
            migrate.check(connection, revision, self.name)
            if self.path:
                _use_wal(connection, self.config.db_patience)
        self.write(migrate.upgrade)

    def _absent(self) -> NoCatalog:
        return NoCatalog(
            f"There is no catalog at {self.name}. Make one with `wsdlhunter crawl` or "
            "`wsdlhunter import`, or name another with --db or WSDLHUNTER_DB."
        )

    def _explain(self, error: DBAPIError) -> CatalogError:
        cause = " ".join(str(error.orig).partition("\n")[0].split())
        if "locked" in cause:
            remedy = "Close the program that holds it, or raise WSDLHUNTER_DB_PATIENCE"
        elif any(word in cause for word in ("full", "No space", "disk I/O")):
            remedy = "Free some disk space"
        elif self.path:
            remedy = "Set WSDLHUNTER_DB to a SQLite file that you can write to"
        else:
            remedy = "Check WSDLHUNTER_DB, and that the server is running"
        return CatalogError(f"Cannot use the catalog {self.name}: {cause}. {remedy}.")


def _sqlite(path: Path, config: Config) -> Engine:
    if path.name == ":memory:":
        raise CatalogError("A catalog cannot be kept in memory. Set WSDLHUNTER_DB to a file.")
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={
            "timeout": config.db_patience,
            "isolation_level": None,
            "cached_statements": 512,
        },
        json_serializer=_dumps,
    )

    @event.listens_for(engine, "connect")
    def tune(connection: sqlite3.Connection, _: Any) -> None:
        # With WAL, a power cut can lose the last commits whole; those URLs are fetched again.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA cache_size = -16000")
        connection.execute("PRAGMA wal_autocheckpoint = 4000")

    return engine


def _use_wal(connection: Connection, patience: float) -> None:
    """WAL lets people query during a crawl. This pragma does not wait for a lock by itself."""
    deadline = time.monotonic() + patience
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except OperationalError as error:
            if "locked" not in str(error.orig) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def _server_url(address: str) -> URL:
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise CatalogError(
            "WSDLHUNTER_DB must be the path of a SQLite file, or a PostgreSQL URL such as "
            "postgresql+psycopg://user@host/database."
        )
    return url.set(drivername="postgresql+psycopg")


def _public_name(url: URL) -> str:
    return url.difference_update_query(["password", "sslpassword"]).render_as_string()


def _postgresql(config: Config) -> Engine:
    url = _server_url(config.db)
    arguments = {"connect_timeout": 10, "client_encoding": "utf8"}
    try:
        return create_engine(
            url,
            json_serializer=_dumps,
            connect_args={key: value for key, value in arguments.items() if key not in url.query},
        )
    except ImportError as error:
        raise CatalogError(
            "PostgreSQL needs a driver. Install wsdlhunter's `postgres` extra: "
            'pip install "wsdlhunter[postgres]"'
        ) from error
