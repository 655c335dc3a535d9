"""The pages in Chromium, at a phone's width and a desktop's."""

import re
import shutil
from contextlib import contextmanager
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect, sync_playwright

from tests.support.documents import wsdl
from tests.support.hunter import Hunter, wait_until
from tests.support.needs import need
from tests.support.serving import serve
from tests.support.web import Web, xml

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
OFFLINE += ["--disable-quic", "--no-first-run", "--disable-gpu", "--no-proxy-server"]
PATIENCE = 90_000

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@contextmanager
def new_tab(browser, url, width=1366):
    """It fails on a script's error, and on a request to another server."""
    tab = browser.new_page(
        base_url=url,
        viewport={"width": width, "height": 800},
        permissions=["clipboard-read", "clipboard-write"],
    )
    tab.set_default_timeout(PATIENCE)
    faults = []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
    tab.on("request", lambda each: each.url.startswith(url) or faults.append(each.url))
    yield tab
    tab.close()
    assert faults == []


@pytest.fixture(scope="module")
def sample(tmp_path_factory, browser):
    """The address of a server, after the sample has been crawled through its form."""
    with Hunter(tmp_path_factory.mktemp("browser")) as hunter:
        _, url = serve(hunter, "--allow-crawl")
        with new_tab(browser, url) as tab:
            tab.goto("/")
            tab.get_by_role("link", name="Start your first crawl").click()
            tab.get_by_role("button", name="Try the sample registry").click()
            tab.wait_for_url("**/runs/1")
        yield url


@pytest.fixture(params=[375, 1366])
def width(request):
    return request.param


@pytest.fixture
def tab(browser, sample, width):
    with new_tab(browser, sample, width) as tab:
        yield tab


def link(tab, name):
    return tab.get_by_role("link", name=name).first


def unfold_filters(tab, width):
    expect(tab.locator(".facets[open]")).to_have_count(0 if width == 375 else 1)
    if width == 375:
        tab.locator(".facets > summary").click()


def assert_fits(tab, width):
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert tab.evaluate("document.documentElement.scrollWidth") <= width, tab.url


def test_from_search_to_service_to_bundle_download(tab):
    tab.goto("/runs")
    tab.keyboard.press("/")
    tab.keyboard.type("currency rates\n")
    expect(tab.locator(".hits h2").first).to_have_text("CurrencyRates")
    tab.get_by_role("link", name="CurrencyRates").click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download bundle").click()
    assert download.value.suggested_filename.startswith("CurrencyRates-")
    with ZipFile(download.value.path()) as bundle:
        root = bundle.read("service.wsdl").decode()
        names = set(bundle.namelist())
    assert 'name="CurrencyRates"' in root
    imported = set(re.findall(r'import [^>]*ocation="([^"]+)"', root))
    assert imported and imported < names


def test_from_the_inventory_to_a_saved_list_the_report_and_a_difference(tab, width):
    tab.goto("/")
    link(tab, "Inventory").click()
    unfold_filters(tab, width)
    link(tab, "WSDL unavailable").click()
    expect(tab.locator(".inventory .cause")).to_have_count(6)
    for name, sheet in (("Excel", "Sheet"), ("Report for Excel", "Services")):
        with tab.expect_download() as download:
            tab.get_by_role("link", name=name, exact=True).click()
        with download.value.path().open("rb") as file:
            rows = load_workbook(file)[sheet].values
            assert any("FootballScores" in row for row in rows)

    link(tab, "Families").click()
    link(tab, "See the difference").click()
    expect(tab.locator(".drift .change").first).to_be_visible()


def test_the_last_of_many_tags_is_reached_and_its_count_is_right(tab, width):
    tab.goto("/search")
    unfold_filters(tab, width)
    tab.locator(".facets section", has_text="Every tag").get_by_text("More", exact=True).click()
    link(tab, "Every tag").click()
    tab.wait_for_url("**/facets/tag")
    tags = tab.locator(".choices a")
    assert tags.count() > 50
    count = int(tags.last.locator(".num").inner_text())
    tags.last.click()
    expect(tab.locator(".hits > li")).to_have_count(count)


