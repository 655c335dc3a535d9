import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsdlhunter.extract.html import base_url, parse_html, text_of
from wsdlhunter.text import decode


@given(st.binary(max_size=60))
def test_any_bytes_give_a_tree(body):
    assert isinstance(text_of(parse_html(decode(body))), str)


@pytest.mark.parametrize("text", ["", " ", "<!-- -->", "<?xml version='1.0'?>", "\ud800"])
def test_text_without_markup_gives_a_tree(text):
    assert parse_html(text).tag == "html"


@pytest.mark.parametrize(
    "before", ['<?xml version="1.0" encoding="gb2312"?>', '<meta charset="gbk">', "<html></html>"]
)
def test_content_survives_what_precedes_it(before):
    assert text_of(parse_html(f"{before}<p>天气</p>")) == "天气"


def test_text_breaks_where_a_browser_would():
    page = "<p>one<br>t<b>w</b>o&nbsp;<script>x()</script>thr\u200bee<!-- c --></p><p>four</p>"
    assert text_of(parse_html(page)) == "one two three four"


def test_base_element_moves_relative_links():
    assert base_url(parse_html('<base href="/b/">'), "http://r.test/a") == "http://r.test/b/"
    assert base_url(parse_html('<base href="about:x">'), "http://r.test/a") == "http://r.test/a"
