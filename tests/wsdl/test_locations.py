from xml.etree import ElementTree

import pytest

from tests.wsdl.samples import GET, closure_of, read, schema, wsdl
from wsdlhunter.wsdl.bundle import ROOT_NAME, bundle

INCLUDE = '<xs:include schemaLocation="t.xsd"/>'


def test_xml_base_moves_imports_and_is_left_out_of_the_bundle():
    root = wsdl(INCLUDE).replace("<types>", '<types xml:base="b/">')
    root = root.replace("<definitions ", '<definitions xml:base="/a/" ')
    closure = closure_of(root, {"a/b/t.xsd": schema(GET)})
    copy = bundle(closure)[ROOT_NAME]
    assert closure.complete
    assert b'schemaLocation="t.xsd"' in copy and b"xml:base" not in copy


def test_password_in_an_import_or_an_address_is_dropped():
    root = wsdl(INCLUDE.replace("t.xsd", "http://bob:secret@soap.test/a b.xsd"))
    found = read(root.replace("//quotes.com", "//bob:secret@quotes.com"))
    assert found.endpoints[0].address == "http://quotes.com/soap"
    assert found.missing and "secret" not in repr((found.missing, found.problems))


@pytest.mark.parametrize("address", ["http://@HOST@:@PORT@/a", "http://SERVER_URL/a"])
def test_placeholder_address_is_kept_and_flagged(address):
    [endpoint] = read(wsdl().replace("http://quotes.com/soap", address)).endpoints
    assert (endpoint.address, endpoint.flag) == (address, "placeholder")


def test_template_for_a_namespace_gives_a_bundle_that_any_parser_reads():
    root = wsdl().replace("urn:t", "urn:${name}")
    assert read(root).operations[0].input.fields[0].type.builtin == "string"
    assert all("namespace name" in problem for problem in read(root).problems)
    copy = ElementTree.fromstring(bundle(closure_of(root))[ROOT_NAME])
    assert copy.get("targetNamespace") == "urn:$%7Bname%7D"


@pytest.mark.parametrize(
    ("prefixes", "stack"),
    [("SOAP-ENV SOAP-ENC SOAP DIME WSDL", "gSOAP"), ("soapenc11 soapenc12 wsdlsoap", "XFire")],
)
def test_saved_file_shows_its_stack_by_its_prefixes(prefixes, stack):
    declared = "".join(f'xmlns:{prefix}="urn:{prefix}" ' for prefix in prefixes.split())
    assert read(wsdl().replace("<definitions ", f"<definitions {declared}")).stack == stack
