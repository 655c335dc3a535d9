import os
import re
import shlex
import shutil
import subprocess
import threading
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from uuid import UUID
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
    """Restrict a built-in type, or what this has returned."""
    rules = "".join(
        f'<xs:{name} value="{value}"/>'
        for name, values in facets.items()
        for value in (values if isinstance(values, list) else [values])
    )
    start = f">{base}" if base.startswith("<") else f' base="xs:{base}">'
    return f"<xs:simpleType><xs:restriction{start}{rules}</xs:restriction></xs:simpleType>"


def holding(*types):
    return request(
        "".join(f'<xs:element name="f{n}">{t}</xs:element>' for n, t in enumerate(types))
    )


def unique(name, type_, times):
    return f"""<xs:complexType><xs:sequence><xs:element name="a" form="unqualified"
        minOccurs="{times}" maxOccurs="99">{type_}</xs:element></xs:sequence></xs:complexType>
        <xs:unique name="{name}"><xs:selector xpath="a"/><xs:field xpath="."/></xs:unique>"""


NOTHING = simple("int", pattern="[a-z]+")
PAIR = '<xs:attribute name="a" type="xs:boolean"/><xs:attribute name="b" type="xs:boolean"/>'
BOTH = '<xs:field xpath="@a"/><xs:field xpath="@b"/>'
REPEATED = (
    *map(simple, ("string", "int", "date", "time", "duration", "gMonth", "anyURI", "language")),
    simple("string", maxLength=1),
    simple("string", pattern=r"[A-Z]\d"),
    simple("decimal", minInclusive=0, maxInclusive=1),
    simple("int", pattern=r"\d*5", maxInclusive=120),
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
    "wildcards": holding(
        *(
            f'<xs:complexType><xs:sequence><xs:any namespace="{each}" processContents="lax"/>'
            "</xs:sequence></xs:complexType>"
            for each in ("##other", "##local", "##targetNamespace", "urn:a ##local", "##any")
        )
    ),
    "strict wildcard": request('<xs:any namespace="##targetNamespace"/>', element("Note")),
    "patterns with ranges": holding(
        simple("int", pattern=r"\d{4}", minInclusive=1900, maxInclusive=2100),
        simple("int", pattern=r"\d*7", minExclusive=4567, maxExclusive=4580),
        simple("short", pattern=r"-[5-9]\d\d", minInclusive=-501),
        simple("unsignedByte", pattern=r"\d{3}", maxInclusive=12),
        simple("decimal", pattern=r"\d+\.\d{2}", minExclusive=10, totalDigits=4),
        simple("decimal", pattern=r"0\.\d5", minInclusive=0.4, maxExclusive=0.5),
        simple("double", pattern=r"\d\.\dE\d", minInclusive=1),
        simple("boolean", pattern="0|1"),
    ),
    "patterns of times": holding(
        simple("date", pattern="[^Z+]+"),
        simple("date", pattern=r".*\+02:00"),
        simple("date", pattern=r"20\d\d-02-2[89]", minExclusive="2031-03-01"),
        simple("dateTime", pattern=r".*\.\d{3}Z", maxExclusive="2001-01-01T00:00:00Z"),
        simple("time", pattern=r"\d\d:30:00", minExclusive="22:45:00"),
        simple("duration", pattern=r"PT\d+M"),
    ),
    "exclusive times": holding(
        simple("date", minExclusive="2025-12-31", maxExclusive="2026-01-02"),
        simple("dateTime", minExclusive="2030-01-01T00:00:00", maxExclusive="2030-01-01T00:00:01"),
        simple("dateTime", maxExclusive="2000-01-01T00:00:00+05:00"),
        simple("gYear", maxExclusive="1900"),
        simple("gYearMonth", minExclusive="2030-12"),
        simple("time", maxExclusive="00:00:01"),
        simple("duration", minExclusive="P1D", maxExclusive="P2D"),
        simple("duration", minExclusive="PT0S", maxExclusive="PT1H"),
    ),
    "digits": holding(
        simple("decimal", minInclusive=0.01, maxInclusive=0.98, fractionDigits=2),
        simple("decimal", minExclusive=-0.5, maxExclusive=-0.49, totalDigits=3),
        simple("float", minExclusive="1e-5", maxExclusive="2e-5"),
    ),
    "every step": holding(
        simple(simple("string", pattern="[0-9]+"), pattern=".{6}"),
        simple(simple("string", enumeration=["GALLON", "KG"]), maxLength=3),
        simple(simple("int", enumeration=[1, 20]), pattern=r"\d{3}"),
        simple("NCName", pattern=r"[\d_]{3}"),
        simple("token", pattern=r"[ a]{3}"),
        simple("hexBinary", pattern="F.*", length=2),
        simple("string", pattern=r"\p{IsCyrillic}{2}\p{IsGreek}\P{IsBasicLatin}"),
        simple('<xs:simpleType><xs:list itemType="xs:int"/></xs:simpleType>', pattern=r"7 \d"),
        simple(
            '<xs:simpleType><xs:union memberTypes="xs:int xs:date"/></xs:simpleType>',
            pattern=".*-.*-.*",
        ),
        simple("NMTOKENS", length=3),
        simple("QName", enumeration="t:Get"),
    ),
    "subtype with text": request(
        element("id", "t:Any", 'default="x"'),
        """<xs:complexType name="Any" abstract="true"><xs:simpleContent>
        <xs:extension base="xs:string"/></xs:simpleContent></xs:complexType>
        <xs:complexType name="Sub"><xs:simpleContent><xs:restriction base="t:Any">
        <xs:pattern value="[0-9]{3}"/></xs:restriction></xs:simpleContent></xs:complexType>""",
    ),
    "blocked subtype": request(
        element("shape", "t:Shape", 'block="extension"'),
        """<xs:complexType name="Shape" abstract="true"/><xs:complexType name="Z">
        <xs:complexContent><xs:restriction base="t:Shape"/></xs:complexContent></xs:complexType>"""
        + extension("A", "Shape"),
    ),
    "ways around a type without values": request(
        f'<xs:element name="a" minOccurs="0">{NOTHING}</xs:element>'
        f'<xs:element name="b" nillable="true">{NOTHING}</xs:element>'
        f'<xs:choice><xs:element name="c">{NOTHING}</xs:element>{element("d")}</xs:choice>'
    ),
    "unique repeats": holding(
        *(unique(f"u{n}", each, 12) for n, each in enumerate(REPEATED)),
        unique("both", simple("boolean"), 2),
    ),
    "key of two fields, and references": f"""<xs:element name="Get"><xs:complexType><xs:sequence>
        <xs:element name="use"><xs:complexType>{PAIR}</xs:complexType></xs:element>
        <xs:element name="row" minOccurs="4" maxOccurs="4"><xs:complexType>{PAIR}</xs:complexType>
        </xs:element>{element("to", "xs:IDREF")}{element("id", "xs:ID")}
        </xs:sequence></xs:complexType>
        <xs:key name="k"><xs:selector xpath=".//row|t:row"/>{BOTH}</xs:key>
        <xs:keyref name="r" refer="t:k"><xs:selector xpath="use|t:use"/>{BOTH}</xs:keyref>
        </xs:element>""",
    "standards": request(
        '<xs:element xmlns:d="http://www.w3.org/2000/09/xmldsig#" ref="d:Signature"/>'
        '<xs:element xmlns:m="http://www.w3.org/2005/05/xmlmime" name="a" type="m:hexBinary"/>'
    ),
}


