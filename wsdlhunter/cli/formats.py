"""Write rows as CSV, JSON Lines or xlsx. No cell is ever a formula or a terminal escape."""

import csv
import io
import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from datetime import date, datetime
from typing import IO, Any

from wsdlhunter.cli import output
from wsdlhunter.text import cell, printable

# Excel's limits.
MAX_ROWS = 1_048_576
MAX_CELL = 32_767
_MAX_EXACT = 10**15

# Excel reads `_x0020_` as a space, and .NET writes just that in the names of fields.
_XLSX_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")

Table = Iterable[Sequence[Any]]


@dataclass
class Written:
    rows: int = 0
    sheets: int = 1
    cut_cells: int = 0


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
    for part in ([columns], rows):
        for row in part:
            writer.writerow(map(_csv_cell, row))
            target.write(_drain(line))
            written.rows += 1
    return written


def write_jsonl(target: IO[bytes], columns: Sequence[str], rows: Table) -> Written:
    line, written = io.StringIO(), Written()
    with redirect_stdout(line):
        for row in rows:
            output.json_line(dict(zip(columns, row, strict=True)))
            target.write(_drain(line))
            written.rows += 1
    return written


def write_xlsx(target: IO[bytes], columns: Sequence[str], rows: Table) -> Written:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book, written = Workbook(write_only=True), Written()

    def text_cell(sheet: Any, text: str, bold: bool = False) -> Any:
        made = WriteOnlyCell(sheet, _xlsx_text(text, written))
        made.data_type = "s"  # Or text that starts with = would be stored as a formula.
        if bold:
            made.font = Font(bold=True)
        return made

    def new_sheet() -> Any:
        sheet = book.create_sheet()
        sheet.freeze_panes = "A2"
        for number in range(1, len(columns) + 1):
            sheet.column_dimensions[get_column_letter(number)].width = 22  # Room for a time.
        sheet.append([text_cell(sheet, name, bold=True) for name in columns])
        return sheet

    sheet = new_sheet()
    try:
        for row in rows:
            if written.rows == written.sheets * (MAX_ROWS - 1):
                sheet = new_sheet()
                written.sheets += 1
            values = map(_xlsx_value, row)
            sheet.append([text_cell(sheet, v) if isinstance(v, str) else v for v in values])
            written.rows += 1
    finally:
        for sheet in book.worksheets:
            sheet.close()  # One that is left open prints a traceback when it is collected.
    book.save(target)
    return written


WRITERS = {"csv": write_csv, "jsonl": write_jsonl, "xlsx": write_xlsx}


def _drain(buffer: io.StringIO) -> bytes:
    text = buffer.getvalue()
    buffer.seek(0)
    buffer.truncate()
    return text.encode()


def _csv_cell(value: Any) -> str:
    text = as_text(value)
    return text if isinstance(value, int | float) else cell(printable(text))


def _xlsx_value(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)  # Excel has no zones; all times are UTC.
    exact = isinstance(value, int) and abs(value) < _MAX_EXACT
    return value if exact or value is None or isinstance(value, float | date) else as_text(value)


def _xlsx_text(text: str, written: Written) -> str:
    text = printable(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
    text = _XLSX_ESCAPE.sub("_x005F_", text)
    if len(units := text.encode("utf-16-le")) > 2 * MAX_CELL:  # Excel counts UTF-16 units.
        written.cut_cells += 1
        return units[: 2 * (MAX_CELL - 1)].decode("utf-16-le", "ignore") + "…"
    return text
