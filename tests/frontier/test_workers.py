"""Several processes on one run."""

import pytest

from tests.support.hunter import Hunter, wait_until
from tests.support.postgres import Postgres, find_binaries
from wsdlhunter.sample.server import serve


def test_workers_create_the_schema_together_share_a_run_and_keep_its_pace(
    hunter_on_each_database, registry, web
):
    hunter, delay = hunter_on_each_database, 0.1
    for number in range(8):
        registry.publish(f"S{number}")
    start_page = web.routes["/providers"]

    def when_both_have_joined(handler):
        wait_until(lambda: hunter.column("SELECT count(*) FROM wh_worker") == [2])
        return start_page

    web.routes["/providers"] = when_both_have_joined
    jobs = [hunter.start("seekda-like", url=registry.url, delay=delay) for _ in range(2)]
    for job in jobs:
        job.finish()

    assert hunter.rows("SELECT outcome, services FROM runs") == [("finished", 8)]
    assert hunter.column("SELECT count(DISTINCT worker) FROM urls") == [2]
    pages = [each for each in web.seen if each.target not in ("/robots.txt", "/providers")]
    assert len(pages) == len({each.target for each in pages}) == 17
    assert pages[-1].at - pages[0].at > 15 * delay


@pytest.mark.slow
def test_database_restart_loses_nothing(tmp_path, postgres):
    # A server of its own, since this one is stopped without warning.
    with (
        Postgres(find_binaries()) as server,
        serve(100) as sample,
        Hunter(tmp_path, server.new_database()) as hunter,
    ):
        job = hunter.start("seekda-like", url=sample.url, delay=0.002)
        wait_until(lambda: sample.requests.total() > 30)
        server.stop()
        wait_until(lambda: "went away" in job.log)
        server.start()
        job.finish()

        assert hunter.rows("SELECT outcome, services FROM runs") == [("finished", 100)]
        assert set(hunter.column("SELECT state FROM urls")) == {"done", "error"}


WAITING_PIPELINE = """\
import asyncio
from pathlib import Path


class Waiting:
    async def close_spider(self):
        (Path(__file__).parent / "waits").touch()
        while not (Path(__file__).parent / "go").exists():
            await asyncio.sleep(0.05)
"""


@pytest.mark.slow
def test_worker_that_waits_for_a_pipeline_is_not_taken_for_dead(hunter, registry, tmp_path):
    registry.publish("Quotes")
    (tmp_path / "waiting.py").write_text(WAITING_PIPELINE)
    hunter.env["PYTHONPATH"] = str(tmp_path)
    job = hunter.start("seekda-like", '-sITEM_PIPELINES={"waiting.Waiting": 1}', url=registry.url)
    wait_until((tmp_path / "waits").exists)

    hunter.rows("UPDATE wh_worker SET beat = 0")
    wait_until(lambda: hunter.column("SELECT beat FROM wh_worker") != [0])

    assert "stalled" not in hunter.run("status", "--check").stdout
    (tmp_path / "go").touch()
    assert "Run 1 finished" in job.finish()
