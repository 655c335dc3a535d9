"""The body of an archived response, without its chunks and compression."""

from collections.abc import Callable, Mapping
from io import BytesIO

from warcio.bufferedreaders import ChunkedDataReader

from wsdlhunter.compression import inflate

_SLACK = 2  # Chunk sizes make a body longer on the wire than it is.


class Payload:
    """Reads no more of the record than the part that is asked for needs."""

    def __init__(self, read: Callable[[int], bytes], headers: Mapping[str, str]) -> None:
        self._read, self._wire = read, b""
        self._chunked = "chunked" in headers.get("transfer-encoding", "").lower()
        self._encoding = headers.get("content-encoding", "")

    def first(self, size: int) -> bytes:
        """Fewer than `size` bytes if the body is shorter, or cannot be decoded further."""
        coded = self._chunked or self._encoding
        self._wire += self._read(max(0, size * (_SLACK if coded else 1) - len(self._wire)))
        body = self._wire
        # Common Crawl and browsers store bodies decoded, and may leave the headers as they were.
        if self._chunked:
            body = ChunkedDataReader(BytesIO(body)).read()
        if self._encoding:
            body = inflate(body, size, self._encoding) or body
        return body[:size]
