"""Read a moment that a person typed."""

import re
from datetime import UTC, datetime, timedelta

from wsdlhunter.errors import UserError

SINCE_HELP = "A span such as 36h or 7d, `yesterday`, or a UTC date or time such as 2026-03-01."

_SPAN = re.compile(
    r"(\d{1,6}(?:\.\d+)?) *(s|m|h|d|w)(?:ec|econd|in|inute|our|r|ay|eek)?s?(?: ago)?"
)
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_DAYS_BACK = {"today": 0, "yesterday": 1}


def parse_since(text: str | None) -> datetime | None:
    if text is None:
        return None
    now, words = datetime.now(UTC), text.strip().lower()
    try:
        if span := _SPAN.fullmatch(words):
            return now - timedelta(seconds=float(span[1]) * _UNITS[span[2]])
        if words in _DAYS_BACK:
            midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
            return midnight - timedelta(days=_DAYS_BACK[words])
        moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UserError(f"--since cannot read {text!r}. {SINCE_HELP}") from None
