"""Collect a response body, decompressing it without ever holding more than the limit."""

import zlib

from wsdlhunter.net.failures import FetchError, failure
from wsdlhunter.wsdl.xml.sniff import sniff

_ENOUGH_TO_SNIFF = 64 * 1024


def too_large(limit: int) -> FetchError:
    return failure("too-large", f"the body is over DOWNLOAD_MAXSIZE ({limit:,} bytes)")


def _is_packed_document(body: bytes) -> bool:
    """A WSDL or schema in gzip that no header owns up to: a `.gz` file, or one packed twice."""
    if not body.startswith(b"\x1f\x8b"):
        return False
    try:
        return bool(sniff(zlib.decompressobj(31).decompress(body, _ENOUGH_TO_SNIFF)))
    except zlib.error:
        return False


class Body:
    def __init__(self, encoding: str, limit: int) -> None:
        self._compressed = encoding.strip().lower() in ("gzip", "x-gzip", "deflate")
        self._deflate = "deflate" in encoding.lower()
        self._inflater: zlib._Decompress | None = None
        self._limit = limit
        self._head = b""
        self._chunks: list[bytes] = []
        self._size = self._received = 0

    def add(self, chunk: bytes) -> bytes:
        """Take bytes off the wire, and return them decoded."""
        if self._compressed:
            self._received += len(chunk)  # It can go on for ever and inflate to nothing.
            chunk = self._inflate(chunk)
        self._size += len(chunk)
        if 0 < self._limit < max(self._size, self._received):
            raise too_large(self._limit)
        self._chunks.append(chunk)
        return chunk

    def value(self, whole: bool = True) -> bytes:
        if whole and self._inflater and not self._inflater.eof:
            raise failure("cut-off", "the compressed body ended early", transient=True)
        body = b"".join(self._chunks)
        if whole and _is_packed_document(body):
            return Body("gzip", self._limit).add(body)
        return body

    def _inflate(self, chunk: bytes) -> bytes:
        if self._inflater is None:
            chunk = self._head = self._head + chunk
            if len(chunk) < 2:
                return b""
            if chunk[:2] == b"\x1f\x8b" or (
                chunk[0] == 0x78 and int.from_bytes(chunk[:2]) % 31 == 0
            ):
                self._inflater = zlib.decompressobj(32 + zlib.MAX_WBITS)
            elif self._deflate:
                self._inflater = zlib.decompressobj(-zlib.MAX_WBITS)  # IIS omits the wrapper.
            else:
                self._compressed = False  # Labelled gzip, sent plain.
                return chunk
        pieces, room = [], self._limit - self._size + 1
        while chunk and (room > 0 or not self._limit):
            if self._inflater.eof:
                # A gzip body may have several members. Anything else after the end is padding.
                if chunk[0] != 0x1F:
                    break
                self._inflater = zlib.decompressobj(16 + zlib.MAX_WBITS)
            try:
                pieces.append(self._inflater.decompress(chunk, self._limit and room))
            except zlib.error:
                raise failure("bad-http", "the compressed body is damaged") from None
            room -= len(pieces[-1])
            chunk = self._inflater.unused_data
        return b"".join(pieces)
