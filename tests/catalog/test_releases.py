"""A catalog that a release has stored opens whole, and its unfinished runs resume.

The releases are taken from git, and make their catalogs themselves.
"""

import subprocess
import sys
import tarfile
from io import BytesIO

import pytest
from sqlalchemy import NullPool, create_engine, inspect

from tests.support.documents import schema, wsdl
from tests.support.hunter import PROJECT, Hunter
from tests.support.needs import need
from tests.support.web import Reply, xml

pytestmark = pytest.mark.slow

RELEASES = {"0003": "b54f663"}  # One commit for each catalog format.
MIGRATIONS = "wsdlhunter/catalog/migrations/versions"


@pytest.fixture(scope="module", params=RELEASES.values())
def release(request, tmp_path_factory):
    command = ["git", "archive", request.param, "wsdlhunter", "scrapy.cfg"]
    archive = need(subprocess.run(command, cwd=PROJECT, capture_output=True).stdout, "git history")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def crawl_with(release, hunter, spider, *options):
    command = sys.executable, "-m", "scrapy", "crawl", spider, "-apace=full", *options
    return hunter.spawn(*command, cwd=release).finish()


def contents(hunter, columns):
    return {
        view: sorted(map(repr, hunter.rows(f'SELECT "{names}" FROM {view}')))
        for view, each in columns.items()
        for names in ['", "'.join(each)]
    }


def columns_of(hunter):
    url = hunter.db if "://" in hunter.db else f"sqlite:///{hunter.db}"
    found = inspect(create_engine(url, poolclass=NullPool))
    return {view: [c["name"] for c in found.get_columns(view)] for view in found.get_view_names()}


def test_released_migrations_are_unchanged(release):
    for script in (release / MIGRATIONS).glob("r*.py"):
        assert (PROJECT / MIGRATIONS / script.name).read_bytes() == script.read_bytes()


def test_catalog_opens_whole_and_its_runs_resume(release, tmp_path, new_database, registry, web):
    names = [f"S{number}" for number in range(12)]
    for name in names:
        registry.publish(name, xml(wsdl(name, schema_at="types.xsd")))
        web.routes[f"/wiki/{name}"] = f'<a href="/W{name}?wsdl">WSDL</a>'
        web.routes[f"/W{name}?wsdl"] = xml(wsdl(f"W{name}"))
    web.routes["/types.xsd"] = xml(schema())
    web.routes["/wiki/"] = "".join(f'<a href="{name}">{name}</a>' for name in names)
    starts = {"seekda-like": registry.url, "site": f"{web.url}/wiki/"}
    stop = "-sCLOSESPIDER_PAGECOUNT=10", "-sCONCURRENT_REQUESTS=1"
    with Hunter(tmp_path, new_database()) as hunter:
        crawl_with(release, hunter, "seekda-like")
        for spider, url in starts.items():
            crawl_with(release, hunter, spider, f"-aurl={url}", *stop)
        columns = columns_of(hunter)
        before = contents(hunter, columns)
        done = hunter.column("SELECT url FROM urls WHERE run_id > 1 AND state = 'done'")
        assert hunter.column("SELECT outcome FROM runs WHERE id > 1") == ["interrupted"] * 2

        assert hunter.records("search", "weather")
        assert columns_of(hunter) != columns
        assert contents(hunter, columns) == before
        whole = set(hunter.column("SELECT id FROM services WHERE complete"))
        for view in ("fields", "service_documents"):
            assert set(hunter.column(f"SELECT service_id FROM {view}")) >= whole != set()
        listed = hunter.column("SELECT name FROM inventory")
        assert set(listed) == set(hunter.column("SELECT name FROM services"))

        web.seen.clear()
        for spider, url in starts.items():
            hunter.crawl(spider, url=url)
        hunter.crawl("seekda-like")

        assert hunter.column("SELECT outcome FROM runs") == ["finished"] * 4
        assert set(done).isdisjoint(web.url + target for target in web.targets)
        here = {"url": web.url + "%"}
        services = "SELECT name FROM services WHERE wsdl_url LIKE :url AND complete"
        assert sorted(hunter.column(services, **here)) == sorted(names + [f"W{n}" for n in names])
        listed = "SELECT name FROM listings WHERE provider = 'acme'"
        assert sorted(hunter.column(listed)) == sorted(names)
        assert hunter.column("SELECT service_id FROM versions GROUP BY 1 HAVING count(*) > 1") == []


def test_probes_become_outages(release, tmp_path, new_database, registry, web):
    for name in "ABC":
        registry.publish(name, xml(wsdl(name, address=f"{web.url}/soap/{name}")))
        web.routes[f"/soap/{name}"] = Reply(status=405)
    registry.publish("Placeholder", xml(wsdl("Placeholder", address="http://hostname:8080/")))
    healthy, dead = dict(web.routes), Reply(status=404)
    sql = """SELECT s.name, o.target, o.reason, o.back_at > o.down_at
        FROM outages o JOIN services s ON s.id = o.service_id ORDER BY 1"""
    with Hunter(tmp_path, new_database()) as hunter:
        crawl_with(release, hunter, "seekda-like", f"-aurl={registry.url}")
        for trouble in ({"/A?wsdl": dead, "/soap/B": dead}, {"/soap/B": dead}):
            web.routes |= healthy | trouble
            crawl_with(release, hunter, "monitor")

        assert len(hunter.records("changes", "--outages", "--check", status=1)) == 2
        back = ("A", "wsdl", "http-404", True)
        assert hunter.rows(sql) == [back, ("B", "endpoint", "http-404", None)]

        web.routes |= healthy
        hunter.crawl("monitor")
        assert hunter.rows(sql) == [back, ("B", "endpoint", "http-404", True)]


def test_recrawl_invents_no_version_and_no_change(release, tmp_path, new_database, web):
    unoffered = '<portType name="Admin"><operation name="Reset"/></portType><portType'
    web.routes["/"] = '<a href="/a.wsdl">A</a><script src="/menu.js"></script>'
    web.routes["/a.wsdl"] = xml(wsdl("A").replace("<portType", unoffered, 1))
    web.routes["/menu.js"] = Reply('open("/B.asmx?wsdl")', content_type="text/javascript")
    web.routes["/B.asmx?wsdl"] = xml(wsdl("B"))
    with Hunter(tmp_path, new_database()) as hunter:
        crawl_with(release, hunter, "site", f"-aurl={web.url}/")
        assert hunter.column("SELECT name FROM services") == ["A"]
        hunter.crawl("site", url=f"{web.url}/")

        assert hunter.column("SELECT count(*) FROM versions GROUP BY service_id") == [1, 1]
        assert hunter.rows("SELECT * FROM changes") == []
