"""`wsdlhunter inspect`"""

from dataclasses import asdict
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import SOURCE_HELP, Db, Json, Online
from wsdlhunter.errors import UserError

if TYPE_CHECKING:
    from wsdlhunter.cli.sources import Source

app = typer.Typer()


@app.command()
def inspect(
    given: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=SOURCE_HELP)],
    request: Annotated[
        str | None,
        typer.Option(metavar="OPERATION", help="Print a sample envelope and its curl command."),
    ] = None,
    fields: Annotated[
        bool, typer.Option("--fields", help="Show each message as a tree of fields.")
    ] = False,
    online: Online = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Describe a WSDL: its services, endpoints and operations, and what is wrong with it.

    Example: `wsdlhunter inspect quotes.wsdl --request GetQuote`
    """
    from wsdlhunter.cli import describing
    from wsdlhunter.cli.sources import Sources, label

    failed = False
    with Sources(db, online) as sources:
        for number, text in enumerate(given):
            name = label(text)
            if number and not as_json:
                output.say()
            try:
                source = sources.read(text)
                if request is not None:
                    _show_requests(name, source, request, as_json)
                elif as_json:
                    output.json_line({"source": name, **describing.record(source, fields)})
                else:
                    describing.show(name, source, fields)
            except UserError as error:
                failed = True
                if as_json:
                    output.json_line({"source": name, "error": str(error)})
                else:
                    output.complain(f"{name}: {error}")
    if failed:
        raise typer.Exit(2)


def _show_requests(name: str, source: "Source", wanted: str, as_json: bool) -> None:
    """Overloads each get a sample, and so does each service that has the operation."""
    from wsdlhunter.cli.sources import describe_missing
    from wsdlhunter.wsdl.samples.request import sample_request

    offered = [(service, op) for service in source.description.offers for op in service.operations]
    found = [pair for pair in offered if pair[1].name == wanted]
    found = found or [pair for pair in offered if pair[1].name.lower() == wanted.lower()]
    if not found:
        names = list(dict.fromkeys(operation.name for _, operation in offered))
        likely = ", ".join(get_close_matches(wanted, names) or names[:10]) or "none"
        raise UserError(f"no service has an operation {wanted}; the nearest are: {likely}")
    samples = [(s, op, sample) for s, op in found if (sample := sample_request(s, op))]
    lack = f"it lacks {describe_missing(source.closure)}" if source.closure.missing else ""
    if not samples:
        raise UserError(lack or f"{wanted} takes no request over a SOAP binding")
    if gap := lack or "; ".join(source.description.cuts):
        output.note(f"Warning: the sample may be incomplete, since {gap}")
    for number, (service, operation, sample) in enumerate(samples):
        if as_json:
            names_ = {"source": name, "service": service.name, "operation": operation.name}
            output.json_line(names_ | asdict(sample))
        else:
            # Not through rich, which would wrap and pad what is meant to be pasted.
            print("\n" * bool(number) + f"{sample.envelope}\n\n{sample.curl}")
            for note in sample.notes:
                output.note(f"Warning: the sample is not valid at {note}.")
