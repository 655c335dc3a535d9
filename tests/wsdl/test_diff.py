import pytest

from tests.support import documents
from tests.wsdl.samples import BINDING, SERVICE, element, extension, read, sequence, wsdl
from wsdlhunter.wsdl.contract import contract_hash
from wsdlhunter.wsdl.diff.services import MAX_CHANGES, compare, compare_descriptions

A, B, C = element("a"), element("b"), element("c")
OPTIONAL = element("a", more='minOccurs="0"')
MANY = element("a", more='maxOccurs="unbounded"')
MESSAGES = "".join(
    f'<message name="{name}"><part name="p" element="t:{held}"/></message>'
    for name, held in (("In", "Get"), ("Out", "GetResponse"), ("Failed", "Error"))
)
OPERATION = '<operation name="Get"><input message="t:In"/><output message="t:Out"/></operation>'
FAULT = '<fault name="Oops" message="t:Failed"/>'
BOTH_WAYS = BINDING.replace("</input>", '</input><output><soap:body use="literal"/></output>')
SOAP12 = BOTH_WAYS.replace('"B"', '"B12"').replace("<soap:", "<soap12:")
PORT12 = (
    '<port name="P12" binding="t:B12"><soap12:address location="http://quotes.com/soap"/></port>'
)


def seq(*particles, more=""):
    return f"<xs:sequence {more}>{''.join(particles)}</xs:sequence>"


def choice(*particles, more=""):
    return f"<xs:choice {more}>{''.join(particles)}</xs:choice>"


def typed(name):
    return seq(element("a", f"xs:{name}"))


def restricted(*facets, base="string"):
    body = "".join(f'<xs:{name} value="{value}"/>' for name, value in facets)
    restriction = f'<xs:restriction base="xs:{base}">{body}</xs:restriction>'
    return seq(f'<xs:element name="a"><xs:simpleType>{restriction}</xs:simpleType></xs:element>')


def one_of(*values):
    return restricted(*(("enumeration", value) for value in values))


def attribute(use="optional", type_="string"):
    return seq(B) + f'<xs:attribute name="id" type="xs:{type_}" use="{use}"/>'


def service(request=None, response=None, types="", operations=OPERATION):
    """Offered over SOAP 1.1 and 1.2."""
    declarations = element("Get", "t:Q") + element("GetResponse", "t:R") + element("Error") + types
    for name, content in (("Q", request), ("R", response)):
        declarations += f'<xs:complexType name="{name}">{content or seq(A)}</xs:complexType>'
    port_type = f'<portType name="Port">{operations}</portType>'
    ports = SERVICE.replace("</service>", PORT12 + "</service>")
    return wsdl(declarations, MESSAGES, port_type, BOTH_WAYS + SOAP12, ports)


def changes(old, new, files=None):
    before, after = read(old).offers[0], read(new, files).offers[0]
    found = compare(before, after)
    assert found or contract_hash(before) == contract_hash(after)
    assert not any("no rule" in change.description for change in found)
    return found


def verdicts(old, new):
    return [(change.severity, change.path) for change in changes(old, new)]


