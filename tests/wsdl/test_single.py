import pytest
from lxml import etree

from tests.wsdl.oracles import compile_schemas, zeep_operations
from tests.wsdl.samples import (
    BINDING,
    GET,
    MESSAGE,
    PORT_TYPE,
    SERVICE,
    closure_of,
    definitions,
    element,
    request,
    schema,
    sequence,
    wsdl,
)
from wsdlhunter.wsdl.single import NotSingle, single_file

XSD = "http://www.w3.org/2001/XMLSchema"
INCLUDE = '<xs:include schemaLocation="a.xsd"/>'


def merged(folder, root, files):
    """The one file, which zeep must load, and its schemas as libxml2 compiles them."""
    content, warnings = single_file(closure_of(root, files))
    assert not warnings
    assert b"ocation=" not in content.replace(b"address location=", b"")
    (folder / "one.wsdl").write_bytes(content)
    assert zeep_operations(folder / "one.wsdl", folder)
    return etree.fromstring(content), compile_schemas(folder)


def other_wsdl(body):
    return definitions(body).replace('"urn:t"', '"urn:other"')


def test_included_schemas_keep_their_prefixes_and_defaults(tmp_path):
    chameleon = schema(
        sequence("A", element("a", "Code"))
        + '<xs:simpleType name="Code"><xs:restriction base="xs:int"/></xs:simpleType>',
        'elementFormDefault="qualified" blockDefault="#all"',
    )
    # Here `t` is another namespace, and Schema's is the default.
    second = f"""<schema xmlns="{XSD}" xmlns:t="urn:c" targetNamespace="urn:t">
      <import namespace="urn:c" schemaLocation="c.xsd"/><include schemaLocation="a.xsd"/>
      <element name="B" type="t:C"/></schema>"""
    third = schema(sequence("C", element("c")), 'targetNamespace="urn:c"')
    includes = INCLUDE + '<xs:include schemaLocation="b.xsd"/>'
    root = wsdl(includes + request(element("x", "t:A") + '<xs:element ref="t:B"/>'))
    tree, judge = merged(tmp_path, root, {"a.xsd": chameleon, "b.xsd": second, "c.xsd": third})
    assert [each.get("targetNamespace") for each in tree.find("{*}types")] == ["urn:t", "urn:c"]
    assert tree.find(".//*[@name='A']").get("block") == "#all"
    message = '<t:Get xmlns:t="urn:t"><x><t:a>1</t:a></x><t:B><c/></t:B></t:Get>'
    assert judge.validate(etree.fromstring(message))
    assert not judge.validate(etree.fromstring(message.replace("t:a", "a")))


def test_wsdl_of_another_namespace_is_merged_despite_namesakes(tmp_path):
    types = f"<types>{schema(GET)}</types>"
    message = MESSAGE.replace('element="t:Get"', 'xmlns:e="urn:e" element="e:Get"')
    contract = other_wsdl(message + PORT_TYPE).replace("<message", types + "<message", 1)
    contract = contract.replace('"urn:t"', '"urn:e"')
    root = definitions(
        '<import namespace="urn:other" location="c.wsdl"/><message name="In"/>'
        + BINDING.replace('type="t:Port"', 'xmlns:o="urn:other" type="o:Port"')
        + SERVICE
    )
    tree, _ = merged(tmp_path, root, {"c.wsdl": contract})
    assert [each.get("name") for each in tree.findall("{*}message")] == ["In", "In2"]


def test_same_schema_under_two_addresses_is_written_once(tmp_path):
    root = wsdl(INCLUDE + INCLUDE.replace("a.xsd", "b.xsd"))
    tree, _ = merged(tmp_path, root, dict.fromkeys(["a.xsd", "b.xsd"], schema(GET)))
    assert len(tree.findall(".//{*}element")) == 1


def test_warns_where_zeep_would_still_download():
    declarations = '<xs:element name="Get" type="enc:string"/>'
    content, [warning] = single_file(closure_of(wsdl(declarations)))
    assert b'targetNamespace="http://schemas.xmlsoap.org/soap/encoding/"' in content
    assert "zeep" in warning


@pytest.mark.parametrize(
    ("root", "file", "reason"),
    [
        (wsdl('<xs:redefine schemaLocation="a.xsd"/>'), schema(GET), "xs:redefine needs a.xsd"),
        (wsdl(INCLUDE + GET), schema(element("Get", "xs:int")), "element Get differently"),
        (
            wsdl(message='<import namespace="urn:other" location="a.xsd"/>' + MESSAGE),
            other_wsdl('<service name="Second"/>'),
            "services in both urn:other and urn:t",
        ),
        (
            # The wrapper of an rpc call is by default in the namespace of its WSDL.
            definitions(
                '<import namespace="urn:other" location="a.xsd"/>'
                + SERVICE.replace('binding="t:B"', 'xmlns:o="urn:other" binding="o:B"')
            ),
            other_wsdl('<message name="In"/>' + PORT_TYPE + BINDING.replace("document", "rpc")),
            "clients would see a difference",
        ),
    ],
    ids=["redefine", "namesakes", "services", "rpc"],
)
def test_says_why_one_file_would_not_be_faithful(root, file, reason):
    with pytest.raises(NotSingle, match=reason):
        single_file(closure_of(root, {"a.xsd": file}))
