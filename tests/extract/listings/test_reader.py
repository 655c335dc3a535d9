"""The general reader on pages in many layouts."""

import json
from datetime import date

import pytest
from lxml import etree

from wsdlhunter.extract.html import parse_html
from wsdlhunter.extract.listings import read_listings

URL = "https://portal.test/list"
SERVICES = [
    ("Weather", "http://a.test/ws/1?wsdl", "Gives the forecast for any town.", "Met Office"),
    ("Address Check", "http://b.test/ws/2?wsdl", "Tells whether a street exists.", "Post AG"),
    ("Parcel Tracking", "http://c.test/ws/3?wsdl", "Follows a parcel on its way.", "Ship Ltd"),
]
MENU = """<ul><li><a href="/">Home</a></li><li><a href="/providers">Providers</a></li></ul>
<form>Country: <select><option>Peru</option></select><br>Find it</form>"""
SIDEBAR = """<div><h3>Categories</h3><ul><li><a href="/c/1">Money</a></li>
<li><a href="/c/2">Travel</a></li></ul></div><p>All rights are reserved by the portal.</p>"""


def read(page, url=URL, **options):
    return read_listings(url, parse_html(page) if isinstance(page, str) else page, **options)


def found(page, *fields):
    values = [tuple(getattr(each, name) for name in fields) for each in read(page).services]
    return values if len(fields) > 1 else [value for (value,) in values]


def framed(content, title="Our directory"):
    return f"<title>{title} | Portal</title>{MENU}<div><h1>{title}</h1>{content}</div>{SIDEBAR}"


