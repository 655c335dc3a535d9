"""`wsdlhunter show`"""

from dataclasses import asdict
from typing import Annotated, Any

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import Db, Json, open_catalog
from wsdlhunter.errors import UserError
from wsdlhunter.text import printable

app = typer.Typer()

_ALL = 10**9
_MOST_NAMED = 10


@app.command()
def show(
    service: Annotated[str, typer.Argument(help="Its id or its name, as `search` prints them.")],
    operation: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Show one operation's fields and a sample request."),
    ] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Show all that the catalog knows of a service.

    Example: `wsdlhunter show 12`, or `wsdlhunter show Quotes --operation GetQuote`
    """
    from wsdlhunter.catalog.browse.contracts import contract_of
    from wsdlhunter.catalog.browse.detail import service_detail
    from wsdlhunter.catalog.browse.history import list_versions
    from wsdlhunter.cli import showing

    with open_catalog(db) as catalog, catalog.reading() as connection:
        service_id = _id_of(connection, service)
        if not (detail := service_detail(connection, service_id)):
            raise UserError(
                f"There is no service {service} in {catalog.name}. "
                "`wsdlhunter search WORDS` lists services with their ids."
            )
        contract = contract_of(connection, service_id)
        versions = list_versions(connection, service_id, _ALL, 0).items
    if operation is not None:
        for each in map(contract.describe, showing.operations_named(contract, operation)):
            output.json_line(asdict(each)) if as_json else showing.print_operation(each)
    elif as_json:
        parts = {"operations": showing.operation_rows(contract)}
        parts["versions"] = [asdict(each) for each in versions]
        output.json_line({**asdict(detail), **parts, "documents": asdict(contract.documents)})
    else:
        showing.print_service(detail, contract, versions)


def _id_of(connection: Any, service: str) -> int:
    """0, which is no service's id, for an unknown name."""
    from wsdlhunter.catalog.browse.detail import services_named

    if service.isdecimal():
        return int(service)
    found = services_named(connection, printable(service))
    if len(found) > 1:
        some = "".join(f"\n  {id_}  {url or ''}" for id_, url in [*found.items()][:_MOST_NAMED])
        raise UserError(f"{len(found):,} services are named {service}. Give an id, such as:{some}")
    return next(iter(found), 0)
