"""Read WSDLs and schemas from disk. Nothing is fetched."""

import os
import re
from pathlib import Path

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
# Any other host would be a Windows share, which is on the network.
_ON_THIS_MACHINE = re.compile(r"file:(?://(?:localhost)?)?/(?!/)(.*)", re.I | re.S)


def read_file(path: Path, max_bytes: int = _MAX_BYTES) -> Original:
    """Raise `Unreadable` or `OSError`. The document's URL is the file's."""
    path = absolute(path)
    with path.open("rb") as file:
        return Original.of(path.as_uri(), read_whole(file.read(HEAD_BYTES), file.read, max_bytes))


def find_file(location: str, max_bytes: int = _MAX_BYTES) -> Original | str:
    if not is_local(location):
        return NOT_FETCHED
    try:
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
    if not (match := _ON_THIS_MACHINE.fullmatch(url)):
        return None
    steps = [step for step in match[1].split("/") if step]
    path: Path | None = Path(steps.pop(0) + "/" if os.name == "nt" and steps else "/")
    for step in steps:
        path = path and _child(path, spellings(step))
    return absolute(path) if path and path.is_file() else None


def _child(folder: Path, names: list[str]) -> Path | None:
    for name in names:
        if os.path.lexists(folder / name):
            return folder / name
    wanted = {folded(name) for name in names}
    if not folder.is_dir():
        return None
    return min((each for each in folder.iterdir() if folded(each.name) in wanted), default=None)
