from io import BytesIO
from urllib.parse import quote
from zipfile import ZipFile

import pytest
from parsel import Selector

from tests.support.serving import page, texts, walk


@pytest.fixture
def service(client, stocked):
    return lambda name, query="": page(client, f"/services/{stocked.ids[name]}{query}")


def test_overview_counts_and_charts(client):
    home = page(client, "/")
    figures = dict(zip(texts(home, ".figures dt"), texts(home, ".figures dd"), strict=True))
    assert (figures["Services"], figures["WSDLs"], figures["Providers"]) == ("27", "6", "1")
    bars = texts(home, ".bars li")
    assert {"Norway 1", "Complete5", "Imports missing1", "WSDL unavailable21"} <= set(bars)


def test_each_count_on_the_overview_leads_to_a_list_of_that_length(client):
    links = page(client, "/").css(".figures .card, .bars li")
    assert len(links) >= 9
    for each in links:
        [count] = texts(each, "dd, .num")
        behind = page(client, each.css("a::attr(href)").get())
        assert texts(behind, "#total")[0].split()[0] == count, each.get()


def test_a_state_leads_to_its_services_with_the_reason_for_each(client, stocked):
    def reasons(state):
        link = page(client, "/").xpath(f"//a[. = '{state}']/@href").get()
        return set(texts(page(client, link), ".hits .cause"))

    assert reasons("Imports missing") == {
        f"Missing {stocked.site}/lost.xsd: the server answered 404 Not Found."
    }
    assert "The server answered 410 Gone." in reasons("WSDL unavailable")


def test_search_marks_the_match_and_groups_copies(client):
    found = page(client, "/search?q=stock+quote")
    assert texts(found, ".hits h2") == ["Quotes"]
    assert texts(found, "mark") == ["Quotes", "StockQuote"]
    assert "1 other copy" in texts(found, ".hits .badge")
    apart = found.xpath("//a[. = 'List copies separately']/@href").get()
    assert texts(page(client, apart), ".hits h2") == ["Quotes", "Quotes"]


def test_a_facet_narrows_the_search_and_its_chip_widens_it_again(client):
    link = page(client, "/search").xpath("//*[@class='facets']//a[span='Norway']/@href").get()
    narrowed = page(client, link)
    assert texts(narrowed, ".hits h2") == ["Orders"]
    assert texts(page(client, narrowed.css(".chip::attr(href)").get()), "#total") == ["26 services"]


def test_paging_keeps_the_filters_and_reaches_every_hit(client):
    first = page(client, "/search?has_wsdl=false")
    second = page(client, first.css("[rel=next]::attr(href)").get())
    assert len({*texts(first, ".hits h2"), *texts(second, ".hits h2")}) == 21
    assert not second.css("[rel=next]")


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("/search?q=zebra", "Check the spelling"),
        ("/search?country=Atlantis", "search without filters"),
        ("/search?tab=pages", "index_pages=1"),
        ("/providers?q=zebra", "see them all"),
    ],
)
def test_an_empty_list_says_what_to_do(client, path, advice):
    assert advice in texts(page(client, path), ".empty")[0]


def test_service_shows_fields_a_request_documents_its_trail_and_copies(service, stocked):
    quotes = service("Quotes")
    assert texts(quotes, ".tree li li") == ["key string"]
    assert "GetStockQuote>" in texts(quotes, ".snippet pre")[0]
    assert texts(quotes, "#endpoints .url") == [stocked.site + "/soap"]
    paths = ["/Quotes?wsdl", "/types.xsd"]
    assert texts(quotes, "#documents a") == [stocked.site + path for path in paths]
    paths = ["/providers", "/providers/acme", "/providers/acme/Quotes", "/Quotes?wsdl"]
    assert texts(quotes, ".trail li") == [stocked.site + path for path in paths]
    assert texts(quotes, "#copies a") == [stocked.site + "/Mirror?wsdl"]


def test_measured_availability_is_apart_from_the_registrys_claim(service):
    orders = service("Orders")
    [measured] = texts(orders, "#availability")
    assert measured.count("100% of 1 check") == 2
    assert "12.5" not in measured
    assert "12.5%, by its own claim" in texts(orders, "aside dd")
    assert len(orders.css("#availability rect.good")) == 2


def test_versions_show_their_differences_and_each_has_its_bundle(service, client):
    newer, older = service("Orders").css("#versions ol > li")
    breaking, compatible = texts(newer, ".change")
    assert breaking.startswith("Breaking") and "Cancel" in breaking
    assert compatible.startswith("Compatible") and "Refund" in compatible
    for version, operation in ((newer, b"Refund"), (older, b"Cancel")):
        archive = ZipFile(BytesIO(client.get(version.css("a::attr(href)").get()).content))
        assert operation in archive.read("service.wsdl")


def test_two_versions_of_one_day_are_saved_under_different_names(service, client):
    links = service("Orders").css("#versions ol a::attr(href)").getall()
    newer, older = (client.get(each).headers["content-disposition"] for each in links)
    assert "-v2-" in newer and "-v1-" in older


