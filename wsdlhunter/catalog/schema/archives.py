"""The index of imported WARC files."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Index,
    Integer,
    Table,
    Text,
)

from wsdlhunter.catalog.columns import (
    Id,
    Json,
    Moment,
    key,
    metadata,
    partial_index,
    required,
    serial,
)

archived = Table(
    "wh_archived",
    metadata,
    serial(),
    required("identity", BigInteger),  # A record that is read twice is kept once.
    required("key", BigInteger),
    required("url", Text),
    required("host", Text),
    required("kind", Text),  # A revisit becomes what it repeats, once that is known.
    required("captured_at", Moment),
    Column("sha256", Text),
    Column("headers", Json),
    required("serves", Boolean),
    Column("digest", BigInteger),
    Column("target", BigInteger),
    Column("location", BigInteger),  # Of the root that a WSDL is a capture of.
    Column("complete", Boolean),
    Column("fingerprint", BigInteger),  # The `digest` of the reading that it was recorded with.
    Column("stage", Integer),
    Index("wh_archived_identity", "identity", unique=True),
    Index("wh_archived_key", "key", "captured_at"),
    Index("wh_archived_location", "location"),
    Index("wh_archived_digest", "digest"),
    Index("wh_archived_target", "target"),
    partial_index("wh_archived_stage", "stage", where="stage IS NOT NULL"),
)

# Each URL that was looked up for a WSDL's captures. A new entry there may change them.
need = Table(
    "wh_archived_need",
    metadata,
    key("key"),
    key("target"),
    key("imported", Boolean),
    Index("wh_archived_need_target", "target"),
)

# The files that have been read to their end, by path, size and time.
warc = Table("wh_warc", metadata, key("key", Id))
