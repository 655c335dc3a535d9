import pytest

from tests.wsdl.samples import (
    element,
    extension,
    read,
    request,
    request_type,
    schema,
    sequence,
    wsdl,
)
from wsdlhunter.wsdl.contract import contract_hash, field_names

ROOT = element("Get", "t:R")


def sound_type(declarations, files=None):
    description = read(wsdl(declarations), files)
    assert description.problems == ()
    return request_type(description)


def outline(type_):
    return [(f.name, f.type.builtin, f.min_occurs, f.max_occurs) for f in type_.fields]


def group(name, particles):
    return f'<xs:group name="{name}"><xs:sequence>{particles}</xs:sequence></xs:group>'


def test_fields_have_type_and_cardinality():
    particles = element("a", "xs:int", 'minOccurs="0"') + '<xs:element ref="t:b" maxOccurs="9"/>'
    found = sound_type(request(particles, element("b")))
    assert outline(found) == [("a", "int", 0, 1), ("b", "string", 1, 9)]
    assert [field.namespace for field in found.fields] == ["", "urn:t"]


def test_choice_and_group_set_the_cardinality_in_effect():
    choice = f"<xs:choice>{element('a')}{element('b')}</xs:choice>"
    particles = choice + '<xs:group ref="t:G" maxOccurs="unbounded"/>'
    assert outline(sound_type(request(particles, group("G", element("c"))))) == [
        ("a", "string", 0, 1),
        ("b", "string", 0, 1),
        ("c", "string", 1, None),
    ]


def test_extension_follows_its_base_and_is_its_subtype():
    found = sound_type(request(element("a"), extension("Sub", "R", element("b"))))
    assert [field.name for field in found.derived[0].fields] == ["a", "b"]


def test_restriction_restates_elements_and_inherits_attributes():
    found = sound_type(f"""{ROOT}
    <xs:attributeGroup name="G"><xs:attribute name="id" type="xs:int" use="required"/>
      <xs:attribute name="gone"/></xs:attributeGroup>
    <xs:complexType name="Base"><xs:sequence>{element("a")}{element("b")}</xs:sequence>
      <xs:attributeGroup ref="t:G"/></xs:complexType>
    <xs:complexType name="R"><xs:complexContent><xs:restriction base="t:Base">
      <xs:sequence>{element("a")}</xs:sequence><xs:attribute name="gone" use="prohibited"/>
    </xs:restriction></xs:complexContent></xs:complexType>""")
    assert outline(found) == [("a", "string", 1, 1), ("id", "int", 1, 1)]


def test_simple_content_keeps_the_enumeration_of_its_base():
    found = sound_type(f"""{ROOT}
    <xs:simpleType name="Code"><xs:restriction base="xs:token"><xs:maxLength value="3"/>
      <xs:enumeration value="EUR"/><xs:enumeration value="CNY"/></xs:restriction></xs:simpleType>
    <xs:complexType name="R"><xs:simpleContent><xs:extension base="t:Code">
      <xs:attribute ref="xml:lang"/></xs:extension></xs:simpleContent></xs:complexType>""")
    assert (found.builtin, found.enumeration) == ("token", ("EUR", "CNY"))
    assert (found.facets, found.attributes[0].name) == ((("maxLength", "3"),), "lang")


def test_union_lists_its_members():
    union = '<xs:simpleType name="R"><xs:union memberTypes="xs:int xs:date"/></xs:simpleType>'
    assert [member.builtin for member in sound_type(ROOT + union).members] == ["int", "date"]


def test_soap_encoded_array_needs_no_download():
    found = sound_type(f"""{ROOT}<xs:import namespace="http://schemas.xmlsoap.org/soap/encoding/"/>
    <xs:complexType name="R"><xs:complexContent><xs:restriction base="enc:Array">
      <xs:attribute ref="enc:arrayType" w:arrayType="enc:int[]"/>
    </xs:restriction></xs:complexContent></xs:complexType>""")
    assert (found.kind, outline(found)) == ("array", [("item", "int", 0, None)])


def test_recursive_type_is_a_cycle():
    found = sound_type(request(element("next", "t:R")))
    assert found.fields[0].type is found


def test_substitution_group_members_take_the_type_of_their_head():
    members = element("head", "xs:int") + '<xs:element name="a" substitutionGroup="t:head"/>'
    [member] = sound_type(request('<xs:element ref="t:head"/>', members)).fields[0].substitutes
    assert (member.name, member.type.builtin) == ("a", "int")


