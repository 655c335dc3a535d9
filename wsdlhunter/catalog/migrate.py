"""Bring a catalog to today's schema with Alembic, which is imported only when there is work."""

from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, inspect, text

from wsdlhunter.errors import UserError

REVISION_TABLE = "wh_revision"

_FIRST_WITH_GAPS = "0004"
_FIRST_WITH_INVENTORY = "0009"
_LOCK = 0x7773646C  # Any number will do, as long as all workers use the same.
_VIEWS = {"services", "operations", "endpoints", "listings", "providers", "documents", "runs"}
_VIEWS |= {"seeds", "urls", "changes", "probes", "pages", "versions", "gaps"}
_VIEWS |= {"usages", "usage_logs", "seed_facts", "outages"}
_VIEWS |= {"inventory", "fields", "service_documents"}


@cache
def revisions() -> list[str]:
    """Migrations are named r0001_topic.py, and so on."""
    names = (script.name for script in (_scripts() / "versions").iterdir())
    return sorted(name[1:5] for name in names if name[1:5].isdigit())


def latest() -> str:
    return revisions()[-1]


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(REVISION_TABLE):
        return None
    revision: str | None = connection.scalar(text(f"SELECT version_num FROM {REVISION_TABLE}"))
    return revision


def check(connection: Connection, revision: str | None, name: str) -> None:
    """Refuse, before anything is written, a database that cannot be migrated."""
    if revision is not None and revision not in revisions():
        raise UserError(
            f"The catalog {name} was made by a newer release of wsdlhunter (format {revision}; "
            f"this one reads up to {latest()}). It was left untouched: upgrade wsdlhunter."
        )
    if revision is None and (taken := _VIEWS.intersection(inspect(connection).get_table_names())):
        raise UserError(
            f"{name} is not a wsdlhunter catalog, and has its own table `{min(taken)}`. "
            "It was left untouched: set WSDLHUNTER_DB to a new file or an empty database."
        )


def upgrade(connection: Connection, target: str = "head") -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_LOCK})"))
    before = revision_of(connection)
    if before is None and target == "head" and connection.dialect.name == "sqlite":
        # The result of all scripts, which take over ten times as long to run.
        script = (_scripts() / "new_sqlite.sql").read_text(encoding="utf-8")
        for statement in script.split(";\n")[:-1]:
            connection.exec_driver_sql(statement)
        return
    run_scripts(connection, target)
    # Not in the script, since this is today's code and needs today's tables.
    if before and before < _FIRST_WITH_GAPS and target == "head":
        from wsdlhunter.catalog.frontier import gaps

        gaps.rebuild(connection)
    if before and before < _FIRST_WITH_INVENTORY and target == "head":
        from wsdlhunter.catalog.recording import services
        from wsdlhunter.catalog.search import index

        services.read_again(connection)
        index.rebuild(connection)


def run_scripts(connection: Connection, target: str) -> None:
    from alembic import command
    from alembic.config import Config

    # Alembic reads only real folders, and under scrapyd the package is a zipped egg.
    with TemporaryDirectory() as folder:
        _copy(_scripts(), Path(folder))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", folder.replace("%", "%%"))
        command.upgrade(config, target)


def _scripts() -> Traversable:
    return files("wsdlhunter.catalog") / "migrations"


def _copy(source: Traversable, folder: Path) -> None:
    for entry in source.iterdir():
        if entry.name == "versions":
            (folder / entry.name).mkdir()
            _copy(entry, folder / entry.name)
        elif entry.name.endswith(".py") and entry.name != "__init__.py":
            (folder / entry.name).write_bytes(entry.read_bytes())
