"""The `wsdlhunter` command. Each module of `commands` is one subcommand, with an `app`."""

import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from wsdlhunter import __version__
from wsdlhunter.cli import commands, output
from wsdlhunter.errors import FAILED, UserError


def build(only: str | None = None) -> typer.Typer:
    """Loading `only` the command that was asked for keeps start-up short."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    modules = {each.name.rstrip("_"): each.name for each in pkgutil.iter_modules(commands.__path__)}
    for module in [modules[only]] if only in modules else modules.values():
        app.add_typer(import_module(f"{commands.__name__}.{module}").app)
    return app


def main() -> None:
    output.prepare_streams()
    try:
        build(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="wsdlhunter")
    except UserError as error:
        output.complain(str(error))
        sys.exit(FAILED)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"wsdlhunter {__version__}")
        raise typer.Exit


def _root(
    db: Annotated[str | None, typer.Option(help="The catalog, as for WSDLHUNTER_DB.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find SOAP web services, keep their WSDLs, and watch them for changes.

    Example: `wsdlhunter crawl` for the sample registry, then `wsdlhunter search weather`
    """
    if db:
        os.environ["WSDLHUNTER_DB"] = db
