"""WSDLs whose components come in parts, or not at all."""

import pytest

from tests.wsdl.samples import BINDING, MESSAGE, PORT_TYPE, SERVICE, definitions, read, wsdl
from wsdlhunter.wsdl.outline import outline, signature, unknown_operations

IMPORT = '<import namespace="urn:t" location="more.wsdl"/>'


def put(text):
    return text.replace('name="Get"', 'name="Put"')


@pytest.mark.parametrize("imported", [False, True])
def test_port_type_and_binding_in_parts_are_joined(imported):
    more = put(PORT_TYPE + BINDING) + PORT_TYPE
    root = wsdl(service=SERVICE + (IMPORT if imported else more))
    [service] = read(root, {"more.wsdl": definitions(more)}).services
    assert [(op.name, len(op.bindings)) for op in service.operations] == [("Get", 1), ("Put", 1)]


def test_interface_in_parts_is_joined():
    parts = "".join(f'<interface name="I"><operation name="{n}"/></interface>' for n in "ABA")
    found = read(f'<description xmlns="http://www.w3.org/ns/wsdl">{parts}</description>')
    assert [operation.name for operation in found.operations] == ["A", "B"]


def test_port_keeps_each_of_its_addresses_once():
    more = "".join(f'<soap:address location="{url}"/>' for url in ("", *["http://localhost/"] * 2))
    found = read(wsdl(service=SERVICE.replace("</port>", more + "</port>")))
    assert [(each.name, each.address, each.flag) for each in found.endpoints] == [
        ("P", "http://quotes.com/soap", None),
        ("P", "http://localhost/", "localhost"),
    ]


@pytest.mark.parametrize("left", [PORT_TYPE + BINDING, BINDING])
def test_fields_of_a_missing_message_are_unknown(left):
    [operation] = read(definitions(IMPORT + left + SERVICE)).services[0].operations
    assert signature(operation) == "Get(?)"
    assert [node.note.partition(":")[0] for node in outline(operation.input)] == ["unknown"]


def test_empty_message_and_port_type_are_known():
    [service] = read(wsdl(message='<message name="In"/>')).services
    assert (signature(service.operations[0]), outline(service.operations[0].input)) == ("Get()", [])
    empty = wsdl(port_type='<portType name="Port"/>')
    assert not unknown_operations(read(empty).services[0])


@pytest.mark.parametrize("left", [SERVICE, MESSAGE, '<binding name="B" type="t:Port"/>' + SERVICE])
def test_operations_of_a_missing_port_type_are_unknown(left):
    assert "are unknown" in unknown_operations(read(definitions(IMPORT + left)).offers[0])
