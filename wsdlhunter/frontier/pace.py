"""How long a host is left alone between two requests."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from wsdlhunter.items import Task, Zone
from wsdlhunter.net.archive import INTERNET_ARCHIVE_GAP, Archive, is_internet_archive

_SLOW_FACTOR = 3
_SLOWEST_GAP = 30.0
# Clocks and schedulers are not exact, and "at least" should hold as the server sees it.
_MARGIN = 0.003


@dataclass(slots=True)
class Timing:
    """What downloading a task showed of its host. It travels in the request's `meta`."""

    begun_at: float | None = None  # Unlike `sent_at`, also if it got no further than DNS.
    sent_at: float | None = None
    latency: float = 0.0
    host_zone: Zone | None = None
    crawl_delay: float = 0.0
    retry_after: float = 0.0


@dataclass(frozen=True, slots=True)
class Pace:
    full: bool
    delay: float | None
    polite_delay: float
    start_hosts: set[str] = field(default_factory=set)

    def is_fast(self, task: Task, timing: Timing) -> bool:
        """Full pace is for hosts that the user named or runs, never for strangers'."""
        own = task.host.removeprefix("www.") in self.start_hosts
        return self.full and (task.shared or own or timing.host_zone in ("private", "loopback"))

    def is_open(self, task: Task, timing: Timing) -> bool:
        return self.is_fast(task, timing) and not self.delay

    def gap(self, task: Task, timing: Timing) -> float:
        """Seconds from the start of this request to the start of the next."""
        if self.is_fast(task, timing):
            gap = self.delay or 0.0
        elif self.delay is None:
            slow = min(_SLOWEST_GAP, _SLOW_FACTOR * timing.latency)
            gap = max(self.polite_delay, timing.crawl_delay, slow)
        else:
            gap = max(self.delay, timing.crawl_delay)
        return gap and gap + _MARGIN

    def retry_wait(self, task: Task, timing: Timing) -> float:
        attempt = task.attempts + 1
        if self.is_fast(task, timing):
            return max(timing.retry_after, min(0.9, 0.1 * attempt))
        base = self.polite_delay if self.delay is None else self.delay
        return max(timing.retry_after, min(60.0, 2 * base * attempt))


def retry_after_seconds(header: str) -> float:
    """Retry-After is a number of seconds or an HTTP date."""
    if header.strip().isdecimal():
        return float(header)
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return 0.0
    return max(
        0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    )


def archive_pace(archive: Archive, asked: Pace) -> Pace:
    if not is_internet_archive(archive.host):
        return replace(asked, start_hosts={archive.host.removeprefix("www.")})
    delay = None if asked.delay is None else max(asked.delay, INTERNET_ARCHIVE_GAP)
    gap = max(INTERNET_ARCHIVE_GAP, 0 if asked.full else asked.polite_delay)
    return Pace(False, delay, gap)
