"""`wsdlhunter search`"""

import re
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.text import Text

from wsdlhunter.cli import output
from wsdlhunter.cli.options import OUTPUT_HELP, Db, Format, Json, filter_option, open_catalog
from wsdlhunter.cli.saving import Destination
from wsdlhunter.errors import UserError
from wsdlhunter.text import counted

if TYPE_CHECKING:
    from wsdlhunter.catalog.search.query import Filters, Hit, PageHit

app = typer.Typer()

_SHOWN = 20
_SUGGESTED = 8


# Unknown options reach the query, so that `-word` needs no quoting. Nor is `-hotel` read as -h.
@app.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
def search(
    context: typer.Context,
    query: Annotated[
        list[str] | None,
        typer.Argument(help='Words, "a phrase" and -excluded words. None lists everything.'),
    ] = None,
    pages: Annotated[bool, typer.Option("--pages", help="Search kept pages instead.")] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help="How many hits: 20, or all with --output or --format.")
    ] = None,
    offset: Annotated[int, typer.Option(min=0, help="How many hits to skip.")] = 0,
    copies: Annotated[
        bool, typer.Option("--copies", help="List copies of a service separately.")
    ] = False,
    provider: Annotated[str | None, filter_option("The provider that a registry names.")] = None,
    host: Annotated[str | None, filter_option("The host of the WSDL or of an endpoint.")] = None,
    country: Annotated[str | None, filter_option("The country, as the registry writes it.")] = None,
    tag: Annotated[str | None, filter_option("A registry's tag.")] = None,
    protocol: Annotated[
        str | None, filter_option("An endpoint's protocol, such as soap12.")
    ] = None,
    stack: Annotated[str | None, filter_option("The software that made the WSDL.")] = None,
    has_wsdl: Annotated[
        bool | None, filter_option("Whether its WSDL is stored.", "--has-wsdl/--no-wsdl")
    ] = None,
    up: Annotated[
        bool | None, filter_option("Whether an endpoint answered its last check.", "--up/--down")
    ] = None,
    state: Annotated[str | None, filter_option("Such as complete, login or unreachable.")] = None,
    owner: Annotated[str | None, filter_option("Its owner in the inventory.")] = None,
    environment: Annotated[str | None, filter_option("Such as prod, as it was written.")] = None,
    field: Annotated[str | None, filter_option("A field that it sends or gets.")] = None,
    # No -o, which would take the end of an excluded word such as `-hotel` for a file.
    file: Annotated[Path | None, typer.Option("--output", help=OUTPUT_HELP, readable=False)] = None,
    format_: Format = None,
    db: Db = None,
    as_json: Json = False,
) -> None:
    """Search services by their names, operations, fields, documentation and tags.

    Example: `wsdlhunter search stock quote -delayed --has-wsdl`
    """
    from wsdlhunter.catalog.search.by_field import partly_known
    from wsdlhunter.catalog.search.query import (
        HIT_COLUMNS,
        PAGE_COLUMNS,
        Filters,
        hit_rows,
        search_pages,
        search_services,
    )

    if query == ["-h"]:
        typer.echo(context.get_help())
        return
    words = _words(query or [])
    destination = Destination.if_asked(file, format_, as_json and file is not None)
    limit = limit or (sys.maxsize if destination else _SHOWN)
    filters = Filters(
        provider,
        host,
        country,
        tag,
        protocol,
        stack,
        has_wsdl,
        up,
        state,
        owner,
        environment,
        field,
    )
    filtered = filters != Filters()
    if pages and (filtered or copies):
        raise UserError("Filters and --copies apply to services. Leave them out with --pages.")
    with open_catalog(db) as catalog, catalog.reading() as connection:
        found = (
            search_pages(connection, words, limit, offset)
            if pages
            else search_services(connection, words, filters, limit, offset, copies)
        )
        advice = _advice(connection, filters) if filtered and not found.total else ""
        unsure = partly_known(connection) if field and not as_json else 0
    if unsure:
        output.note(
            f"Some fields of {counted(unsure, 'service')} are unknown, because an import is "
            "missing or a schema is too large."
        )
    if destination:
        columns = PAGE_COLUMNS if pages else HIT_COLUMNS
        destination.save(columns, hit_rows(found.hits), len(found.hits), catalog.path)
        if found.total:
            return
    elif as_json:
        for hit in found.hits:
            output.json_line(asdict(hit))
        return
    if found.hits:
        output.table(("#", "Page") if pages else ("Id", "Service"), _rows(found.hits, offset))
    output.note(_summary(found.total, len(found.hits), offset, pages, advice))


def _words(arguments: list[str]) -> str:
    for argument in arguments:
        if argument[:2] == "--" and argument[2:3].isalpha() and " " not in argument:
            raise UserError(f"There is no option {argument}. See `wsdlhunter search --help`.")
    return " ".join(arguments)


def _rows(hits: "Sequence[Hit | PageHit]", offset: int) -> list[tuple[int, Text]]:
    from wsdlhunter.catalog.search.query import Hit

    rows = []
    for number, hit in enumerate(hits, offset + 1):
        if isinstance(hit, Hit):
            heading, address, notes = _marked(hit.name, hit.name_marks), hit.wsdl_url, _notes(hit)
        else:
            heading, address, notes = _marked(hit.title or hit.url, hit.title_marks), hit.url, ""
        heading.stylize("bold")
        snippet = _marked(hit.snippet, hit.marks)
        lines = [Text.assemble(heading, "  ", output.plain(notes, "dim")), snippet]
        cell = Text("\n").join(filter(None, [*lines, output.plain(address, "cyan")]))
        rows.append((hit.id if isinstance(hit, Hit) else number, cell + "\n"))
    return rows


def _marked(text: str, marks: list[tuple[int, int]]) -> Text:
    line = output.plain(re.sub(r"\s", " ", text))
    for start, end in marks:
        line.stylize("bold yellow", start, end)
    return line


def _notes(hit: "Hit") -> str:
    notes = [hit.provider, hit.country, hit.stack]
    notes += ["no WSDL" if hit.kind in ("listing", "endpoint") else "", "gone" * hit.gone]
    notes.append(counted(hit.copies, "other copy", "other copies") if hit.copies else "")
    return " · ".join(filter(None, notes))


def _advice(connection: Any, filters: "Filters") -> str:
    """Point out a filter that nothing in the catalog would pass."""
    from wsdlhunter.catalog.search.query import Filters, facets, search_services

    for name, value in asdict(filters).items():
        if not search_services(connection, "", Filters(**{name: value}), limit=0).total:
            commonest = facets(connection, "").get(name, [])[:_SUGGESTED]
            known = ", ".join(each for each, _ in commonest)
            if name == "up" and not known:
                return "No endpoint has been checked: `wsdlhunter crawl --spider monitor` does it."
            if isinstance(value, str):
                others = f" The commonest: {known}." if known else ""
                return f"None has the {name} “{value}”.{others}"
    return "Try fewer filters."


def _summary(total: int, shown: int, offset: int, pages: bool, advice: str) -> str:
    if not total and pages:
        return "No page matches. Pages are kept by a `site` crawl with index_pages or keyword."
    if not total:
        return f"No service matches. {advice or 'Try other words.'}"
    matches = counted(total, "page" if pages else "service")
    if shown == total:
        return f"{matches}."
    if not shown:
        return f"--offset {offset} is past the last of {matches}."
    more = f" For the next, add --offset {offset + shown}." if offset + shown < total else ""
    return f"{offset + 1:,} to {offset + shown:,} of {matches}.{more}"
