"""Tell a server that is down from a URL that is bad, and decide when to try the server again.

The two look the same from one failure, and even from many: a dead application leaves a row of
bad URLs on a sound server. So the server is asked for a *known good* URL, one that it has
answered in this run. If that fails too, the failures were not the URLs' own.
"""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto

from wsdlhunter.items import Outcome, Task

THROTTLED = "http-429"
OUTAGES = (
    *("timeout", "refused", "connection", "cut-off", "dns", "proxy"),
    *(THROTTLED, "http-502", "http-503", "http-504"),
    *("http-408", "http-522", "http-524"),  # Timeouts, as a server or Cloudflare words them.
)
FIRST_PAUSE, LONGEST_PAUSE = 0.25, 30.0
_FAILURES_IN_A_ROW = 3
# A rate limit lets the known good URL through now and then, so it never looks like an outage.
_THROTTLINGS_FORGIVEN = 6


class State(Enum):
    UP = auto()
    IN_DOUBT = auto()
    DOWN = auto()
    GIVEN_UP = auto()


class Verdict(Enum):
    COUNTS = auto()  # As one of the URL's attempts.
    FORGIVEN = auto()
    OPEN = auto()  # Until the known good URL has been asked for.


@dataclass(slots=True)
class Health:
    """Of one scheme, host and port. Times are those of a monotonic clock."""

    patience: float
    state: State = State.UP
    cause: str = ""
    next_try: float = 0.0  # Unless it is up, one request at a time goes out, and not before this.
    _first_good: Task | None = None
    _last_good: Task | None = None
    _failing: dict[int, float] = field(default_factory=dict)  # When, by task; not yet explained.
    _bad: set[int] = field(default_factory=set)  # They failed while the server was up.
    _throttled: Counter[int] = field(default_factory=Counter)
    _since: float = 0.0  # When it last left the state UP, or came back from an outage.
    _tries: int = 0

    def knows_good(self, task: Task) -> None:
        self._first_good = self._first_good or task
        self._last_good = task

    def control(self, now: float) -> Task | None:
        """The known good URL to ask for now. None if it is the turn of a URL that is waiting."""
        if self.state is State.IN_DOUBT:
            return self._last_good
        if self.state is State.DOWN and self._is_overdue(now):
            # The last good URL may have gone down with its neighbours, and the rest be sound.
            return self._first_good
        return self._last_good if self.state is State.DOWN and self._tries % 2 else None

    def answered(self, sent_at: float, now: float) -> None:
        """An answer tells nothing of what has failed since its request was sent."""
        if self.state is not State.UP:
            if sent_at < self.next_try:
                return
            if self.state is not State.IN_DOUBT:
                self._since = now
            self.state = State.UP
        for task_id in [each for each, at in self._failing.items() if at <= sent_at]:
            del self._failing[task_id]
            if task_id not in self._throttled:
                self._bad.add(task_id)

    def failed(
        self, task: Task, reason: str, sent_at: float, now: float, is_last_attempt: bool
    ) -> Verdict:
        if self._last_good is None:
            return Verdict.COUNTS
        if self.state in (State.DOWN, State.GIVEN_UP):
            if sent_at >= self.next_try:
                self._rest(reason, now)
            return Verdict.FORGIVEN
        if sent_at < self._since and self.state is State.UP and self._tries:
            return Verdict.FORGIVEN  # It was sent during an outage that is over.
        if task.id not in self._bad:
            self._failing[task.id] = now
            many = len(self._failing) >= _FAILURES_IN_A_ROW
            if self.state is State.UP and (many or is_last_attempt):
                self.state, self.cause = State.IN_DOUBT, reason
                self._since, self._tries, self.next_try = now, 0, now + FIRST_PAUSE
        if reason == THROTTLED:
            self._throttled[task.id] += 1
            if len(self._throttled) > 1 and self._throttled[task.id] <= _THROTTLINGS_FORGIVEN:
                return Verdict.FORGIVEN
        return Verdict.COUNTS if self.state is State.UP else Verdict.OPEN

    def control_failed(self, reason: str, sent_at: float, now: float) -> None:
        self.state = State.GIVEN_UP if self._is_overdue(sent_at) else State.DOWN
        self._failing.clear()
        self._rest(reason, now)

    def throttled_for(self, task: Task) -> float:
        """Seconds to wait after a 429 that names no time."""
        return float(self._throttled[task.id]) if len(self._throttled) > 1 else 0.0

    def given_up(self, server: str) -> Outcome:
        detail = (
            f"{server} stopped answering, and was given up after WSDLHUNTER_HOST_PATIENCE "
            f"({self.patience:g} s); retry=1 tries it again"
        )
        return Outcome(self.cause, detail, failed=True)

    def _is_overdue(self, now: float) -> bool:
        return self.state is State.DOWN and now >= self._since + self.patience

    def _rest(self, reason: str, now: float) -> None:
        self.cause = reason
        self._tries += 1
        self.next_try = now + min(LONGEST_PAUSE, FIRST_PAUSE * 2 ** min(self._tries, 10))
        if self.state is State.DOWN:
            self.next_try = max(now, min(self.next_try, self._since + self.patience))
