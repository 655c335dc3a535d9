"""Discovery's decisions, without a crawl."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.spiders.site.awkward import FAULT, links, urlset
from wsdlhunter.errors import UserError
from wsdlhunter.extract.directories.claims import ListingKeeper
from wsdlhunter.extract.discovery.dynamic import DynamicReader
from wsdlhunter.extract.discovery.explorer import Answer, Explorer
from wsdlhunter.extract.discovery.leads import CrawlState
from wsdlhunter.extract.discovery.mentions import mentions
from wsdlhunter.extract.discovery.page import Page, PageKeeper
from wsdlhunter.extract.discovery.rules import rule_against
from wsdlhunter.extract.discovery.targets import Targets
from wsdlhunter.items import PAGE, WSDL, Link, Outcome, Output, Task
from wsdlhunter.scope.addresses import Role, classify
from wsdlhunter.scope.safety import Endpoints
from wsdlhunter.scope.sites import Scope
from wsdlhunter.scope.traps import Variants

SITE = "https://corp.example"


def explore(body, path="/", kind=PAGE, signed_in=False):
    targets = Targets(Scope([SITE]))
    state = CrawlState(targets, Endpoints(), Variants(50), lambda *_: False, lambda _: signed_in)
    task = Task(1, 1, SITE + path, "corp.example", kind, 0, 1, 0, "public", SITE + "/", {}, 0)
    answer = Answer(body.encode() if isinstance(body, str) else body)
    keeper = PageKeeper("word", True)
    explorer = Explorer(state, keeper, ListingKeeper().read, DynamicReader(state))
    outputs = list(explorer.explore(task, answer))
    return [o for o in outputs if not (isinstance(o, Link) and rule_against(o, task, state))]


def followed(*arguments, **options):
    outputs = explore(*arguments, **options)
    return [each.url.removeprefix(SITE) for each in outputs if isinstance(each, Link)]


@pytest.mark.parametrize(
    ("url", "inside"),
    [
        ("http://www.corp.example/a", True),
        ("https://corp.example:8443/", False),
        ("http://erp.lab.example:8080/", True),
        ("http://lab.example/", True),
        ("http://notlab.example/", False),
        ("http://lab.example.evil.example/", False),
        ("http://hr:81/", True),
        ("http://hr/", False),
    ],
)
def test_scope_holds_twins_and_named_siblings(url, inside):
    assert Scope([SITE], "*.lab.example,hr:81").holds(url) is inside


@pytest.mark.parametrize(
    "pattern", ["/Old/", "*/old/*.php", "zz,?id=", r"^/old/\w+\.php", "zz|old"]
)
def test_exclude_takes_text_wildcards_and_regular_expressions(pattern):
    scope = Scope([SITE], exclude=pattern)
    assert scope.excludes(SITE + "/old/b.php?id=1")
    assert not scope.excludes(SITE + "/new/b.php")


@pytest.mark.parametrize("options", [{"hosts": "*"}, {"hosts": "a/b"}, {"exclude": "(old"}])
def test_a_bad_pattern_is_refused(options):
    with pytest.raises(UserError, match=r"`scope`|`exclude`"):
        Scope([SITE], **options)


@pytest.mark.parametrize(
    ("path", "fetched", "role"),
    [
        ("/A.asmx/Pay?wsdl", "/A.asmx", Role.ENDPOINT),
        ("/A.jws?method=pay&wsdl", "/A.jws", Role.ENDPOINT),
        ("/services/Bank/getBalance", "/services/Bank", Role.ENDPOINT),
        ("/A.asmx%2FPay", "/A.asmx", Role.ENDPOINT),
        ("/app/services/A.AHttpSoap11Endpoint/pay", "/app/services/A", Role.ENDPOINT),
        ("/rpc?a=1&Method=pay", "/rpc", Role.PAGE),
        ("/services/tax/settlements", None, Role.PAGE),
        ("/api?key=1&WSDL", None, Role.WSDL),
        ("/sap/bc/srt/wsdl/flv_1/bndg_url/x?sap-client=1", None, Role.LIKELY),
        ("/get.pdf?file=a.wsdl", None, Role.LIKELY),
        ("/sitemap-2.xml.gz", None, Role.INDEX),
        ("/wsdl/logo.png", None, Role.BULK),
    ],
)
def test_an_address_tells_its_role(path, fetched, role):
    assert classify(SITE + path) == (SITE + (fetched or path), role)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("地址：http://a.example/s?wsdl。", ["http://a.example/s?wsdl"]),
        ("<p>http://a.example/s?x=1&amp;copy=2&wsdl,</p>", ["http://a.example/s?x=1&copy=2&wsdl"]),
        ("<p>At ws.a.example/S.asmx.</p>", ["//ws.a.example/S.asmx"]),
        ("<!--\n/old/s?wsdl\n-->", ["/old/s?wsdl"]),
        ("<script>u = host + '?wsdl'; v = `${host}/s?wsdl`</script>", []),
        ("<p>SOAP/WSDL files such as orders.wsdl</p>", []),
        ('<a href="/ws/S.asmx?wsdl">S.asmx?wsdl</a>', []),
    ],
)
def test_addresses_are_cut_out_of_their_surroundings(source, expected):
    assert list(mentions(Page(SITE + "/", source.encode()))) == expected


def test_with_credentials_links_that_end_a_session_or_delete_are_skipped():
    page = links("/Account/LogOff", "/item?do=delete", "/model", "/DeleteService?wsdl")
    page += '<a href="/bye">Sign out</a>'
    assert sorted(followed(page, signed_in=True)) == ["/DeleteService?wsdl", "/model"]
    assert len(followed(page)) == 5


def test_with_credentials_icons_and_actions_on_a_wsdl_are_skipped():
    page = links("/delete/a.wsdl", "/a.wsdl?action=remove", "/a.wsdl")
    page += '<a href="/1" title="Delete">x</a><a href="/2" data-method="delete">x</a>'
    assert followed(page + '<a href="/3"><i class="fa-sign-out"></i></a>', signed_in=True) == [
        "/a.wsdl"
    ]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<script>top.location.href = '/home.jsp';</script>", ["/home.jsp"]),
        ("<script>location.replace('/item?id=' + id)</script>", []),
        ("<button onclick=\"location.href='/list'\">All</button>", ["/list"]),
        ("<button onclick=\"location='/1'\">Delete</button>", []),
        ("<button onclick=\"if (confirm('Sure?')) location='/1'\">Go</button>", []),
        ('<select><option value="sys/a.html">A<option value="de">B</select>', ["/sys/a.html"]),
        ('<meta name="serviceInspection" content="/list">', ["/list"]),
        (links("/a.svc?wsdl=wsdl0", "/a.svc?wsdl"), ["/a.svc?wsdl"]),
        (links("/calc/api", "/calc"), ["/calc", "/calc/api"]),
        ('<meta charset=gb2312><a href="/天?n=天气">'.encode("gbk"), ["/%E5%A4%A9?n=%CC%EC%C6%F8"]),
        ('<meta charset=gb2312><a href="/?n=天">', ["/?n=%E5%A4%A9"]),
    ],
)
def test_a_page_leads_where_it_means_to(page, expected):
    assert followed(page) == expected


def test_the_ports_of_a_wsdl_are_endpoints():
    endpoints = Endpoints()
    endpoints.note_ports(f'<soap:address location="{SITE}/calc"/>'.encode())
    assert endpoints.is_call(SITE + "/calc/add")
    assert not endpoints.is_call(SITE + "/calculus/add")


def test_likely_leads_come_first():
    page = links("/news", "/about", "/developers") + '<a href="/x">SOAP web services</a>'
    assert followed(page + links("/a?wsdl")) == ["/a?wsdl", "/x", "/developers", "/about", "/news"]


def test_a_link_tells_where_it_stands_and_whether_its_page_has_a_service():
    page = '<nav><a href="/a">A</a></nav><ul class="tabs-7 wide"><li><a href="/b" class="on">B</a>'

    def told(page):
        found = (each for each in explore(page) if isinstance(each, Link) and each.place)
        return [(each.place.strip(), each.beside_service) for each in found]

    assert told(page) == [("nav.", False), ("ul.tabs- on", False)]
    assert told(page + links("/s?wsdl")) == [("nav.", True), ("ul.tabs- on", True)]


def test_a_page_in_place_of_a_wsdl_cannot_lead_on_for_ever():
    outputs = explore(links("more/a.wsdl"), "/a.wsdl", WSDL)
    assert [(o.kind == WSDL, o.hops) for o in outputs if isinstance(o, Link)] == [(False, 1)]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/samples/fault.xml", FAULT.format("An example")),
        ("/services/Typo", FAULT.format("The service cannot be found for the endpoint reference")),
        ("/A.asmx", ""),
        ("/howto", "<title>How to</title>Run svcutil. You have created a service."),
    ],
)
def test_a_cue_is_not_proof_of_an_endpoint(path, body):
    assert "endpoint" not in [o.reason for o in explore(body, path) if isinstance(o, Outcome)]


def test_a_sitemap_is_read_without_its_entities_and_up_to_a_size(tmp_path):
    (tmp_path / "secret").write_text("secret")
    doctype = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert "secret" not in "".join(followed(doctype + urlset(SITE + "/a&e;")))
    assert followed(gzip.compress(urlset(SITE + "/a").encode())[:-8]) == ["/a"]


@pytest.mark.parametrize(
    ("word", "text", "charset"),
    [
        ("天气", "<p>今天天气预报服务</p>", "gbk"),
        ("天氣", "<p>今天天氣預報服務</p>", "big5"),
        ("STRASSE", "<p>Hauptstraße</p>", "latin-1"),
        ("погода", "<p>ПОГОДА в Москве</p>", "koi8-r"),
        ("web service", "<button>Web&nbsp;\nService</button>", "ascii"),
    ],
)
def test_a_keyword_is_found_in_any_case_and_charset(word, text, charset):
    page = Page(SITE + "/", text.encode(charset), f"text/html; charset={charset}")
    assert PageKeeper(word).keep(page).has_keyword
    assert PageKeeper("absent").keep(page) is None


@pytest.mark.parametrize(
    ("source", "content_type"),
    [("<p>今天</p>\n<p>气温</p>", "text/html"), ('a = "天气"', "application/javascript")],
)
def test_a_keyword_is_not_found_across_paragraphs_or_in_code(source, content_type):
    assert PageKeeper("天气").keep(Page(SITE + "/", source.encode(), content_type)) is None


def test_an_indexed_page_keeps_its_title_text_and_links():
    page = Page(SITE + "/", b'<title>Hi</title><a href="b#top">there</a><a href="mailto:a">')
    kept = PageKeeper(every_page=True).keep(page)
    assert (kept.title, kept.text, kept.links) == ("Hi", "Hi there", [SITE + "/b"])


PIECES = [b'<a href="', b'">', b"http://", b"[", b"?wsdl", b".asmx", b"/", b"\x00", b"\xff", b"'"]
PIECES += [b"<urlset><url><loc>", b"<base href=", b"\x1f\x8b", b"&#", b"\\u00", b"<title>", b"\n"]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=6), max_size=25).map(b"".join))
def test_any_bytes_give_only_web_links(body):
    for output in explore(body):
        assert isinstance(output, Output)
        assert not isinstance(output, Link) or output.url.startswith(("http://", "https://"))
