import gzip
import json
from types import SimpleNamespace

import pytest

from tests.support.documents import wsdl
from tests.support.hunter import Hunter
from tests.support.logs import logged
from tests.support.web import Reply, Web, redirect, xml

USAGES = """SELECT u.address, s.name, u.caller, u.requests FROM usages u
    LEFT JOIN services s ON s.id = u.service_id"""


def publish(web, path, name):
    web.routes[path] = Reply('<a href="/about">About</a> <a href="/Other.asmx?wsdl">More</a>', 405)
    web.routes[f"{path}?wsdl"] = xml(wsdl(name, ["Get"]))


def host(web):
    return web.url.removeprefix("http://")


@pytest.fixture(scope="module")
def handed_over(tmp_path_factory, new_database):
    """A folder with a log and a configuration file, read once."""
    folder = tmp_path_factory.mktemp("usages")
    with (
        Hunter(folder, new_database()) as hunter,
        Web("127.0.0.2") as erp,
        Web("127.0.0.3", erp.server_port) as client,
        Web() as local,
    ):
        publish(erp, "/Pay.asmx", "Pay")
        publish(erp, "/tax", "Tax")
        publish(erp, "/ws/crm/GetCustomer", "Customer")
        erp.routes["/Old.svc"] = redirect("/tax")
        erp.routes["/Old.svc?wsdl"] = redirect("/tax?wsdl")
        (files := folder / "files").mkdir()
        line = {"host": host(erp), "client": "127.0.0.3"}
        (files / "access.log").write_text(
            logged("/Pay.asmx?token=s3cret", **line) * 2
            + logged("/ws/crm/GetCustomer", agent="zeep", **line)
            + logged("/ws/purge", **line)
            + logged("/Gone.asmx", **line)
            + logged("/Scanned.asmx", status=404, **line)
            + logged("/reset/s3cret", **line)
            + "s3cret\n"
        )
        addresses = [f"http://ann:s3cret@{host(erp)}/tax", f"{erp.url}/Old.svc"]
        addresses += [f"http://localhost:{local.server_port}/A.svc", "http://fenced.example/B.svc"]
        addresses.append(f"{erp.url}/Mute.svc")
        erp.routes["/Mute.svc"] = Reply(status=405)
        ports = (f'<endpoint address="{each}" binding="wsHttpBinding"/>\n' for each in addresses)
        (files / "web.config").write_text("".join(ports))
        (files / "old logs.zip").write_bytes(b"PK")
        (files / "services.pdf").write_bytes(b"%PDF")
        preview = hunter.run("crawl", "--seeds", files, "--dry-run").stdout
        before = list(erp.seen)
        log = hunter.crawl("site", seeds=files)
        yield SimpleNamespace(**locals())


def test_usages_are_kept_with_their_services_even_where_nothing_answers(handed_over):
    it = handed_over
    assert set(it.hunter.rows(USAGES)) == {
        (f"{it.erp.url}/Pay.asmx", "Pay", "127.0.0.3", 2),
        (f"{it.erp.url}/ws/crm/GetCustomer", "Customer", "127.0.0.3", 1),
        (f"{it.erp.url}/Gone.asmx", None, "127.0.0.3", 1),
        (f"{it.erp.url}/tax", "Tax", None, None),
        (f"{it.erp.url}/Old.svc", "Tax", None, None),
        (f"http://localhost:{it.local.server_port}/A.svc", None, None, None),
        (f"{it.erp.url}/Mute.svc", None, None, None),
        ("http://fenced.example/B.svc", None, None, None),
    }
    sources = it.hunter.column("SELECT source FROM usages")
    assert {f"{it.files}/access.log", f"{it.files}/web.config:4"} <= set(sources)
    [(first, requests, unreadable)] = it.hunter.rows(
        "SELECT first_request, requests, unreadable FROM usage_logs"
    )
    assert (str(first)[:16], requests, unreadable) == ("2026-03-02 08:00", 7, 1)
    assert "Could not read 1 line" in it.log


def test_an_endpoint_without_a_wsdl_is_a_gap_though_its_neighbours_have_one(handed_over):
    hunter, mute = handed_over.hunter, f"{handed_over.erp.url}/Mute.svc"
    [(url, detail)] = hunter.rows("SELECT url, detail FROM gaps WHERE kind = 'no-metadata'")
    assert (url, detail.rpartition(" ")[2]) == (f"{handed_over.erp.url}/Gone.asmx", mute)
    assert hunter.rows("SELECT outcome, detail FROM seeds WHERE url = :url", url=mute) == [
        ("cut-short", f"{mute} gave no WSDL (no-wsdl)")
    ]


