"""Stored bytes, and the root WSDLs that they make up."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from wsdlhunter.catalog.columns import Id, Json, Moment, key, metadata, required, serial

blob = Table(
    "wh_blob",
    metadata,
    key("sha256", Text),
    required("data", LargeBinary),
)

document = Table(
    "wh_document",
    metadata,
    key("key", Id),
    required("url", Text),
    required("kind", Text),
    required("sha256", Text),
    required("size", Integer),
    required("captured_at", Moment),
)

root = Table(
    "wh_root",
    metadata,
    serial(),
    required("location", BigInteger),
    required("url", Text),
    required("host", Text),
    required("complete", Boolean),
    Column("fingerprint", BigInteger),  # Of its closure's bytes, and the limits of their reading.
    required("captured_at", Moment),
    Column("run_id", BigInteger),  # The last run that recorded it.
    Column("missed_run", BigInteger),  # A finished run since then in which it answered 404 or 410.
    Column("bundle", Text),
    Column("bundle_files", Json),
    Index("wh_root_location", "location", unique=True),
    Index("wh_root_bundle", "bundle"),
    sqlite_autoincrement=True,
)

# Locations that redirect to a root.
alias = Table(
    "wh_alias",
    metadata,
    key("location", Id),
    required("root_id", BigInteger),
)

# Who found a root, and how.
sighting = Table(
    "wh_sighting",
    metadata,
    key("root_id"),
    key("job"),
    required("source", Text),
    required("origin", Text),
    Column("zone", Text),
    Column("via", Text),
    Column("run_id", BigInteger),
)
