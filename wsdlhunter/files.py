"""Write a folder of files so that an interruption never leaves half of one."""

import sys
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cachetools import LRUCache

_FICLONE = 0x40049409  # Linux's request for a copy-on-write clone, which Python names from 3.12.
_WORTH_CLONING = 64 * 1024


class Clones:
    """Lets equal files share their blocks, on a disk that can do so: Btrfs, XFS or ZFS.

    Unlike a hard link, a clone is a file of its own, so an edit changes no other bundle.
    """

    def __init__(self) -> None:
        self._written: LRUCache[tuple[int, int], Path] = LRUCache(10_000)

    def write(self, draft: Path, data: bytes, final: Path) -> None:
        if len(data) < _WORTH_CLONING:
            draft.write_bytes(data)
            return
        key = len(data), zlib.crc32(data)
        # The earlier file may have been edited or deleted since.
        source = self._written.get(key)
        if not (source and _clone(source, draft) and draft.read_bytes() == data):
            draft.write_bytes(data)
        self._written[key] = final


def _clone(source: Path, target: Path) -> bool:
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), source.open("rb") as original, target.open("wb") as clone:
            fcntl.ioctl(clone, _FICLONE, original.fileno())
            return True
    return False


def write_files(
    folder: Path, files: Mapping[str, bytes], last: str, clones: Clones | None = None
) -> None:
    """Write each file by rename, and `last` after the others: a folder that has it is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    clones = clones or Clones()
    for name in sorted(files, key=lambda name: name == last):
        draft = folder / f".{name}.part"
        try:
            clones.write(draft, files[name], folder / name)
            draft.replace(folder / name)
        except FileNotFoundError:
            # Another run was writing the same files, and has moved the draft into place.
            if not (folder / name).exists():
                raise
        except OSError:
            draft.unlink(missing_ok=True)
            raise
