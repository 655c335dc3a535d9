"""`wsdlhunter status`"""

from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from wsdlhunter.cli import outages, output
from wsdlhunter.cli.options import SINCE_HELP, Db, Json, open_catalog, parse_since
from wsdlhunter.errors import UserError
from wsdlhunter.urls import resolve, without_password

if TYPE_CHECKING:
    from wsdlhunter.catalog.status import RunStatus, Step
    from wsdlhunter.scope.remedies import Advice

app = typer.Typer()

_QUEUES = ("waiting", "processing", "done", "error")
_STYLES = {"failed": "bold red", "stalled": "bold red", "running": "cyan", "finished": "green"}


@app.command()
def status(
    url: Annotated[
        str | None, typer.Argument(help="Tell how this URL was reached, and what became of it.")
    ] = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check",
            help="Exit 1 if a job has failed, stalled, or can no longer read what it used to.",
        ),
    ] = False,
    since: Annotated[str | None, typer.Option(help=f"Only runs active since. {SINCE_HELP}")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10**6, help="How many runs to show.")] = 10,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show how far each run has got, what failed, and what it left unread.

    Example: `wsdlhunter status`, or `wsdlhunter status 'https://example.org/Quotes.asmx?wsdl'`
    """
    from wsdlhunter.catalog.browse.gaps import superseded_runs
    from wsdlhunter.catalog.recording.outages import list_outages
    from wsdlhunter.catalog.status import advice_for, recent_runs, trace, troubled_runs

    moment = parse_since(since)
    with open_catalog(db) as catalog, catalog.reading() as connection:
        if url is not None:
            spellings = [url] if "://" in url else [f"https://{url}", f"http://{url}"]
            traces = (trace(connection, resolve("", each) or each) for each in spellings)
            _show_trace(url, next(filter(None, traces), []), as_json)
            return
        runs = recent_runs(connection, catalog.clock(), limit)
        runs = [run for run in runs if moment is None or run.active_at >= moment]
        advice = {run.id: advice_for(connection, run, db) for run in runs}
        superseded = superseded_runs(connection)
        news = list_outages(connection, moment or (runs[-1].started_at if runs else None))
        troubled = troubled_runs(connection, catalog.clock(), moment) if check else []
    if as_json:
        for run in runs:
            output.json_line(asdict(run) | {"gaps": [*map(asdict, advice[run.id])]})
    else:
        _show_runs(runs, advice, superseded, moment)
        outages.show(news)
    for run in troubled:
        why = run.message or "its workers died; the same command resumes it."
        what = "needs attention" if run.state == "finished" else f"has {run.state}"
        output.note(f"Run {run.id} ({_job(run)}) {what}: {why}")
    if troubled:
        raise typer.Exit(1)


def _job(run: "RunStatus") -> str:
    return " ".join([run.spider, *(f"{name}={value}" for name, value in run.arguments.items())])


def _show_runs(
    runs: list["RunStatus"],
    advice: dict[int, list["Advice"]],
    superseded: list[int],
    since: datetime | None,
) -> None:
    from wsdlhunter.scope.remedies import advice_lines

    if not runs:
        when = f" since {since:%Y-%m-%d %H:%M} UTC" if since else ""
        output.say(f"No runs{when}. Start one with `wsdlhunter crawl URL`.")
        return
    output.table(
        ("Run", "Started (UTC)", "State", *map(str.capitalize, _QUEUES), "Services"),
        (
            (
                *(run.id, f"{run.started_at:%Y-%m-%d %H:%M}"),
                output.plain(run.state, _STYLES.get(run.state, "")),
                *(f"{count:,}" for count in (*map(run.queues.get, _QUEUES), run.services)),
            )
            for run in runs
        ),
    )
    output.say()
    advised = set()  # Of a nightly job, only the latest run's gaps are worth acting on.
    for run in runs:
        output.say(f"{run.id}: {_job(run)}", "bold")
        if run.failures:
            causes = ", ".join(f"{reason} {count:,}" for reason, count in run.failures.items())
            output.say(f"   Failures: {causes}")
        if run.message:
            output.say(f"   {run.message}")
        if _job(run) not in advised and run.id not in superseded:
            for line in advice_lines(advice[run.id]):
                output.say(f"   {line}")
        elif gaps := advice[run.id]:
            output.say(f"   Not read: {', '.join(f'{each.kind} {each.urls:,}' for each in gaps)}")
        advised.add(_job(run))


def _show_trace(url: str, steps: list["Step"], as_json: bool) -> None:
    if not steps:
        raise UserError(
            f"No run has {without_password(url)}. Nothing linked to it, a rule kept it out, or "
            "its run has been pruned; `wsdlhunter status` lists the runs."
        )
    if as_json:
        for step in steps:
            output.json_line(asdict(step))
        return
    rows = []
    for step in steps:
        result = ": ".join(filter(None, (step.reason, step.detail)))
        if step.services:
            result += f" (service {', '.join(map(str, step.services))})"
        rows.append((step.depth, step.url, step.state, result))
    output.table(("Depth", "URL", "State", "Result"), rows, f"Run {steps[0].run_id}")
