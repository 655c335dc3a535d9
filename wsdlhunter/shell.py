"""Write commands that are safe to paste into this platform's shell, whatever text they hold."""

import re
import shlex
import sys
from collections.abc import Iterable
from urllib.parse import quote

_PLAIN = re.compile(r"[\w/\\:=+.-]+", re.ASCII)
# Only double quotes work in both cmd and PowerShell, and they share no escape for these: quotes
# of any kind, PowerShell's variables, and a % that is no part of an address's escape.
_ACTIVE = re.compile(r'["`“”„\x00-\x1f]|\$(?=[\w({$?^:])|%(?![0-9A-Fa-f]{2})')


def command_line(words: Iterable[str], platform: str = sys.platform) -> str:
    return " ".join(map(_for_windows if platform == "win32" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """What cannot be quoted is percent-encoded, which leaves an address the same."""
    if _PLAIN.fullmatch(word):
        return word
    word = _ACTIVE.sub(lambda active: quote(active[0]), word)
    # A backslash before the closing quote would escape it.
    return '"' + re.sub(r"\\+\Z", lambda slashes: slashes[0] * 2, word) + '"'
