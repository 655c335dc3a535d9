"""Tell images, media and other bulk by the URL, else by the headers or the first bytes."""

import re

from wsdlhunter.compression import is_gzip

MIB = 1024 * 1024

_EXTENSIONS = re.compile(
    r"\.(?:avif|bmp|gif|heic|ico|jpe?g|png|psd|svgz?|tiff?|webp"
    r"|aac|avi|flac|flv|m4[av]|mkv|mov|mp[34g]|mpeg|og[gv]|rm|swf|wav|webm|wm[av]"
    r"|chm|docx?|epub|od[pst]|pdf|pp[st]x?|ps|rtf|vsdx?|xls[mx]?|csv|log|bak|sql"
    r"|7z|bz2|cab|gz|rar|tar|tgz|xz|zst|aar|apk|bin|class|deb|dll|dmg|ear|exe|img|iso|jar|msi|rpm|war"
    r"|css|eot|m?js|map|otf|ttf|woff2?|dtd|xsd|xslt?)$",
    re.I,
)
_PROGRAM_FOLDER = re.compile("cgi|scripts|isapi", re.I)
_DOWNLOAD = re.compile(r"setup|install|download|\d\.\d[^/]*$", re.I)
_MEDIA = ("image/", "video/", "audio/", "font/", "application/pdf", "text/css")
_PACKAGES = ("openxmlformats", "opendocument", "java-archive", "android", "epub")
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x19]")
_MARKS = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
_HEAD = 64
_MOST_TEXT = 2 * MIB
_MOST_UNHINTED_ZIP = 8 * MIB


def is_bulk(path: str) -> bool:
    # IIS runs ISAPI extensions and CGI programs, and some of them are SOAP servers.
    # A program that is only there to be downloaded is dropped at its first bytes.
    runs = path.lower().endswith((".dll", ".exe")) and (
        _PROGRAM_FOLDER.search(path) or not _DOWNLOAD.search(path)
    )
    return bool(_EXTENSIONS.search(path)) and not (runs or path.lower().endswith(".xml.gz"))


def is_zip(body: bytes) -> bool:
    return body.startswith(b"PK\x03\x04")


class Download:
    """Says, as a response comes in, whether the rest of it can lead to a service."""

    def __init__(self, url: str, hinted: bool) -> None:
        self._url, self._hinted = url, hinted
        self._head, self._size = b"", 0
        self._most: float = float("inf")
        self._type, self._length = "", 0

    @property
    def was_too_long(self) -> bool:
        """Was it of a kind that can lead to a service, and stopped only for its size?"""
        return 0 < self._most < max(self._size, self._length)

    def headers(self, content_type: str, length: str) -> bool:
        self._type, self._length = content_type.lower(), int(length) if length.isdecimal() else 0
        # A WSDL can come under any content type, so a lead is judged by its bytes.
        return self._hinted or not self._type.startswith(_MEDIA)

    def chunk(self, data: bytes) -> bool:
        self._size += len(data)
        if len(self._head) < _HEAD:
            self._head += data[: 8 * _HEAD]
            if len(self._head) >= _HEAD:
                self._most = self._allowance()
        return max(self._size, self._length) <= self._most

    def _allowance(self) -> float:
        head, unlimited = self._head, float("inf")
        if is_zip(head):
            if any(name in self._type for name in _PACKAGES):
                return 0
            return unlimited if self._hinted else _MOST_UNHINTED_ZIP
        if is_gzip(head):
            return unlimited if self._hinted or re.search("sitemap|xml", self._url, re.I) else 0
        if head.lstrip(_MARKS)[:1] in (b"<", b""):
            return unlimited
        is_wide = head.startswith((b"\xff\xfe", b"\xfe\xff"))
        if head.startswith(b"%PDF") or (_BINARY.search(head) and not is_wide):
            return 0
        return unlimited if "html" in self._type or "xml" in self._type else _MOST_TEXT