def test_a_stack_on_the_overview_leads_to_as_many_services(tab):
    tab.goto("/")
    bar = tab.locator(".bars li", has_text="WCF")
    count = int(bar.locator(".num").inner_text())
    bar.click()
    expect(tab.locator(".hits > li")).to_have_count(count)


def test_a_crawl_is_announced_stopped_and_resumed(browser, hunter, web, width):
    web.routes["/providers"] = "".join(f'<a href="/{n}">.</a>' for n in range(300))
    with new_tab(browser, serve(hunter, "--allow-crawl")[1], width) as tab:
        tab.goto("/crawl")
        tab.get_by_label("Start URL").fill(web.url + "/providers")
        expect(tab.locator("#spider")).to_contain_text("The spider seekda-like")
        tab.locator("[name=depth]").fill("2")
        expect(tab.locator("#spider")).to_contain_text("The spider site")
        tab.get_by_role("button", name="Start crawl").click()
        link(tab, "See what it has found so far").click()
        expect(tab.locator("h1")).to_have_text("Run 1")
        tab.get_by_role("button", name="Stop").click()
        expect(tab.locator("header .badge").first).to_have_text("Interrupted")
        assert_fits(tab, width)

        tab.get_by_role("button", name="Resume").click()
        link(tab, "See what it has found so far").click()
        expect(tab.locator("header .badge").first).to_have_text("Running")
        tab.get_by_role("button", name="Stop").click()
        expect(tab.get_by_role("button", name="Resume")).to_be_visible()


def test_the_keyboard_skips_the_header_and_shows_where_it_is(tab):
    tab.goto("/providers")
    for key in ("Tab", "Enter", "Tab"):
        tab.keyboard.press(key)
    expect(tab.locator("main :focus-visible")).to_have_count(1)


def test_a_sample_request_is_copied(tab):
    tab.goto("/search?q=AirportWeather")
    tab.get_by_role("link", name="AirportWeather").click()
    tab.get_by_role("button", name="Copy").first.click()
    copied = wait_until(lambda: tab.evaluate("navigator.clipboard.readText()"))
    assert copied.startswith("<soap:Envelope")


def test_the_dark_theme_is_remembered(tab):
    background = "getComputedStyle(document.body).backgroundColor"
    tab.goto("/")
    light = tab.evaluate(background)
    tab.get_by_role("button", name="Switch between light and dark").click()
    tab.goto("/runs")
    assert tab.evaluate(background) != light


def test_long_names_and_addresses_widen_no_page(browser, hunter):
    long = "Unbroken" * 20
    with Web() as web:
        for place in "ab":
            path = f"/{place}{long}"
            text = wsdl(long, [place + long], f"/{long}.xsd", web.url + path, long)
            web.routes[f"{path}?wsdl"] = xml(text)
            web.routes[f"/{place}"] = xml(
                wsdl("F" + long, [place + long], address=web.url + path + "2")
            )
        rows = [f"{web.url}{path},{long},{long},{long}" for path in web.routes]
        (sheet := hunter.folder / f"{long}.csv").write_text(
            "\n".join([f"URL,Owner,Environment,{long}", *rows])
        )
        hunter.crawl("site", seeds=sheet)
    hunter.crawl("monitor", "-sRETRY_TIMES=0")
    [drifted] = hunter.column("SELECT min(id) FROM services WHERE name LIKE 'F%'")
    paths = ["/", "/search", "/search/facets/owner", f"/search?owner={long}", "/operations"]
    paths += [f"/inventory{each}" for each in ("", "/families", "/usages", "/gaps")]
    paths += [f"/services/{n}" for n in range(1, 5)] + [f"/services/{drifted}/family"]
    paths += [f"/runs/1?tab={each}" for each in ("services", "seeds", "gaps", "failures")]
    paths += ["/wsdls", "/providers", "/changes", "/changes/outages", "/runs", "/crawl", "/api"]
    with new_tab(browser, serve(hunter, "--allow-crawl")[1]) as tab:
        for path in paths:
            tab.goto(path)
            for width in (340, 375, 850, 1366):
                tab.set_viewport_size({"width": width, "height": 800})
                assert_fits(tab, width)


def test_no_page_of_the_sample_is_wider_than_the_window(tab, width):
    for path in ("/", "/search", "/inventory", "/services/1", "/providers", "/runs/1"):
        tab.goto(path)
        assert_fits(tab, width)
