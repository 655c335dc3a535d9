import gzip
import random
import subprocess
from base64 import b64encode
from datetime import UTC, datetime

import pytest
from scrapy import Request
from scrapy.http import Response

from tests.support.documents import wsdl
from tests.support.hunter import BIN, wait_until
from tests.support.replay import warc_records, warc_responses
from tests.support.web import Reply, xml
from wsdlhunter.pipelines.warc.files import WarcFiles
from wsdlhunter.pipelines.warc.records import Exchange, records, warcinfo

NOW = datetime(2011, 6, 1, tzinfo=UTC)


def pair(url="http://a.example/x", body=b"body", request=None, **response):
    exchange = Exchange(request or Request(url), Response(url, body=body, **response), NOW)
    return records(exchange)


def new_files(folder, size=0):
    files = WarcFiles(folder, size, lambda name: warcinfo(name, {}))
    files.open()
    return files


@pytest.fixture
def written(tmp_path):
    def write(data):
        (tmp_path / "one.warc.gz").write_bytes(data)
        return warc_records(tmp_path)

    return write


def test_a_post_and_its_answer_are_a_linked_pair(written):
    request = Request("http://a.example:81/x?y", method="POST", body=b"<find/>")
    response, asked = written(pair(request.url, request=request))
    assert (response.rec_headers.protocol, response.url) == ("WARC/1.1", request.url)
    assert response.rec_headers["WARC-Date"] == "2011-06-01T00:00:00.000000Z"
    assert asked.rec_headers["WARC-Concurrent-To"] == response.rec_headers["WARC-Record-ID"]
    assert (asked.http_headers.protocol, asked.body) == ("POST", b"<find/>")
    assert asked.http_headers["Host"] == "a.example:81"
    assert response.rec_headers["WARC-Payload-Digest"] and response.rec_headers["WARC-Block-Digest"]


def test_a_download_that_was_stopped_is_marked(written):
    [response, _] = written(pair(headers={"Content-Length": "999"}, flags=["download_stopped"]))
    assert response.rec_headers["WARC-Truncated"] == "length"
    assert response.http_headers["Content-Length"] == "4"


def test_passwords_leave_text_and_headers_but_a_binary_stays_whole(written):
    link, location = b'<a href="ftp://u:pw@h/">me@h</a>', b"http://u:pw@h/caf\xe9?a=b"
    [page, _] = written(pair(body=link, status=302, headers={"Location": location}))
    assert page.body == b'<a href="ftp://h/">me@h</a>'
    assert page.http_headers["Location"] == "http://h/caf%E9?a=b"
    assert page.rec_headers["WSDLHunter-Redacted"]
    assert written(pair(body=b"PK\0" + link))[0].body == b"PK\0" + link


def test_files_roll_by_size_and_each_starts_with_warcinfo(tmp_path):
    files = new_files(tmp_path, 3000)
    for number in range(9):
        files.write(pair(f"http://a.example/{number}"))
    files.close()
    paths, firsts = list(tmp_path.iterdir()), {}
    for record in warc_records(tmp_path):
        firsts.setdefault(record.file, record.rec_type)
    assert len(paths) > 2 and all(path.stat().st_size <= 3000 for path in paths)
    assert firsts == dict.fromkeys(paths, "warcinfo")
    assert len(warc_responses(tmp_path)) == 9


def test_a_killed_workers_file_is_mended_and_a_live_ones_left_alone(tmp_path):
    live = new_files(tmp_path)
    live.write(pair("http://a.example/live")[:-9])
    dead = tmp_path / "wsdlhunter-dead.warc.gz"
    whole = pair(body=random.Random(1).randbytes(50_000))
    dead.write_bytes(whole + pair()[:50])
    (tmp_path / f".{dead.name}.open").touch()
    sizes = {path: path.stat().st_size for path in tmp_path.glob("*.warc.gz")}
    new_files(tmp_path).close()
    after = {path: path.stat().st_size for path in tmp_path.glob("*.warc.gz")}
    assert after == sizes | {dead: len(whole)}
    live.close()
    assert not list(tmp_path.glob(".*"))


@pytest.mark.slow
def test_no_url_is_done_without_its_record_through_a_full_disk_and_a_kill(hunter, registry):
    folder, web = hunter.folder / "warc", registry.web
    hunter.env["WSDLHUNTER_WARC"] = str(folder)
    for number in range(12):
        registry.publish(f"S{number}")
        noise = b64encode(random.Random(number).randbytes(300_000)).decode()
        web.routes[f"/providers/acme/S{number}"] += f"<!--{noise}-->"
    zipped = xml(gzip.compress(wsdl("Zipped").encode()), **{"Content-Encoding": "gzip"}, ETag="1")
    registry.publish("Zipped", zipped)
    registry.publish("Flaky", [Reply(status=503), xml(wsdl("Flaky"))])

    def done():
        latest = "run_id = (SELECT max(id) FROM runs)"
        return set(hunter.column(f"SELECT url FROM urls WHERE state = 'done' AND {latest}"))

    # To the process, a cap on the size of a file is a disk that fills up.
    resource = pytest.importorskip("resource")
    job = hunter.start("seekda-like", url=registry.url)
    resource.prlimit(job.process.pid, resource.RLIMIT_FSIZE, (2_500_000, 2_500_000))
    assert f"Cannot write WARC files in {folder}" in job.finish(2)
    assert done() <= warc_responses(folder).keys()

    assert "Resuming" in hunter.crawl("seekda-like", url=registry.url)
    subprocess.run([BIN / "warcio", "check", *folder.iterdir()], check=True)
    responses, everything = warc_responses(folder), done()
    assert responses.keys() == everything | {web.url + "/robots.txt"}
    plain = responses[web.url + "/Zipped?wsdl"]
    assert (plain.body, plain.http_headers["Content-Encoding"]) == (wsdl("Zipped").encode(), None)
    assert plain.http_headers["Content-Length"] == str(len(plain.body))
    flaky = [each for each in warc_records(folder) if each.url == web.url + "/Flaky?wsdl"]
    assert {each.http_headers.statusline for each in flaky[::2]} == {"200 OK"}

    # The next run hangs on one URL, and is killed.
    hunter.env["WSDLHUNTER_WARC"] = str(folder := hunter.folder / "killed")
    web.routes["/S0?wsdl"] = lambda handler: handler.rfile.read() or None
    job = hunter.start("seekda-like", url=registry.url)
    wait_until(lambda: done() == everything - {web.url + "/S0?wsdl"})
    job.kill()
    assert done() <= warc_responses(folder).keys()
    assert not any("If-None-Match" in each.headers for each in web.seen)


def test_an_unwritable_folder_stops_before_any_request(hunter, registry):
    (hunter.folder / "taken").touch()
    hunter.env["WSDLHUNTER_WARC"] = str(hunter.folder / "taken" / "warc")
    assert "set WSDLHUNTER_WARC to" in hunter.crawl("seekda-like", url=registry.url, status=2)
    assert registry.web.seen == []
