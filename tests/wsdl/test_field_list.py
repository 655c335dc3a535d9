from tests.wsdl.samples import (
    BINDING,
    MESSAGE,
    PORT_TYPE,
    element,
    extension,
    read,
    request,
    sequence,
    wsdl,
)
from wsdlhunter.wsdl import field_list


def rows(root):
    """As the view `fields` has them."""
    [service] = read(root).services
    groups = field_list.field_groups(service)
    found = [(*use, *field) for uses, fields in groups for use in uses for field in fields]
    assert len(found) == len(set(found))
    return found


def names(root):
    return {(parent, name) for _, _, parent, name, *_ in rows(root)}


def test_a_field_says_whether_it_is_required_and_repeats():
    particles = element("id", "xs:int") + element("tag", more='minOccurs="0" maxOccurs="9"')
    particles += f"<xs:choice>{element('mail')}{element('phone')}</xs:choice><xs:any/>"

    assert {row[2:] for row in rows(wsdl(request(particles)))} == {
        (None, "Get", "R", True, False),
        ("R", "id", "int", True, False),
        ("R", "tag", "string", False, True),
        ("R", "mail", "string", False, False),
        ("R", "phone", "string", False, False),
    }


def test_headers_and_faults_are_listed_apart():
    messages = MESSAGE + "".join(
        f'<message name="{name}"><part name="p" element="t:{name}"/></message>'
        for name in ("Token", "Sorry")
    )
    port_type = PORT_TYPE.replace("</operation>", '<fault name="f" message="t:Sorry"/></operation>')
    header = '<soap:header message="t:Token" part="p" use="literal"/></input>'
    declared = "".join(map(element, ("Get", "Token", "Sorry")))

    found = rows(wsdl(declared, messages, port_type, BINDING.replace("</input>", header)))

    assert {(direction, name) for _, direction, _, name, *_ in found} == {
        *(("request", "Get"), ("header", "Token"), ("fault", "Sorry"))
    }


def test_attributes_subtypes_and_substitutes_are_included():
    declared = """<xs:complexType name="Party"><xs:attribute name="id"/></xs:complexType>
        <xs:element name="note"/><xs:element name="memo" substitutionGroup="t:note"/>"""
    declared += extension("Firm", "Party", element("vat"))
    particles = element("party", "t:Party") + '<xs:element ref="t:note"/>'

    found = names(wsdl(request(particles, declared)))

    assert found >= {("Party", "id"), ("Firm", "vat"), ("R", "note"), ("R", "memo")}


def test_a_recursive_schema_gives_each_field_once():
    declared = sequence("Team", element("lead", "t:Person"))
    declared += sequence("Person", element("team", "t:Team") + element("asked", "t:R"))

    assert names(wsdl(request(element("who", "t:Person"), declared))) == {
        *((None, "Get"), ("R", "who"), ("Person", "team"), ("Person", "asked"), ("Team", "lead"))
    }


def doubling(levels):
    """There are 2 ** levels paths to the last type."""
    declared = sequence(f"T{levels}", element("leaf"))
    for level in range(levels):
        both = (element(name, f"t:T{level + 1}") for name in ("left", "right"))
        declared += sequence(f"T{level}", "".join(both))
    return wsdl(request(element("top", "t:T0"), declared))


def test_paths_do_not_multiply_the_rows():
    found = names(doubling(2000))

    assert len(found) == 4003 and ("T2000", "leaf") in found


def test_a_limit_cuts_the_deepest_fields_and_leaves_a_mark(monkeypatch):
    expected = {(None, "Get"), ("R", "top"), ("T0", "left"), ("T0", "right"), (None, "...")}
    for limit in ("MAX_FIELDS", "MAX_ROWS"):
        with monkeypatch.context() as patch:
            patch.setattr(field_list, limit, 4)
            assert names(doubling(10)) == expected
