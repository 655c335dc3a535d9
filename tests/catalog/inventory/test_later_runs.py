"""The inventory stays right as services change, and as sources are forgotten or pruned."""

import pytest
from sqlalchemy import delete

from tests.support.company import Company
from tests.support.web import Web
from wsdlhunter.catalog.schema import inventory, inventory_key
from wsdlhunter.catalog.search import index
from wsdlhunter.cli.options import open_catalog

pytestmark = pytest.mark.slow


@pytest.fixture
def company(tmp_path, new_database):
    with Company(tmp_path, new_database()) as made:
        made.survey()
        yield made


def assert_as_if_made_anew(company):
    """An address keeps a reason that its pruned run gave, so only services are compared."""

    def rows():
        return [row for row in company.records("inventory") if row["service_id"]]

    def make_anew(connection):
        connection.execute(delete(inventory).where(inventory.c.id > 0))
        connection.execute(delete(inventory_key).where(inventory_key.c.entry_id > 0))
        index.rebuild(connection)

    before = rows()
    with open_catalog(company.hunter.db) as catalog:
        catalog.write(make_anew)
    assert rows() == before
    for view in ("inventory", "fields", "service_documents"):
        orphans = f"SELECT * FROM {view} WHERE service_id NOT IN (SELECT id FROM services)"
        assert company.hunter.rows(orphans) == []


def test_forgetting_a_source_takes_away_only_what_it_said(company):
    everything = company.inventory("name", "owner", "environment", "requests")

    company.hunter.run("forget", company.files, "--yes")
    del everything["dead/Telex.asmx"], everything["net.tcp://erp/Queue.svc"]
    assert company.inventory("name", "owner", "environment", "requests") == {
        at: (*row[:-1], None) for at, row in everything.items()
    }
    assert_as_if_made_anew(company)

    company.hunter.run("forget", company.url("wiki/"), "--yes")
    assert company.inventory("name", "owner", "environment") == {
        "test/crm": ("Customer", "Test Lab", None),
        "prod/crm": ("Customer", None, None),
        "erp/Billing.asmx": ("Billing", "Finance", "prod"),
        "erp/Hotels.asmx": ("Hotels", None, None),
        "dead/fax.asmx": ("Fax", None, None),
        "dead/hr/pay": ("Payroll", "People", "prod"),
    }
    assert company.records("search", "--owner", "CRM Team") == []
    assert_as_if_made_anew(company)

    for host in ("dead/", "erp/"):
        company.hunter.run("forget", company.url(host), "--yes")
    assert set(company.inventory("name")) == {"test/crm", "prod/crm"}
    assert_as_if_made_anew(company)


def test_an_address_leaves_with_the_line_that_named_it(hunter):
    config = hunter.folder / "web.config"
    with Web("127.0.0.2") as web:  # An address on localhost would name no service.
        for name in ("Old.svc", "New.svc"):
            config.write_text(f'<endpoint address="{web.url}/{name}" binding="wsHttpBinding"/>')
            hunter.crawl("site", seeds=config)

            assert hunter.column("SELECT name FROM inventory") == [name]


def test_pruning_drops_old_usages_and_keeps_services_with_their_states(company):
    everything = company.inventory("name", "owner", "state", "reason")

    company.crawl("-sWSDLHUNTER_KEEP_DAYS=0", url=company.url("dev/crm?wsdl"))

    assert company.hunter.rows("SELECT * FROM usages") == []
    del everything["dead/Telex.asmx"], everything["net.tcp://erp/Queue.svc"]
    assert company.inventory("name", "owner", "state", "reason") == everything
    assert set(company.inventory("requests", "last_used").values()) == {(None, None)}
    [made] = company.records("report", company.hunter.folder / "report.html")
    assert any("The gaps of 3 jobs are too old" in note for note in made["notes"])
    assert_as_if_made_anew(company)


def test_it_follows_services_that_change_die_and_come_back(company):
    company.publish("dev/crm", "Customer", ["Get", "List"])
    company.servers["erp"].routes.pop("/Hotels.asmx?wsdl")
    company.servers["test"].__exit__()
    company.servers["dead"] = company.enter_context(Web("127.0.0.7", company.port))
    company.publish("dead/Telex.asmx", "Telex")

    company.crawl(url=company.url("dead/Telex.asmx?wsdl"))
    assert company.inventory("name", "state", "up", "requests")["dead/Telex.asmx"] == (
        ("Telex", "complete", None, 5)
    )

    for _ in range(2):
        company.hunter.crawl("monitor", "-sRETRY_TIMES=0")
    found = company.inventory("state", "up", "reason")
    assert found["test/crm"] == ("complete", False, "refused")
    assert found["prod/crm"] == ("complete", True, None)
    assert found["erp/Hotels.asmx"][0] == "gone"
    assert company.records("inventory", "--drift") == []
    assert company.hunter.rows("SELECT * FROM fields WHERE operation = 'Merge'") == []
    assert_as_if_made_anew(company)
