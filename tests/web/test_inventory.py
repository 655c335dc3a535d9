"""The Inventory page and its routes, on the catalog of a whole company."""

import csv
from io import BytesIO, StringIO

import pytest
from openpyxl import load_workbook
from parsel import Selector

from tests.support.company import FORMULA, MARKUP
from tests.support.serving import page, texts, visitor, walk


@pytest.fixture(scope="module")
def client(company):
    with visitor(company.hunter) as client:
        yield client


def click(client, shown, text):
    return page(client, shown.xpath("//main//a[. = $text or span = $text]/@href", text=text).get())


def names(shown):
    return texts(shown, ".inventory td:first-child b")


def test_the_page_and_the_api_have_the_rows_of_the_command(client, company):
    rows = company.records("inventory")
    shown = page(client, "/inventory")

    assert names(shown) == [row["name"] for row in rows] and len(rows) == 15
    items = client.get("/api/v1/inventory").json()["items"]
    assert [{**each, "last_used": None} for each in items] == [
        {**each, "last_used": None} for each in rows
    ]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Treasury", "The server answered 401 Unauthorized. Finance prod Needs a login"),
        ("Fax", "The server refused the connection. Facilities prod 4 No answer"),
        ("Queue.svc", "Only a file names it"),
        ("Orders", "publishes no WSDL. Order Desk prod No WSDL published"),
    ],
)
def test_a_row_says_why_it_has_no_wsdl(client, name, words):
    [row] = page(client, "/inventory").xpath("//tr[td//b = $name]", name=name)
    assert words in " ".join(filter(None, texts(row, "td")))


@pytest.mark.parametrize("path", ["/inventory", "/search"])
def test_each_filter_finds_as_many_as_it_counts(client, path):
    choices = page(client, path).css(".facets .choices a")
    assert {"Finance", "Needs a login", "dev"} <= set(texts(choices, "span"))
    for each in choices:
        narrowed = page(client, each.attrib["href"])
        assert texts(narrowed, "#total")[0].split()[0] == texts(each, ".num")[0], each.get()


def test_filters_combine_and_the_result_is_saved(client):
    narrowed = click(client, click(client, page(client, "/inventory"), "Finance"), "prod")
    as_csv, as_xlsx = (client.get(each) for each in narrowed.css(".save a::attr(href)").getall())

    rows = csv.DictReader(StringIO(as_csv.content.decode("utf-8-sig")))
    _, *cells = load_workbook(BytesIO(as_xlsx.content)).active.values
    assert names(narrowed) == ["Billing", "Treasury"]
    assert [row["name"] for row in rows] == [row[1] for row in cells] == names(narrowed)
    assert as_xlsx.headers["content-disposition"] == 'attachment; filename="inventory.xlsx"'


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/inventory?owner=equipe+achats", ["Stock"]),
        ("/inventory?owner=-&state=unreachable", ["Telex.asmx"]),
        ("/inventory?q=CRM&environment=PROD", ["Customer"]),
        ("/inventory?drifted=true", ["Customer"] * 3),
        ("/inventory?drifted=false&owner=finance&state=LOGIN", ["Treasury"]),
        ("/search?owner=finance&state=login", ["Treasury"]),
        ("/search?field=KEY&environment=dev", ["Customer"]),
    ],
)
def test_the_api_is_narrowed(client, path, expected):
    assert [each["name"] for each in client.get("/api/v1" + path).json()["items"]] == expected


def test_a_saved_result_holds_no_formula(client):
    text = client.get("/api/v1/inventory?q=odd&format=csv").content.decode("utf-8-sig")
    book = load_workbook(BytesIO(client.get("/api/v1/inventory?q=odd&format=xlsx").content))

    assert next(csv.DictReader(StringIO(text)))["owner"] == "'" + FORMULA
    assert [cell.data_type for cell in book.active[2] if cell.value == FORMULA] == ["s"]


def test_a_family_shows_who_has_drifted_and_the_difference(client):
    families = page(client, "/inventory/families")
    family = click(client, families, "See the difference")

    assert texts(families, ".member b, .member .badge") == [
        *("dev", "Drifted", "test", "Same", "prod", "Baseline")
    ]
    assert texts(family, ".change") == [
        *("Breaking List: operation removed", "Compatible Merge: operation added")
    ]
    [row] = client.get("/api/v1/families?drifted=true").json()["items"]
    [drift] = client.get(f"/api/v1/services/{row['baseline_id']}/family").json()["drift"]
    assert [each["environment"] for each in drift["members"]] == ["dev"]
    assert [each["path"] for each in client.get("/api/v1/drift").json()["items"]] == [
        *("List", "Merge")
    ]


def test_gaps_come_with_a_reason_and_a_command(client):
    gaps = page(client, "/inventory/gaps")
    [login, *_] = gaps.xpath("//li[.//span = 'Needs a login']")

    assert len(gaps.css(".gaps > li")) == client.get("/api/v1/gaps").json()["total"] > 3
    assert "The server answered 401 Unauthorized." in texts(login, ".small")
    assert "WSDLHUNTER_CREDENTIALS=credentials.toml" in texts(login, ".command pre")[0]
    assert "Services may be missing" in texts(page(client, "/inventory"), ".notice")[0]


def test_requests_lead_to_the_callers_and_to_the_period_of_the_logs(client):
    usage = click(client, page(client, "/inventory?q=customer"), "5")

    assert texts(usage, "td:nth-child(2) b") == ["10.1.1.9", "10.1.1.8"]
    assert "2026-03-02 08:00 UTC to 2026-03-09 08:00 UTC" in texts(usage, ".notice")[0]


def test_a_service_has_its_owner_and_the_facts_of_its_sheet(client):
    billing = click(client, page(client, "/inventory"), "Billing")

    assert texts(billing, "#about dd")[:2] == ["Finance", "prod"]
    assert "4711" in texts(billing, "#sheet dd")


def test_both_reports_are_downloaded(client):
    links = page(client, "/inventory").css("header a.button::attr(href)").getall()
    book, html = map(client.get, links)

    assert load_workbook(BytesIO(book.content))["Services"].max_row == 16
    assert len(Selector(html.text).css("#Services tbody tr")) == 15
    assert html.headers["content-disposition"].startswith('attachment; filename="inventory-')


@pytest.mark.slow
def test_no_link_is_broken_and_an_environment_is_never_markup(client):
    answers = (each for _, each in walk(client, "/inventory"))
    pages = [Selector(each.text) for each in answers if "text/html" in each.headers["content-type"]]

    assert not any(each.css("main img, [onerror]") for each in pages)
    assert sum(MARKUP in texts(each, "main")[0] for each in pages) >= 3
