"""Find the root element's start tag without parsing, whatever comes before it."""

import codecs
import re
from typing import NamedTuple

_MAX_JUNK = 64 * 1024
_MAX_STRAY = 16  # Doubled byte-order marks, a chunk size, a lone character.
_MAX_PIECES = 10_000

_START_TAG = re.compile(
    rb"""<([A-Za-z_\x80-\xff][\w.:\x80-\xff-]*+)((?:[^<>"']++|"[^"]*+"|'[^']*+')*+)(>?)"""
)
_DOCTYPE = re.compile(
    rb"""<!DOCTYPE(?:[^\[>"']++|"[^"]*+"|'[^']*+')*+"""
    rb"""(?:\[(?:[^\]"'<]++|<!--.*?(?:-->|\Z)|"[^"]*+"|'[^']*+'|<)*+\]\s*+)?>""",
    re.DOTALL | re.IGNORECASE,
)
# PHP, Xdebug and frameworks print their warnings as loose HTML that opens with one of these.
_WARNING_TAGS = frozenset({b"br", b"b", b"font", b"div", b"p", b"pre", b"table"})
_WARNING = re.compile(rb"Warning|Notice|Deprecated|Strict Standards|PHP Error")
_DOCUMENT_START = re.compile(rb"<\?xml\s|<(?:[\w.-]{1,40}:)?(?:definitions|description|schema)\s")
_PAGE = re.compile(rb"<(?:html|head|body|textarea|xmp)\b", re.IGNORECASE)


class Prolog(NamedTuple):
    start: int
    """Offset of the root element."""
    name: bytes
    attributes: bytes
    comments: list[bytes]
    doctype: bytes
    junk: bool
    """Something that XML forbids comes first."""


def scan(body: bytes) -> Prolog | None:
    """Read up to the root element of text in which ASCII stands for itself."""
    first = position = len(codecs.BOM_UTF8) if body.startswith(codecs.BOM_UTF8) else 0
    comments: list[bytes] = []
    doctype = text = b""
    junk = False
    for _ in range(_MAX_PIECES):
        start = body.find(b"<", position, position + _MAX_JUNK)
        if start < 0 or len(text) > _MAX_JUNK:
            return None
        text += body[position:start].strip()
        if body.startswith(b"<!--", start):
            if (end := body.find(b"-->", start + 4)) < 0:
                return None
            position = end + 3
            comments.append(body[start:position])
        elif body.startswith(b"<?", start):
            if (end := body.find(b">", start)) < 0:
                return None
            junk |= start > first and body[start : start + 6].rstrip() == b"<?xml"
            # An instruction may hold `>`, and a damaged declaration may lack its `?`.
            if body[end - 1 : end] != b"?" and not body.startswith(b"<?xml ", start):
                if (end := body.find(b"?>", end)) < 0:
                    return None
                end += 1
            position = end + 1
        elif not doctype and (match := _DOCTYPE.match(body, start)):
            doctype, position = match[0], match.end()
        elif not (match := _START_TAG.match(body, start)):
            return None
        elif match[1] in _WARNING_TAGS and not doctype and (end := _after_warnings(body, start)):
            junk, position = True, end
        elif len(text) > _MAX_STRAY and not _is_preamble(text, body):
            return None
        else:
            return Prolog(start, match[1], match[2], comments, doctype, junk or bool(text))
    return None


def _after_warnings(body: bytes, start: int) -> int:
    """Return where a document starts after a script's warnings, or 0 if this is a page."""
    if not (found := _DOCUMENT_START.search(body, start, start + _MAX_JUNK)):
        return 0
    before = body[start : found.start()]
    quoted = any(before.count(b"<" + tag) > before.count(b"</" + tag) for tag in (b"pre", b"code"))
    if quoted or _PAGE.search(before) or not _WARNING.search(before):
        return 0
    return found.start()


def _is_preamble(text: bytes, body: bytes) -> bool:
    """Tell noise before a document from prose, JSON or source code around a quoted one."""
    return bool(_WARNING.search(text)) or body[-256:].rstrip().endswith(b">")
