"""The tables, and the public views over them."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
JSON = sa.JSON().with_variant(JSONB, "postgresql")
MOMENT = sa.DateTime(timezone=True)

VIEWS = {
    "services": """
        SELECT s.id, s.kind, s.name, s.wsdl_url, s.wsdl_version, s.target_namespace,
            s.documentation, s.complete,
            EXISTS (SELECT 1 FROM wh_listing l WHERE l.service_id = s.id) AS has_details,
            s.first_seen, s.last_seen, s.gone_at, s.host, s.stack, s.security, s.problems,
            (SELECT r.bundle FROM wh_root r WHERE r.id = s.root_id) AS bundle,
            coalesce(
                (SELECT min(c.id) FROM wh_service c WHERE c.copy_key = s.copy_key), s.id
            ) AS copy_of
        FROM wh_service s""",
    "operations": "SELECT service_id, name, documentation FROM wh_operation",
    "endpoints": "SELECT service_id, address, protocol, name, flag FROM wh_endpoint",
    "listings": """
        SELECT registry, url, service_id, name, provider, country, description, tags, category,
            wsdl_url, wsdl_error, availability, monitored_since, facts, last_seen
        FROM wh_listing""",
    "providers": "SELECT registry, name, country, url FROM wh_provider",
    "documents": "SELECT url, kind, sha256, size, captured_at FROM wh_document",
    "runs": """
        SELECT id, spider, arguments, started_at, finished_at, outcome, message,
            urls, errors, services, wsdls, listings
        FROM wh_run""",
    "seeds": 'SELECT run_id, "row", url, outcome, services, reason, detail FROM wh_seed',
    "urls": """
        SELECT run_id, url, state, reason, via, depth, detail, kind, attempts, fetched_at, worker
        FROM wh_url""",
    "versions": """
        SELECT service_id, id, captured_at, last_captured_at, contract, complete
        FROM wh_version""",
    "changes": """
        SELECT service_id, detected_at, severity, description, path, version_id, run_id
        FROM wh_change""",
    "probes": """
        SELECT service_id, url, target, checked_at, up, milliseconds, reason, run_id
        FROM wh_probe""",
    "pages": "SELECT url, title, seen_at FROM wh_page",
}


def upgrade() -> None:
    _create_tables()
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def _create_tables() -> None:
    op.create_table(
        "wh_run",
        sa.Column("id", ID, nullable=False),
        sa.Column("job", sa.BigInteger(), nullable=False),
        sa.Column("spider", sa.Text(), nullable=False),
        sa.Column("arguments", JSON, nullable=False),
        sa.Column("started_at", MOMENT, nullable=False),
        sa.Column("active_at", MOMENT, nullable=False),
        sa.Column("finished_at", MOMENT),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("message", sa.Text()),
        sa.Column("urls", sa.Integer()),
        sa.Column("errors", sa.Integer()),
        sa.Column("services", sa.Integer()),
        sa.Column("wsdls", sa.Integer()),
        sa.Column("listings", sa.Integer()),
        sa.Column("notice", JSON),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "wh_run_open",
        "wh_run",
        ["job"],
        unique=True,
        sqlite_where=sa.text("finished_at IS NULL"),
        postgresql_where=sa.text("finished_at IS NULL"),
    )
    op.create_table(
        "wh_worker",
        sa.Column("id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("machine", sa.Text(), nullable=False),
        sa.Column("pid", sa.Integer(), nullable=False),
        sa.Column("beat", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "wh_seed",
        sa.Column("run_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text()),
        sa.Column("services", sa.Integer()),
        sa.Column("reason", sa.Text()),
        sa.Column("detail", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "number"),
    )
    op.create_table(
        "wh_host",
        sa.Column("run_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("open", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("work_at", sa.Double()),
        sa.Column("holder", sa.BigInteger()),
        sa.Column("last_holder", sa.BigInteger()),
        sa.PrimaryKeyConstraint("run_id", "name"),
    )
    op.create_index(
        "wh_host_due",
        "wh_host",
        ["run_id", "due_at"],
        sqlite_where=sa.text("work_at IS NOT NULL"),
        postgresql_where=sa.text("work_at IS NOT NULL"),
    )
    op.create_table(
        "wh_url",
        sa.Column("id", ID, nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("seed", sa.Integer(), nullable=False),
        sa.Column("zone", sa.Text()),
        sa.Column("via", sa.Text()),
        sa.Column("context", JSON),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("lost", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("worker", sa.BigInteger()),
        sa.Column("reason", sa.Text()),
        sa.Column("detail", sa.Text()),
        sa.Column("fetched_at", MOMENT),
        sa.Column("target", sa.BigInteger()),
        sa.Column("content", sa.Text()),
        sa.Column("sha256", sa.Text()),
        sa.Column("headers", JSON),
        sa.Column("unsettled", sa.Boolean()),
        sa.Column("awaits", sa.BigInteger()),
        sa.Column("root_id", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("wh_url_key", "wh_url", ["run_id", "key"], unique=True)
    op.create_index("wh_url_queue", "wh_url", ["run_id", "state", "host", "rank", "id"])
    op.create_index(
        "wh_url_suspect",
        "wh_url",
        ["run_id", "lost"],
        sqlite_where=sa.text("lost > 1"),
        postgresql_where=sa.text("lost > 1"),
    )
    op.create_index(
        "wh_url_target",
        "wh_url",
        ["run_id", "target"],
        sqlite_where=sa.text("target IS NOT NULL"),
        postgresql_where=sa.text("target IS NOT NULL"),
    )
    op.create_index(
        "wh_url_unsettled",
        "wh_url",
        ["run_id", "id"],
        sqlite_where=sa.text("unsettled IS NOT NULL"),
        postgresql_where=sa.text("unsettled IS NOT NULL"),
    )
    op.create_table(
        "wh_cut",
        sa.Column("run_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("seed", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("links", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "seed", "name"),
    )
    op.create_table(
        "wh_capture",
        sa.Column("key", ID, autoincrement=False, nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("headers", JSON, nullable=False),
        sa.Column("sha256", sa.Text()),
        sa.Column("page", sa.LargeBinary()),
        sa.Column("seen_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "wh_blob",
        sa.Column("sha256", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("sha256"),
    )
    op.create_table(
        "wh_document",
        sa.Column("key", ID, autoincrement=False, nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("captured_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "wh_root",
        sa.Column("id", ID, nullable=False),
        sa.Column("location", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("complete", sa.Boolean(), nullable=False),
        sa.Column("fingerprint", sa.BigInteger()),
        sa.Column("captured_at", MOMENT, nullable=False),
        sa.Column("run_id", sa.BigInteger()),
        sa.Column("missed_run", sa.BigInteger()),
        sa.Column("bundle", sa.Text()),
        sa.Column("bundle_files", JSON),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("wh_root_location", "wh_root", ["location"], unique=True)
    op.create_table(
        "wh_alias",
        sa.Column("location", ID, autoincrement=False, nullable=False),
        sa.Column("root_id", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("location"),
    )
    op.create_table(
        "wh_sighting",
        sa.Column("root_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("job", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("zone", sa.Text()),
        sa.Column("via", sa.Text()),
        sa.Column("run_id", sa.BigInteger()),
        sa.PrimaryKeyConstraint("root_id", "job"),
    )
    op.create_table(
        "wh_service",
        sa.Column("id", ID, nullable=False),
        sa.Column("location", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("root_id", sa.BigInteger()),
        sa.Column("wsdl_url", sa.Text()),
        sa.Column("host", sa.Text()),
        sa.Column("origin", sa.Text()),
        sa.Column("zone", sa.Text()),
        sa.Column("source", sa.Text()),
        sa.Column("run_id", sa.BigInteger()),
        sa.Column("seed", sa.Integer()),
        sa.Column("wsdl_version", sa.Text()),
        sa.Column("target_namespace", sa.Text()),
        sa.Column("documentation", sa.Text()),
        sa.Column("complete", sa.Boolean(), nullable=False),
        sa.Column("stack", sa.Text()),
        sa.Column("security", JSON),
        sa.Column("problems", JSON),
        sa.Column("fields", sa.Text()),
        sa.Column("copy_key", sa.BigInteger()),
        sa.Column("version_id", sa.BigInteger()),
        sa.Column("first_seen", MOMENT, nullable=False),
        sa.Column("last_seen", MOMENT, nullable=False),
        sa.Column("gone_at", MOMENT),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("wh_service_copy", "wh_service", ["copy_key"])
    op.create_index("wh_service_identity", "wh_service", ["location", "name"], unique=True)
    op.create_index("wh_service_root", "wh_service", ["root_id"])
    op.create_table(
        "wh_operation",
        sa.Column("service_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("documentation", sa.Text()),
        sa.PrimaryKeyConstraint("service_id", "position"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "wh_endpoint",
        sa.Column("service_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text()),
        sa.Column("address", sa.Text()),
        sa.Column("protocol", sa.Text()),
        sa.Column("flag", sa.Text()),
        sa.PrimaryKeyConstraint("service_id", "position"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "wh_version",
        sa.Column("id", ID, nullable=False),
        sa.Column("service_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("captured_at", MOMENT, nullable=False),
        sa.Column("last_captured_at", MOMENT, nullable=False),
        sa.Column("contract", sa.Text(), nullable=False),
        sa.Column("addresses", sa.BigInteger(), nullable=False),
        sa.Column("complete", sa.Boolean(), nullable=False),
        sa.Column("headers", JSON, nullable=False),
        sa.Column("parts", JSON, nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("wh_version_service", "wh_version", ["service_id"])
    op.create_table(
        "wh_change",
        sa.Column("id", ID, nullable=False),
        sa.Column("service_id", sa.BigInteger(), nullable=False),
        sa.Column("version_id", sa.BigInteger()),
        sa.Column("run_id", sa.BigInteger()),
        sa.Column("detected_at", MOMENT, nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("wh_change_service", "wh_change", ["service_id"])
    op.create_index("wh_change_time", "wh_change", ["detected_at"])
    op.create_index("wh_change_version", "wh_change", ["version_id"])
    op.create_table(
        "wh_probe",
        sa.Column("id", ID, nullable=False),
        sa.Column("service_id", sa.BigInteger(), nullable=False),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("checked_at", MOMENT, nullable=False),
        sa.Column("up", sa.Boolean(), nullable=False),
        sa.Column("milliseconds", sa.Integer()),
        sa.Column("reason", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("wh_probe_service", "wh_probe", ["service_id", "checked_at"])
    op.create_table(
        "wh_listing",
        sa.Column("id", ID, nullable=False),
        sa.Column("registry", sa.Text(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("service_id", sa.BigInteger()),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("provider", sa.Text()),
        sa.Column("country", sa.Text()),
        sa.Column("description", sa.Text()),
        sa.Column("tags", JSON, nullable=False),
        sa.Column("category", sa.Text()),
        sa.Column("wsdl_url", sa.Text()),
        sa.Column("wsdl_error", sa.Text()),
        sa.Column("availability", sa.Double()),
        sa.Column("monitored_since", sa.Date()),
        sa.Column("facts", JSON, nullable=False),
        sa.Column("fallback_urls", JSON),
        sa.Column("run_id", sa.BigInteger(), nullable=False),
        sa.Column("seed", sa.Integer(), nullable=False),
        sa.Column("awaits", sa.BigInteger()),
        sa.Column("last_seen", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("wh_listing_identity", "wh_listing", ["registry", "key"], unique=True)
    op.create_index(
        "wh_listing_pending",
        "wh_listing",
        ["run_id", "awaits"],
        sqlite_where=sa.text("awaits IS NOT NULL"),
        postgresql_where=sa.text("awaits IS NOT NULL"),
    )
    op.create_index("wh_listing_service", "wh_listing", ["service_id"])
    op.create_table(
        "wh_provider",
        sa.Column("registry", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("country", sa.Text()),
        sa.Column("url", sa.Text()),
        sa.PrimaryKeyConstraint("registry", "name"),
    )
    op.create_table(
        "wh_page",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("title", sa.Text()),
        sa.Column("text", sa.Text()),
        sa.Column("links", JSON),
        sa.Column("authority", sa.Double()),
        sa.Column("hub", sa.Double()),
        sa.Column("seen_at", MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("wh_page_key", "wh_page", ["key"], unique=True)
    op.create_index("wh_page_source", "wh_page", ["source"])
    op.create_table(
        "wh_hit",
        sa.Column("run_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("page_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "page_id"),
    )
