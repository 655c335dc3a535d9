"""What registries and sites say."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    Index,
    Integer,
    Table,
    Text,
)

from wsdlhunter.catalog.columns import Json, Moment, key, metadata, partial_index, required, serial

listing = Table(
    "wh_listing",
    metadata,
    serial(),
    required("registry", Text),
    required("key", BigInteger),
    required("url", Text),
    Column("service_id", BigInteger),
    required("name", Text),
    Column("provider", Text),
    Column("country", Text),
    Column("description", Text),
    required("tags", Json),
    Column("category", Text),
    Column("wsdl_url", Text),
    Column("wsdl_error", Text),
    Column("availability", Double),
    Column("monitored_since", Date),
    required("facts", Json),
    Column("fallback_urls", Json),
    required("run_id", BigInteger),
    required("seed", Integer),
    Column("awaits", BigInteger),  # The key of its WSDL, until that has an outcome.
    required("last_seen", Moment),
    Column("environment", Text),
    Column("location", BigInteger),  # The key of its WSDL's location, also if given an endpoint.
    Column("reader", Text),  # NULL for a profile or UDDI, else "general" or "site".
    Column("bare", Boolean),  # `site` met no more than a name and an address.
    Column("unnamed", Boolean),  # The page gave no name, so it takes its WSDL's.
    Index("wh_listing_location", "location"),
    Index("wh_listing_identity", "registry", "key", unique=True),
    Index("wh_listing_service", "service_id"),
    partial_index("wh_listing_pending", "run_id", "awaits", where="awaits IS NOT NULL"),
)

# What the pages of a run say, until its URLs are pruned. Listings are merged from these.
claim = Table(
    "wh_claim",
    metadata,
    serial(),
    required("run_id", BigInteger),
    required("seed", Integer),
    required("registry", Text),
    required("about", BigInteger),  # The key of the page that it tells of.
    Column("location", BigInteger),
    required("content", Json),
    required("seen_at", Moment),
    Index("wh_claim_about", "run_id", "about"),
    Index("wh_claim_location", "run_id", "location"),
)

provider = Table(
    "wh_provider",
    metadata,
    key("registry", Text),
    key("name", Text),
    Column("country", Text),
    Column("url", Text),
)


page = Table(
    "wh_page",
    metadata,
    serial(),
    required("key", BigInteger),
    required("url", Text),
    required("host", Text),
    required("source", Text),
    Column("title", Text),
    Column("text", Text),
    Column("links", Json),  # Keys of the URLs that it links to.
    Column("authority", Double),
    Column("hub", Double),
    required("seen_at", Moment),
    Index("wh_page_key", "key", unique=True),
    Index("wh_page_source", "source"),
)

# The pages in which a run found its keyword.
hit = Table("wh_hit", metadata, key("run_id"), key("page_id"))
