"""Write a report as a workbook or as a page."""

from collections.abc import Iterator
from typing import IO, Any

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.report.contents import ABOUT, Report, gather
from wsdlhunter.report.page import page_parts
from wsdlhunter.spreadsheets import Sheet, write_workbook

FORMATS = ("xlsx", "html")

_SUMMARY = ("Topic", "Item", "Number", "% of services")


def write_report(catalog: Catalog, target: IO[bytes], format_: str) -> Report:
    """All of it shows the catalog at one moment, even during a crawl."""
    with catalog.snapshot() as connection:
        report = gather(connection)
        if format_ == "html":
            target.writelines(part.encode() for part in page_parts(report))
        else:
            summary = Sheet("Summary", _SUMMARY, _summary(report), ["Item"], bars=_SUMMARY[-1:])
            write_workbook(target, [summary, *report.sheets])
    return report


def _summary(report: Report) -> Iterator[tuple[Any, ...]]:
    made = f"Made by wsdlhunter on {report.made_at:%Y-%m-%d at %H:%M}. All times are UTC."
    yield "SOAP services", made, None, None
    yield from (("In all", name, number, None) for name, number in report.figures.items())
    yield from ((topic, note, None, None) for topic, note in report.notes)
    yield from ((f"Sheet “{title}”", text, None, None) for title, text in ABOUT.items())
    for title, shares in report.charts.items():
        for name, number in shares:
            yield title, name, number, round(100 * number / report.figures["Services"])