def test_files_that_were_not_read_are_gaps(handed_over):
    query = "SELECT url, count, detail FROM gaps WHERE reason = 'file'"
    [(url, count, detail)] = handed_over.hunter.rows(query)
    assert (url, count) == ((handed_over.files / "old logs.zip").as_uri(), 2)
    assert detail.endswith((handed_over.files / "services.pdf").as_uri())


def test_only_the_endpoints_are_asked(handed_over):
    it = handed_over
    paths = {target.partition("?")[0] for target in it.erp.targets}
    assert {path for path in paths if not path.startswith("/ws/crm")} - {"/tax.wsdl"} == {
        "/robots.txt",
        "/Pay.asmx",
        "/tax",
        "/Old.svc",
        "/Mute.svc",
        "/Gone.asmx",
    }
    assert not any("Authorization" in each.headers for each in it.erp.seen)
    assert it.client.seen == it.local.seen == it.before == []
    assert [line.split()[1:3] for line in it.preview.splitlines() if "fenced.ex" in line] == [
        ["skip:", "fence"]
    ]


def test_no_secret_is_kept_and_a_copy_has_the_usages(handed_over):
    it, copy = handed_over, handed_over.folder / "copy.db"
    it.hunter.run("copy", it.hunter.db, copy)
    assert b"s3cret" not in copy.read_bytes()
    assert "s3cret" not in it.log
    with Hunter(it.folder, str(copy)) as other:
        assert set(other.rows(USAGES)) == set(it.hunter.rows(USAGES))


@pytest.mark.slow
def test_grown_and_rotated_logs_count_once_until_they_are_forgotten(hunter_on_each_database, web):
    hunter = hunter_on_each_database
    publish(web, "/Pay.asmx", "Pay")
    publish(web, "/tax", "Tax")
    (files := hunter.folder / "logs").mkdir()

    def read(*options):
        hunter.crawl("site", *options, seeds=files, url=web.url)
        return dict(hunter.rows(f"SELECT name, sum(requests) FROM ({USAGES}) u GROUP BY name"))

    monday = logged("/Pay.asmx", host="") * 3 + logged("/tax", host="")
    (files / "access.log").write_text(monday + monday[:30])
    assert read() == {"Pay": 3}
    hunter.crawl("site", url=f"{web.url}/tax?wsdl")
    (files / "access.log.1.gz").write_bytes(gzip.compress(monday.encode() * 2))
    (files / "access.log").write_text(logged("/Pay.asmx", host="", day=3))
    assert read() == {"Pay": 7, "Tax": 2}
    (files / "access.log.1.gz").unlink()
    assert read() == {"Pay": 7, "Tax": 2}
    (files / "older.zip").write_bytes(b"PK")
    assert read("-sWSDLHUNTER_KEEP_DAYS=0") == {"Pay": 1}

    hunter.run("export", "usages", "usages.jsonl")
    assert json.loads((hunter.folder / "usages.jsonl").read_text())["caller"] == "10.1.1.9"
    assert hunter.column("SELECT reason FROM gaps") == ["file"]
    hunter.run("forget", "logs", "--yes")
    assert hunter.rows("SELECT * FROM usages") == hunter.rows("SELECT * FROM gaps") == []
    assert read() == {"Pay": 1}
    hunter.run("forget", host(web), "--yes")
    assert hunter.rows("SELECT * FROM usages") == hunter.rows("SELECT * FROM usage_logs") == []


@pytest.mark.slow
def test_a_sheets_columns_reach_the_services_of_each_row(hunter_on_each_database, web):
    hunter = hunter_on_each_database
    web.routes["/"] = '<a href="/Pay.asmx?wsdl">Pay</a> <a href="/hr/Leave.asmx?wsdl">Leave</a>'
    web.routes["/hr/"] = "Human resources"
    publish(web, "/Pay.asmx", "Pay")
    publish(web, "/hr/Leave.asmx", "Leave")
    (sheet := hunter.folder / "hosts.csv").write_text(
        f"URL,Owner,Environment,Site code\n{web.url}/,IT,prod,7\n{web.url}/hr/,HR,test,\n"
        "http://fenced.example/,Sales,,\n"
    )
    hunter.crawl("site", seeds=sheet)

    query = """SELECT f.owner, f.environment, s.name, CAST(f.facts AS TEXT) FROM seed_facts f
        LEFT JOIN services s ON s.id = f.service_id ORDER BY 1"""
    assert [(*row[:3], json.loads(row[3])) for row in hunter.rows(query)] == [
        ("HR", "test", "Leave", {}),
        ("IT", "prod", "Pay", {"Site code": "7"}),
        ("Sales", None, None, {}),
    ]
    hunter.run("forget", host(web), "--yes")
    assert hunter.column("SELECT owner FROM seed_facts") == ["Sales"]
