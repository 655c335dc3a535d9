"""The metadata that all tables share, and short ways to declare columns."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Index,
    MetaData,
    text,
)

from wsdlhunter.catalog.columns import Id

metadata = MetaData()


def required(name: str, type_: Any) -> Column[Any]:
    return Column(name, type_, nullable=False)


def key(name: str, type_: Any = BigInteger) -> Column[Any]:
    return Column(name, type_, primary_key=True, autoincrement=False)


def serial() -> Column[Any]:
    return Column("id", Id, primary_key=True)


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    condition = text(where)
    return Index(name, *columns, unique=unique, sqlite_where=condition, postgresql_where=condition)
