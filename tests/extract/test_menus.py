"""A page is read the same whether or not its menu has been parsed before."""

import pytest

from wsdlhunter.extract import menus
from wsdlhunter.extract.discovery import placeholders, shells, unread
from wsdlhunter.extract.discovery.page import Page, label_of
from wsdlhunter.extract.html import menu_at, text_of
from wsdlhunter.extract.listings.reader import read_listings

URL = "http://r.test/fax"
ENTRIES = "".join(f'<li><a href="/topics/{n}" class="topic">Topic {n}</a></li>' for n in range(12))
MENU = f"<ul>{ENTRIES}</ul>"
SKELETON = f'<li class="{"placeholder " * 15}"><span></span></li>'
SERVICE = '<h1>Fax</h1><p>Sends faxes anywhere.</p><p>WSDL: <a href="/fax?wsdl">here</a></p>'
WITH_STAND_IN = {
    "beside a service": f"<div>{MENU}</div><div>{SERVICE}</div>",
    "twice": f"{MENU}{SERVICE}{MENU}",
    "in nav": f"<nav>{MENU}</nav>{SERVICE}",
    "as a label's value": f"{SERVICE}<dl><dt>Tags:<dd>{MENU}</dl>",
    "under a heading": f"{SERVICE}<h2>Tags</h2>{MENU}",
    "in a cell": f"<table><tr><th>Tags<td>{MENU}<tr><th>Service<td>{SERVICE}</table>",
    "in a paragraph": f"<p>Before{MENU}after</p>{SERVICE}",
    "nested": f'<ul><li><a href="/all">All</a>{MENU}</li></ul>{SERVICE}',
    "as a script's container": f'<div id="list">{MENU}</div><script>load("#list")</script>',
    "of documents": "<h2>SOAP services</h2>" + MENU.replace('" class', '.pdf" class'),
    "before a long text": MENU + "The manual says what to do about a server error. " * 30,
    "on a short page": f"<h1>Under maintenance</h1>{MENU}",
}
WITHOUT = {
    "in a comment": f"<!-- {MENU} -->{SERVICE}",
    "in a script": f"<script>var menu = '{MENU}'</script>{SERVICE}",
    "in a text box": f"<textarea>{MENU}</textarea>{SERVICE}",
    "in a sample of code": f"<pre><code>{MENU}</code></pre>{SERVICE}",
    "in a link": f'<a href="/all"><span>{MENU}</span></a>',
    "that a script is to fill": f'<ul id="list">{SKELETON * 2}</ul><script src="/a.js"></script>',
    "with an unclosed quote": MENU.replace("<ul>", "<ul class='menu>") + SERVICE,
    "of WSDLs": MENU.replace('" class', '?wsdl" class'),
    "with an address as text": MENU.replace("Topic 3", "http://soap.test/ws"),
    "with loose text": MENU.replace("</a>", "</a> by Acme") + SERVICE,
    "with a stray end tag": f"<div>{MENU.replace('</ul>', '</div></ul>')}{SERVICE}",
    "with handlers": MENU.replace("class=", "onclick=\"location='/other'\" class="),
    "with a query in the page's charset": MENU.replace("/topics/", "/topics?é="),
    "with a mark that a page made up": f'<ul data-repeated-menu="1"></ul>{SERVICE}',
}


@pytest.fixture(autouse=True)
def nothing_met_yet():
    menus._met.clear()
    menus._parsed.clear()


def reading(page):
    return {
        "links": [(href, label_of(element)) for href, element in page.anchors],
        "text": text_of(page.root),
        "listings": read_listings(URL, page.root, source=page.lower),
        "rows": read_listings(URL, page.root, rows=True, source=page.lower),
        "gaps": [*unread.gaps_of(page, page.anchors, False, bool), placeholders.gap_of(page, True)],
        "is_script_built": shells.is_script_built(page),
    }


@pytest.mark.parametrize("case", WITH_STAND_IN | WITHOUT)
def test_repeated_list_is_read_as_on_its_first_page(case, monkeypatch):
    body = f"<html><title>Fax</title><body>{(WITH_STAND_IN | WITHOUT)[case]}".encode()
    *_, repeated = (Page(URL, body, "text/html") for _ in range(3))
    monkeypatch.setattr(menus, "_SHORTEST", len(body))

    assert reading(repeated) == reading(Page(URL, body, "text/html"))
    assert any(map(menu_at, repeated.root.iter("ul"))) == (case in WITH_STAND_IN)


def test_page_keeps_its_menu_after_the_cache_has_let_it_go():
    *_, page = (Page(URL, MENU.encode(), "text/html") for _ in range(3))
    menus._parsed.clear()

    assert len(page.anchors) == 12
