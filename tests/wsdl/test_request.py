import os
import shlex
import shutil
import subprocess
import threading
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from lxml import etree

from tests.support.needs import need
from tests.wsdl.oracles import validator
from tests.wsdl.samples import closure_of, element, extension, read, request, sequence, wsdl
from wsdlhunter.wsdl.samples.request import sample_request
from wsdlhunter.wsdl.schema.simple_types import BY_NAME


def sample(text):
    [service] = read(text).offers
    return sample_request(service, service.operations[0])


def body(text):
    return etree.fromstring(sample(text).envelope).find("{*}Body")[0]


def simple(base, **facets):
    rules = "".join(f'<xs:{name} value="{value}"/>' for name, value in facets.items())
    return (
        f'<xs:simpleType><xs:restriction base="xs:{base}">{rules}</xs:restriction></xs:simpleType>'
    )


def holding(*types):
    return request(
        "".join(f'<xs:element name="f{n}">{t}</xs:element>' for n, t in enumerate(types))
    )


# These need declarations elsewhere in a document, or are XML Schema 1.1's.
UNCHECKED = ("ENTIT", "IDREF", "NOTATION", "anyAtomic", "dateTimeStamp", "dayTime", "yearMonth")
BUILTINS = [n for n, t in BY_NAME.items() if t.name.local == n and not n.startswith(UNCHECKED)]
PATTERNS = (
    *(r"[A-Z]{2}\d{3,5}", r"(ab|cd)+-\p{Lu}?", r"[^@]+@[^.]+\.\w{2,}", r"\i\c*", r"|[1-9]\d"),
    *(r"[a-z-[a-m]]{3}", r"\+?\(\d\)\s[\-\]]", r"([а-я](\. )?)*", r"\S.\D\P{L}"),
)
SCHEMAS = {
    "built-in types": request("".join(element(name, f"xs:{name}") for name in BUILTINS)),
    "lengths": holding(
        *(simple(base, length=9) for base in ("string", "hexBinary", "base64Binary")),
        simple("token", maxLength=2),
        simple("string", minLength=12, pattern="A[0-9]*"),
    ),
    "ranges": holding(
        simple("int", minInclusive=10),
        simple("long", maxExclusive=-5),
        simple("decimal", minExclusive=0, maxExclusive=1),
        simple("date", minInclusive="2030-01-01"),
    ),
    "patterns": holding(*(simple("string", pattern=each) for each in PATTERNS)),
    "enumeration": holding(simple("string", enumeration="a &amp; b")),
    "list and union": holding(
        '<xs:simpleType><xs:list itemType="xs:int"/></xs:simpleType>',
        '<xs:simpleType><xs:union memberTypes="xs:date xs:int"/></xs:simpleType>',
    ),
    "repeats, IDs and fixed values": request(
        element("a", "xs:ID", 'minOccurs="3" maxOccurs="3"') + element("b", more='fixed="x"')
    ),
    "attributes": holding(
        """<xs:complexType><xs:simpleContent><xs:extension base="xs:int">
        <xs:attribute name="unit" type="xs:language" use="required" form="qualified"/>
        </xs:extension></xs:simpleContent></xs:complexType>"""
    ),
    "recursion": request(
        element("again", "t:R", 'minOccurs="0"')
        + f"<xs:choice>{element('deeper', 't:R')}{element('leaf')}</xs:choice>"
        + element("parent", "t:R", 'nillable="true"')
    ),
    "abstract type": request(
        element("shape", "t:Shape"),
        '<xs:complexType name="Shape" abstract="true"/>'
        + extension("Frame", "Shape", element("inner", "t:Shape"))
        + extension("Ring", "Shape", element("radius")),
    ),
    "abstract element": request(
        '<xs:element ref="t:pet"/>',
        element("pet", more='abstract="true"') + element("cat", more='substitutionGroup="t:pet"'),
    ),
    "wildcard": request('<xs:any namespace="##other" processContents="lax"/>'),
}


@pytest.mark.parametrize("form", ["qualified", "unqualified"])
@pytest.mark.parametrize("name", SCHEMAS)
def test_envelope_is_valid_against_its_schema(name, form, tmp_path):
    text = wsdl(SCHEMAS[name]).replace("<xs:schema ", f'<xs:schema elementFormDefault="{form}" ')
    validator(closure_of(text), tmp_path).assertValid(body(text))


