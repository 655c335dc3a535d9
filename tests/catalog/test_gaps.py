"""Gaps in the catalog: they are worked out for older runs, exported, pruned and forgotten."""

from dataclasses import replace

import pytest
from sqlalchemy import NullPool, create_engine, text

from wsdlhunter.catalog import export, forgetting, migrate
from wsdlhunter.catalog.browse.gaps import list_gaps
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.config import Config
from wsdlhunter.items import Gap, HostTurn, Link, Outcome, Seed, Visit
from wsdlhunter.jobs import Delivery, Job
from wsdlhunter.urls import url_key
from wsdlhunter.writer.worker import Worker

A, B = "http://a.test/", "http://b.test/"
NOTES = {
    A: [Gap("out-of-scope", "http://erp/", "out-of-scope"), Gap("script", A, "script")],
    A + "private": [Gap("script", A, "script", closed=True)],
    B: [Gap("out-of-scope", "http://hr/", "out-of-scope"), Gap("limit", B + "private", "depth")],
}
ALL = [("login", "a.test"), ("login", "b.test"), ("out-of-scope", "erp"), ("out-of-scope", "hr")]


@pytest.fixture
def hunter(hunter_on_each_database):
    return hunter_on_each_database


@pytest.fixture
def job(hunter):
    seeds = [Seed(1, Link(A), "a.test"), Seed(2, Link(B), "b.test")]
    config = Config(db=hunter.db, files="")
    return Job("site", 1, {"seeds": "s.txt"}, seeds, config, full_pace=True, whole_sites=True)


def visit(task):
    result = Visit(task, now(), findings=NOTES.get(task.url, []))
    if task.depth:
        result.outcome = Outcome("http-401", failed=True)
    else:
        result.links = [Link(task.url + "private", key=url_key(task.url + "private"))]
    return result


def run(job):
    worker, visits, turns = Worker(job), [], {}
    while not (receipt := worker.exchange(Delivery(visits, turns, {}, 10))).drained:
        visits = [visit(task) for task in receipt.tasks]
        turns = {task.host: HostTurn(0, True) for task in receipt.tasks}
    worker.close(True, None)
    worker.disconnect()


def gaps(hunter):
    return sorted(map(tuple, hunter.rows("SELECT kind, host FROM gaps")))


def test_a_noted_gap_is_withdrawn_when_the_place_is_read_after_all(hunter, job):
    run(job)
    assert gaps(hunter) == ALL
    assert hunter.column("SELECT outcome FROM seeds") == ["cut-short", "cut-short"]
    with Catalog.open(job.config) as catalog:
        assert export.size(catalog, "gaps") == len(ALL)


def test_a_stopped_run_has_a_gap_until_it_is_resumed(hunter, job):
    worker = Worker(job)
    worker.close(False, None)
    worker.disconnect()
    assert gaps(hunter) == [("limit", "a.test"), ("limit", "b.test")]
    run(job)
    assert gaps(hunter) == ALL


def test_gaps_are_pruned_with_their_run(hunter, job):
    run(job)
    run(replace(job, config=replace(job.config, keep_days=0)))
    assert hunter.column("SELECT run_id FROM gaps UNION SELECT run_id FROM wh_gap_note") == [2]


@pytest.mark.parametrize(("name", "left"), [("a.test", ALL[1::2]), ("hr", ALL[:3])])
def test_forget_removes_the_gaps_of_a_site_or_host(hunter, job, name, left):
    run(job)
    with Catalog.open(job.config) as catalog:
        assert catalog.write(lambda connection: forgetting.forget(connection, name, 0))
    assert gaps(hunter) == left
    assert not hunter.rows("SELECT url FROM wh_gap_note WHERE url LIKE :at", at=f"%//{name}/%")


OLD_ROWS = f"""
wh_run (id, job, spider, arguments, started_at, active_at, outcome)
  VALUES (1, 1, 'site', '{{"url": "a.test"}}', '2026-01-01', '2026-01-01', 'finished');
wh_seed (run_id, number, "row", url, key, source) VALUES (1, 0, 1, '{A}', 1, 'a.test');
wh_cut (run_id, seed, name, links) VALUES (1, 0, 'depth', 7);
wh_url (run_id, key, url, host, kind, state, reason, rank, depth, seed, attempts, lost, due_at)
  VALUES (1, 2, '{B}', 'b.test', 'wsdl', 'error', 'refused', 0, 1, 0, 1, 0, 0)"""


def test_the_runs_of_the_first_release_get_their_gaps(hunter):
    address = hunter.db if "://" in hunter.db else f"sqlite:///{hunter.db}"
    with create_engine(address, poolclass=NullPool).begin() as connection:
        migrate.upgrade(connection, "0003")
        for statement in OLD_ROWS.split(";"):
            connection.execute(text(f"INSERT INTO {statement}"))

    Catalog.open(Config(db=hunter.db)).close()

    limit, dead = hunter.rows('SELECT kind, url, "count", remedy FROM gaps ORDER BY kind')
    assert (limit[:3], dead[:3]) == (("limit", A, 7), ("unreachable", B, 1))
    assert limit.remedy.endswith("wsdlhunter crawl --spider site -a url=a.test -a depth=20")


@pytest.mark.parametrize(
    ("first", "then", "starts", "open_runs"),
    [
        ({}, {"scope": "erp", "pace": "full"}, 2, {2}),
        ({"scope": "erp", "depth": "9"}, {"scope": "erp,hr", "depth": "18"}, 2, {2}),
        ({"scope": "erp"}, {"scope": "hr"}, 2, {1, 2}),
        ({"render": "1"}, {"mex": "1"}, 2, {1, 2}),
        ({}, {"scope": "erp", "exclude": "/private"}, 2, {1, 2}),
        ({}, {"scope": "erp"}, 1, {1, 2}),
    ],
)
def test_only_a_wider_crawl_replaces_the_gaps_of_another_job(job, first, then, starts, open_runs):
    run(replace(job, arguments=job.arguments | first))
    run(replace(job, key=2, arguments=job.arguments | then, seeds=job.seeds[:starts]))
    with Catalog.open(job.config) as catalog, catalog.reading() as connection:
        assert {each.run_id for each in list_gaps(connection, 99, 0).items} == open_runs
        assert list_gaps(connection, 99, 0, run_id=1).total == len(ALL)


def test_a_wider_crawl_that_has_not_finished_replaces_no_gaps(job):
    run(job)
    worker = Worker(replace(job, key=2, arguments=job.arguments | {"scope": "erp"}))
    worker.close(False, None)
    worker.disconnect()
    with Catalog.open(job.config) as catalog, catalog.reading() as connection:
        assert {each.run_id for each in list_gaps(connection, 99, 0).items} == {1, 2}
