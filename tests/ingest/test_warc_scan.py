import gzip
import random
import zlib
from io import BytesIO

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.archives import packed, record, response, zipped
from tests.support.documents import wsdl
from wsdlhunter.config import Config
from wsdlhunter.ingest.events import Problem
from wsdlhunter.ingest.warc.records import Damage, read_records
from wsdlhunter.ingest.warc.scan import Batch, scan
from wsdlhunter.ingest.warc.source import Source

BODY = wsdl(documentation=random.Random(1).randbytes(20_000).hex()).encode()
FIRST, MIDDLE, LAST = (response(f"http://h.test/{n}", BODY) for n in ("first", "middle", "last"))
FORMS = {"plain": b"".join, "gzip": packed, "whole": lambda parts: gzip.compress(b"".join(parts))}


@pytest.fixture
def scanned(tmp_path):
    def run(data, name="a.warc"):
        (tmp_path / name).write_bytes(data)
        events = list(scan(tmp_path / name, Config()))
        entries = [e for batch in events if isinstance(batch, Batch) for e in batch.entries]
        found = {each.url.removeprefix("http://h.test/"): each.body for each in entries}
        return found, [each.message for each in events if isinstance(each, Problem)]

    return run


def chunked(body):
    pieces = [body[at : at + 700] for at in range(0, len(body), 700)]
    return b"".join(b"%x\r\n%s\r\n" % (len(each), each) for each in pieces) + b"0\r\n\r\n"


@pytest.mark.parametrize("form", FORMS)
def test_each_way_of_storing_a_payload_gives_its_bytes(scanned, form):
    chunks = {"Transfer-Encoding": "Chunked"}
    ways = {
        "chunked": (chunked(BODY), chunks),
        "gzip": (gzip.compress(BODY), {"Content-Encoding": "gzip"}),
        "both": (chunked(gzip.compress(BODY)), {"content-encoding": "x-gzip"} | chunks),
        "deflate": (zlib.compress(BODY), {"Content-Encoding": "deflate"}),
        "bare-deflate": (zlib.compress(BODY, wbits=-15), {"Content-Encoding": "deflate"}),
        "brotli": (brotli.compress(BODY, quality=1), {"Content-Encoding": "br"}),
        "decoded": (BODY, {"Content-Encoding": "gzip"} | chunks),
        "common-crawl": (BODY, {"X-Crawler-Content-Encoding": "gzip", "Content-Length": 9}),
    }
    records = [response(f"http://h.test/{n}", b, headers=h) for n, (b, h) in ways.items()]
    records += [
        record("warcinfo", "", "software: test"),
        record("response", "dns:h.test", "20100601120000\nh.test. 60 IN A 192.0.2.1"),
        record("request", "http://h.test/posted", b"POST / HTTP/1.1\r\n\r\n" + BODY),
        record("conversion", "http://h.test/converted", BODY),
        record("resource", "http://h.test/resource", BODY, fields={"Content-Type": "text/xml"}),
        record("response", "http://h.test/no-headers", BODY),
        response("<http://user:secret@h.test/wget>", BODY, status=500),
        response("http://h.test/page", b"<html><pre>" + BODY),
        response("http://h.test/inner.warc", FIRST),
        response("http://h.test/a.zip", zipped({"a": BODY})),
    ]

    found, problems = scanned(FORMS[form](records))

    assert found == dict.fromkeys([*ways, "resource", "no-headers", "wget", "a.zip!/a"], BODY)
    assert problems == []


def with_length(change):
    return response("http://h.test/middle", BODY, fields={"Content-Length": change})


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "damaged",
    [
        pytest.param(MIDDLE[:9000], id="cut"),
        pytest.param(MIDDLE.replace(b"WARC/1.0", b"W?RC/1.0"), id="version"),
        pytest.param(MIDDLE.replace(b"Quotes", b"Quoted"), id="changed-bytes"),
        pytest.param(with_length(500), id="short-length"),
        pytest.param(with_length(len(BODY) + 5000), id="long-length"),
        pytest.param(with_length(10**12), id="length-past-the-end"),
        pytest.param(with_length("many"), id="no-length"),
        pytest.param(b"WARC/1.0\r\n" + b"x" * 600_000 + b"\r\n", id="endless-header"),
        pytest.param(random.Random(2).randbytes(5000), id="noise"),
        pytest.param(response("http://h.test/middle", BODY[:9000]), id="cut-wsdl"),
        pytest.param(
            response("http://h.test/middle", BODY, fields={"WARC-Truncated": "time"}), id="flagged"
        ),
        pytest.param(response("http://h.test/middle", BODY, fields={"WARC-Date": "?"}), id="date"),
        pytest.param(response("file:///srv/a.wsdl", BODY), id="file-url"),
    ],
)
def test_a_damaged_record_costs_one_warning_and_no_other_record(scanned, form, damaged):
    found, problems = scanned(FORMS[form]([FIRST, damaged, LAST]))

    assert (list(found), len(problems)) == (["first", "last"], 1)


@pytest.mark.parametrize("at", [0, 3, 30, 9000, -6, "cut"])
def test_damaged_gzip_costs_only_its_record(scanned, at):
    member = bytearray(packed([MIDDLE]))
    if at == "cut":
        del member[9000:]
    else:
        member[at] ^= 0xFF

    found, problems = scanned(packed([FIRST]) + member + packed([LAST]) + bytes(512))
    at_the_start, _ = scanned(member + packed([LAST]), "a.warc.gz")

    assert (list(found), len(problems)) == (["first", "last"], 1)
    assert list(at_the_start) == ["last"]


@pytest.mark.parametrize("form", FORMS)
def test_a_download_that_was_cut_off_gives_what_it_has(scanned, form):
    found, [problem] = scanned(FORMS[form]([FIRST, LAST])[:-3000])

    assert list(found) == ["first"]
    assert "http://h.test/last" in problem and "ends inside it" in problem


def test_a_compressed_payload_stops_at_the_limit(scanned):
    bomb = gzip.compress(BODY + b" " * (33 << 20), 1)

    found, [problem] = scanned(
        response("http://h.test/a", bomb, headers={"Content-Encoding": "gzip"})
    )

    assert not found and "larger than" in problem


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.booleans(), st.integers(0, 300), st.integers(0, 300), st.binary(max_size=20))
def test_any_damage_spares_the_records_before_and_well_after(gzipped, start, length, noise):
    one, two, three, four = (
        (packed if gzipped else b"".join)([record("resource", f"http://h.test/{n}", "x" * 99)])
        for n in range(4)
    )
    data = one + two[:start] + noise + two[start + length :] + three + four

    source = Source(BytesIO(data), gzipped)
    results = read_records(source, lambda fields, block: fields.get("warc-target-uri"), bool)

    urls = [each for each in results if not isinstance(each, Damage)]
    assert (urls[0], urls[-1]) == ("http://h.test/0", "http://h.test/3")