def test_rpc_encoded_request_is_wrapped_and_typed():
    array = """<xs:complexType name="Ids"><xs:complexContent><xs:restriction base="enc:Array">
        <xs:attribute ref="enc:arrayType" w:arrayType="xs:int[]"/>
        </xs:restriction></xs:complexContent></xs:complexType>"""
    text = wsdl(array, '<message name="In"><part name="ids" type="t:Ids"/></message>')
    call = body(text.replace("document", "rpc").replace('"literal"', '"encoded" namespace="urn:r"'))
    assert call.tag == "{urn:r}Get"
    assert call.find("ids").values() == ["ns1:Ids", "xsd:int[1]"]
    assert call.find("ids/item").values() == ["xsd:int"]


@pytest.mark.parametrize("again", ["t:T{}", "t:R"])
def test_request_that_could_never_end_is_cut(again):
    links = (
        element("l", again.format(n + 1)) + element("r", again.format(n + 1)) for n in range(90)
    )
    types = "".join(sequence(f"T{n}", link) for n, link in enumerate(links))
    envelope = sample(wsdl(request(element("top", "t:T0"), types))).envelope
    assert "<!-- cut" in envelope
    assert len(list(etree.fromstring(envelope).iter("*"))) < 10_000


def test_long_text_repeated_many_times_is_cut():
    many = f'minOccurs="9999" maxOccurs="9999" fixed="{"x" * 3000}"'
    envelope = sample(wsdl(request(element("a", more=many)))).envelope
    assert "<!-- cut" in envelope and len(envelope) < 1_000_000


def test_crawled_text_stays_text_in_the_shell():
    awkward = "'$(echo x)`echo y`&#10;X: &quot;1&#155;"
    text = wsdl(element("Get", more=f'fixed="{awkward}"')).replace("urn:get", awkward)
    found = sample(text.replace("quotes.com/soap", f"quotes.com/{awkward}"))
    script = 'curl() { printf "%s\\0" "$@"; }\n' + found.curl
    words = subprocess.check_output(["sh", "-c", script], text=True).split("\0")[:-1]
    assert words[1] == "http://quotes.com/'$(echo%20x)`echo%20y`%0AX:%20%221%C2%9B"
    assert words[5] == 'SOAPAction: "\'$(echo x)`echo y`%0AX: %221%C2%9B"'
    assert words[6:] == ["--data-raw", found.envelope]
    assert found.envelope.isascii()


@pytest.mark.parametrize("address", ["file:///notes.txt", "-o notes.txt", ""])
def test_only_a_web_address_reaches_curl(address):
    found = sample(wsdl().replace("http://quotes.com/soap", address))
    assert shlex.split(found.curl)[2] == "http://endpoint.invalid/"


def test_operation_without_a_soap_binding_has_no_sample():
    assert sample(wsdl(binding="", service="")) is None


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


def shop(version):
    spyne = pytest.importorskip("spyne", reason="it needs Python 3.11", exc_type=ImportError)
    from spyne.protocol import soap
    from spyne.server.wsgi import WsgiApplication

    class Line(spyne.ComplexModel):
        __namespace__ = "urn:lines"
        code = spyne.Unicode(pattern="[A-Z]{3}-[0-9]+", min_occurs=1)
        count = spyne.Integer(ge=5, le=9)
        size = spyne.Unicode(values=["small", "large"])

    class Login(spyne.ComplexModel):
        __namespace__ = "urn:shop"
        user = spyne.Unicode

    class Shop(spyne.ServiceBase):
        __in_header__ = Login

        @spyne.rpc(spyne.Array(Line), spyne.DateTime, _returns=spyne.Unicode)
        def Order(ctx, lines, due):
            return f"{ctx.in_header.user} ordered {lines[0].count} {lines[0].size} for {due.year}"

    protocol = getattr(soap, version)
    protocols = {"in_protocol": protocol(validator="lxml"), "out_protocol": protocol()}
    return WsgiApplication(spyne.Application([Shop], "urn:shop", **protocols))


@pytest.mark.filterwarnings("ignore::DeprecationWarning:spyne")
@pytest.mark.parametrize("version", ["Soap11", "Soap12"])
def test_real_server_accepts_the_curl_command(version):
    need(shutil.which("curl"), "curl")
    environment = {"PATH": os.environ["PATH"], "no_proxy": "*"}
    with make_server("127.0.0.1", 0, shop(version), handler_class=Quiet) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            command = f"curl 'http://127.0.0.1:{server.server_port}/?wsdl'"
            text = subprocess.check_output(command, shell=True, env=environment, text=True)
            answer = subprocess.check_output(sample(text).curl, shell=True, env=environment)
        finally:
            server.shutdown()
    assert b"string ordered 5 small for 2024" in answer
    assert read(text).stack == "spyne"
