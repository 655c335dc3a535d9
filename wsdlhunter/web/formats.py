"""Filters that templates use to show values."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from itertools import groupby

from markupsafe import Markup, escape

from wsdlhunter.catalog.recording.changes import ChangeRow
from wsdlhunter.report.reasons import all_in_words, explained, imports_in_words, in_words, sentence
from wsdlhunter.text import counted, printable, without_markup

_WEB = re.compile(r"https?://[^\s/\\]", re.I)
_SEGMENT_END = re.compile(r"(?<=[^/:]/)(?=[^/])")
_COMMAND = re.compile(r"(?<=:) (?=(?:wsdlhunter|scrapy) (?:crawl|sql) )")
_SPANS = (("year", 365 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))
_WORDS = {
    "soap11": "SOAP 1.1",
    "soap12": "SOAP 1.2",
    "http-get": "HTTP GET",
    "http-post": "HTTP POST",
}


def shown(value: object) -> object:
    """Applied to all that a template prints: controls that would reorder the page are defused."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return "" if value is None else value


def link(url: str | None, text: str | None = None) -> Markup:
    """A link to a crawled address. Any but an http(s) one stays text."""
    label = escape(shown(text)) if text else breakable(url or "")
    if not (url and _WEB.match(url)):
        return label
    return Markup('<a href="{}" rel="noopener noreferrer nofollow">{}</a>').format(url, label)


def breakable(url: str) -> Markup:
    """Let an address wrap after its slashes, rather than in the middle of a word."""
    return Markup("<wbr>").join(_SEGMENT_END.split(printable(url)))


def with_code(message: str) -> Markup:
    """Our messages put commands between backticks."""
    parts = printable(message).split("`")
    if len(parts) % 2 == 0:
        return escape("`".join(parts))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(part) if n % 2 else part for n, part in enumerate(parts))


def words_and_command(remedy: str) -> tuple[str, str]:
    words, *command = _COMMAND.split(remedy, maxsplit=1)
    return words, "".join(command)


def marked(text: str, marks: Iterable[tuple[int, int]]) -> Markup:
    pieces, done = [], 0
    for start, end in sorted(marks):
        start, end = max(start, done), max(end, done)
        parts = printable(text[done:start]), printable(text[start:end])
        pieces.append(Markup("{}<mark>{}</mark>").format(*parts))
        done = end
    return Markup().join([*pieces, printable(text[done:])])


def number(value: int | None) -> str:
    return "" if value is None else f"{value:,}"


def size(count: int) -> str:
    if count < 1000:
        return counted(count, "byte")
    return f"{count / 1e3:.1f} kB" if count < 999_950 else f"{count / 1e6:.1f} MB"


def protocol(slug: str | None) -> str:
    return _WORDS.get(slug or "", slug or "")


def occasions(changes: Iterable[ChangeRow]) -> list[list[ChangeRow]]:
    """Group the changes that one fetch of one service showed."""
    groups = groupby(changes, lambda change: (change.service_id, change.detected_at))
    return [list(group) for _, group in groups]


def duration(span: timedelta) -> str:
    seconds = int(span.total_seconds())
    name, length = next((each for each in _SPANS if seconds >= each[1]), ("second", 1))
    return counted(max(1, seconds // length), name)


def moment(value: datetime) -> Markup:
    return _time(value, f"{value:%Y-%m-%d %H:%M} UTC")


def ago(value: datetime) -> Markup:
    span = datetime.now(UTC) - value
    return _time(value, "just now" if span < timedelta(minutes=1) else f"{duration(span)} ago")


def _time(value: datetime, text: str) -> Markup:
    exact = value.isoformat(timespec="seconds")
    return Markup('<time datetime="{0}" title="{0}">{1}</time>').format(exact, text)


FILTERS: list[Callable[..., object]] = [breakable, link, marked, occasions, protocol]
FILTERS += [ago, counted, duration, moment, number, size]
FILTERS += [all_in_words, explained, imports_in_words, in_words, sentence]
FILTERS += [with_code, without_markup, words_and_command]
