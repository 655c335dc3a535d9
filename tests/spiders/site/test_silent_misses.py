"""Each host hides its service in one way. None may end as a site that has no services."""

import json
from contextlib import ExitStack

import pytest

from tests.spiders.site.awkward import links
from tests.support.documents import wsdl
from tests.support.hunter import Hunter
from tests.support.web import Reply, Web, redirect, xml

MENU = "".join(f'<a href="/#{n}">Menu</a>' for n in range(7))
PROSE = "<p>" + "Words of an ordinary page. " * 30
LIST, WSDL = links("/s?wsdl"), xml(wsdl("S"))
PDF = Reply(b"%PDF-1.4\n" + bytes(300), content_type="application/pdf")
ELSEWHERE = "http://127.0.9.1:8080"
OWN, PARTNER = "http://own.invalid", "http://partner.invalid"


def page(body, title="Intranet", menu=MENU):
    return f"<html><title>{title}</title><body>{menu}<h1>{title}</h1>{body}"


def bare(body, title=""):
    return page(body, title, menu="")


def script(text):
    return Reply(text, content_type="text/javascript")


def data(value, **headers):
    return Reply(json.dumps(value), headers=headers, content_type="application/json")


ROUTES = {
    "/s?wsdl": WSDL,
    "/list.html": LIST,
    "/services/Billing?wsdl": WSDL,
    "/download?id=4": PDF,
    "/maintenance.html": "<img src=sorry.png>",
    "/opaque.js": script("start()"),
    "/back-end.js": script(f'window.config = {{backend: "{ELSEWHERE}/erp"}}'),
    "/client.js": script('var url = "/services/Billing"; call(url)'),
    "/names.js": script(f'var NS = "{ELSEWHERE}/orders"'),
    "/page/2": data(["/s?wsdl"]),
}
OPAQUE = '<script src="/opaque.js"></script>'

