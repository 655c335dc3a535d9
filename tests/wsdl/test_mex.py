import pytest

from tests.support.documents import XSD, schema, wsdl
from tests.support.mex import metadata
from wsdlhunter.wsdl.bundle import bundle
from wsdlhunter.wsdl.loading import ClosureBuilder, Original
from wsdlhunter.wsdl.reading.describe import describe
from wsdlhunter.wsdl.xml.sniff import sniff

URL = "http://a.example/A.svc/mex"
WSDL = "http://schemas.xmlsoap.org/wsdl/"


def closure_of(*sections):
    answer = Original.of(URL, metadata(*sections).encode())
    return ClosureBuilder().build(answer, lambda address: "http-404", web=True)


def operations(closure):
    [service] = describe(closure, {}).offers
    return [operation.name for operation in service.operations]


@pytest.mark.parametrize("location", ["", "http://back-end/A.svc?xsd=xsd0"])
def test_imports_are_found_by_namespace_whatever_their_location(location):
    root = wsdl(schema_at="@").replace("@", location)
    closure = closure_of(schema(), root)
    assert [each.kind for each in closure.documents] == ["wsdl", "xsd"]
    assert closure.complete
    assert operations(closure) == ["Get"]
    assert b"mex-section" not in b"".join(bundle(closure).values())


def test_sections_that_import_each_other_are_read_once():
    def importing(namespace):
        return f'<import namespace="{namespace}" location=""/>'

    other = (
        f'<definitions xmlns="{WSDL}" targetNamespace="urn:o">{importing("urn:s")}</definitions>'
    )
    root = wsdl().replace("<types>", importing("urn:o") + "<types>")
    assert len(closure_of(other, root).documents) == 2


def test_a_section_that_nothing_imports_is_kept():
    closure = closure_of(wsdl(), f'<schema xmlns="{XSD}" targetNamespace="urn:alone"/>')
    assert closure.documents[1].target_namespace == "urn:alone"


def test_an_import_that_the_answer_lacks_is_missing():
    closure = closure_of(wsdl(schema_at="http://a.example/a.xsd"))
    assert [each.location for each in closure.missing] == ["http://a.example/a.xsd"]


def test_an_answer_without_a_wsdl_is_none():
    assert [sniff(metadata(*s).encode()) for s in ([], [schema()], [wsdl()])] == [
        None,
        None,
        "wsdl",
    ]
