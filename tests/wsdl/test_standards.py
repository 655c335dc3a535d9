"""Bundles hold the schemas of standards. zeep and libxml2 judge them, with no network."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import wsdlhunter
from tests.wsdl.oracles import compile_schemas, write_bundle, zeep_operations
from tests.wsdl.samples import BASE, GET, URL, closure_of, definitions, request, schema, wsdl
from wsdlhunter.wsdl.bundle import bundle
from wsdlhunter.wsdl.contract import contract_hash
from wsdlhunter.wsdl.loading import ClosureBuilder, Original
from wsdlhunter.wsdl.reading.describe import describe
from wsdlhunter.wsdl.standards.library import NAMESPACES, standard_schema
from wsdlhunter.wsdl.standards.uses import undeclared
from wsdlhunter.wsdl.xml import namespaces as ns

MIME = "http://www.w3.org/2005/05/xmlmime"
DSIG = "http://www.w3.org/2000/09/xmldsig#"


def typed(content):
    return f'<xs:element name="Get"><xs:complexType>{content}</xs:complexType></xs:element>'


def ref(name):
    return request(f'<xs:element ref="s:{name}"/>')


def of_type(name):
    return request(f'<xs:element name="a" type="s:{name}"/>')


ARRAY = typed(
    '<xs:complexContent><xs:restriction base="s:Array">'
    '<xs:attribute ref="s:arrayType" w:arrayType="xs:int[]"/></xs:restriction></xs:complexContent>'
)
IMAGE = typed(
    '<xs:simpleContent><xs:extension base="s:base64Binary">'
    '<xs:attribute name="width" type="xs:int"/></xs:extension></xs:simpleContent>'
)
USES = [
    (ns.SOAP_ENCODING, ARRAY),
    (ns.SOAP_ENCODING, of_type("string")),
    (ns.SOAP_ENCODING_ALL[1], ARRAY),
    (ns.XML, typed('<xs:attribute ref="xml:lang"/>')),
    (ns.XSD, ref("schema")),
    (ns.WSSE, ref("Security")),
    (ns.WSU, typed('<xs:attributeGroup ref="s:commonAtts"/>')),
    (MIME, IMAGE),
    (MIME, of_type("base64Binary")),
    (DSIG, ref("Signature")),
    ("http://www.w3.org/2001/04/xmlenc#", ref("EncryptedData")),
    ("http://www.w3.org/1999/xlink", typed('<xs:attribute ref="s:href"/>')),
    ("http://www.w3.org/2004/08/xop/include", ref("Include")),
    ("http://www.w3.org/2005/08/addressing", of_type("EndpointReferenceType")),
    ("http://ws-i.org/profiles/basic/1.1/xsd", of_type("swaRef")),
]
IMPORTS = {
    "dead location": '<xs:import namespace="{}" schemaLocation="http://gone.test/s.xsd"/>',
    "no location": '<xs:import namespace="{}"/>',
    "no import": "",
}


def using(namespace, declarations, **parts):
    prefix = "" if namespace == ns.XML else f'xmlns:s="{namespace}"'
    return wsdl(declarations, **parts).replace("<definitions ", f"<definitions {prefix} ")


def contract(closure):
    return contract_hash(describe(closure).offers[0])


def assert_loads_unchanged(closure, folder):
    assert zeep_operations(write_bundle(closure, folder), folder)
    compile_schemas(folder)
    files = {name: body.decode() for name, body in bundle(closure).items()}
    copy = closure_of(files["service.wsdl"], files)
    assert copy.complete
    assert not copy.waived
    assert contract(copy) == contract(closure)
    assert len(bundle(copy)) == len(files)


@pytest.mark.parametrize("imported", IMPORTS)
@pytest.mark.parametrize(("namespace", "declarations"), USES, ids=range(len(USES)))
def test_bundle_holds_the_standard_that_it_uses(namespace, declarations, imported, tmp_path):
    closure = closure_of(using(namespace, IMPORTS[imported].format(namespace) + declarations))
    assert not undeclared(closure)
    assert_loads_unchanged(closure, tmp_path)


@pytest.mark.parametrize("namespace", sorted(NAMESPACES - {ns.XSD, ns.WSDL11, ns.SOAP11}))
def test_each_schema_of_the_library_loads(namespace, tmp_path):
    closure = closure_of(wsdl(IMPORTS["no location"].format(namespace) + GET))
    assert namespace in ns.WELL_KNOWN
    assert len(bundle(closure)) > 1
    assert_loads_unchanged(closure, tmp_path)


def test_message_part_brings_in_a_standard_where_there_are_no_types(tmp_path):
    message = '<message name="In"><part name="p" element="s:Signature"/></message>'
    text = using(DSIG, "", message=message).replace(f"<types>{schema()}</types>", "")
    assert_loads_unchanged(closure_of(text), tmp_path)


def test_included_schema_gets_its_own_import(tmp_path):
    files = {"a.xsd": schema(of_type("hexBinary"), f'xmlns:t="urn:t" xmlns:s="{MIME}"')}
    assert_loads_unchanged(
        closure_of(wsdl('<xs:include schemaLocation="a.xsd"/>'), files), tmp_path
    )


def test_soap_encoding_hides_no_schema_without_a_namespace(tmp_path):
    imports = f'<xs:import namespace="{ns.SOAP_ENCODING}"/><xs:import schemaLocation="a.xsd"/>'
    other = '<xs:element name="Other" xmlns="" type="Code"/>'
    code = '<xs:simpleType name="Code"><xs:restriction base="xs:int"/></xs:simpleType>'
    text = using(ns.SOAP_ENCODING, imports + other + ARRAY)
    closure = closure_of(text, {"a.xsd": schema(code, "")})
    compile_schemas(write_bundle(closure, tmp_path).parent)
    assert "empty.xsd" not in bundle(closure)


def test_inline_xml_schema_gets_a_file(tmp_path):
    inline = schema('<xs:attribute name="lang" id="theirs"/>', f'targetNamespace="{ns.XML}"')
    text = wsdl(f'<xs:import namespace="{ns.XML}"/>' + typed('<xs:attribute ref="xml:lang"/>'))
    closure = closure_of(text.replace("<types>", "<types>" + inline))
    assert_loads_unchanged(closure, tmp_path)
    assert [name for name, body in bundle(closure).items() if b"theirs" in body] == [
        "quote-xml.xsd"
    ]


def test_prefix_that_is_only_declared_adds_nothing():
    assert list(bundle(closure_of(using(MIME, GET)))) == ["service.wsdl"]


def test_named_copy_is_preferred_and_changes_no_hash():
    theirs = b"<!-- theirs -->" + standard_schema(MIME).text
    root = using(MIME, f'<xs:import namespace="{MIME}" schemaLocation="{MIME}"/>{IMAGE}').encode()
    had, refused = (
        ClosureBuilder().build(Original.of(URL, root), {MIME: answer}.__getitem__, web=True)
        for answer in (Original.of(MIME, theirs), "http-403")
    )
    assert b"theirs" in bundle(had)["xmlmime.xsd"]
    assert b"theirs" not in bundle(refused)["xmlmime.xsd"]
    assert refused.complete
    assert contract(had) == contract(refused)


def test_catch_all_answer_does_not_pass_for_a_standard(tmp_path):
    imported = f'<xs:import namespace="{MIME}" schemaLocation="{BASE}m"/>'
    closure = closure_of(using(MIME, imported + IMAGE), {"m": definitions()})
    assert zeep_operations(write_bundle(closure, tmp_path), tmp_path)


def test_library_works_from_zipped_packages_and_never_imports_xmlschema(tmp_path):
    project = Path(wsdlhunter.__file__).parents[1]
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        for path in (project / "wsdlhunter").rglob("*"):
            if path.suffix in (".py", ".xsd"):
                egg.write(path, path.relative_to(project))
        egg.writestr("xmlschema/__init__.py", "raise SystemExit('imported')")
        egg.writestr("xmlschema/schemas/XML/xml.xsd", schema("", 'targetNamespace="urn:zipped"'))
    script = f"""import sys; sys.path.insert(0, "project.egg")
from wsdlhunter.wsdl.standards import library
assert "project.egg" in library.__file__
assert library.standard_schema("{MIME}").target_namespace == "{MIME}"
assert library.standard_schema("{ns.XML}").target_namespace == "urn:zipped"
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
