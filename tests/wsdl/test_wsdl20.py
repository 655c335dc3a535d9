import pytest

from tests.wsdl.samples import element, read, request, schema
from wsdlhunter.wsdl.diff.services import compare
from wsdlhunter.wsdl.samples.request import sample_request

W3 = "http://www.w3.org/ns/wsdl"
TYPES = schema(request(element("symbol")) + element("Price", "xs:double") + element("Token"))
INTERFACE = """<interface name="Base"><fault name="Denied" element="t:Token"/>
    <operation name="Ping"><input element="#none"/></operation></interface>
  <interface name="Quotes" extends="t:Base">
    <operation name="Get" x:safe="true"><documentation>One price.</documentation>
      <input element="t:Get"/><output element="t:Price"/><outfault ref="t:Denied"/></operation>
  </interface>"""
BINDINGS = f"""<binding name="Soap" interface="t:Quotes" type="{W3}/soap" soap:version="1.1">
    <operation ref="t:Get" soap:action="urn:get">
      <input><soap:header element="t:Token" required="true"/></input></operation></binding>
  <binding name="Http" interface="t:Quotes" type="{W3}/http">
    <operation ref="t:Get" http:location="quotes/{{symbol}}"/></binding>
  <binding name="Reusable" type="{W3}/soap"/>"""
SERVICE = """<service name="Quote" interface="t:Quotes"><documentation>Prices.</documentation>
    <endpoint name="A" binding="t:Soap" address="http://quotes.com/soap"/>
    <endpoint name="B" binding="t:Http" address="http://10.0.0.1/"
      http:authenticationScheme="basic"/>
    <endpoint name="C" binding="t:Reusable" address="http://quotes.com/soap12"/></service>"""


def description(body):
    return (
        f'<description xmlns="{W3}" xmlns:soap="{W3}/soap" xmlns:http="{W3}/http" '
        f'xmlns:x="{W3}-extensions" xmlns:t="urn:t" targetNamespace="urn:t">{body}</description>'
    )


ABSTRACT = f"<types>{TYPES}</types>{INTERFACE}"
WHOLE = description(ABSTRACT + BINDINGS + SERVICE)


def operations(text, files=None):
    return {each.name: each for each in read(text, files).services[0].operations}


def test_service_has_its_endpoints_and_inherited_operations():
    found = read(WHOLE)
    [service] = found.services
    assert (found.wsdl_version, found.problems, service.documentation) == ("2.0", (), "Prices.")
    assert [(e.protocol, e.flag) for e in service.endpoints] == [
        ("soap11", None),
        ("http", "private"),
        ("soap12", None),
    ]
    assert service.security == ("http-basic",)
    assert [(op.name, op.pattern) for op in service.operations] == [
        ("Get", "request-response"),
        ("Ping", "one-way"),
    ]
    assert sorted(op.name for op in found.operations) == ["Get", "Ping"]


def test_operation_has_its_fields_faults_and_headers():
    get = operations(WHOLE)["Get"]
    assert get.documentation == "One price."
    assert [field.name for field in get.input.fields[0].type.fields] == ["symbol"]
    assert [(fault.name, fault.fields[0].name) for fault in get.faults] == [("Denied", "Token")]
    assert [(b.protocol, b.action, b.location) for b in get.bindings] == [
        ("soap11", "urn:get", ""),
        ("http-get", "", "quotes/{symbol}"),
        ("soap12", "", ""),
    ]
    assert [(h.name, h.min_occurs) for h in get.bindings[0].input.headers] == [("Token", 1)]


def test_operation_that_no_binding_lists_is_bound_by_default():
    ping = operations(WHOLE)["Ping"]
    assert [bound.protocol for bound in ping.bindings] == ["soap11", "http-post", "soap12"]
    assert ping.input.fields == ()


@pytest.mark.parametrize(
    "link", ['<include location="a"/>', '<import namespace="urn:t" location="a"/>']
)
def test_split_description_offers_the_same(link):
    types = '<xs:import xmlns:xs="http://www.w3.org/2001/XMLSchema" schemaLocation="t.xsd"/>'
    files = {"a": description(f"<types>{types}</types>{INTERFACE}"), "t.xsd": TYPES}
    split = read(description(link + BINDINGS + SERVICE), files)
    assert split.problems == ()
    assert compare(read(WHOLE).offers[0], split.offers[0]) == []


def test_missing_interface_leaves_the_operations_that_bindings_name():
    root = description('<include location="gone"/>' + BINDINGS + SERVICE)
    assert not read(root).complete
    assert [(op.name, op.declared) for op in operations(root).values()] == [("Get", False)]


def test_interfaces_that_extend_each_other_are_read_and_reported():
    looped = WHOLE.replace('name="Base"', 'name="Base" extends="t:Quotes"')
    assert sorted(operations(looped)) == ["Get", "Ping"]
    assert "extends itself" in read(looped).problems[0]


def test_draft_namespace_is_read():
    draft = read(WHOLE.replace(W3, "http://www.w3.org/2006/01/wsdl"))
    assert compare(read(WHOLE).offers[0], draft.offers[0]) == []


def test_changes_and_requests_work_as_for_version_1_1():
    [old], [new] = (read(text).offers for text in (WHOLE, WHOLE.replace('"symbol"', '"isin"')))
    assert [(change.severity, change.path) for change in compare(old, new)] == [
        ("breaking", "Get/request/symbol"),
        ("breaking", "Get/request/isin"),
    ]
    assert "<symbol>string</symbol>" in sample_request(old, old.operations[0]).envelope
