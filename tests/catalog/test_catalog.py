"""The catalog as a whole: its format, copying it, and forgetting a source."""

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect

from tests.support import new_catalog
from tests.support.documents import Registry
from tests.support.hunter import Hunter
from tests.support.web import Web
from wsdlhunter.catalog import migrate
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.schema import metadata
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError


def open_catalog(hunter):
    return Catalog.open(Config(db=hunter.db), create=True)


def test_migrations_build_the_tables_that_the_code_expects(hunter_on_each_database):
    def ours(name, kind, parents):
        return kind != "table" or name in metadata.tables

    with open_catalog(hunter_on_each_database) as catalog, catalog.reading() as connection:
        context = MigrationContext.configure(connection, opts={"include_name": ours})
        assert compare_metadata(context, metadata) == []


def test_script_for_a_new_catalog_is_what_the_migrations_make():
    advice = "run `python -m tests.support.new_catalog`"
    assert new_catalog.SCRIPT.read_text(encoding="utf-8") == new_catalog.script(), advice


def test_catalog_from_a_newer_release_is_refused_untouched(hunter_on_each_database):
    hunter = hunter_on_each_database
    open_catalog(hunter).close()
    hunter.rows(f"UPDATE {migrate.REVISION_TABLE} SET version_num = '9999'")

    with pytest.raises(UserError, match="newer release"):
        open_catalog(hunter)
    assert hunter.column(f"SELECT * FROM {migrate.REVISION_TABLE}") == ["9999"]


@pytest.mark.slow
def test_copy_moves_everything_to_postgresql_and_crawls_go_on_there(hunter, postgres):
    hunter.run("crawl")
    with Hunter(hunter.folder, postgres.new_database()) as moved:
        hunter.run("copy", hunter.db, moved.db)

        with open_catalog(hunter) as old, old.reading() as connection:
            views = inspect(connection).get_view_names()
        for view in views:
            assert moved.column(f"SELECT count(*) FROM {view}") == hunter.column(
                f"SELECT count(*) FROM {view}"
            )
        assert moved.records("sql", "SELECT id, name FROM services ORDER BY id") == hunter.records(
            "sql", "SELECT id, name FROM services ORDER BY id"
        )
        assert moved.records("search", "weather")
        assert "not empty" in hunter.run("copy", hunter.db, moved.db, status=2).stderr
        (
            hunter.files / hunter.column("SELECT max(bundle) FROM services")[0] / "service.wsdl"
        ).unlink()
        moved.run("crawl")
        assert moved.column("SELECT id FROM runs ORDER BY id") == [1, 2]
        assert moved.column("SELECT count(*) FROM versions") == [
            len(list(moved.files.rglob("service.wsdl")))
        ]


@pytest.mark.slow
def test_forget_asks_first_and_keeps_what_another_source_lists(hunter_on_each_database, web):
    hunter, ours = hunter_on_each_database, Registry(web)
    ours.publish("Own")
    ours.publish("Shared")
    ours.publish("Dead", at=f"{web.url}/dead?wsdl")
    with Web("127.0.0.2") as other:
        theirs = Registry(other)
        theirs.publish("Shared", at=f"{web.url}/Shared?wsdl")
        hunter.crawl("seekda-like", url=ours.url)
        hunter.crawl("seekda-like", url=theirs.url)
    [own] = hunter.column("SELECT bundle FROM services WHERE name = 'Own'")
    (hunter.files / own / "notes.txt").write_text("mine")

    asked = hunter.run("forget", "127.0.0.1", status=2)
    assert "2 services, 3 listings" in asked.stdout
    assert "--yes" in asked.stderr
    assert len(hunter.column("SELECT id FROM services")) == 3
    hunter.run("forget", "127.0.0.1", input="y\n")

    assert hunter.rows("SELECT name, has_details FROM services") == [("Shared", True)]
    for table in ("listings", "providers", "runs", "documents", "operations", "wh_blob"):
        assert hunter.column(f"SELECT count(*) FROM {table}") == [1]
    left = sorted(path.name for path in hunter.files.rglob("*") if path.is_file())
    assert left == ["notes.txt", "service.wsdl"]
