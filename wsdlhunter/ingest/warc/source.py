"""The bytes of a WARC file, gzip or not, with a way back and a way past damage.

warcio's own iterator stops at the first damaged record, and refuses a file gzipped as a whole.
"""

import zlib
from typing import IO, NamedTuple

GZIP_MAGIC = b"\x1f\x8b\x08"

_GZIP = 16 + zlib.MAX_WBITS
_PACKED_BLOCK = 16 * 1024  # zlib copies what a member leaves over, so this is kept small.
_BLOCK = 128 * 1024


class BrokenGzip(Exception):
    """Call `skip_member` to go on."""


class Mark(NamedTuple):
    buffer: bytes
    at: int
    packed: bytes
    offset: int
    member: int
    inflater: "zlib._Decompress | None"


def inflated_head(packed: bytes) -> bytes:
    try:
        return zlib.decompressobj(_GZIP).decompress(packed, 16)
    except zlib.error:
        return b""


class Source:
    def __init__(self, file: IO[bytes], gzipped: bool) -> None:
        self._file, self._gzipped = file, gzipped
        self._buffer, self._at = b"", 0
        self._packed = b""  # Read from the file, and not yet inflated.
        self._member = 0  # Where the gzip member that is being read starts.
        self._inflater: zlib._Decompress | None = None  # None between members.
        self.offset = 0  # How far the file has been read.

    @property
    def place(self) -> int:
        """Where in the file a person would look for what is being read."""
        return self._member if self._gzipped else self.offset - len(self._buffer) + self._at

    def read(self, size: int) -> bytes:
        pieces = []
        while size > 0 and (self._at < len(self._buffer) or self._fill()):
            pieces.append(piece := self._buffer[self._at : self._at + size])
            self._at += len(piece)
            size -= len(piece)
        return b"".join(pieces)

    def readline(self, size: int) -> bytes:
        start = self._at
        if end := self._buffer.find(b"\n", start, start + size) + 1:
            self._at = end
            return self._buffer[start:end]
        line = b""
        while len(line) < size and (self._at < len(self._buffer) or self._fill()):
            start, most = self._at, self._at + size - len(line)
            end = self._buffer.find(b"\n", start, most) + 1
            self._at = end or min(most, len(self._buffer))
            line += self._buffer[start : self._at]
            if end:
                break
        return line

    def skip(self, size: int) -> bool:
        """False if the file ends first."""
        while size > (held := len(self._buffer) - self._at):
            size -= held
            if not self._fill():
                return False
        self._at += size
        return True

    def verify(self) -> None:
        """If a member ends here, read its checksum now, so that the right record is blamed."""
        while self._inflater and self._at == len(self._buffer):
            self._buffer, self._at = self._inflate(), 0

    def mark(self) -> Mark:
        inflater = self._inflater and self._inflater.copy()
        return Mark(self._buffer, self._at, self._packed, self.offset, self._member, inflater)

    def reset(self, mark: Mark) -> None:
        self._buffer, self._at, self._packed, self.offset, self._member, inflater = mark
        self._inflater = inflater and inflater.copy()
        self._file.seek(self.offset)

    def skip_member(self) -> None:
        """Go to the next gzip member that starts a record, or else to the end of the file."""
        at = self._member + 1
        while True:
            self._file.seek(at)
            block = self._file.read(_PACKED_BLOCK)
            found = block.find(GZIP_MAGIC)
            if found == 0 and inflated_head(block).startswith(b"WARC/"):
                break
            if found < 0 and len(block) < _PACKED_BLOCK:
                at += len(block)
                break
            at += max(found, 1) if found >= 0 else len(block) - len(GZIP_MAGIC)
        self.reset(Mark(b"", 0, b"", at, at, None))

    def _fill(self) -> bool:
        self._buffer, self._at = b"", 0
        if not self._gzipped:
            self._buffer = self._take(_BLOCK)
            return bool(self._buffer)
        while not self._buffer:
            if self._inflater is None:
                # Tape blocks and some downloaders leave zeros after the last member.
                while not (packed := self._packed.lstrip(b"\0")):
                    self._packed = self._take(_PACKED_BLOCK)
                    if not self._packed:
                        return False
                self._packed, self._member = packed, self.offset - len(packed)
                self._inflater = zlib.decompressobj(_GZIP)
            self._buffer = self._inflate()
        return True

    def _inflate(self) -> bytes:
        inflater = self._inflater
        assert inflater is not None
        packed = self._packed or self._take(_PACKED_BLOCK)
        try:
            data = inflater.decompress(packed, _BLOCK)
        except zlib.error:
            raise BrokenGzip("its gzip data is damaged") from None
        if inflater.eof:
            self._packed, self._inflater = inflater.unused_data, None
        elif packed or data:
            self._packed = inflater.unconsumed_tail
        else:
            raise BrokenGzip("the file ends inside it")
        return data

    def _take(self, size: int) -> bytes:
        data = self._file.read(size)
        self.offset += len(data)
        return data
