"""The private tables. Users query the views; a change here needs a migration."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

from wsdlhunter.catalog.columns import Id, Json, Moment

metadata = MetaData()


def _required(name: str, type_: Any) -> Column[Any]:
    return Column(name, type_, nullable=False)


def _key(name: str, type_: Any = BigInteger) -> Column[Any]:
    return Column(name, type_, primary_key=True, autoincrement=False)


def _serial() -> Column[Any]:
    return Column("id", Id, primary_key=True)


def _partial(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    condition = text(where)
    return Index(name, *columns, unique=unique, sqlite_where=condition, postgresql_where=condition)


# Runs and their frontier

run = Table(
    "wh_run",
    metadata,
    _serial(),
    _required("job", BigInteger),  # The key of its spider and arguments.
    _required("spider", Text),
    _required("arguments", Json),
    _required("started_at", Moment),
    _required("active_at", Moment),
    Column("finished_at", Moment),
    _required("outcome", Text),
    Column("message", Text),
    Column("urls", Integer),
    Column("errors", Integer),
    Column("services", Integer),
    Column("wsdls", Integer),
    Column("listings", Integer),
    Column("notice", Json),  # A webhook's message, until it has been delivered.
    _partial("wh_run_open", "job", where="finished_at IS NULL", unique=True),
    sqlite_autoincrement=True,
)

worker = Table(
    "wh_worker",
    metadata,
    _key("id"),
    _required("run_id", BigInteger),
    _required("machine", Text),
    _required("pid", Integer),
    _required("beat", Double),  # Its leases hold for as long as this is renewed.
)

seed = Table(
    "wh_seed",
    metadata,
    _key("run_id"),
    _key("number", Integer),
    _required("row", Integer),
    _required("url", Text),
    _required("key", BigInteger),
    _required("source", Text),
    Column("outcome", Text),
    Column("services", Integer),
    Column("reason", Text),
    Column("detail", Text),
)

host = Table(
    "wh_host",
    metadata,
    _key("run_id"),
    _key("name", Text),
    _required("open", Boolean),  # Otherwise one worker at a time holds it, for one URL.
    _required("due_at", Double),
    Column("work_at", Double),  # When its next waiting URL is due; NULL when it has none.
    Column("holder", BigInteger),
    Column("last_holder", BigInteger),
    _partial("wh_host_due", "run_id", "due_at", where="work_at IS NOT NULL"),
)

url = Table(
    "wh_url",
    metadata,
    _serial(),
    _required("run_id", BigInteger),
    _required("key", BigInteger),
    _required("url", Text),
    _required("host", Text),
    _required("kind", Text),
    _required("state", Text),
    _required("rank", Integer),  # Priority negated, so that one ascending index gives the order.
    _required("depth", Integer),
    _required("seed", Integer),
    Column("zone", Text),
    Column("via", Text),
    Column("context", Json),
    _required("attempts", Integer),
    _required("lost", Integer),  # Leases that ended with the death of their worker.
    _required("due_at", Double),
    Column("worker", BigInteger),
    Column("reason", Text),
    Column("detail", Text),
    Column("fetched_at", Moment),
    Column("target", BigInteger),  # The key that it redirects to.
    Column("content", Text),  # "wsdl" or "xsd"
    Column("sha256", Text),
    Column("headers", Json),
    Column("unsettled", Boolean),  # A root WSDL that has not been recorded yet...
    Column("awaits", BigInteger),  # ...and the key of an import that it is waiting for.
    Column("root_id", BigInteger),
    Index("wh_url_key", "run_id", "key", unique=True),
    Index("wh_url_queue", "run_id", "state", "host", "rank", "id"),
    _partial("wh_url_unsettled", "run_id", "id", where="unsettled IS NOT NULL"),
    _partial("wh_url_suspect", "run_id", "lost", where="lost > 1"),
    _partial("wh_url_target", "run_id", "target", where="target IS NOT NULL"),
)

cut = Table(
    "wh_cut",
    metadata,
    _key("run_id"),
    _key("seed", Integer),
    _key("name", Text),
    _required("links", Integer),
)

# The last answer to each URL that can be asked for conditionally.
capture = Table(
    "wh_capture",
    metadata,
    _key("key", Id),
    _required("host", Text),
    _required("kind", Text),
    _required("headers", Json),
    Column("sha256", Text),
    Column("page", LargeBinary),
    _required("seen_at", Moment),
)

# Documents

blob = Table(
    "wh_blob",
    metadata,
    _key("sha256", Text),
    _required("data", LargeBinary),
)

document = Table(
    "wh_document",
    metadata,
    _key("key", Id),
    _required("url", Text),
    _required("kind", Text),
    _required("sha256", Text),
    _required("size", Integer),
    _required("captured_at", Moment),
)

root = Table(
    "wh_root",
    metadata,
    _serial(),
    _required("location", BigInteger),
    _required("url", Text),
    _required("host", Text),
    _required("complete", Boolean),
    Column("fingerprint", BigInteger),  # Of the bytes of its closure.
    _required("captured_at", Moment),
    Column("run_id", BigInteger),  # The last run that recorded it.
    Column("missed_run", BigInteger),  # A finished run since then in which it answered 404 or 410.
    Column("bundle", Text),
    Column("bundle_files", Json),
    Index("wh_root_location", "location", unique=True),
    sqlite_autoincrement=True,
)

# Locations that redirect to a root.
alias = Table(
    "wh_alias",
    metadata,
    _key("location", Id),
    _required("root_id", BigInteger),
)

# Who found a root, and how.
sighting = Table(
    "wh_sighting",
    metadata,
    _key("root_id"),
    _key("job"),
    _required("source", Text),
    _required("origin", Text),
    Column("zone", Text),
    Column("via", Text),
    Column("run_id", BigInteger),
)

# Services

service = Table(
    "wh_service",
    metadata,
    _serial(),
    _required("location", BigInteger),
    _required("name", Text),
    _required("kind", Text),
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
    _required("complete", Boolean),
    Column("stack", Text),
    Column("security", Json),
    Column("problems", Json),
    Column("fields", Text),
    Column("copy_key", BigInteger),
    Column("version_id", BigInteger),
    _required("first_seen", Moment),
    _required("last_seen", Moment),
    Column("gone_at", Moment),
    Index("wh_service_identity", "location", "name", unique=True),
    Index("wh_service_root", "root_id"),
    Index("wh_service_copy", "copy_key"),
    sqlite_autoincrement=True,
)

operation = Table(
    "wh_operation",
    metadata,
    _key("service_id"),
    _key("position", Integer),
    _required("name", Text),
    Column("documentation", Text),
    sqlite_with_rowid=False,
)

endpoint = Table(
    "wh_endpoint",
    metadata,
    _key("service_id"),
    _key("position", Integer),
    Column("name", Text),
    Column("address", Text),
    Column("protocol", Text),
    Column("flag", Text),
    sqlite_with_rowid=False,
)

version = Table(
    "wh_version",
    metadata,
    _serial(),
    _required("service_id", BigInteger),
    _required("name", Text),
    _required("captured_at", Moment),
    _required("last_captured_at", Moment),
    _required("contract", Text),
    _required("addresses", BigInteger),
    _required("complete", Boolean),
    _required("headers", Json),
    _required("parts", Json),  # The closure: which bytes each location gave.
    Index("wh_version_service", "service_id"),
    sqlite_autoincrement=True,
)

change = Table(
    "wh_change",
    metadata,
    _serial(),
    _required("service_id", BigInteger),
    Column("version_id", BigInteger),  # The later of the two; NULL when a service goes or returns.
    Column("run_id", BigInteger),
    _required("detected_at", Moment),
    _required("severity", Text),
    _required("path", Text),
    _required("description", Text),
    Index("wh_change_service", "service_id"),
    Index("wh_change_version", "version_id"),
    Index("wh_change_time", "detected_at"),
)

probe = Table(
    "wh_probe",
    metadata,
    _serial(),
    _required("service_id", BigInteger),
    _required("run_id", BigInteger),
    _required("url", Text),
    _required("target", Text),
    _required("checked_at", Moment),
    _required("up", Boolean),
    Column("milliseconds", Integer),
    Column("reason", Text),
    Index("wh_probe_service", "service_id", "checked_at"),
)

# Registries

listing = Table(
    "wh_listing",
    metadata,
    _serial(),
    _required("registry", Text),
    _required("key", BigInteger),
    _required("url", Text),
    Column("service_id", BigInteger),
    _required("name", Text),
    Column("provider", Text),
    Column("country", Text),
    Column("description", Text),
    _required("tags", Json),
    Column("category", Text),
    Column("wsdl_url", Text),
    Column("wsdl_error", Text),
    Column("availability", Double),
    Column("monitored_since", Date),
    _required("facts", Json),
    Column("fallback_urls", Json),
    _required("run_id", BigInteger),
    _required("seed", Integer),
    Column("awaits", BigInteger),  # The key of its WSDL, until that has an outcome.
    _required("last_seen", Moment),
    Index("wh_listing_identity", "registry", "key", unique=True),
    Index("wh_listing_service", "service_id"),
    _partial("wh_listing_pending", "run_id", "awaits", where="awaits IS NOT NULL"),
)

provider = Table(
    "wh_provider",
    metadata,
    _key("registry", Text),
    _key("name", Text),
    Column("country", Text),
    Column("url", Text),
)

# Pages

page = Table(
    "wh_page",
    metadata,
    _serial(),
    _required("key", BigInteger),
    _required("url", Text),
    _required("host", Text),
    _required("source", Text),
    Column("title", Text),
    Column("text", Text),
    Column("links", Json),  # Keys of the URLs that it links to.
    Column("authority", Double),
    Column("hub", Double),
    _required("seen_at", Moment),
    Index("wh_page_key", "key", unique=True),
    Index("wh_page_source", "source"),
)

# The pages in which a run found its keyword.
hit = Table("wh_hit", metadata, _key("run_id"), _key("page_id"))
