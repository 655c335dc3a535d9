import json

import pytest

from tests.support.documents import Registry, wsdl
from tests.support.hunter import Hunter
from tests.support.postgres import free_port
from tests.support.web import Reply, Web, redirect, xml
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.status import trace
from wsdlhunter.config import Config
from wsdlhunter.scope.availability import endpoint_is_up, probe_address
from wsdlhunter.wsdl.reading.addresses import means_another_machine

FAULT = '<s:Envelope xmlns:s="urn:s"><s:Body><s:Fault/></s:Body></s:Envelope>'
ENDPOINTS = {
    "Plain": (Reply(), True),
    "Fault": (xml(FAULT, 500), True),
    "Login": (Reply(status=401), True),
    "PostOnly": (Reply(status=405), True),
    "Moved": (redirect("/soap/Plain"), True),
    "SignIn": (redirect("http://127.0.0.2:1/login"), True),
    "Looping": (redirect("/soap/Looping"), False),
    "Missing": (Reply(status=404), False),
    "Crashed": (Reply("Bad gateway", 502), False),
}


@pytest.fixture(scope="module")
def monitored(tmp_path_factory, new_database):
    with (
        Web() as web,
        Web("127.0.0.2") as fenced,
        Hunter(tmp_path_factory.mktemp("monitor"), new_database()) as hunter,
    ):
        registry = Registry(web)
        addresses = {name: f"{web.url}/soap/{name}" for name in ENDPOINTS}
        web.routes |= {f"/soap/{name}": answer for name, (answer, _) in ENDPOINTS.items()}
        addresses["Refused"] = f"http://127.0.0.1:{free_port()}/soap"
        addresses["Placeholder"] = "http://hostname:8080/soap"
        addresses["Fenced"] = f"{fenced.url}/soap"
        for name, address in addresses.items():
            registry.publish(name, xml(wsdl(name, address=address)))
        hunter.env |= {"WSDLHUNTER_FENCE": "127.0.0.1", "WSDLHUNTER_WEBHOOK": f"{web.url}/hook"}
        hunter.crawl("seekda-like", url=registry.url)
        (hunter.folder / "f.wsdl").write_text(wsdl("File", address=f"{web.url}/soap/File"))
        hunter.run("import", "f.wsdl")
        web.routes["/Plain?wsdl"] = Reply(status=404)
        web.routes["/Login?wsdl"] = xml(wsdl("Login", ["Other"], address=addresses["Login"]))
        web.routes["/hook"] = Reply()
        web.seen.clear()
        hunter.log, hunter.web, hunter.fenced = hunter.crawl("monitor"), web, fenced
        yield hunter


def probes(hunter, target):
    sql = "SELECT s.name, p.up FROM probes p JOIN services s ON s.id = service_id WHERE target = :t"
    return sorted((name, bool(up)) for name, up in hunter.rows(sql, t=target))


def test_endpoints_are_judged_apart_from_their_wsdls(monitored):
    expected = {name: up for name, (_, up) in ENDPOINTS.items()} | {"Refused": False}
    assert probes(monitored, "endpoint") == sorted(expected.items())
    assert [name for name, up in probes(monitored, "wsdl") if not up] == ["Plain"]
    assert "Endpoints: 6 up, 4 down" in monitored.log
    assert monitored.web.targets.count("/soap/Looping") == 3


def test_it_calls_no_operation_and_skips_files_and_what_the_guard_forbids(monitored):
    assert {each.method for each in monitored.web.seen if each.target != "/hook"} == {"GET"}
    assert "/soap/File" not in monitored.web.targets
    assert monitored.fenced.seen == []


def test_webhook_hears_of_outages_and_of_a_changed_wsdl(monitored):
    [post] = [json.loads(each.body) for each in monitored.web.seen if each.target == "/hook"]
    assert {(each["service"], each["target"]) for each in post["outages"]} == {
        *((name, "endpoint") for name in ("Looping", "Missing", "Crashed", "Refused")),
        ("Plain", "wsdl"),
    }
    assert {each["service"] for each in post["breaking_changes"]} == {"Login"}


def test_changes_and_status_show_what_is_down_and_keep_their_json(monitored):
    down = monitored.records("changes", "--outages", "--check", status=1)
    assert sorted(each["service"] for each in down) == [
        *("Crashed", "Looping", "Missing", "Plain", "Refused")
    ]
    for command in ("changes", "status"):
        assert "Outages: 5 down now" in monitored.run(command).stdout
    assert {each["service"] for each in monitored.records("changes")} == {"Login"}
    assert monitored.column("SELECT url FROM urls WHERE url LIKE '%hostname%'") == []


