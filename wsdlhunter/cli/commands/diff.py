"""`wsdlhunter diff`"""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from wsdlhunter.cli import output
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
from wsdlhunter.cli.options import SOURCE_HELP, Db, Json, Online
from wsdlhunter.errors import UserError

if TYPE_CHECKING:
    from wsdlhunter.cli.sources import Source
    from wsdlhunter.wsdl.diff.services import Change

app = typer.Typer()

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
    operation: Operations = None,
    fail_on: FailOn = None,
    accepted: AcceptedFile = None,
    accept: Accept = False,
    online: Online = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """List interface changes. Exits 1 if one breaks an existing client, and 0 if none does.

    Example: `wsdlhunter diff contracts/quotes/service.wsdl 'https://partner.example/Quotes?wsdl'`
    """
    from wsdlhunter.cli.sources import Sources, is_id, label, read_or_stop
    from wsdlhunter.wsdl.diff.narrowing import narrow_descriptions
    from wsdlhunter.wsdl.diff.services import Change, compare_descriptions

    if new is None and not is_id(old):
        raise UserError("Give two sources, OLD and NEW, or the catalog id of one service.")
    gate = Gate(fail_on or "breaking", accepted, accept)
    with Sources(db, online) as sources:
        if new is None:
            versions = sources.last_versions(old)
        else:
            versions = [read_or_stop(sources, each) for each in (old, new)]
    if len(versions) == 1:
        output.note(f"Service {old} has only one version so far.")
    before, after = _narrowed(versions[0], versions[-1]), _narrowed(versions[-1], versions[0])
    sides = {f"OLD ({label(old)})": before, f"NEW ({label(new or old)})": after}
    unseen = [*_check_imports(sides), *_check_cuts(sides)]
    pair = before.description, after.description
    if operation:
        holders = (
            each
            for side in pair
            for each in (side.operations, *(s.operations for s in side.offers))
        )
        require_operations(operation, {op.name for each in holders for op in each}, "Neither side")
        pair = narrow_descriptions(*pair, operation)
    changes = compare_descriptions(*pair)
    if fail_on == "warning":
        changes += [Change("warning", "*", f"changes may go unseen: {each}") for each in unseen]
    passed = gate.passed_over([Notice(**asdict(change)) for change in changes])
    changes = [
        change for change, is_accepted in zip(changes, passed, strict=True) if not is_accepted
    ]
    listed = [change for change in changes if change.severity in gate.failing or not breaking]
    if as_json:
        for change in listed:
            output.json_line(asdict(change))
    else:
        _show(listed, breaking, any(passed))
    if any(change.severity in gate.failing for change in changes):
        raise typer.Exit(1)


def _narrowed(source: "Source", other: "Source") -> "Source":
    """A catalog id stands for one service, so the rest of the other WSDL is beside the point."""
    alike = (service for service in source.description.offers if service.name == other.service)
    return source.only(service) if (service := next(alike, None)) else source


def _check_imports(sides: dict[str, "Source"]) -> list[str]:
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
    return [f"both sides lack {name}" for name in before]


def _check_cuts(sides: dict[str, "Source"]) -> list[str]:
    """So would what a limit kept from being read."""
    cut = {name: each.description.cuts[0] for name, each in sides.items() if each.description.cuts}
    if len(cut) == 1:
        name, cause = cut.popitem()
        raise UserError(f"Cannot compare: in {name}, {cause}.")
    causes = list(cut.values())[-1:]
    for cause in causes:
        output.note(f"Warning: changes may go unseen, since on both sides {cause}.")
    return causes


def _show(changes: list["Change"], breaking: bool, some_accepted: bool) -> None:
    if not changes:
        other = "other " if some_accepted else ""
        output.say(f"No {other}change breaks a client." if breaking else f"No {other}changes.")
        return
    width = min(max(len(change.path) for change in changes), _MAX_PADDING)
    console = output.console()
    for change in changes:
        severity = output.plain(f"{change.severity:<12}", STYLES[change.severity])
        text = " ".join(f"{change.path:<{width}}  {change.description}".splitlines())
        console.print(severity + output.plain(text), soft_wrap=True)
