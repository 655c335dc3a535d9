"""One crawl of a registry with every kind of bad entry in it."""

import gzip
import json
import threading

import pytest

from tests.support.documents import XSD, Registry, schema, wsdl
from tests.support.hunter import Hunter
from tests.support.postgres import free_port
from tests.support.web import Reply, Web, redirect, xml

BOMB = '<!DOCTYPE d [<!ENTITY a "aaaaaaaaaa">' + "".join(
    f'<!ENTITY {"a" * (n + 1)} "{f"&{chr(97) * n};" * 10}">' for n in range(1, 12)
)
DEAD = {
    "Missing": (Reply(status=404), "http-404"),
    "Broken": (Reply("Runtime error", 500), "http-500"),
    "Parked": (Reply("<html>For sale</html>"), "not-wsdl"),
    "Empty": (xml(""), "not-wsdl"),
    "Schema": (xml(schema()), "not-wsdl"),
    "Truncated": (xml(wsdl()[:-40]), "truncated"),
    "Loop": (redirect("/Loop?wsdl"), "redirect-loop"),
    "ToFile": (redirect("file:///etc/passwd"), "bad-redirect"),
    "Laughs": (xml(BOMB + "]>" + wsdl().replace("<types>", f"<types>&{'a' * 12};")), "unsafe-xml"),
    "Deep": (xml(wsdl().replace("<types>", "<types>" + "<a>" * 900 + "</a>" * 900)), "too-deep"),
    "Huge": (xml(gzip.compress(b" " * 3_000_000), **{"Content-Encoding": "gzip"}), "too-large"),
}
PIPELINE = """
from scrapy.exceptions import IgnoreRequest

class Notes:
    def process_item(self, item):
        with open({path!r}, "a", encoding="utf-8") as file:
            print(item["id"], file=file)
        return item

class Meddler:
    def process_request(self, request):
        if request.url.startswith("http://127.0.0.2") and request.url.endswith("/robots.txt"):
            raise IgnoreRequest
"""


def endless_imports(handler):
    number = int(handler.path.partition("=")[2] or 0) if "chain=" in handler.path else None
    if number is None:
        return Reply(status=404)
    include = f'<include schemaLocation="x?chain={number + 1}"/>'
    return xml(f'<schema xmlns="{XSD}" targetNamespace="urn:types">{include}</schema>')


def publish_all(registry, elsewhere, released):
    web = registry.web
    for name, (answer, _) in DEAD.items():
        registry.publish(name, answer)
    registry.publish("Refused", at=f"http://127.0.0.1:{free_port()}/x?wsdl")
    registry.publish("Silent", lambda handler: released.wait(60) and None)
    registry.publish("Outside", at="http://outside.example/x?wsdl")
    registry.publish("Flaky", [Reply(status=503), xml(wsdl("Flaky"))])
    registry.publish("UnderError", xml(wsdl("UnderError"), status=500))
    registry.publish("Moved", redirect(f"{elsewhere.url}/new?wsdl", 301))
    elsewhere.routes["/new?wsdl"] = xml(wsdl("Moved", schema_at=f"{web.url}/shared.xsd"))
    registry.publish("Sharing", xml(wsdl("Sharing", schema_at="shared.xsd")))
    web.routes["/shared.xsd"] = xml(schema())
    registry.publish("Twin", at=f"{web.url}/Sharing?WSDL")
    web.routes["/Sharing?WSDL"] = web.routes["/Sharing?wsdl"]
    registry.publish("Partial", xml(wsdl("Partial", schema_at="lost.xsd")))
    registry.publish("Local", xml(wsdl("Local", schema_at="file:///etc/passwd")))
    registry.publish("Proxied", xml(wsdl("Proxied", schema_at="http://app01:8080/Impl?xsd=1")))
    web.routes["/Proxied?xsd=1"] = xml(schema())
    registry.publish("Chain", xml(wsdl("Chain", schema_at="x?chain=0")))
    web.fallback = endless_imports
    registry.publish("Climber", xml(wsdl("../../CON")), description="=1+1 \0nul \x1b[2J")
    registry.publish("Cookie", at=f"{web.url}/bounce?wsdl")
    web.routes["/bounce?wsdl"] = lambda handler: (
        xml(wsdl("Cookie")) if handler.headers["Cookie"] else redirect("/set")
    )
    web.routes["/set"] = redirect("/bounce?wsdl", **{"Set-Cookie": "ok=1"})
    web.routes["/providers"] += '<a href="/news">News</a><a href="/tags/x">x</a>'


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, new_database):
    folder, released = tmp_path_factory.mktemp("registry"), threading.Event()
    with Web() as web, Web("127.0.0.2") as elsewhere, Hunter(folder, new_database()) as hunter:
        registry = Registry(web)
        publish_all(registry, elsewhere, released)
        (folder / "notes.py").write_text(PIPELINE.format(path=str(folder / "ids")))
        hunter.env["PYTHONPATH"], hunter.web = str(folder), web
        hunter.log = hunter.crawl(
            "seekda-like",
            *("-sDOWNLOAD_TIMEOUT=2", "-sDOWNLOAD_MAXSIZE=1000000", "-sRETRY_TIMES=1"),
            *("-sWSDLHUNTER_MAX_IMPORT_DEPTH=5", '-sITEM_PIPELINES={"notes.Notes": 1}'),
            '-sDOWNLOADER_MIDDLEWARES={"notes.Meddler": 500}',
            f"-o{folder}/feed.csv",
            url=registry.url,
        )
        released.set()
        rows = hunter.rows(
            "SELECT l.name AS listed, l.wsdl_error, l.description, s.*"
            " FROM listings l JOIN services s ON s.id = l.service_id"
        )
        hunter.listed = {row.listed: row for row in rows}
        yield hunter


