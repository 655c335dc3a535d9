"""Small WSDLs built around the one thing that a test is about."""

from wsdlhunter.wsdl.closure import Missing, gather
from wsdlhunter.wsdl.document import parse
from wsdlhunter.wsdl.limits import Limits
from wsdlhunter.wsdl.reading.describe import describe

BASE = "http://soap.test/"
URL = BASE + "quote?wsdl"
XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'
PREFIXES = (
    f'xmlns="http://schemas.xmlsoap.org/wsdl/" {XS} xmlns:t="urn:t" '
    'xmlns:soap="http://schemas.xmlsoap.org/wsdl/soap/" '
    'xmlns:soap12="http://schemas.xmlsoap.org/wsdl/soap12/" '
    'xmlns:http="http://schemas.xmlsoap.org/wsdl/http/" '
    'xmlns:mime="http://schemas.xmlsoap.org/wsdl/mime/" '
    'xmlns:enc="http://schemas.xmlsoap.org/soap/encoding/" '
    'xmlns:w="http://schemas.xmlsoap.org/wsdl/"'
)
MESSAGE = '<message name="In"><part name="p" element="t:Get"/></message>'
PORT_TYPE = (
    '<portType name="Port"><operation name="Get"><input message="t:In"/></operation></portType>'
)
BINDING = """<binding name="B" type="t:Port">
  <soap:binding style="document" transport="http://schemas.xmlsoap.org/soap/http"/>
  <operation name="Get"><soap:operation soapAction="urn:get"/>
  <input><soap:body use="literal"/></input></operation></binding>"""
SERVICE = """<service name="Quote">
  <port name="P" binding="t:B"><soap:address location="http://quotes.com/soap"/></port></service>"""
GET = '<xs:element name="Get" type="xs:string"/>'


def definitions(body=""):
    return f'<definitions {PREFIXES} targetNamespace="urn:t">{body}</definitions>'


def schema(body="", attributes='targetNamespace="urn:t" xmlns:t="urn:t"'):
    return f"<xs:schema {XS} {attributes}>{body}</xs:schema>"


def wsdl(declarations=GET, message=MESSAGE, port_type=PORT_TYPE, binding=BINDING, service=SERVICE):
    types = f"<types>{schema(declarations)}</types>"
    return definitions(types + message + port_type + binding + service)


def sequence(name, particles):
    return f'<xs:complexType name="{name}"><xs:sequence>{particles}</xs:sequence></xs:complexType>'


def extension(name, base, particles=""):
    return (
        f'<xs:complexType name="{name}"><xs:complexContent><xs:extension base="t:{base}">'
        f"<xs:sequence>{particles}</xs:sequence></xs:extension></xs:complexContent></xs:complexType>"
    )


def element(name, type_="xs:string", more=""):
    return f'<xs:element name="{name}" type="{type_}" {more}/>'


def request(particles, declarations=""):
    """Declare the request element, with a type named `R` that holds these particles."""
    return element("Get", "t:R") + sequence("R", particles) + declarations


def closure_of(root, files=None, url=URL, **limits):
    """Gather a root whose imports are in `files`, by path."""

    def load(reference):
        text = (files or {}).get(reference.location.removeprefix(BASE))
        if text is None:
            return Missing(reference.location, "http-404")
        return parse(text.encode(), reference.location)

    return gather(parse(root.encode(), url), load, Limits(**limits))


def read(root, files=None, **limits):
    return describe(closure_of(root, files, **limits))


def request_type(description):
    return description.operations[0].input.fields[0].type
