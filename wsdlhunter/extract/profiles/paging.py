"""Work out the next page of a list that is paged by offset or by page number."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote, unquote_plus
from zlib import crc32

from lxml import etree

from wsdlhunter.extract.profiles.links import Page
from wsdlhunter.extract.profiles.rules import Paging
from wsdlhunter.extract.profiles.selectors import Node, plain_text

PAGED = "paged"  # In the context of a page whose address was computed.


@dataclass(frozen=True, slots=True)
class Turn:
    url: str | None = None
    note: dict[str, int | None] | None = None
    warning: str | None = None


def turn_page(paging: Paging, page: Page, items: Sequence[Node]) -> Turn:
    """A short page ends nothing, since registries cap the size that was asked for."""
    before = page.context.get(PAGED, {})
    position = _number(_parameters(page.url).get(paging.parameter, ""))
    position = paging.first if position is None else position
    earlier = position - paging.first if paging.by_offset else before.get("seen", 0)
    totals = map(_number, map(plain_text, paging.total(page.root) if paging.total else ()))
    total, seen, mark = next(totals, None), earlier + len(items), _mark(items)
    if not items:
        is_short = total is not None and seen < total and (before or not seen)
        return Turn(warning=f"paging: the list ended at {seen} of {total}" if is_short else None)
    if mark == before.get("mark"):
        # With no total, that may only be how the registry answers beyond its last page.
        is_stuck = total is not None or before["pages"] == 1
        stuck = f"paging: a page repeats the one before; is it paged by {paging.parameter}?"
        return Turn(warning=stuck if is_stuck else None)
    # A total below what has come already is not one: some APIs give 0 for "not counted".
    if total == seen:
        return Turn()
    following = position + (len(items) if paging.by_offset else 1)
    note = {"seen": seen, "mark": mark, "pages": before.get("pages", 0) + 1, "total": total}
    return Turn(with_parameters(page.url, f"{quote(paging.parameter, '[]')}={following}"), note)


def with_parameters(url: str, query: str) -> str:
    """Put the parameters of `query` in place of the URL's own. The rest stay as they are spelt."""
    address, _, old = url.partition("?")
    replaced = _parameters("?" + query)
    kept = [pair for pair in old.split("&") if unquote_plus(pair.partition("=")[0]) not in replaced]
    return f"{address}?{'&'.join(filter(None, [*kept, query]))}".removesuffix("?")


def _parameters(url: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in url.partition("?")[2].split("&"))
    return {unquote_plus(name): value for name, _, value in pairs}


def _number(text: str) -> int | None:
    digits = text.removesuffix(".0").replace(",", "").replace(" ", "")
    return int(digits) if digits.isdecimal() and len(digits) < 16 else None


def _mark(items: Sequence[Node]) -> int:
    mark = 0
    for item in items:
        data = ascii(item).encode() if isinstance(item, str | dict) else etree.tostring(item)
        mark = crc32(data, mark)
    return mark
