"""The inventory. It is derived from the other tables; see `catalog/inventory/`."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from wsdlhunter.catalog.columns import Id, Json, Moment, key, metadata, partial_index, required

_SHOWN = "merged_into IS NULL"

# A row for each entry: a service of the catalog, or an address that only a file has named.
inventory = Table(
    "wh_inventory",
    metadata,
    key("id", Id),  # The service's, or negative for an address.
    Column("merged_into", BigInteger),  # The entry that is shown for the same service.
    Column("service_id", BigInteger),
    required("name", Text),
    Column("address", Text),
    Column("host", Text),
    Column("owner", Text),
    Column("environment", Text),
    Column("stack", Text),
    Column("security", Json),
    required("state", Text),
    Column("reason", Text),
    Column("up", Boolean),
    Column("operations", Integer),
    Column("family", Text),
    Column("contract", Text),
    Column("requests", BigInteger),
    Column("last_used", Moment),
    # Name and address, folded: to sort by, in the same order on both databases, and to look in.
    required("label", Text().with_variant(Text(collation="C"), "postgresql")),
    required("entry", Text),  # What it says before merging, as JSON.
    partial_index("wh_inventory_label", "label", "id", where=_SHOWN),
    partial_index("wh_inventory_counts", "owner", "environment", "state", where=_SHOWN),
    Index("wh_inventory_host", "host"),  # Were it partial, SQLite would choose it for every scan.
    partial_index("wh_inventory_family", "family", "state", "contract", where=_SHOWN),
    partial_index("wh_inventory_merged", "merged_into", where="merged_into IS NOT NULL"),
)

# Leads from an entry to those that it may be merged with, or share a family with.
inventory_key = Table(
    "wh_inventory_key", metadata, key("key"), key("entry_id"), sqlite_with_rowid=False
)
