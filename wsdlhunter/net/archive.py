"""A Wayback-style archive: its addresses, and the arguments that choose it."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, datetime

from wsdlhunter.errors import UserError
from wsdlhunter.urls import host_of, origin_of, site_of, start_url

INTERNET_ARCHIVE = "https://web.archive.org/web"
INTERNET_ARCHIVE_GAP = 60 / 480  # It allows 480 pages a minute.

_MOMENT = re.compile(r"(\d{4})" + r"(?:[-/.T :]?(\d\d)" * 5 + ")?" * 5 + "Z?", re.ASCII)
_REPLAY = re.compile(
    r"(?:(?P<scheme>https?:)?//(?P<host>[^/]+))?(?P<path>(?:/[^/]+)*?)"
    r"/(?P<stamp>\d{1,14})(?:[a-z]{2}_)?/(?P<start>https?:)/+(?P<rest>.+)",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Replay:
    """A capture's place in the archive, and the URL that it is a capture of."""

    address: str
    original: str


@dataclass(frozen=True, slots=True)
class Archive:
    base: str
    moment: datetime
    is_local: bool = False

    @property
    def host(self) -> str:
        return host_of(self.base)

    @property
    def stamp(self) -> str:
        return f"{self.moment:%Y%m%d%H%M%S}"

    def address(self, url: str) -> str:
        # id_ asks for the bytes as they were captured, with no link rewritten.
        return f"{self.base}/{self.stamp}id_/{url}"

    def replay_at(self, location: str) -> Replay | None:
        """Read a Location header, if it points into this archive."""
        if not (parts := _REPLAY.fullmatch(location)):
            return None
        origin, site = origin_of(self.base), site_of(self.base)
        named = (parts["host"] or site).lower().removeprefix("www.")
        if named != site or origin + parts["path"] != self.base:
            return None
        if parts["scheme"]:
            origin = f"{parts['scheme']}//{parts['host']}".lower()
        original = f"{parts['start']}//{parts['rest']}"
        return Replay(f"{origin}{parts['path']}/{parts['stamp']}id_/{original}", original)


def archive_of(as_of: str | None, named: str | None) -> Archive | None:
    if as_of is None:
        if named:
            raise UserError("`archive` needs the time to read it at: add as_of=2011, for example.")
        return None
    base = start_url(named or INTERNET_ARCHIVE).rstrip("/")
    if is_internet_archive(host_of(base)) and base == origin_of(base):
        base = INTERNET_ARCHIVE
    if "?" in base or _REPLAY.fullmatch(base):
        raise UserError(
            "`archive` is the part of a replay address before the timestamp, such as "
            f"{INTERNET_ARCHIVE}. Leave out the rest."
        )
    return Archive(base, _moment(as_of))


def is_internet_archive(host: str) -> bool:
    return f".{host}".endswith(".archive.org")


def _moment(text: str) -> datetime:
    """The last second of the year, month or day that is named."""
    if parts := _MOMENT.fullmatch(text):
        given = [int(part) for part in parts.groups() if part]
        try:
            year, month = [*given, 12][:2]
            last = [year, month, monthrange(year, month)[1], 23, 59, 59]
            day, hour, minute, second = (given + last[len(given) :])[2:]
            if year >= 1990:
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
        except ValueError:
            pass
    raise UserError(
        "The argument `as_of` must be a year from 1990 on or a date that starts with one, such as "
        f"2011, 2011-06 or 2011-06-30; it is {text!r}."
    )
