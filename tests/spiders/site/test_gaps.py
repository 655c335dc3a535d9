"""An intranet that hides things: each is admitted, and the command that is offered reads it."""

import re
import shlex
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.spiders.site.awkward import FAULT, LOGIN, links
from tests.support.documents import wsdl
from tests.support.hunter import BIN, Hunter
from tests.support.web import Reply, Web, redirect, xml


def site_with(name):
    return {"/": links(f"/{name}?wsdl"), f"/{name}?wsdl": xml(wsdl(name))}


def behind_a_password(handler):
    if handler.headers.get("Authorization"):
        return xml(wsdl("Locked"))
    return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="r"'})


# Each host's routes, and the kinds of gap that it must leave.
HOSTS = {
    "whole": ({"/sitemap.xml": Reply(status=403), **site_with("Whole")}, set()),
    "dead links": ({"/": links("/old", "/old?wsdl", "/Old.asmx")}, set()),
    "refuses only a plain GET": (
        {"/": links("/A.svc"), "/A.svc": Reply(status=403), "/A.svc?wsdl": xml(wsdl("A"))},
        set(),
    ),
    "names its back end": (
        {
            "/": "<h1>Available services</h1>" + links("http://app01:8080/B?wsdl"),
            "/B?wsdl": xml(wsdl("B")),
        },
        set(),
    ),
    "sign-in page": ({"/": LOGIN}, {"login"}),
    "single sign-on": ({"/": redirect("https://id.example/o?response_type=code")}, {"login"}),
    "password": ({"/": links("/L?wsdl"), "/L?wsdl": behind_a_password}, {"login"}),
    "form below a menu": (
        {"/": links(*"abcdef") + "<h1>Log in</h1><input type=password>"},
        {"login"},
    ),
    "sitemap is down": ({"/": "Hello", "/sitemap.xml": Reply(status=503)}, {"unreachable"}),
    "metadata off": ({"/": links("/X?wsdl"), "/X": xml(FAULT.format("No"), 500)}, {"no-metadata"}),
    "fault": ({"/": xml(FAULT.format("POST only"), 500)}, {"no-metadata"}),
    "refusal alone": ({"/": links("/orders"), "/orders": Reply(status=405)}, {"no-metadata"}),
    "broken WSDL": ({"/": links("/a.wsdl"), "/a.wsdl": Reply(status=500)}, {"no-metadata"}),
    "lost import": ({"/": xml(wsdl("Part", schema_at="/types.xsd"))}, {"no-metadata"}),
    "busy": (
        {"/": [Reply(status=503), links("/R?wsdl")], "/R?wsdl": xml(wsdl("R"))},
        {"unreachable"},
    ),
    "forbidden": ({"/robots.txt": "User-agent: *\nDisallow: /", **site_with("Shy")}, {"robots"}),
    "deep": (
        {"/": links("/1"), "/1": links("/2"), "/2": links("/D?wsdl"), "/D?wsdl": xml(wsdl("D"))},
        {"limit"},
    ),
    "pages named like calls": ({"/": links("/list.do?method=all"), "/list.do": "Hi"}, {"limit"}),
}


@pytest.fixture(scope="module")
def intranet():
    with ExitStack() as stack:
        webs = {name: stack.enter_context(Web(f"127.0.1.{n}")) for n, name in enumerate(HOSTS, 1)}
        for name, web in webs.items():
            web.routes |= HOSTS[name][0]
        home, beyond = (
            stack.enter_context(Web("127.0.1.100")),
            stack.enter_context(Web("127.0.2.1")),
        )
        beyond.routes |= site_with("Beyond")
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.1.101", 0))
        dead = f"http://127.0.1.101:{closed.getsockname()[1]}/Fax.asmx"
        outside = [f"https://site{n}.example/" for n in range(300)]
        hosts = (web.url for web in webs.values())
        home.routes["/"] = links(*hosts, dead, beyond.url, beyond.url + "/news", *outside)
        yield SimpleNamespace(home=home, webs=webs, beyond=beyond)


