"""`wsdlhunter export`"""

from pathlib import Path
from typing import Annotated

import typer

from wsdlhunter.cli.options import Db, Json, open_catalog
from wsdlhunter.cli.saving import Destination
from wsdlhunter.text import counted

app = typer.Typer()


@app.command()
def export(
    view: Annotated[
        str, typer.Argument(help="A view, such as services or operations; or `bundles`.")
    ],
    file: Annotated[
        Path | None,
        typer.Argument(help="The file to write. Default: standard output.", readable=False),
    ] = None,
    format_: Annotated[
        str | None,
        typer.Option("--format", help="csv, jsonl or xlsx. Default: by the file's name, or csv."),
    ] = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Write a view as CSV, JSON Lines or xlsx, or all bundles as a zip file with a manifest.

    Example: `wsdlhunter export services services.xlsx`, or `wsdlhunter export bundles all.zip`
    """
    from wsdlhunter.catalog import export as exports

    wanted = "jsonl" if as_json else format_
    with open_catalog(db) as catalog:
        total = exports.size(catalog, view)
        if view != exports.BUNDLES:
            destination = Destination.choose(file, wanted)
            with exports.view(catalog, view) as result:
                destination.save(result.columns, result.rows, total, catalog.path)
            return
        destination = Destination.choose(file, wanted, ["zip"])
        with destination.open(catalog.path) as target, destination.progress() as bar:
            task = bar.add_task("Bundles", total=total)
            services = exports.write_bundles(catalog, target, lambda: bar.advance(task))
        destination.report(f"the bundles of {counted(services, 'service')}")