@pytest.mark.parametrize("form", ["qualified", "unqualified"])
@pytest.mark.parametrize("name", SCHEMAS)
def test_envelope_is_valid_against_its_schema(name, form, tmp_path):
    text = wsdl(SCHEMAS[name]).replace("<xs:schema ", f'<xs:schema elementFormDefault="{form}" ')
    found = sample(text)
    message = etree.fromstring(found.envelope).find("{*}Body/*")
    validator(closure_of(text), tmp_path).assertValid(etree.fromstring(etree.tostring(message)))
    assert not found.notes


@pytest.mark.parametrize(
    ("declarations", "note"),
    [
        (holding(NOTHING), "Get/f0: no value was found"),
        (holding(simple("string", pattern="(")), "Get/f0: no value was found"),
        (holding(simple("string", minLength=10**9)), "Get/f0: no value was found"),
        (holding(unique("u", simple("boolean"), 3)), "Get/f0/a: no value was found that differs"),
        (request('<xs:any namespace="urn:other"/>'), "Get: a strict wildcard"),
        (request(element("a", "xs:IDREF")), "Get/a: it must refer"),
        (request(element("a--b", "t:Gone")), "Get/a--b: its type is not defined"),
        (element("Get", more='abstract="true"'), "Get: it is abstract"),
    ],
    ids=range(8),
)
def test_sample_says_where_it_is_not_valid(declarations, note):
    found = sample(wsdl(declarations))
    [written] = found.notes
    assert written.startswith(f"Body/{note}")
    [comment] = etree.fromstring(found.envelope).iter(etree.Comment)
    assert comment.text.strip() in written


