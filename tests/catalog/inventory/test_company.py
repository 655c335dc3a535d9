"""The views and commands, after real crawls of a wiki, a log, a configuration file and a sheet.

Each test expects the same values of SQLite and of PostgreSQL.
"""

import csv
import json
import re

import pytest
from openpyxl import load_workbook

from tests.support.company import FORMULA, MARKUP
from tests.support.hunter import PROJECT


def test_each_service_is_listed_once_with_all_that_its_sources_say(company):
    assert company.inventory("name", "owner", "environment", "requests") == {
        "dev/crm": ("Customer", "CRM Team", "dev", None),
        "test/crm": ("Customer", "Test Lab", "test", None),  # The sheet outranks the wiki.
        "prod/crm": ("Customer", "CRM Team", "prod", 5),  # Also a copy, a log and a web.config.
        "erp/Billing.asmx": ("Billing", "Finance", "prod", None),
        "erp/Hotels.asmx": ("Hotels", None, None, 1),
        "erp/Odd.asmx": ("Odd", FORMULA, MARKUP, None),
        "erp/Orders.svc": ("Orders", "Order Desk", "prod", None),
        "erp/Retired.asmx": ("Retired", "Finance", "test", None),
        "erp/Stock.asmx": ("Stock", "Équipe Achats", "Prod", None),
        "erp/Treasury.svc": ("Treasury", "Finance", "prod", None),
        "dead/Fax.asmx": ("Fax", "Facilities", "prod", 4),  # Spelt in three ways.
        "dead/Telex.asmx": ("Telex.asmx", None, None, 5),
        "dead/hr/pay": ("Payroll", "People", "prod", None),
        "net.tcp://erp/Pricing": ("Pricing", "Order Desk", "prod", None),
        "net.tcp://erp/Queue.svc": ("Queue.svc", None, None, None),
    }


def test_the_state_says_why_there_is_no_wsdl(company):
    found = company.inventory("state", "reason", "up")

    assert {at: row for at, row in found.items() if row != ("complete", None, None)} == {
        "erp/Stock.asmx": ("incomplete", None, None),
        "erp/Orders.svc": ("unpublished", None, None),
        "erp/Retired.asmx": ("unavailable", "http-404", None),
        "erp/Treasury.svc": ("login", "http-401", None),
        "dead/Fax.asmx": ("unreachable", "refused", False),
        "dead/Telex.asmx": ("unreachable", "refused", False),
        "dead/hr/pay": ("unreachable", "refused", False),
        "net.tcp://erp/Pricing": ("not-http", "not-http", None),
        "net.tcp://erp/Queue.svc": ("not-http", "not-http", None),
    }


def test_a_row_has_the_same_values_on_each_database(company):
    [row] = company.records("inventory", "customer", "--environment", "prod")

    wanted = f"SELECT id FROM services WHERE wsdl_url = '{company.url('prod/crm?wsdl')}'"
    assert [row.pop("service_id")] == company.hunter.column(wanted)
    assert row.pop("contract") in company.hunter.column("SELECT contract FROM versions")
    assert row == {
        "name": "Customer",
        "address": company.url("prod/crm"),
        "host": "127.0.0.5",
        "owner": "CRM Team",
        "environment": "prod",
        "stack": None,
        "security": [],
        "state": "complete",
        "up": None,
        "operations": 2,
        "family": "Customer-672f99e8",
        "requests": 5,
        "last_used": "2026-03-09T08:00:00+00:00",
        "reason": None,
    }


def test_a_family_shows_which_member_has_drifted_and_how(company):
    found = company.inventory("family", "contract")
    members = {at for at, (family, _) in found.items() if family == found["prod/crm"][0]}
    assert members == {"dev/crm", "test/crm", "prod/crm"}
    assert found["dev/crm"] != found["test/crm"] == found["prod/crm"]

    keys = "environment", "baseline_environment", "severity", "path", "difference"
    assert [[row[key] for key in keys] for row in company.records("inventory", "--drift")] == [
        ["dev", "prod", "breaking", "List", "operation removed"],
        ["dev", "prod", "compatible", "Merge", "operation added"],
    ]
    assert "No family has drifted" in company.run("inventory", "hotels", "--drift").stderr


