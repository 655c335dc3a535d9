"""Undo gzip, deflate and Brotli, without ever holding more than a limit."""

import re
import zlib
from contextlib import suppress

import brotli

_CODINGS = ("gzip", "x-gzip", "deflate", "br")
_MOST_LAYERS = 4


class Damaged(ValueError):
    """The compressed data cannot be read."""


def is_gzip(data: bytes) -> bool:
    return data.startswith(b"\x1f\x8b")


def inflate(data: bytes, size: int, encoding: str = "gzip") -> bytes:
    """The first `size` bytes of what `data` holds, or none if it is damaged."""
    with suppress(Damaged):
        return Inflater(encoding, size).add(data)[:size]
    return b""


class Inflater:
    """Undoes a Content-Encoding, which may list several codings, as the bytes come in."""

    def __init__(self, encoding: str, limit: int) -> None:
        """A `limit` of 0 is none."""
        names = [name for name in re.findall(r"[\w-]+", encoding.lower()) if name in _CODINGS]
        self._layers = [_Layer(name, limit) for name in reversed(names[-_MOST_LAYERS:])]

    def add(self, chunk: bytes) -> bytes:
        for layer in self._layers:
            chunk = layer.add(chunk)
        return chunk

    @property
    def over_limit(self) -> bool:
        return any(layer.room <= 0 for layer in self._layers)

    @property
    def unfinished(self) -> bool:
        return any(layer.unfinished for layer in self._layers)


class _Layer:
    """Servers repeat the header, and archives keep it on decoded bodies, so it may be untrue."""

    def __init__(self, name: str, limit: int) -> None:
        self._name = name
        self._zlib: zlib._Decompress | None = None
        self._brotli: brotli.Decompressor | None = None
        self._plain = False
        self._head: bytes | None = b""  # What has come, until it has shown that it is compressed.
        self.room = limit + 1 if limit else 2**62

    @property
    def unfinished(self) -> bool:
        if self._plain:
            return False
        if self._brotli:
            return not self._brotli.is_finished()
        return self._zlib is not None and not self._zlib.eof

    def add(self, chunk: bytes) -> bytes:
        if self._plain or not chunk:
            return chunk
        if self._head is not None:
            self._head += chunk
            if not (self._zlib or self._brotli):
                return self._start(self._head)
        try:
            inflated = self._inflate(chunk)
        except (zlib.error, brotli.error):
            if self._head is None:
                raise Damaged from None
            self._plain = True
            return self._head
        if inflated:
            self._head = None
        return inflated

    def _start(self, head: bytes) -> bytes:
        if len(head) < 2:
            return b""
        self._head = b""
        if is_gzip(head) or (head[0] == 0x78 and int.from_bytes(head[:2]) % 31 == 0):
            self._zlib, self._head = zlib.decompressobj(32 + zlib.MAX_WBITS), None
        elif self._name == "deflate":
            self._zlib = zlib.decompressobj(-zlib.MAX_WBITS)  # IIS omits the wrapper.
        elif self._name == "br":
            self._brotli = brotli.Decompressor()
        else:
            self._plain = True
        return self.add(head)

    def _inflate(self, chunk: bytes) -> bytes:
        pieces = []
        if self._brotli and self.room > 0:
            pieces.append(self._brotli.process(chunk, output_buffer_limit=self.room))
            self.room -= len(pieces[-1])
        while self._zlib and chunk and self.room > 0:
            if self._zlib.eof:
                # A gzip body may have several members. Anything else after the end is padding.
                if chunk[0] != 0x1F:
                    break
                self._zlib = zlib.decompressobj(16 + zlib.MAX_WBITS)
            pieces.append(self._zlib.decompress(chunk, self.room))
            self.room -= len(pieces[-1])
            chunk = self._zlib.unused_data
        return b"".join(pieces)
