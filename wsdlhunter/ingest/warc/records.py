"""Go through the records of a WARC file, and on past those that are damaged."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeadersParser

from wsdlhunter.ingest.warc.digests import contradicts
from wsdlhunter.ingest.warc.source import GZIP_MAGIC, BrokenGzip, Source, inflated_head

T = TypeVar("T")

_MAX_HEADERS = 256 * 1024
_MAX_LINE = 64 * 1024
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*WARC/\d")
# After a record that was cut short, the next may start in the middle of a line.
_VERSION = re.compile(rb"WARC/\d\.\d+\r?\n\Z")
_PARSER = StatusAndHeadersParser([], verify=False)


@dataclass(frozen=True, slots=True)
class Damage:
    place: int
    url: str | None
    cause: str


class _Damaged(Exception):
    pass


def is_warc(head: bytes) -> bool:
    return bool(_START.match(inflated_head(head) if head.startswith(GZIP_MAGIC) else head))


def read_headers(stream: Source | LimitReader, first_line: bytes) -> dict[str, str]:
    """The fields of a WARC record or an HTTP message, with names in lower case."""
    parsed = _PARSER.parse(_Lines(stream), first_line)
    headers = {name.lower(): value for name, value in reversed(parsed.headers)}
    if codings := [value for name, value in parsed.headers if name.lower() == "content-encoding"]:
        headers["content-encoding"] = ",".join(codings)
    return headers


class _Lines:
    """warcio's parser would read headers that never end into memory."""

    def __init__(self, stream: Source | LimitReader) -> None:
        self._readline, self._left = stream.readline, _MAX_HEADERS

    def readline(self) -> bytes:
        line: bytes = self._readline(self._left)
        self._left -= len(line)
        return line


def read_records(
    source: Source, take: Callable[[dict[str, str], LimitReader], T], matters: Callable[[T], bool]
) -> Iterator[T | Damage]:
    """Yield what `take` makes of each record's headers and block, once it has proved whole.

    Only a record that `matters` is checked against its digest.
    """
    excused = False  # What lies between a damaged record and the next needs no second warning.
    while True:
        try:
            line = source.readline(_MAX_LINE)
        except BrokenGzip as error:
            if not excused:
                yield Damage(source.place, None, str(error))
            source.skip_member()
            excused = False
            continue
        if not line:
            return
        if not _VERSION.search(line[-16:]):
            if not excused and line.strip(b"\r\n\t \0"):
                yield Damage(source.place, None, "it does not start as a record does")
                excused = True
            continue
        start, place, headers = source.mark(), source.place, {}
        try:
            headers = read_headers(source, b"WARC")
            result = _read_block(source, headers, take, matters)
        except (_Damaged, BrokenGzip) as error:
            yield Damage(place, headers.get("warc-target-uri"), str(error))
            # A wrong length may have swallowed good records, so look for them from its start.
            source.reset(start)
            excused = True
        else:
            yield result
            excused = False


def _read_block(
    source: Source,
    headers: dict[str, str],
    take: Callable[[dict[str, str], LimitReader], T],
    matters: Callable[[T], bool],
) -> T:
    length = headers.get("content-length", "")
    if not (length.isascii() and length.isdigit() and len(length) < 20 and "warc-type" in headers):
        raise _Damaged("its header is damaged")
    start, block = source.mark(), LimitReader(source, int(length))
    result = take(headers, block)
    if matters(result):
        source.reset(start)
        block = LimitReader(source, int(length))
        blocks = iter(partial(block.read, _MAX_LINE), b"")
        if contradicts(headers.get("warc-block-digest"), blocks) and not block.limit:
            raise _Damaged("its bytes do not match its digest")
    if not source.skip(block.limit):
        raise _Damaged("the file ends inside it")
    _read_ending(source)
    return result


def _read_ending(source: Source) -> None:
    """Two line breaks end a record. Some writers leave one out."""
    for _ in range(2):
        before = source.mark()
        line = source.readline(16)
        if line.strip(b"\r\n"):
            if not _VERSION.match(line):
                raise _Damaged("it does not end where its length says")
            source.reset(before)
            return
    source.verify()