def test_chameleon_include_takes_the_including_namespace():
    inner = sequence("R", element("a", "Inner")) + sequence("Inner", "")
    files = {"c.xsd": schema(inner, 'elementFormDefault="qualified"')}
    [field] = sound_type('<xs:include schemaLocation="c.xsd"/>' + ROOT, files).fields
    assert (field.namespace, field.type.name) == ("urn:t", ("urn:t", "Inner"))


def test_redefinition_extends_the_original():
    redefined = extension("R", "R", element("b"))
    files = {"r.xsd": schema(sequence("R", element("a")))}
    found = sound_type(
        f'<xs:redefine schemaLocation="r.xsd">{redefined}</xs:redefine>{ROOT}', files
    )
    assert [field.name for field in found.fields] == ["a", "b"]


def test_schema_of_1999_is_read():
    when = element("when", "xs:timeInstant", 'maxOccurs="*"')
    text = wsdl(f'{ROOT}<xs:complexType name="R">{when}</xs:complexType>').replace("2001", "1999")
    assert outline(request_type(read(text))) == [("when", "dateTime", 1, None)]


def test_prefix_means_what_it_does_where_it_is_used():
    inner = element("a", "q:int", 'xmlns:q="http://www.w3.org/2001/XMLSchema"')
    outer = element("a", "q:int", 'xmlns:q="urn:t"')
    found = sound_type(request(inner + outer, sequence("int", "")))
    assert [field.type.kind for field in found.fields] == ["simple", "complex"]


def test_dataset_schema_is_not_mistaken_for_an_element_of_that_name():
    found = sound_type(request('<xs:element ref="xs:schema"/><xs:any/>', element("schema")))
    assert [(f.name, f.type.kind) for f in found.fields] == [("schema", "any"), ("*", "any")]


def test_dangling_type_is_kept_by_name_and_reported():
    description = read(wsdl(ROOT))
    assert request_type(description).kind == "unresolved"
    assert description.problems == ("the type {urn:t}R is not defined",)


@pytest.mark.parametrize("link", [element("a", "t:T{0}"), element("a", "t:T{0}") * 2])
def test_long_and_branching_chains_of_types_are_read_whole(link):
    chain = "".join(sequence(f"T{n}", link.format(n + 1)) for n in range(10_000))
    hashes = set()
    for last in ("xs:int", "xs:date"):
        end = sequence("T10000", element("z", last))
        description = read(wsdl(element("Get", "t:T0") + chain + end))
        assert description.problems == ()
        assert field_names(description.offers[0])
        hashes.add(contract_hash(description.offers[0]))
    assert len(hashes) == 2


def group_chain(length, copies):
    links = (group(f"G{n}", f'<xs:group ref="t:G{n + 1}"/>' * copies) for n in range(length))
    return request('<xs:group ref="t:G0"/>', "".join(links) + group(f"G{length}", element("a")))


@pytest.mark.parametrize(
    ("declarations", "problem"),
    [
        (group_chain(22, 2), "WSDLHUNTER_MAX_FIELDS"),
        (group_chain(10_000, 1), "deep"),
        (ROOT + extension("R", "S") + extension("S", "R"), "in terms of itself"),
        (request('<xs:group ref="t:G"/>', group("G", '<xs:group ref="t:G"/>')), "of itself"),
        (request("<xs:choice>" * 200 + "</xs:choice>" * 200), "deep"),
        (
            element("Get", "t:T0")
            + "".join(extension(f"T{n}", f"T{n + 1}", element(f"a{n}")) for n in range(10_000)),
            "deep",
        ),
    ],
    ids=["exponential", "group-chain", "base-loop", "group-loop", "nested", "bases"],
)
def test_runaway_schema_ends_with_its_reason(declarations, problem):
    description = read(wsdl(declarations))
    [service] = description.offers
    assert [operation.name for operation in service.operations] == ["Get"]
    assert contract_hash(service) and field_names(service)
    assert problem in " ".join(description.problems)


def test_fields_and_types_keep_their_documentation():
    note = "<xs:annotation><xs:documentation> {}\n here </xs:documentation></xs:annotation>"
    field = f'<xs:element name="a" type="xs:int">{note.format("Field")}</xs:element>'
    text = wsdl(request(field)).replace("<xs:sequence>", note.format("Type") + "<xs:sequence>")
    found = request_type(read(text))
    assert (found.documentation, found.fields[0].documentation) == ("Type here", "Field here")
