import random
from functools import cache
from xml.sax.saxutils import quoteattr

import pytest
from lxml import etree

from tests.wsdl.samples import schema
from wsdlhunter.wsdl.schema.automata import find_text, matches
from wsdlhunter.wsdl.schema.lexical import LEXICAL
from wsdlhunter.wsdl.schema.patterns import PatternError


@cache
def judge(base, pattern):
    facet = f"<xs:pattern value={quoteattr(pattern)}/>" if pattern else ""
    type_ = (
        f'<xs:simpleType><xs:restriction base="xs:{base}">{facet}</xs:restriction></xs:simpleType>'
    )
    return etree.XMLSchema(etree.XML(schema(f'<xs:element name="a">{type_}</xs:element>', "")))


def lxml_accepts(text, base="string", pattern=""):
    node = etree.Element("a")
    node.text = text
    return judge(base, pattern).validate(node)


PATTERNS = [
    *(r"[A-Z]{2}\d{1,3}", r"(ab|c)*", r"a|", r"[a-z-[aeiou]]+", r"[^a\s]?b", r"\p{Lu}\P{L}*"),
    *(r"\p{IsGreek}+", r"[+\-]?\d*", r"[a-]b{0,2}", r"\i\c*", r"\w\W", r".\.", r"^a$", r"(a?b?)+c"),
]


@pytest.mark.parametrize("pattern", PATTERNS)
def test_matching_agrees_with_lxml(pattern):
    rng = random.Random(pattern)
    texts = ["".join(rng.choices("abcAZ1-+. \n^$\u03b1", k=rng.randrange(5))) for _ in range(300)]
    example = find_text([pattern], 1)
    assert lxml_accepts(example, pattern=pattern)
    for text in (example, *texts):
        assert matches(pattern, text) == lxml_accepts(text, pattern=pattern), text


def test_text_is_found_for_several_patterns_and_lengths_together():
    assert find_text([r"[A-C]+\d", r".B.*"], 4, 5) == "ABA1"
    assert find_text(["a+", "b+"]) is None
    assert find_text(["(ab)+"], 3, 3) is None


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [("[0-9]{5}", r"\d+"), ("A|B", "[A-Z]"), (".{1,200}", ".{0,4000}"), ("(ab)*a", "a(ba|c)*")],
)
def test_inclusion_is_shown_one_way_and_refuted_the_other(narrow, wide):
    assert find_text([narrow], unless=[wide]) is None
    text = find_text([wide], unless=[narrow])
    assert lxml_accepts(text, pattern=wide)
    assert not lxml_accepts(text, pattern=narrow)


@pytest.mark.parametrize(
    "pattern",
    ["(a", "a)", "[a", "(?i)a", r"\bx", r"\p{IsNowhere}", "[z-a]", "a{3,1}", "((a{99}){99}){99}"],
)
def test_malformed_or_vast_pattern_is_refused(pattern):
    with pytest.raises(PatternError):
        find_text([pattern])


def test_exponential_search_gives_up():
    with pytest.raises(PatternError):
        find_text(["[ab]*a[ab]{40}"], unless=["[ab]*a[ab]{40}|c"])


@pytest.mark.parametrize("builtin", ["decimal", "double", "duration", "time", "base64Binary"])
def test_lexical_pattern_gives_a_valid_value(builtin):
    assert lxml_accepts(find_text([LEXICAL[builtin]], 3), builtin)