# What comes before the records, one record, and what comes after.
LAYOUTS = {
    "table": (
        "<table><tr><th>#<th>Service<th>Owner<th>Description<th>WSDL</tr>",
        "<tr><td>7<td>{n}<td>{p}<td>{d}<td><a href='{u}'>download</a></tr>",
        "</table>",
    ),
    "table with plain headings": (
        "<table><tr><td>Anbieter<td>Dienst<td>Beschreibung<td>Adresse</tr>",
        "<tr><td>{p}<td>{n}<td>{d}<td>{u}</tr>",
        "</table>",
    ),
    "table with two rows a record": (
        "<table><tr><th>服务名称<th>提供商<th>WSDL地址</tr>",
        "<tr><td>{n}<td>{p}<td>{u}</tr><tr><td colspan=3>{d}</tr>",
        "</table>",
    ),
    "a table of labels each": (
        "",
        "<table><tr><td><b>Nom</b><td>{n}<td><b>Fournisseur</b><td>{p}</tr>"
        "<tr><th>Résumé<td colspan=3>{d}</tr><tr><td>WSDL :<td colspan=3>{u}</tr></table>",
        "",
    ),
    "one table of labels": (
        "<table>",
        "<tr><td>Nombre<td>{n}<tr><td>Proveedor<td>{p}<tr><td>Descripción<td>{d}<tr><td>URL<td>{u}",
        "</table>",
    ),
    "table with a title row each": (
        "<table>",
        "<tr><th colspan=2>{n}<tr><td>Owner<td>{p}<tr><td>Purpose<td>{d}<tr><td>WSDL<td>{u}",
        "</table>",
    ),
    "grid": (
        "<div><div><div>Name</div><div>Owner</div><div>What it does</div><div>WSDL</div></div>",
        "<div><div>{n}</div><div>{p}</div><div>{d}</div><div><a href='{u}'>WSDL</a></div></div>",
        "</div>",
    ),
    "small headings as labels": (
        "",
        "<h3><a href='{u}'>{n}</a></h3><h5>Service Description : {d}</h5><h5>Owner : {p}</h5>",
        "",
    ),
    "wiki": ("", "<h3><span>{n}</span><span>[edit]</span></h3>{d}<p>Owner: {p}<p>{u}</p>", ""),
    "spans": (
        "<ul>",
        "<li><span>{n}</span> <span>{d}</span> <a href='{u}'>WSDL</a><br><label>Team</label>{p}",
        "</ul>",
    ),
    "address first": ("<ul>", "<li>{u} - {n} - {d}<br>Owner: {p}</li>", "</ul>"),
    "cards": (
        "<div>",
        "<div><div><h3>{n}</h3><span>new</span></div><div><p>{d}</p>"
        "<p><span>Provider</span> <span>{p}</span></p><a href='{u}'>View WSDL</a></div></div>",
        "</div>",
    ),
    "cards without headings": (
        "<div>",
        "<div><div>{n}</div><div>{d}</div><div><div>Owner</div><div>{p}</div></div>"
        "<div><a href='{u}'><img src=w.png></a></div></div>",
        "</div>",
    ),
    "unclosed cards": ("", "<div><h3>{n}</h3><p>{d}<p>Owner: {p}<p>{u}", ""),
    "definitions": (
        "",
        "<dl><dt>Nome<dd>{n}<dt>Descrição<dd>{d}<dt>Fornecedor<dd>{p}"
        "<dt>Endereço do WSDL<dd><input value='{u}'></dl>",
        "",
    ),
    "terms": ("<dl>", "<dt>{n}<dd>{d}<dd>Owner: {p}<dd><a href='{u}'>here</a>", "</dl>"),
    "lines": ("<p>", "Name: {n}<br>Provider: {p}<br>WSDL: {u}<br>Description: {d}<br>", "</p>"),
    "plain text": ("<pre>", "{n}\n  Owner: {p}\n  WSDL: {u}\n  About: {d}\n\n", "</pre>"),
    "labels on one line": (
        "",
        "<p><b>{n}</b><br>{d}<br><b>Owner:</b> {p} | <b>WSDL:</b> <a href='{u}'>{u}</a></p>",
        "",
    ),
    "headings": ("", "<h3>{n}</h3><p>{d}</p><h4>WSDL</h4><p>{u}</p><h4>Owner</h4><p>{p}</p>", ""),
    "linked headings": ("", "<h3><a href='{u}'>{n}</a></h3><p>{d}</p><p>Vendor: {p}</p>", ""),
    "folded": (
        "",
        "<details><summary>{n}</summary><p>{d}</p><p>Team: {p}</p><code>{u}</code></details>",
        "",
    ),
    "nested lists": (
        "<ul>",
        "<li>{n}<ul><li>{d}</li><li>Provider: {p}</li><li><a href='{u}'>WSDL</a></li></ul></li>",
        "</ul>",
    ),
    "items": ("<ol>", "<li><a href='{u}'>{n}</a> - {d}<br>Provided by: {p}</li>", "</ol>"),
    "items with a bold name": (
        "<ul>",
        "<li><b>{n}</b>: {d} (<a href='{u}'>wsdl</a>)<br>Owner: {p}</li>",
        "</ul>",
    ),
}


def records(layout, services=SERVICES):
    before, record, after = LAYOUTS[layout]
    return before + "".join(record.format(n=n, u=u, d=d, p=p) for n, u, d, p in services) + after


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_listings(layout):
    page = framed(records(layout))

    assert found(page, "name", "address", "description", "provider") == SERVICES
    assert found(page, "category", "country", "environment") == [(None, None, None)] * 3
    assert not read(page).is_service_page


