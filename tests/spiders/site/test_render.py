"""Script-built pages in real Chromium. `outside` is a loopback server that the fence excludes."""

import shutil
import socket
from itertools import pairwise
from types import SimpleNamespace

import pytest

from tests.support.documents import wsdl
from tests.support.hunter import Hunter
from tests.support.needs import need
from tests.support.web import Reply, Web, redirect, xml
from wsdlhunter.errors import UserError
from wsdlhunter.net import browser

# The address is put together at run time, so only a browser can find it.
LINK = "const link = n => { root.innerHTML += `<a href='/${n}?ws${'dl'}'>a</a>` };"


def shell(script, markup=""):
    return f'<div id="root"></div>{markup}<script>{LINK}{script}</script>'


def script(text):
    return Reply(text, content_type="text/javascript")


def escapes(out):
    """Each page tries one way out, and then draws a link to show that it has."""
    ws = out.replace("http", "ws")
    udp = out.replace("http://", "")
    return {
        "fetch": shell(f'fetch("{out}/fetch").catch(() => link("fetch"))'),
        "redirect": shell('fetch("/bounce").catch(() => link("redirect"))'),
        "frame": shell(
            'link("frame")', f'<iframe src="{out}/frame"></iframe><iframe src="/bounce"></iframe>'
        ),
        "worker": shell(
            'new Worker("/w.js").onmessage = () => link("worker"); new SharedWorker("/w.js");'
            'navigator.serviceWorker.register("/w.js")'
        ),
        "socket": shell(f'new WebSocket("{ws}/socket").onclose = () => link("socket")'),
        "navigation": shell(
            f'link("navigation"); open("{out}/popup"); setTimeout(() => location = "{out}/", 200)'
        ),
        "other": shell(
            f'navigator.sendBeacon("{out}/beacon"); new EventSource("{out}/events");'
            f'const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{udp}"}},'
            f'{{urls: "turn:{udp}?transport=tcp", username: "a", credential: "b"}}]}});'
            'peer.createDataChannel("a"); peer.setLocalDescription().then(() => link("other"))',
            f'<img src="{out}/image"><link rel="preconnect" href="{out}">'
            f'<link rel="prefetch" href="{out}/prefetch">',
        ),
    }


class Outside(Web):
    connections = 0

    def verify_request(self, request, address):
        self.connections += 1
        return True


def start(hunter, *servers, **arguments):
    need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    hunter.env["WSDLHUNTER_FENCE"] = ",".join(s.url.removeprefix("http://") for s in servers)
    return hunter.crawl("site", url=servers[0].url, render=1, **arguments)


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    with (
        Web() as web,
        Web() as private,
        Outside() as outside,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        Hunter(tmp_path_factory.mktemp("render")) as hunter,
    ):
        udp.bind(("127.0.0.1", outside.server_port))
        udp.setblocking(False)
        pages = escapes(outside.url) | {
            "data": shell('fetch("/mo" + "ved").then(r => r.text()).then(link)'),
            "routes": shell(
                "root.innerHTML = '<a href=#/a>A</a>'; onhashchange = () => link('routes')"
            ),
            "shadow": shell(
                'root.attachShadow({mode: "open"}).innerHTML = `<a href="/shadow?ws${"dl"}">a</a>`'
            ),
            "polling": shell('link("polling"); setInterval(() => fetch("/same"), 2000)'),
            "rules": shell(
                'Promise.allSettled([fetch("/never/post", {method: "POST"}), fetch("/never/robots")'
                ', fetch("/never/logout"), fetch("/never/A.asmx/Run")]).then(() => link("rules"))'
            ),
            "origin": shell(
                f'Promise.any([fetch("{private.url}/secret"), fetch("/elsewhere")])'
                '.then(() => link("never/leak"), () => link("origin"))'
            ),
        }
        web.routes = {f"/{name}.html": page for name, page in pages.items()}
        web.routes["/posting.html"] = shell('fetch("/never/graphql", {method: "POST"})')
        web.routes["/plain.html"] = '<p>Plain<script>new Image().src = "/never/" + 1</script>'
        web.routes["/"] = "".join(f'<a href="{path}">a</a>' for path in web.routes)
        web.routes |= {f"/{name}?wsdl": xml(wsdl(name)) for name in pages}
        web.routes |= {
            "/robots.txt": "User-agent: *\nDisallow: /never/robots",
            "/bounce": redirect(f"{outside.url}/redirect"),
            "/elsewhere": redirect(f"{private.url}/secret"),
            "/moved": redirect("/name"),
            "/name": "data",
            "/w.js": script(
                f'new WebSocket("{outside.url.replace("http", "ws")}/worker");'
                f'fetch("{outside.url}/worker").catch(() => postMessage(1))'
            ),
        }
        private.routes["/secret"] = "secret"
        start(hunter, web, private)
        yield SimpleNamespace(web=web, outside=outside, udp=udp, hunter=hunter, pages=pages)


@pytest.mark.slow
def test_links_that_scripts_draw_are_followed(crawl):
    names = crawl.hunter.column("SELECT name FROM services WHERE kind != 'endpoint'")
    assert sorted(names) == sorted(crawl.pages)


@pytest.mark.slow
def test_a_page_cannot_leave_the_fence(crawl):
    assert crawl.outside.connections == 0
    with pytest.raises(BlockingIOError):
        crawl.udp.recv(1)


@pytest.mark.slow
def test_a_page_keeps_to_the_rules_of_the_crawl(crawl):
    assert {each.method for each in crawl.web.seen} == {"GET"}
    assert [t for t in crawl.web.targets if "never" in t and ".asmx" not in t] == []
    assert "/never/A.asmx/Run" not in crawl.web.targets


@pytest.mark.slow
def test_a_page_that_stays_empty_for_a_refused_request_is_a_gap(crawl):
    gaps = crawl.hunter.rows("SELECT url, count FROM gaps WHERE kind = 'script'")
    assert list(map(tuple, gaps)) == [(f"{crawl.web.url}/posting.html", 1)]


@pytest.mark.slow
def test_a_page_keeps_the_pace_and_gets_the_credentials(web, hunter):
    def guarded(handler):
        if handler.headers["Authorization"] == "Bearer s3cret":
            return "paced"
        return Reply(status=401)

    web.routes = {
        "/": shell('fetch("/1").then(r => r.text()).then(link); fetch("/2"); fetch("/3")'),
        "/1": guarded,
        "/paced?wsdl": xml(wsdl("Paced")),
    }
    host = web.url.removeprefix("http://")
    hunter.env["WSDLHUNTER_CREDENTIALS"] = f'["{host}"]\ntoken = "s3cret"\ninsecure = true'
    start(hunter, web, pace="polite", delay=0.4)
    assert hunter.column("SELECT name FROM services") == ["Paced"]
    assert min(b.at - a.at for a, b in pairwise(web.seen)) > 0.2


def test_without_chromium_it_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(UserError, match="playwright install chromium"):
        browser.find_chromium()
