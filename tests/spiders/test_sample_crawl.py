import json

import pytest

from tests.support.hunter import Hunter
from wsdlhunter.sample.interfaces import interfaces
from wsdlhunter.sample.shipped import shipped_registry

SERVICES = [*shipped_registry().services, *(each.service for each in interfaces())]
LIVE = [service for service in SERVICES if not service.fault]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, new_database):
    with Hunter(tmp_path_factory.mktemp("sample"), new_database()) as hunter:
        hunter.first_log = hunter.crawl("seekda-like")
        hunter.first_ids = hunter.rows("SELECT id, name, wsdl_url FROM services ORDER BY id")
        hunter.run("crawl", "-o", "services.jsonl")
        yield hunter


def test_log_says_that_it_is_the_sample_and_sums_up(crawled):
    assert "sample registry" in crawled.first_log
    assert f"{len(SERVICES)} services, {len(LIVE)} WSDLs" in crawled.first_log
    assert "Failures: http-404" in crawled.first_log
    assert len(crawled.first_log.splitlines()) < 50


def test_every_listing_has_a_service_and_every_live_one_its_operations(crawled):
    rows = crawled.rows(
        "SELECT l.name, l.provider, l.wsdl_error, s.kind, s.has_details,"
        " (SELECT count(DISTINCT name) FROM operations WHERE service_id = s.id) AS operations"
        " FROM listings l JOIN services s ON s.id = l.service_id WHERE l.environment IS NULL"
    )
    assert {(r.name, r.provider): (r.kind, r.operations, bool(r.wsdl_error)) for r in rows} == {
        (s.name, s.provider.name): (
            ("listing", 0, True) if s.fault else ("service", len(s.operations), False)
        )
        for s in shipped_registry().services
    }
    assert all(row.has_details for row in rows)


def test_second_directory_is_read_with_no_profile(crawled):
    rows = crawled.rows(
        "SELECT name, provider, environment, category, description, wsdl_error FROM listings"
        " WHERE url LIKE '%/interfaces/%'"
    )
    assert sorted(map(tuple, rows)) == sorted(
        (e.service.name, e.owner, e.environment, e.area, e.service.description, None)
        for e in interfaces()
    )


def test_second_run_on_another_port_adds_nothing(crawled):
    assert crawled.rows("SELECT id, name, wsdl_url FROM services ORDER BY id") == crawled.first_ids
    assert crawled.column("SELECT outcome FROM runs") == ["finished", "finished"]
    assert crawled.column("SELECT count(*) FROM versions") == [len(LIVE)]
    assert crawled.rows("SELECT * FROM changes") == []
    assert len(list(crawled.files.rglob("service.wsdl"))) == len(LIVE)


def test_feed_has_one_flat_record_for_each_service_even_if_unchanged(crawled):
    lines = (crawled.folder / "services.jsonl").read_text("utf-8").splitlines()
    records = [json.loads(line) for line in lines]
    assert sorted(record["id"] for record in records) == [row.id for row in crawled.first_ids]
    assert all(record["provider"] for record in records)
    assert not any(isinstance(value, dict) for record in records for value in record.values())
