import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsdlhunter.extract.html import base_url, decode, parse_html, text_of

CHINESE = "提供全国城市的天气预报与航班查询服务。"
GERMAN = "Prüft Größe und Gewicht für Übersee"
RUSSIAN = "Прогноз погоды для городов России на пять дней, обновляется каждый час."
JAPANESE = "書名から書籍を検索し、在庫を確認できます。ご利用には登録が必要です。"
KOREAN = "전국 도시의 날씨 예보를 제공하는 서비스입니다. 매시간 새로운 정보를 확인하세요."


@pytest.mark.parametrize(
    ("text", "actual", "header", "meta"),
    [
        (CHINESE, "utf-8", "gb2312", "gb2312"),
        (CHINESE + "镕喆", "gbk", None, "gb2312"),
        (CHINESE, "gbk", "iso-8859-1", "gbk"),
        (CHINESE, "gbk", "utf-8", "utf-8"),
        (CHINESE, "gbk", "iso-8859-1", None),
        ("天气", "gbk", None, None),
        (CHINESE, "utf-16", None, None),
        (CHINESE, "utf-16-le", None, None),
        (CHINESE, "utf-16-be", None, None),
        (GERMAN, "utf-8-sig", "iso-8859-1", None),
        (GERMAN, "cp1252", None, None),
        (GERMAN, "cp1252", "utf-8", None),
        (GERMAN, "cp1252", "no-such-charset", "base64"),
        (GERMAN, "cp1252", None, "utf-16"),
        (GERMAN, "cp1252", None, "gb2312"),
        ("Côte d'Ivoire", "cp1252", None, "gb2312"),
        ("“quoted” €5", "cp1252", "iso-8859-1", None),
        (RUSSIAN, "koi8-r", "koi8-r", None),
        (RUSSIAN, "cp1251", None, None),
        (JAPANESE, "shift_jis", None, "Shift_JIS"),
        (JAPANESE, "shift_jis", None, None),
        (JAPANESE, "iso2022_jp", None, "iso-2022-jp"),
        (KOREAN, "euc-kr", None, None),
    ],
)
def test_page_is_decoded_however_it_is_labelled(text, actual, header, meta):
    declaration = f'<meta charset="{meta}">' if meta else ""
    page = f"<html><head>{declaration}</head><body><p>{text}</p></body></html>"
    assert decode(page.encode(actual), f"text/html; charset={header}" if header else "") == page


def test_one_bad_byte_does_not_spoil_a_utf8_page():
    assert decode(CHINESE.encode() + b"\xff\0.") == CHINESE + "\ufffd."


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
