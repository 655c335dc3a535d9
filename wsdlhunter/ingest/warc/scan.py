"""Find the WSDLs, schemas, redirects and revisits in one WARC file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from pathlib import Path

from warcio.limitreader import LimitReader

from wsdlhunter.config import MIB, Config
from wsdlhunter.extract.documents import (
    HEAD_BYTES,
    has_service,
    may_be_document,
    too_large,
)
from wsdlhunter.extract.zips import BadZip, Zip
from wsdlhunter.ingest.events import Advance, Problem, Tally, failed
from wsdlhunter.ingest.warc.digests import body_key, digest_key
from wsdlhunter.ingest.warc.payloads import Payload
from wsdlhunter.ingest.warc.records import Damage, read_headers, read_records
from wsdlhunter.ingest.warc.source import Source
from wsdlhunter.items import KEPT_HEADERS, ArchivedRecord
from wsdlhunter.scope.bulk import is_zip
from wsdlhunter.text import charset_of, storable
from wsdlhunter.urls import resolve, without_password
from wsdlhunter.wsdl.document import Unreadable, parse
from wsdlhunter.wsdl.limits import limits_of
from wsdlhunter.wsdl.xml.sniff import sniff

_BATCH_ENTRIES, _BATCH_BYTES = 1000, 4 * MIB
_STATUS = re.compile(rb"HTTP/[\d.]+ +(\d{3})", re.I)
_REDIRECTS = dict.fromkeys((301, 308), "redirect") | dict.fromkeys((302, 303, 307), "temporary")
# A revisit has no content to go by, and most of them repeat such files.
_MEDIA = re.compile(r"(?:image|video|audio|font)/|text/css|\w+/(?:x-)?(?:javascript|pdf)", re.I)


@dataclass(frozen=True, slots=True)
class Batch:
    entries: list[ArchivedRecord]
    finishes: Path | None = None  # The file, if these are its last entries.


@dataclass(slots=True)
class _Record:
    kind: str  # "body", "redirect", "temporary" (a redirect too) or "revisit"
    fields: dict[str, str]
    headers: dict[str, str]
    body: bytes = b""


def scan(path: Path, config: Config) -> Iterator[Batch | Advance | Problem | Tally]:
    entries: list[ArchivedRecord] = []
    records = held = told = 0
    try:
        with path.open("rb", buffering=0) as file:
            source = Source(file, _is_gzipped(path, file.read(16)))
            file.seek(0)
            take = partial(_take, limit=config.max_document_bytes)
            for record in read_records(source, take, lambda each: bool(each and each.body)):
                if isinstance(record, Damage):
                    yield _damage(path, record)
                    continue
                records += 1
                for found in _entries(record, config) if record else ():
                    if isinstance(found, ArchivedRecord):
                        entries.append(found)
                        held += len(found.body)
                    else:
                        yield Problem("warning", str(path), found)
                if len(entries) >= _BATCH_ENTRIES or held >= _BATCH_BYTES:
                    yield Batch(entries)
                    entries, held = [], 0
                if source.offset >= told + MIB:
                    yield Advance(1)
                    told += MIB
    except OSError as error:
        yield failed(path, error)
        return
    if records:
        yield from (Batch(entries, path), Tally("warcs"), Tally("records", records))
    else:
        yield Problem("error", str(path), "it holds no WARC record that can be read")


def _is_gzipped(path: Path, head: bytes) -> bool:
    """The name counts only when the first bytes are too damaged to tell."""
    return head.startswith(b"\x1f\x8b") or (b"WARC/" not in head and path.suffix.lower() == ".gz")


def _damage(path: Path, damage: Damage) -> Problem:
    what = f"the record of {_shown(damage.url)}" if damage.url else "a record"
    message = f"passed over {what} near byte {damage.place:,}: {damage.cause}"
    return Problem("warning", str(path), message)


def _take(fields: dict[str, str], block: LimitReader, limit: int) -> _Record | None:
    """Read as little of a record as will show that it is of no use."""
    kind = fields["warc-type"].lower()
    if kind not in ("response", "resource", "revisit"):
        return None
    headers, first = {}, b"" if kind == "resource" else block.readline(HEAD_BYTES)
    if match := _STATUS.match(first):
        headers, first = read_headers(block, b"HTTP"), b""
        if int(match[1]) in _REDIRECTS and "location" in headers:
            return _Record(_REDIRECTS[int(match[1])], fields, headers)
        if match[1] == b"304":  # Its digest may be that of the empty body.
            kind, fields = "revisit", {**fields, "warc-payload-digest": ""}
    elif kind == "resource" and "content-type" in fields:
        headers = {"content-type": fields["content-type"]}
    if kind == "revisit":
        media = _MEDIA.match(headers.get("content-type", ""))
        return None if media else _Record("revisit", fields, headers)
    payload = Payload(block.read, headers)
    head = first + payload.first(HEAD_BYTES)
    if not (may_be_document(head) or is_zip(head)):
        return None
    body = first + payload.first(limit + 1)
    return _Record("body", fields, headers, body) if is_zip(body) or sniff(body) else None


def _entries(record: _Record, config: Config) -> Iterator[ArchivedRecord | str]:
    """Yield what is to be kept of a record, and warnings."""
    fields, body = record.fields, record.body
    written = fields.get("warc-target-uri", "")
    url, moment = _address(written), _moment(fields.get("warc-date", ""))
    if url is None or moment is None:
        if body and not is_zip(body):
            lack = "it is not a web address" if url is None else "its WARC-Date cannot be read"
            yield f"passed over {_shown(written)}: {lack}"
        return
    if record.kind in _REDIRECTS.values():
        target = resolve(url, record.headers["location"])
        if target and target != url:
            yield ArchivedRecord(record.kind, url, moment, target=target)
        return
    digest = digest_key(fields.get("warc-payload-digest"))
    if record.kind == "revisit":
        original = fields.get("warc-refers-to-target-uri")
        target = (original and _address(original)) or url
        yield ArchivedRecord("revisit", url, moment, digest=digest, target=target)
    elif is_zip(body):
        if len(body) <= config.max_document_bytes and "warc-truncated" not in fields:
            yield from _unzip(body, url, moment, config)
    else:
        kept = (name for name in KEPT_HEADERS if record.headers.get(name))
        headers = {name: storable(record.headers[name]) for name in kept}
        try:
            if len(body) > config.max_document_bytes:
                raise too_large(config.max_document_bytes)
            if "warc-truncated" in fields:
                raise Unreadable("truncated", "the archive holds only its start")
            document = parse(
                body, url, charset_of(headers.get("content-type", "")), limits_of(config)
            )
        except Unreadable as error:
            yield f"passed over {url}: {error}"
        else:
            serves, digest = has_service(document), digest or body_key(body)
            yield ArchivedRecord(
                document.kind, url, moment, headers, body, document.sha256, serves, digest
            )


def _unzip(
    body: bytes, url: str, moment: datetime, config: Config
) -> Iterator[ArchivedRecord | str]:
    try:
        archive = Zip(BytesIO(body), url, config)
    except BadZip as error:
        yield f"passed over {url}: {error}"
        return
    for each in archive.members.values():
        yield ArchivedRecord(each.kind, each.url, moment, {}, each.body, each.sha256, each.serves)
    yield from (
        ArchivedRecord("redirect", at, moment, target=to) for at, to in archive.aliases.items()
    )
    yield from (f"passed over {at}: {error}" for at, error in archive.problems.items())


def _address(written: str) -> str | None:
    """A record's URL. One that named a file would pass for that file in the catalog."""
    text = storable(written).strip().removeprefix("<").removesuffix(">")  # wget adds brackets.
    return without_password(text) if text.startswith("ftp://") else resolve("", text)


def _shown(written: str) -> str:
    return without_password(written.strip("<>"))[:300]


def _moment(text: str) -> datetime | None:
    text = text.strip().upper()
    # WARC 1.1 allows a year or a month alone, and some writers use the 14 digits of ARC.
    text += {4: "-01-01", 7: "-01"}.get(len(text), "")
    try:
        moment = datetime.fromisoformat(f"{text[:8]}T{text[8:]}" if text.isdigit() else text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
