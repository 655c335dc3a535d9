"""A service keeps its id and its history through redirects."""

import pytest

from tests.support.documents import schema, wsdl
from tests.support.visits import HOME, job_of, night
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.recording import roots
from wsdlhunter.items import Listing

BEFORE, AFTER = wsdl(operations=["Get", "Put"]), wsdl()
AT_HOME = {"/": ["a.wsdl"], "/a.wsdl": BEFORE}


def redirected(status, whole_site):
    site = {"/": ["a.wsdl"], "/a.wsdl": (status, "/b/a.wsdl"), "/b/a.wsdl": AFTER}
    return site | {"/": (status, "/b/"), "/b/": ["a.wsdl"]} if whole_site else site


def services(hunter):
    rows = hunter.rows("SELECT id, wsdl_url FROM services WHERE gone_at IS NULL ORDER BY id")
    return [(id_, url.removeprefix(HOME)) for id_, url in rows]


def changes(hunter):
    return hunter.rows("SELECT DISTINCT service_id, run_id, severity FROM changes ORDER BY 2, 1")


@pytest.mark.parametrize(("status", "whole_site"), [(301, True), (308, False)])
@pytest.mark.slow
def test_permanent_redirect_moves_the_service(hunter_on_each_database, status, whole_site):
    hunter, feed = hunter_on_each_database, []
    night(job := job_of(hunter), AT_HOME)
    night(job, redirected(status, whole_site), feed=feed)
    night(job, redirected(status, whole_site))

    assert services(hunter) == [(1, "/b/a.wsdl")]
    assert changes(hunter) == [(1, 2, "breaking")]
    assert [item["id"] for item in feed] == [1]
    assert hunter.column("SELECT services FROM runs") == [1, 1, 1]
    [bundle] = hunter.files.rglob("service.wsdl")
    assert "Put" not in bundle.read_text()


@pytest.mark.parametrize(("status", "whole_site"), [(302, True), (303, False), (307, False)])
def test_temporary_redirect_leaves_it_where_it_is(hunter, status, whole_site):
    night(job := job_of(hunter), AT_HOME)
    for _ in range(2):
        night(job, redirected(status, whole_site))
        assert services(hunter) == [(1, "/a.wsdl")]
    night(job, AT_HOME)

    assert services(hunter) == [(1, "/a.wsdl")]
    assert changes(hunter) == [(1, 2, "breaking"), (1, 4, "compatible")]


@pytest.mark.slow
def test_standby_has_its_own_imports_and_its_version_can_be_read_again(hunter):
    text = wsdl(schema_at="t.xsd")
    night(job := job_of(hunter), {"/": ["a.wsdl"], "/a.wsdl": text, "/t.xsd": schema()})
    night(job, redirected(302, False) | {"/b/a.wsdl": text, "/b/t.xsd": schema()})
    assert changes(hunter) == []
    night(job, {"/": ["a.wsdl"], "/a.wsdl": text, "/t.xsd": schema(field_type="int")})

    assert changes(hunter) == [(1, 3, "breaking")]


@pytest.mark.slow
def test_move_and_then_a_standby_ends_where_the_move_does(hunter):
    night(job := job_of(hunter), AT_HOME)
    night(job, redirected(301, False) | {"/b/a.wsdl": (302, "/c.wsdl"), "/c.wsdl": BEFORE})

    assert (services(hunter), changes(hunter)) == ([(1, "/b/a.wsdl")], [])


@pytest.mark.parametrize("status", [301, 302])
@pytest.mark.slow
def test_service_first_found_behind_a_redirect_keeps_its_id_when_that_ends(hunter, status):
    night(job := job_of(hunter), redirected(status, False))
    night(job, AT_HOME)

    assert services(hunter) == [(1, "/a.wsdl")]


@pytest.mark.slow
def test_move_that_is_only_seen_a_night_later_joins_both_histories(hunter):
    night(job := job_of(hunter), AT_HOME)
    night(job, {"/": ["b/a.wsdl"], "/a.wsdl": 503, "/b/a.wsdl": AFTER})
    night(job, redirected(301, True) | {"/b/a.wsdl": BEFORE})

    assert hunter.column("SELECT id FROM services") == [1]
    assert hunter.column("SELECT service_id FROM versions") == [1, 1, 1]


@pytest.mark.slow
def test_copies_that_were_published_side_by_side_keep_their_ids(hunter):
    both = {"/": ["a.wsdl", "b/a.wsdl"], "/a.wsdl": AFTER, "/b/a.wsdl": AFTER}
    for site in (both, both, both | {"/a.wsdl": (302, "/b/a.wsdl")}):
        night(job := job_of(hunter), site)
    assert services(hunter) == [(1, "/a.wsdl"), (2, "/b/a.wsdl")]
    night(job, both | {"/a.wsdl": (301, "/b/a.wsdl")})

    assert (services(hunter), changes(hunter)) == ([(2, "/b/a.wsdl")], [(1, 4, "warning")])


def test_new_service_at_the_address_of_one_that_moved_has_its_own_bundle(hunter):
    night(job := job_of(hunter), AT_HOME)
    night(job, redirected(301, False))
    night(
        job, {"/": ["b/a.wsdl", "next"], "/b/a.wsdl": AFTER, "/next": ["a.wsdl"], "/a.wsdl": BEFORE}
    )

    assert services(hunter) == [(1, "/b/a.wsdl"), (2, "/a.wsdl")]
    bundles = sorted(hunter.files.rglob("service.wsdl"))
    assert ["Put" in each.read_text() for each in bundles] == [False, True]


def test_listing_that_follows_a_temporary_redirect_still_names_the_owner(hunter):
    def listing_at(path):
        listing = Listing(HOME + "/listed", "Quotes", "Acme", wsdl_url=HOME + path)
        return {"/": [path], "listings": {"/": [listing]}, "/a.wsdl": AFTER, "/n.wsdl": AFTER}

    night(job := job_of(hunter), listing_at("/a.wsdl"))
    night(job, listing_at("/n.wsdl") | {"/a.wsdl": (302, "/n.wsdl")})

    assert hunter.rows("SELECT service_id, owner FROM inventory") == [(1, "Acme")]


@pytest.mark.parametrize("home", [["old.wsdl"], ["a.wsdl", "later"]])
def test_address_leads_to_its_root_whichever_is_fetched_first(hunter_on_each_database, home):
    site = {"/": home, "/later": ["old.wsdl"], "/old.wsdl": (301, "/a.wsdl"), "/a.wsdl": AFTER}
    night(job := job_of(hunter_on_each_database), site)

    with Catalog.open(job.config) as catalog:
        assert catalog.read(lambda c: roots.root_at(c, HOME + "/old.wsdl")) == 1


def test_service_that_moves_is_read_under_the_runs_limit(hunter):
    job = job_of(hunter, max_fields=1)
    night(job, AT_HOME)
    night(job, {"/": ["b.wsdl"], "/b.wsdl": BEFORE, "/a.wsdl": (301, "/b.wsdl")})

    [problems] = hunter.column("SELECT CAST(problems AS text) FROM services")
    assert "WSDLHUNTER_MAX_FIELDS" in problems and services(hunter) == [(1, "/b.wsdl")]
