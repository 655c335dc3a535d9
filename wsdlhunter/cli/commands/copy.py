"""`wsdlhunter copy`"""

from typing import Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import open_catalog
from wsdlhunter.text import counted

app = typer.Typer()


@app.command()
def copy(
    source: Annotated[str, typer.Argument(metavar="FROM", help="The catalog. It is only read.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="An empty database or a new file.")],
) -> None:
    """Copy a whole catalog, such as from SQLite to PostgreSQL.

    Example: `wsdlhunter copy catalog.db postgresql+psycopg://hunter@db.example/catalog`
    """
    from wsdlhunter.catalog import copying

    with (
        open_catalog(source) as old,
        open_catalog(target, create=True) as new,
        output.progress() as bar,
    ):
        task = bar.add_task("Copying", total=None)
        counts = copying.copy(old, new, lambda done, n: bar.update(task, completed=done, total=n))
    amounts = ", ".join(counted(count, noun.rstrip("s")) for noun, count in counts.items())
    output.say(f"Copied {amounts} in all to {new.name}. Set WSDLHUNTER_DB to use it.")
