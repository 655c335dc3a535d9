"""Services, what they offer, and their history."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    Table,
    Text,
)

from wsdlhunter.catalog.columns import Id, Json, Moment, key, metadata, required, serial

service = Table(
    "wh_service",
    metadata,
    serial(),
    required("location", BigInteger),
    required("name", Text),
    required("kind", Text),
    Column("root_id", BigInteger),
    Column("wsdl_url", Text),
    Column("host", Text),
    # How it was found, for a service that has no root and so no sighting.
    Column("origin", Text),
    Column("zone", Text),
    Column("source", Text),
    Column("run_id", BigInteger),
    Column("seed", Integer),
    Column("wsdl_version", Text),
    Column("target_namespace", Text),
    Column("documentation", Text),
    required("complete", Boolean),
    Column("stack", Text),
    Column("security", Json),
    Column("problems", Json),
    Column("fields", Text),
    Column("copy_key", BigInteger),
    Column("version_id", BigInteger),
    required("first_seen", Moment),
    required("last_seen", Moment),
    Column("gone_at", Moment),
    Column("contract", Text),  # By today's reader; a version keeps the hash that it was given.
    Index("wh_service_identity", "location", "name", unique=True),
    Index("wh_service_root", "root_id"),
    Index("wh_service_copy", "copy_key"),
    sqlite_autoincrement=True,
)

operation = Table(
    "wh_operation",
    metadata,
    key("service_id"),
    key("position", Integer),
    required("name", Text),
    Column("documentation", Text),
    sqlite_with_rowid=False,
)

endpoint = Table(
    "wh_endpoint",
    metadata,
    key("service_id"),
    key("position", Integer),
    Column("name", Text),
    Column("address", Text),
    Column("protocol", Text),
    Column("flag", Text),
    sqlite_with_rowid=False,
)

# Of the current version. The JSON is kept as text, since only the views look into it.
content = Table(
    "wh_content",
    metadata,
    key("service_id", Id),
    required("field_names", Text),  # Folded, with a space before and after each.
    required("documents", Text),
    required("fields", Text),
)

version = Table(
    "wh_version",
    metadata,
    serial(),
    required("service_id", BigInteger),
    required("name", Text),
    required("captured_at", Moment),
    required("last_captured_at", Moment),
    required("contract", Text),
    required("addresses", BigInteger),
    required("complete", Boolean),
    required("headers", Json),
    required("parts", Json),  # The closure: which bytes each location gave.
    Index("wh_version_service", "service_id"),
    sqlite_autoincrement=True,
)

change = Table(
    "wh_change",
    metadata,
    serial(),
    required("service_id", BigInteger),
    Column("version_id", BigInteger),  # The later of the two; NULL when a service goes or returns.
    Column("run_id", BigInteger),
    required("detected_at", Moment),
    required("severity", Text),
    required("path", Text),
    required("description", Text),
    Index("wh_change_service", "service_id"),
    Index("wh_change_version", "version_id"),
    Index("wh_change_time", "detected_at"),
)

probe = Table(
    "wh_probe",
    metadata,
    serial(),
    required("service_id", BigInteger),
    required("run_id", BigInteger),
    required("url", Text),
    required("target", Text),
    required("checked_at", Moment),
    required("up", Boolean),
    Column("milliseconds", Integer),
    Column("reason", Text),
    Index("wh_probe_service", "service_id", "checked_at"),
)

outage = Table(
    "wh_outage",
    metadata,
    serial(),
    required("service_id", BigInteger),
    required("target", Text),
    required("url", Text),
    Column("reason", Text),
    required("down_at", Moment),
    Column("back_at", Moment),
    Index("wh_outage_service", "service_id"),
)
