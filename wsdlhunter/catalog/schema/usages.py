"""What the files that were given as seeds say: who calls an address, and whose it is."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from wsdlhunter.catalog.columns import Json, Moment, key, metadata, required, serial

usage_file = Table(
    "wh_usage_file",
    metadata,
    serial(),
    required("path", Text),
    required("is_log", Boolean),
    required("read_at", Moment),
    # The rest is for logs.
    Column("first_mark", Text),
    Column("marks", Json),
    Column("site", Text),
    Column("hosts", Json),
    Column("requests", BigInteger),
    Column("unreadable", BigInteger),
    Column("first_request", Moment),
    Column("last_request", Moment),
    Index("wh_usage_file_mark", "first_mark"),
)

usage = Table(
    "wh_usage",
    metadata,
    key("file_id"),
    key("position", Integer),
    required("address", Text),
    required("place", BigInteger),  # The key that all spellings of the address share.
    required("host", Text),
    Column("service_id", BigInteger),
    Column("line", Integer),
    Column("caller", Text),
    Column("requests", BigInteger),
    Column("last_used", Moment),
    Index("wh_usage_place", "place"),
    Index("wh_usage_service", "service_id"),
)

# A row of a seeds sheet. Unlike a run's seeds, it is never pruned.
seed_row = Table(
    "wh_seed_row",
    metadata,
    key("key"),
    required("url", Text),
    required("host", Text),
    required("source", Text),
    Column("owner", Text),
    Column("environment", Text),
    required("facts", Json),
    required("read_at", Moment),
)

seed_service = Table(
    "wh_seed_service",
    metadata,
    key("service_id"),
    required("key", BigInteger),
    Index("wh_seed_service_key", "key"),
)
