"""Write rows as CSV or xlsx. No cell is ever a formula or a terminal escape."""

import csv
import io
import json
import re
import textwrap
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import chain, compress, islice
from typing import IO, Any

from wsdlhunter.text import cell, printable

# Excel's limits.
MAX_ROWS = 1_048_576
MAX_CELL = 32_767
_MAX_HEIGHT = 409
_MAX_EXACT = 10**15

_MEASURED_ROWS = 300
_MAX_WIDTH = 60
_TIME_WIDTH = 19
_LINE_HEIGHT = 15
# Excel reads `_x0020_` as a space, and .NET writes just that in the names of fields.
_XLSX_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")

Table = Iterable[Sequence[Any]]


@dataclass
class Written:
    rows: int = 0
    sheets: int = 1
    cut_cells: int = 0


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[str]
    rows: Table
    wraps: Sequence[str] = ()  # The columns that hold prose.
    alerts: Mapping[str, Sequence[str]] = field(default_factory=dict)  # By column: shown in red.
    bars: Sequence[str] = ()  # The columns whose percentages are drawn as bars too.


def as_text(value: Any) -> str:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else str(value)


def write_csv(target: IO[bytes], columns: Sequence[str], rows: Table) -> Written:
    # Excel needs the mark to read UTF-8. A program at the end of a pipe is better off without.
    if target.seekable() and target.tell() == 0 and not target.isatty():
        target.write(BOM_UTF8)
    line, written = io.StringIO(), Written(rows=-1)
    writer = csv.writer(line)
    for row in chain([columns], rows):
        writer.writerow(map(_csv_cell, row))
        target.write(line.getvalue().encode())
        line.seek(0)
        line.truncate()
        written.rows += 1
    return written


def write_xlsx(target: IO[bytes], columns: Sequence[str], rows: Table) -> Written:
    return write_workbook(target, [Sheet("Sheet", columns, rows)])


def write_workbook(target: IO[bytes], sheets: Iterable[Sheet]) -> Written:
    """Headings are frozen and have filters. What a sheet cannot hold goes on further ones."""
    from openpyxl import Workbook

    book, written = Workbook(write_only=True), Written(sheets=0)
    try:
        for sheet in sheets:
            rows = iter(sheet.rows)
            first = list(islice(rows, min(_MEASURED_ROWS, MAX_ROWS - 1)))
            widths = [_width(*column) for column in zip(sheet.columns, *first, strict=True)]
            while True:
                part = islice(chain(first, rows), MAX_ROWS - 1)
                _fill(book.create_sheet(sheet.title), sheet, widths, part, written)
                if not (first := list(islice(rows, 1))):
                    break
    finally:
        for each in book.worksheets:
            each.close()  # One that is left open prints a traceback when it is collected.
    book.save(target)
    return written


