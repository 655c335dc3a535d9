import os
import shutil
import signal
import sys
from itertools import permutations

import pytest

from tests.ingest.conftest import Desk
from tests.support.archives import importing, moved, packed, response, revisit, zipped
from tests.support.documents import schema, wsdl
from tests.support.hunter import PROJECT, wait_until
from tests.support.needs import need
from tests.support.web import Reply, redirect, xml
from wsdlhunter.ingest import processes
from wsdlhunter.ingest.events import Tally
from wsdlhunter.ingest.warc import stages

H = "http://h.test"
ROOT = wsdl(schema_at="a.xsd")


def history(desk):
    """Each service's address and wholeness, and the years in which its versions began."""
    rows = desk.rows(
        "SELECT s.name, s.wsdl_url, s.complete, v.captured_at FROM services s "
        "JOIN versions v ON v.service_id = s.id ORDER BY v.captured_at"
    )
    found = {}
    for name, url, complete, moment in rows:
        found.setdefault((name, url.removeprefix(H), bool(complete)), []).append(
            int(str(moment)[:4])
        )
    return found


STORIES = {
    "imports through a redirect": (
        [
            [response(f"{H}/q", wsdl(schema_at="types"))],
            [moved(f"{H}/types", "/v2/types")],
            [response(f"{H}/v2/types", schema())],
        ],
        {("Quotes", "/q", True): [2010]},
    ),
    "a contract that changes and changes back": (
        [
            [response(f"{H}/q", wsdl(), 2008), response(f"{H}/q", wsdl(), 2009)],
            [response(f"{H}/q", wsdl(operations=("Put",)), 2010)],
            [revisit(f"{H}/q", wsdl(), 2011), revisit(f"{H}/q", wsdl(), 2012)],
        ],
        {("Quotes", "/q", True): [2008, 2010, 2011]},
    ),
    "the schema that is nearest in time": (
        [
            [response(f"{H}/q", ROOT, 2008), response(f"{H}/q", ROOT, 2012)],
            [response(f"{H}/a.xsd", schema(), 2007)],
            [response(f"{H}/a.xsd", schema(field_type="int"), 2013)],
        ],
        {("Quotes", "/q", True): [2008, 2012]},
    ),
    "imported WSDLs": (
        [
            [response(f"{H}/part", importing()), response(f"{H}/a", importing("b"))],
            [response(f"{H}/root", importing("part", service="Root"))],
            [response(f"{H}/b", importing("a", service="Ring"))],
        ],
        {("Root", "/root", True): [2010], ("Ring", "/b", True): [2010]},
    ),
    "a service that moved": (
        [
            [response(f"{H}/old", wsdl(), 2008)],
            [moved(f"{H}/old", "/new", 2012)],
            [response(f"{H}/new", wsdl(operations=("Put",)), 2012)],
        ],
        {("Quotes", "/new", True): [2008, 2012]},
    ),
    "a service that moved twice, and then to nowhere": (
        [
            [response(f"{H}/old", wsdl(), 2008), moved(f"{H}/old", "/mid", 2010, 308)],
            [response(f"{H}/mid", wsdl(), 2010), moved(f"{H}/mid", "/new", 2012)],
            [response(f"{H}/new", wsdl(operations=("Put",)), 2012), moved(f"{H}/new", "/", 2014)],
        ],
        {("Quotes", "/new", True): [2008, 2012]},
    ),
    "a standby": (
        [
            [response(f"{H}/q", wsdl(), 2008)],
            [moved(f"{H}/q", "/spare", 2012, 302)],
            [response(f"{H}/spare", wsdl(operations=("Put",)), 2012)],
        ],
        {("Quotes", "/q", True): [2008, 2012]},
    ),
    "a standby behind two redirects, and a return": (
        [
            [response(f"{H}/q", wsdl(), 2008), response(f"{H}/q", wsdl(), 2014)],
            [moved(f"{H}/q", "/via", 2012, 307), moved(f"{H}/via", "/spare", 2012)],
            [response(f"{H}/spare", wsdl(operations=("Put",)), 2012)],
        ],
        {("Quotes", "/q", True): [2008, 2012, 2014]},
    ),
    "a temporary redirect to a service of its own": (
        [
            [response(f"{H}/q", wsdl(), 2008)],
            [moved(f"{H}/q", "/other", 2012, 303)],
            [response(f"{H}/other", wsdl(), year) for year in (2009, 2012)],
        ],
        {("Quotes", "/q", True): [2008], ("Quotes", "/other", True): [2009]},
    ),
}


