"""The built-in profile against markups that seekda could have had."""

from datetime import date

import pytest

from wsdlhunter.extract.profiles.loading import load_profile
from wsdlhunter.extract.registry import read_page
from wsdlhunter.items import PAGE, Listing, Provider

SITE = "http://r.test"
ACME = "/providers/acme.example"
TIDES = f"{ACME}/Tides"
TAB = f"{ACME}?tab=servicelist&p="
ROW = f'<li class="web_service"><a href="{TIDES}">Tides</a></li>'
WSDL = "http://acme.example/tides?wsdl"
SEEKDA = load_profile("seekda")


def read(path, html, **options):
    return read_page(SEEKDA, SITE + path, html.encode(), **options)


def targets(page):
    return [link.url.removeprefix(SITE) for link in page.links]


def listing(html, path=TIDES, **options):
    [found] = read(path, f"<dl><dt>Server</dt><dd>IIS</dd>{html}</dl>", **options).listings
    return found


@pytest.mark.parametrize(
    "rows",
    [
        "<tr><td><b>Country</b></td><td>Peru</td></tr><tr><td><b>Uptime</b></td><td>9%</td></tr>",
        "<tr><td><b>Uptime</b></td><td>9%</td><td><strong>Country</strong></td><td>Peru</td></tr>",
        "<tr><th>Verfügbarkeit</th><td>9%</td><th>Land</th><td>Peru</td></tr>",
        "<tr><td>所属国家</td><td>Peru</td></tr><tr><td>Disponibilité du service<td>9%",
        "<tr><th>Pays</th><td>Pérou</td><th>Location</th><td>Peru</td></tr><tr><th>Uptime<td>9%",
        "<tr><td><b>Country</b></td><td><b>Uptime</b></td></tr><tr><th>País<td>Peru<th>Uptime<td>9%",
    ],
)
def test_labels_are_found_in_rows_of_two_or_four_cells_and_by_synonym(rows):
    found = listing(f"<table>{rows}</table>")
    assert (found.country, found.availability) == ("Peru", 9)


def test_a_synonym_means_the_same_field():
    found = listing("<dt>URL</dt><dd>http://a.test/</dd><dt>Updated</dt><dd>2009-04-03</dd>")
    assert (found.country, found.monitored_since) == (None, None)


def test_home_page_leads_only_to_the_provider_list():
    hrefs = ["/news", "/login?to=/providers", "/providers?by=size", "/providers", ACME]
    page = read("/", "".join(f'<a href="{href}">x</a>' for href in hrefs))
    assert (page.page_type, targets(page)) == (None, ["/providers"])


def test_provider_list_under_another_address_is_paged_too():
    page = read("/browse", f'<a href="{ACME}">acme</a><a class="next" href="?p=2">Next</a>')
    assert targets(page) == [ACME, "/browse?p=2"]
    assert page.links[1].page_type == PAGE


def test_provider_list_gives_each_provider_once_and_nothing_else():
    hrefs = [f"{TAB}0", ACME, f"{ACME}#top", "/tags/a", "http://other.test/providers/b", "http://["]
    page = read("/providers", "".join(f'<a href="{href}">x</a>' for href in hrefs))
    assert targets(page) == [ACME]


@pytest.mark.parametrize(
    "row",
    [
        ROW,
        f'<table><tr class="odd web_service"><td><a href="{TIDES}">Tides</a></td></tr></table>',
        f'<a class="web_service" href="{TIDES}">Tides</a>',
        f'<a href="{TIDES}"><span class="web_service">Tides</span></a>',
        '<DIV CLASS=web_service><A HREF=" acme.example/Tides\n">Tides</A></DIV>',
        f'<base href="{ACME}/"><p class="web_service"><a href="Tides">Tides</a></p>',
        f"""<li class="web_service"><a href="/tags/sea">sea</a><a href="{ACME}">acme</a>
        <a href="{TIDES}?tab=comments">3 comments</a><a href="{TIDES}"><img src="i.png"></a>
        <a href="{TIDES}">Tides</a><a href="/cache?uri={WSDL}">cached</a></li>""",
    ],
)
def test_service_link_is_found_in_any_row(row):
    page = read(ACME, f'{row}<a href="{TAB}0">Services</a><dl><dt>Country</dt><dd>Peru</dd></dl>')
    assert targets(page) == [TIDES]
    assert page.links[0].context == {"provider": "acme.example", "country": "Peru", "name": "Tides"}
    assert page.providers == [Provider("acme.example", "Peru", SITE + ACME)]


