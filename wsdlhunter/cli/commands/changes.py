"""`wsdlhunter changes`"""

from dataclasses import asdict
from typing import Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import SINCE_HELP, Db, Json, open_catalog, parse_since

app = typer.Typer()

_STYLES = {"breaking": "bold red", "warning": "yellow", "compatible": "green"}


@app.command()
def changes(
    since: Annotated[str | None, typer.Option(help=SINCE_HELP)] = None,
    breaking: Annotated[bool, typer.Option("--breaking", help="Only what breaks clients.")] = False,
    service: Annotated[int | None, typer.Option(min=0, max=2**62, help="Only this id.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if any is listed.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List what crawls and imports have seen change, the newest first.

    Example: `wsdlhunter changes --since 1d --breaking --check`
    """
    from wsdlhunter.catalog.recording.changes import list_changes

    moment = parse_since(since)
    with open_catalog(db) as catalog, catalog.reading() as connection:
        rows = list_changes(connection, moment, breaking, service)
    if as_json:
        for row in rows:
            output.json_line(asdict(row))
    elif rows:
        output.table(
            ("Detected (UTC)", "Id", "Service", "Severity", "Change"),
            (
                (
                    *(row.detected_at, row.service_id, row.service),
                    *(output.plain(row.severity, _STYLES[row.severity]), row.description),
                )
                for row in rows
            ),
        )
    else:
        when = f" since {moment:%Y-%m-%d %H:%M} UTC" if moment else ""
        output.say(f"No {'breaking ' if breaking else ''}changes{when}.")
    if check and rows:
        raise typer.Exit(1)
