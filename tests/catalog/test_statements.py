"""Kept statements bypass SQLAlchemy's execution on SQLite, and must give what it would."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.exc import IntegrityError

from wsdlhunter.catalog.database import Catalog, CatalogError
from wsdlhunter.catalog.schema import root
from wsdlhunter.catalog.statements import (
    AMONG,
    execute_many,
    fetch,
    fetch_among,
    fetch_value,
    insert_one,
)
from wsdlhunter.config import Config

NOON = datetime(2026, 5, 1, 12, tzinfo=timezone(timedelta(hours=2)))
BY_LOCATION = select(root).where(root.c.location.in_(AMONG)).order_by(root.c.location)


def root_at(location):
    files = ["é.xsd"] if location % 2 else None
    values = {"location": location, "url": "u", "host": "h", "complete": location % 3 == 0}
    return values | {"captured_at": NOON, "bundle_files": files}


@pytest.fixture
def catalog(tmp_path):
    with Catalog.open(Config(db=str(tmp_path / "a.db")), create=True) as catalog:
        catalog.write(lambda c: execute_many(c, insert(root), [root_at(n) for n in range(1200)]))
        yield catalog


@pytest.mark.parametrize("count", [0, 1, 2, 3, 5, 500, 1100])
def test_a_list_of_any_length_gives_the_rows_that_sqlalchemy_gives(catalog, count):
    with catalog.reading() as connection:
        ours = fetch_among(connection, BY_LOCATION, range(count))
        theirs = connection.execute(BY_LOCATION, {"among": list(range(count))}).all()

    assert len(ours) == count
    assert [row._asdict() for row in ours] == [row._asdict() for row in theirs]


def test_values_are_converted_both_ways(catalog):
    [row] = catalog.read(lambda c: fetch(c, BY_LOCATION, among=[3]))

    assert (row.captured_at, row.captured_at.tzinfo) == (NOON, UTC)
    assert row.complete is True
    assert row.bundle_files == ["é.xsd"]


def test_lists_constants_and_values_keep_their_places(catalog):
    query = select(root.c.location).where(
        root.c.location.not_in(AMONG),
        root.c.location < bindparam("below"),
        root.c.host.in_(("g", "h", "i")),
        root.c.captured_at.in_(bindparam("moments", expanding=True)),
    )
    query = query.order_by(root.c.location).limit(3)

    def found(among):
        rows = catalog.read(lambda c: fetch(c, query, among=among, below=5, moments=[NOON]))
        return [row.location for row in rows]

    assert found([0, 2, 4]) == [1, 3]
    assert found([]) == [0, 1, 2]


def test_an_update_takes_a_list(catalog):
    statement = update(root).where(root.c.location.in_(AMONG))
    catalog.write(lambda c: execute_many(c, statement, [{"among": [1, 2, 4], "host": "new"}]))

    rows = catalog.read(lambda c: fetch(c, BY_LOCATION, among=range(6)))
    assert [row.location for row in rows if row.host == "new"] == [1, 2, 4]


def test_a_missing_value_is_not_taken_for_null(catalog):
    query = select(root.c.id).where(root.c.location == bindparam("location"))

    with pytest.raises(TypeError, match="location"):
        catalog.read(lambda c: fetch_value(c, query))


def test_a_failure_undoes_the_transaction(catalog):
    def work(connection):
        insert_one(connection, root, root_at(5000))
        insert_one(connection, root, root_at(1))

    with pytest.raises(IntegrityError):
        catalog.write(work)
    assert catalog.read(lambda c: fetch(c, BY_LOCATION, among=[5000])) == []


def test_a_full_disk_is_explained(catalog):
    def work(connection):
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
        execute_many(connection, insert(root), [root_at(5000) | {"url": "u" * 10**6}])

    with pytest.raises(CatalogError, match="Free some disk space"):
        catalog.write(work)
