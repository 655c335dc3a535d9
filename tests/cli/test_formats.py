import csv
import json
from datetime import UTC, datetime

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from wsdlhunter import spreadsheets
from wsdlhunter.cli.saving import Destination
from wsdlhunter.errors import UserError

MOMENT = datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC)
ROW = ["=1+1", "天气", "a\x1b[31m\uffff", -5, True, None, ["é"], MOMENT, "#N/A", 2**60]
COLUMNS = ["=head", *"bcdefghij"]


def save(path, rows, columns=COLUMNS):
    Destination.choose(path, None).save(columns, rows, None, None)
    return path


def test_csv_opens_in_excel_as_text(tmp_path):
    text = save(tmp_path / "out.CSV", [ROW]).read_text("utf-8")

    head, row = csv.reader(text.splitlines())
    assert head[0] == "\ufeff'=head"
    assert row[:7] == ["'=1+1", "天气", "a\ufffd[31m\uffff", "-5", "true", "", '["é"]']
    assert row[7] == "2020-01-02T03:04:05+00:00"


def test_json_lines_keep_text_exactly(tmp_path):
    line = save(tmp_path / "out.jsonl", [ROW]).read_text("utf-8")

    assert list(json.loads(line).values()) == [*ROW[:7], MOMENT.isoformat(), *ROW[8:]]


def test_xlsx_has_typed_cells_and_no_formulas(tmp_path):
    head, row = load_workbook(save(tmp_path / "out.xlsx", [ROW])).active.rows

    assert [cell.value for cell in row] == [
        *("=1+1", "天气", "a\ufffd[31m\ufffd", -5, True, None, '["é"]'),
        *(MOMENT.replace(tzinfo=None), "#N/A", str(2**60)),
    ]
    assert {head[0].data_type, row[0].data_type, row[8].data_type} == {"s"}


def test_xlsx_keeps_within_the_limits_of_excel_and_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(spreadsheets, "MAX_ROWS", 3)

    book = load_workbook(save(tmp_path / "o.xlsx", [["😀" * 20_000], ["a_x0020_b"], [3]], ["n"]))

    first, second = ([value for (value,) in sheet.values] for sheet in book)
    assert [first[1], unescape(first[2])] == ["😀" * 16_383 + "…", "a_x0020_b"]
    assert second == ["n", 3]
    notes = capsys.readouterr().err
    assert "2 sheets" in notes and "Cut 1 cell" in notes


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_failure_leaves_the_old_file_as_it_was(tmp_path, name):
    def rows():
        yield ROW
        raise OSError(28, "No space left on device")

    (tmp_path / name).write_text("good")

    with pytest.raises(UserError, match="No space left"):
        save(tmp_path / name, rows())

    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]


@pytest.mark.parametrize(
    ("name", "message"), [("out.pdf", "--format"), ("absent/out.csv", "folder exists")]
)
def test_a_bad_file_name_is_explained(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        save(tmp_path / name, [ROW])
