from tests.support import documents
from tests.wsdl.samples import element, read, request, sequence, wsdl
from wsdlhunter.wsdl.outline import MAX_NODES, outline, signature

SIZE = """<xs:simpleType name="Size"><xs:restriction base="xs:string">
  <xs:enumeration value="S"/><xs:enumeration value="L"/></xs:restriction></xs:simpleType>"""
PARTS = element("parts", "t:R", 'maxOccurs="5"')
FIELDS = (
    element("size", "t:Size", 'minOccurs="0"')
    + f"<xs:choice>{element('id', 'xs:int')}{PARTS}</xs:choice>"
)


def operation(text):
    return read(text).operations[0]


def flat(nodes):
    return [each for node in nodes for each in (node, *flat(node.children))]


def test_tree_gives_type_cardinality_and_notes():
    [top] = outline(operation(wsdl(request(FIELDS, SIZE))).input)
    assert [(n.name, n.type, n.cardinality, n.note) for n in flat([top])] == [
        ("Get", "R", "1", ""),
        ("size", "Size", "0..1", "one of S, L"),
        ("id", "int", "0..1", "choice"),
        ("parts", "R", "0..5", "choice; recursive"),
    ]


def test_vast_tree_is_cut_and_says_so():
    links = (element("l", f"t:T{n + 1}") + element("r", f"t:T{n + 1}") for n in range(60))
    types = "".join(sequence(f"T{n}", link) for n, link in enumerate(links))
    nodes = flat(outline(operation(wsdl(request(element("top", "t:T0"), types))).input))
    assert len(nodes) <= MAX_NODES + 1
    assert all(node.children or "cut" in node.note for node in nodes)


def test_signature_looks_inside_the_wrapper():
    assert signature(operation(documents.wsdl())) == "Get(key: string) -> string"
    one_way = operation(wsdl(request(FIELDS, SIZE)))
    assert signature(one_way) == "Get(size?: Size, id?: int, parts?: R[])"
    assert outline(one_way.output) == []
