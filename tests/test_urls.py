import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wsdlhunter.net.proxies import proxy_for
from wsdlhunter.scope.guard import Guard
from wsdlhunter.scope.sites import Scope
from wsdlhunter.urls import canonical, host_of, location_of, resolve, url_key, without_password
from wsdlhunter.wsdl.loading import public_addresses

BASE = "http://example.org/a/b?x=1"
QUICK = settings(max_examples=300, derandomize=True, deadline=None, database=None)
PIECES = ["http:", "//", "/", "..", "?", "&", "=", "#", "%", "%2f", "%7E", "@", ":", "[", "]", "\\"]
PIECES += [";jsessionid=1", "wsdl", "WSDL", "é", " ", "\0", "\ud800", "80", "a.example"]
HREFS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join)


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        (" ..\\c d.xsd#top\n", "http://example.org/c%20d.xsd"),
        ("?wsdl", "http://example.org/a/b?wsdl"),
        ("//me:secret@Bücher.example:80", "http://xn--bcher-kva.example/"),
        ("javascript:alert(1)", None),
        ("file:///etc/passwd", None),
        ("http://[::1", None),
        pytest.param(f"http://{'a' * 4000}/", None, id="long-host"),
        ("http://example.org:99999/", None),
    ],
)
def test_links_resolve_as_in_a_browser(href, expected):
    assert resolve(BASE, href) == expected


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("/s?wsdl", "/s;jsessionid=A1?wsdl#x", True),
        ("/s?wsdl", "/(S(abc123))/s?wsdl&PHPSESSID=9", True),
        ("/%7Es?a=1&b=2", "/~s?b=2&a=1", True),
        ("/s?wsdl", "/s?wsdl=", False),
        ("/s?wsdl", "/s?WSDL", False),
        ("/s?sid=1", "/s?sid=2", False),
    ],
)
def test_key_drops_only_what_names_no_other_document(one, other, same):
    assert (url_key("http://a.example" + one) == url_key("http://A.example:80" + other)) == same


def test_variants_share_a_location_and_imports_do_not():
    queries = ["wsdl", "WSDL", "singleWsdl", "wsdl2", "wsdl=wsdl0", "xsd=1"]
    locations = [location_of(f"http://a.example/S.svc?{query}") for query in queries]
    assert [locations.count(each) for each in locations] == [4, 4, 4, 4, 1, 1]


def test_password_is_dropped_from_what_is_shown():
    assert without_password("https://me:p@ss@a.example/x") == "https://a.example/x"
    assert without_password("me:secret@a.example") == "a.example"


def test_back_end_import_is_tried_at_the_public_endpoint_first():
    guesses = public_addresses("http://app01:8080/in/S?xsd=1", "https://a.example/out/S?wsdl")
    assert guesses == ["https://a.example/out/S?xsd=1", "https://a.example/in/S?xsd=1"]


@QUICK
@given(HREFS)
def test_any_link_resolves_to_nothing_or_to_a_stable_ascii_url(href):
    if url := resolve(BASE, href):
        assert url.isascii()
        assert url.startswith(("http://", "https://"))
        assert url_key(url + "#fragment") == url_key(url)
        assert url_key(resolve(BASE, url)) == url_key(url)


@QUICK
@given(HREFS)
def test_any_text_has_a_key_that_its_canonical_form_shares(href):
    url = "http://a.example/" + href
    assert url_key(canonical(url)) == url_key(url)


@pytest.mark.parametrize(
    ("typed", "host"),
    [
        ("straße.example", "xn--strae-oqa.example"),
        ("MÜNCHEN.example", "xn--mnchen-3ya.example"),
        ("my_app.例え。example", "my_app.xn--r8jz45g.example"),
    ],
)
def test_a_host_is_spelled_one_way_wherever_it_is_read(typed, host, monkeypatch):
    url = f"http://{host}/"
    assert resolve("", f"http://{typed}") == url
    assert host_of(f"http://{typed}/a") == host
    assert Scope([], typed).holds(url)
    assert Scope([], f"*.{typed}:80").holds(f"http://erp.{host}/")
    assert Guard(f"{typed}:80").check_name(host, 80) is None
    monkeypatch.setenv("http_proxy", "http://proxy.example")
    monkeypatch.setenv("no_proxy", f"a.example, {typed}")
    assert (proxy_for(url), proxy_for("http://strasse.example/")) == (None, "http://proxy.example")


LINK_PIECES = ["/", "//", ".", "..", "a", "B", "%2e", "?", "=", ":", ";", "~", "&", " ", "é", "80"]
ORIGINS = ["", "http://h.test", "https://h.test:443", "http://h.test:8080", "http://h..test:"]


@given(
    st.sampled_from(["http://b.test/x/y?q", "HTTP://B.test:80/", "http://u:p@b.test/", "file:///"]),
    st.sampled_from(ORIGINS),
    st.lists(st.sampled_from(LINK_PIECES), max_size=6).map("".join),
)
@settings(QUICK, max_examples=2000)
def test_a_plain_link_resolves_as_it_would_with_a_fragment(base, origin, rest):
    """Only a link without one can take the short way."""
    assert resolve(base, f"{origin}/{rest}") == resolve(base, f"{origin}/{rest.rstrip()}#top")


@given(
    st.sampled_from(["http://h.test", "https://h.test:443", "http://h.test:80", "https://h:80"]),
    st.lists(st.sampled_from([*LINK_PIECES, "wsdl", "sid", "_"]), max_size=6).map("".join),
)
@settings(QUICK, max_examples=2000)
def test_a_plain_url_has_the_key_that_it_would_have_with_a_fragment(origin, rest):
    assert canonical(f"{origin}/{rest}") == canonical(f"{origin}/{rest}#top")
