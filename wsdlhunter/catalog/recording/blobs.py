"""Original bytes, stored once, compressed, by SHA-256."""

import zlib
from collections.abc import Mapping

from sqlalchemy import Connection, bindparam, delete, select

from wsdlhunter.catalog.schema import blob, metadata, version
from wsdlhunter.catalog.statements import AMONG, batches, fetch_among, fetch_value, upsert

_LOAD = select(blob.c.data).where(blob.c.sha256 == bindparam("sha256"))
_STORED = select(blob.c.sha256).where(blob.c.sha256.in_(AMONG))


def store(connection: Connection, bodies: Mapping[str, bytes]) -> None:
    stored = {row.sha256 for row in fetch_among(connection, _STORED, bodies)}
    rows = [
        {"sha256": digest, "data": zlib.compress(body, 3)}
        for digest, body in bodies.items()
        if digest not in stored
    ]
    upsert(connection, blob, rows, "sha256", only=())


def load(connection: Connection, sha256: str) -> bytes | None:
    data = fetch_value(connection, _LOAD, sha256=sha256)
    return None if data is None else zlib.decompress(data)


def drop_unused(connection: Connection, candidates: set[str]) -> None:
    """Delete those of `candidates` that no version and no row of any table refers to."""
    unused = set(candidates)
    for table in metadata.tables.values():
        if unused and table is not blob and "sha256" in table.c:
            unused.difference_update(connection.scalars(select(table.c.sha256).distinct()))
    if unused:
        for parts in connection.scalars(select(version.c.parts).execution_options(yield_per=1000)):
            unused.difference_update(part.get("sha256") for part in parts)
    for digests in batches(unused):
        connection.execute(delete(blob).where(blob.c.sha256.in_(digests)))
