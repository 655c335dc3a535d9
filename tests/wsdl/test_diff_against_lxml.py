"""Whatever lxml refuses after an edit, the diff and the contract hash must have noticed."""

import random
from collections import Counter

import pytest
from lxml import etree

from tests.wsdl import edits
from tests.wsdl.samples import BINDING, PORT_TYPE, read, schema, wsdl
from wsdlhunter.wsdl.contract import contract_hash
from wsdlhunter.wsdl.diff.services import compare

OUTPUT = '<output message="t:In"/></operation>'
BOTH_WAYS = {
    "port_type": PORT_TYPE.replace("</operation>", OUTPUT),
    "binding": BINDING.replace("</input>", '</input><output><soap:body use="literal"/></output>'),
}


def pairs(make, seed, count):
    """Yield edits that lxml compiles on both sides, with what each side alone accepts."""
    rng = random.Random(seed)
    while count:
        old = make(rng)
        sides = old, edits.edited(rng, old)
        if not all(map(edits.is_fair, sides)):
            continue
        texts = [edits.declaration(side) for side in sides]
        try:
            judges = [etree.XMLSchema(etree.XML(schema(text))) for text in texts]
        except etree.XMLSchemaParseError:
            continue
        documents = [each for side in sides for each in edits.documents(rng, side)]
        verdicts = {tuple(judge.validate(each) for judge in judges): each for each in documents}
        yield texts, verdicts.get((True, False)), verdicts.get((False, True))
        count -= 1


def severities(changes, side):
    return {change.severity for change in changes if change.path.startswith(f"Get/{side}")}


@pytest.mark.parametrize("make", [edits.text_element, edits.structured_element])
@pytest.mark.parametrize(
    ("seed", "count"), [(1, 200), pytest.param(2, 1500, marks=pytest.mark.slow)]
)
def test_what_lxml_now_refuses_is_never_clean_or_compatible(make, seed, count):
    seen = Counter()
    for texts, lost, gained in pairs(make, seed, count):
        old, new = (read(wsdl(text, **BOTH_WAYS)).offers[0] for text in texts)
        for before, after, refused, admitted in (
            (old, new, lost, gained),
            (new, old, gained, lost),
        ):
            changes = compare(before, after)
            assert bool(changes) == (contract_hash(before) != contract_hash(after))
            assert not any("no rule" in change.description for change in changes), texts
            for side, document in (("request", refused), ("response", admitted)):
                if document is not None:
                    found = severities(changes, side) - {"compatible"}
                    assert found, (side, texts, before is old, etree.tostring(document))
            seen[refused is not None, "breaking" in severities(changes, "request")] += 1
    assert seen[True, True] > count / 4
    # Calling everything breaking would pass the rest. Some alarms only lack their document.
    assert seen[False, True] < seen[False, False] / 2