BREAKING, WARNING, COMPATIBLE = "breaking", "warning", "compatible"
# Old and new content, the step to the change, and its severity in a request and in a response.
FIELDS = {
    "gains a required field": (seq(A), seq(A, B), "/b", BREAKING, WARNING),
    "gains an optional field": (seq(B), seq(OPTIONAL, B), "/a", COMPATIBLE, WARNING),
    "loses a required field": (seq(A, B), seq(A), "/b", BREAKING, BREAKING),
    "loses an optional field": (seq(OPTIONAL, B), seq(B), "/a", BREAKING, WARNING),
    "made required": (seq(OPTIONAL), seq(A), "/a", BREAKING, COMPATIBLE),
    "made optional": (seq(A), seq(OPTIONAL), "/a", COMPATIBLE, BREAKING),
    "fewer repeats": (seq(MANY), seq(A), "/a", BREAKING, COMPATIBLE),
    "more repeats": (seq(A), seq(MANY), "/a", COMPATIBLE, BREAKING),
    "loses a value": (one_of("x", "y"), one_of("x"), "/a", BREAKING, COMPATIBLE),
    "gains a value": (one_of("x"), one_of("y", "x"), "/a", COMPATIBLE, WARNING),
    "becomes an enumeration": (seq(A), one_of("x"), "/a", BREAKING, COMPATIBLE),
    "another type": (typed("int"), typed("date"), "/a", BREAKING, BREAKING),
    "int to long": (typed("int"), typed("long"), "/a", COMPATIBLE, BREAKING),
    "float to double": (typed("float"), typed("double"), "/a", COMPATIBLE, BREAKING),
    "decimal to int": (typed("decimal"), typed("int"), "/a", BREAKING, COMPATIBLE),
    "string to int": (typed("string"), typed("int"), "/a", BREAKING, COMPATIBLE),
    "int to unsigned": (typed("int"), typed("unsignedLong"), "/a", BREAKING, BREAKING),
    "long to double": (typed("long"), typed("double"), "/a", BREAKING, BREAKING),
    "binary to string": (typed("base64Binary"), typed("string"), "/a", BREAKING, BREAKING),
    "to any type": (seq(A), typed("anyType"), "/a", COMPATIBLE, BREAKING),
    "to a structure": (seq(A), seq(element("a", "t:R")), "/a", BREAKING, BREAKING),
    "shorter": (*(restricted(("maxLength", n)) for n in (10, 9)), "/a", BREAKING, COMPATIBLE),
    "longer": (*(restricted(("maxLength", n)) for n in (9, 10)), "/a", COMPATIBLE, BREAKING),
    "another pattern": (*(restricted(("pattern", p)) for p in "xy"), "/a", BREAKING, BREAKING),
    "nillable": (seq(A), seq(element("a", more='nillable="1"')), "/a", COMPATIBLE, BREAKING),
    "default": (seq(A), seq(element("a", more='default="x"')), "/a", WARNING, WARNING),
    "qualified": (seq(A), seq(element("a", more='form="qualified"')), "/a", BREAKING, BREAKING),
    "reordered": (seq(A, B, C), seq(A, C, B), "", BREAKING, BREAKING),
    "any order": (seq(A, B), f"<xs:all>{A}{B}</xs:all>", "", COMPATIBLE, BREAKING),
    "gains a branch": (choice(A, B), choice(A, B, C), "/c", COMPATIBLE, WARNING),
    "a branch grows": (choice(A, B), choice(seq(A, C), B), "/c", BREAKING, WARNING),
    "choice made required": (
        *(choice(A, B, more='minOccurs="0"'), choice(A, B)),
        *("/a", BREAKING, COMPATIBLE),
    ),
    "made exclusive": (
        *(seq(OPTIONAL, element("b", more='minOccurs="0"')), choice(A, B, more='minOccurs="0"')),
        *("", BREAKING, COMPATIBLE),
    ),
    "gains an optional group": (
        *(seq(A), seq(A, seq(B, more='minOccurs="0"'))),
        *("/b", COMPATIBLE, WARNING),
    ),
    "gains a required attribute": (seq(B), attribute("required"), "/@id", BREAKING, WARNING),
    "gains an optional attribute": (seq(B), attribute(), "/@id", COMPATIBLE, WARNING),
    "loses an attribute": (attribute("required"), seq(B), "/@id", BREAKING, BREAKING),
    "attribute made required": (attribute(), attribute("required"), "/@id", BREAKING, COMPATIBLE),
    "attribute retyped": (attribute(type_="int"), attribute(type_="date"), "/@id", *[BREAKING] * 2),
}


@pytest.mark.parametrize("change", FIELDS)
def test_field_change_is_judged_by_its_side_and_reported_once(change):
    old, new, step, in_request, in_response = FIELDS[change]
    assert verdicts(service(old), service(new)) == [(in_request, f"Get/request{step}")]
    assert verdicts(service(None, old), service(None, new)) == [
        (in_response, f"Get/response{step}")
    ]


BASE = service()
WITH_FAULT = service(operations=OPERATION.replace("</operation>", FAULT + "</operation>"))
ONE_PORT = BASE.replace(PORT12, "")
MIRRORED = BASE.replace(PORT12, PORT12 + PORT12.replace("P12", "Spare"))
NO_SERVICE = BASE[: BASE.index("<service")] + "</definitions>"
HEADER = '<input><soap:header message="t:Failed" part="p"/><soap:body'
SERVICES = {
    "port removed": (BASE, ONE_PORT, BREAKING, "P12", "SOAP 1.2 port removed"),
    "port added": (ONE_PORT, BASE, COMPATIBLE, "P12", "SOAP 1.2 port added"),
    "twin port removed": (MIRRORED, BASE, BREAKING, "Spare", "port removed"),
    "binding removed": (NO_SERVICE, NO_SERVICE.replace(SOAP12, ""), BREAKING, "B12", "binding"),
    "left a binding": (
        *(BASE, BASE.replace(SOAP12, SOAP12[: SOAP12.index("<operation")] + "</binding>")),
        *(BREAKING, "B12", "SOAP 1.2 binding removed"),
    ),
    "SOAP version": (
        *(ONE_PORT, ONE_PORT.replace("<soap:", "<soap12:")),
        *(BREAKING, "P", "SOAP version changed from SOAP 1.1 to SOAP 1.2"),
    ),
    "action": (BASE, BASE.replace("urn:get", "urn:x"), BREAKING, "Get", "from urn:get to urn:x"),
    "style": (BASE, BASE.replace('"document"', '"rpc"'), BREAKING, "Get", "document to rpc"),
    "use": (BASE, BASE.replace("literal", "encoded", 1), BREAKING, "Get/request", "use changed"),
    "header": (
        *(BASE, BASE.replace("<input><soap:body", HEADER)),
        *(BREAKING, "Get/request/header/Error", "required field added"),
    ),
    "made one-way": (
        BASE,
        BASE.replace('<output message="t:Out"/>', ""),
        BREAKING,
        "Get",
        "one-way",
    ),
    "target namespace": (
        BASE,
        BASE.replace("urn:t", "urn:u", 2).replace('element="t:', 'xmlns:e="urn:t" element="e:'),
        *(BREAKING, "Quote", "target namespace changed from urn:t to urn:u"),
    ),
    "moved": (BASE, BASE.replace("quotes.com", "quotes.net"), WARNING, "P, P12", "quotes.net"),
    "fault added": (BASE, WITH_FAULT, WARNING, "Get/fault/Oops", "fault added"),
    "fault removed": (WITH_FAULT, BASE, COMPATIBLE, "Get/fault/Oops", "fault removed"),
}