@pytest.mark.parametrize("story", STORIES)
def test_the_order_of_separate_imports_does_not_matter(tmp_path, story):
    files, expected = STORIES[story]
    empty = Desk(tmp_path)
    empty.take()
    for number, order in enumerate(permutations("012")):
        desk = Desk(tmp_path / str(number))
        desk.write({str(n): packed(records) for n, records in enumerate(files)})
        shutil.copy(empty.db, desk.db)

        for name in order:
            desk.take(name)

        assert history(desk) == expected, order
        changed = {int(each[:4]) for each in desk.column("SELECT detected_at FROM changes")}
        assert changed == {year for years in expected.values() for year in years[1:]}, order
        assert len(list(desk.files.glob("*/*/service.wsdl"))) == len(expected), order


def test_standby_that_later_stands_alone_is_a_service_with_a_bundle_of_its_own(desk):
    files = (
        response(f"{H}/spare", wsdl(), 2010),
        response(f"{H}/q", wsdl(), 2008) + moved(f"{H}/q", "/spare", 2010, 302),
        response(f"{H}/spare", wsdl(), 2012),
    )
    for name, records in zip("abc", files, strict=True):
        desk.write({name: records})
        desk.take(name)

    assert history(desk) == {("Quotes", "/q", True): [2008], ("Quotes", "/spare", True): [2012]}
    assert len(list(desk.files.glob("*/*/service.wsdl"))) == 2


def test_all_stories_at_once(desk_on_each_database):
    desk, expected = desk_on_each_database, {}
    for number, (files, outcome) in enumerate(STORIES.values()):
        host = f"http://{number}.test"
        desk.write(
            {
                f"{n}/{number}": b"".join(r).replace(H.encode(), host.encode())
                for n, r in enumerate(files)
            }
        )
        expected |= {(name, host + path, ok): years for (name, path, ok), years in outcome.items()}

    desk.take("2")
    desk.take("0", "1")

    assert history(desk) == expected
    desk.take("0", "1", "2", fresh=True)
    assert history(desk) == expected


def test_what_a_crawl_would_make_of_the_same_answers(desk):
    desk.write({"local.xsd": schema()})
    local = (desk.folder / "local.xsd").as_uri()
    records = [
        response(f"{H}/a.svc?wsdl", wsdl("Variants")),
        response(f"{H}/a.svc?singleWsdl", wsdl("Variants", operations=("Other",))),
        response(f"{H}/a.svc?wsdl", "", 2011, status=304),
        response(f"{H}/b?wsdl", wsdl("Proxied", schema_at="http://backend:8080/b?xsd=1")),
        response(f"{H}/b?xsd=1", schema()),
        response(f"{H}/c", wsdl("Prying", schema_at=local)),
        response(local, schema()),
        response(
            f"{H}/get?id=1", zipped({"d": wsdl("Zipped", schema_at="A.XSD"), "a.xsd": schema()})
        ),
        response(f"{H}/e", wsdl("Looping", schema_at="one")),
        moved(f"{H}/one", "two"),
        moved(f"{H}/two", "one"),
        response(
            f"{H}/f",
            wsdl("Погода").encode("koi8-r"),
            headers={"Content-Type": "text/xml; charset=koi8-r"},
        ),
    ]
    desk.write({"a.warc": b"".join(records)})

    desk.take("a.warc")

    assert history(desk) == {
        ("Variants", "/a.svc?wsdl", True): [2010],
        ("Proxied", "/b?wsdl", True): [2010],
        ("Prying", "/c", False): [2010],
        ("Zipped", "/get%3Fid=1!/d", True): [2010],
        ("Looping", "/e", False): [2010],
        ("Погода", "/f", True): [2010],
    }
    [seen] = desk.column("SELECT last_seen FROM services WHERE name = 'Variants'")
    assert seen.startswith("2011")


def test_an_import_that_was_stopped_goes_on_with_the_next_file(desk):
    desk.write({f"in/{name}": response(f"{H}/{name}", wsdl(name)) for name in "AB"})
    events = desk.events("in")
    next(each for each in events if each == Tally("warcs"))
    events.close()

    resumed = list(desk.events("in"))

    assert (resumed.count(Tally("warcs_skipped")), resumed.count(Tally("warcs"))) == (1, 1)
    assert desk.services() == {"A": True, "B": True}


