"""The inventory, and each service's fields and documents. `migrate.upgrade` fills them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0009"
down_revision = "0008"

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
JSON = sa.JSON().with_variant(JSONB, "postgresql")

INVENTORY = """
    SELECT service_id, name, address, host, owner, environment, stack, security, state, up,
        operations, family, contract, requests, last_used, reason
    FROM wh_inventory WHERE merged_into IS NULL"""
# A field is stored once, with the messages that reach it. These views multiply that out.
VIEWS = {
    "sqlite": {
        "fields": """
            SELECT c.service_id, json_extract(u.value, '$[0]') AS operation,
                json_extract(u.value, '$[1]') AS direction, json_extract(f.value, '$[0]') AS parent,
                json_extract(f.value, '$[1]') AS name, json_extract(f.value, '$[2]') AS type,
                json_extract(f.value, '$[3]') AS required, json_extract(f.value, '$[4]') AS repeats
            FROM wh_content c CROSS JOIN json_each(c.fields) g
            CROSS JOIN json_each(g.value, '$[1]') f CROSS JOIN json_each(g.value, '$[0]') u""",
        "service_documents": """
            SELECT c.service_id, json_extract(d.value, '$[0]') AS url,
                json_extract(d.value, '$[1]') AS kind, json_extract(d.value, '$[2]') AS sha256
            FROM wh_content c CROSS JOIN json_each(c.documents) d""",
    },
    "postgresql": {
        "fields": """
            SELECT c.service_id, u ->> 0 AS operation, u ->> 1 AS direction, f ->> 0 AS parent,
                f ->> 1 AS name, f ->> 2 AS type, CAST(f -> 3 AS boolean) AS required,
                CAST(f -> 4 AS boolean) AS repeats
            FROM wh_content c, jsonb_array_elements(CAST(c.fields AS jsonb)) g,
                jsonb_array_elements(g -> 1) f, jsonb_array_elements(g -> 0) u""",
        "service_documents": """
            SELECT c.service_id, d ->> 0 AS url, d ->> 1 AS kind, d ->> 2 AS sha256
            FROM wh_content c, jsonb_array_elements(CAST(c.documents AS jsonb)) d""",
    },
}


def upgrade() -> None:
    op.add_column("wh_seed", sa.Column("is_usage", sa.Boolean()))
    op.add_column("wh_service", sa.Column("contract", sa.Text()))
    # Only for a version that cannot be read again.
    op.execute(
        """UPDATE wh_service
        SET contract = (SELECT contract FROM wh_version v WHERE v.id = wh_service.version_id)"""
    )
    op.create_table(
        "wh_content",
        sa.Column("service_id", ID, primary_key=True, autoincrement=False),
        sa.Column("field_names", sa.Text(), nullable=False),
        sa.Column("documents", sa.Text(), nullable=False),
        sa.Column("fields", sa.Text(), nullable=False),
    )
    _create_inventory()
    op.create_table(
        "wh_search_term", sa.Column("term", sa.Text(), primary_key=True), sqlite_with_rowid=False
    )
    for name, query in {"inventory": INVENTORY, **VIEWS[op.get_bind().dialect.name]}.items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def _create_inventory() -> None:
    op.create_table(
        "wh_inventory",
        sa.Column("id", ID, primary_key=True, autoincrement=False),
        sa.Column("merged_into", sa.BigInteger()),
        sa.Column("service_id", sa.BigInteger()),
        sa.Column("name", sa.Text(), nullable=False),
        *(sa.Column(n, sa.Text()) for n in ("address", "host", "owner", "environment", "stack")),
        sa.Column("security", JSON),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("up", sa.Boolean()),
        sa.Column("operations", sa.Integer()),
        sa.Column("family", sa.Text()),
        sa.Column("contract", sa.Text()),
        sa.Column("requests", sa.BigInteger()),
        sa.Column("last_used", sa.DateTime(timezone=True)),
        sa.Column(
            "label", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False
        ),
        sa.Column("entry", sa.Text(), nullable=False),
    )
    op.create_index("wh_inventory_host", "wh_inventory", ["host"])
    shown = sa.text("merged_into IS NULL")
    for name, columns in (
        ("label", ["label", "id"]),
        ("counts", ["owner", "environment", "state"]),
        ("family", ["family", "state", "contract"]),
    ):
        op.create_index(
            f"wh_inventory_{name}",
            "wh_inventory",
            columns,
            sqlite_where=shown,
            postgresql_where=shown,
        )
    op.create_table(
        "wh_inventory_key",
        sa.Column("key", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("entry_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