# By the reason that its start URL is given, each host's front page.
FRONTS = {
    "found": {
        "htmx": page('<div hx-get="/list.html"></div>'),
        "clickable row": page('<table><tr data-href="/list.html"><td>Orders</table>'),
        "embedded page": page('<object data="/list.html"></object>'),
        "diagram": page('<svg><a xlink:href="/list.html"><text>ERP</text></a></svg>'),
        "pop-up": page("""<a href="javascript:openWindow('/list.html')">More</a>"""),
        "inline data": page('<script type="application/json">{"url": "/list.html"}</script>'),
        "page in text": page(f"<p>The list has moved to {OWN}/list.html."),
        "partner's service": page(f'<a href="{PARTNER}/s?wsdl">Rates</a>'),
        "the same partner's service": page(f'<a href="{PARTNER}/s?wsdl">Rates</a>'),
        "endpoint in text": page(f"<p>For invoices, call {OWN}/services/Billing."),
        "path in text": page("<p>Clients use <code>/services/Billing</code>."),
        "endpoint in a script": page('<script src="/client.js"></script>'),
        "endpoint that answers 404": page('<a href="/services/Billing">Invoices</a>'),
        "next page in a header": data([], Link='</page/2>; rel="next"'),
    },
    "document": {
        "by its name": page('<a href="/Interface%20catalogue.pdf">Download</a>'),
        "by its label": page('<a href="/4711.xlsx">All web services</a>'),
        "by its heading": page('<h2>SOAP</h2><p>The list is <a href="/2019.docx">here</a>.'),
        "without a file name": page('<a href="/download?id=4">SOAP interfaces</a>'),
        "archive": page('<a href="/wsdls.tar.gz">Download</a>'),
    },
    "out-of-scope": {
        "host in text": page(f"<p>The ERP is at {ELSEWHERE}/erp/."),
        "host after a word": page(f"<p>Plans: {ELSEWHERE}/erp/"),
        "host of a form": page(f'<form action="{ELSEWHERE}/q"><input name=q></form>'),
        "host of a file": page(f'<a href="{ELSEWHERE}/handbook.pdf">Handbook</a>'),
        "host in a script": page('<script src="/back-end.js"></script>'),
    },
    "fence": {
        "closed service": page('<a href="http://fenced.example/s?wsdl">Rates</a>'),
        "the same closed service": page('<a href="http://fenced.example/s?wsdl">Rates</a>'),
    },
    "maintenance": {
        "notice": bare("<p>The system is temporarily unavailable.", "ERP"),
        "notice in German": bare("<h2>Wartungsarbeiten</h2>"),
        "picture": redirect("/maintenance.html"),
    },
    "login": {
        "refusal": bare("<h1>Access denied</h1>"),
        "single sign-on link": bare('<a href="/oauth2/start">Go on</a>', "Portal"),
        "single sign-on button": bare("<form method=post><button>Sign in</button></form>"),
        "members only": page("<p>You must be logged in to view this page."),
    },
    "form": {
        "search": page('<form><input name=q placeholder="Search services"></form>'),
        "pager": page("""<a href="javascript:__doPostBack('grid','Page$2')">2</a>"""),
    },
    "script": {
        "template": page('<li v-for="s in all">{{ s.name }}</li>' + OPAQUE),
        "empty table": page('<div id="serviceTable"></div>' + OPAQUE),
        "posted list": page('<div id=t></div><script>$.post("/l", d => $("#t").html(d))</script>'),
    },
    "welcome-page": {"IIS": bare("<img src=iisstart.png>", "IIS Windows Server")},
    "plug-in": {"Silverlight": bare('<object type="application/x-silverlight-2"></object>')},
    "not-http": {"file share": page('<a href="file://fs01/share/orders.wsdl">Orders</a>')},
    None: {
        "other documents": page('<a href="/menu.pdf">Canteen</a> <a href="/login">Log in</a>'),
        "caretakers": page("<p>Call us about broken lamps.", "Maintenance"),
        "news of an outage": bare(PROSE, "Scheduled maintenance on Sunday"),
        "widgets": page(f'{PROSE}<div id="cookie-banner"></div>{OPAQUE}'),
        "examples": page("<pre>http://tempuri.org/ http://localhost:8080/x http://server/app"),
        "namespaces": page(
            f"<p>Namespace: <b>{ELSEWHERE}/orders</b><p>SOAPAction: {ELSEWHERE}/Get"
        ),
        "column of namespaces": page(f"<table><tr><th>Namespace<tr><td>{ELSEWHERE}/orders</table>"),
        "namespace in a script": page('<script src="/names.js"></script>'),
        "site search": page('<form><input placeholder="Search the service desk"></form>'),
        "shop search": page('<form><input placeholder="Search products and services"></form>'),
        "search in a header": page('<header><form><input placeholder="Find services"></form>'),
        "a script's own loop": page(PROSE + "<script>var list = {forEach: loop}</script>"),
        "example call": page(f"<p>To start a job: {OWN}/never/jobs/7"),
        "rows that delete": page('<a data-url="/never/7" data-method="delete">x</a>'),
    },
}
EXPECTED = {name: reason for reason, fronts in FRONTS.items() for name in fronts}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    with ExitStack() as stack:
        hunter = stack.enter_context(Hunter(tmp_path_factory.mktemp("silent")))
        webs = {
            name: stack.enter_context(Web(f"127.0.3.{n}")) for n, name in enumerate(EXPECTED, 1)
        }
        (partner := stack.enter_context(Web("127.0.4.1"))).routes = ROUTES
        for name, web in webs.items():
            if isinstance(front := FRONTS[EXPECTED[name]][name], str):
                front = front.replace(OWN, web.url).replace(PARTNER, partner.url)
            web.routes = ROUTES | {"/": front}
        (seeds := hunter.folder / "hosts.txt").write_text("\n".join(w.url for w in webs.values()))
        hunter.crawl("site", seeds=seeds)
        rows = {row.url: row for row in hunter.rows("SELECT url, outcome, reason FROM seeds")}
        yield {name: (rows[web.url + "/"], web.targets) for name, web in webs.items()}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_hidden_service_is_found_or_admitted(crawl, name):
    (_, outcome, reason), targets = crawl[name]
    other = ("cut-short", EXPECTED[name])
    assert (outcome, reason) == {"found": ("found", None), None: ("none", None)}.get(
        other[1], other
    )
    assert not [each for each in targets if each.startswith("/never")]


def search_box(action, view="all"):
    hidden = f"<input type=hidden name=view value={view}>"
    return f'<form action="{action}">{hidden}<input name=q placeholder="Search services"></form>'


def test_search_box_on_every_page_is_one_gap_and_each_other_form_is_another(hunter, web):
    links = "".join(f'<a href="/{name}">{name}</a>' for name in "abcd")
    web.routes |= dict.fromkeys(("/", "/a", "/b"), page(links + search_box("/search")))
    web.routes["/c"] = page(search_box("/partners/search"))
    web.routes["/d"] = page(search_box("/search", view="tax"))
    hunter.crawl("site", url=web.url)

    [(url, count, detail)] = hunter.rows("SELECT url, count, detail FROM gaps")
    assert (url, count) == (web.url + "/", 3)
    assert sorted(detail.partition("Others: ")[2].split()) == [f"{web.url}/c", f"{web.url}/d"]


def test_sites_that_share_a_search_box_each_have_their_gap(hunter, web):
    with Web("127.0.0.2") as other:
        web.routes["/"] = other.routes["/"] = page(search_box(f"{web.url}/search"))
        (seeds := hunter.folder / "seeds.txt").write_text(f"{web.url}\n{other.url}\n")
        hunter.crawl("site", seeds=seeds)

    assert hunter.column("SELECT outcome FROM seeds") == ["cut-short", "cut-short"]
