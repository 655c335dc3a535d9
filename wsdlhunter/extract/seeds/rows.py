"""Read a text, CSV or xlsx file as numbered rows of cells, however it was saved."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wsdlhunter.errors import UserError
from wsdlhunter.extract.html import tidy
from wsdlhunter.text import decode

Row = tuple[int, list[str]]

_REMEDY = "Save it as .xlsx, CSV or plain text."
_COMMENT = re.compile(r"""\s*"?(?:#(?!\s*[,;\t|])|//\s|--\s)""")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*$', re.I)
_QUOTED = re.compile(r'"[^"]*"')
# Commas and semicolons are legal in a URL; there they are followed by a parameter.
_INSIDE_URL = re.compile(r"(://[^\s,;?]*/[^\s,;?]*);(?=\w+=)|(\?[^\s,;]*=[^\s,;]*)[,;](?=\S)")
_HYPERLINK = re.compile(r'=\s*HYPERLINK\(\s*"([^"]+)"', re.I)


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str | None  # Only where a workbook has several.
    rows: list[Row]  # Without blank rows and comments.


def read_sheets(path: str) -> list[Sheet]:
    try:
        data = Path(path).expanduser().read_bytes()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"Could not read the seeds file {path}: {cause}. Check the path.") from None
    if data.startswith(b"PK\x03\x04"):
        return _workbook(path, data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{path} is an old or password-protected Office file. {_REMEDY}")
    if data.startswith((b"%PDF", b"{\\rtf", b"\x1f\x8b")):
        raise UserError(f"{path} is not a list that can be read. {_REMEDY}")
    return [Sheet(None, _kept(_text_rows(decode(data).replace("\x1a", ""))))]


def _kept(rows: Iterator[Row]) -> list[Row]:
    tidied = ((number, [tidy(cell) for cell in cells]) for number, cells in rows)
    return [(n, cells) for n, cells in tidied if any(cells) and not _is_comment(cells)]


def _is_comment(cells: list[str]) -> bool:
    return bool(_COMMENT.match(",".join(cells).lstrip(",")))


def _text_rows(text: str) -> Iterator[Row]:
    lines = ["" if _COMMENT.match(line) else line for line in re.split(r"\r*\n|\r", text)]
    delimiter = _delimiter(lines)
    if declared := _SEPARATOR_LINE.match(lines[0]):
        lines[0], delimiter = "", declared[1]
    if sum(delimiter in line for line in lines) * 2 <= sum(map(bool, lines)) or not any(
        delimiter in _bare(line) for line in lines
    ):
        # A plain list, in which a mark inside a URL is part of it.
        lines = [line if delimiter in _bare(line) else _quoted(line) for line in lines]

    def split(source: list[str], strict: bool) -> list[list[str]]:
        ended = (line + "\n" for line in source)
        return list(csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=strict))

    try:
        return enumerate(split(lines, strict=True), 1)
    except csv.Error:
        # A stray quote must not swallow the rows after it.
        short = csv.field_size_limit() - 1
        return enumerate((split([line[:short]], strict=False)[0] for line in lines), 1)


def _bare(line: str) -> str:
    return _INSIDE_URL.sub(r"\1\2", line)


def _quoted(line: str) -> str:
    return line if '"' in line else f'"{line}"'


def _delimiter(lines: list[str]) -> str:
    """The mark that the most lines have. csv.Sniffer is misled by titles and by URLs."""
    sample = _QUOTED.sub("", "\n".join(filter(None, lines[:2000])))
    return max("\t;,|", key=lambda mark: sum(mark in line for line in sample.split("\n")))


def _workbook(path: str, data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    try:
        with warnings.catch_warnings(action="ignore"):
            values, formulas = (load_workbook(io.BytesIO(data), data_only=v) for v in (True, False))
    except Exception:  # openpyxl lets through whatever its zip and XML readers raise.
        raise UserError(f"{path} is damaged, or is not an xlsx workbook. {_REMEDY}") from None
    shown = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
    return [
        Sheet(sheet.title if len(shown) > 1 else None, _kept(_cells(sheet, formulas[sheet.title])))
        for sheet in shown
    ]


def _cells(sheet: Any, formulas: Any) -> Iterator[Row]:
    for number, row in enumerate(sheet.iter_rows(), 1):
        yield number, [_cell(cell, formulas.cell(number, n)) for n, cell in enumerate(row, 1)]


def _cell(cell: Any, formula: Any) -> str:
    text = "" if cell.value is None else str(cell.value)
    called = _HYPERLINK.match(str(formula.value))
    target = called[1] if called else (cell.hyperlink and cell.hyperlink.target) or ""
    # Excel keeps the old link when an address is typed over it, so an address in view wins.
    shows_address = re.fullmatch(r"\S*\w[.:]\S+", text.strip())
    return target if target.lower().startswith("http") and not shows_address else text
