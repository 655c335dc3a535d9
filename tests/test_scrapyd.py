"""Two real scrapyd nodes, deployed to as a user would, on one PostgreSQL database."""

import json
import shutil
import subprocess
import threading
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.documents import wsdl
from tests.support.hunter import BIN, PROJECT, Hunter, wait_until
from tests.support.postgres import free_port
from tests.support.uddi import Business, Service, Uddi
from tests.support.web import xml

pytestmark = pytest.mark.slow


class Node:
    def __init__(self, hunter, name):
        self.folder, self.url = hunter.folder / name, f"http://127.0.0.1:{(port := free_port())}/"
        self.folder.mkdir()
        config = f"[scrapyd]\nbind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.1\n"
        (self.folder / "scrapyd.conf").write_text(config)
        hunter.spawn(BIN / "scrapyd", cwd=self.folder)

    def call(self, route, **form):
        data = urlencode({"project": "wsdlhunter", **form}).encode() if form else None
        with build_opener(ProxyHandler({})).open(self.url + route, data, timeout=90) as answer:
            result = json.load(answer)
        assert result["status"] == "ok", result
        return result

    def is_up(self):
        with suppress(OSError):
            return self.call("daemonstatus.json")

    def schedule(self, spider, **arguments):
        return self.call("schedule.json", spider=spider, pace="full", **arguments)["jobid"]

    def finish(self, job):
        """Wait for the job, and give its log."""
        wait_until(lambda: self.call(f"status.json?job={job}")["currstate"] == "finished")
        log = next(self.folder.rglob(f"{job}.log")).read_text()
        assert "Traceback" not in log, log
        return log


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres):
    with Hunter(tmp_path_factory.mktemp("scrapyd"), postgres.new_database()) as hunter:
        nodes = [Node(hunter, name) for name in ("one", "two")]
        source = hunter.folder / "source"
        shutil.copytree(PROJECT / "wsdlhunter", source / "wsdlhunter")
        for name in ("pyproject.toml", "setup.py", "scrapy.cfg", "README.md"):
            shutil.copy(PROJECT / name, source)
        config = (source / "scrapy.cfg").read_text()
        for node in nodes:
            wait_until(node.is_up)
            (source / "scrapy.cfg").write_text(config.replace("http://127.0.0.1:6800/", node.url))
            deploy = subprocess.run(
                [BIN / "scrapyd-deploy"], cwd=source, env=hunter.env, capture_output=True, text=True
            )
            # It exits 0 even when the server rejects the egg.
            assert '"status": "ok"' in deploy.stdout, deploy.stdout + deploy.stderr
        yield hunter, *nodes


def test_cancelled_job_resumes_and_two_nodes_share_it(cluster, registry, web):
    hunter, one, two = cluster
    asked, released = threading.Event(), threading.Event()
    for number in range(8):
        registry.publish(f"S{number}")
    provider_page = web.routes["/providers/acme"]

    def held_back(handler):
        asked.set()
        released.wait(90)
        return provider_page

    web.routes["/providers/acme"] = held_back
    job = one.schedule("seekda-like", url=registry.url, delay=0.1)
    assert asked.wait(90)
    one.call("cancel.json", job=job, signal="KILL")
    one.finish(job)
    assert "has stalled" in hunter.run("status", "--check", status=1).stderr

    jobs = [
        (node, node.schedule("seekda-like", url=registry.url, delay=0.1)) for node in (one, two)
    ]
    wait_until(lambda: hunter.records("status")[0]["workers"] == 2)
    released.set()
    logs = [node.finish(job) for node, job in jobs]

    assert all("Resuming run" in log for log in logs)
    sql = "SELECT outcome, services FROM runs WHERE spider = 'seekda-like'"
    assert hunter.rows(sql) == [("finished", 8)]
    sql = "SELECT count(DISTINCT worker) FROM urls WHERE url LIKE '%/S%'"
    assert hunter.column(sql) == [2]
    hunter.run("status", "--check")


def test_other_spiders_run_with_their_arguments(cluster, web):
    hunter, one, two = cluster
    web.routes["/"] = '<a href="/Solo?wsdl">Our service</a>'
    web.routes["/Solo?wsdl"] = xml(wsdl("Solo", address=f"{web.url}/"))
    web.routes["/uddi"] = Uddi([Business("Maker", [Service("Planned")])])

    inquiry = two.schedule("uddi", url=f"{web.url}/uddi")
    one.finish(one.schedule("site", url=web.url, depth=2))
    two.finish(inquiry)
    one.finish(one.schedule("monitor", setting="RETRY_TIMES=0"))

    sql = "SELECT target, up FROM probes JOIN services s ON s.id = service_id WHERE name = 'Solo'"
    assert sorted(hunter.rows(sql)) == [("endpoint", True), ("wsdl", True)]
    assert hunter.column("SELECT name FROM listings WHERE provider = 'Maker'") == ["Planned"]