@pytest.mark.slow
def test_outage_ends_when_a_monitor_or_a_crawl_sees_the_service_again(
    hunter_on_each_database, registry, web
):
    hunter = hunter_on_each_database
    for name in "ABC":
        registry.publish(name, xml(wsdl(name, address=f"{web.url}/soap/{name}")))
        web.routes[f"/soap/{name}"] = Reply(status=405)
    healthy = dict(web.routes)
    sql = "SELECT name, target, back_at IS NULL FROM outages JOIN services s ON s.id = service_id"
    hunter.crawl("seekda-like", url=registry.url)

    web.routes |= {"/A?wsdl": Reply(status=500), "/soap/B": Reply(status=404)}
    hunter.crawl("seekda-like", url=registry.url)
    hunter.crawl("monitor")
    assert sorted(hunter.rows(sql)) == [("A", "wsdl", True), ("B", "endpoint", True)]

    web.routes |= healthy
    hunter.crawl("seekda-like", url=registry.url)
    assert sorted(hunter.rows(sql)) == [("A", "wsdl", False), ("B", "endpoint", True)]
    hunter.crawl("monitor")
    assert hunter.run("changes", "--check").stdout.count("back") == 2


@pytest.mark.slow
@pytest.mark.parametrize("wall", [Reply(status=401), redirect("/in")])
def test_monitor_and_registry_crawl_that_are_locked_out_need_attention(hunter, registry, web, wall):
    for name in "ABC":
        registry.publish(name, xml(wsdl(name, address=f"{web.url}/soap")))
    web.routes["/in"] = "<title>Sign in</title><form><input type=password></form>"
    for _ in range(2):
        hunter.crawl("seekda-like", url=registry.url)
        hunter.crawl("monitor")
        web.routes["/B?wsdl"] = wall

    runs = hunter.records("status", "--check", status=1)
    told = {each["id"] for each in runs if "/B?wsdl" in (each["message"] or "")}
    assert told == {3, 4}


@pytest.mark.slow
def test_proxy_that_wants_a_login_marks_nothing_down_and_no_proxy_goes_round_it(hunter, web):
    web.routes |= {"/S?wsdl": xml(wsdl(address=f"{web.url}/S")), "/S": Reply(status=405)}
    with Web("127.0.0.2") as proxy:
        proxy.fallback = Reply(status=407)
        hunter.env |= {"http_proxy": proxy.url, "no_proxy": "127.0.0.0/31"}
        hunter.crawl("site", url=f"{web.url}/S?wsdl")
        assert proxy.seen == []

        del hunter.env["no_proxy"]
        assert "proxy" in hunter.crawl("monitor", status=2)

    assert hunter.rows("SELECT * FROM probes") == hunter.rows("SELECT * FROM outages") == []


@pytest.mark.parametrize(
    ("address", "wsdl_url", "skipped"),
    [
        ("http://hostname:8080/", "http://127.0.0.1/s?wsdl", True),
        ("http://localhost:8080/s", "http://erp.corp/s?wsdl", True),
        ("http://127.0.0.1:8080/s", "http://10.0.0.7/s?wsdl", True),
        ("http://localhost:8080/s", "http://127.0.0.1/s?wsdl", False),
        ("http://server/s", "http://server/s?wsdl", False),
        ("http://erp.corp.test/s", "http://wiki.corp.test/s.wsdl", False),
        ("http://erp01/s", "http://wiki.corp/s.wsdl", False),
    ],
)
def test_address_that_means_another_machine_is_not_checked(address, wsdl_url, skipped):
    assert means_another_machine(address, wsdl_url) == skipped


def test_way_to_a_wsdl_is_still_told_after_the_monitor_has_fetched_it(monitored):
    with Catalog.open(Config(db=monitored.db)) as catalog, catalog.reading() as connection:
        steps = trace(connection, f"{monitored.web.url}/Fault?wsdl")
    assert [step.depth for step in steps] == [0, 1, 2, 2]


@pytest.mark.slow
def test_files_are_checked_only_when_asked_for_and_count_as_public(hunter, web):
    (hunter.folder / "f.wsdl").write_text(wsdl("File", address=f"{web.url}/soap"))
    hunter.run("import", "f.wsdl")
    assert "include=file" in hunter.crawl("monitor", status=2)

    del hunter.env["WSDLHUNTER_FENCE"]  # The only address in this catalog is our own server's.
    hunter.crawl("monitor", include="file")

    assert hunter.column("SELECT reason FROM urls") == ["guard"]
    assert web.seen == []


@pytest.mark.parametrize(
    ("address", "asked"),
    [
        ("http://a.example/S.asmx/DeleteAll", "http://a.example/S.asmx"),
        ("http://a.example/axis/S?method=wipe&v=2", "http://a.example/axis/S?v=2"),
        ("REPLACE_WITH_ACTUAL_URL", None),
        ("http://www.example.org/", None),
        ("jms:queue:orders", None),
    ],
)
def test_probe_address_names_no_operation(address, asked):
    assert probe_address(address) == asked


@pytest.mark.parametrize(
    ("body", "is_up"),
    [
        (b'<?xml version="1.0"?><Fault xmlns="urn:none"><Code/></Fault>', True),
        (b"<faultstring>The EPR for the Operation not found</faultstring>", True),
        (b"<faultstring>The service cannot be found</faultstring>", False),
        (b"<html>Segmentation <fault>", False),
    ],
)
def test_a_fault_without_an_envelope_shows_a_live_service(body, is_up):
    assert endpoint_is_up(500, body) == is_up
