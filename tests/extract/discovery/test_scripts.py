import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsdlhunter.extract.discovery import data, scripts, shells
from wsdlhunter.extract.discovery.page import Page


@pytest.mark.parametrize(
    ("script", "read"),
    [
        ('fetch("/api/a").then(r => r.json())', ["/api/a"]),
        ("fetch('/api/a', {headers: {Accept: 'application/json'}})", ["/api/a"]),
        ('fetch("/api/a",{method:"GET"})', ["/api/a"]),
        ('const API = "/api/v1"; fetch(`${API}/apis?page=${n}`)', ["/api/v1/apis"]),
        ('var e="/api";fetch("".concat(e,"/a"))', ["/api/a"]),
        ('fetch(location.origin + "/api/a")', ["/api/a"]),
        ('x.open("GET", "list.php?all=1", true)', ["list.php?all=1"]),
        ('$.ajax({dataType: "json", url: "/api/a", success: show})', ["/api/a"]),
        ('$.getJSON("\\/api\\/a", show)', ["/api/a"]),
        ('const http = create({baseURL: "/v2/"}); http.get("/a")', ["/a", "/v2/a"]),
        ('start({catalog: "data/all.json"})', ["data/all.json"]),
        ('import("./chunk-1.js")', ["./chunk-1.js"]),
        ("menu.innerHTML = '<a href=\"/it/soap\">SOAP</a>'", ["/it/soap"]),
        ('fetch("/api/a/" + id)', []),
        ('fetch("/api/a", options)', []),
        ('fetch("/api/a", {...defaults})', []),
        ('const PATH = "/api/a"; call(PATH)', []),
        ('cache.get("key")', []),
        ('fetch("/api/a", {body: f((((((((((1)))))))))), method: "POST"})', []),
    ],
)
def test_an_address_is_read_only_on_evidence_of_a_get(script, read):
    assert sorted(set(scripts.addresses_in(script).read)) == read


@pytest.mark.parametrize(
    "script",
    [
        'fetch("/a/b",{method:"POST"})',
        'fetch("/a/b", {headers: {a: f(1, ")")}, "method": "delete"})',
        'fetch("/a/b", {method})',
        'const target = "/a/b"; fetch(target, {method: verb})',
        'x.open("PUT", "/a/b")',
        '$.ajax({type: "POST", url: "/a/b"})',
        'axios({url: "/a/b", method: "patch"})',
        'this.http.delete("/a/b")',
        'navigator.sendBeacon("/a/b", body)',
        'send("DELETE", "/a/b")',
    ],
)
def test_a_write_is_told_however_it_is_spelled(script):
    found = scripts.addresses_in(script)
    assert (set(found.written), found.read) == ({"/a/b"}, [])


@given(st.lists(st.sampled_from([*"\"'`(){}[],+/\\$ a", "fetch(", "open(", "url:", "${"])))
def test_any_text_can_be_read_as_a_script(pieces):
    assert scripts.UNKNOWN not in "".join(scripts.addresses_in("".join(pieces)).read)


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ('{"a": [{"spec": "/x?wsdl", "type": "text/xml"}], "next": "?p=2"}', ["/x?wsdl", "?p=2"]),
        ('[{"href": "/a", "method": "DELETE"}, {"href": "/b/{id}"}, "b.html"]', ["b.html"]),
        ('{"note": "See http://a.example/b."}', ["http://a.example/b"]),
        ('<feed xmlns="http://www.w3.org/2005/Atom"><link href="p/1"/></feed>', ["p/1"]),
        ('<rss><description>&lt;a href="/a"&gt;A&lt;/a&gt;</description></rss>', ["/a"]),
        ('<?xml version="1.0"?><m><url><![CDATA[ /a?b&c ]]></url></m>', ["/a?b&c"]),
    ],
)
def test_addresses_in_data(text, addresses):
    assert [address for address, _ in data.addresses_in(text)] == addresses


@pytest.mark.parametrize("text", ["[Home] of", '<?xml version="1.0"?><html></html>', "[" * 9999])
def test_other_text_is_no_data(text):
    assert data.addresses_in(text) is None


APP = '<script src="/app.js"></script>'
MENU = "".join(f'<a href="/{n}">{n}</a>' for n in range(9))


@pytest.mark.parametrize(
    ("markup", "is_built"),
    [
        (f'<title>A</title>{APP}<div id="root"></div>', True),
        (f"{APP}<app-root><p>Loading...</p></app-root>", True),
        (f"{APP}<noscript>Please enable JavaScript.</noscript>", True),
        (f'{MENU}<table id="services"><thead><tr><th>Name<tbody></tbody></table>{APP}', True),
        (f"{MENU}<ul id=x></ul><script>x.innerHTML = '<a href=' + u + '>'</script>", True),
        (f'{APP}<div id="root"><a href="/a">Drawn by the server</a></div>', False),
        (f'{MENU}<div id="cookie-banner"></div>{APP}', False),
        (f"<p>Call 555 0100.</p>{APP}", False),
        ('<script src="/jquery-3.1.min.js"></script><div id="main"></div>', False),
        ('<script>location = "/home"</script>', False),
    ],
)
def test_a_script_built_page_is_told(markup, is_built):
    page = Page("http://a.example/", markup.encode(), "text/html")
    assert shells.is_script_built(page) == is_built
