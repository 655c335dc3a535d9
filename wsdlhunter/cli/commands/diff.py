"""`wsdlhunter diff`"""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import SOURCE_HELP, Db, Json, Online
from wsdlhunter.errors import UserError

if TYPE_CHECKING:
    from wsdlhunter.cli.sources import Source
    from wsdlhunter.wsdl.diff.services import Change

app = typer.Typer()

_STYLES = {"breaking": "bold red", "warning": "yellow", "compatible": "green"}
_MAX_PADDING = 60


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help=SOURCE_HELP)],
    new: Annotated[
        str | None,
        typer.Argument(help="The same. Without it, the last two versions of the catalog id OLD."),
    ] = None,
    breaking: Annotated[
        bool, typer.Option("--breaking", help="List only the changes that break a client.")
    ] = False,
    online: Online = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List interface changes. Exits 1 if one breaks an existing client, and 0 if none does.

    Example: `wsdlhunter diff contracts/quotes/service.wsdl 'https://partner.example/Quotes?wsdl'`
    """
    from wsdlhunter.cli.sources import Sources, is_id, label, read_or_stop
    from wsdlhunter.wsdl.diff.services import compare_descriptions

    if new is None and not is_id(old):
        raise UserError("Give two sources, OLD and NEW, or the catalog id of one service.")
    with Sources(db, online) as sources:
        if new is None:
            versions = sources.last_versions(old)
        else:
            versions = [read_or_stop(sources, each) for each in (old, new)]
    if len(versions) == 1:
        output.note(f"Service {old} has only one version so far.")
    before, after = _narrowed(versions[0], versions[-1]), _narrowed(versions[-1], versions[0])
    sides = {f"OLD ({label(old)})": before, f"NEW ({label(new or old)})": after}
    _check_imports(sides)
    _check_cuts(sides)
    changes = compare_descriptions(before.description, after.description)
    listed = [change for change in changes if change.severity == "breaking" or not breaking]
    if as_json:
        for change in listed:
            output.json_line(asdict(change))
    else:
        _show(listed, breaking)
    if any(change.severity == "breaking" for change in changes):
        raise typer.Exit(1)


def _narrowed(source: "Source", other: "Source") -> "Source":
    """A catalog id stands for one service, so the rest of the other WSDL is beside the point."""
    alike = (service for service in source.description.offers if service.name == other.service)
    return source.only(service) if (service := next(alike, None)) else source


def _check_imports(sides: dict[str, "Source"]) -> None:
    """What a missing import declares would look removed, or hide a change."""
    from wsdlhunter.cli.sources import describe_missing

    before, after = (
        Counter(each.location.rpartition("/")[2] for each in source.closure.missing)
        for source in sides.values()
    )
    for (name, source), own in zip(sides.items(), (before - after, after - before), strict=True):
        if own:
            raise UserError(f"Cannot compare: {name} lacks {describe_missing(source.closure)}")
    if before:
        lack = describe_missing(source.closure)
        output.note(f"Warning: changes may go unseen, since both sides lack {lack}")


def _check_cuts(sides: dict[str, "Source"]) -> None:
    """So would what a limit kept from being read."""
    cut = {name: each.description.cuts[0] for name, each in sides.items() if each.description.cuts}
    if len(cut) == 1:
        name, cause = cut.popitem()
        raise UserError(f"Cannot compare: in {name}, {cause}.")
    if cut:
        output.note(f"Warning: changes may go unseen, since on both sides {cut.popitem()[1]}.")


def _show(changes: list["Change"], breaking: bool) -> None:
    if not changes:
        output.say("No change breaks a client." if breaking else "No changes.")
        return
    width = min(max(len(change.path) for change in changes), _MAX_PADDING)
    console = output.console()
    for change in changes:
        severity = output.plain(f"{change.severity:<12}", _STYLES[change.severity])
        text = " ".join(f"{change.path:<{width}}  {change.description}".splitlines())
        console.print(severity + output.plain(text), soft_wrap=True)
