"""Runs and their frontier."""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Table, Text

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

run = Table(
    "wh_run",
    metadata,
    serial(),
    required("job", BigInteger),  # The key of its spider and arguments.
    required("spider", Text),
    required("arguments", Json),
    required("started_at", Moment),
    required("active_at", Moment),
    Column("finished_at", Moment),
    required("outcome", Text),
    Column("message", Text),
    Column("urls", Integer),
    Column("errors", Integer),
    Column("services", Integer),
    Column("wsdls", Integer),
    Column("listings", Integer),
    Column("deaths", Integer),  # Workers that ended without leaving the run.
    Column("notice", Json),  # A webhook's message, until it has been delivered.
    Column("command", Json),  # The fields of `remedies.Command` that are not columns here.
    partial_index("wh_run_open", "job", where="finished_at IS NULL", unique=True),
    sqlite_autoincrement=True,
)

worker = Table(
    "wh_worker",
    metadata,
    key("id"),
    required("run_id", BigInteger),
    required("machine", Text),
    required("pid", Integer),
    required("beat", Double),  # Its leases hold for as long as this is renewed.
    Column("must_stop", Boolean),
)

# The services that a run found, as ranges of ids. A listing itself names only its latest run.
found = Table("wh_found", metadata, key("run_id"), key("first_id"), required("last_id", BigInteger))

seed = Table(
    "wh_seed",
    metadata,
    key("run_id"),
    key("number", Integer),
    required("row", Integer),
    required("url", Text),
    required("key", BigInteger),
    required("source", Text),
    Column("outcome", Text),
    Column("services", Integer),
    Column("reason", Text),
    Column("detail", Text),
    Column("is_usage", Boolean),  # A log or code named it, and no list of start URLs.
)

host = Table(
    "wh_host",
    metadata,
    key("run_id"),
    key("name", Text),
    required("open", Boolean),  # Otherwise one worker at a time holds it, for one URL.
    required("due_at", Double),
    Column("work_at", Double),  # When its next waiting URL is due; NULL when it has none.
    Column("holder", BigInteger),
    Column("last_holder", BigInteger),
    partial_index("wh_host_due", "run_id", "due_at", where="work_at IS NOT NULL"),
)

url = Table(
    "wh_url",
    metadata,
    serial(),
    required("run_id", BigInteger),
    required("key", BigInteger),
    required("url", Text),
    required("host", Text),
    required("kind", Text),
    required("state", Text),
    required("rank", Integer),  # Priority negated, so that one ascending index gives the order.
    required("depth", Integer),
    required("seed", Integer),
    Column("zone", Text),
    Column("via", Text),
    Column("context", Json),
    required("attempts", Integer),
    required("lost", Integer),  # Leases that ended with the death of their worker.
    required("due_at", Double),
    Column("worker", BigInteger),
    Column("reason", Text),
    Column("detail", Text),
    Column("fetched_at", Moment),
    Column("target", BigInteger),  # The key that it redirects to.
    Column("temporary", Boolean),  # That redirect is not a move.
    Column("content", Text),  # "wsdl" or "xsd"
    Column("sha256", Text),
    Column("headers", Json),
    Column("unsettled", Boolean),  # A root WSDL that has not been recorded yet...
    Column("awaits", BigInteger),  # ...and the key of an import that it is waiting for.
    Column("root_id", BigInteger),
    Column("pattern", BigInteger),
    Column("credit", Double),  # 1 if it links to a service, and less for each step before that.
    Index("wh_url_key", "run_id", "key", unique=True),
    Index("wh_url_queue", "run_id", "state", "host", "rank", "id"),
    partial_index("wh_url_unsettled", "run_id", "id", where="unsettled IS NOT NULL"),
    partial_index("wh_url_suspect", "run_id", "lost", where="lost > 1"),
    partial_index("wh_url_target", "run_id", "target", where="target IS NOT NULL"),
    partial_index(
        "wh_url_pattern",
        *("run_id", "pattern", "rank", "id"),
        where="pattern IS NOT NULL AND state = 'waiting'",
    ),
)

# What an unfinished run has learnt of each pattern of link.
pattern = Table(
    "wh_pattern",
    metadata,
    key("run_id"),
    key("host", Text),
    key("key"),
    required("features", Json),
    required("tried", Integer),
    required("credit", Double),
    required("waiting", Boolean),
)

# The links of an unfinished run's pages, in case a shorter way to a page turns up.
outlinks = Table(
    "wh_outlinks",
    metadata,
    key("run_id"),
    key("url_id"),
    required("depth", Integer),  # The page's, as its links know it.
    required("links", LargeBinary),
)

cut = Table(
    "wh_cut",
    metadata,
    key("run_id"),
    key("seed", Integer),
    key("name", Text),
    required("links", Integer),
)

# A gap that a spider noted. Most are not noted, but worked out from `wh_url`.
gap_note = Table(
    "wh_gap_note",
    metadata,
    key("run_id"),
    key("key"),
    key("seed", Integer),
    key("closed", Boolean),
    required("kind", Text),
    required("url", Text),
    Column("via", Text),
    required("reason", Text),
    Column("detail", Text),
    required("links", Integer),
    Column("link", BigInteger),  # The URL's key, if the gap is that it was not fetched.
)

gap = Table(
    "wh_gap",
    metadata,
    key("run_id"),
    key("kind", Text),
    key("host", Text),
    required("url", Text),
    Column("via", Text),
    required("count", Integer),
    required("reason", Text),
    Column("detail", Text),
    required("remedy", Text),
)

# The last answer to each URL that can be asked for conditionally.
capture = Table(
    "wh_capture",
    metadata,
    key("key", Id),
    required("host", Text),
    required("kind", Text),
    required("headers", Json),
    Column("sha256", Text),
    Column("page", LargeBinary),
    required("seen_at", Moment),
    Column("reading", Text),
)
