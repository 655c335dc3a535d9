"""A closure whose bytes are the same is confirmed without being parsed, and no other is."""

import json

import pytest

from tests.support.documents import XSD, schema, wsdl
from tests.support.visits import HOME, job_of, night
from wsdlhunter.catalog.recording import readings
from wsdlhunter.wsdl import loading

MIDDLE = f'<schema xmlns="{XSD}" targetNamespace="urn:types"><include schemaLocation="deep.xsd"/>'
SITE = {
    "/": ["plain.wsdl", "split.wsdl"],
    "/plain.wsdl": wsdl("Plain"),
    "/split.wsdl": wsdl("Split", schema_at="middle.xsd"),
    "/middle.xsd": MIDDLE + "</schema>",
    "/deep.xsd": schema(),
}


@pytest.fixture
def parsed(monkeypatch):
    paths, parse = [], loading.parse

    def noting(body, url, *others):
        paths.append(url.removeprefix(HOME))
        return parse(body, url, *others)

    monkeypatch.setattr(loading, "parse", noting)
    return paths


@pytest.fixture
def hunter(hunter_on_each_database):
    night(job_of(hunter_on_each_database), SITE)
    return hunter_on_each_database


def test_nothing_is_parsed_to_confirm_a_closure(hunter, parsed):
    before = dict(hunter.rows("SELECT name, last_seen FROM services"))
    night(job_of(hunter), SITE, feed=(feed := []))

    assert parsed == []
    assert sorted(item["name"] for item in feed) == ["Plain", "Split"]
    after = hunter.rows("SELECT name, last_seen FROM services")
    assert [last_seen > before[name] for name, last_seen in after] == [True, True]
    assert hunter.column("SELECT count(*) FROM versions") == [2]
    assert hunter.column("SELECT services FROM seeds ORDER BY run_id") == [2, 2]


def test_closure_stored_without_its_imports_places_is_confirmed_too(hunter):
    for version_id, text in hunter.rows("SELECT id, CAST(parts AS text) FROM wh_version"):
        parts = [{k: v for k, v in part.items() if k != "imports"} for part in json.loads(text)]
        hunter.rows(f"UPDATE wh_version SET parts = '{json.dumps(parts)}' WHERE id = {version_id}")
    night(job_of(hunter), SITE)

    assert hunter.column("SELECT run_id FROM urls WHERE url LIKE '%deep.xsd' ORDER BY 1") == [1, 2]
    assert hunter.column("SELECT count(*) FROM versions") == [2]


def test_cycle_of_imports_is_confirmed_without_parsing(hunter, parsed):
    site = SITE | {"/deep.xsd": schema(extra='<include schemaLocation="middle.xsd"/>')}
    night(job_of(hunter), site)
    parsed.clear()
    night(job_of(hunter), site, feed=(feed := []))

    assert (parsed, len(feed)) == ([], 2)


def test_import_that_moves_with_the_same_bytes_is_no_change(hunter):
    night(job_of(hunter), SITE | {"/deep.xsd": (301, "/v2/deep.xsd"), "/v2/deep.xsd": schema()})

    assert hunter.column("SELECT state FROM urls WHERE url LIKE '%/v2/deep.xsd'") == ["done"]
    assert hunter.column("SELECT count(*) FROM versions") == [2]


def test_import_behind_a_signed_link_is_not_recorded_again(hunter):
    signed = "/cdn/deep.xsd?signature=1"
    night(job_of(hunter), SITE | {"/deep.xsd": (302, signed), signed: schema()})

    assert hunter.column("SELECT url FROM documents WHERE url LIKE '%signature%'") == []


def test_lowered_limit_holds_for_an_unchanged_closure(hunter):
    night(job_of(hunter, max_imports=1), SITE)

    assert hunter.column("SELECT run_id FROM urls WHERE url LIKE '%deep.xsd'") == [1]


def test_closure_is_confirmed_without_parsing_under_the_same_low_limit(hunter, parsed):
    night(job_of(hunter, max_imports=5), SITE)
    parsed.clear()
    night(job_of(hunter, max_imports=5), SITE, feed=(feed := []))

    assert (parsed, len(feed)) == ([], 2)


