import re
import shutil
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.hunter import Hunter, wait_until
from tests.support.needs import need
from tests.support.serving import serve

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
OFFLINE += ["--disable-quic", "--no-first-run", "--disable-gpu", "--no-proxy-server"]
PATIENCE = 90_000

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    """Chromium, after it has made the sample catalog through the form."""
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with Hunter(tmp_path_factory.mktemp("browser")) as hunter, sync_playwright() as playwright:
        _, url = serve(hunter, "--allow-crawl")
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        tab = browser.new_page(base_url=url, permissions=["clipboard-read", "clipboard-write"])
        tab.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        faults = []
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
        tab.on("request", lambda each: each.url.startswith(url) or faults.append(each.url))
        tab.goto("/")
        tab.get_by_role("link", name="Start your first crawl").click()
        tab.get_by_role("button", name="Try the sample registry").click()
        tab.wait_for_url("**/runs/1")
        yield tab
        browser.close()
    assert faults == []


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


def test_no_page_is_wider_than_a_phone(tab):
    tab.set_viewport_size({"width": 340, "height": 700})
    for path in ("/", "/search", "/services/1", "/providers", "/runs/1", "/crawl", "/api"):
        tab.goto(path)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 340, path
