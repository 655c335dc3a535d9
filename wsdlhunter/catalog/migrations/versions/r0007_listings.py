"""Listings that are read without a profile, and what pages claim of them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from wsdlhunter.urls import location_key

revision = "0007"
down_revision = "0006"

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
JSON = sa.JSON().with_variant(JSONB, "postgresql")

VIEWS = {
    "services": """
        SELECT s.id, s.kind, s.name, s.wsdl_url, s.wsdl_version, s.target_namespace,
            s.documentation, s.complete,
            EXISTS (
                SELECT 1 FROM wh_listing l WHERE l.service_id = s.id AND l.bare IS NOT TRUE
            ) AS has_details,
            s.first_seen, s.last_seen, s.gone_at, s.host, s.stack, s.security, s.problems,
            (SELECT r.bundle FROM wh_root r WHERE r.id = s.root_id) AS bundle,
            coalesce(
                (SELECT min(c.id) FROM wh_service c WHERE c.copy_key = s.copy_key), s.id
            ) AS copy_of
        FROM wh_service s""",
    "listings": """
        SELECT registry, url, service_id, name, provider, country, description, tags, category,
            wsdl_url, wsdl_error, availability, monitored_since, facts, last_seen, environment
        FROM wh_listing""",
}


def upgrade() -> None:
    connection = op.get_bind()
    op.add_column("wh_listing", sa.Column("environment", sa.Text()))
    op.add_column("wh_listing", sa.Column("location", sa.BigInteger()))
    op.add_column("wh_listing", sa.Column("reader", sa.Text()))
    op.add_column("wh_listing", sa.Column("bare", sa.Boolean()))
    op.add_column("wh_listing", sa.Column("unnamed", sa.Boolean()))
    _fill(connection)
    op.create_index("wh_listing_location", "wh_listing", ["location"])
    op.create_table(
        "wh_claim",
        sa.Column("id", ID, primary_key=True),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("seed", sa.Integer(), nullable=False),
        sa.Column("registry", sa.Text(), nullable=False),
        sa.Column("about", sa.BigInteger(), nullable=False),
        sa.Column("location", sa.BigInteger()),
        sa.Column("content", JSON, nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("wh_claim_about", "wh_claim", ["run_id", "about"])
    op.create_index("wh_claim_location", "wh_claim", ["run_id", "location"])
    for name, query in VIEWS.items():
        # Replaced in place on PostgreSQL, where users' own views and grants may depend on it.
        if connection.dialect.name == "postgresql":
            op.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
        else:
            op.execute(f"DROP VIEW {name}")
            op.execute(f"CREATE VIEW {name} AS {query}")


def _fill(connection: sa.Connection) -> None:
    """Old listings kept every label of their page, so one that gave an environment still has it."""
    names = ("id", "wsdl_url", "location", "environment")
    listing = sa.table("wh_listing", *map(sa.column, names), sa.column("facts", JSON))
    rows = [
        {
            "row_id": row.id,
            "location": location_key(row.wsdl_url) if row.wsdl_url else None,
            "environment": {k.lower(): v for k, v in row.facts.items()}.get("environment"),
        }
        for row in connection.execute(sa.select(*listing.c["id", "wsdl_url", "facts"]))
    ]
    if rows:
        connection.execute(listing.update().where(listing.c.id == sa.bindparam("row_id")), rows)
