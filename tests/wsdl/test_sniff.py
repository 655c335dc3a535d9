import subprocess
import sys

import pytest

from tests.wsdl.samples import definitions, schema
from wsdlhunter.wsdl.xml.sniff import root_element, sniff

WSDL = definitions()
DECLARATION = '<?xml version="1.0"?>'


@pytest.mark.parametrize(
    "before",
    [
        "",
        "\ufeff",
        "\ufeff\ufeff" + DECLARATION,
        "\n\n  " + DECLARATION,
        f"<!-- {'<html> ' * 50_000} -->",
        '<?xml-stylesheet href="a>b.xsl"?>',
        '<!DOCTYPE definitions [<!-- it\'s --><!ENTITY a "]>">]>',
        "<br />\n<b>Warning</b>: Undefined index in <b>a.php</b><br />\n" + DECLARATION,
        "Notice: Undefined variable in a.php on line 3\n",
    ],
    ids=lambda text: repr(text[:20]),
)
def test_wsdl_is_found_after_whatever_precedes_it(before):
    assert sniff((before + WSDL).encode()) == "wsdl"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encodings_are_recognised(encoding):
    assert sniff(WSDL.encode(encoding)) == "wsdl"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('<description xmlns="http://www.w3.org/ns/wsdl"/>', "wsdl"),
        ("<w:description xmlns:w='http://www.w3.org/2006/01/wsdl'/>", "wsdl"),
        (schema(), "xsd"),
        ('<schema xmlns="http://www.w3.org/1999/XMLSchema"/>', "xsd"),
        ('<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"/>', None),
        ('<a xmlns:w="http://schemas.xmlsoap.org/wsdl/"/>', None),
        ("", None),
    ],
)
def test_kind_follows_the_root_element(text, kind):
    assert sniff(text.encode()) == kind


@pytest.mark.parametrize(
    "page",
    [
        "<!DOCTYPE html><html><body><textarea>{}</textarea></body></html>",
        "<div>Warning: an example<pre>{}</pre></div>",
        "<p>Our WSDL:</p>{}",
        "# How to call the service\n```xml\n{}\n```\n",
    ],
)
def test_page_that_quotes_a_wsdl_is_not_one(page):
    assert sniff(page.format(WSDL).encode()) is None


def test_root_element_of_other_xml_is_named():
    assert root_element(b'<d:discovery a="xmlns:d" xmlns:d="urn:d"/>') == ("urn:d", "discovery")


def test_sniffing_does_not_import_lxml():
    code = "import sys, wsdlhunter.wsdl.xml.sniff; sys.exit('lxml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
