"""Write out the SQLite catalog that the migrations make: `python -m tests.support.new_catalog`."""

from sqlalchemy import create_engine

from tests.support.hunter import PROJECT
from wsdlhunter.catalog import migrate

SCRIPT = PROJECT / "wsdlhunter/catalog/migrations/new_sqlite.sql"
_HEADING = "-- What the migrations make. Written by `python -m tests.support.new_catalog`.\n"
# A virtual table makes its own shadow tables.
_DEFINITIONS = """
SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'
AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY rowid
"""


def script():
    engine = create_engine("sqlite://")
    with engine.begin() as connection:
        migrate.run_scripts(connection, "head")
        statements = connection.exec_driver_sql(_DEFINITIONS).scalars().all()
    engine.dispose()
    statements.append(f"INSERT INTO {migrate.REVISION_TABLE} VALUES ('{migrate.latest()}')")
    text = "".join(f"{each};\n" for each in statements)
    return _HEADING + "".join(line.rstrip() + "\n" for line in text.splitlines())


if __name__ == "__main__":
    SCRIPT.write_text(script(), encoding="utf-8")
