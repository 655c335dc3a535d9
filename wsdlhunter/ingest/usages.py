"""Read access logs, configuration and source code from disk. Nothing is fetched."""

import bz2
import gzip
import io
import logging
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

from wsdlhunter.errors import UserError
from wsdlhunter.extract.usages import logs
from wsdlhunter.extract.usages.addresses import path_evidence
from wsdlhunter.extract.usages.log_lines import Request
from wsdlhunter.extract.usages.scan import Scan
from wsdlhunter.extract.usages.scanner import Scanner, looks_like_code
from wsdlhunter.ingest.events import Problem
from wsdlhunter.ingest.walk import walk
from wsdlhunter.items import Usage, UsageFile
from wsdlhunter.text import decode, encoding_of, printable, storable
from wsdlhunter.urls import origin_of, start_url

logger = logging.getLogger(__name__)

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError)
_HEAD_BYTES, _HEAD_LINES = 32 * 1024, 200
_BLOCK = 1024 * 1024  # Also the longest line that is read in one piece.
_LARGE_BYTES = 20 * 1024 * 1024
# Other people's code, whose tests and examples call services that this project does not.
_LIBRARIES = frozenset({"node_modules", "bower_components", "site-packages", "vendor", ".m2"})
_PROSE = re.compile(r"\.(?:md|markdown|rst|adoc)$|^(?:readme|license|changelog)(?:\.\w+)?$", re.I)
_ARCHIVE = re.compile(r"\.(?:zip|war|ear|aar|7z|rar|zst|tgz|tar(?:\.\w+)?)$", re.I)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xls[mx]?|od[st]|pptx?|vsdx?|evtx|etl|pcap(?:ng)?)$", re.I)
_START_URL = re.compile(
    r"""(?:^|[,;\t"])(https?://[^\s,;"]+|(?:[\w-]+\.){2,}[a-z]+|\d+(?:\.\d+){3})(?:[,;\t":]|\s*$)"""
)
_BINARY = re.compile(rb"[\x01-\x08\x0e-\x19].*?[\x01-\x08\x0e-\x19]|\0{4}[^\0]", re.S)


NO_HOST = "Logs that name no host (give it with url=https://HOST/)"
UNKNOWN_FORMAT = "Logs in an unknown format (a line needs a time, a request and a status)"
FAILED = "Files that could not be read to their end"
CROWDED = "Logs with so many paths that those with no sign of SOAP were not all counted"
ARCHIVES = "Archives that were not opened (unpack them)"
DOCUMENTS = "Files in a format that is not read (save each as text, or give a sheet as seeds)"
LISTS = "Lists of hosts or start URLs, which were not crawled (give each as seeds)"
LIBRARIES = "Libraries and bundles that were passed over (give one as seeds to read it)"
INCOMPLETE = "Addresses that the program puts together (look them up, and give them as seeds)"


def holds_usages(name: str) -> bool:
    """Is it a folder, a log or code, as opposed to a list of start URLs?"""
    path = Path(name).expanduser()
    try:
        if not path.is_file():  # A pipe can be read only once, and by the reader of lists.
            return path.is_dir()
        head = _head(path)
    except (*_DAMAGE, ValueError):
        return False
    is_log = logs.first_request(path.name, head) or logs.looks_like_log(path.name, head)
    return bool(is_log) or looks_like_code(path.name, head)


def scan(name: str, url: str | None, bundles: Path | None = None) -> Scan:
    """`url` is for logs that name no host. `bundles` is our own folder of WSDLs."""
    root = Path(name).expanduser().resolve()
    found, scanner = Scan(_name(root)), Scanner()
    firsts: dict[Path, Request] = {}
    for each in walk(
        [root], _Ignored(found, root, bundles and bundles.resolve()), logs.is_named_log
    ):
        if isinstance(each, Problem):
            found.miss(FAILED, _name(Path(each.source)), f" ({each.message})")
        elif first := _read_unless_log(each.path, found, scanner, named=each.path == root):
            firsts[each.path] = first
    named: dict[str, UsageFile] = {}
    for mention in scanner.mentions():
        if mention.address is None:
            found.miss(INCOMPLETE, mention.path, f":{mention.line}")
        else:
            file = named.setdefault(mention.path, UsageFile(mention.path))
            file.usages.append(Usage(mention.address, line=mention.line))
    found.files += named.values()
    _read_logs(firsts, url and origin_of(start_url(url)), found)
    if not (found.files or found.texts):
        causes = "".join(f" {cause}: {places[0]}." for cause, places in found.unread.items())
        raise UserError(
            f"Nothing in {found.path} could be used."
            + (causes or " It is empty, or binary. Give access logs, configuration or source code.")
        )
    return found


@dataclass(frozen=True, slots=True)
class _Ignored:
    found: Scan
    root: Path
    bundles: Path | None

    def __contains__(self, path: object) -> bool:
        if not isinstance(path, Path) or path == self.root:
            return False
        if is_ignored := path.name in _LIBRARIES or path == self.bundles:
            self.found.unread[LIBRARIES].append(_name(path))
        return is_ignored


