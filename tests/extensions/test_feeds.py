from io import BytesIO
from pathlib import Path

import pytest
from lxml import etree

from wsdlhunter.extensions.feeds import TextCsvExporter, TextXmlExporter

ITEM = {"name": "=a\x1b[2J\x07", "tags": ["b\x08", "c"]}


def exported(kind):
    exporter = kind(file := BytesIO())
    exporter.start_exporting()
    exporter.export_item(ITEM)
    exporter.finish_exporting()
    return file.getvalue()


def test_csv_holds_no_control_character_and_no_formula():
    assert exported(TextCsvExporter).decode().split() == [
        "name,tags",
        '\'=a\ufffd[2J\ufffd,"b\ufffd,c"',
    ]


def test_xml_is_well_formed():
    assert etree.fromstring(exported(TextXmlExporter)).findtext("item/tags/value") == "b\ufffd"


@pytest.mark.slow
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
@pytest.mark.parametrize("format_", ["csv", "json"])
def test_full_disk_under_a_feed_fails_the_run_with_one_message(hunter, registry, format_):
    registry.publish("Quotes")

    log = hunter.crawl("seekda-like", f"-O/dev/full:{format_}", url=registry.url, status=2)

    assert log.count("No space left on device") == 1 and "Stored" not in log
    assert hunter.column("SELECT outcome FROM runs") == ["failed"]
    hunter.crawl("seekda-like", url=registry.url)
    assert hunter.rows("SELECT outcome, services FROM runs") == [("finished", 1)]
