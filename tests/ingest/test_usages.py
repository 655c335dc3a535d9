import bz2
import gzip
import json

import pytest

from tests.support.logs import logged
from wsdlhunter.errors import UserError
from wsdlhunter.extract.usages import logs
from wsdlhunter.ingest import usages

ERP = "http://erp.example"
BROWSER = "Mozilla/5.0 (X11) Gecko/20100101 Firefox/128.0"


@pytest.fixture
def scan(tmp_path):
    def read(files, url=None):
        for name, content in files.items():
            (path := tmp_path / name).parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return usages.scan(str(tmp_path), url)

    return read


def calls(found):
    return sorted((u.address, u.caller, u.requests) for f in found.files for u in f.usages)


def test_only_calls_to_soap_addresses_are_counted(scan):
    found = scan(
        {
            "access.log": logged("/Pay.asmx") * 2
            + logged("/Pay.asmx/Charge?card=1", method="GET")
            + logged("/Pay.asmx?WSDL", method="GET")
            + logged("/Seen.svc?wsdl", method="GET")
            + logged("/Mine.svc?wsdl", method="GET", agent="wsdlhunter/1.0")
            + logged("/Scanned.asmx", status=404)
            + logged("/Data.svc/Orders", method="GET")
            + logged("/services/contact", agent=BROWSER)
            + logged("/api/orders")
        }
    )
    assert calls(found) == [(f"{ERP}/Pay.asmx", "10.1.1.9", 3), (f"{ERP}/Seen.svc", "10.1.1.9", 0)]
    assert found.unproven() == {f"{ERP}/api/orders": 1}


@pytest.mark.parametrize("room", [0, 100])
def test_calls_count_when_the_proof_comes_later_or_elsewhere(scan, monkeypatch, room):
    monkeypatch.setattr(logs, "MOST_UNPROVEN", room)
    files = {"a.log": logged("/pay") * 3 + logged("/tax"), "b.log": logged("/pay", agent="zeep")}
    found = scan(files | {"app.yml": f"wsdl: {ERP}/tax?wsdl"})
    assert [(u.address[-3:], u.requests) for f in found.files for u in f.usages] == [
        *[("tax", None), ("pay", 3), ("tax", 1), ("pay", 1)]
    ]


def test_too_many_callers_are_counted_together(scan, monkeypatch):
    monkeypatch.setattr(logs, "MOST_ROWS", 2)
    found = scan({"a.log": "".join(logged("/A.svc", client=f"10.1.1.{n}") for n in range(5))})
    assert [row[1:] for row in calls(found)] == [("10.1.1.0", 1), ("10.1.1.1", 1), ("others", 3)]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: bz2.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("Java", "Jäva").encode("cp1252"),
        lambda text: text.encode() + bytes(70_000),
        lambda text: bytes(70_000) + text.encode(),
    ],
)
def test_a_log_reads_the_same_however_it_was_saved(scan, save):
    found = scan({"log": save(logged("/A.svc") * 2)})
    assert calls(found) == [(f"{ERP}/A.svc", "10.1.1.9", 2)]
    assert (found.files[0].unreadable, found.unread) == (0, {})


@pytest.mark.parametrize("indent", [None, 2])
def test_a_log_that_was_exported_as_a_json_array(scan, monkeypatch, indent):
    monkeypatch.setattr(usages, "_BLOCK", 1000)
    record = {"ts": 1772438400, "request": {"method": "POST", "uri": f"{ERP}/A.svc"}, "status": 200}
    found = scan({"export.json": json.dumps([record] * 50, indent=indent)})
    assert (calls(found), found.files[0].unreadable) == ([(f"{ERP}/A.svc", None, 50)], 0)


@pytest.mark.parametrize("date", ["2026-03-02", "02.03.2026", "2026/03/02", "3/2/2026"])
def test_a_log_that_a_spreadsheet_has_saved(scan, date):
    rows = [f"{date} 08:00:00;POST ;{ERP}/{end}" for end in ("A.svc;200.0", "Scanned.svc;404.0")]
    [log] = scan({"export.csv": "\n".join(["Time;Method;URL;Status", *rows])}).files
    assert [(u.address, f"{u.last_used:%d %B}") for u in log.usages] == [
        (f"{ERP}/A.svc", "02 March")
    ]


def test_requests_are_found_among_the_other_output_of_a_server(scan):
    found = scan({"web.log": "starting\n" * 20 + logged("/A.svc")})
    assert (len(calls(found)), found.files[0].unreadable) == (1, 20)


def test_copies_of_a_log_count_once_and_another_log_that_starts_alike_counts_too(scan):
    start = logged("/health", method="GET") + logged("/A.svc")
    whole = start + logged("/A.svc", day=3)
    other = start + logged("/B.svc")
    found = scan({"a.log": start, "a.log.1.gz": gzip.compress(whole.encode()), "b.log": other})
    assert [(address[-5:], n) for address, _, n in calls(found)] == [
        *[("A.svc", 1), ("A.svc", 2), ("B.svc", 1)]
    ]


