"""Read WSDLs and schemas from disk. Nothing is fetched."""

import os
import re
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from urllib.parse import unquote

from wsdlhunter.config import Config
from wsdlhunter.extract.documents import (
    HEAD_BYTES,
    folded,
    read_whole,
    spellings,
)
from wsdlhunter.wsdl.closure import is_local
from wsdlhunter.wsdl.document import Unreadable
from wsdlhunter.wsdl.loading import NOT_FETCHED, Original

_MAX_BYTES = Config().max_document_bytes
_FILE_URL = re.compile(r"file:(/+)(.*)", re.I | re.S)
_DRIVE = re.compile(r"[A-Za-z]:")


def read_file(path: Path, max_bytes: int = _MAX_BYTES) -> Original:
    """Raise `Unreadable` or `OSError`. The document's URL is the file's."""
    path = absolute(path)
    with path.open("rb") as file:
        return Original.of(path.as_uri(), read_whole(file.read(HEAD_BYTES), file.read, max_bytes))


def find_file(location: str, root_url: str, max_bytes: int = _MAX_BYTES) -> Original | str:
    """An import of the WSDL that the user named, which is at `root_url`."""
    if not is_local(location):
        return NOT_FETCHED
    try:
        if is_on_another_share(location, root_url):
            return "on a network share that you did not name"
        path = locate(location)
        return read_file(path, max_bytes) if path else "no such file"
    except Unreadable as error:
        return error.reason
    except OSError as error:
        return (error.strerror or "unreadable").lower()


def absolute(path: Path) -> Path:
    """Links keep their names, unless a `..` could only be understood by following them."""
    return Path(os.path.realpath(path)) if ".." in path.parts else path.absolute()


def locate(url: str) -> Path | None:
    """The regular file that a `file:` URL means. Opening a pipe or a device could hang."""
    anchor, steps = split_file_url(url)
    path = Path(anchor) if anchor else None
    for step in steps:
        path = path and _child(path, spellings(step))
    return absolute(path) if path and path.is_file() else None


def split_file_url(url: str, windows: bool = os.name == "nt") -> tuple[PurePath | None, list[str]]:
    """Its root, drive or share, if this system can have such a thing, and the steps from there."""
    if not (match := _FILE_URL.fullmatch(url)):
        return None, []
    steps = [step for step in match[2].split("/") if step]
    host = steps.pop(0) if steps and len(match[1]) not in (1, 3) else None
    is_here = host is None or (host.lower() == "localhost" and len(match[1]) == 2)
    if not windows:
        return PurePosixPath("/") if is_here else None, steps
    first = unquote(steps[0]) if steps else ""
    if is_here and _DRIVE.fullmatch(first):
        return PureWindowsPath(f"{first}/"), steps[1:]
    if host is None:
        return PureWindowsPath("/"), steps
    share = PureWindowsPath(f"//{unquote(host)}/{first}/")
    return share if first and len(share.parts) == 1 else None, steps[1:]


def is_on_another_share(url: str, root_url: str, windows: bool = os.name == "nt") -> bool:
    """Windows signs in to any server that a path names, which gives the user's credentials away."""
    anchor, steps = split_file_url(url, windows)
    # An escaped backslash would let a later step start a path of its own.
    if windows and any(PureWindowsPath(unquote(step)).anchor for step in steps):
        return True
    is_share = anchor is not None and anchor.drive.startswith("\\\\")
    return is_share and anchor != split_file_url(root_url, windows)[0]


def _child(folder: Path, names: list[str]) -> Path | None:
    for name in names:
        if os.path.lexists(folder / name):
            return folder / name
    wanted = {folded(name) for name in names}
    if not folder.is_dir():
        return None
    return min((each for each in folder.iterdir() if folded(each.name) in wanted), default=None)
