"""However a crawl stops, the same command finishes it and nothing is lost."""

import os
import signal
import sqlite3
import sys
import threading
from contextlib import closing
from functools import partial

import pytest

from tests.support.documents import schema, wsdl
from tests.support.hunter import BIN, PROJECT, wait_until
from tests.support.web import Reply, xml
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.frontier.leases import ask_to_stop
from wsdlhunter.config import Config
from wsdlhunter.sample.server import serve

SERVICES = 150


@pytest.fixture
def sample():
    with serve(SERVICES) as server:
        yield server


def assert_whole(hunter, sample):
    live = [service for service in sample.registry.services if not service.fault]
    assert hunter.rows("SELECT outcome, services FROM runs") == [("finished", SERVICES)]
    assert hunter.column("SELECT count(*) FROM services") == [SERVICES]
    assert hunter.column("SELECT count(*) FROM operations") == [
        sum(len(s.operations) for s in live)
    ]
    assert len(list(hunter.files.rglob("service.wsdl"))) == len(live)
    assert set(hunter.column("SELECT state FROM urls")) == {"done", "error"}


def stop_after(job, sample, requests, number):
    wait_until(lambda: sample.requests.total() > requests or job.process.poll() is not None)
    job.signal(number)


def test_a_run_that_is_asked_to_stop_commits_what_it_holds(hunter_on_each_database, sample):
    hunter = hunter_on_each_database
    job = hunter.start("seekda-like", url=sample.url, delay=0.2)
    wait_until(lambda: sample.requests.total() > 3)
    with Catalog.open(Config(db=hunter.db)) as catalog:
        assert catalog.write(partial(ask_to_stop, run_id=1))
        assert "the same command resumes it" in job.finish()
        assert not catalog.write(partial(ask_to_stop, run_id=1))

    assert hunter.column("SELECT outcome FROM runs") == ["interrupted"]
    assert "processing" not in hunter.column("SELECT state FROM urls")
    hunter.crawl("seekda-like", url=sample.url)
    assert_whole(hunter, sample)


def test_kill_then_interrupt_then_page_limit_lose_nothing(hunter_on_each_database, sample):
    hunter = hunter_on_each_database
    killed = hunter.start("seekda-like", url=sample.url)
    wait_until(lambda: sample.requests.total() >= 60)
    killed.kill()
    assert "has stalled" in hunter.run("status", "--check", status=1).stderr

    interrupted = hunter.start("seekda-like", url=sample.url, delay=0.001)
    stop_after(interrupted, sample, sample.requests.total() + 10, signal.SIGINT)
    assert "the same command resumes it" in interrupted.finish()
    assert hunter.column("SELECT outcome FROM runs") == ["interrupted"]
    assert "processing" not in hunter.column("SELECT state FROM urls")

    log = hunter.crawl("seekda-like", f"-o{hunter.folder}/feed.jsonl", url=sample.url)
    assert "Resuming run 1" in log
    assert "`wsdlhunter export` gives the whole" in log
    assert_whole(hunter, sample)


@pytest.mark.slow
def test_fresh_abandons_a_run_that_a_page_limit_stopped(hunter, sample):
    feed = hunter.folder / "feed.jsonl"
    log = hunter.crawl(
        "seekda-like", "-sCLOSESPIDER_ITEMCOUNT=3", f"-o{feed}", url=sample.url, delay=0.02
    )
    assert "closespider_itemcount" in log
    assert hunter.column("SELECT count(*) FROM services") == [len(feed.read_bytes().splitlines())]

    hunter.crawl("seekda-like", url=sample.url, fresh=1)
    assert hunter.column("SELECT outcome FROM runs ORDER BY id") == ["abandoned", "finished"]


