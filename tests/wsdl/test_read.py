import pytest

from tests.wsdl.samples import (
    BINDING,
    GET,
    MESSAGE,
    PORT_TYPE,
    SERVICE,
    closure_of,
    definitions,
    read,
    wsdl,
)
from wsdlhunter.wsdl.reading.addresses import flag_address
from wsdlhunter.wsdl.reading.describe import describe

BODY = '<soap:body use="literal"/>'
TWO_PARTS = """<message name="In">
  <part name="p" element="t:Get"/><part name="extra" type="xs:base64Binary"/></message>"""
IMPORT = '<import namespace="urn:t" location="rest.wsdl"/>'


def names(things):
    return [thing.name for thing in things]


def port(name, binding, extension="soap"):
    address = f'<{extension}:address location="http://quotes.com/"/>'
    return f'<port name="{name}" binding="t:{binding}">{address}</port>'


def test_sound_wsdl_is_described_without_problems():
    description = read(wsdl())
    [service] = description.offers
    [operation], [endpoint] = service.operations, service.endpoints
    [bound] = operation.bindings
    assert (description.wsdl_version, description.name, description.problems) == ("1.1", "Port", ())
    assert (service.kind, service.name, operation.pattern) == ("service", "Quote", "one-way")
    assert (endpoint.address, endpoint.protocol) == ("http://quotes.com/soap", "soap11")
    assert (bound.style, bound.action, bound.input.use) == ("document", "urn:get", "literal")


def test_wsdl_without_a_service_offers_its_interface():
    [offer] = read(wsdl(service="")).offers
    assert (offer.kind, offer.name, names(offer.operations)) == ("interface", "Port", ["Get"])


def test_service_is_read_across_wsdl_imports():
    description = read(definitions(IMPORT + SERVICE), {"rest.wsdl": wsdl(service="")})
    assert (names(description.services[0].operations), description.problems) == (["Get"], ())


def test_operation_repeated_for_http_is_listed_once():
    http = """<message name="GetIn"><part name="symbol" type="xs:string"/></message>
    <portType name="Http"><operation name="Get"><input message="t:GetIn"/></operation></portType>
    <binding name="H" type="t:Http"><http:binding verb="GET"/><operation name="Get">
      <http:operation location="/Get"/><input><http:urlEncoded/></input></operation></binding>"""
    soap12 = BINDING.replace("soap:", "soap12:").replace('"B"', '"B12"')
    ports = port("a", "H", "http") + port("b", "B") + port("c", "B12", "soap12")
    service = f'<service name="Quote">{ports}</service>'
    description = read(wsdl(message=http + MESSAGE, binding=BINDING + soap12, service=service))
    [operation] = description.services[0].operations
    get = operation.bindings[-1]
    assert [e.protocol for e in description.endpoints] == ["http-get", "soap11", "soap12"]
    assert names(operation.input.fields) == ["Get"]
    assert (get.location, names(get.input.body)) == ("/Get", ["symbol"])


def test_overloads_stay_and_are_bound_by_message_name():
    declared = '<operation name="Get"><input name="{0}" message="t:In"/></operation>'
    bound = (
        '<operation name="Get"><soap:operation soapAction="{0}"/><input name="{0}"/></operation>'
    )
    port_type = f'<portType name="Port">{declared.format("a")}{declared.format("b")}</portType>'
    operations = bound.format("b") + bound.format("a")
    binding = f'<binding name="B" type="t:Port"><soap:binding/>{operations}</binding>'
    found = read(wsdl(port_type=port_type, binding=binding)).services[0].operations
    assert [(op.input.name, op.bindings[0].action) for op in found] == [("a", "a"), ("b", "b")]


def test_each_service_has_only_its_own_operations():
    other = (PORT_TYPE + BINDING + SERVICE).replace("Port", "Port2").replace('B"', 'B2"')
    other = other.replace('"Get"', '"Put"').replace("Quote", "Other")
    services = read(wsdl(service=SERVICE + other)).services
    assert {s.name: names(s.operations) for s in services} == {"Quote": ["Get"], "Other": ["Put"]}


def test_services_of_one_name_pool_their_ports():
    [service] = read(wsdl(service=SERVICE + SERVICE.replace('"P"', '"Q"'))).services
    assert names(service.endpoints) == ["P", "Q"]


def test_dangling_binding_leaves_the_service_its_operations():
    description = read(wsdl(binding=""))
    assert names(description.services[0].operations) == ["Get"]
    assert description.problems == ("the binding {urn:t}B is not defined",)


def test_binding_names_the_operations_of_a_missing_port_type():
    description = read(definitions(IMPORT + BINDING + SERVICE))
    [operation] = description.services[0].operations
    assert (operation.name, operation.declared, description.complete) == ("Get", False, False)