def test_random_facets_give_a_valid_value_whenever_there_is_one(tmp_path):
    """Each type is made around a value that it accepts."""
    random, types = Random(1), []
    for _ in range(60):
        value = Decimal(random.randint(-9999, 9999)).scaleb(-random.randint(0, 3))
        margin = Decimal(random.choice(["0.001", "0.3", "40"]))
        day = date(1990, 1, 1) + timedelta(random.randint(0, 20_000))
        days = timedelta(random.choice([1, 40, 4000]))
        for base, text, low, high in (
            ("decimal", "0" * random.randint(0, 1) * (value > 0) + str(value), -margin, margin),
            ("date", str(day), -days, days),
        ):
            middle = day if base == "date" else value
            marks = (r"\d" if c.isdigit() and random.random() < 0.6 else f"[\\{c}]" for c in text)
            pattern = re.sub(r"\[\\(\d)\]", r"\1", "".join(marks))
            bounds = simple(base, minExclusive=middle + low, maxExclusive=middle + high)
            types.append(simple(bounds, pattern=pattern))
    judge = validator(closure_of(text := wsdl(holding(*types))), tmp_path)
    judge.assertValid(body(text))


ADDRESSING = {
    '<a:UsingAddressing xmlns:a="http://www.w3.org/2006/05/addressing/wsdl"/>': (
        "http://www.w3.org/2005/08/addressing"
    ),
    '<p:Policy xmlns:p="http://www.w3.org/ns/ws-policy"><a:UsingAddressing '
    'xmlns:a="http://schemas.xmlsoap.org/ws/2004/08/addressing/policy"/></p:Policy>': (
        "http://schemas.xmlsoap.org/ws/2004/08/addressing"
    ),
}


@pytest.mark.parametrize("asked", ADDRESSING, ids=["binding", "policy"])
def test_addressing_headers_are_added_where_they_are_asked_for(asked):
    found = sample(wsdl().replace("<soap:binding", asked + "<soap:binding"))
    action, message_id, to = etree.fromstring(found.envelope).find("{*}Header")
    assert (action.tag, action.text) == (f"{{{ADDRESSING[asked]}}}Action", "urn:get")
    assert UUID(message_id.text) and message_id.tag.endswith("}MessageID")
    assert (to.tag, to.text) == (f"{{{ADDRESSING[asked]}}}To", "http://quotes.com/soap")
    assert "Header" not in sample(wsdl()).envelope


def test_rpc_encoded_request_is_wrapped_and_typed():
    array = """<xs:complexType name="Ids"><xs:complexContent><xs:restriction base="enc:Array">
        <xs:attribute ref="enc:arrayType" w:arrayType="xs:int[]"/>
        </xs:restriction></xs:complexContent></xs:complexType>"""
    text = wsdl(array, '<message name="In"><part name="ids" type="t:Ids"/></message>')
    call = body(text.replace("document", "rpc").replace('"literal"', '"encoded" namespace="urn:r"'))
    assert call.tag == "{urn:r}Get"
    assert call.find("ids").values() == ["ns2:Ids", "xsd:int[1]"]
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