WRITERS = {"csv": write_csv, "xlsx": write_xlsx}
MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def _fill(page: Any, sheet: Sheet, widths: list[int], rows: Table, written: Written) -> None:
    from openpyxl.cell import Cell, WriteOnlyCell
    from openpyxl.styles import DEFAULT_FONT, Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    def text_cell(text: str, **style: Any) -> Any:
        made = WriteOnlyCell(page, text)
        made.data_type = "s"  # Or text that starts with = would be a formula, and #N/A an error.
        for name, value in style.items():
            setattr(made, name, value)
        return made

    def stored(value: Any) -> Any:
        if not isinstance(value := _xlsx_value(value), str):
            return value
        text = _xlsx_text(value, written)
        return text_cell(text) if text.startswith(("=", "#")) else text

    def in_tall_row(value: Any, wraps: bool) -> Any:
        made = value if isinstance(value, Cell) else WriteOnlyCell(page, value)
        made.alignment = wrapped if wraps else at_top
        return made

    wrapped, at_top = Alignment(wrap_text=True, vertical="top"), Alignment(vertical="top")
    bold = Font(DEFAULT_FONT.name, DEFAULT_FONT.sz, bold=True, family=DEFAULT_FONT.family)
    heading = {"font": bold, "fill": PatternFill("solid", fgColor="E4E9F2")}
    page.freeze_panes = "A2"
    page.print_title_rows = "1:1"
    page.sheet_properties.pageSetUpPr.fitToPage = True
    page.page_setup.orientation, page.page_setup.fitToHeight = "landscape", 0
    for number, width in enumerate(widths, 1):
        page.column_dimensions[get_column_letter(number)].width = width
    page.append([text_cell(_xlsx_text(name, written), **heading) for name in sheet.columns])
    wrapping, count = [name in sheet.wraps for name in sheet.columns], 0
    for row in rows:
        cells = list(map(stored, row))
        count += 1
        # A style takes several times as long to write as a value, so only tall rows get one.
        if (lines := max(map(_lines, compress(row, wrapping)), default=1)) > 1:
            # LibreOffice does not work the height out.
            page.row_dimensions[count + 1].height = min(lines * _LINE_HEIGHT, _MAX_HEIGHT)
            cells = list(map(in_tall_row, cells, wrapping))
        page.append(cells)
    page.auto_filter.ref = f"A1:{get_column_letter(len(widths))}{count + 1}"
    _highlight(page, sheet, max(count + 1, 2))
    written.rows += count
    written.sheets += 1


def _highlight(page: Any, sheet: Sheet, last_row: int) -> None:
    from openpyxl.formatting.rule import DataBar, FormatObject, Rule
    from openpyxl.styles import Font
    from openpyxl.styles.differential import DifferentialStyle
    from openpyxl.utils import get_column_letter

    red = DifferentialStyle(Font(bold=True, color="B3261E"))
    for number, name in enumerate(sheet.columns, 1):
        rules = [
            Rule("cellIs", operator="equal", formula=[f'"{each}"'], dxf=red)
            for each in sheet.alerts.get(name, ())
        ]
        if name in sheet.bars:
            ends = [FormatObject("num", 0), FormatObject("num", 100)]
            rules.append(Rule("dataBar", dataBar=DataBar(0, 100, cfvo=ends, color="9DB7F0")))
        for rule in rules:
            letter = get_column_letter(number)
            page.conditional_formatting.add(f"{letter}2:{letter}{last_row}", rule)


def _lines(value: Any) -> int:
    text = as_text(value)[:2000]
    return len(textwrap.wrap(text, _MAX_WIDTH - 2)) if len(text) > _MAX_WIDTH else 1


def _width(heading: str, *values: Any) -> int:
    """With room for the filter's button. Excel shows a time that does not fit as `#####`."""
    lengths = [_TIME_WIDTH if isinstance(each, datetime) else len(as_text(each)) for each in values]
    if len(values) == _MEASURED_ROWS and not any(lengths):
        lengths = [_TIME_WIDTH]  # Anything may follow.
    return min(max([len(heading) + 3, *lengths]) + 2, _MAX_WIDTH)


def _csv_cell(value: Any) -> str:
    text = as_text(value)
    return text if isinstance(value, int | float) else cell(printable(text))


def _xlsx_value(value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)  # Excel has no zones; all times are UTC.
    exact = isinstance(value, int) and abs(value) < _MAX_EXACT
    return value if exact or isinstance(value, float | date) else as_text(value)


def _xlsx_text(text: str, written: Written) -> str:
    if not text.isprintable():
        text = printable(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
    if "_x" in text:
        text = _XLSX_ESCAPE.sub("_x005F_", text)
    if len(units := text.encode("utf-16-le")) > 2 * MAX_CELL:  # Excel counts UTF-16 units.
        written.cut_cells += 1
        return units[: 2 * (MAX_CELL - 1)].decode("utf-16-le", "ignore") + "…"
    return text
