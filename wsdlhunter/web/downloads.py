"""Stored bytes leave the server only as attachments, which no browser runs."""

import re
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Response

from wsdlhunter.catalog.browse.documents import bundle_zip, stored_version
from wsdlhunter.catalog.recording import blobs
from wsdlhunter.web.context import Id, OptionalId, Store, no_such

Digest = Annotated[str, Path(pattern="^[0-9a-f]{64}$")]

router = APIRouter(prefix="/api/v1", default_response_class=Response)


@router.get("/services/{id}/bundle.zip", responses={200: {"content": {"application/zip": {}}}})
def bundle(catalogs: Store, id: Id, version: OptionalId = None) -> Response:
    """A self-contained copy of the current version, or of another. Its root is service.wsdl."""
    with catalogs.catalog().reading() as connection:
        if not (stored := stored_version(connection, id, version)):
            which = f"version {version}" if version else "WSDL"
            raise HTTPException(404, f"The catalog holds no {which} of a service {id}.")
        body = bundle_zip(connection, stored)
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", stored.name).strip("_-")[:60] or "service"
    dated = f"-{stored.captured_at:%Y-%m-%d}" if version else ""
    return _attachment(body, f"{stem}-{id}{dated}.zip", "application/zip")


@router.get("/documents/{sha256}", responses={200: {"content": {"application/octet-stream": {}}}})
def document(catalogs: Store, sha256: Digest) -> Response:
    """A WSDL or schema, byte for byte as it was received."""
    with catalogs.catalog().reading() as connection:
        if (body := blobs.load(connection, sha256)) is None:
            raise no_such("document", sha256)
    # Opened from the disk, a file named .xml could still run a script.
    return _attachment(body, f"{sha256[:12]}.txt", "application/octet-stream")


def _attachment(body: bytes, name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    headers["Content-Security-Policy"] = "default-src 'none'; sandbox allow-downloads"
    return Response(body, headers=headers, media_type=media_type)
