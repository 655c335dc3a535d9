"""The search index."""

import sqlalchemy as sa
from alembic import op

from wsdlhunter.catalog import touched

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    connection = op.get_bind()
    op.create_table(
        "wh_search_entry",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), autoincrement=False),
        sa.Column("stamp", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.BigInteger()),
        sa.Column("copy_key", sa.BigInteger()),
        sa.Column("gone", sa.Boolean()),
        sa.Column("sizes", sa.LargeBinary(), nullable=False),
        sa.Column("facets", sa.Text(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("wh_search_entry_stamp", "wh_search_entry", ["stamp"])
    # Only pages are ranked by FTS5 itself, which needs their lengths.
    for table, lengths in (("wh_service_text", 0), ("wh_page_text", 1)):
        if connection.dialect.name == "sqlite":
            options = f"tokenize = ascii, columnsize = {lengths}"
            op.execute(f"CREATE VIRTUAL TABLE {table} USING fts5(terms, {options})")
        else:
            op.execute(f"CREATE TABLE {table} (rowid bigint PRIMARY KEY, terms tsvector NOT NULL)")
            # Every look-up reads the whole list of pending entries, so keep it short (in kB).
            options = "WITH (gin_pending_list_limit = 512)"
            op.execute(f"CREATE INDEX {table}_terms ON {table} USING gin (terms) {options}")
    # They are indexed before the commit, when all later migrations have run too.
    touched.services(connection, connection.scalars(sa.text("SELECT id FROM wh_service")))
    touched.pages(connection, connection.scalars(sa.text("SELECT id FROM wh_page")))
