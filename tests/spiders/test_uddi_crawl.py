"""The spider `uddi` against several registries at once."""

import json
import signal
from types import SimpleNamespace

import pytest

from tests.support.documents import schema, wsdl
from tests.support.hunter import Hunter, wait_until
from tests.support.uddi import Binding, Business, Model, Service, Uddi, key_of
from tests.support.web import Reply, Web, redirect, xml

GERMANY = ("uddi:uddi.org:ubr:categorization:iso3166", "Germany", "DE")
INSURANCE = ("uddi:uddi.org:ubr:categorization:naics:2002", "Insurance", "5241")


def registries(at):
    def deployed(name, *others):
        return Service(name, [Binding(f"{at}/{each}?wsdl", "wsdlDeployment") for each in others])

    def served(name, path=None, *models):
        return Service(name, [Binding(f"{at}/{path or name}", models=models)])

    claims = deployed("Claims", "Claims")
    claims.description, claims.categories = "Schäden <melden>", [INSURANCE]
    acme = [
        claims,
        served("Modelled", "nowhere", "uuid:live"),
        served("Guessed"),
        served("First", None, "uuid:dead"),
        served("Second", None, "uuid:dead", "uuid:stale"),
        deployed("Mirrored", "down", "Mirrored"),
        deployed("Dead", "gone", "also-gone"),
        Service("Hosted", [Binding(points_to="host")]),
        Service("Pointer", [Binding("host", "bindingTemplate")]),
        Service("Host", [Binding(f"{at}/Host", key="host")]),
        Service("Phone", [Binding("+49 30 1234", "other")]),
        Service("Planned"),
        served("Faulty"),
    ]
    models = {
        "uuid:live": Model("Live", f"{at}/Modelled.xml#Binding"),
        "uuid:dead": Model("Dead", f"{at}/lost.wsdl"),
    }
    owner = Business("Acme", acme, [GERMANY])
    faults = {key_of(f"{owner.key} Faulty"): ("E_fatalError", "Row 7 is corrupt.")}
    idle = [Business(f"Idle {number}") for number in range(7)]
    old = [Business(name, [Service(name)]) for name in ("1st", "A", "Ab", "Ac", "Ad", "B", "Öl")]
    return {
        "/v3": Uddi([owner, *idle], models=models, cap=3, faults=faults),
        "/v2": Uddi([Business("Zeta", [served("Claims")]), *old], 2, cap=3),
        "/shut": Uddi([], faults={"find_business": ("E_authTokenRequired", "Members only.")}),
        "/new": Uddi([Business("Mover", [Service("Moved")])]),
        "/bare": Uddi([Business("Plain", [Service("Bare")])]),
    }


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, new_database):
    folder = tmp_path_factory.mktemp("uddi")
    with Web() as web, Hunter(folder, new_database()) as hunter:
        servers = registries(web.url)
        web.routes |= servers
        web.routes["/new"] = [Reply("Busy", 503), servers["/new"]]
        web.routes |= {"/old": redirect("/new"), "/loop": redirect("/loop"), "/page": "<html>Hi"}
        for name in ("Guessed", "First", "Second", "Mirrored", "Host"):
            web.routes[f"/{name}?wsdl"] = xml(wsdl(name))
        web.routes["/Claims?wsdl"] = xml(wsdl("Claims", schema_at="claims.xsd"))
        web.routes |= {"/claims.xsd": xml(schema()), "/Modelled.xml": xml(wsdl("Modelled"))}
        urls = [f"{web.url}/{path}" for path in ("v3?wsdl", "v2", "shut", "old", "loop", "page")]
        urls.append(web.url.removeprefix("http://") + "/bare")
        (folder / "seeds.txt").write_text("\n".join(urls))
        log = hunter.crawl("uddi", "-sREDIRECT_MAX_TIMES=3", seeds=folder / "seeds.txt")
        rows = hunter.rows(
            "SELECT l.*, s.name AS service, s.kind, s.complete FROM listings l "
            "JOIN services s ON s.id = l.service_id WHERE l.registry LIKE '%/v3'"
        )
        listings = {row.name: row for row in rows}
        yield SimpleNamespace(hunter=hunter, web=web, log=log, v3=listings, servers=servers)


def test_every_message_is_valid(crawled):
    assert [server.invalid for server in crawled.servers.values()] == [[]] * 5


def test_listing_has_its_business_and_categories(crawled):
    claims = crawled.v3["Claims"]
    assert (claims.provider, claims.country, claims.category) == ("Acme", "DE", "Insurance")
    assert (claims.description, bool(claims.complete)) == ("Schäden <melden>", True)
    assert "Insurance" in str(claims.tags)


