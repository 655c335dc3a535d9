"""The WSDLs and schemas in a zip file. Nothing is written to disk, so no name can leave."""

import bz2
import lzma
import posixpath
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from io import BytesIO
from typing import IO
from urllib.parse import quote

from wsdlhunter.config import Config
from wsdlhunter.extract.documents import (
    HEAD_BYTES,
    claims_to_be_wsdl,
    folded,
    has_service,
    is_litter,
    read_whole,
    roots_among,
    spellings,
)
from wsdlhunter.scope.bulk import is_zip
from wsdlhunter.urls import IN_ZIP
from wsdlhunter.wsdl.document import Unreadable, parse
from wsdlhunter.wsdl.limits import limits_of
from wsdlhunter.wsdl.loading import Original
from wsdlhunter.wsdl.xml.sniff import sniff

_MAX_NESTING = 3  # A zip of an EAR of a WAR of a JAR.
_MAX_STEPS = 8  # Of a path that an import spells out.
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, ValueError, RuntimeError, OverflowError),
)
_CODE_PAGES = ("gb18030", "cp932", "cp949", "cp950", "cp850", "cp852", "cp866", "cp1252")
_NO_DOCUMENTS = (".pdf", ".png", ".jpg", ".gif", ".docx", ".xlsx", ".html", ".dll", ".exe", ".java")
_OUTSIDE = re.compile(r"(?:[A-Za-z]:/|/|\.\./)+")


class BadZip(Unreadable):
    """The whole zip is refused. `reason` is `bad-zip` or `zip-too-large`."""


@dataclass(frozen=True, slots=True)
class Member:
    url: str
    body: bytes
    kind: str
    sha256: str
    serves: bool