def test_another_limit_on_fields_is_applied_and_is_no_change(hunter_on_each_database):
    hunter, site = hunter_on_each_database, {"/": wsdl(operations=("Get", "Put", "List"))}
    problems = "SELECT CAST(problems AS text) FROM services"
    night(job_of(hunter, max_fields=1), site)
    assert "WSDLHUNTER_MAX_FIELDS" in hunter.column(problems)[0]

    night(job_of(hunter), site)
    assert hunter.column(problems) == ["[]"]
    assert hunter.column("SELECT count(*) FROM fields WHERE name = 'key'") == [3]

    night(job_of(hunter, max_fields=2), site)
    assert "WSDLHUNTER_MAX_FIELDS" in hunter.column(problems)[0]
    assert hunter.column("SELECT count(*) FROM versions") == [1]
    assert hunter.rows("SELECT * FROM changes") == []


def test_change_in_what_a_limit_left_out_is_kept_and_admitted(hunter_on_each_database):
    hunter, before = hunter_on_each_database, wsdl(operations=("Get", "Put", "List"))
    after = 'name="key" type="int"'.join(before.rsplit('name="key" type="string"', 1))
    night(job_of(hunter), {"/": before})
    night(job_of(hunter, max_fields=1), {"/": after})
    night(job_of(hunter), {"/": after})

    [(severity, description)] = hunter.rows("SELECT severity, description FROM changes")
    assert severity == "warning" and "WSDLHUNTER_MAX_FIELDS" in description
    assert "from string to int" in hunter.run("diff", 1, status=1).stdout


def test_change_two_imports_down_is_found(hunter):
    night(job_of(hunter), SITE | {"/deep.xsd": schema(field_type="int")})

    changed = "SELECT s.name, c.severity FROM changes c JOIN services s ON s.id = c.service_id"
    assert set(hunter.rows(changed)) == {("Split", "breaking")}


def test_import_that_is_no_longer_named_is_not_fetched(hunter):
    night(job_of(hunter), SITE | {"/middle.xsd": schema(), "/deep.xsd": 404})

    assert hunter.column("SELECT run_id FROM urls WHERE url LIKE '%deep.xsd'") == [1]
    assert hunter.column("SELECT count(*) FROM service_documents") == [3]


def test_lost_import_is_noted_until_it_is_back(hunter):
    problems = "SELECT CAST(problems AS text) FROM services WHERE name = 'Split'"
    night(job_of(hunter), SITE | {"/deep.xsd": 503})
    assert "deep.xsd could not be had" in hunter.column(problems)[0]

    night(job_of(hunter), SITE)
    assert hunter.column(problems) == ["[]"]


def test_new_reader_reads_the_same_bytes_again(hunter, parsed, monkeypatch):
    monkeypatch.setattr(readings, "READER", readings.READER + 1)
    night(job_of(hunter), SITE)

    assert {"/plain.wsdl", "/deep.xsd"} <= set(parsed)


def test_service_that_was_gone_comes_back_with_the_same_bytes(hunter):
    gone = "SELECT name FROM services WHERE gone_at IS NOT NULL"
    for _ in range(2):
        night(job_of(hunter), SITE | {"/plain.wsdl": 410})
    assert hunter.column(gone) == ["Plain"]

    night(job_of(hunter), SITE)
    assert hunter.column(gone) == []


def test_another_job_is_credited_with_the_same_roots(hunter):
    night(job_of(hunter, "/plain.wsdl", key=2), SITE)

    assert hunter.column("SELECT count(*) FROM wh_sighting WHERE job = 2") == [1]


def test_standards_schema_that_could_not_be_had_is_asked_for_again(hunter):
    namespace = "http://www.w3.org/XML/1998/namespace"
    types = schema(extra=f'<import namespace="{namespace}" schemaLocation="xml.xsd"/>')
    site = SITE | {"/middle.xsd": types}
    night(job_of(hunter), site)
    night(
        job_of(hunter),
        site | {"/xml.xsd": f'<schema xmlns="{XSD}" targetNamespace="{namespace}"/>'},
    )

    assert hunter.column("SELECT count(*) FROM service_documents WHERE url LIKE '%/xml.xsd'") == [1]
