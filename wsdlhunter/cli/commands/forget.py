"""`wsdlhunter forget`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import Db, open_catalog
from wsdlhunter.errors import UserError
from wsdlhunter.text import counted

if TYPE_CHECKING:
    from wsdlhunter.catalog.forgetting import Plan

app = typer.Typer()

_MOST_NAMES = 20


@app.command()
def forget(
    name: Annotated[
        str, typer.Argument(help="`sample`, a registry, a host, or a path that was read.")
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    db: Db = None,
) -> None:
    """Remove a source's rows and bundles. What another source has too is kept.

    Example: `wsdlhunter forget sample`
    """
    from wsdlhunter.catalog import forgetting
    from wsdlhunter.catalog.recording import usages
    from wsdlhunter.catalog.recording.bundles import Bundles

    with open_catalog(db) as catalog:
        with catalog.reading() as connection:
            sources = forgetting.known_sources(connection)
            path = str(Path(name).resolve())
            name = path if path in sources or usages.files_under(connection, path) else name
            plan = forgetting.plan(connection, name)
        if not plan:
            raise UserError(_nothing_to_forget(name, plan, sources))
        output.say(f"This removes {_inventory(name, plan)}.")
        if plan.kept:
            output.say(f"Kept, because another source has them too: {counted(plan.kept, 'WSDL')}.")
        if not (yes or _confirmed()):
            output.say("Nothing was removed.")
            return
        plan = catalog.write(lambda c: forgetting.forget(c, name, catalog.clock()))
        bundles, stuck = Bundles(catalog.config.files_folder), []
        for folder, files in plan.bundles.items():
            try:
                bundles.remove(folder, files)
            except OSError as error:
                stuck.append(error)
    if stuck:
        raise UserError(
            f"The rows are removed, but {counted(len(stuck), 'bundle')} could not be, such as "
            f"{stuck[0].filename}: {stuck[0].strerror}. Delete what is left by hand."
        )
    output.say("Done.")


def _confirmed() -> bool:
    try:
        return typer.confirm("Go ahead?")
    except typer.Abort:
        raise UserError("Nothing was removed. Add --yes to go ahead without being asked.") from None


def _inventory(name: str, plan: "Plan") -> str:
    amounts = {
        "service": plan.services,
        "listing": plan.listings,
        "page": plan.pages,
        "log or code file": plan.files,
        "used endpoint": plan.places,
        "run": plan.runs,
        "bundle": plan.bundles,
    }
    parts = [counted(len(each), noun) for noun, each in amounts.items() if each]
    what = ", ".join(sorted(plan.sources)) or plan.host or name
    return f"{what}: {', '.join(parts) or 'its URLs'}"


def _nothing_to_forget(name: str, plan: "Plan", sources: list[str]) -> str:
    if plan.kept:
        return f"A registry lists every service on {name}, so they stay. Forget the registry."
    shown = ", ".join(sources[:_MOST_NAMES]) + (", ..." if len(sources) > _MOST_NAMES else "")
    return f"The catalog has nothing from {name}. Its sources are: {shown or 'none'}."
