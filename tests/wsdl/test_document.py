import hashlib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.wsdl.samples import BASE, URL, definitions, schema, wsdl
from wsdlhunter.wsdl.bundle import bundle
from wsdlhunter.wsdl.closure import Missing, gather
from wsdlhunter.wsdl.contract import contract_hash
from wsdlhunter.wsdl.document import Unreadable, parse
from wsdlhunter.wsdl.limits import Limits
from wsdlhunter.wsdl.reading.describe import describe

CHINESE = "获得天气预报数据，支持全国城市"
GERMAN = "Zollgebühren für Übersee prüfen"
RUSSIAN = "Получение сведений о погоде для всех городов нашей страны"


def documented(text):
    return definitions(f"<documentation>{text}</documentation>")


def text_of(document):
    return " ".join("".join(document.tree[0].itertext()).split())


def reason(body, **options):
    with pytest.raises(Unreadable) as raised:
        parse(body, URL, **options)
    return raised.value.reason


def test_size_and_hash_are_of_the_original_bytes():
    body = wsdl().encode("utf-16")
    document = parse(body, URL)
    assert (document.size, document.sha256) == (len(body), hashlib.sha256(body).hexdigest())


@pytest.mark.parametrize(
    ("text", "actual", "declared", "header", "reported"),
    [
        (CHINESE, "utf-8", "utf-8", "iso-8859-1", False),
        (CHINESE, "gb2312", "gb2312", None, False),
        ("朱镕基", "gbk", "gb2312", None, False),
        (CHINESE, "utf-16", "utf-16", None, False),
        (GERMAN, "latin-1", "iso-8859-1", None, False),
        (RUSSIAN, "cp1251", "windows-1251", None, False),
        (CHINESE, "gbk", "utf-8", "gbk", True),
        (CHINESE, "gbk", "utf-8", None, True),
        (CHINESE, "gbk", "gbk", "iso-8859-1", False),
        (CHINESE, "utf-8", "gb2312", None, True),
        (CHINESE, "utf-16", "utf-8", None, True),
        (GERMAN, "latin-1", "utf-8", None, True),
        (GERMAN, "utf-8", "utf-16", None, True),
        (GERMAN, "utf-8", "unicode_escape", "rot13", True),
        (RUSSIAN, "cp1251", "utf-8", None, True),
    ],
)
def test_bytes_are_believed_before_labels(text, actual, declared, header, reported):
    body = f'<?xml version="1.0" encoding="{declared}"?>{documented(text)}'.encode(actual)
    document = parse(body, URL, header)
    assert (text_of(document), bool(document.problems)) == (text, reported)


@pytest.mark.parametrize(
    ("damaged", "text"),
    [
        ("\ufeff" + documented("a"), "a"),
        ('\n<?xml version="1.0"?>' + documented("a"), "a"),
        (documented("a") + "<html>Served in 3 ms</html>", "a"),
        (documented("a") * 2, "a"),
        (documented("R&D <![CDATA[&]]> &amp;"), "R&D & &"),
        (documented("caf&eacute;"), "café"),
        (documented("a\1b&#0;c&#xD800;d"), "a b c d"),
        (documented("1 < 2"), "1 < 2"),
        (documented("one<br>two"), "one two"),
        (documented("a<!-- -- --->"), "a"),
        (documented("<x:b>a</x:b>"), "a"),
        (documented('<x:b>a</x:b><c xmlns="relative"/>'), "a"),
        (documented('<b xmlns:x="not a uri">a</b>'), "a"),
        ('<!DOCTYPE definitions SYSTEM "wsdl.dtd">' + documented("a"), "a"),
        ('<!DOCTYPE d [<!ENTITY a "x"><!ENTITY b "&a;y">]>' + documented("&b;"), "xy"),
    ],
    ids=range(15),
)
def test_damage_is_repaired_and_reported(damaged, text):
    document = parse(damaged.encode(), URL)
    assert text_of(document) == text
    assert document.problems


def test_a_file_cut_anywhere_is_never_taken_as_whole():
    body = wsdl().encode()
    assert {reason(body[:end]) for end in range(60, len(body))} == {"truncated"}


def test_many_harmless_errors_do_not_hide_truncation():
    assert reason(documented('<a xmlns:x="a b"/>' * 300).encode()[:-5]) == "truncated"


def test_mismatched_tags_are_not_guessed_at():
    assert reason(definitions("<message><portType></message>").encode()) == "malformed"


@pytest.mark.parametrize("body", [b"", b"<html></html>", b"\x89PNG\r\n", b'{"a": 1}'])
def test_other_content_is_not_a_wsdl(body):
    assert reason(body) == "not-wsdl"


def test_external_entity_is_refused(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    assert reason((doctype + documented("&e;")).encode()) == "unsafe-xml"


def test_external_dtd_is_not_read(tmp_path):
    (dtd := tmp_path / "a.dtd").write_text('<!ENTITY e "secret">')
    doctype = f'<!DOCTYPE d [<!ENTITY % p SYSTEM "{dtd.as_uri()}">%p;]>'
    assert text_of(parse((doctype + documented("&e;")).encode(), URL)) == "&e;"


@pytest.mark.parametrize(
    "entities",
    [
        '<!ENTITY e0 "&e0;">',
        "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(10)),
    ],
    ids=["loop", "laughs"],
)
def test_entity_bomb_is_refused(entities):
    assert reason((f"<!DOCTYPE d [{entities}]>" + documented("&e0;")).encode()) == "unsafe-xml"


@pytest.mark.parametrize("depth", [257, 100_000])
def test_deep_nesting_names_its_limit(depth):
    with pytest.raises(Unreadable, match="WSDLHUNTER_MAX_NESTING") as raised:
        parse(definitions("<a>" * depth + "</a>" * depth).encode(), URL)
    assert raised.value.reason == "too-deep"


def test_nesting_limit_can_be_raised():
    parse(definitions("<a>" * 300 + "</a>" * 300).encode(), URL, limits=Limits(nesting=301))


@pytest.mark.parametrize(
    ("written", "location"),
    [
        ("a.xsd#top", BASE + "ws/a.xsd"),
        ("..\\Shared Types\\a.xsd", BASE + "Shared%20Types/a.xsd"),
        (" ?xsd= ", BASE + "ws/quote?xsd="),
        ("other?wsdl", BASE + "ws/other?wsdl"),
        ("?xsd&file=a.xsd", BASE + "ws/quote?xsd&file=a.xsd"),
        ("C:\\types\\a.xsd", "file:///C:/types/a.xsd"),
        ("http://[broken/a.xsd", "http://[broken/a.xsd"),
    ],
)
def test_locations_become_absolute(written, location):
    body = schema(f'<xs:include schemaLocation="{written}"/>').encode()
    [reference] = parse(body, BASE + "ws/quote?wsdl").references
    assert (reference.location, reference.written) == (location, written)


def test_imports_with_nothing_to_fetch_are_not_references():
    imports = '<xs:import namespace="urn:a"/><xs:import namespace="urn:b" schemaLocation="#b"/>'
    assert parse(schema(imports).encode(), URL).references == ()


@settings(deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 1100), st.integers(0, 9), st.binary(max_size=4))))
def test_mangled_bytes_are_read_or_refused(edits):
    body = wsdl().encode()
    for start, length, replacement in edits:
        body = body[:start] + replacement + body[start + length :]
    with suppress(Unreadable):
        closure = gather(parse(body, URL), lambda reference: Missing(reference.location, "gone"))
        assert all(contract_hash(service) for service in describe(closure).offers)
        assert bundle(closure)