def test_fields_and_documents_of_a_service(company):
    of_hotels = "WHERE service_id = (SELECT id FROM services WHERE name = 'Hotels')"
    columns = "operation, direction, parent, name, type, required, repeats"

    assert set(company.hunter.rows(f"SELECT {columns} FROM fields {of_hotels}")) == {
        ("Get", "request", None, "Get", "complex", True, False),
        ("Get", "request", "Get", "key", "string", True, False),
        ("Get", "response", None, "GetResponse", "string", True, False),
    }
    stored = f"service_documents JOIN documents USING (url, kind, sha256) {of_hotels}"
    assert set(company.hunter.rows(f"SELECT url, kind FROM {stored}")) == {
        (company.url("erp/Hotels.asmx?wsdl"), "wsdl"),
        (company.url("erp/common.xsd"), "xsd"),
    }


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--state", "LOGIN"], ["Treasury"]),
        (["--owner", "equipe achats"], ["Stock"]),
        (["--owner", "-"], ["Hotels", "Queue.svc", "Telex.asmx"]),
        (["--owner", "Finance", "--environment", "PROD"], ["Billing", "Treasury"]),
        (["--host", "127.0.0.3"], ["Customer"]),
        (["--down"], ["Fax", "Payroll", "Telex.asmx"]),
        (["NET.TCP", "queue"], ["Queue.svc"]),
        (["%"], []),
    ],
)
def test_the_inventory_is_narrowed(company, arguments, expected):
    assert [row["name"] for row in company.records("inventory", *arguments)] == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--state", "login"], ["Treasury"]),
        (["--owner", "test lab"], ["Customer"]),
        (["--environment", "test"], ["Customer", "Retired"]),
        (["--field", "MERGE"], ["Customer"]),
        (["--field", "key", "--owner", "Finance"], ["Billing"]),
        (["--field", "ke"], []),
    ],
)
def test_a_search_is_narrowed(company, arguments, expected):
    assert sorted(hit["name"] for hit in company.records("search", *arguments)) == expected


def test_a_search_for_a_field_names_the_operations_and_admits_what_is_unknown(company):
    shown = company.run("search", "--field", "KEY", "--environment", "dev")

    assert "key is in the request of Get, Merge" in shown.stdout
    assert "fields of 1 service" in shown.stderr


def test_a_filter_that_nothing_passes_is_explained(company):
    assert "The commonest: prod, test" in company.run("inventory", "--environment", "uat").stderr


@pytest.mark.parametrize("command", ["inventory", "search"])
def test_a_result_is_saved_with_crawled_text_as_text(company, tmp_path, command):
    for name in ("out.csv", "out.xlsx"):
        company.run(command, "--owner", FORMULA, "--output", tmp_path / name)

    column = "owner" if command == "inventory" else "provider"
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["name"], row[column]) == ("Odd", f"'{FORMULA}")
    headings, cells = load_workbook(tmp_path / "out.xlsx").active.rows
    cell = cells[[each.value for each in headings].index(column)]
    assert (cell.value, cell.data_type) == (FORMULA, "s")


def test_the_manuals_recipes_give_the_answers(company):
    page = (PROJECT / "docs" / "inventory.md").read_text("utf-8")
    answers = []
    for query in re.findall(r"(?s)```sql\n(.*?)```", page):
        rows = company.records("sql", query.replace("'customerid'", "'merge'"))
        answers.append(json.loads(company.short(json.dumps([[*row.values()] for row in rows]))))

    schema = "http://erp/common.xsd"
    assert answers == [
        [["Customer", "dev", "Merge"]],
        [["Billing", "prod", "Finance", schema], ["Hotels", None, None, schema]],
        [["Customer", 3, 2]],
        [
            ["Telex.asmx", "http://dead/Telex.asmx", "unreachable", 5],
            ["Fax", "http://dead/Fax.asmx", "unreachable", 4],
        ],
        [["10.1.1.9", 3], ["10.1.1.8", 2]],
        [["Billing", "Finance", "4711"]],
    ]
