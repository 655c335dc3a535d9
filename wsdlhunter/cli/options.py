"""Options that many commands share."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from wsdlhunter.config import Config

if TYPE_CHECKING:
    from wsdlhunter.catalog.database import Catalog

Db = Annotated[
    str | None,
    typer.Option(
        "--db", help="A SQLite path or PostgreSQL URL. Default: WSDLHUNTER_DB, catalog.db."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]


def config_for(db: str | None) -> Config:
    config = Config.load()
    return replace(config, db=db) if db else config


def open_catalog(db: str | None, create: bool = False) -> "Catalog":
    from wsdlhunter.catalog.database import Catalog

    return Catalog.open(config_for(db), create)