def crawl_all(hunter, intranet):
    intranet.webs["busy"].routes["/"] = [Reply(status=503), links("/R?wsdl")]
    arguments = {"scope": "127.0.1.0/24", "depth": 2, "exclude": "/it's $(private)/*"}
    secret = "-sWSDLHUNTER_WEBHOOK=http://127.0.0.1:1/hook-secret"
    return hunter.crawl("site", "-sRETRY_TIMES=0", secret, url=intranet.home.url, **arguments)


def commands(text):
    return dict(re.findall(r"(?ms)^ +([a-z-]+): \d+ URL.*?^ +(wsdlhunter [^\n]*)", text))


@pytest.fixture(scope="module")
def crawl(tmp_path_factory, new_database, intranet):
    with Hunter(tmp_path_factory.mktemp("gaps"), new_database()) as hunter:
        log = crawl_all(hunter, intranet)
        rows = hunter.rows('SELECT host, kind, "count", via, remedy FROM gaps')
        yield SimpleNamespace(hunter=hunter, log=log, rows=rows)


@pytest.mark.parametrize("name", HOSTS)
def test_a_host_leaves_the_gaps_that_are_true_of_it(crawl, intranet, name):
    host = intranet.webs[name].server_address[0]
    assert {row.kind for row in crawl.rows if row.host == host} == HOSTS[name][1]


def test_of_the_other_hosts_only_the_dead_one_and_the_sibling_are_gaps(crawl, intranet):
    hosts = {web.server_address[0] for web in intranet.webs.values()}
    assert sorted(tuple(row[:4]) for row in crawl.rows if row.host not in hosts) == [
        ("127.0.1.101", "unreachable", 1, intranet.home.url + "/"),
        ("127.0.2.1", "out-of-scope", 2, intranet.home.url + "/"),
    ]
    assert not intranet.beyond.seen


def test_the_summary_and_status_offer_the_same_commands_and_no_secret(crawl):
    status = crawl.hunter.run("status").stdout
    assert commands(crawl.log).keys() == {row.kind for row in crawl.rows}
    assert commands(crawl.log) == commands(status)
    assert "hook-secret" not in status + "".join(commands(crawl.log).values()) + str(crawl.rows)


@pytest.mark.slow
def test_each_command_reads_what_it_promises(hunter, intranet):
    offered = commands(crawl_all(hunter, intranet))
    locked = intranet.webs["password"].url.removeprefix("http://")
    login = f'["{locked}"]\nusername = "ann"\npassword = "pw"\ninsecure = true\n'
    (hunter.folder / "credentials.toml").write_text(login)
    gains = {"unreachable": "R", "out-of-scope": "Beyond", "login": "Locked"}
    for kind, name in (gains | {"robots": "Shy", "limit": "D"}).items():
        assert name not in hunter.column("SELECT name FROM services")
        hunter.spawn("sh", "-c", f"{shlex.quote(str(BIN))}/{offered[kind]}").finish()
        assert name in hunter.column("SELECT name FROM services")
    hunter.spawn("sh", "-c", f"{shlex.quote(str(BIN))}/{offered['no-metadata']}").finish()
    listing = commands(hunter.run("status", "--limit=1").stdout)["no-metadata"]
    assert "/orders" in hunter.spawn("sh", "-c", f"{shlex.quote(str(BIN))}/{listing}").finish()
    busy = intranet.webs["busy"].server_address[0]
    assert not hunter.rows("SELECT url FROM gaps WHERE host = :busy", busy=busy)


@pytest.mark.slow
def test_a_cidr_admits_a_name_by_its_address(hunter, web):
    with Web() as other:
        other.routes |= site_with("Named")
        web.routes["/"] = links(f"http://localhost:{other.server_port}/")
        log = hunter.crawl("site", url=web.url, scope="10.0.0.0/8")
        assert "cut short" in log
        assert "no services" not in log
        hunter.crawl("site", url=web.url, scope="127.0.0.0/30")
    assert hunter.column("SELECT name FROM services") == ["Named"]


@pytest.mark.slow
def test_a_bare_host_that_answers_404_on_http_is_told_as_that(hunter, web):
    log = hunter.crawl("site", url=web.url.removeprefix("http://"), status=2)
    assert f"start URL {web.url}/: the server answered HTTP 404; on https, " in log
