"""Usages from logs and configuration, and the other columns of seeds sheets."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0005"
down_revision = "0004"

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
JSON = sa.JSON().with_variant(JSONB, "postgresql")
MOMENT = sa.DateTime(timezone=True)

VIEWS = {
    "usages": """
        SELECT u.address, s.id AS service_id,
            f.path || coalesce(':' || CAST(u.line AS TEXT), '') AS source,
            u.caller, u.requests, u.last_used, u.host, f.path AS file, u.line
        FROM wh_usage u
        JOIN wh_usage_file f ON f.id = u.file_id
        LEFT JOIN wh_service s ON s.id = u.service_id""",
    "usage_logs": """
        SELECT path AS file, first_request, last_request, hosts, requests, unreadable, read_at
        FROM wh_usage_file WHERE is_log""",
    "seed_facts": """
        SELECT r.url, l.service_id, r.host, r.owner, r.environment, r.facts, r.read_at
        FROM wh_seed_row r
        LEFT JOIN wh_seed_service l ON l.key = r.key
            AND EXISTS (SELECT 1 FROM wh_service s WHERE s.id = l.service_id)""",
}


def upgrade() -> None:
    op.create_table(
        "wh_usage_file",
        sa.Column("id", ID, primary_key=True),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("is_log", sa.Boolean(), nullable=False),
        sa.Column("read_at", MOMENT, nullable=False),
        sa.Column("first_mark", sa.Text()),
        sa.Column("marks", JSON),
        sa.Column("site", sa.Text()),
        sa.Column("hosts", JSON),
        sa.Column("requests", sa.BigInteger()),
        sa.Column("unreadable", sa.BigInteger()),
        sa.Column("first_request", MOMENT),
        sa.Column("last_request", MOMENT),
    )
    op.create_index("wh_usage_file_mark", "wh_usage_file", ["first_mark"])
    op.create_table(
        "wh_usage",
        sa.Column("file_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("position", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("place", sa.BigInteger(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("service_id", sa.BigInteger()),
        sa.Column("line", sa.Integer()),
        sa.Column("caller", sa.Text()),
        sa.Column("requests", sa.BigInteger()),
        sa.Column("last_used", MOMENT),
    )
    op.create_index("wh_usage_place", "wh_usage", ["place"])
    op.create_index("wh_usage_service", "wh_usage", ["service_id"])
    op.create_table(
        "wh_seed_row",
        sa.Column("key", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text()),
        sa.Column("environment", sa.Text()),
        sa.Column("facts", JSON, nullable=False),
        sa.Column("read_at", MOMENT, nullable=False),
    )
    op.create_table(
        "wh_seed_service",
        sa.Column("service_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
    )
    op.create_index("wh_seed_service_key", "wh_seed_service", ["key"])
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
