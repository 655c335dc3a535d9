"""The index of imported WARC files."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0003"
down_revision = "0002"

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "wh_archived",
        sa.Column("id", ID, primary_key=True),
        sa.Column("identity", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("captured_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sha256", sa.Text()),
        sa.Column("headers", sa.JSON().with_variant(JSONB, "postgresql")),
        sa.Column("serves", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.BigInteger()),
        sa.Column("target", sa.BigInteger()),
        sa.Column("location", sa.BigInteger()),
        sa.Column("complete", sa.Boolean()),
        sa.Column("fingerprint", sa.BigInteger()),
        sa.Column("stage", sa.Integer()),
    )
    op.create_index("wh_archived_identity", "wh_archived", ["identity"], unique=True)
    op.create_index("wh_archived_key", "wh_archived", ["key", "captured_at"])
    for column in ("location", "digest", "target"):
        op.create_index(f"wh_archived_{column}", "wh_archived", [column])
    staged = sa.text("stage IS NOT NULL")
    op.create_index(
        "wh_archived_stage", "wh_archived", ["stage"], sqlite_where=staged, postgresql_where=staged
    )
    op.create_table(
        "wh_archived_need",
        sa.Column("key", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("target", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("imported", sa.Boolean(), primary_key=True),
    )
    op.create_index("wh_archived_need_target", "wh_archived_need", ["target"])
    op.create_table("wh_warc", sa.Column("key", ID, primary_key=True, autoincrement=False))
