"""Dates, percentages and addresses as people write them."""

import re
import unicodedata
from datetime import date
from urllib.parse import urlencode

DATE_ORDERS = ("dmy", "mdy", "ymd")
CATEGORY_SEPARATOR = " / "
TAG_SEPARATOR = re.compile(r"[,;|，；、·•]")

_BLANKS = frozenset(
    {"", "n/a", "n.a", "none", "null", "unknown", "not available", "no data", "never"}
    | {"not monitored", "not yet monitored", "no tags", "无", "暂无", "未知"}
)
# English, German, French, Spanish, Portuguese and Italian, without accents.
_MONTH_NAMES = (
    "january januar janner janvier enero janeiro gennaio",
    "february februar fevrier febrero fevereiro febbraio",
    "march marz maerz mrz mars marzo marco",
    "april avril abril aprile",
    "may mai mayo maio maggio",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"  # Either juin or juillet.
}
_ACCENT = re.compile("[\u0300-\u036f]")
_TIME = re.compile(r"t?\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[+-]\d\d:?\d\d\b)?")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)")
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)(?:t?\d{6}z?)?$")
_NUMERIC = re.compile(r"(?<!\d)(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?!\d)")
_TOKEN = re.compile(r"\d+|[a-z]+")
_NUMBER = r"(?<![\d.,])(-?(?:\d+(?:[.,]\d+)?|[.,]\d+))"
_PERCENTAGES = (
    re.compile(_NUMBER + r" ?(?:%|per ?cent|pct|prozent)", re.IGNORECASE),
    re.compile(r"% ?" + _NUMBER),
    re.compile(f"^{_NUMBER}$"),
)


def is_blank(text: str) -> bool:
    """Whether the text only says that there is no value."""
    return len(text) < 24 and text.strip(" .-–—?()[]").lower() in _BLANKS


def wsdl_at(endpoint: str) -> str:
    """Where a SOAP endpoint usually gives its WSDL."""
    address = endpoint.rstrip("?&")
    return f"{address}{'&' if '?' in address else '?'}wsdl"


def parse_percent(text: str) -> float:
    """Read `99.5%`, `99,5 %`, `%99,5` or a bare number. Raises ValueError with the reason."""
    text = unicodedata.normalize("NFKC", text).strip()
    for pattern in _PERCENTAGES:
        if match := pattern.search(text):
            share = float(match[1].replace(",", "."))
            if 0 <= share <= 100:
                return share
            raise ValueError("is not between 0 and 100")
    raise ValueError("is not a percentage")


def parse_date(text: str, order: str | None = None) -> date:
    """Read a whole date. `order` settles 01/02/2008. Raises ValueError with the reason."""
    text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).lower().strip()
    if match := _YEAR_FIRST.search(text) or _COMPACT.match(text):
        year, month, day = map(int, match.groups())
    elif match := _NUMERIC.search(text):
        year, month, day = _numeric(match, order)
    else:
        year, month, day = _worded(_TOKEN.findall(_TIME.sub(" ", text)))
    if year < 100:
        year += 2000 if year < 69 else 1900  # The POSIX rule.
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        raise ValueError("is not a day of the calendar") from None


def _numeric(match: re.Match[str], order: str | None) -> tuple[int, int, int]:
    first, second, last = int(match[1]), int(match[3]), int(match[4])
    if order == "ymd" and len(match[4]) == 2:
        return first, second, last
    if first > 12 or first == second:
        return last, second, first
    if second > 12 or order == "mdy":
        return last, first, second
    if order == "dmy" or match[2] == ".":
        return last, second, first
    raise ValueError('is ambiguous: set date_order = "dmy" or "mdy" in the profile')


def _worded(tokens: list[str]) -> tuple[int, int, int]:
    months, numbers = [], []
    for token in tokens:
        if token in _MONTHS:
            months.append(_MONTHS[token])
        elif token.isdigit():
            numbers.append(token)
            if len(numbers) == 2:  # What follows is a remark, and "ago" is also a month.
                break
    if not months or len(numbers) < 2:
        raise ValueError("is not a date with a day, a month and a year")
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    # The last name wins, because "mar" is also a Tuesday in Spanish and French.
    return int(year), months[-1], int(day)


def row_url(page: str, name: str, address: str, **more: str) -> str:
    """The URL of a listing that has no page of its own."""
    own = urlencode({"listing": name, "at": address, **more}, safe=":/", errors="replace")
    return f"{page}{'&' if '?' in page else '?'}{own}"