@pytest.mark.slow
def test_full_disk_and_unwritable_folder_stop_clearly_and_resume(hunter, sample):
    hunter.files.touch()
    assert "WSDLHUNTER_FILES" in hunter.crawl("seekda-like", url=sample.url, status=2)
    hunter.files.unlink()

    # A limit on the size of files makes writes fail as they do on a full disk.
    resource = pytest.importorskip("resource")
    limited = (
        "import os, resource, sys;"
        f"resource.setrlimit({resource.RLIMIT_FSIZE}, (900_000, 900_000));"
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    crawl = (BIN / "scrapy", "crawl", "seekda-like", f"-aurl={sample.url}", "-apace=full")
    log = hunter.spawn(sys.executable, "-c", limited, *crawl, cwd=PROJECT).finish(status=2)
    assert "Free some disk space" in log

    hunter.crawl("seekda-like", url=sample.url)
    assert_whole(hunter, sample)


@pytest.mark.slow
def test_locked_database_stops_clearly_and_an_interrupt_while_waiting_for_it_is_obeyed(
    hunter, sample
):
    job = hunter.start("seekda-like", "-sWSDLHUNTER_DB_PATIENCE=0.3", url=sample.url, delay=0.02)
    wait_until(lambda: sample.requests.total() > 5)
    with closing(sqlite3.connect(hunter.db, timeout=60)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert "database is locked" in job.finish(status=2)
        asked = sample.requests.total()
        waiting = hunter.start("seekda-like", "-LINFO", url=sample.url)
        wait_until(lambda: "Spider opened" in waiting.log)
        waiting.signal(signal.SIGINT)
        wait_until(lambda: "Received SIG" in waiting.log)
    assert "the same command resumes it" in waiting.finish()
    assert sample.requests.total() == asked

    hunter.crawl("seekda-like", url=sample.url)
    assert_whole(hunter, sample)


@pytest.mark.slow
def test_page_that_kills_its_worker_ends_in_error_and_its_neighbours_do_not(hunter, registry):
    jobs = []
    registry.publish("Poison", lambda handler: jobs[-1].kill())
    for name in ("First", "Second", "Third"):
        registry.publish(name)

    for _ in range(6):
        jobs.append(hunter.start("seekda-like", url=registry.url))
        if jobs[-1].process.wait(120) == 0:
            break

    errors = dict(hunter.rows("SELECT name, wsdl_error FROM listings"))
    assert errors == {"Poison": "crash", "First": None, "Second": None, "Third": None}


def test_killing_only_the_parent_leaves_no_child_and_the_root_gives_its_cookie_again(
    hunter, registry, web
):
    asked, released = threading.Event(), threading.Event()

    def guarded(handler):
        asked.set()
        released.wait(60)
        return xml(schema()) if handler.headers["Cookie"] == "s=1" else Reply(status=403)

    registry.publish("Guarded", xml(wsdl("Guarded", schema_at="t.xsd"), **{"Set-Cookie": "s=1"}))
    web.routes["/t.xsd"] = guarded
    job = hunter.start("seekda-like", url=registry.url)
    assert asked.wait(90)
    [child] = hunter.column("SELECT pid FROM wh_worker")
    job.process.kill()
    released.set()
    wait_until(lambda: not is_running(child))

    hunter.crawl("seekda-like", url=registry.url)
    assert hunter.column("SELECT complete FROM services") == [True]
    assert web.targets.count("/Guarded?wsdl") == 2


def is_running(pid):
    try:
        os.kill(pid, 0)
        with open(f"/proc/{pid}/stat") as stat:  # noqa: PTH123
            return stat.read().rpartition(")")[2].split()[0] != "Z"
    except (ProcessLookupError, FileNotFoundError):
        return False


def test_retry_requeues_the_last_runs_errors_and_ids_hold(hunter, registry, web):
    registry.publish("Down", Reply(status=404))
    registry.publish("Partial", xml(wsdl("Partial", schema_at="t.xsd")))
    hunter.crawl("seekda-like", url=registry.url)
    ids = hunter.rows("SELECT id, name FROM services ORDER BY id")
    registry.publish("Down")
    web.routes["/t.xsd"] = xml(schema())
    web.seen.clear()

    hunter.crawl("seekda-like", url=registry.url, retry=1)

    assert sorted(web.targets) == ["/Down?wsdl", "/robots.txt", "/t.xsd"]
    assert hunter.rows("SELECT id, name FROM services WHERE complete ORDER BY id") == ids
    assert hunter.column("SELECT wsdl_error FROM listings") == [None, None]
    assert hunter.column("SELECT count(*) FROM runs") == [1]