def test_dead_listings_stay_with_their_cause(crawled):
    expected = {name: cause for name, (_, cause) in DEAD.items()}
    expected |= {"Refused": "refused", "Silent": "timeout", "Outside": "fence"}
    dead = {name: row for name, row in crawled.listed.items() if row.wsdl_error}
    assert {name: row.wsdl_error for name, row in dead.items()} == expected
    assert {row.kind for row in dead.values()} == {"listing"}


@pytest.mark.parametrize("name", ["Flaky", "UnderError", "Moved", "Sharing", "Proxied", "Cookie"])
def test_awkward_wsdl_is_read_whole(crawled, name):
    row = crawled.listed[name]
    assert (row.kind, row.name, bool(row.complete)) == ("service", name, True)


@pytest.mark.parametrize("name", ["Partial", "Local", "Chain"])
def test_missing_import_leaves_the_operations(crawled, name):
    row = crawled.listed[name]
    assert not row.complete
    assert crawled.column("SELECT name FROM operations WHERE service_id = :id", id=row.id) == [
        "Get"
    ]


def test_refusal_names_its_limit_and_a_repair_is_recorded(crawled):
    assert "WSDLHUNTER_MAX_IMPORT_DEPTH" in str(crawled.listed["Chain"].problems)
    assert "/Proxied?xsd=1" in str(crawled.listed["Proxied"].problems)
    [detail] = crawled.column("SELECT detail FROM urls WHERE reason = 'too-large'")
    assert "DOWNLOAD_MAXSIZE" in detail


def test_two_listings_of_one_wsdl_share_a_service(crawled):
    assert crawled.listed["Twin"].id == crawled.listed["Sharing"].id


def test_shared_schema_is_fetched_once_and_irrelevant_pages_never(crawled):
    assert crawled.web.targets.count("/shared.xsd") == 1
    assert not {"/news", "/tags/x"} & set(crawled.web.targets)


def test_every_url_ends_and_every_error_has_a_reason(crawled):
    assert set(crawled.column("SELECT state FROM urls")) == {"done", "error"}
    assert all(crawled.column("SELECT reason FROM urls WHERE state = 'error'"))


def test_service_name_cannot_steer_its_bundle(crawled):
    folder = (crawled.files / crawled.listed["Climber"].bundle).resolve()
    assert folder.parent.parent == crawled.files.resolve()
    assert (folder / "service.wsdl").is_file()


def test_crawled_text_stays_text(crawled):
    assert crawled.listed["Climber"].description.startswith("=1+1 nul")
    assert ",'=1+1" in (crawled.folder / "feed.csv").read_text("utf-8").replace('"', "")
    assert "\x1b" not in crawled.log


def test_users_pipeline_sees_each_service_once(crawled):
    seen = sorted(map(int, (crawled.folder / "ids").read_text().split()))
    assert seen == crawled.column("SELECT id FROM services ORDER BY id")
    assert f"'item_scraped_count': {len(seen)}" in crawled.log
    assert "item_dropped" not in crawled.log


def test_status_tells_how_a_url_was_reached(crawled):
    steps = crawled.records("status", f"{crawled.web.url}/Moved?wsdl")
    assert [step["url"].partition("//")[2].partition("/")[2] for step in steps] == [
        *("providers", "providers/acme", "providers/acme/Moved", "Moved?wsdl", "new?wsdl")
    ]
    assert steps[-1]["services"] == [crawled.listed["Moved"].id]


def test_facts_hold_every_label(crawled):
    [facts] = crawled.column("SELECT facts FROM listings WHERE name = 'Missing'")
    assert set(json.loads(facts) if isinstance(facts, str) else facts) == {
        "WSDL File",
        "Description",
    }
