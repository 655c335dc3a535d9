import pytest

from wsdlhunter.text import decode, without_markup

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
        ("天气", "gbk", None, None),
        (CHINESE, "utf-16", None, None),
        (CHINESE, "utf-16-le", None, None),
        (CHINESE, "utf-16-be", None, None),
        (GERMAN, "utf-8-sig", "iso-8859-1", None),
        (GERMAN, "cp1252", None, None),
        (GERMAN, "cp1252", "utf-8", None),
        (GERMAN, "cp1252", "no-such-charset", "base64"),
        (GERMAN, "cp1252", None, "utf-16"),
        ("Größe", "cp1252", None, None),
        ("Łódź, Śląsk", "iso-8859-2", None, "iso-8859-2"),
        ("Łódź, Śląsk", "iso-8859-2", "iso-8859-2", "iso-8859-1"),
        ("5 €", "iso-8859-15", "iso-8859-15", None),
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
    assert decode(page.encode(actual), header) == page


def test_one_bad_byte_does_not_spoil_a_utf8_page():
    assert decode(CHINESE.encode() + b"\xff\0.") == CHINESE + "\ufffd."


@pytest.mark.parametrize(
    ("documentation", "plain"),
    [
        ("One. </p><p> Two.<BR/>Three.</p>", "One.\nTwo.\nThree."),
        ("Is:<ul><li>a</li><li class='x'><b>b</b></li></ul>", "Is:\n• a\n• b"),
        ("By <a href=http://x.example target=_blank>us</a>.", "By us (http://x.example)."),
        ("<table><tr><td>a</td><td>&pound;1</td></tr></table>", "a  £1"),
        ("A List<Order>, a <tmd:Token>, if a <b and c> d", None),
        ("<script>alert(1)</script> at ?a=1&copy=2", None),
    ],
)
def test_documentation_loses_its_html_and_keeps_other_text(documentation, plain):
    assert without_markup(documentation) == (plain or documentation)
