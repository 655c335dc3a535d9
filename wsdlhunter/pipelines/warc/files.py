"""A worker's WARC files: rolled by size, and made whole again after a kill."""

import os
import secrets
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

_CHUNK = 16 * 1024
_MARK = ".open"


class WarcFiles:
    """A file has a hidden mark beside it and a lock on it for as long as it is being written."""

    def __init__(self, folder: Path, size: int, opening: Callable[[str], bytes]) -> None:
        self._folder, self._size, self._opening = folder, size, opening
        self._worker, self._serial = secrets.token_hex(4), 0
        self._file: FileIO | None = None
        self._has_records = False

    def open(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        for mark in self._folder.glob(f".wsdlhunter-*.warc.gz{_MARK}"):
            # One that belongs to another user is theirs to mend.
            with suppress(OSError):
                _mend(mark.with_name(mark.stem[1:]))
        self._start_file()

    def write(self, records: bytes) -> None:
        """When this returns the records are with the operating system, and outlive a kill."""
        if self._file and self._has_records and 0 < self._size < self._file.tell() + len(records):
            self.close()
        _append(self._file or self._start_file(), records)
        self._has_records = True

    def close(self) -> None:
        if self._file:
            file, self._file = self._file, None
            path = Path(file.name)
            with file:
                os.fsync(file.fileno())
            if not self._has_records:
                path.unlink(missing_ok=True)
            _mark_of(path).unlink(missing_ok=True)

    def _start_file(self) -> FileIO:
        self._serial += 1
        stamp = f"{datetime.now(UTC):%Y%m%d%H%M%S}"
        path = self._folder / f"wsdlhunter-{stamp}-{self._worker}-{self._serial:05}.warc.gz"
        self._file, self._has_records = FileIO(str(path), "x"), False
        _lock(self._file)
        _mark_of(path).touch()
        _append(self._file, self._opening(path.name))
        return self._file


def _append(file: FileIO, data: bytes) -> None:
    end, rest = file.tell(), memoryview(data)
    try:
        while rest:
            rest = rest[file.write(rest) :]
    except OSError:
        file.seek(end)
        file.truncate()
        raise


def _mend(path: Path) -> None:
    """Cut off the half-written record that a killed worker may have left."""
    if path.exists():
        with FileIO(path, "r+") as file:
            if not _lock(file):
                return
            length = file.truncate(_whole_length(file))
        if not length:
            path.unlink()
    _mark_of(path).unlink()


def _whole_length(file: FileIO) -> int:
    whole, inflater = 0, zlib.decompressobj(16 + zlib.MAX_WBITS)
    with suppress(zlib.error):
        while chunk := file.read(_CHUNK):
            while chunk:
                inflater.decompress(chunk)
                chunk = inflater.unused_data
                if inflater.eof:
                    whole = file.tell() - len(chunk)
                    inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
    return whole


def _lock(file: FileIO) -> bool:
    """False if a live worker has it, or if there is no way to tell."""
    import portalocker  # Slow to import, and most crawls write no WARC.

    try:
        portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
    except portalocker.LockException:
        return False
    return True


def _mark_of(path: Path) -> Path:
    return path.with_name(f".{path.name}{_MARK}")
