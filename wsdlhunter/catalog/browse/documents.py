"""A version's stored documents: listed, as text to read, and zipped as a bundle."""

from copy import deepcopy
from dataclasses import dataclass
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree
from sqlalchemy import Connection, select

from wsdlhunter.catalog.recording.readings import Reading, restore
from wsdlhunter.catalog.schema import service, version
from wsdlhunter.catalog.statements import AnyRow


@dataclass(frozen=True, slots=True)
class DocumentRow:
    url: str
    kind: str
    sha256: str
    size: int


@dataclass(frozen=True, slots=True)
class DocumentText:
    document: DocumentRow
    text: str


def stored_version(
    connection: Connection, service_id: int, version_id: int | None = None
) -> AnyRow | None:
    """The service's version of that id, else its current one."""
    current = select(service.c.version_id).where(service.c.id == service_id).scalar_subquery()
    wanted = version.c.id == (current if version_id is None else version_id)
    query = select(version).where(version.c.service_id == service_id, wanted)
    return connection.execute(query).first()


def version_number(connection: Connection, stored: AnyRow) -> int:
    """From 1, in order of capture."""
    query = select(version.c.id).where(version.c.service_id == stored.service_id)
    ids = connection.scalars(query.order_by(version.c.captured_at, version.c.id)).all()
    return ids.index(stored.id) + 1


def list_documents(reading: Reading) -> list[DocumentRow]:
    return [DocumentRow(d.url, d.kind, d.sha256, d.size) for d in reading.closure.documents]


def document_text(connection: Connection, stored: AnyRow, sha256: str) -> DocumentText | None:
    """Decoded and indented, since many servers send a WSDL as one line."""
    reading = restore(connection, stored)
    for document, row in zip(reading.closure.documents, list_documents(reading), strict=True):
        if row.sha256 == sha256:
            tree = deepcopy(document.tree)
            etree.indent(tree)
            return DocumentText(row, etree.tostring(tree, encoding="unicode"))
    return None


def bundle_zip(connection: Connection, stored: AnyRow) -> bytes:
    buffer = BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for name, body in restore(connection, stored).files.items():
            archive.writestr(name, body)
    return buffer.getvalue()