@pytest.mark.parametrize("reference", ["In", "nowhere:In"])
def test_reference_with_a_wrong_prefix_is_followed_and_reported(reference):
    description = read(wsdl(port_type=PORT_TYPE.replace("t:In", reference)))
    assert names(description.operations[0].input.fields) == ["Get"]
    assert description.problems


def test_faults_and_documentation_are_read():
    more = """<documentation> Gets
      a <b>quote</b></documentation><output message="t:In"/><fault name="Bad" message="t:In"/>"""
    port_type = PORT_TYPE.replace("</operation>", more + "</operation>")
    [operation] = read(wsdl(port_type=port_type)).operations
    assert (operation.documentation, names(operation.faults)) == ("Gets a quote", ["Bad"])
    assert operation.pattern == "request-response"


def payload(layout, message=TWO_PARTS, style="document"):
    binding = BINDING.replace(BODY, layout).replace("document", style)
    return read(wsdl(message=message, binding=binding)).operations[0].bindings[0].input


def test_header_part_is_left_out_of_the_body():
    found = payload(BODY + '<soap:header message="t:In" part="extra"/>')
    assert (names(found.body), names(found.headers)) == (["Get"], ["extra"])


def test_body_holds_only_the_parts_it_names():
    assert names(payload('<soap:body parts="extra"/>').body) == ["extra"]


def test_mime_part_is_an_attachment():
    found = payload(
        f"<mime:multipartRelated><mime:part>{BODY}</mime:part><mime:part>"
        '<mime:content part="extra" type="image/png"/></mime:part></mime:multipartRelated>'
    )
    assert (names(found.body), found.attachments[0].content_types) == (["Get"], ("image/png",))


def test_rpc_wrapper_is_in_the_namespace_of_the_body():
    found = payload('<soap:body use="encoded" namespace="urn:rpc"/>', style="rpc")
    assert (found.use, found.wrapper) == ("encoded", ("urn:rpc", "Get"))


def test_security_is_gathered_through_policy_references():
    wsp = 'xmlns:p="http://www.w3.org/ns/ws-policy" xmlns:sp="urn:sp"'
    policies = f"""
    <p:Policy {wsp} xml:id="a"><sp:HttpsToken/><p:PolicyReference URI="#b"/></p:Policy>
    <p:Policy {wsp} xml:id="b"><sp:UsernameToken/><p:PolicyReference URI="#a"/></p:Policy>
    <p:Policy {wsp} xml:id="unused"><sp:X509Token/></p:Policy>"""
    binding = BINDING.replace(BODY, f'{BODY}<p:PolicyReference {wsp} URI="#a"/>')
    assert read(wsdl(binding=policies + binding)).offers[0].security == ("https", "username-token")


@pytest.mark.parametrize(
    ("text", "headers", "stack"),
    [
        (wsdl(), {}, None),
        ("<!-- Published by JAX-WS RI at http://jax-ws.dev.java.net. -->" + wsdl(), {}, "Metro"),
        (definitions("<!--WSDL created by Apache Axis version: 1.4-->"), {}, "Axis"),
        (wsdl(), {"server": "gSOAP/2.8"}, "gSOAP"),
        (wsdl(), {"x-powered-by": "PHP/8.2"}, "PHP"),
        (wsdl(service=SERVICE.replace("/soap", "/Quote.asmx")), {}, "ASMX"),
        (wsdl(service=SERVICE.replace('"P"', '"BasicHttpBinding_IQuote"')), {}, "WCF"),
    ],
    ids=range(7),
)
def test_stack_is_named_where_it_shows(text, headers, stack):
    assert describe(closure_of(text), headers).stack == stack


@pytest.mark.parametrize(
    ("address", "flag"),
    [
        ("https://quotes.com/soap", None),
        ("jms:queue:quotes", None),
        ("REPLACE_WITH_ACTUAL_URL", "placeholder"),
        ("", "placeholder"),
        ("http://${host}:${port}/a", "placeholder"),
        ("http://jbossws.undefined.host/a", "placeholder"),
        ("http://www.example.org/", "placeholder"),
        ("http://LocalHost:8080/", "localhost"),
        ("http://[::ffff:127.0.0.1]:80/", "localhost"),
        ("http://192.168.0.51:8888/", "private"),
        ("net.tcp://appsrv01/Quote", "private"),
    ],
)
def test_address_that_nobody_else_could_call_is_flagged(address, flag):
    assert flag_address(address) == flag


def test_problems_hold_no_text_that_a_database_refuses():
    root = wsdl('<xs:include schemaLocation="a.xsd"/>' + GET)
    [problem] = describe(closure_of(root, url="file:///caf\udce9\0/a.wsdl")).problems
    assert b"\0" not in problem.encode()