@pytest.mark.parametrize(
    "pager",
    [
        f'<a class="next" href="{TAB}10">Next</a>' * 2,
        f'<li class="page next"><a href="{TAB}10">Next</a></li>',
        '<a href="?tab=servicelist&amp;p=10"><span class="next">»</span></a>',
        f'<a class="next" href="/calendar?m=2">June</a><a rel="next" href="{TAB}10">2</a>',
        f"""<button class="next" onclick="location.href='{TAB}10'">Next</button>""",
        f'<a class="next" href="#" data-href="{TAB}10">Next</a>',
        f'<a class="next" href="/providers/b">b</a><a class="next" href="{TAB}10">2</a>',
    ],
)
def test_next_page_is_found_in_any_pager(pager):
    links = [(link.url, link.is_next) for link in read(ACME, ROW + pager).links]
    assert links == [(SITE + TIDES, False), (f"{SITE}{TAB}10", True)]


@pytest.mark.parametrize("pager", ['<span class="next">»</span>', '<a class="next" href="#">»</a>'])
def test_disabled_next_ends_the_list(pager):
    assert targets(read(f"{TAB}1", f'{ROW}<a href="{TAB}0">All</a>{pager}')) == [TIDES]


def test_service_tab_is_followed_when_the_first_page_lacks_services():
    tabs = f'<a href="{ACME}?tab=about">About</a><a href="{TAB}0">Services</a>'
    assert targets(read(ACME, tabs)) == [f"{TAB}0"]
    assert targets(read(ACME, f'{ROW}<a href="{TAB}0">See all</a>')) == [TIDES, f"{TAB}0"]


def test_endless_pager_is_left_after_three_empty_pages():
    context = {}
    for number in range(3):
        page = read(f"{TAB}{number}", f'<a class=next href="{TAB}{number + 1}">»', context=context)
        context = page.links[0].context if page.links else None
    assert context is None
    assert "empty pages" in page.warnings[0]


@pytest.mark.parametrize("prefix", ["/directory/v1", "/web/2011/http://seekda.example"])
def test_registry_may_sit_under_a_prefix(prefix):
    page = read(prefix + ACME, ROW.replace(TIDES, prefix + TIDES))
    assert targets(page) == [prefix + TIDES]
    assert listing("", prefix + TIDES).provider == "acme.example"


def test_every_field_and_fact_of_a_service_is_read():
    page = read(
        TIDES,
        f"""<h1>The Registry</h1><h1> Tides </h1><dl>
        <dt>PROVIDER&nbsp;:</dt><dd><a href="{ACME}">acme.example</a> (3 services)</dd>
        <dt>Country：</dt><dd><img src="pe.png" alt="Peru"></dd>
        <dt>User rating:</dt>
        <dt>WSDL file</dt><dd><input value="{WSDL}"></dd>
        <dt>Monitored\n since:<dd>Mar 05, 2008
        <dt><b>Availability: </b></dt><dd>99,5 %</dd>
        <dt>Description:</dt><dd>High &amp; low<br>water.</dd><dd>Free.</dd>
        <dt>Tags:</dt><dd><a href="/tags/sea">sea</a> <a href="/tags/m">full moon</a></dd></dl>""",
    )
    assert page.listings == [
        Listing(
            url=SITE + TIDES,
            name="Tides",
            provider="acme.example",
            country="Peru",
            description="High & low water. Free.",
            tags=["sea", "full moon"],
            wsdl_url=WSDL,
            availability=99.5,
            monitored_since=date(2008, 3, 5),
            facts={
                "PROVIDER": "acme.example (3 services)",
                "Country": "Peru",
                "User rating": "",
                "WSDL file": WSDL,
                "Monitored since": "Mar 05, 2008",
                "Availability": "99,5 %",
                "Description": "High & low water.; Free.",
                "Tags": "sea full moon",
            },
        )
    ]
    assert (page.links, page.warnings) == ([], [])
    assert page.providers == [Provider("acme.example", "Peru")]


