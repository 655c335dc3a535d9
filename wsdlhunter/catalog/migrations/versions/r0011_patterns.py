"""What a run learns of its links."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("wh_url", sa.Column("pattern", sa.BigInteger()))
    op.add_column("wh_url", sa.Column("credit", sa.Double()))
    waits = sa.text("pattern IS NOT NULL AND state = 'waiting'")
    columns = ["run_id", "pattern", "rank", "id"]
    op.create_index("wh_url_pattern", "wh_url", columns, sqlite_where=waits, postgresql_where=waits)
    op.create_table(
        "wh_pattern",
        sa.Column("run_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("host", sa.Text(), primary_key=True),
        sa.Column("key", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("features", sa.JSON().with_variant(JSONB, "postgresql"), nullable=False),
        sa.Column("tried", sa.Integer(), nullable=False),
        sa.Column("credit", sa.Double(), nullable=False),
        sa.Column("waiting", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "wh_outlinks",
        sa.Column("run_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("url_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("links", sa.LargeBinary(), nullable=False),
    )
