"""`wsdlhunter bundle`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from wsdlhunter.cli import output
from wsdlhunter.cli.options import SOURCE_HELP, Db, Json, Online
from wsdlhunter.errors import UserError
from wsdlhunter.files import write_files
from wsdlhunter.text import counted

app = typer.Typer()


@app.command()
def bundle(
    source: Annotated[str, typer.Argument(help=SOURCE_HELP)],
    folder: Annotated[Path, typer.Argument(help="Where to write service.wsdl and its imports.")],
    single: Annotated[
        bool,
        typer.Option(
            "--single", help="Write one WSDL that imports nothing. FOLDER may then be a .wsdl file."
        ),
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace whatever files are in the way.")
    ] = False,
    online: Online = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Write a self-contained copy of a WSDL, whose root is FOLDER/service.wsdl.

    Example: `wsdlhunter bundle 'https://partner.example/Quotes.svc?wsdl' contracts/quotes`
    """
    from wsdlhunter.cli.sources import Sources, describe_missing, label, read_or_stop
    from wsdlhunter.wsdl import bundle as bundles
    from wsdlhunter.wsdl.single import NotSingle, single_file
    from wsdlhunter.wsdl.standards.uses import undeclared

    with Sources(db, online) as sources:
        closure = read_or_stop(sources, source).closure
    root = folder / bundles.ROOT_NAME
    warnings: list[str] = []
    if not single:
        files = bundles.bundle(closure)
    elif closure.missing:
        raise UserError(f"{label(source)} cannot be one file. It lacks {describe_missing(closure)}")
    else:
        if folder.suffix.lower() == ".wsdl" and not folder.is_dir():
            root, folder = folder, folder.parent
        try:
            content, warnings = single_file(closure)
        except NotSingle as error:
            raise UserError(
                f"{label(source)} cannot be one file: {error}. Leave out --single to get a folder."
            ) from None
        files = {root.name: content}
    try:
        earlier, was_complete = _earlier_bundle(root)
        if was_complete and closure.missing and not force:
            raise UserError(
                f"{folder} holds a complete bundle, which was kept (--force replaces it). "
                f"The new one lacks {describe_missing(closure)}"
            )
        taken = [n for n in files if n not in earlier and _is_taken(folder / n, files[n])]
        if taken and not force:
            raise UserError(
                f"{folder} has files that would be lost: {', '.join(taken[:5])}. "
                "Choose another folder, or add --force to replace them."
            )
        write_files(folder, files, root.name)
        # On a case-blind disk, a name that only changed its case is still the same file.
        current = {name.lower() for name in files}
        for name in (name for name in earlier if name.lower() not in current):
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise UserError(f"Cannot write to {folder}: {cause}. Choose another folder.") from None
    if names := undeclared(closure):
        warnings.append(f"no schema in the copy declares {', '.join(map(str, names[:5]))}.")
    if as_json:
        missing = [{"location": each.location, "reason": each.reason} for each in closure.missing]
        output.json_line(
            {"source": label(source), "root": str(root), "files": list(files), "missing": missing}
            | {"warnings": warnings}
        )
    else:
        imports = "" if single else f" and {counted(len(files) - 1, 'import')}"
        output.say(f"Wrote {root}{imports}.")
    for warning in warnings:
        output.note(f"Warning: {warning}")
    if closure.missing:
        output.note(f"Warning: the copy is incomplete. It lacks {describe_missing(closure)}")


def _earlier_bundle(root: Path) -> tuple[set[str], bool]:
    """Name the unedited files of the bundle that is there, and say whether it is complete."""
    from wsdlhunter.wsdl.bundle import is_untouched
    from wsdlhunter.wsdl.document import Unreadable, parse

    names, untouched = [root.name], set()
    for name in names:  # Grows.
        path = root.parent / name
        if "/" in name or "\\" in name or not os.path.isfile(path):  # noqa: PTH113 (never raises)
            continue
        if is_untouched(body := path.read_bytes()):
            try:
                written = {reference.written for reference in parse(body, name).references}
            except Unreadable:
                continue
            untouched.add(name)
            names += written - set(names)
    return untouched, len(untouched) == len(names)


def _is_taken(path: Path, content: bytes) -> bool:
    return os.path.lexists(path) and not (path.is_file() and path.read_bytes() == content)
