"""Find the services that send or get a field, by its whole name in any case."""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.schema import content, service
from wsdlhunter.catalog.search import bitsets
from wsdlhunter.catalog.search.tokens import fold
from wsdlhunter.catalog.statements import batches
from wsdlhunter.text import some_of
from wsdlhunter.wsdl.field_list import CUT

_NAMED = 8  # Operations, for each direction.


def holders(connection: Connection, name: str) -> int:
    has_it = content.c.field_names.contains(f" {fold(name.strip())} ", autoescape=True)
    ids = connection.scalars(select(content.c.service_id).where(has_it)).all()
    return bitsets.dealt(ids, 1)[0]


def partly_known(connection: Connection) -> int:
    """How many services may have a field that is not listed: in a lost import, or past a limit."""
    is_cut = content.c.field_names.contains(f" {CUT[1]} ", autoescape=True)
    query = select(func.count()).join_from(content, service, service.c.id == content.c.service_id)
    return connection.scalar(query.where(is_cut | ~service.c.complete)) or 0


def places(connection: Connection, ids: Sequence[int], name: str) -> dict[int, dict[str, Any]]:
    """For each service, the `snippet` and `marks` of a hit that say which operations have it."""
    found, wanted = {}, fold(name.strip())
    for batch in batches(ids):
        query = select(*content.c["service_id", "fields"]).where(content.c.service_id.in_(batch))
        for service_id, packed in connection.execute(query):
            operations: dict[str, set[str]] = {}
            for uses, rows in json.loads(packed):
                if spelt := [row[1] for row in rows if fold(row[1]) == wanted]:
                    name = spelt[0]
                    for operation, direction in uses:
                        operations.setdefault(direction, set()).add(operation)
            parts = (
                f"the {each} of {some_of(sorted(operations[each]), _NAMED)}"
                for each in sorted(operations)
            )
            snippet = f"{name} is in {'; '.join(parts)}"
            found[service_id] = {"snippet": snippet, "marks": [(0, len(name))]}
    return found
