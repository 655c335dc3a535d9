"""The private tables. Users query the views; a change here needs a migration."""

from wsdlhunter.catalog.columns import metadata
from wsdlhunter.catalog.schema.archives import archived, need, warc
from wsdlhunter.catalog.schema.documents import alias, blob, document, root, sighting
from wsdlhunter.catalog.schema.inventory import inventory, inventory_key
from wsdlhunter.catalog.schema.runs import (
    capture,
    cut,
    found,
    gap,
    gap_note,
    host,
    outlinks,
    pattern,
    run,
    seed,
    url,
    worker,
)
from wsdlhunter.catalog.schema.services import (
    change,
    content,
    endpoint,
    operation,
    outage,
    probe,
    service,
    version,
)
from wsdlhunter.catalog.schema.sources import claim, hit, listing, page, provider
from wsdlhunter.catalog.schema.usages import seed_row, seed_service, usage, usage_file

__all__ = [
    "alias",
    "archived",
    "blob",
    "capture",
    "change",
    "claim",
    "content",
    "cut",
    "document",
    "endpoint",
    "found",
    "gap",
    "gap_note",
    "hit",
    "host",
    "inventory",
    "inventory_key",
    "listing",
    "metadata",
    "need",
    "operation",
    "outage",
    "outlinks",
    "page",
    "pattern",
    "probe",
    "provider",
    "root",
    "run",
    "seed",
    "seed_row",
    "seed_service",
    "service",
    "sighting",
    "url",
    "usage",
    "usage_file",
    "version",
    "warc",
    "worker",
]
