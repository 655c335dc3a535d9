"""Which sites a crawl may read, and which URLs the user has ruled out."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from wsdlhunter.errors import UserError
from wsdlhunter.urls import ascii_host, host_of, origin_of, site_of

_HOST_PATTERN = re.compile(r"(?:https?://)?([\w.*-]+|\[[0-9a-f:]+\])(?::(\d+|\*))?/?", re.ASCII)
_IS_REGEX = re.compile(r"[\\^$|(\[]|\.[*+]")


class Scope:
    def __init__(self, starts: Iterable[str], hosts: str = "", exclude: str = "") -> None:
        self._sites = frozenset(map(site_of, starts))
        self._hosts = [_host_pattern(each) for each in hosts.replace(",", " ").split()]
        patterns = filter(None, map(str.strip, re.split(r",(?!\d*\})", exclude)))
        self._excluded = [_url_pattern(each) for each in patterns]

    def holds(self, url: str) -> bool:
        return site_of(url) in self._sites or (bool(self._hosts) and self._is_sibling(url))

    def excludes(self, url: str) -> bool:
        if not self._excluded:
            return False
        # The path is tried alone as well, so that `^/private` means what it seems to.
        target = url[len(origin_of(url)) :]
        return any(each.search(url) or each.search(target) for each in self._excluded)

    def _is_sibling(self, url: str) -> bool:
        host, written = host_of(url), re.search(r":(\d+)$", origin_of(url))
        port = written[1] if written else "443" if url.startswith("https") else "80"
        return any(
            wanted in ("*", port)
            and (fnmatchcase(host, name) or host.removeprefix("www.") == name.removeprefix("*."))
            for name, wanted in self._hosts
        )


def _host_pattern(text: str) -> tuple[str, str]:
    match = _HOST_PATTERN.fullmatch(ascii_host(text))
    if not match or not match[1].strip("*."):
        raise UserError(
            f"The argument `scope` takes hosts such as *.corp.example or erp:8080, separated by "
            f"commas; {text!r} is not one."
        )
    return re.sub(r"^\.", "*.", match[1].strip("[]")), match[2] or "*"


def _url_pattern(text: str) -> re.Pattern[str]:
    if not _IS_REGEX.search(text):
        text = ".*".join(map(re.escape, text.strip("*").split("*")))
    try:
        return re.compile(text, re.I)
    except re.error as error:
        raise UserError(
            f"The `exclude` pattern {text!r} is not a valid regular expression ({error}). "
            "Mend it, or give plain text with * for anything, such as /archive/*.html."
        ) from None
