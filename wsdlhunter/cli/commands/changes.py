"""`wsdlhunter changes`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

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
from wsdlhunter.cli.options import SINCE_HELP, Db, Json, open_catalog, parse_since

if TYPE_CHECKING:
    from wsdlhunter.catalog.recording.outages import Outage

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
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List what crawls and imports have seen change, the newest first, and then outages.

    Example: `wsdlhunter changes --since 1d --breaking --check`
    """
    from wsdlhunter.catalog.recording.changes import list_changes
    from wsdlhunter.catalog.recording.outages import list_outages

    moment = parse_since(since)
    gate = Gate(fail_on or ("breaking" if breaking else "compatible"), accepted, accept)
    with open_catalog(db) as catalog, catalog.reading() as connection:
        news = list_outages(connection, moment, service)
        if only_outages:
            _show_outages(news, as_json, check)
            return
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
    if as_json:
        for row in rows:
            output.json_line(asdict(row))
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
    if not (as_json or breaking or operation):
        outages.show(news)
    if (check or fail_on) and any(row.severity in gate.failing for row in rows):
        raise typer.Exit(1)


def _show_outages(news: list["Outage"], as_json: bool, check: bool) -> None:
    if as_json:
        for each in news:
            output.json_line(asdict(each))
    elif news:
        outages.show(news, whole=True)
    else:
        output.say("No outages.")
    if check and any(each.back_at is None for each in news):
        raise typer.Exit(1)
