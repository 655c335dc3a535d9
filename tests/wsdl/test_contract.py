import os
import subprocess
import sys

import pytest

from tests.wsdl.samples import element, extension, read, request, schema, sequence, wsdl
from wsdlhunter.wsdl.contract import MAX_FIELD_NAMES, contract_hash, field_names

FIELDS = element("from", "t:Place") + element("to", "t:Place")
PLACE = sequence("Place", element("code") + element("near", "t:Place", 'minOccurs="0"'))
TYPES = request(FIELDS, PLACE)
ORIGINAL = wsdl(TYPES)


def digest(text, files=None):
    return contract_hash(read(text, files).offers[0])


SAME = {
    "address": ORIGINAL.replace("quotes.com", "quotes.net"),
    "prefix": ORIGINAL.replace("xs:", "s:").replace("xmlns:xs", "xmlns:s"),
    "documentation": ORIGINAL.replace("<input m", "<documentation>Hi</documentation><input m"),
    "type name": ORIGINAL.replace("Place", "Spot"),
    "message name": ORIGINAL.replace('In"', 'Request"'),
    "part name": ORIGINAL.replace('name="p"', 'name="parameters"'),
    "order of declarations": wsdl(PLACE + request(FIELDS)),
    "unused type": wsdl(TYPES + sequence("Unused", element("x"))),
    "copy of a type": wsdl(
        request(
            element("from", "t:Place") + element("to", "t:Spot"),
            PLACE + PLACE.replace("Place", "Spot"),
        )
    ),
    "field moved to a base": wsdl(
        element("Get", "t:R")
        + extension("R", "Base", element("to", "t:Place"))
        + sequence("Base", element("from", "t:Place"))
        + PLACE
    ),
}
DIFFERENT = {
    "field name": ORIGINAL.replace('"code"', '"id"'),
    "field type": ORIGINAL.replace("xs:string", "xs:int"),
    "cardinality": ORIGINAL.replace('minOccurs="0"', 'minOccurs="1"'),
    "field order": wsdl(request(element("to", "t:Place") + element("from", "t:Place"), PLACE)),
    "recursion target": ORIGINAL.replace('"near" type="t:Place"', '"near" type="t:R"'),
    "qualification": ORIGINAL.replace("<xs:schema ", '<xs:schema elementFormDefault="qualified" '),
    "namespace": ORIGINAL.replace("urn:t", "urn:u"),
    "action": ORIGINAL.replace("urn:get", "urn:fetch"),
    "style": ORIGINAL.replace('"document"', '"rpc"'),
    "use": ORIGINAL.replace("literal", "encoded"),
    "soap version": ORIGINAL.replace("<soap:", "<soap12:"),
    "subtype": wsdl(TYPES + extension("Port", "Place", element("depth"))),
}


@pytest.mark.parametrize("change", SAME)
def test_change_that_no_client_sees_keeps_the_hash(change):
    assert SAME[change] != ORIGINAL
    assert digest(SAME[change]) == digest(ORIGINAL)


@pytest.mark.parametrize("change", DIFFERENT)
def test_change_on_the_wire_changes_the_hash(change):
    assert digest(DIFFERENT[change]) != digest(ORIGINAL)


def test_splitting_into_files_keeps_the_hash():
    split = wsdl('<xs:include schemaLocation="t.xsd"/>')
    assert digest(split, {"t.xsd": schema(TYPES)}) == digest(ORIGINAL)


def test_type_names_count_under_soap_encoding():
    encoded = DIFFERENT["use"]
    assert digest(encoded) != digest(encoded.replace("Place", "Spot"))


def test_hash_does_not_depend_on_having_a_well_known_schema():
    namespace = "http://www.w3.org/2005/05/xmlmime"
    imported = f'<xs:import namespace="{namespace}" schemaLocation="m.xsd"/>'
    root = wsdl(imported + request(element("a", "m:hexBinary", f'xmlns:m="{namespace}"')))
    copy = schema(sequence("hexBinary", element("b")), f'targetNamespace="{namespace}"')
    assert digest(root) == digest(root, {"m.xsd": copy})


def test_hash_is_the_same_in_another_process():
    code = "from tests.wsdl.test_contract import *; print(digest(ORIGINAL))"
    environment = {**os.environ, "PYTHONHASHSEED": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output.strip() == digest(ORIGINAL)


def test_change_at_the_end_of_a_huge_name_is_seen():
    names = ("a" * 100_000 + last for last in "xy")
    assert len({digest(ORIGINAL.replace("code", name)) for name in names}) == 2


def test_field_names_cover_fields_and_named_types_once():
    names = field_names(read(ORIGINAL).offers[0])
    assert names == ["Get", "R", "from", "Place", "to", "code", "near"]


def test_field_names_are_bounded():
    many = "".join(element(f"a{n}") for n in range(MAX_FIELD_NAMES * 2))
    assert len(field_names(read(wsdl(request(many))).offers[0])) == MAX_FIELD_NAMES
