"""A report as one HTML file, which loads nothing. All that was crawled is escaped, and no link."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from datetime import datetime
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import compress
from typing import Any

from wsdlhunter.report.contents import ABOUT, NOT_KNOWN, Report
from wsdlhunter.spreadsheets import Sheet
from wsdlhunter.text import counted, printable

_MAX_BARS = 8
_MAX_OPEN_ROWS = 2000  # A browser takes seconds to lay out a longer table, so that starts folded.
_LONG_TEXT = 50


def page_parts(report: Report) -> Iterator[str]:
    style, script = (
        files(__package__).joinpath(f"page.{end}").read_text("utf-8") for end in ("css", "js")
    )
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    links = "".join(f'<a href="#{each.title}">{each.title}</a>' for each in report.sheets)
    yield f"""<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>SOAP services, {report.made_at:%Y-%m-%d}</title><style>{style}</style>
<h1>SOAP services</h1>
<p class="muted">Made by wsdlhunter on {report.made_at:%Y-%m-%d at %H:%M}. All times are UTC.</p>
<nav>{links}</nav><dl class="figures">"""
    for name, number in report.figures.items():
        yield f'<div class="card"><dt>{name}</dt><dd>{number:,}</dd></div>'
    yield "</dl>"
    for topic, note in report.notes:
        yield f'<p class="note"><b>{topic}.</b> {_text(note)}</p>'
    yield '<div class="charts">'
    for title, shares in report.charts.items():
        yield from _chart(title, shares)
    yield "</div>"
    for sheet in report.sheets:
        yield from _table(sheet)
    yield f"<script>{script}</script></html>"


def _chart(title: str, shares: list[tuple[str, int]]) -> Iterator[str]:
    known = [each for each in shares if each[0] != NOT_KNOWN]
    bars = [(name, number, "") for name, number in known[:_MAX_BARS]]
    if rest := known[_MAX_BARS:]:
        bars.append((counted(len(rest), "other"), sum(number for _, number in rest), "quiet"))
    bars += [(name, number, "quiet") for name, number in shares if name == NOT_KNOWN]
    most = max(number for _, number, _ in bars)
    yield f'<section class="card"><h2>{title}</h2><ul class="bars">'
    for name, number, tone in bars:
        yield (
            f"<li><span>{_text(name)}</span><span>{number:,}</span>"
            f'<svg aria-hidden="true"><rect class="{tone}" width="{number / most:.1%}" height="6" '
            'rx="3"/></svg>'
        )
    yield "</ul></section>"


def _table(sheet: Sheet) -> Iterator[str]:
    rows = list(sheet.rows)
    yield (
        f'<details id="{sheet.title}"{" open" * (len(rows) <= _MAX_OPEN_ROWS)}><summary>'
        f'<h2>{sheet.title}</h2> <span class="muted">{counted(len(rows), "row")}</span></summary>'
        f'<p class="muted">{ABOUT[sheet.title]}</p>'
    )
    if rows:
        is_filled = [any(row[n] is not None for row in rows) for n in range(len(sheet.columns))]
        columns = list(compress(sheet.columns, is_filled))
        alerts = [sheet.alerts.get(name, ()) for name in columns]
        headings = "".join(f"<th>{_text(name)}" for name in columns)
        yield (
            f'<input type="search" placeholder="Filter" aria-label="Filter {sheet.title}">'
            f'<div class="card rows" tabindex="0"><table><thead><tr>{headings}<tbody>'
        )
        for row in rows:
            yield f"<tr>{''.join(map(_cell, compress(row, is_filled), alerts))}\n"
        yield "</table></div>"
    yield "</details>"


def _cell(value: Any, alerts: Sequence[str]) -> str:
    if value is None:
        return "<td>"
    if isinstance(value, int):
        return f'<td class="number">{value}'
    if isinstance(value, datetime):
        return f"<td>{value:%Y-%m-%d %H:%M}"
    kind = "bad" if value in alerts else "long" if len(value) > _LONG_TEXT else ""
    return f'<td class="{kind}">{_text(value)}' if kind else f"<td>{_text(value)}"


def _text(value: str) -> str:
    return escape(printable(value))