@pytest.mark.parametrize(
    "markup",
    [
        f'<dt>WSDL</dt><dd><input type="button" value="Copy"><input value=" {WSDL} "></dd>',
        f'<dt>WSDL</dt><dd><a href="/cache?uri={WSDL}">cached</a><a href="{WSDL}">http://a…</a></dd>',
        f"<dt>WSDL URL:</dt><dd>\n{WSDL} (checked today)</dd>",
        f"<dt>WSDL:</dt><dd><textarea>{WSDL}</textarea></dd>",
        f'<table><tr><th>WSDL File</th><td><a href="{WSDL}">open</a></td></tr></table>',
        f'<input value="Search"><input value="{SITE}{TIDES}"><input value="{WSDL}">',
        f'<a href="{WSDL}">download</a>',
        f'<input value="{SITE}{ACME}/WsdlTool"><input value="{WSDL}">',
        '<a href="/cache?uri=http%3A%2F%2Facme.example%2Ftides%3Fwsdl">cached</a>',
    ],
)
def test_wsdl_url_is_found_in_any_form(markup):
    assert listing(markup).wsdl_url == WSDL


@pytest.mark.parametrize(
    "cells",
    [
        "<dd>sea, moon</dd>",
        "<dd>sea</dd><dd>moon</dd><dd>sea</dd>",
        "<dd><ul><li>sea<li>moon</ul></dd>",
        "<dd><span>sea</span><span>moon</span></dd>",
        "<dd><a href=/a>sea</a> (4) <a href=/b>moon</a> (2) <a href=/login>Add a tag</a></dd>",
    ],
)
def test_tags_are_split_however_they_are_marked_up(cells):
    assert listing(f"<dt>Tags</dt>{cells}").tags == ["sea", "moon"]


@pytest.mark.parametrize(
    "markup",
    [
        "<dt>Monitored since</dt> Mar 5, 2008 <dt>Tags</dt>",
        "<dt>Monitored since</dt><span>Mar 5, 2008</span>",
        "<div><dt>Monitored since</dt></div><div><dd>Mar 5, 2008</dd></div>",
        '<dt>Monitored since</dt><dd><time datetime="2008-03-05">3 years ago</time></dd>',
    ],
)
def test_value_is_found_wherever_it_follows_its_label(markup):
    assert listing(markup).monitored_since == date(2008, 3, 5)


def test_missing_value_does_not_take_the_next_one():
    found = listing("<dt>Description</dt><dt>Availability</dt><dd>n/a</dd><dt>Tags</dt><dd>-</dd>")
    assert (found.description, found.availability, found.tags) == (None, None, [])


def test_ambiguous_date_is_kept_as_a_fact_with_a_warning():
    page = read(TIDES, f"<dt>Monitored since</dt><dd>01/02/2008</dd><input value={WSDL}>")
    assert page.listings[0].monitored_since is None
    assert page.listings[0].facts == {"Monitored since": "01/02/2008"}
    assert "date_order" in page.warnings[0]


def test_service_takes_what_its_page_lacks_from_the_link():
    context = {"provider": "acme.example", "country": "Peru", "name": "Tides"}
    found = listing("<h1>The Registry</h1>", f"{ACME}/1742", context=context)
    assert (found.name, found.country) == ("Tides", "Peru")


def test_error_page_served_as_a_success_is_not_a_listing():
    page = read(TIDES, "<h1>Down for maintenance</h1>")
    assert (page.listings, len(page.warnings)) == ([], 1)


def test_redirect_to_a_login_page_gives_a_warning_and_no_links():
    page = read("/login", '<a href="/providers">x</a>', page_type="service")
    assert (page.page_type, page.links, len(page.warnings)) == (None, [], 1)
