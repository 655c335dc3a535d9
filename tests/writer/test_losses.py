"""What is gone, what is new, and what a job can no longer read."""

from dataclasses import replace

import pytest

from tests.support.documents import schema, wsdl
from tests.support.visits import LOGIN, job_of, night
from tests.support.web import xml
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.status import troubled_runs
from wsdlhunter.items import Outcome

OTHER = "http://other.test/"


def site_of(*names, at="/"):
    return {at: [f"{name}.wsdl" for name in names]} | {f"{at}{n}.wsdl": wsdl(n) for n in names}


def gone(hunter):
    return hunter.column("SELECT name FROM services WHERE gone_at IS NOT NULL")


def troubles(job):
    with Catalog.open(job.config) as catalog:
        runs = catalog.read(lambda connection: troubled_runs(connection, catalog.clock(), None))
    return [run.message for run in runs]


@pytest.mark.parametrize("home", [404, 410, LOGIN])
def test_site_of_which_nothing_can_be_read_loses_no_service(hunter, home):
    night(job := job_of(hunter), site_of("A"))
    for _ in range(2):
        night(job, {"/": home})

    assert gone(hunter) == []
    assert troubles(job)


@pytest.mark.slow
def test_one_dark_site_of_two_loses_nothing_and_needs_attention(hunter_on_each_database):
    hunter = hunter_on_each_database
    night(job := job_of(hunter, "/", OTHER), site_of("A", "B") | site_of("C", at=OTHER))
    for _ in range(2):
        night(job, site_of("A"))

    assert gone(hunter) == ["B"]
    [message] = troubles(job)
    assert "1 WSDL that it had from other.test" in message


@pytest.mark.parametrize("answer", [404, 410, (302, "/nowhere")])
def test_start_url_that_is_the_wsdl_goes_although_its_runs_fail(hunter, answer):
    night(job := job_of(hunter, "/A.wsdl"), site_of("A"))
    for _ in range(2):
        night(job, {"/A.wsdl": answer})

    assert gone(hunter) == ["A"]


@pytest.mark.parametrize(
    "wall", [{"/": (302, "/in"), "/in": LOGIN}, {"/B.wsdl": 401}, {"/B.wsdl": LOGIN}]
)
def test_lock_out_is_told_once_and_needs_attention_until_it_ends(hunter, wall):
    site = site_of("A", "B", "C")
    night(job := job_of(hunter), site)
    [notice] = night(job, site | wall)
    assert "WSDLHUNTER_CREDENTIALS" in notice["failure"]
    assert night(job, site | wall) == []
    assert troubles(job) == [notice["failure"]]
    night(job, site)
    assert troubles(job) == []


@pytest.mark.parametrize(
    "wall",
    [
        {"/t.xsd": 401},
        {"/t.xsd": 403},
        {"/t.xsd": (302, "/in"), "/in": LOGIN},
        {"/team/": (303, "/in"), "/in": LOGIN},
    ],
)
def test_lock_out_of_an_import_or_of_a_page_that_gave_a_wsdl_needs_attention(hunter, wall):
    site = site_of("A", "B", "C", at="/team/") | {"/": ["team/"], "/t.xsd": schema()}
    site["/team/A.wsdl"] = wsdl("A", schema_at="/t.xsd")
    night(job := job_of(hunter), site)
    [notice] = night(job, site | wall)
    assert next(iter(wall)) in notice["failure"]
    assert "WSDLHUNTER_CREDENTIALS" in notice["failure"]
    assert night(job, site | wall) == []
    assert troubles(job) == [notice["failure"]]
    night(job, site)
    assert troubles(job) == []
    assert hunter.rows("SELECT * FROM changes") == []


def test_dead_schema_needs_attention_if_most_wsdls_import_it(hunter):
    site = site_of("A", "B", "C") | {"/t.xsd": schema(), "/u.xsd": schema()}
    site |= {
        f"/{n}.wsdl": wsdl(n, schema_at=f"{at}.xsd") for n, at in zip("ABC", "ttu", strict=True)
    }
    night(job := job_of(hunter), site)
    night(job, site | {"/u.xsd": 404})
    assert troubles(job) == []
    night(job, site | {"/t.xsd": 404})

    [message] = troubles(job)
    assert "2 WSDLs that it had from r.test: http://r.test/t.xsd gave no document" in message


@pytest.mark.parametrize("answer", [403, 404, Outcome("fence", failed=True)])
def test_standard_schema_that_cannot_be_had_is_no_failure_and_no_gap(hunter, answer):
    at = "http://schemas.test/xml.xsd"
    standard = f'<import namespace="http://www.w3.org/XML/1998/namespace" schemaLocation="{at}"/>'
    text = wsdl(schema_at="t.xsd").replace("<import", standard + "<import", 1)
    site = {"/": ["A.wsdl"], "/A.wsdl": text, at: answer}
    night(job := job_of(hunter), site)
    night(job, site | {"/t.xsd": schema()})

    assert hunter.column("SELECT errors FROM runs ORDER BY id") == [1, 0]
    [problems] = hunter.column("SELECT problems FROM services")
    assert f"{at} was not read: {getattr(answer, 'reason', None) or f'http-{answer}'}" in problems


def test_dead_wsdls_and_a_wall_that_was_always_there_need_no_attention(hunter):
    site = site_of("A", "B", "C") | {OTHER: LOGIN}
    night(job := job_of(hunter, "/", OTHER), site)
    night(job, site | {"/B.wsdl": 500, "/C.wsdl": 404})

    assert troubles(job) == []


@pytest.mark.slow
def test_new_service_is_one_change_except_to_a_first_crawl(hunter_on_each_database):
    hunter = hunter_on_each_database
    night(job := job_of(hunter), {"/": 503})
    night(job, site_of("A"))
    night(job, site_of("A", "B"), finish=False)
    night(replace(job, fresh=True), site_of("A", "B", "C"))
    night(replace(job, retry=True), site_of("A", "B", "C"))
    night(job_of(hunter, key=2), site_of("A", "B", "C", "D"))

    told = "SELECT s.name, c.severity FROM changes c JOIN services s ON s.id = c.service_id"
    assert sorted(hunter.rows(told)) == [("B", "compatible"), ("C", "compatible")]


@pytest.mark.slow
def test_page_that_now_refuses_access_with_status_200_needs_attention(hunter, web):
    web.routes = {"/": '<a href="/hr/">HR</a>', "/hr/": '<a href="/a.wsdl">A</a>'}
    web.routes["/a.wsdl"] = xml(wsdl("A"))
    hunter.crawl("site", url=web.url)
    web.routes["/hr/"] = "<h1>Access denied</h1>"
    hunter.crawl("site", url=web.url)

    assert "/hr/ used to be readable" in hunter.run("status", "--check", status=1).stderr
