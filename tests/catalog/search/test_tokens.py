import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wsdlhunter.catalog.search.bitsets import Scores
from wsdlhunter.catalog.search.snippets import Highlighter
from wsdlhunter.catalog.search.syntax import Phrase
from wsdlhunter.catalog.search.tokens import GAP, terms, tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("GetStockQuotes", "get stock quot"),
        ("get_stock-quote.v2", "get stock quot v 2"),
        ("HTTPServer parseXML IDs listURLsByISBN13", "http server pars xml id list url by isbn 13"),
        ("Prévision Pre\u0301vision PRÉVISION", "previs previs previs"),
        ("Straße Łódź İzmir Øl", "strass lodz izmir ol"),
        ("ПолучитьКурс", "получить курс"),
        ("ＧｅｔＩＰ２ ﬁle soft\xadware", "get ip 2 file softwar"),
        ("天气预报API", "天气 气预 预报 报 api"),
        ("ﾃﾞｰﾀ", "デー ータ タ"),
        ("मौसम सेवा", "मौसम सेवा"),
    ],
)
def test_text_is_split_folded_and_stemmed(text, expected):
    assert terms(text) == expected


def test_no_character_gives_a_term_that_needs_escaping():
    unfolding = "".join(filter(unicodedata.decomposition, map(chr, range(0x30000))))

    found = terms(f"{unfolding} {' '.join(unfolding)} {' 天'.join(unfolding)} {GAP}")

    assert not re.search(f"[^ a-z0-9\x80-\U0010ffff]|{GAP}|  ", found)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text() | st.text("ABsab1_ "))
def test_the_index_and_the_highlighter_see_the_same_terms(text):
    assert terms(text).split() == [token.term for token in tokens(text)]


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 255), st.integers(0, 20_000))))
def test_scores_are_added_and_ordered_as_plain_numbers_would_be(additions):
    scores = Scores()
    for ids, points in additions:
        scores.add(ids, points)

    totals = [(n, sum(points for ids, points in additions if ids >> n & 1)) for n in range(8)]
    assert list(scores.ranked(255)) == sorted(totals, key=lambda each: -each[1])


@pytest.mark.parametrize("word", ["dying", "skies", "HAPPY", "cry", "IDs", "Æther", "ﬁle", "7"])
def test_a_word_is_marked_however_much_its_term_differs(word):
    highlighter = Highlighter([Phrase((terms(word),))])

    assert highlighter.snippet(["other", f"a {word}"]) == (f"a {word}", [(2, 2 + len(word))])
