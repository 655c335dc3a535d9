"""`wsdlhunter inventory`"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import Db, Format, Json, OutputFile, filter_option, open_catalog
from wsdlhunter.cli.saving import Destination
from wsdlhunter.text import counted

if TYPE_CHECKING:
    from wsdlhunter.catalog.browse.inventory import InventoryFilters

app = typer.Typer()

_SHOWN = ("service_id", "name", "address", "owner", "environment", "state", "reason", "requests")
_SHOWN_DRIFT = ("service", "environment", "address", "severity", "path", "difference")
_MAX_SHOWN = 1000
_SUGGESTED = 8


@app.command()
def inventory(
    words: Annotated[
        list[str] | None, typer.Argument(help="Parts of a name or address. None lists all.")
    ] = None,
    state: Annotated[str | None, filter_option("Such as complete, login or unreachable.")] = None,
    owner: Annotated[str | None, filter_option("As it was written; `-` for none.")] = None,
    environment: Annotated[str | None, filter_option("As it was written; `-` for none.")] = None,
    host: Annotated[str | None, filter_option("The host of its address.")] = None,
    up: Annotated[
        bool | None, filter_option("Whether it answered when last asked.", "--up/--down")
    ] = None,
    drift: Annotated[
        bool, typer.Option("--drift", help="List the differences within their families instead.")
    ] = False,
    file: OutputFile = None,
    format_: Format = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """List every service once, with its address, owner, environment and state.

    Example: `wsdlhunter inventory --environment prod --state unreachable -o dead.xlsx`
    """
    from wsdlhunter.catalog.browse import inventory as listing
    from wsdlhunter.catalog.browse.families import list_families
    from wsdlhunter.catalog.browse.paging import MAX_ID
    from wsdlhunter.report import drift as drifts

    destination = Destination.if_asked(file, format_, as_json)
    filters = listing.InventoryFilters(
        " ".join(words or ()) or None, state, owner, environment, host, up=up
    )
    with open_catalog(db) as catalog, catalog.snapshot() as connection:
        columns, rows = listing.COLUMNS, list(listing.inventory_rows(connection, filters))
        if not rows and not as_json:
            output.note(f"No service matches. {_advice(connection, filters)}")
        if drift:
            wanted = {row[columns.index("family")] for row in rows}
            families = list_families(connection, MAX_ID, 0, drifted=True).items
            found = drifts.drift_rows(connection, (f for f in families if f.family in wanted))
            if rows and not (rows := list(found)) and not as_json:
                output.note("No family has drifted.")
            columns = drifts.COLUMNS
    if destination:
        destination.save(columns, rows, len(rows), catalog.path)
    elif rows:
        shown = _SHOWN_DRIFT if drift else _SHOWN
        places = [columns.index(name) for name in shown]
        headings = [name.removeprefix("service_").capitalize() for name in shown]
        output.table(headings, ([row[place] for place in places] for row in rows[:_MAX_SHOWN]))
        more = f" The first {_MAX_SHOWN:,} are shown; --output writes all."
        total = counted(len(rows), "difference" if drift else "service")
        output.note(f"{total}.{more * (len(rows) > _MAX_SHOWN)}")


def _advice(connection: Any, filters: "InventoryFilters") -> str:
    """Point out a filter that nothing would pass."""
    from wsdlhunter.catalog.browse import inventory as listing

    for name, counts in listing.inventory_counts(connection).items():
        alone = listing.InventoryFilters(**{name: (value := asdict(filters)[name])})
        if value and not listing.inventory_page(connection, alone, 0, 0).total:
            known = ", ".join([each for each, _ in counts if each][:_SUGGESTED])
            return f"None has the {name} “{value}”.{f' The commonest: {known}.' * bool(known)}"
    if filters.up is not None and filters == listing.InventoryFilters(up=filters.up):
        return "`wsdlhunter crawl --spider monitor` checks every endpoint."
    is_narrowed = filters != listing.InventoryFilters()
    return "Try fewer words or filters." if is_narrowed else "There are none yet."
