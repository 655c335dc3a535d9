"""What holds for any input, tried on damaged forms of WSDLs that use most features."""

from copy import deepcopy
from xml.etree import ElementTree

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from tests.wsdl import test_diff, test_request, test_wsdl20
from tests.wsdl.samples import URL, wsdl
from wsdlhunter.wsdl.bundle import ROOT_NAME, bundle
from wsdlhunter.wsdl.closure import Missing, gather
from wsdlhunter.wsdl.contract import contract_hash
from wsdlhunter.wsdl.diff.services import compare, compare_descriptions
from wsdlhunter.wsdl.document import Unreadable, parse
from wsdlhunter.wsdl.outline import outline, signature
from wsdlhunter.wsdl.reading.describe import describe
from wsdlhunter.wsdl.samples.request import sample_request

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)
originals = st.sampled_from(
    [test_diff.WITH_FAULT, test_wsdl20.WHOLE, *map(wsdl, test_request.SCHEMAS.values())]
)
places = st.integers(0, 10**6)
values = st.sampled_from(["", "0", "9" * 30, "-1", "NaN", "t:R", "t:Get", "x:y", "((", "[", "a b"])


@st.composite
def mangled(draw):
    body = draw(originals).encode()
    for _ in range(draw(st.integers(1, 3))):
        at = draw(places) % len(body)
        noise = draw(st.binary(max_size=3) | st.sampled_from([b"}", b"&", b"<", b":", b'"']))
        body = body[:at] + noise + body[at + draw(st.integers(0, 2)) :]
    return body


@st.composite
def edited(draw):
    """A WSDL, and the same with some elements dropped, doubled or given other attributes."""
    original = draw(originals).encode()
    root = etree.fromstring(original)
    for _ in range(draw(st.integers(1, 3))):
        nodes = list(root.iterdescendants())
        node, edit = nodes[draw(places) % len(nodes)], draw(st.integers(0, 4))
        if edit == 0:
            node.getparent().remove(node)
        elif edit == 1:
            node.addnext(deepcopy(node))
        else:
            node.set(draw(st.sampled_from([*node.keys(), "minOccurs"])), draw(values))
    return original, etree.tostring(root)


def closure(body):
    return gather(parse(body, URL), lambda reference: Missing(reference.location, "http-404"))


@quick
@given(st.binary() | mangled() | edited().map(lambda pair: pair[1]))
def test_any_bytes_give_a_typed_error_or_a_result_that_equals_its_bundle(body):
    try:
        original = closure(body)
    except Unreadable as error:
        assert error.reason in ("not-wsdl", "truncated", "malformed")
        return
    description, copy = describe(original), bundle(original)[ROOT_NAME]
    ElementTree.fromstring(copy)
    assert compare_descriptions(description, describe(closure(body))) == []
    assert compare_descriptions(description, describe(closure(copy))) == []
    for service in description.offers:
        for operation in service.operations:
            assert signature(operation).startswith(operation.name)
            assert bool(outline(operation.input)) == bool(
                operation.input and (operation.input.fields or not operation.input.known)
            )
            if sample := sample_request(service, operation):
                assert ElementTree.fromstring(sample.envelope).tag.endswith("Envelope")


@quick
@given(edited())
def test_changes_are_listed_exactly_when_the_crawler_makes_a_version(pair):
    old, new = (describe(closure(body)).offers[0] for body in pair)
    keys = [(contract_hash(s), {endpoint.address for endpoint in s.endpoints}) for s in (old, new)]
    assert bool(compare(old, new)) == bool(compare(new, old)) == (keys[0] != keys[1])
