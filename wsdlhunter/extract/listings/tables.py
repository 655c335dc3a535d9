"""A table as blocks: records under a heading row, or labels beside their values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from wsdlhunter.extract.html import Element
from wsdlhunter.extract.listings.labels import LONGEST_LABEL, label_of, own_words
from wsdlhunter.extract.listings.outline import BOLD, Block, Kind, is_phrase, nested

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
    blocks: list[Block] = []
    headings: list[str] = []
    has_records = False
    for cells in _with_spans([row for row in rows if row]):
        filled = [cell for cell in cells if cell.blocks]
        if not filled:
            continue
        if len(filled) == 1 and (len(cells) == 1 or filled[0].columns > 1):
            _add_wide_cell(blocks, filled[0])
        elif _is_heading_row(filled, is_first=not has_records):
            titles = [cell.title for cell in cells for _ in range(cell.columns)]
            headings = titles if has_records else _stacked(headings, titles)
        elif not headings and len(cells) in (2, 4) and _is_labelled(cells):
            pairs = zip(cells[::2], cells[1::2], strict=True)
            blocks += (Block(Kind.FIELD, key.title, nested(cell.blocks)) for key, cell in pairs)
            has_records = True
        else:
            blocks.append(Block(Kind.RECORD, children=list(_cell_blocks(cells, headings))))
            has_records = True
    return blocks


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
                lines = [replace(each) for each in cell.blocks[:3] if each.kind is Kind.LINE]
                above[column] = replace(cell, blocks=lines, rows=cell.rows - 1)
            column += cell.columns
        yield cells


def _add_wide_cell(blocks: list[Block], cell: Cell) -> None:
    """A cell with a row to itself is a heading, or says more of the record above it."""
    first = cell.blocks[0]
    if cell.title and not first.rank and (cell.stands_out or cell.columns > 1):
        blocks.append(Block(Kind.SECTION, cell.title, links=first.links, rank=BOLD))
    elif blocks and blocks[-1].kind is Kind.RECORD and cell.columns > 1 and not first.rank:
        blocks[-1].children += nested(cell.blocks)
    elif len(cell.blocks) > 1:
        blocks.append(Block(Kind.BOX, rank=first.rank, children=nested(cell.blocks)))
    else:
        blocks.append(first)


def _is_heading_row(cells: list[Cell], is_first: bool) -> bool:
    if len(cells) < 2 or not all(cell.title for cell in cells):
        return False
    if all(cell.stands_out for cell in cells):
        return True
    known = sum(not own_words(cell.title) and not cell.title[0].isdigit() for cell in cells)
    has_colon = cells[0].blocks[-1].text.endswith((":", "："))
    is_pair = has_colon or (cells[0].stands_out and not cells[1].stands_out)
    return is_first and not is_pair and known * 2 > len(cells)


def _stacked(upper: list[str], lower: list[str]) -> list[str]:
    """Two heading rows, as "WSDL" above "Test" and "Production"."""
    if len(upper) != len(lower):
        return lower
    return [b if a == b else f"{a} {b}".strip() for a, b in zip(upper, lower, strict=True)]


def _is_labelled(cells: list[Cell]) -> bool:
    if len(cells) == 2:
        return cells[0].is_label
    return cells[0].is_label and (cells[2].is_label or not (cells[2].blocks or cells[3].blocks))


def _cell_blocks(cells: list[Cell], headings: list[str]) -> Iterator[Block]:
    column = 0
    for cell in cells:
        heading = headings[column] if column < len(headings) else ""
        column += cell.columns
        if heading and cell.blocks:
            yield Block(Kind.FIELD, heading, nested(cell.blocks), is_column=True)
        elif len(cell.blocks) > 1:
            yield Block(Kind.BOX, children=nested(cell.blocks))
        else:
            yield from cell.blocks
