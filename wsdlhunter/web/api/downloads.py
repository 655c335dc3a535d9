"""Stored bytes leave the server only as attachments, which no browser runs."""

import re
import threading
from io import BytesIO

from fastapi import APIRouter, HTTPException, Response

from wsdlhunter.catalog.browse.documents import bundle_zip, stored_version, version_number
from wsdlhunter.catalog.recording import blobs
from wsdlhunter.report.writing import write_report
from wsdlhunter.spreadsheets import MEDIA_TYPES
from wsdlhunter.web.catalog_handle import CatalogHandle
from wsdlhunter.web.context import Digest, Id, OptionalId, Store, no_such

_reporting = threading.Lock()  # A report holds the whole inventory in memory.

router = APIRouter(default_response_class=Response)


@router.get("/services/{id}/bundle.zip", responses={200: {"content": {"application/zip": {}}}})
def bundle(catalogs: Store, id: Id, version: OptionalId = None) -> Response:
    """A self-contained copy of the current version, or of another. Its root is service.wsdl."""
    with catalogs.catalog().reading() as connection:
        if not (stored := stored_version(connection, id, version)):
            which = f"version {version}" if version else "WSDL"
            raise HTTPException(404, f"The catalog holds no {which} of a service {id}.")
        body, number = bundle_zip(connection, stored), version_number(connection, stored)
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", stored.name).strip("_-")[:60] or "service"
    name = f"{stem}-{id}-v{number}-{stored.captured_at:%Y-%m-%d}.zip"
    return attachment(body, name, "application/zip")


@router.get("/documents/{sha256}", responses={200: {"content": {"application/octet-stream": {}}}})
def document(catalogs: Store, sha256: Digest) -> Response:
    """A WSDL or schema, byte for byte as it was received."""
    with catalogs.catalog().reading() as connection:
        if (body := blobs.load(connection, sha256)) is None:
            raise no_such("document", sha256)
    # Opened from the disk, a file named .xml could still run a script.
    return attachment(body, f"{sha256[:12]}.txt", "application/octet-stream")


@router.get("/report.xlsx", responses={200: {"content": {MEDIA_TYPES["xlsx"]: {}}}})
def report_workbook(catalogs: Store) -> Response:
    """The report to hand over, as a workbook."""
    return _report(catalogs, "xlsx", MEDIA_TYPES["xlsx"])


@router.get("/report.html", responses={200: {"content": {"application/octet-stream": {}}}})
def report_page(catalogs: Store) -> Response:
    """The report to hand over, as one page that loads nothing else."""
    return _report(catalogs, "html", "application/octet-stream")


def _report(catalogs: CatalogHandle, ending: str, media_type: str) -> Response:
    with _reporting:
        made = write_report(catalogs.catalog(), file := BytesIO(), ending)
    return attachment(file.getvalue(), f"inventory-{made.made_at:%Y-%m-%d}.{ending}", media_type)


def attachment(body: bytes, name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    headers["Content-Security-Policy"] = "default-src 'none'; sandbox allow-downloads"
    return Response(body, headers=headers, media_type=media_type)