def test_all_that_was_not_read_is_told(scan):
    many = "".join(logged(f"/A.svc?n={n}") for n in range(5000))
    found = scan(
        {
            "a.log": logged("/B.svc") + "s3cret\n" * 2 + logged("/B.svc", day=9),
            "cut.log.gz": gzip.compress(many.encode())[:-900],
            "hostless.log": logged("/C.svc", host=""),
            "odd.log": "GET|/D.svc|10.1.1.9\n",
            "app.war": b"PK\x03\x04",
            "node_modules/a.js": f"{ERP}/E.svc",
            "README.md": f"{ERP}/F.svc",
            "app.yml": "wsdl: ${HOST}/G.svc",
            "binary.log": b"\1\2\3",
            "list.xlsx": b"PK\x03\x04",
            "hosts.txt": "erp.corp.example\nhttp://wiki/\n",
            "requirements.txt": "zeep\nlxml==5.1.0\n",
            "logo.png": b"\1\2\3",
        }
    )
    assert {address[-5:] for address, _, _ in calls(found)} == {"A.svc", "B.svc"}
    text = "\n".join(found.lines({}))
    for expected in ("2026-03-02 08:00 to 2026-03-09 08:00", "a.log:2", "cut.log.gz (it is cut"):
        assert expected in text
    for name in ("hostless.log", "odd.log", "app.war", "node_modules", "app.yml:1"):
        assert name in text
    assert "s3cret" not in text
    assert {gap.url.rpartition("/")[2] for gap in found.gaps} == {
        *("cut.log.gz", "hostless.log", "odd.log", "app.war", "app.yml"),
        *("binary.log", "list.xlsx", "hosts.txt"),
    }


def test_a_log_that_is_a_link_to_nowhere_is_told(scan, tmp_path):
    (tmp_path / "pod.log").symlink_to(tmp_path / "not-copied")
    assert [gap.url for gap in scan({"a.log": logged("/A.svc")}).gaps] == [
        (tmp_path / "pod.log").as_uri()
    ]


@pytest.mark.parametrize(
    ("path", "kept"),
    [
        ("/hooks/x7Kp2Qa9Zr/A.svc", "/hooks/***/A.svc"),
        ("/key/hunter2/A.svc", "/key/***/A.svc"),
        ("/apikey=abc/A.svc", "/***/A.svc"),
        *[(each, each) for each in ("/B2B4Partners2Go/A.svc", "/Turkey/Orders2/A.svc")],
        *[(each, each) for each in ("/token/Issuer/A.svc", "/ZWS0A1B2C/v1r2/A.svc")],
    ],
)
def test_a_short_token_in_a_path_is_hidden_and_a_name_is_not(scan, path, kept):
    assert calls(scan({"a.log": logged(path)})) == [(ERP + kept, "10.1.1.9", 1)]


def test_a_log_that_names_no_host_needs_url(scan):
    files = {"access.log": logged("/A.svc", host="")}
    with pytest.raises(UserError, match="url=https://HOST/"):
        scan(files)
    assert calls(scan(files, "ann:pw@hr.example/x")) == [
        ("https://hr.example/A.svc", "10.1.1.9", 1)
    ]


@pytest.mark.parametrize(
    ("address", "is_fenced", "verdict"),
    [
        ("http://localhost:81/A.svc", True, "localhost"),
        ("http://127.1/A.svc", True, "localhost"),
        ("http://[::1]/A.svc", True, "localhost"),
        ("http://127.0.0.2/A.svc", False, "localhost"),
        ("http://127.0.0.2/A.svc", True, None),
        ("net.tcp://erp/A.svc", True, "not http"),
        (f"http://erp/{'ab12' * 8}/A.svc", True, "token in the path"),
    ],
)
def test_some_addresses_are_kept_but_never_asked(scan, address, is_fenced, verdict):
    verdicts = scan({"a.config": address}).verdicts(is_fenced)
    assert list(verdicts.values()) == [verdict]


@pytest.mark.parametrize(
    ("text", "is_log"),
    [
        (logged("/"), True),
        ("10.1.1.9 08:00 GET /\n", True),
        ("time,ip,method,path,status\n46083.33,10.1.1.9,POST,/A.svc,200\n", True),
        ("URL,IP,Status,Time\nhttp://erp/,10.1.1.9,live,46083.33\n", False),
        ("10.1.1.9\n10.1.1.8\n", False),
    ],
)
def test_a_log_never_passes_for_a_list_of_hosts(tmp_path, text, is_log):
    (path := tmp_path / "seeds.txt").write_text(text)
    assert usages.holds_usages(str(path)) == is_log
