"""What each run could not read. `migrate.upgrade` works out the gaps of the older runs."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("wh_run", sa.Column("command", sa.JSON().with_variant(JSONB, "postgresql")))
    op.create_table(
        "wh_gap_note",
        sa.Column("run_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("key", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("seed", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("closed", sa.Boolean(), primary_key=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("via", sa.Text()),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text()),
        sa.Column("links", sa.Integer(), nullable=False),
        sa.Column("link", sa.BigInteger()),
    )
    op.create_table(
        "wh_gap",
        sa.Column("run_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text(), primary_key=True),
        sa.Column("host", sa.Text(), primary_key=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("via", sa.Text()),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text()),
        sa.Column("remedy", sa.Text(), nullable=False),
    )
    op.execute(
        """CREATE VIEW gaps AS
        SELECT run_id, kind, url, via, "count", remedy, host, reason, detail FROM wh_gap"""
    )
    # Older runs counted the links that a limit cut, but kept no address of them.
    op.execute(
        """INSERT INTO wh_gap_note (run_id, "key", seed, closed, kind, url, reason, links)
        SELECT c.run_id, row_number() OVER (), c.seed, false, 'limit', s.url, c.name, c.links
        FROM wh_cut c JOIN wh_seed s ON s.run_id = c.run_id AND s.number = c.seed"""
    )
