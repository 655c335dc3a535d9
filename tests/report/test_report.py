import re
import shutil
from datetime import datetime
from zipfile import ZipFile

import pytest
from lxml import html
from openpyxl import load_workbook
from playwright.sync_api import sync_playwright

from tests.support.company import FORMULA, MARKUP
from tests.support.needs import need
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.config import Config
from wsdlhunter.errors import UserError
from wsdlhunter.report import drift
from wsdlhunter.report.writing import FORMATS, write_report


@pytest.fixture(scope="module")
def written(company, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    for each in FORMATS:
        company.run("report", folder / f"inventory.{each}")
    return folder


@pytest.fixture(scope="module")
def book(written):
    return load_workbook(written / "inventory.xlsx")


def table(sheet, *columns):
    headings, *rows = sheet.values
    return [tuple(row[headings.index(name)] for name in columns) for row in rows]


def test_every_sheet_has_frozen_headings_filters_and_room_for_its_text(book):
    assert book.sheetnames == [
        *("Summary", "Services", "Operations", "Drift", "Usage", "Gaps", "Logs", "Runs")
    ]
    for sheet in book:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
        for cell in (cell for row in sheet.rows for cell in row if cell.value):
            width = sheet.column_dimensions[cell.column_letter].width
            assert min(19 if cell.is_date else len(str(cell.value)), 60) <= width <= 60
            if cell.alignment.wrap_text:
                assert sheet.row_dimensions[cell.row].height >= 15 * len(cell.value) / width


def test_the_summary_has_the_figures_and_the_period_of_the_logs(book):
    rows = table(book["Summary"], "Topic", "Item", "Number")

    assert {item: number for topic, item, number in rows if topic == "In all"} == {
        "Services": 15,
        "Operations": 10,
        "Without a WSDL": 8,
        "Without an owner": 3,
        "Not answering": 3,
        "Drifted families": 1,
        "Gaps": len(table(book["Gaps"], "Host")),
    }
    for chart in ("By state", "By owner", "By environment", "By use", "By stack"):
        assert sum(number for topic, _, number in rows if topic == chart) == 15
    [usage] = [item for topic, item, _ in rows if topic == "Usage"]
    assert "2026-03-02 08:00 to 2026-03-09 08:00" in usage and "may still be in use" in usage


def test_a_service_comes_with_its_drift_callers_copies_and_facts(book, company):
    def of(short, *columns):
        rows = table(book["Services"], "Address", *columns)
        [values] = [values for address, *values in rows if company.short(address) == short]
        return values

    assert [of(f"{each}/crm", "Drift") for each in ("dev", "test", "prod")] == (
        [["drifted"], ["as baseline"], ["baseline"]]
    )
    assert of("prod/crm", "Callers", "Last used", "WSDL", "Copies that differ") == [
        *("10.1.1.9, 10.1.1.8", datetime(2026, 3, 9, 8)),
        *(company.url("prod/crm?wsdl"), company.url("wiki/old-crm.wsdl")),
    ]
    assert of("dead/Telex.asmx", "State", "Up", "Callers") == ["No answer", "no", "10.1.1.9"]
    assert of("erp/Retired.asmx", "Reason") == ["The server answered 404 Not Found."]
    assert of("erp/Stock.asmx", "Reason") == [
        f"Missing {company.url('erp/missing.xsd')}: the server answered 404 Not Found."
    ]
    having_facts = "erp/Billing.asmx", "dead/hr/pay", "dead/Fax.asmx"
    assert [of(each, "Cost centre (seeds)")[0] for each in having_facts] == ["4711", "4712", "4713"]
    places = "prod/crm", "erp/Billing.asmx", "dev/crm", "net.tcp://erp/Pricing"
    assert [of(each, "Use")[0] for each in places] == [
        *("Called", "No requests logged", "Not covered by the logs", "Not covered by the logs")
    ]


def test_operations_drift_usage_and_gaps(book):
    operations = table(book["Operations"], "Service", "Environment", "Operation")
    assert len(operations) == 10 and ("Customer", "dev", "Merge") in operations
    assert table(book["Drift"], "Environment", "Severity", "Where") == [
        ("dev", "breaking", "List"),
        ("dev", "compatible", "Merge"),
    ]
    assert {row for row in table(book["Usage"], "Service", "Caller", "Requests") if row[1]} == {
        ("Customer", "10.1.1.9", 3),
        ("Customer", "10.1.1.8", 2),
        ("Hotels", "10.1.1.9", 1),
        ("Fax", "10.1.1.9", 4),
        ("Telex.asmx", "10.1.1.9", 5),
    }
    gaps = table(book["Gaps"], "Run", "Host", "Remedy")
    assert {run for run, _, _ in gaps} == {1, 2, 3}
    assert ("The server answered 401 Unauthorized.",) in table(book["Gaps"], "Reason")
    assert any(host == "127.0.0.6" and "credentials.toml" in remedy for _, host, remedy in gaps)


def test_crawled_text_is_never_a_formula(book, written):
    cells = [cell for sheet in book for row in sheet.rows for cell in row if cell.value == FORMULA]

    assert [cell.data_type for cell in cells] == ["s"] * 3  # An owner, its count, and a fact.
    with ZipFile(written / "inventory.xlsx") as parts:
        assert [name for name in parts.namelist() if b"<f>" in parts.read(name)] == []


def test_the_page_has_the_same_rows_and_crawled_text_is_never_markup(book, written):
    page = html.fromstring((written / "inventory.html").read_bytes())

    for sheet in book.worksheets[1:]:
        assert len(page.xpath(f"//*[@id='{sheet.title}']//tbody/tr")) == sheet.max_row - 1
    assert MARKUP in page.xpath("//td/text()") and MARKUP in page.xpath("//li/span/text()")
    assert page.xpath("//*[@src or @onerror] | //link | //a[not(starts-with(@href, '#'))]") == []


@pytest.mark.slow
@pytest.mark.parametrize("width", [375, 1366])
def test_the_page_fits_and_filters_in_chromium(written, width):
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        tab = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        seen = []
        for event in ("request", "pageerror", "console"):
            tab.on(event, lambda each: seen.append(each))
        tab.goto((written / "inventory.html").as_uri())
        tab.get_by_label("Filter Services").fill("finance PROD")

        shown = tab.locator("#Services tbody tr:visible td:first-child").all_inner_texts()
        assert shown == ["Billing", "Treasury"]
        assert tab.evaluate("document.documentElement.scrollWidth") == width
        assert tab.title().startswith("SOAP services") and len(seen) == 1


def test_a_comparison_that_is_left_out_gives_a_command_that_makes_it(company, monkeypatch):
    monkeypatch.setattr(drift, "MAX_SECONDS", 0)

    [row] = company.records("inventory", "--drift")

    command = re.search("`wsdlhunter (.*)`", row["difference"])[1].split()
    assert "operation removed" in company.run(*command, status=1).stdout


def test_an_unknown_format_is_explained(company):
    with pytest.raises(UserError, match=r"\.xlsx, \.html"):
        company.run("report", "inventory.pdf")


@pytest.mark.parametrize("format_", FORMATS)
def test_an_empty_catalog_gives_a_report_that_says_so(tmp_path, format_):
    catalog = Catalog.open(Config(db=str(tmp_path / "c.db")), create=True)
    with catalog, (tmp_path / "report").open("wb") as file:
        report = write_report(catalog, file, format_)

    assert set(report.figures.values()) == {0}
    assert "no access log" in report.notes[0][1] and "No crawl has ended" in report.notes[1][1]
