"""Keep crawled text plain wherever it goes: a database, a terminal, a spreadsheet."""

import re

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# C0 and C1 controls drive terminals; the bidirectional ones reorder what is shown.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)


def charset_of(content_type: str) -> str | None:
    match = _CHARSET.search(content_type)
    return match[1] if match else None


def storable(text: str) -> str:
    """Drop what PostgreSQL and UTF-8 cannot hold."""
    return _UNSTORABLE.sub("", text)


def printable(text: str) -> str:
    """Make terminal escapes visible instead of active. Tabs and line breaks stay."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def cell(text: str) -> str:
    """Stop a spreadsheet from reading a CSV cell as a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return "'" + text if risky else text


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