class Zip:
    """Raises `BadZip`. A member that cannot be read is left out, and named in `problems`."""

    def __init__(self, file: IO[bytes], url: str, config: Config) -> None:
        # Within a query, the members' relative imports would have no folder to start from.
        self._prefix = url.replace("?", "%3F") + IN_ZIP
        self._config, self._limits = config, limits_of(config)
        self._count = self._size = 0
        self._bodies: dict[str, bytes] = {}
        self._names: dict[str, str] = {}
        self.members: dict[str, Member] = {}  # By URL.
        self.problems: dict[str, Unreadable] = {}  # By URL.
        self.aliases: dict[str, str] = {}  # Other spellings of members' URLs that imports use.
        try:
            self._unpack(file, "", 0)
        except _DAMAGE as error:
            raise BadZip("bad-zip", f"the zip file is damaged or cut short ({error})") from None
        self.roots = self._survey()

    def read(self, url: str) -> Original:
        member = self.members[url]
        return Original(url, member.sha256, lambda: member.body)

    def find(self, location: str) -> Original | str:
        if url := self._locate(location):
            return self.problems[url].reason if url in self.problems else self.read(url)
        return "not in the zip file"

    def _locate(self, location: str) -> str | None:
        if not location.startswith(self._prefix):
            return None
        names = spellings(location.removeprefix(self._prefix))
        found = (self._names.get(name) for name in [*names, *map(folded, names)])
        return next(filter(None, found), None)

    def _unpack(self, file: IO[bytes], folder: str, depth: int) -> None:
        with zipfile.ZipFile(file) as archive:
            entries = [each for each in archive.infolist() if not each.filename.endswith("/")]
            # The classes of a Java archive's libraries would use up any limit.
            entries = [each for each in entries if not each.filename.endswith(".class")]
            self._spend(members=len(entries))
            for entry in entries:
                path = _path_of(entry)
                if not any(map(is_litter, path.split("/"))):
                    self._take(archive, entry, folder + path, depth)

    def _take(
        self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: str, depth: int
    ) -> None:
        url = self._prefix + quote(path, safe="/!$&'()*+,=@")
        try:
            body = self._inflate(archive, entry)
            if is_zip(body) and depth < _MAX_NESTING:
                self._unpack(BytesIO(body), path + IN_ZIP, depth + 1)
                return
            if not (sniff(body) or claims_to_be_wsdl(path)):
                return
            self._bodies[url] = body
        except BadZip:
            raise
        except Unreadable as error:
            self.problems[url] = error
        except _DAMAGE as error:
            # Its content cannot tell, so only a telling name keeps it from being reported.
            if path.lower().endswith(_NO_DOCUMENTS):
                return
            self.problems[url] = _locked_or_damaged(entry, error)
        self._names[path] = url
        for name in [path] if entry.flag_bits & _UTF8_NAME else _readings_of(path):
            self._names.setdefault(folded(name), url)

    def _inflate(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
        def read(size: int) -> bytes:
            # In small steps, since zipfile does not limit what one step of LZMA may give.
            data = bytearray()
            while len(data) < size and (step := file.read(HEAD_BYTES)):
                self._spend(size=len(step))
                data += step
            return bytes(data)

        with _open(archive, entry) as file:
            if is_zip(head := read(HEAD_BYTES)):
                return head + read(self._config.max_zip_bytes)
            return read_whole(head, read, self._config.max_document_bytes)

    def _spend(self, members: int = 0, size: int = 0) -> None:
        self._count += members
        self._size += size
        config = self._config
        if self._count > config.max_zip_members:
            excess = f"{config.max_zip_members:,} files (WSDLHUNTER_MAX_ZIP_MEMBERS)"
        elif self._size > config.max_zip_bytes:
            excess = f"{config.max_zip_bytes:,} bytes (WSDLHUNTER_MAX_ZIP_BYTES)"
        else:
            return
        raise BadZip("zip-too-large", f"the zip file holds more than {excess}")

    def _survey(self) -> list[str]:
        """Parse each document once, keeping only what tells the roots."""
        imports: dict[str, set[str]] = {}
        for url, body in self._bodies.items():
            try:
                document = parse(body, url, None, self._limits)
            except Unreadable as error:
                self.problems[url] = error
                continue
            serves = has_service(document)
            self.members[url] = Member(url, body, document.kind, document.sha256, serves)
            found = {each.location: self._locate(each.location) for each in document.references}
            imports[url] = {target for target in found.values() if target}
            self.aliases |= {at: target for at, target in found.items() if target and at != target}
        wsdls = [each for each in self.members.values() if each.kind == "wsdl"]
        depth = self._limits.depth
        return roots_among({w.url: (w.serves, _reach(w.url, imports, depth)) for w in wsdls})


def _reach(start: str, imports: dict[str, set[str]], depth: int) -> set[str]:
    reached, edge = {start}, {start}
    while edge and (depth := depth - 1) >= 0:
        edge = {target for url in edge for target in imports.get(url, ())} - reached
        reached |= edge
    return reached


@contextmanager
def _open(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[IO[bytes] | bz2.BZ2File]:
    if entry.compress_type != zipfile.ZIP_BZIP2:
        with archive.open(entry) as file:
            yield file
        return
    # zipfile would inflate gigabytes of bzip2 at one stroke. The stream has checksums of its own.
    packed = copy(entry)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, entry.compress_size
    del packed.CRC
    with archive.open(packed) as file, bz2.BZ2File(file) as inflated:
        yield inflated


def _locked_or_damaged(entry: zipfile.ZipInfo, error: Exception) -> Unreadable:
    if entry.flag_bits & _ENCRYPTED:
        return Unreadable("encrypted", "it is encrypted: unpack the zip with its password")
    return Unreadable("bad-zip", f"it cannot be unpacked ({error})")


def _path_of(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # Many tools write UTF-8 without saying so.
            name = name.encode("cp437").decode()
    path = posixpath.normpath(name.replace("\\", "/"))
    return path[match.end() :] if (match := _OUTSIDE.match(path)) else path


def _readings_of(path: str) -> Iterator[str]:
    """Windows writes names in the local code page, and the zip does not say which.

    An import spells the end of the path properly, after folders taken from its importer's URL.
    """
    yield path
    steps = path.split("/")
    for codec in () if path.isascii() else _CODE_PAGES:
        for at in range(len(steps))[-_MAX_STEPS:]:
            with suppress(UnicodeError):
                yield "/".join([*steps[:at], "/".join(steps[at:]).encode("cp437").decode(codec)])
