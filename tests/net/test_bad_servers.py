import gzip
import time
import zlib

import brotli
import pytest

from tests.support.web import Reply

OK = b"HTTP/1.1 200 OK\r\n"
TEXT = b"<definitions/>" * 50


def raw(data):
    def answer(handler):
        handler.wfile.write(data)

    return answer


def forever(head, piece, pause=0.0):
    def answer(handler):
        handler.wfile.write(head)
        while True:
            handler.wfile.write(piece)
            time.sleep(pause)

    return answer


def encoded(body, encoding="gzip"):
    return Reply(body, headers={"Content-Encoding": encoding})


BAD = {
    "gzip bomb": (encoded(gzip.compress(bytes(20_000_000))), "too-large"),
    "deflate bomb": (encoded(zlib.compress(bytes(20_000_000)), "deflate"), "too-large"),
    "bomb in a later member": (
        encoded(gzip.compress(b"a") + gzip.compress(bytes(20_000_000))),
        "too-large",
    ),
    "bomb in a bomb": (
        encoded(gzip.compress(gzip.compress(bytes(20_000_000))), "gzip, gzip"),
        "too-large",
    ),
    "brotli bomb": (encoded(brotli.compress(bytes(20_000_000), quality=1), "br"), "too-large"),
    "endless body": (forever(OK + b"\r\n", b"x" * 9999), "too-large"),
    "endless chunks": (
        forever(OK + b"Transfer-Encoding: chunked\r\n\r\n", b"400\r\n" + b"x" * 1024 + b"\r\n"),
        "too-large",
    ),
    "endless gzip of nothing": (
        forever(OK + b"Content-Encoding: gzip\r\n\r\n", gzip.compress(b"") * 500),
        "too-large",
    ),
    "endless headers": (forever(OK, b"X-Pad: " + b"x" * 999 + b"\r\n"), "bad-http"),
    "huge length": (raw(OK + b"Content-Length: 99999999999\r\n\r\n"), "too-large"),
    "short of its length": (raw(OK + b"Content-Length: 99\r\n\r\nabc"), "cut-off"),
    "no last chunk": (raw(OK + b"Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n"), "cut-off"),
    "half a gzip": (encoded(gzip.compress(TEXT)[:-12]), "cut-off"),
    "damaged gzip": (encoded(gzip.compress(TEXT)[:10] + b"\xff" * 40), "bad-http"),
    "not http": (raw(b"SSH-2.0-OpenSSH\r\n\r\n"), "bad-http"),
    "no answer": (raw(b""), "connection"),
}
ODD = {
    "gzip": encoded(gzip.compress(TEXT), "GZip"),
    "gzip in two members": encoded(gzip.compress(TEXT[:99]) + gzip.compress(TEXT[99:])),
    "gzip with padding": encoded(gzip.compress(TEXT) + b"\r\n\0\0"),
    "deflate": encoded(zlib.compress(TEXT), "deflate"),
    "bare deflate": encoded(zlib.compress(TEXT)[2:-4], "deflate"),
    "gzip named twice": encoded(gzip.compress(TEXT), "gzip, gzip"),
    "deflate named twice": encoded(zlib.compress(TEXT), "deflate, deflate"),
    "two codings": encoded(gzip.compress(zlib.compress(TEXT)), "deflate, identity, gzip"),
    "two headers": raw(
        OK + b"Content-Encoding:\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(TEXT)
    ),
    "brotli": encoded(brotli.compress(TEXT), "br"),
    "plain called brotli": encoded(TEXT, "br"),
    "plain called gzip": encoded(TEXT),
    "charset as encoding": encoded(TEXT, "UTF-8"),
    "HTTP/1.0": raw(b"HTTP/1.0 200 OK\r\n\r\n" + TEXT),
    "bare line feeds": raw(b"HTTP/1.1 200 OK\nServer: \xe9\n\n" + TEXT),
    "broken cookie": Reply(TEXT, headers={"Set-Cookie": 'a b="; expires=never; max-age=x'}),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_answer_ends_with_its_reason_and_harms_no_other(network, kind):
    web, user = network.serve(), network.user()
    web.routes |= {"/bad": BAD[kind][0], "/good": "fine"}
    outcome = user.failure(web.url + "/bad", max_bytes=100_000, timeout=30)
    assert (outcome.reason, outcome.failed) == (BAD[kind][1], True)
    assert user.fetch(web.url + "/good").body == b"fine"


@pytest.mark.parametrize("head", [OK + b"\r\n", OK + b"X-Slow: "])
def test_a_drip_is_cut_by_the_time_limit_for_the_whole(network, head):
    web = network.serve()
    web.routes["/"] = forever(head, b"x", 0.02)
    outcome = network.user().failure(web.url + "/", timeout=0.2)
    assert outcome.reason == "timeout"
    assert "DOWNLOAD_TIMEOUT" in outcome.detail


@pytest.mark.parametrize("kind", ODD)
def test_an_odd_answer_is_read(network, kind):
    web = network.serve()
    web.routes["/"] = ODD[kind]
    assert network.user().fetch(web.url + "/").body == TEXT


def test_an_unwanted_endless_body_is_dropped_at_its_headers(network):
    web = network.serve()
    web.routes["/"] = forever(OK + b"\r\n", b"x" * 9999)
    answer = network.user().fetch(web.url + "/", wanted=lambda answer, chunk: False)
    assert (answer.status, answer.body, answer.stopped) == (200, b"", True)


@pytest.mark.parametrize(
    "url",
    [
        *("", "http://", "http:///path", "http://[::1/", "http://127.0.0.1:port/", "nonsense"),
        *("http://u:hunter2@127.0.0.1:99999/", "file:///nowhere", "ws://127.0.0.1/"),
    ],
)
def test_a_malformed_url_is_named_as_such(network, url):
    outcome = network.user().failure(url)
    assert (outcome.reason, network.attempts) == ("bad-url", [])
    assert "hunter2" not in outcome.detail
