"""Four nights of one job, while its services change, fail and vanish."""

import json

import pytest

from tests.support.documents import Registry, schema, wsdl
from tests.support.hunter import Hunter
from tests.support.web import Reply, Web, redirect, xml

STEADY = xml(wsdl("Steady", schema_at="steady.xsd"), ETag='"1"')


def first_night(registry, web):
    for name in ("Regenerated", "Moving", "Vanishing", "Locked", "Returning", "Relocated"):
        registry.publish(name)
    registry.publish("Steady", STEADY)
    web.routes["/steady.xsd"] = xml(schema(), ETag='"s"')
    registry.publish("Shrinking", xml(wsdl("Shrinking", ["Get", "Put"])))
    registry.publish("Retyped", xml(wsdl("Retyped", schema_at="retyped.xsd"), ETag='"r"'))
    web.routes["/retyped.xsd"] = xml(schema())
    registry.publish("Outage", xml(wsdl("Outage", schema_at="outage.xsd")))
    web.routes["/outage.xsd"] = xml(schema())
    registry.publish("Late", Reply(status=404))
    web.routes["/providers"] = Reply(web.routes["/providers"], headers={"ETag": '"p"'})
    web.routes["/hook"] = [Reply(status=500), Reply()]


def second_night(registry, web):
    routes = web.routes
    routes["/Regenerated?wsdl"] = xml("<!-- today -->" + wsdl("Regenerated", documentation="New"))
    routes["/Moving?wsdl"] = xml(wsdl("Moving", address="http://new.example/Moving"))
    routes["/Shrinking?wsdl"] = xml(wsdl("Shrinking", ["Get"]))
    routes["/retyped.xsd"] = xml(schema(field_type="int"))
    routes["/outage.xsd"] = Reply(status=503)
    routes["/Locked?wsdl"] = Reply(status=401)
    routes["/Returning?wsdl"] = Reply(status=410)
    routes["/Late?wsdl"] = xml(wsdl("LateService"))
    routes["/Relocated?wsdl"], routes["/v2?wsdl"] = (
        redirect("/v2?wsdl", 301),
        xml(wsdl("Relocated")),
    )
    del routes["/Vanishing?wsdl"]
    routes["/providers/acme"] = routes["/providers/acme"].replace("/providers/acme/Vanishing", "#")


def third_night(registry, web):
    web.routes["/Shrinking?wsdl"] = xml(wsdl("Shrinking", ["Get", "Put"]))
    web.routes["/outage.xsd"] = xml(schema())


def fourth_night(registry, web):
    registry.publish("Returning")


@pytest.fixture(scope="module")
def nights(tmp_path_factory, new_database):
    with Web() as web, Hunter(tmp_path_factory.mktemp("nights"), new_database()) as hunter:
        registry, hunter.web, hunter.after = Registry(web), web, []
        hunter.env["WSDLHUNTER_WEBHOOK"] = f"{web.url}/hook"
        for prepare in (first_night, second_night, third_night, fourth_night):
            prepare(registry, web)
            options = ["-sWSDLHUNTER_KEEP_DAYS=0"] if prepare is fourth_night else []
            hunter.crawl("seekda-like", "-sRETRY_TIMES=0", *options, url=registry.url)
            hunter.after.append({row.name: row for row in hunter.rows("SELECT * FROM services")})
        yield hunter


def history(hunter, name):
    """Its number of versions, and the severities of its changes by run."""
    id_ = hunter.after[-1][name].id
    [versions] = hunter.column("SELECT count(*) FROM versions WHERE service_id = :id", id=id_)
    changes = "SELECT DISTINCT run_id, severity FROM changes WHERE service_id = :id ORDER BY 1"
    return versions, hunter.rows(changes, id=id_)


@pytest.mark.parametrize(
    ("name", "versions", "changes"),
    [
        ("Steady", 1, []),
        ("Regenerated", 1, []),
        ("Outage", 1, []),
        ("Locked", 1, []),
        ("Relocated", 1, []),
        ("LateService", 1, []),
        ("Moving", 2, [(2, "warning")]),
        ("Retyped", 2, [(2, "breaking")]),
        ("Shrinking", 3, [(2, "breaking"), (3, "compatible")]),
        ("Vanishing", 1, [(3, "breaking")]),
        ("Returning", 1, [(3, "breaking"), (4, "compatible")]),
    ],
)
def test_only_real_changes_are_recorded(nights, name, versions, changes):
    assert history(nights, name) == (versions, changes)


def test_service_is_gone_after_two_runs_even_when_nothing_links_to_it(nights):
    gone = [{name for name, row in night.items() if row.gone_at} for night in nights.after]
    assert gone == [set(), set(), {"Vanishing", "Returning"}, {"Vanishing"}]


def test_ids_hold_when_a_wsdl_arrives_leaves_or_moves(nights):
    first, last = nights.after[0], nights.after[-1]
    assert {row.id for row in first.values()} == {row.id for row in last.values()}
    assert last["LateService"].id == first["Late"].id
    assert last["Relocated"].wsdl_url.endswith("/v2?wsdl")


def test_documentation_follows_without_a_version(nights):
    assert nights.after[1]["Regenerated"].documentation == "New"


def test_schema_that_fails_leaves_the_whole_copy_and_says_so(nights):
    during, later = nights.after[1]["Outage"], nights.after[2]["Outage"]
    assert during.complete
    assert "outage.xsd" in str(during.problems)
    assert "outage.xsd" not in str(later.problems)


@pytest.mark.parametrize("target", ["/providers", "/Steady?wsdl", "/steady.xsd"])
def test_later_runs_ask_conditionally_and_still_follow_on(nights, target):
    asked = [
        bool(each.headers["If-None-Match"]) for each in nights.web.seen if each.target == target
    ]
    assert asked == [False, True, True, True]


def test_webhook_hears_only_news_and_gets_a_failed_delivery_again(nights):
    posts = [json.loads(each.body) for each in nights.web.seen if each.target == "/hook"]
    assert [post["run"]["id"] for post in posts] == [2, 2, 3]
    assert {each["service"] for each in posts[0]["breaking_changes"]} == {"Shrinking", "Retyped"}
    assert {each["service"]: each["reason"] for each in posts[0]["outages"]} == {
        "Locked": "http-401",
        "Returning": "http-410",
        "Vanishing": "http-404",
    }


def test_retention_prunes_old_urls_and_unused_bytes_but_no_version(nights):
    assert nights.column("SELECT DISTINCT run_id FROM urls") == [4]
    assert nights.column("SELECT count(*) FROM runs") == [4]
    parts = nights.column("SELECT parts FROM wh_version")
    closures = [json.loads(each) if isinstance(each, str) else each for each in parts]
    needed = {part["sha256"] for closure in closures for part in closure}
    assert set(nights.column("SELECT sha256 FROM wh_blob")) == needed


def test_changes_check_fails_only_when_there_are_some(nights):
    rows = nights.records("changes", "--since", "1h", "--breaking", "--check", status=1)
    assert {row["service"] for row in rows} == {"Shrinking", "Retyped", "Vanishing", "Returning"}
    assert "No changes" in nights.run("changes", "--since", "2999-01-01", "--check").stdout
