"""`wsdlhunter sql`"""

import re
import sys
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Annotated, Any

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import Db, Format, Json, OutputFile, open_catalog
from wsdlhunter.cli.saving import Destination
from wsdlhunter.spreadsheets import as_text
from wsdlhunter.text import counted, decode

app = typer.Typer()

_TABLE_ROWS = 1000  # Long results are drawn a part at a time.


@app.command()
def sql(
    query: Annotated[
        str | None,
        typer.Argument(help="One SELECT statement, or `-` to read it. None lists the views."),
    ] = None,
    file: OutputFile = None,
    format_: Format = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Query the catalog's views. Nothing can be changed this way.

    Example: `wsdlhunter sql "SELECT country, count(*) FROM listings GROUP BY country"`
    """
    from wsdlhunter.catalog import sql as queries

    destination = Destination.if_asked(file, format_, as_json)
    with open_catalog(db) as catalog:
        if query is None:
            views = queries.views(catalog).items()
            if destination:
                destination.save(["view", "columns"], views, None, catalog.path)
            else:
                output.table(["View", "Columns"], [(name, ", ".join(c)) for name, c in views])
            return
        with queries.query(catalog, _read_query() if query == "-" else query) as result:
            if destination:
                destination.save(result.columns, result.rows, None, catalog.path)
            else:
                _show(result.columns, result.rows)


def _read_query() -> str:
    text = decode(sys.stdin.buffer.read())
    return re.sub(r"\r\n?", "\n", text)  # SQLite ends a comment only at a line feed.


def _show(columns: list[str], rows: Iterator[list[Any]]) -> None:
    total = 0
    while part := list(islice(rows, _TABLE_ROWS)):
        cells = ([v if isinstance(v, datetime) else as_text(v) for v in row] for row in part)
        output.table(columns, cells)
        total += len(part)
    output.note(f"{counted(total, 'row')}.")