def test_every_business_of_a_paged_list_is_a_provider(crawled):
    names = crawled.hunter.column("SELECT name FROM providers WHERE registry LIKE '%/v3'")
    assert sorted(names) == ["Acme", *(f"Idle {number}" for number in range(7))]


def test_v2_is_recognised_and_its_truncated_list_read_whole(crawled):
    names = crawled.hunter.column("SELECT name FROM listings WHERE registry LIKE '%/v2'")
    assert sorted(names) == ["1st", "A", "Ab", "Ac", "Ad", "B", "Claims", "Öl"]


@pytest.mark.parametrize(
    ("name", "service", "path"),
    [
        ("Claims", "Claims", "/Claims?wsdl"),
        ("Modelled", "Modelled", "/Modelled.xml"),
        ("Guessed", "Guessed", "/Guessed?wsdl"),
        ("Hosted", "Host", "/Host?wsdl"),
        ("Pointer", "Host", "/Host?wsdl"),
        # Behind a dead address, which the first two share.
        ("First", "First", "/First?wsdl"),
        ("Second", "Second", "/Second?wsdl"),
        ("Mirrored", "Mirrored", "/Mirrored?wsdl"),
    ],
)
def test_wsdl_is_found_and_fetched_once(crawled, name, service, path):
    row = crawled.v3[name]
    assert (row.kind, row.service, row.wsdl_error) == ("service", service, None)
    assert row.wsdl_url == crawled.web.url + path
    assert crawled.web.targets.count(path) == 1


def test_endpoint_is_left_alone_when_a_surer_address_works(crawled):
    assert "/nowhere?wsdl" not in crawled.web.targets


def test_listing_without_a_wsdl_stays_with_the_cause(crawled):
    errors = {name: row.wsdl_error for name, row in crawled.v3.items() if row.kind == "listing"}
    assert errors == {"Dead": "http-404", "Phone": "no-address", "Planned": "no-address"}
    assert crawled.v3["Dead"].wsdl_url.endswith("/gone?wsdl")


def test_service_in_two_registries_of_one_host_is_one_with_two_listings(crawled):
    rows = crawled.hunter.rows("SELECT registry, service_id FROM listings WHERE name = 'Claims'")
    assert len({row.registry for row in rows}) == 2
    assert len({row.service_id for row in rows}) == 1


def test_fault_is_told_in_its_own_words_and_costs_only_its_own_service(crawled):
    assert "E_fatalError: Row 7 is corrupt." in crawled.log
    assert "Faulty" not in crawled.v3
    assert len(crawled.v3) == 12


def test_fault_is_not_retried(crawled):
    assert "E_authTokenRequired: Members only." in crawled.log
    assert len(crawled.servers["/shut"].asked) == 2  # Once in each version.


def test_each_start_url_has_its_outcome(crawled):
    rows = crawled.hunter.rows("SELECT url, outcome FROM seeds")
    assert {row.url.rpartition("/")[2]: row.outcome for row in rows} == {
        **dict.fromkeys(("v3", "v2", "old", "bare"), "found"),
        **dict.fromkeys(("shut", "loop", "page"), "unreachable"),
    }


def test_lone_registry_that_refuses_ends_the_run_with_its_words(hunter, web):
    web.routes["/q"] = Uddi([], 2, faults={"find_business": ("E_fatalError", "Closed for good.")})
    last = hunter.crawl("uddi", url=f"{web.url}/q", status=2).strip().splitlines()[-1]
    assert "Could not read the registry" in last
    assert "E_fatalError: Closed for good." in last


@pytest.mark.slow
def test_interrupted_run_resumes_from_the_catalog_alone(hunter, web):
    services = [Service(f"S{n}", [Binding(models=["uuid:m"], address="jms:q")]) for n in range(12)]
    server = Uddi([Business(s.name, [s]) for s in services], cap=2)
    server.models["uuid:m"] = Model("M", f"{web.url}/m.wsdl")
    web.routes |= {"/q": server, "/m.wsdl": xml(wsdl())}
    job = hunter.start("uddi", url=f"{web.url}/q", delay=0.1)
    wait_until(lambda: server.asked.count("get_tModelDetail") >= 2)
    job.signal(signal.SIGINT)
    job.process.wait(60)

    hunter.crawl("uddi", url=f"{web.url}/q")

    facts = hunter.column("SELECT facts FROM listings WHERE wsdl_error IS NULL")
    assert [json.loads(each)["tModels"] for each in facts] == ["M"] * 12
    assert hunter.column("SELECT count(*) FROM runs") == [1]