def test_documentation_is_shown_without_its_markup(service):
    assert service("Big").css("header .prose::text").get().split() == ["Many.", "Too", "many."]


def test_a_schema_names_the_services_that_import_it(service, client):
    viewer = page(client, service("Quotes").css("#documents a::attr(href)")[1].get())
    assert texts(viewer, "#importers li a") == ["Quotes", "Quotes"]


def test_changes_can_be_narrowed_to_breaking_ones(client):
    assert texts(page(client, "/changes"), ".change .badge").count("Compatible") == 1
    assert texts(page(client, "/changes?breaking=true"), ".change .badge") == ["Breaking"]


def test_many_operations_are_paged_and_filtered(service):
    assert len(service("Big").css(".operation")) == 20
    assert len(service("Big", "?page=3").css(".operation")) == 5
    assert texts(service("Big", "?operation=op44"), ".operation b") == ["Op44"]


def test_a_service_says_what_it_lacks(service):
    assert "The server answered 404 Not Found." in texts(service("Dead"), ".notice")[0]
    assert not service("Dead").css("a[href*=bundle]")
    assert "/lost.xsd" in texts(service("Half"), "#documents .change")[0]


def test_providers_lead_to_their_services(client):
    providers = page(client, "/providers")
    assert texts(providers, "td")[-2:] == ["21", "27"]
    assert len(page(client, providers.css("td a::attr(href)").get()).css(".hits > li")) == 20


def test_runs_show_failures_by_cause(client):
    cause = page(client, "/runs").xpath("//a[. = 'http-410 · 20']/@href")[-1].get()
    assert texts(page(client, cause), ".list .badge.bad") == ["http-410"] * 20


@pytest.mark.slow
def test_crawled_text_stays_text_on_every_page_and_no_link_is_broken(client, stocked):
    answers, shown = dict(walk(client, "/", "/search?q=" + quote(stocked.hostile))), 0
    for path, response in answers.items():
        assert "default-src 'none'" in response.headers["content-security-policy"]
        if not response.headers["content-type"].startswith("text/html"):
            continue
        html = Selector(response.text)
        assert not html.css("[onerror], [style], script:not([src^='/static/'])"), path
        assert not {"\u202e", "\x9b"} & set(response.text), path
        assert all(each.startswith("/static/") for each in html.css("::attr(src)").getall())
        shown += "<script>alert(1)</script>" in texts(html, "main")[0]
        for href in html.css("::attr(href)").getall():
            assert href.startswith(("/", "?", "#", stocked.site)), (path, href)
    assert shown >= 3 and len(answers) > 60


def test_a_stored_document_is_read_as_text_or_saved_but_never_run(service, client, stocked):
    viewer = page(client, service("Quotes").css("#documents a::attr(href)")[1].get())
    assert '\n  <element name="GetStockQuote">' in viewer.css("pre::text").get()
    original = client.get(viewer.css("a.button::attr(href)").get())
    assert original.content.startswith(b"<schema")
    assert original.headers["content-type"] == "application/octet-stream"
    assert original.headers["content-disposition"].startswith("attachment")
    assert original.headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in original.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/services/999", 404, "no service 999"),
        ("/services/abc", 404, "“id”"),
        ("/services/" + "9" * 30, 404, "“id”"),
        ("/services/1/documents/" + "0" * 64, 404, "no document"),
        ("/services/1?versions=7", 404, "ends at page 1"),
        ("/runs/999", 404, "no run 999"),
        ("/runs/1?tab=other", 400, "'failures'"),
        ("/changes?service=999", 404, "no service 999"),
        ("/search?page=9", 404, "ends at page 2"),
        ("/search?page=0", 400, "“page”"),
        ("/search?page=" + "9" * 30, 400, "“page”"),
        ("/search?up=maybe", 400, "“up”"),
        ("/search/facets/colour", 404, "“name”"),
        ("/inventory?page=9", 404, "ends at page 2"),
        ("/inventory/usages?service=999", 404, "no service 999"),
        ("/services/999/family", 404, "no service 999"),
        ("/providers?order=size", 400, "'name'"),
        ("/static/..%2Fapp.py", 404, "nothing at this address"),
        ("/crawl", 403, "--allow-crawl"),
    ],
)
def test_a_bad_address_gets_a_page_that_explains(client, path, status, words):
    assert words in texts(page(client, path, status), "main")[0]


@pytest.mark.parametrize("text", ["", "%00", "%ED%A0%80", "%FF", '"(*', "%25_", "a+" * 900])
def test_any_text_is_a_valid_query_or_filter(client, text):
    for path in (
        f"/search?q={text}&tag={text}&up=",
        f"/search?tab=pages&q={text}",
        f"/search?field={text}&owner={text}&state={text}",
        f"/search/facets/tag?find={text}",
        f"/inventory?q={text}&owner={text}&host={text}&family={text}",
        f"/inventory/usages?q={text}&address={text}",
        f"/api/v1/drift?family={text}&format=csv",
        f"/operations?q={text}",
        f"/providers?q={text}",
        f"/services/1?operation={text}",
        f"/runs/1?tab=failures&reason={text}",
    ):
        assert client.get(path).status_code == 200, path