def test_several_processes_share_the_work(desk, monkeypatch):
    for name in ("_BYTES_PER_PROCESS", "_ROOTS_PER_PROCESS", "_ROOTS_PER_TASK"):
        monkeypatch.setattr(stages, name, 1)
    monkeypatch.setattr(stages, "cores", lambda: 2)
    desk.write({f"in/{n}": response(f"{H}/{n}", wsdl(n, schema_at="a.xsd")) for n in "ABC"})
    desk.write({"in/types": packed([response(f"{H}/a.xsd", schema())])})

    assert desk.take("in") == []
    assert desk.services() == dict.fromkeys("ABC", True)


def test_workers_die_with_a_killed_parent(desk):
    desk.write(
        {
            "busy.py": f"""
import time
from {processes.__name__} import spread
def work(task):
    with open("alive", "w") as pipe:
        print(task, file=pipe, flush=True)
        time.sleep(600)
        yield
if __name__ == "__main__":
    list(spread(work, "ab", 2))"""
        }
    )
    os.mkfifo(desk.folder / "alive")
    desk.env["PYTHONPATH"] = str(PROJECT)
    job = desk.spawn(sys.executable, "busy.py")
    with (desk.folder / "alive").open() as pipe:
        assert {pipe.readline(), pipe.readline()} == {"a\n", "b\n"}
        os.set_blocking(pipe.fileno(), False)

        job.process.send_signal(signal.SIGKILL)

        def closed_by_both():
            try:
                return os.read(pipe.fileno(), 1) == b""
            except BlockingIOError:
                return False

        assert wait_until(closed_by_both)


def test_a_warc_written_by_wget(desk, web):
    wget = need(shutil.which("wget"), "wget")
    links = ("a.asmx?WSDL", "old", "types", "kit.zip", "absent")
    web.routes |= {
        "/": "".join(f'<a href="{each}">.</a>' for each in links),
        "/a.asmx?WSDL": xml(wsdl("Direct", schema_at="types")),
        "/types": redirect("/types.xsd"),
        "/types.xsd": xml(schema()),
        "/old": redirect("/new"),
        "/new": Reply(wsdl("Moved")),
        "/kit.zip": Reply(zipped({"a.wsdl": wsdl("Zipped")}), content_type="application/zip"),
    }
    command = [wget, "--no-config", "--no-proxy", "-qr", "--delete-after", web.url + "/"]
    desk.spawn(*command, "--warc-file=first", "--warc-cdx").finish(8)  # For the 404.
    desk.spawn(
        *command, "--warc-file=second", "--warc-dedup=first.cdx", "--no-warc-compression"
    ).finish(8)

    *services, summary = desk.records("import", "second.warc", "first.warc.gz")

    assert b"WARC-Type: revisit" in (desk.folder / "second.warc").read_bytes()
    assert {(each["name"], each["wsdl_url"], each["complete"]) for each in services} == {
        ("Direct", web.url + "/a.asmx?WSDL", True),
        ("Moved", web.url + "/new", True),
        ("Zipped", web.url + "/kit.zip!/a.wsdl", True),
    }
    assert (summary["warcs"], summary["warnings"]) == (2, 0)
    assert desk.column("SELECT count(*) FROM versions") == [3]


def test_a_forgotten_host_can_be_imported_again(desk):
    desk.write({"a.warc": response(f"{H}/a", wsdl("A")) + response("http://b.test/", wsdl("B"))})
    desk.take("a.warc")

    desk.run("forget", "h.test", "--yes")
    left = desk.services(), desk.column("SELECT count(*) FROM wh_blob")
    desk.take("a.warc")

    assert left == ({"B": True}, [1])
    assert desk.services() == {"A": True, "B": True}


def test_another_limit_rewrites_no_history(desk):
    other = wsdl(schema_at="a.xsd", address="http://soap.example/other")
    first = [response(f"{H}/q", ROOT), response(f"{H}/q", other), response(f"{H}/a.xsd", schema())]
    desk.write({"a.warc": b"".join(first), "b.warc": response(f"{H}/a.xsd", schema(), 2015)})
    desk.take("a.warc")
    desk.take("b.warc", max_imports=1999)

    assert history(desk) == {("Quotes", "/q", True): [2010, 2010]}


def test_host_that_was_forgotten_is_read_under_a_raised_limit(desk):
    desk.write({"a.warc": response(f"{H}/q", wsdl(operations=("Get", "Put", "List")))})
    desk.take("a.warc", max_fields=1)
    assert "WSDLHUNTER_MAX_FIELDS" in desk.column("SELECT problems FROM services")[0]

    desk.run("forget", "h.test", "--yes")
    desk.take("a.warc", fresh=True)

    assert desk.column("SELECT problems FROM services") == ["[]"]
