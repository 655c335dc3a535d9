"""`wsdlhunter import`"""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import Db, Json, open_catalog
from wsdlhunter.errors import UserError
from wsdlhunter.text import counted
from wsdlhunter.urls import without_password

if TYPE_CHECKING:
    from wsdlhunter.ingest.events import Event

app = typer.Typer()

_STATUSES = ("new", "changed", "unchanged")
_READ = {
    "wsdls": "WSDL",
    "schemas": "schema",
    "zips": "zip file",
    "warcs": "WARC file",
    "records": "WARC record",
    "other_files": "other file",
}
_TOTALS = ("services", *_STATUSES, "incomplete", *_READ, "warcs_skipped", "warnings", "errors")


@app.command("import")
def import_(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="WSDL, zip or WARC files, or folders.")
    ],
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Also read WARC files that were imported before.")
    ] = False,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Add WSDL files, folders, zip files and WARC files to the catalog, offline.

    A file that cannot be read is reported, the rest go on, and the exit status is 2.

    Example: `wsdlhunter import contracts/ partner.zip crawl.warc.gz`
    """
    from wsdlhunter.ingest.paths import import_paths

    places = [Path(os.path.expanduser(each)) for each in paths]  # noqa: PTH111
    if absent := [text for text, path in zip(paths, places, strict=True) if _is_absent(text, path)]:
        for text in absent:
            _problem("error", without_password(text), _why_absent(text), as_json)
        if len(absent) == len(paths):
            raise typer.Exit(2)
    present = [path for text, path in zip(paths, places, strict=True) if text not in absent]
    with open_catalog(db, create=True) as catalog:
        totals = _follow(import_paths(catalog, present, fresh), as_json)
    totals["errors"] += len(absent)
    if as_json:
        output.json_line({"type": "summary", **{name: totals[name] for name in _TOTALS}})
    else:
        _summarise(totals, catalog.name)
    if totals["errors"]:
        raise typer.Exit(2)
    if not (totals["wsdls"] or totals["warcs"] or totals["warcs_skipped"]):
        raise UserError("No WSDL was found. Give WSDL, zip or WARC files, or folders of them.")


def _is_absent(text: str, path: Path) -> bool:
    return not text or not os.path.lexists(path)


def _why_absent(text: str) -> str:
    if text.lower().startswith(("http://", "https://")):
        return "import works offline; use `wsdlhunter crawl` for a URL"
    return "no such file or folder"


def _follow(events: "Iterable[Event]", as_json: bool) -> Counter[str]:
    from wsdlhunter.ingest.events import Advance, Problem, Stage, Tally

    totals: Counter[str] = Counter()
    with output.progress() as bar:
        task = bar.add_task("Listing files", total=None)
        for event in events:
            if isinstance(event, Stage):
                bar.reset(task, description=event.name, total=event.total)
            elif isinstance(event, Advance):
                bar.advance(task, event.steps)
            elif isinstance(event, Tally):
                totals[event.what] += event.number
            elif isinstance(event, Problem):
                totals[event.severity + "s"] += 1
                _problem(event.severity, event.source, event.message, as_json)
            else:
                totals.update(("services", event.status))
                totals["incomplete"] += not event.complete
                if as_json:
                    output.json_line({"type": "service", **asdict(event)})
    return totals


def _problem(severity: str, source: str, message: str, as_json: bool) -> None:
    if as_json:
        output.json_line({"type": severity, "source": source, severity: message})
    elif severity == "error":
        output.complain(f"{source}: {message}")
    else:
        output.note(f"Warning: {source}: {message}")


def _summarise(totals: Counter[str], catalog: str) -> None:
    if read := [counted(totals[name], noun) for name, noun in _READ.items() if totals[name]]:
        output.say(f"Read {', '.join(read)}.")
    if skipped := totals["warcs_skipped"]:
        output.say(f"Skipped {counted(skipped, 'WARC file')} imported before; --fresh reads all.")
    states = ", ".join(f"{totals[name]:,} {name}" for name in _STATUSES if totals[name])
    services = counted(totals["services"], "service")
    output.say(f"Imported {services} into {catalog}{f': {states}' if states else ''}.", "bold")
    if totals["incomplete"]:
        output.say(f"Incomplete for want of an import: {counted(totals['incomplete'], 'service')}.")
    if totals["errors"]:
        output.say(f"Could not read {counted(totals['errors'], 'file')}.", "red")