def _read_unless_log(path: Path, found: Scan, scanner: Scanner, named: bool) -> Request | None:
    """Logs wait until all is known that the other files prove. Returns a log's first request."""
    if _ARCHIVE.search(path.name):
        found.miss(ARCHIVES, _name(path))
    elif _DOCUMENT.search(path.name):
        found.miss(DOCUMENTS, _name(path))
    elif named or not _PROSE.search(path.name):
        with _noting_damage(path, found):
            head = _head(path)
            if first := logs.first_request(path.name, head):
                return first
            if logs.looks_like_log(path.name, head):
                is_binary = not head and _first_bytes(path).strip(b"\0")
                if is_binary or any(line.strip() and line[0] != "#" for line in head):
                    found.miss(UNKNOWN_FORMAT, _name(path))
            elif head:
                if _lists_start_urls(path.name, head):
                    found.miss(LISTS, _name(path))
                found.texts += 1
                _scan_text(path, scanner)
    return None


def _lists_start_urls(name: str, head: list[str]) -> bool:
    """The scanner takes only those of its addresses that show a sign of SOAP."""
    if not name.lower().endswith((".txt", ".csv", ".tsv")) or looks_like_code(name, head):
        return False
    lines = [line for line in head if line.strip() and line[0] != "#"]
    cells = [found[1] for line in lines if (found := _START_URL.search(line[:2000]))]
    is_taken = all("://" in each and path_evidence(each) == 3 for each in cells)
    return len(cells) * 2 >= len(lines) and not is_taken


def _scan_text(path: Path, scanner: Scanner) -> None:
    line = 1
    with _opened(path) as text:
        while block := text.read(_BLOCK) + text.readline(_BLOCK):
            scanner.scan(_name(path), block, line)
            line += block.count("\n")


def _read_logs(firsts: dict[Path, Request], site: str | None, found: Scan) -> None:
    tally = logs.Tally({usage.address for file in found.files for usage in file.usages})
    # A server's number is a poor name, but a log that has none has the better claim to `site`.
    insist = all(each.host or each.server or "://" in each.target for each in firsts.values())

    def read(path: Path) -> UsageFile:
        return tally.read(_name(path), _lines(path, found), site, insist)

    first_pass = {path: read(path) for path in firsts}
    # The longest of the copies of one log stands for them all.
    kept: list[UsageFile] = []
    for path, log in sorted(first_pass.items(), key=lambda pair: -pair[1].requests):
        if any(log.continues(other.marks) for other in kept):
            continue
        log = log if tally.is_exact(log) else read(path)
        if not tally.sort_out(log):
            found.miss(NO_HOST, log.path)
        if log.hosts:
            kept.append(log)
    found.files += sorted(kept, key=lambda log: log.path)
    if tally.overflowed:
        found.unread[CROWDED] = list(tally.overflowed)
    found.scheme_unknown = tally.scheme_unknown


def _lines(path: Path, found: Scan) -> Iterator[str]:
    """What comes before any damage still counts."""
    with _noting_damage(path, found), _opened(path) as text:
        if path.stat().st_size > _LARGE_BYTES:
            logger.info("Reading %s", printable(str(path)))
        for line in iter(partial(text.readline, _BLOCK), ""):
            yield line.strip("\0\ufeff")


def _head(path: Path) -> list[str]:
    """The first lines, or none if the file is not text."""
    data = _first_bytes(path)
    if not data.startswith((b"\xff\xfe", b"\xfe\xff")) and _BINARY.search(data[:2048]):
        return []
    return list(islice(io.StringIO(decode(data), newline=None), _HEAD_LINES))


def _first_bytes(path: Path) -> bytes:
    with _decompressed(path) as stream:
        data = stream.read(_HEAD_BYTES)
    if len(data) < _HEAD_BYTES:
        return data
    # Without half a character, or the zeros with which IIS pads the log that it is writing.
    end = data.rfind(b"\n") + 1
    return data[: end + (data[end : end + 1] == b"\0" and end % 2)] or data


@contextmanager
def _opened(path: Path) -> Iterator[IO[str]]:
    with _decompressed(path) as stream:
        yield io.TextIOWrapper(stream, encoding_of(_first_bytes(path)), errors="replace")


@contextmanager
def _decompressed(path: Path) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        # A log that was emptied under its server starts with as many zeros as it had bytes.
        while (start := file.peek(8)).startswith(bytes(4)):
            file.read(len(start) - len(start.lstrip(b"\0")))
        opener = next((f for magic, f in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        yield stack.enter_context(opener(file)) if opener else file


@contextmanager
def _noting_damage(path: Path, found: Scan) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is cut off or damaged"
        found.miss(FAILED, _name(path), f" ({cause})")


def _name(path: Path) -> str:
    return storable(os.fsencode(path).decode(errors="replace"))