@pytest.mark.parametrize("layout", LAYOUTS)
def test_white_space_between_tags_changes_nothing(layout):
    page = framed(records(layout)).replace("\n", "\r\n").replace("><", ">\r\n\t <")

    assert found(page, "name", "address", "description", "provider") == SERVICES


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "unclosed cards"])
def test_a_heading_over_records_is_their_category(layout):
    first, second = records(layout, SERVICES[:2]), records(layout, SERVICES[2:])
    page = framed(f"<h2>Geography</h2>{first}<h2>Freight</h2>{second}")

    assert found(page, "name", "category") == [
        ("Weather", "Geography"),
        ("Address Check", "Geography"),
        ("Parcel Tracking", "Freight"),
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_last_page_with_one_record_is_read_like_the_others(layout):
    page = framed(records(layout, SERVICES[:1]), title="Results, page 9")

    assert found(page, "name", "address", "description", "provider") == SERVICES[:1]


@pytest.mark.parametrize(
    "labels",
    [
        "Provider|Country|WSDL File|Monitored since|Availability|Description|Tags|Category",
        "提供者|国家|WSDL 地址|注册日期|可用性|服务描述|标签|所属分类",
        "Betreiber|Land|WSDL-Adresse|Überwacht seit|Verfügbarkeit|Beschreibung|Schlagwörter|Rubrik",
        "Fournisseur|Pays|Adresse du WSDL|Suivi depuis|Disponibilité|Résumé|Mots-clés|Catégorie",
        "Proveedor|País|Dirección|Fecha de alta|Disponibilidad|Descripción|Etiquetas|Categoría",
        "Fornecedor|País|Endereço|Data|Disponibilidade|Descrição|Palavras-chave|Categoria",
    ],
)
@pytest.mark.parametrize(
    ("before", "pair", "after"),
    [
        ("<dl>", "<dt>{}:</dt><dd>{}</dd>", "</dl>"),
        ("<table>", "<tr><td><b>{}</b></td><td>{}</td></tr>", "</table>"),
        ("<table>", "<tr><td>{}</td><td>:</td><td>{}</td></tr>", "</table>"),
        ("<ul>", "<li><strong>{}：</strong>{}</li>", "</ul>"),
        ("", "<div><span>{}</span><span>{}</span></div>", ""),
        ("", "<div><div>{}</div><div>{}</div></div>", ""),
        ("", "<h3>{}</h3><p>{}</p>", ""),
    ],
)
def test_a_page_about_one_service_gives_every_field(labels, before, pair, after):
    values = [
        "<a href='/p/1'>acme.test</a>",
        "Côte d'Ivoire",
        "http://a.test/7/Service.asmx?wsdl",
        "03.04.2009",
        "99,5 %",
        "Rates &amp; fees &lt;beta&gt;.",
        "<a href='/t/1'>money</a> <a href='/t/2'>live rates</a>",
        "Finance",
    ]
    pairs = "".join(map(pair.format, labels.split("|"), values))

    page = read(framed(before + pairs + after, title="Country Service"))

    [service] = page.services
    assert page.is_service_page
    assert (service.name, service.provider) == ("Country Service", "acme.test")
    assert (service.country, service.category) == ("Côte d'Ivoire", "Finance")
    assert (service.date, service.availability) == (date(2009, 4, 3), 99.5)
    assert (service.description, service.tags) == ("Rates & fees <beta>.", ["money", "live rates"])


FIELDS = "<p>Owner: Acme</p><p>Country: Peru</p><p>Since: Oct 26, 2009</p><p>Tags: a b, c</p>"
WSDL = "<a href='http://a.test/7?wsdl'>Download WSDL</a>"


@pytest.mark.parametrize(
    "page",
    [
        f"<title>Finder</title><h1><a href=/>Finder</a></h1><h2>Rates</h2>{FIELDS}{WSDL}",
        f"<title>Rates - Finder</title><h1>Finder</h1><h2>Rates</h2>{FIELDS}{WSDL}",
        f"<title>Hub: Rates</title><h1><a href=/>Hub</a></h1><h2>Service: Rates</h2>{FIELDS}{WSDL}",
        f"<title>x</title><nav>Menu</nav><main><h1>Rates</h1>{FIELDS}{WSDL}</main>",
        f"<h1>Rates</h1><aside>{FIELDS}</aside>{WSDL}",
        f"<h1>Rates</h1><h2>Overview</h2>{FIELDS}<h2>Calling it</h2>{WSDL}",
        f"<h1>Rates</h1>{WSDL}<h2>Who runs it</h2>{FIELDS}<h2>Comments</h2>Name: <input><br>Send",
        f"<h1>Rates</h1>Owner: Acme · Country: Peru | Since: Oct 26, 2009; Tags: a b, c<br>{WSDL}",
        "<h1>Rates</h1><p>by <a href=/v/1>Acme</a><dl><dt>Based in<dd>Peru<dt>Joined"
        f"<dd>26 October 2009<dt>Tags<dd><span>a b</span><span>c</span></dl>{WSDL}",
        "<h1>Rates</h1><table><tr><td>Engine<td>IIS<td>Operated by<td>Acme<tr><td>Tags<td>a b, c"
        f"<td>Country<td>Peru<tr><td>Listed on<td>2009-10-26<td>WSDL<td>{WSDL}</table>",
        {
            "service": {
                "serviceName": "Rates",
                "provider": {"name": "Acme", "country": {"code": "pe", "name": "Peru"}},
                "tags": [{"name": "a b"}, {"name": "c"}],
                "monitoring": {"since": "2009-10-26"},
                "wsdl_location": "http://a.test/7?wsdl",
            }
        },
    ],
)
def test_pages_about_one_service(page):
    assert found(page, "name", "provider", "country", "date", "tags", "category") == [
        ("Rates", "Acme", "Peru", date(2009, 10, 26), ["a b", "c"], None)
    ]
    assert read(page).is_service_page


def test_a_provider_with_one_service_does_not_name_it():
    page = read(f"<h1>Acme</h1><h2>Rates</h2>{WSDL}", "https://portal.test/vendors/acme")

    assert [(each.name, each.provider) for each in page.services] == [("Rates", "Acme")]


def test_other_labels_and_unreadable_values_are_facts():
    page = """<h1>Rates</h1><dl><dt>WSDL<dd>http://a.test/r?wsdl<dt>Server<dd>IIS/6.0
        <dt>Uptime<dd>good<dt>Since<dd>01/02/2008<dt>Country<dd>n/a<dt>Tags<dd></dl>"""

    assert found(page, "facts", "availability", "date", "country", "tags") == [
        ({"Server": "IIS/6.0", "Uptime": "good", "Since": "01/02/2008"}, None, None, None, [])
    ]


def test_the_form_of_a_value_tells_its_field():
    page = """<table><tr><td>Rates<td>2009-04-03<td>98%<td>Test<td>http://a.test/1?wsdl
        <tr><td>Fees<td>2010-05-06<td>7.5%<td>Production<td>http://a.test/2?wsdl</table>"""

    assert found(page, "name", "date", "availability", "environment") == [
        ("Rates", date(2009, 4, 3), 98, "Test"),
        ("Fees", date(2010, 5, 6), 7.5, "Production"),
    ]


@pytest.mark.parametrize(
    "page",
    [
        "<h2>Orders</h2><h3>Test</h3>{0}<h3>Production</h3>{1}"
        "<h2>Stock</h2><h3>Test</h3>{2}<h3>Production</h3>{3}",
        "<h2>Test</h2><h3>Orders</h3>{0}<h2>Production</h2><h3>Orders</h3>{1}"
        "<h2>Test</h2><h3>Stock</h3>{2}<h2>Production</h2><h3>Stock</h3>{3}",
        "<table><tr><th>Name<th>Test<th>Production<tr><td>Orders<td>{0}<td>{1}"
        "<tr><td>Stock<td>{2}<td>{3}</table>",
        "<table><tr><th rowspan=2>Name<th colspan=2>WSDL<tr><th>Test<th>Production"
        "<tr><td>Orders<td>{0}<td>{1}<tr><td>Stock<td>{2}<td>{3}</table>",
        "<table><tr><th>Service<th>Stage<th>URL<tr><td rowspan=2>Orders<td>Test<td>{0}"
        "<tr><td>Production<td>{1}<tr><td rowspan=2>Stock<td>Test<td>{2}"
        "<tr><td>Production<td>{3}</table>",
        "<h2>Orders</h2><table><tr><td><th>Test<th>Production<tr><th>WSDL<td>{0}<td>{1}"
        "<tr><th>Endpoint<td>http://h0.test/soap<td>http://h1.test/soap</table>"
        "<h2>Stock</h2><table><tr><td><th>Test<th>Production<tr><th>WSDL<td>{2}<td>{3}</table>",
        "<h2>Orders</h2><table><tr><th>Env<th>URL<tr><td>Test<td>{0}<tr><td>Production<td>{1}"
        "</table><h2>Stock</h2><table><tr><td>Test<td>{2}<tr><td>Production<td>{3}</table>",
        "<p><b>Orders</b><br>WSDL (Test): {0}<br>WSDL (Production): {1}</p>"
        "<p><b>Stock</b><br>WSDL (Test): {2}<br>WSDL (Production): {3}</p>",
        "<ul><li>Orders: <a href='{0}'>Test</a>, <a href='{1}'>Production</a>"
        "<li>Stock: <a href='{2}'>Test</a>, <a href='{3}'>Production</a></ul>",
    ],
)
def test_an_environment_is_neither_name_nor_category(page):
    page = page.format(*(f"http://h{n}.test/ws?wsdl" for n in range(4)))

    assert found(page, "name", "environment", "category") == [
        (name, stage, None) for name in ("Orders", "Stock") for stage in ("Test", "Production")
    ]


def test_a_name_may_have_the_word_test():
    page = "<h2>Blood Test Results</h2>http://a.test/1?wsdl<h2>Beds</h2>http://a.test/2?wsdl"

    assert found(page, "name", "environment") == [("Blood Test Results", None), ("Beds", None)]


@pytest.mark.parametrize("text", ["WSDL", "here", "Download", "点击下载", "http://a.test/1?wsdl"])
def test_the_words_of_a_link_are_no_name(text):
    assert found(f"<a href='http://a.test/1?wsdl'>{text}</a>", "name") == [None]


def test_rows_of_operations_take_the_name_above_them():
    rows = "<table><tr><td>Book<td>{0}<tr><td>Refund<td>{0}</table>"
    page = f"<h2>Flights</h2>{rows.format('http://a.test/1.svc')}"
    page += f"<h2>Hotels</h2>{rows.format('http://a.test/2.svc')}"

    assert found(page, "name") == ["Flights", "Hotels"]


def test_a_record_with_no_address_lends_nothing_to_its_neighbours():
    card = "<div><h3>{}</h3><p>{}</p><p>{}</p></div>"
    page = card.format("Maps", "Owner: Geo", "REST only")
    page += card.format("Rates", "Free", "http://a.test/1?wsdl")
    page += card.format("Fees", "Free", "http://a.test/2?wsdl")

    assert found(page, "name", "provider", "category") == [
        ("Rates", None, None),
        ("Fees", None, None),
    ]


@pytest.mark.parametrize(
    ("markup", "address", "is_wsdl"),
    [
        ("SOAP endpoint: https://a.test/gateway", "https://a.test/gateway", False),
        ("Protocol: SOAP<br>URL: https://a.test/x", "https://a.test/x", False),
        ("Web service<br>Endpoint: https://a.test/x", "https://a.test/x", False),
        ("WSDL: https://a.test/contract", "https://a.test/contract", True),
        ("WSDL: <a href='/get?id=3'>download</a>", "https://portal.test/get?id=3", True),
        ("<i>https://a.test/</i><b>Rates</b>.<wbr>svc", "https://a.test/Rates.svc", False),
        ("https://a.test/ws/<br>Rates?wsdl", "https://a.test/ws/Rates?wsdl", True),
        ("<span>https://a.test/r?wsdl</span><span>up</span>", "https://a.test/r?wsdl", True),
        ("The SOAP endpoint is https://a.test/x.", "https://a.test/x", False),
        ("<a href='/try?u=http%3A%2F%2Fa.test%2Fr%3Fwsdl'>Try</a>", "http://a.test/r?wsdl", True),
        ("See (https://a.test/r.wsdl).", "https://a.test/r.wsdl", True),
        ("地址https://a.test/r?wsdl即可", "https://a.test/r?wsdl", True),
        ("<a href='http://a.test/r?wsdl'>http://a.te...</a>", "http://a.test/r?wsdl", True),
        ("<a href='/view/3'>http://a.test/r?wsdl</a>", "http://a.test/r?wsdl", True),
        ("<base href='http://a.test/x/'><a href='r.wsdl'>r</a>", "http://a.test/x/r.wsdl", True),
        ("http://me:secret@a.test/r?wsdl", "http://a.test/r?wsdl", True),
        ("net.tcp://a.test:808/Rates", "net.tcp://a.test:808/Rates", False),
        ("Endpoint: jms:queue:rates?x=1", "jms:queue:rates?x=1", False),
        (
            "<a href='http://a.test/r.asmx'>?</a> <a href='http://a.test/r.asmx?op=Get'>Get</a> "
            "<a href='http://a.test/R.asmx?singleWsdl'>1</a> <a href='http://a.test/r.asmx?WSDL'>2",
            "http://a.test/r.asmx?WSDL",
            True,
        ),
        (
            "WSDL: <a href='http://a.test/r?wsdl'>here</a> <a href='/cache/3'>WSDL copy</a>",
            "http://a.test/r?wsdl",
            True,
        ),
        (
            "Endpoint: http://a.test/ws<br>WSDL: http://a.test/r.wsdl",
            "http://a.test/r.wsdl",
            True,
        ),
    ],
)
def test_addresses(markup, address, is_wsdl):
    assert found(f"<h1>Rates</h1><p>{markup}</p>", "address", "is_wsdl") == [(address, is_wsdl)]


@pytest.mark.parametrize(
    "markup",
    [
        "WSDL: https://{host}/ws/Rates?wsdl",
        "WSDL: https://a.test/&lt;tenant&gt;/Rates.svc",
        "WSDL: https://a.test/${version}/Rates.svc",
        "WSDL: http://[server]/Rates.asmx",
        "WSDL: http://yourserver:8080/Rates?wsdl",
        "WSDL: http://hostname:port/Rates?wsdl",
        "WSDL: http://a.test/.../Rates?wsdl",
        "Namespace: http://a.test/services/Rates",
        "Target namespace: http://a.test/rates.wsdl",
        "SOAPAction: http://a.test/Rates.svc/Get",
        "WSDL: http://schemas.xmlsoap.org/wsdl/",
        "<ol><li>Open http://localhost:8080/hello?wsdl</li></ol>",
        "WSDL: http://localhost:8080/hello?wsdl",
        "Give the tool any address, e.g. http://a.test/r?wsdl",
        "Now give the tool http://ws.example.org/r?wsdl and wait until it has written the classes.",
        "<h1>How to call SOAP</h1>We will take http://a.test/r?wsdl and make a client for it now.",
        "<pre>rates.url=http://a.test/r?wsdl</pre>",
        "For example, http://www.example.com/hello?wsdl",
        "<pre>client = Client('http://a.test/r?wsdl')</pre>",
        "<pre>wsimport -keep http://a.test/r?wsdl</pre>",
        "<code>new SoapClient('http://a.test/r?wsdl')</code>",
        "<a href='/learn/wsdl.html'>WSDL</a> <a href='/learn/wsdl/'>Next</a>",
        "Endpoint: https://a.test/api/v2/rates",
        "Type: REST<br>Endpoint: https://a.test/services/Rates",
        "Homepage: https://a.test/services/Rates",
    ],
)
def test_what_is_no_listing(markup):
    assert read(f"<h1>SOAP web services</h1><div>{markup}</div>").services == []


def test_links_that_all_say_wsdl_are_believed():
    row = "<tr><td><a href='/s/{0}'>{1}</a><td><a href='/get?id={0}'>WSDL</a></tr>"
    page = f"<table>{row.format(1, 'Rates')}{row.format(2, 'Fees')}</table>"

    assert found(page, "name", "address", "page_url") == [
        ("Rates", "https://portal.test/get?id=1", "https://portal.test/s/1"),
        ("Fees", "https://portal.test/get?id=2", "https://portal.test/s/2"),
    ]


@pytest.mark.parametrize(
    "shape",
    [
        lambda n, u, d, p: {"id": 1, "name": n, "wsdlUrl": u, "description": d, "owner": p},
        lambda n, u, d, p: {"titel": n, "beschreibung": {"de": d}, "anbieter": p, "url": u},
        lambda n, u, d, p: (
            {"service_name": n, "summary": d, "provider": {"id": 3, "name": p}}
            | {"links": {"self": "/s/1", "wsdl": u}}
        ),
        lambda n, u, d, p: {"id": "9", "attributes": {"name": n, "desc": d, "vendor": p, "x": u}},
        lambda n, u, d, p: (
            {"name": "slug", "title": n, "notes": d, "organization": {"title": p}}
            | {"resources": [{"format": "PDF", "url": "http://a.test/m.pdf"}, {"url": u}]}
        ),
        lambda n, u, d, p: {n: {"wsdl": u, "about": d, "team": p}},
        lambda n, u, d, p: (
            {"name": n, "description": d}
            | {"extras": [{"key": "wsdl", "value": u}, {"key": "publisher", "value": p}]}
        ),
    ],
)
def test_json_shapes(shape):
    data = {"total": 3, "data": {"items": [shape(*service) for service in SERVICES]}}

    assert found(data, "name", "address", "description", "provider") == SERVICES
    assert found(data, "category") == [None] * 3


def test_json_hands_down_from_the_object_around_a_list():
    services = [
        {"name": "Rates", "endpoint": "http://a.test/r", "protocol": "SOAP", "tags": ["a", "b"]},
        {"name": "Maps", "endpoint": "http://a.test/m", "protocol": "REST"},
        {"name": "Fees", "wsdl": "/fees.wsdl", "uptime": 99.5, "created": "2009-04-03T10:00:00Z"},
    ]
    data = {"providers": [{"name": "Acme", "country": "Peru", "services": services}]}

    assert found(data, "name", "provider", "country", "category", "tags", "availability") == [
        ("Rates", "Acme", "Peru", None, ["a", "b"], None),
        ("Fees", "Acme", "Peru", None, [], 99.5),
    ]


@pytest.mark.parametrize(
    "page",
    [
        "<table><tr><th>Name<th>Owner<tr><td><a href=/s/1>Rates</a><td>Acme"
        "<tr><td><a href=/s/2>Fees</a><td>Bank</table>",
        "<table><tr><th>Name<th>Owner<th><tr><td>Rates<td>Acme<td><a href=/s/1>Details</a>"
        "<tr><td>Fees<td>Bank<td><a href=/s/2>Details</a></table>",
        "<div><div><h3><a href=/s/1>Rates</a></h3><p>Owner: Acme</div>"
        "<div><h3><a href=/s/2>Fees</a></h3><p>Owner: Bank</div></div>",
        "<ul><li><a href=/s/1>Rates</a><br>Owner: Acme<li><a href=/s/2>Fees</a><br>Owner: Bank",
        {
            "next": "/list?page=2",
            "results": [
                {"name": "Rates", "owner": "Acme", "url": "/s/1"},
                {"name": "Fees", "owner": "Bank", "links": {"self": "/s/2"}},
            ],
        },
    ],
)
def test_rows_that_only_link_to_a_page(page):
    result = read(page, rows=True)

    assert [(row.name, row.provider, row.page_url, row.address) for row in result.rows] == [
        ("Rates", "Acme", "https://portal.test/s/1", None),
        ("Fees", "Bank", "https://portal.test/s/2", None),
    ]
    assert result.provider is None
    assert read(page).rows == []


@pytest.mark.parametrize(
    ("path", "title", "facts", "subject"),
    [
        ("/vendors/acme?p=2", "Acme", "<p>Country: Peru</p>", ("Acme", "Peru", None)),
        ("/list?kategorie=7", "Finanzen", "", (None, None, "Finanzen")),
        ("/x/7", "Category: Finance", "", (None, None, "Finance")),
        ("/x/7", "Services by Acme", "", ("Acme", None, None)),
        (
            "/x/7",
            "Profile",
            "<dl><dt>Provider<dd>Acme<dt>País<dd>Peru</dl>",
            ("Acme", "Peru", None),
        ),
        ("/list?kategorie=geld", "Katalog", "", (None, None, None)),
        ("/vendors?p=2", "Vendors", "", (None, None, None)),
        ("/vendors/page/2", "All vendors, page 2", "", (None, None, None)),
    ],
)
def test_what_a_page_is_about_is_handed_down(path, title, facts, subject):
    items = "<ul><li><a href=/1?wsdl>Rates</a><li><a href=/2?wsdl>Fees</a></ul>"

    page = read(framed(facts + items, title), f"https://portal.test{path}", rows=True)

    assert (page.provider, page.country, page.category) == subject
    assert {(each.provider, each.country, each.category) for each in page.services} == {subject}


@pytest.mark.parametrize(
    ("page", "field"),
    [
        ("<h2>Categories</h2><ul><li><a href=/1>Maps (4)</a><li><a href=/2>Mail</a>", "category"),
        (
            "<h1>Anbieter</h1><ul><li><a href=/1>Maps</a> (3)<li><a href=/2>Mail</a></ul>",
            "provider",
        ),
        (
            "<table><tr><th>Provider<th>Services<tr><td><a href=/1>Maps</a><td>3"
            "<tr><td><a href=/2>Mail</a><td>1</table>",
            "provider",
        ),
    ],
)
def test_rows_of_categories_or_providers_say_so(page, field):
    assert [getattr(row, field) for row in read(page, rows=True).rows] == ["Maps", "Mail"]


@pytest.mark.parametrize(
    "page",
    [
        "<table><tr><th>Name<th>Owner<th>WSDL<tr><td>Rates<td>Acme<td>{0}<tr><td>Fees<td>Bank<td>{0}"
        "</table><p>See {0}",
        "<h2>Provider: Acme</h2><h3>Rates</h3>{0}<h2>Provider: Bank</h2><h3>Fees</h3>{0}",
    ],
)
def test_one_address_under_two_providers_is_two_listings(page):
    page = page.format("http://a.test/1?wsdl")

    assert found(page, "name", "provider") == [("Rates", "Acme"), ("Fees", "Bank")]


def test_a_table_of_labels_may_have_a_heading_row():
    page = """<h1>Rates</h1><table><tr><th>Felt<th>Verdi<tr><td>Eier<td>Acme
        <tr><td>WSDL<td>http://a.test/1?wsdl<tr><td>Country<td>Norway</table>"""

    assert found(page, "name", "country", "facts") == [("Rates", "Norway", {"Eier": "Acme"})]


def test_the_tree_is_left_as_it_was():
    root = parse_html(framed(records("cards")))
    before = etree.tostring(root)

    read_listings(URL, root, rows=True)

    assert etree.tostring(root) == before


@pytest.mark.parametrize(
    "page",
    [
        "<div>x" * 1500 + " http://a.test/r?wsdl",
        "<p><b>Rates, Version: 2, Status: up</b></p><p>http://a.test/r?wsdl",
        "<table><tr><td rowspan=3><b>A</b><br>B<td>1<tr><td>2<tr><td>http://a.test/r?wsdl",
        "<ul><li>x" * 700 + " http://a.test/r?wsdl",
        "<table><tr><td>x" * 400 + " http://a.test/r?wsdl",
        "<td rowspan=99999 colspan=-1><dd></dd><h2></h2><tr>http://a.test/r?wsdl",
        "<a href='http://[bad'>WSDL</a><a href=''></a><dt>http://a.test/r?wsdl",
        json.loads('[{"a":' * 5 + '[null, 1.5, true, {}, [], "http://a.test/r?wsdl"]' + "}]" * 5),
    ],
    ids=range(8),
)
def test_odd_pages_still_give_their_address(page):
    assert [each.address for each in read(page, rows=True).services] == ["http://a.test/r?wsdl"]
