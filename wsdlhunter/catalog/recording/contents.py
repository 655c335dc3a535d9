"""A service's fields and documents, which the views `fields` and `service_documents` unfold."""

import json
from functools import partial

from sqlalchemy import Connection

from wsdlhunter.catalog.schema import content
from wsdlhunter.catalog.search.tokens import fold
from wsdlhunter.catalog.statements import upsert
from wsdlhunter.wsdl.closure import Closure
from wsdlhunter.wsdl.field_list import field_groups
from wsdlhunter.wsdl.model import Service

_dumps = partial(json.dumps, ensure_ascii=False, separators=(",", ":"), check_circular=False)


def pack_fields(service: Service) -> dict[str, str]:
    groups = field_groups(service)
    names = dict.fromkeys(row[1] for group in groups for row in group.fields)
    return {"field_names": fold(f" {' '.join(names)} "), "fields": _dumps(groups)}


def store(
    connection: Connection, service_id: int, packed_fields: dict[str, str], closure: Closure
) -> None:
    documents = dict.fromkeys((each.url, each.kind, each.sha256) for each in closure.documents)
    row = {"service_id": service_id, "documents": _dumps(list(documents)), **packed_fields}
    upsert(connection, content, [row], "service_id")
