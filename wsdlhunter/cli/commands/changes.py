"""`wsdlhunter changes`"""

from dataclasses import astuple, fields
from pathlib import Path
from typing import Annotated, Any

import typer

from wsdlhunter.cli import outages, output
from wsdlhunter.cli.gate import (
    STYLES,
    Accept,
    AcceptedFile,
    FailOn,
    Gate,
    Notice,
    Operations,
    require_operations,
)
from wsdlhunter.cli.options import (
    SINCE_HELP,
    Db,
    Format,
    Json,
    OutputFile,
    open_catalog,
    parse_since,
)
from wsdlhunter.cli.saving import Destination

app = typer.Typer()


@app.command()
def changes(
    since: Annotated[str | None, typer.Option(help=SINCE_HELP)] = None,
    breaking: Annotated[bool, typer.Option("--breaking", help="Only what breaks clients.")] = False,
    service: Annotated[int | None, typer.Option(min=0, max=2**62, help="Only this id.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if any is listed.")] = False,
    operation: Operations = None,
    fail_on: FailOn = None,
    accepted: AcceptedFile = None,
    accept: Accept = False,
    only_outages: Annotated[
        bool, typer.Option("--outages", help="List outages in place of changes.")
    ] = False,
    file: OutputFile = None,
    format_: Format = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List what crawls and imports have seen change, the newest first, and then outages.

    Example: `wsdlhunter changes --since 1d --breaking --check`
    """
    from wsdlhunter.catalog.recording.changes import ChangeRow, list_changes
    from wsdlhunter.catalog.recording.outages import Outage, list_outages

    moment = parse_since(since)
    destination = Destination.if_asked(file, format_, as_json)
    gate = Gate(fail_on or ("breaking" if breaking else "compatible"), accepted, accept)
    with open_catalog(db) as catalog, catalog.reading() as connection:
        news = list_outages(connection, moment, service)
        if only_outages:
            if destination:
                _save(destination, Outage, news, catalog.path)
            elif news:
                outages.show(news, whole=True)
            else:
                output.say("No outages.")
            raise typer.Exit(int(check and any(each.back_at is None for each in news)))
        only_breaking = breaking and not (operation or fail_on or accepted)
        rows = list_changes(connection, moment, only_breaking, service)
        if operation:
            from wsdlhunter.catalog.browse.operation_changes import concerning, services_offering

            offering = services_offering(connection, operation, service)
            where = "No service" if service is None else f"No version of service {service}"
            require_operations(operation, offering, where)
            rows = concerning(connection, rows, operation, set[int]().union(*offering.values()))
    passed = gate.passed_over(
        [
            Notice(r.severity, r.path, r.description.removeprefix(f"{r.path}: "), r.service)
            for r in rows
        ]
    )
    rows = [
        row
        for row, is_accepted in zip(rows, passed, strict=True)
        if not is_accepted and (row.severity in gate.failing or not breaking)
    ]
    if destination:
        _save(destination, ChangeRow, rows, catalog.path)
    elif rows:
        output.table(
            ("Detected (UTC)", "Id", "Service", "Severity", "Change"),
            (
                (
                    *(row.detected_at, row.service_id, row.service),
                    *(output.plain(row.severity, STYLES[row.severity]), row.description),
                )
                for row in rows
            ),
        )
    else:
        when = f" since {moment:%Y-%m-%d %H:%M} UTC" if moment else ""
        output.say(f"No {'other ' * any(passed)}{'breaking ' * breaking}changes{when}.")
    if not (destination or breaking or operation):
        outages.show(news)
    if (check or fail_on) and any(row.severity in gate.failing for row in rows):
        raise typer.Exit(1)


def _save(destination: Destination, kind: Any, rows: list[Any], catalog: Path | None) -> None:
    destination.save([each.name for each in fields(kind)], map(astuple, rows), len(rows), catalog)
