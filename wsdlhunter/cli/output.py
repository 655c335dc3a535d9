"""Print for people and for pipes. Crawled text is never read as markup or as terminal escapes."""

import io
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)
from rich.table import Table
from rich.text import Text

from wsdlhunter.text import printable

_PIPE_WIDTH = 1000  # Into a pipe, a row stays on one line.
_JSON_CONTROLS = {
    code: f"\\u{code:04x}"
    for code in (
        *range(0x7F, 0xA0),
        *range(0x2028, 0x202F),
        *range(0x2066, 0x206A),
        *range(0xD800, 0xE000),
    )
}


def prepare_streams() -> None:
    """Pipes get UTF-8 whatever the locale; a terminal shows what it can."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def console(errors: bool = False) -> Console:
    width = None if (sys.stderr if errors else sys.stdout).isatty() else _PIPE_WIDTH
    return Console(stderr=errors, width=width, markup=False, emoji=False, highlight=False)


def plain(value: object, style: str = "") -> Text:
    if isinstance(value, datetime):
        value = f"{value:%Y-%m-%d %H:%M:%S}"
    return Text("" if value is None else printable(str(value)), style)


def say(message: object = "", style: str = "") -> None:
    console().print(plain(message, style), soft_wrap=True)


def note(message: str) -> None:
    """For people, on standard error, so that it never mixes with a result."""
    console(errors=True).print(plain(message), soft_wrap=True)


def complain(message: str) -> None:
    console(errors=True).print(Text("Error: ", "bold red") + plain(message), soft_wrap=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in columns:
        grid.add_column(plain(name), overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    if title:
        say(title, "bold")
    console().print(grid)


def as_json(record: Mapping[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False, default=_json_value).translate(_JSON_CONTROLS)


def json_line(record: Mapping[str, Any]) -> None:
    print(as_json(record))


def progress() -> Progress:
    """A bar on standard error, shown only on a terminal."""
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=console(errors=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


def _json_value(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)
