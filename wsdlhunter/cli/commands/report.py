"""`wsdlhunter report`"""

from pathlib import Path
from typing import Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import Db, Json, open_catalog
from wsdlhunter.cli.saving import Destination
from wsdlhunter.text import counted

app = typer.Typer()


@app.command()
def report(
    file: Annotated[
        Path, typer.Argument(help="The .xlsx or .html file to write.", readable=False)
    ] = Path("inventory.xlsx"),
    format_: Annotated[
        str | None, typer.Option("--format", help="xlsx or html. Default: by the file's name.")
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Write the inventory to hand over: services, operations, drift, usage and gaps.

    Example: `wsdlhunter report inventory.xlsx`, or `wsdlhunter report inventory.html`
    """
    from wsdlhunter.report.writing import FORMATS, write_report

    destination = Destination.choose(file, format_, FORMATS)
    with open_catalog(db) as catalog, destination.open(catalog.path) as target:
        made = write_report(catalog, target, destination.format)
    notes = [note for _, note in made.notes]
    if as_json and destination.path:
        figures = {name.lower().replace(" ", "_"): n for name, n in made.figures.items()}
        output.json_line({"file": str(destination.path), **figures, "notes": notes})
        return
    destination.report(f"a report of {counted(made.figures['Services'], 'service')}")
    for note in notes:
        output.note(note)
