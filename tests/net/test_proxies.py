import select
import socket

import pytest

from tests.support.secured import CA, ca_file, stranger, tls
from tests.support.web import Reply
from wsdlhunter.net.proxies import proxy_for

PROXY_LOGIN = "Basic bWU6cEBzcw=="


@pytest.fixture
def proxy(network, monkeypatch):
    """Answers plain requests itself, and joins every tunnel to the port that it names, here."""

    def tunnel(handler):
        server.tunnels.append((handler.path, handler.headers.get("Proxy-Authorization")))
        handler.close_connection = True
        if server.refuses:
            return handler.send(Reply(status=407))
        with socket.socket() as far:
            far.connect(("127.0.0.1", int(handler.path.rpartition(":")[2])))
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: handler.connection, handler.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)
        return None

    server = network.serve()
    server.tunnels, server.refuses, server.fallback = [], False, "from the proxy"
    server.RequestHandlerClass = type(
        "Proxy", (server.RequestHandlerClass,), {"do_CONNECT": tunnel}
    )
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, server.url.replace("//", "//me:p%40ss@"))
    return server


def test_http_goes_to_the_proxy_with_no_look_up_and_one_warning(network, proxy, caplog):
    user = network.user(fence="")
    bodies = [user.get("http://far.example/a?wsdl").response.body for _ in range(2)]
    assert (bodies, network.looked_up) == ([b"from the proxy"] * 2, [])
    assert proxy.targets[0] == "http://far.example/a?wsdl"
    assert proxy.seen[0].headers["Proxy-Authorization"] == PROXY_LOGIN
    [warning] = caplog.messages
    assert "only the names" in warning


def test_a_tunnel_keeps_each_password_from_the_other_party(network, proxy, tmp_path):
    web = network.serve(tls(CA.issue_cert("far.example")))
    place = f"far.example:{web.server_port}"
    user = network.user("", credentials=f'["{place}"]\ntoken="t"', ca_file=ca_file(tmp_path))
    user.get(f"https://{place}/")
    user.fetch(f"https://{place}/", proxy=proxy.url, proxy_authorization="Basic other")
    assert proxy.tunnels == [(place, PROXY_LOGIN), (place, "Basic other")]
    assert [each.headers["Authorization"] for each in web.seen] == ["Bearer t"] * 2
    assert not any("Proxy-Authorization" in each.headers for each in web.seen)


def test_poor_tls_is_read_through_a_tunnel_too(network, proxy):
    web = network.serve(tls(stranger()))
    answer = network.user(fence="").get(f"https://far.example:{web.server_port}/").response
    assert (answer.status, "unverified" in answer.tls) == (404, True)


@pytest.mark.parametrize("host", ["10.0.0.1", "169.254.7.7", "localhost", "2130706433", "0xa.1"])
def test_a_proxy_is_no_way_round_the_guard(network, proxy, host):
    outcome = network.user(fence="").failure(f"http://{host}/", follow=True, zone="public")
    assert (outcome.reason, network.attempts) == ("guard", [])


@pytest.mark.parametrize("fence", ["127.0.0.1", "far.example"])
def test_the_fence_holds_for_the_target_and_for_the_proxy(network, proxy, fence):
    outcome = network.user(fence).failure("http://far.example/", follow=True)
    assert (outcome.reason, network.attempts) == ("fence", [])


def test_no_proxy_is_obeyed(network, proxy, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    web = network.serve()
    network.user().get(web.url)
    assert (web.targets, proxy.targets) == (["/"], [])


def test_a_proxy_that_refuses_or_is_down_is_blamed(network, proxy):
    proxy.refuses, user = True, network.user(fence="")
    refused = user.failure("https://far.example/", follow=True)
    assert refused.reason == "proxy" and "HTTP 407; give its login" in refused.detail
    proxy.fallback = Reply(status=407)
    assert user.failure("http://far.example/", follow=True) == refused
    assert user.failure("https://far.example/", proxy="http://127.0.0.9:9").reason == "proxy"


@pytest.mark.parametrize(
    ("url", "direct"),
    [
        ("http://10.1.2.3:8080/", True),
        ("http://11.1.2.3/", False),
        ("http://[fd00::7]/", True),
        ("http://[::1]/", True),
        ("https://a.corp.example/", True),
        ("http://erp:8080/", True),
        ("http://erp/", False),
        ("http://10.example/", False),
    ],
)
def test_no_proxy_takes_ranges_wildcards_and_ports(proxy, monkeypatch, url, direct):
    monkeypatch.setenv("no_proxy", "10.0.0.0/8, fd00::/8,::1,*.corp.example erp:8080")
    assert (proxy_for(url) is None) == direct
