"""Options that several commands share."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wsdlhunter.config import Config
from wsdlhunter.errors import UserError

if TYPE_CHECKING:
    from wsdlhunter.catalog.database import Catalog

Db = Annotated[
    str | None,
    typer.Option(
        "--db", help="A SQLite path or PostgreSQL URL. Default: WSDLHUNTER_DB, catalog.db."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]

OUTPUT_HELP = "Write the rows to a .csv, .jsonl or .xlsx file."
OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", help=OUTPUT_HELP, readable=False)
]
Format = Annotated[
    str | None, typer.Option("--format", help="csv, jsonl or xlsx, in place of a table.")
]


def filter_option(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Filters", show_default=False)


def config_for(db: str | None) -> Config:
    config = Config.load()
    return replace(config, db=db) if db else config


def open_catalog(db: str | None, create: bool = False) -> "Catalog":
    from wsdlhunter.catalog.database import Catalog

    return Catalog.open(config_for(db), create)


SOURCE_HELP = "A WSDL file, a URL or a catalog id."

Online = Annotated[
    bool, typer.Option("--online", help="Download what a local file imports from the network.")
]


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
