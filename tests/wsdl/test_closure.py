import pytest

from tests.wsdl.samples import BASE, URL, closure_of, read, schema, wsdl
from wsdlhunter.wsdl.closure import gather
from wsdlhunter.wsdl.document import parse


def includes(*locations):
    return "".join(f'<xs:include schemaLocation="{location}"/>' for location in locations)


def test_each_location_is_loaded_once_breadth_first():
    files = {"a": includes("c", "b"), "b": includes("a"), "c": includes(URL)}
    asked = []

    def load(reference):
        asked.append(reference.location.removeprefix(BASE))
        return parse(schema(files[asked[-1]]).encode(), reference.location)

    closure = gather(parse(wsdl(includes("a", "b")).encode(), URL), load)
    assert asked == ["a", "b", "c"]
    assert closure.complete
    assert closure.documents[0] is closure.root is closure.resolved[URL]


def test_locations_that_redirect_to_one_url_are_one_document():
    root = parse(wsdl(includes("a", "b")).encode(), URL)
    closure = gather(root, lambda reference: parse(schema().encode(), BASE + "real"))
    assert [document.url for document in closure.documents] == [URL, BASE + "real"]
    assert closure.resolved[BASE + "a"] is closure.resolved[BASE + "b"]


def test_import_cycle_is_reported():
    files = {"a": schema(includes("b")), "b": schema(includes("a"))}
    assert any("cycle" in problem for problem in read(wsdl(includes("a")), files).problems)


def test_missing_well_known_schema_leaves_the_closure_complete():
    imported = '<xs:import namespace="http://www.w3.org/2005/05/xmlmime" schemaLocation="m.xsd"/>'
    assert closure_of(wsdl(imported)).complete
    assert len(closure_of(wsdl(imported), {"m.xsd": schema()}).documents) == 2


@pytest.mark.parametrize("location", ["file:///a.xsd", "FILE:///a.xsd"])
def test_only_a_local_document_may_import_a_local_file(location):
    root, files = wsdl(includes(location)), {"file:///a.xsd": schema()}
    assert "local file" in closure_of(root, files).missing[0].reason
    assert closure_of(root, files, url="file:///root.wsdl").complete


@pytest.mark.parametrize(
    ("limit", "setting"),
    [
        ({"depth": 3}, "WSDLHUNTER_MAX_IMPORT_DEPTH"),
        ({"documents": 3}, "WSDLHUNTER_MAX_IMPORTS"),
        ({"closure_bytes": 2000}, "WSDLHUNTER_MAX_CLOSURE_BYTES"),
    ],
)
def test_refusal_names_its_limit(limit, setting):
    files = {str(n): schema(includes(n + 1)) for n in range(20)}
    [missing] = closure_of(wsdl(includes(0)), files, **limit).missing
    assert setting in missing.reason
