"""A table as blocks: records under a heading row, or labels beside their values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from wsdlhunter.extract.html import Element
from wsdlhunter.extract.listings.labels import ADDRESS_LABELS, LONGEST_LABEL, label_of, own_words
from wsdlhunter.extract.listings.outline import (
    BOLD,
    BOX,
    FIELD,
    LINE,
    RECORD,
    SECTION,
    Block,
    boxed,
    is_phrase,
    nested,
)

_WIDEST = 50


@dataclass(slots=True)
class Cell:
    blocks: list[Block]
    is_heading: bool = False
    columns: int = 1
    rows: int = 1

    @classmethod
    def of(cls, element: Element, blocks: list[Block]) -> Self:
        columns, rows = (_span(element.get(name, "")) for name in ("colspan", "rowspan"))
        return cls(blocks, element.tag == "th", min(columns, _WIDEST), rows)

    @property
    def title(self) -> str:
        """Its text, if that is short enough for a label or a heading."""
        if len(self.blocks) > 3 or any(each.children or each.has_address for each in self.blocks):
            return ""
        text = " ".join(each.text for each in self.blocks).rstrip(":： ")
        return text if is_phrase(text) else ""

    @property
    def stands_out(self) -> bool:
        return self.is_heading or all(each.is_bold or each.rank for each in self.blocks)

    @property
    def is_label(self) -> bool:
        if not 0 < len(title := self.title) <= LONGEST_LABEL or self.blocks[0].links:
            return False
        return self.stands_out or self.blocks[-1].text[-1:] in ":：" or bool(label_of(title))


def table_blocks(rows: list[list[Cell]]) -> list[Block]:
    rows = _upright(list(_with_spans([row for row in rows if row])))
    # One "WSDL" down the side shows that all the first cells are labels, in whatever language.
    is_of_pairs = any(
        _labels_addresses(row[at : at + 2])
        for row in rows
        if len(row) in (2, 4)
        for at in range(0, len(row), 2)
    )
    blocks: list[Block] = []
    headings: list[str] = []
    has_records = False
    for cells in rows:
        if len(cells) == 3 and [each.text for each in cells[1].blocks] in ([":"], ["："]):
            del cells[1]
        if not (filled := [cell for cell in cells if cell.blocks]):
            continue
        is_wide = len(cells) == 1 or filled[0].columns > 1
        if len(filled) == 1 and (
            is_wide or (headings and filled[0].stands_out and filled[0].title)
        ):
            _add_wide_cell(blocks, filled[0])
        elif _is_heading_row(filled, is_first=not has_records):
            titles = [cell.title for cell in cells for _ in range(cell.columns)]
            headings = titles if has_records else _stacked(headings, titles)
        elif (is_of_pairs or not headings) and (
            pairs := _pairs(cells, is_of_pairs) or _pairs(filled, is_of_pairs)
        ):
            blocks += (Block(FIELD, key.title, nested(cell.blocks)) for key, cell in pairs)
            has_records = True
        else:
            blocks.append(record_of(cells, headings))
            has_records = True
    return blocks


def record_of(cells: list[Cell], headings: list[str]) -> Block:
    return Block(RECORD, children=list(_cell_blocks(cells, headings)))


def _upright(rows: list[list[Cell]]) -> list[list[Cell]]:
    """Turn a table that has its labels down the side, and a service in each column."""
    is_square = len({len(row) for row in rows}) == 1
    if not is_square or len(rows[0]) < 3 or not any(map(_labels_addresses, rows)):
        return rows
    first, *others = map(list, zip(*rows, strict=True))
    return [[replace(cell, is_heading=True) for cell in first], *others]


def _labels_addresses(row: list[Cell]) -> bool:
    has_addresses = all(cell.blocks and cell.blocks[0].has_address for cell in row[1:3])
    return has_addresses and label_of(row[0].title) in ADDRESS_LABELS and row[0].is_label


def _span(text: str) -> int:
    return max(1, int(text)) if text.isdecimal() and len(text) < 5 else 1


def _with_spans(rows: list[list[Cell]]) -> Iterator[list[Cell]]:
    """Each row, with the text of the cells that reach down into it."""
    above: dict[int, Cell] = {}
    for row in rows:
        cells: list[Cell] = []
        waiting, column, reaching, above = row[::-1], 0, above, {}
        while cell := reaching.get(column) or (waiting.pop() if waiting else None):
            cells.append(cell)
            if cell.rows > 1 and column < _WIDEST:
                lines = [each for each in cell.blocks[:3] if each.kind is LINE]
                lines = [each.copy_of_line(each.text, each.links) for each in lines]
                above[column] = replace(cell, blocks=lines, rows=cell.rows - 1)
            column += cell.columns
        yield cells


def _add_wide_cell(blocks: list[Block], cell: Cell) -> None:
    """A cell with a row to itself is a heading, or says more of the record above it."""
    first = cell.blocks[0]
    if cell.title and not first.rank and (cell.stands_out or cell.columns > 1):
        blocks.append(Block(SECTION, cell.title, links=first.links, rank=BOLD))
    elif blocks and blocks[-1].kind is RECORD and cell.columns > 1 and not first.rank:
        blocks[-1].children += nested(cell.blocks)
    elif len(cell.blocks) > 1:
        blocks.append(boxed(cell.blocks))
    else:
        blocks.append(first)


def _is_heading_row(cells: list[Cell], is_first: bool) -> bool:
    if not all(cell.title for cell in cells):
        return False
    if all(cell.stands_out for cell in cells):
        return len(cells) > 1 or is_first
    known = sum(not own_words(cell.title) and not cell.title[0].isdigit() for cell in cells)
    has_colon = cells[0].blocks[-1].text.endswith((":", "："))
    is_pair = has_colon or (cells[0].stands_out and not cells[1].stands_out)
    return is_first and not is_pair and known * 2 > len(cells) > 1


def _stacked(upper: list[str], lower: list[str]) -> list[str]:
    """Two heading rows, as "WSDL" above "Test" and "Production"."""
    if len(upper) != len(lower):
        return lower
    return [b if a == b else f"{a} {b}".strip() for a, b in zip(upper, lower, strict=True)]


def _pairs(cells: list[Cell], is_expected: bool) -> list[tuple[Cell, Cell]]:
    """The labels and values in a row of two or four cells, if that is what it holds."""
    if len(cells) not in (2, 4):
        return []
    pairs = [(a, b) for a, b in zip(cells[::2], cells[1::2], strict=True) if a.blocks or b.blocks]
    return pairs if all(key.title if is_expected else key.is_label for key, _ in pairs) else []


def _cell_blocks(cells: list[Cell], headings: list[str]) -> Iterator[Block]:
    column = 0
    for cell in cells:
        heading = headings[column] if column < len(headings) else ""
        column += cell.columns
        # A cell with labels of its own needs none from its column.
        is_labelled = any(each.kind is FIELD for box in cell.blocks[:1] for each in box.children)
        if heading and cell.blocks and not is_labelled:
            yield Block(FIELD, heading, nested(cell.blocks), is_column=True)
        elif len(cell.blocks) > 1:
            yield Block(BOX, children=nested(cell.blocks))
        else:
            yield from cell.blocks