@pytest.mark.parametrize("name", SERVICES)
def test_service_change_is_one_row(name):
    old, new, severity, path, words = SERVICES[name]
    [change] = changes(old, new)
    assert (change.severity, change.path) == (severity, path)
    assert words in change.description


def test_operation_added_or_removed():
    one, two = documents.wsdl(), documents.wsdl(operations=("Get", "List"))
    assert verdicts(one, two) == [(COMPATIBLE, "List")]
    assert verdicts(two, one) == [(BREAKING, "List")]


def test_namespace_change_is_said_once_for_each_message():
    old = service(seq(A, B, C)).replace("<xs:schema ", '<xs:schema elementFormDefault="qualified" ')
    assert verdicts(old, old.replace("urn:t", "urn:u")) == [
        (BREAKING, "Quote"),
        (BREAKING, "Get/request"),
        (BREAKING, "Get/response"),
    ]


def test_new_security_breaks():
    policy = '<p:Policy xmlns:p="http://www.w3.org/ns/ws-policy"><UsernameToken/></p:Policy>'
    secured = BASE.replace("<soap:binding", policy + "<soap:binding")
    [change] = changes(BASE, secured)
    assert (change.severity, "username-token" in change.description) == (BREAKING, True)


UNSEEN = {
    "prefixes": BASE.replace("xs:", "s:").replace("xmlns:xs", "xmlns:s"),
    "comments and white space": BASE.replace("><", ">\n <!-- note --> <"),
    "order": BASE.replace(BOTH_WAYS + SOAP12, SOAP12 + BOTH_WAYS),
    "type name": BASE.replace('Q"', 'Query"'),
    "message name": BASE.replace('In"', 'Request"'),
    "port type name": BASE.replace('Port"', 'Quotes"'),
    "unused type": service(types=sequence("Spare", A)),
    "documentation": BASE.replace("<input m", "<documentation>Hi</documentation><input m"),
}


@pytest.mark.parametrize("change", UNSEEN)
def test_change_that_never_reaches_the_wire_is_none(change):
    assert UNSEEN[change] != BASE
    assert changes(BASE, UNSEEN[change]) == []


def test_splitting_into_files_is_no_change():
    files = {"t.xsd": documents.schema()}
    assert changes(documents.wsdl(), documents.wsdl(schema_at="t.xsd"), files) == []


def test_reordering_fields_that_have_no_order_is_no_change():
    assert changes(service(choice(A, B)), service(choice(B, A))) == []


def test_type_name_counts_under_soap_encoding():
    old = BASE.replace("literal", "encoded")
    assert verdicts(old, old.replace('Q"', 'Query"')) == [(BREAKING, "Get/request")]


def test_shared_type_is_judged_at_each_place():
    uses = seq(element("from", "t:Place"), element("to", "t:Place"))
    old, new = (
        service(uses, seq(element("at", "t:Place")), sequence("Place", f)) for f in (A, A + B)
    )
    assert verdicts(old, new) == [
        (BREAKING, "Get/request/from/b"),
        (BREAKING, "Get/request/to/b"),
        (WARNING, "Get/response/at/b"),
    ]


def test_field_that_subtypes_inherit_is_reported_once():
    def shapes(fields, more=""):
        types = sequence("Shape", fields) + extension("Ring", "Shape", C) + more
        return service(None, seq(element("shape", "t:Shape")), types)

    assert verdicts(shapes(A + B), shapes(A)) == [(BREAKING, "Get/response/shape/b")]
    assert verdicts(shapes(A), shapes(A, extension("Box", "Shape"))) == [
        (WARNING, "Get/response/shape")
    ]


