"""Write a report as a workbook or as a page."""

from collections.abc import Iterator
from typing import IO, Any

from wsdlhunter.catalog.database import Catalog
from wsdlhunter.report.contents import Report, gather
from wsdlhunter.report.page import page_parts
from wsdlhunter.spreadsheets import Sheet, write_workbook

FORMATS = ("xlsx", "html")


def write_report(catalog: Catalog, target: IO[bytes], format_: str) -> Report:
    """All of it shows the catalog at one moment, even during a crawl."""
    with catalog.snapshot() as connection:
        report = gather(connection)
        if format_ == "html":
            target.writelines(part.encode() for part in page_parts(report))
        else:
            summary = Sheet("Summary", ("Topic", "Item", "Number"), _summary(report), ["Item"])
            write_workbook(target, [summary, *report.sheets])
    return report


def _summary(report: Report) -> Iterator[tuple[Any, ...]]:
    yield "Made", f"{report.made_at:%Y-%m-%d %H:%M} UTC. All times are UTC.", None
    yield from ((topic, note, None) for topic, note in report.notes)
    yield from (("In all", name, number) for name, number in report.figures.items())
    for title, shares in report.charts.items():
        yield from ((title, name, number) for name, number in shares)
