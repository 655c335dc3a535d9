"""The style sheets, script and icon, read as package data so that a zipped package works."""

from functools import cache
from hashlib import sha256
from importlib.resources import files

from fastapi import APIRouter, HTTPException, Response

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}

router = APIRouter(include_in_schema=False)


@cache
def _bodies() -> dict[str, bytes]:
    folder = files("wsdlhunter.web") / "static"
    return {each.name: each.read_bytes() for each in folder.iterdir()}


@cache
def asset_url(name: str) -> str:
    """It changes with the content, so browsers may keep the file for ever."""
    return f"/static/{name}?v={sha256(_bodies()[name]).hexdigest()[:10]}"


@router.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in _bodies():
        raise HTTPException(404)
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return Response(_bodies()[name], headers=headers, media_type=_TYPES[name.rpartition(".")[2]])