def test_recursive_type_gives_its_change_once():
    again = element("next", "t:Q", 'minOccurs="0"')
    assert verdicts(service(seq(A, again)), service(seq(again))) == [(BREAKING, "Get/request/a")]


def test_change_under_exponentially_many_paths_is_found():
    def doubling(last):
        links = (element("l", f"t:T{n + 1}") + element("r", f"t:T{n + 1}") for n in range(200))
        types = "".join(sequence(f"T{n}", link) for n, link in enumerate(links))
        return service(seq(element("top", "t:T0")), None, types + sequence("T200", last))

    found = changes(doubling(A), doubling(A + B))
    assert 1 <= len(found) <= 4
    assert all(c.severity == BREAKING and c.path.endswith("/b") and len(c.path) < 99 for c in found)


def test_rings_that_pair_each_type_with_every_other_end_with_a_warning():
    def ring(size, extra=""):
        links = (element("next", f"t:T{(n + 1) % size}") + extra * (not n) for n in range(size))
        types = "".join(sequence(f"T{n}", link) for n, link in enumerate(links))
        return service(seq(element("top", "t:T0")), None, types)

    found = changes(ring(499), ring(503, B))
    assert (found[0].severity, found[0].path) == (BREAKING, "Get/request/top/b")
    assert any(change.severity == WARNING and "too large" in change.description for change in found)


def test_flood_of_changes_hides_no_breaking_one():
    flood = "".join(element(f"x{n}", more='minOccurs="0"') for n in range(MAX_CHANGES + 50))
    found = changes(service(seq(A)), service(seq(A, flood, B)))
    assert (found[0].severity, found[0].path) == (BREAKING, "Get/request/b")
    assert found[-1].description == "50 more were left out"


def test_overloads_are_paired_by_their_fields():
    other = OPERATION.replace("t:In", "t:Failed")
    old, new = (service(operations=each) for each in (OPERATION + other, other + OPERATION))
    unbound = (text[: text.index("<binding")] + "</definitions>" for text in (old, new))
    assert changes(*unbound) == []


def test_whole_wsdls_are_compared_service_by_service():
    two = BASE.replace("</definitions>", SERVICE.replace("Quote", "Spare") + "</definitions>")
    found = compare_descriptions(read(two), read(BASE.replace("urn:get", "urn:x")))
    assert [(change.severity, change.path) for change in found] == [
        (BREAKING, "Spare"),
        (BREAKING, "Quote/Get"),
    ]


@pytest.mark.parametrize("name", ["P12", "B12"])
def test_renamed_port_or_binding_is_removed_for_a_client_that_names_it(name):
    renamed = BASE.replace(f'{name}"', 'Newer"')
    assert verdicts(BASE, renamed) == [(BREAKING, name), (COMPATIBLE, "Newer")]


def test_operation_that_leaves_one_of_two_like_bindings_breaks():
    spare = BOTH_WAYS.replace('"B"', '"B12"')
    empty = spare[: spare.index("<operation")] + "</binding>"
    assert (BREAKING, "Get") in verdicts(*(BASE.replace(SOAP12, b) for b in (spare, empty)))


def test_ports_that_swap_addresses_have_moved():
    old, new = (BASE.replace("quotes.com", "a.com", 1), "a.com".join(BASE.rsplit("quotes.com", 1)))
    assert verdicts(old, new) == [(WARNING, "P"), (WARNING, "P12")]


def test_what_no_service_offers_is_compared_too():
    admin = f'<portType name="Admin">{OPERATION.replace("Get", "Reset")}</portType><portType'
    old, new = ONE_PORT.replace("<portType", admin), ONE_PORT.replace(SOAP12, "")
    found = compare_descriptions(read(old), read(new))
    assert [(change.severity, change.path) for change in found] == [
        (BREAKING, "B12"),
        (BREAKING, "Reset"),
    ]
    assert verdicts(old, new) == [(BREAKING, "B12"), (BREAKING, "Reset")]


def test_field_of_an_operation_that_no_port_offers_enters_the_contract():
    def with_admin(field_type):
        admin = f"""<message name="Key"><part name="p" type="xs:{field_type}"/></message>
            <portType name="Admin"><operation name="Reset"><input message="t:Key"/></operation>
            </portType><portType"""
        return BASE.replace("<portType", admin)

    assert verdicts(with_admin("string"), with_admin("int")) == [(BREAKING, "Reset/request/p")]
    assert verdicts(BASE, with_admin("int")) == [(COMPATIBLE, "Reset")]


def test_binding_that_loses_another_services_port_breaks_nothing_of_this_one():
    two = ONE_PORT.replace("</service>", f'</service><service name="Spare">{PORT12}</service>')
    assert verdicts(two, ONE_PORT) == [(COMPATIBLE, "Quote")]
