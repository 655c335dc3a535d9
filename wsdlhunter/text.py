"""Turn bytes into text, and keep that text plain in a database, a terminal or a spreadsheet."""

import logging
import re
from collections.abc import Sequence
from html import unescape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# C0 and C1 controls drive terminals; the bidirectional ones reorder what is shown.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)
# ISO-2022-JP would pass for UTF-8. Latin-1 fits any bytes, and servers claim it by default.
_RANKS = {"iso2022_jp": -1, "cp1252": 1}
# A few accents in a short text fit these as well as they fit Windows-1252, which is far likelier.
_UNLIKELY = [
    *(f"cp{number}" for number in (424, 437, 500, 720, 737, 775, 850, 852, *range(855, 866))),
    *(f"cp{number}" for number in (869, 875, 1006, 1026, 1125)),
    *(f"Mac{name}" for name in ("Roman", "Greek", "Iceland", "Latin2", "Turkish")),
    "hp-roman8",
    "utf-16",  # Only ever a false label here: the real thing is told by its mark or byte order.
]
_ATTRIBUTES = r"(?:\s+[\w-]+\s*=[^<>]*|\s*/?)>"
_BLOCK = r"br|p|div|hr|h[1-6]|ul|ol|dl|dt|dd|li|table|thead|tbody|tr|pre|blockquote|center"
_INLINE = r"a|b|i|u|em|strong|span|font|tt|code|small|big|sub|sup|img"
_BREAKS = re.compile(rf"(?:</?(?:{_BLOCK}){_ATTRIBUTES}\s*)+", re.I)
_ITEM = re.compile(r"<li\b[^<>]*>[^<]*\Z", re.I)
_STYLES = re.compile(rf"</?(?:{_INLINE}|(t[dh])){_ATTRIBUTES}", re.I)
_LINK = re.compile(r"""<a\s[^<>]{0,200}?href=["']?(https?:[^\s"'<>]+)[^<>]*>([^<]*)</a>""", re.I)
_ENTITY = re.compile(r"&#?\w{1,30};")

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns of every damaged page.


def decode(data: bytes, charset: str | None = None) -> str:
    """Read any bytes as text, without a byte-order mark or NULs. `charset` is HTTP's label."""
    return (_decoded(data, charset).unicode_markup or "").replace("\0", "")


def encoding_of(data: bytes, charset: str | None = None) -> str:
    """The codec that `decode` uses. It leaves a byte-order mark in the text."""
    return _decoded(data, charset).original_encoding or "utf-8"


def _decoded(data: bytes, charset: str | None) -> "UnicodeDammit":
    # Slow to import, and many commands read no bytes.
    import bs4.dammit
    import w3lib.encoding

    # w3lib widens a label as browsers do: GB2312 to GB18030, Latin-1 to Windows-1252.
    declared = w3lib.encoding.html_body_declared_encoding(data)
    labels = ("utf-8", declared, w3lib.encoding.resolve_encoding(charset or ""))
    order = sorted(filter(None, labels), key=lambda label: _RANKS.get(label, 0))
    return bs4.dammit.UnicodeDammit(data, user_encodings=order, exclude_encodings=_UNLIKELY)


def charset_of(content_type: str) -> str | None:
    match = _CHARSET.search(content_type)
    return match[1] if match else None


def storable(text: str) -> str:
    """Drop what PostgreSQL and UTF-8 cannot hold."""
    return text if text.isprintable() else _UNSTORABLE.sub("", text)


def printable(text: str) -> str:
    """Make terminal escapes visible instead of active. Tabs and line breaks stay."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def without_markup(documentation: str) -> str:
    """Many WSDLs hold HTML for a help page. Other tags, such as in `List<Order>`, are text."""
    text = _LINK.sub(lambda a: a[2] if a[1] in a[2] else f"{a[2]} ({a[1]})", documentation)
    text = _STYLES.sub(lambda tag: " " if tag[1] else "", text)
    text = _BREAKS.sub(lambda tags: "\n• " if _ITEM.search(tags[0]) else "\n", text)
    text = _ENTITY.sub(lambda entity: unescape(entity[0]), text)
    return "\n".join(map(str.strip, text.strip().split("\n")))


def cell(text: str) -> str:
    """Stop a spreadsheet from reading a CSV cell as a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return "'" + text if risky else text


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(values: Sequence[str], most: int) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(values[:most]) + more
