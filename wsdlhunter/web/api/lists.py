"""Routes that give a list: one page of it as JSON, or all of it as a spreadsheet."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields
from functools import wraps
from io import BytesIO
from typing import Annotated, Any, Literal, get_args, get_type_hints

from fastapi import APIRouter, Depends, Query

from wsdlhunter.catalog.browse.paging import MAX_ID, Paged
from wsdlhunter.spreadsheets import MEDIA_TYPES, WRITERS
from wsdlhunter.web.api.downloads import attachment

Route = Callable[..., Paged[Any]]

_LIMIT, _ALL = 50, MAX_ID // 2


@dataclass(frozen=True, slots=True)
class _Span:
    limit: int
    offset: int
    format: str


async def _span(
    limit: Annotated[int | None, Query(ge=1, le=200)] = None,
    offset: Annotated[int, Query(ge=0, le=_ALL)] = 0,
    format: Literal["json", "csv", "xlsx"] = "json",
) -> _Span:
    return _Span(limit or (_LIMIT if format == "json" else _ALL), offset, format)


Span = Annotated[_Span, Depends(_span)]


def listed(router: APIRouter, path: str, columns: Sequence[str] = ()) -> Callable[[Route], Route]:
    """Add a route that takes `span`. A spreadsheet has the `columns`, or all that its rows have."""

    def add(route: Route) -> Route:
        [row] = get_args(get_type_hints(route)["return"])
        headings = columns or [each.name for each in fields(row)]

        @router.get(path, responses={200: {"content": {each: {} for each in MEDIA_TYPES.values()}}})
        @wraps(route)
        def answer(**given: Any) -> Any:
            found, ending = route(**given), given["span"].format
            if ending == "json":
                return found
            records = (each if isinstance(each, dict) else asdict(each) for each in found.items)
            rows = ([record[name] for name in headings] for record in records)
            WRITERS[ending](file := BytesIO(), headings, rows)
            parts = path.format(**given).strip("/").split("/")
            return attachment(file.getvalue(), f"{'-'.join(parts)}.{ending}", MEDIA_TYPES[ending])

        return route

    return add
