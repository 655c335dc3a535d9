"""One crawl of servers that each fail in a way of their own, from their tenth WSDL on."""

import socket
import threading
import time
from contextlib import ExitStack

import pytest

from tests.support.documents import wsdl
from tests.support.hunter import Hunter
from tests.support.web import Reply, Web, xml

pytestmark = pytest.mark.slow

SERVICES, PATIENCE = 60, 12
OUTAGES = {
    "502": lambda: Reply(status=502),
    "503": lambda: Reply(status=503),
    "504": lambda: Reply(status=504),
    "429": lambda: Reply(status=429),
    "retry-after": lambda: Reply(status=503, headers={"Retry-After": "2"}),
    "dropped": lambda: None,
    "silent": lambda: time.sleep(5),
}


class Server(Web):
    def __init__(self, number, trouble):
        super().__init__(f"127.0.1.{number}")
        home = "".join(f'<a href="/S{n}.wsdl">.</a>' for n in range(SERVICES))
        self.routes["/"] = self._guarded(home)
        self.fallback = self._guarded(Reply(status=404))
        for n in range(SERVICES):
            self.routes[f"/S{n}.wsdl"] = self._guarded(xml(wsdl(f"S{n}")))
        self.trouble, self.began, self.refused = trouble, None, 0

    def _guarded(self, reply):
        def answer(handler):
            if len(self.seen) > 12:
                self.began = self.began or time.monotonic()
                if (refusal := self.trouble(self, handler)) is not False:
                    self.refused += 1
                    return refusal
            return reply

        return answer


def for_a_while(answer, seconds=3):
    return lambda server, handler: time.monotonic() < server.began + seconds and answer()


def closes_its_port(server, handler):
    def restart():
        server.shutdown()
        server.socket.close()
        time.sleep(3)
        server.socket = socket.create_server(server.server_address, backlog=256)
        server.serve_forever(0.02)

    if vars(server).setdefault("closer", handler) is handler and not server.refused:
        threading.Thread(target=restart, daemon=True).start()
    return None if time.monotonic() < server.began + 3 else False


def limits_the_rate(server, handler):
    second = vars(server).setdefault("seconds", {}).setdefault(int(time.monotonic()), [])
    second.append(handler)
    return len(second) > 8 and Reply(status=429)


def only(*numbers):
    paths = {f"/S{n}.wsdl" for n in numbers}
    return lambda server, handler: handler.path in paths and Reply(status=503)


TROUBLES = {name: for_a_while(answer) for name, answer in OUTAGES.items()} | {
    "refused": closes_its_port,
    "rate limit": limits_the_rate,
    "for good": lambda server, handler: Reply(status=503),
    "one bad": only(59),
    "many bad": only(*range(40, 60)),
    "all but its home": lambda server, handler: handler.path != "/" and Reply(status=502),
}


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    with ExitStack() as stack:
        hunter = stack.enter_context(Hunter(tmp_path_factory.mktemp("backoff")))
        hunter.servers = {
            name: stack.enter_context(Server(number, trouble))
            for number, (name, trouble) in enumerate(TROUBLES.items(), 1)
        }
        never = hunter.servers["never"] = stack.enter_context(Web("127.0.1.99"))
        never.fallback, never.routes["/robots.txt"] = Reply(status=503), ""
        seeds = hunter.folder / "seeds.txt"
        seeds.write_text("".join(f"{each.url}/\n" for each in hunter.servers.values()))
        options = f"-sWSDLHUNTER_HOST_PATIENCE={PATIENCE}", "-sDOWNLOAD_TIMEOUT=4"
        hunter.log = hunter.crawl("site", *options, seeds=seeds)
        yield hunter


def of(crawl, name, sql):
    return crawl.rows(sql, like=crawl.servers[name].url + "/%")


def services(crawl, name):
    """Those whose WSDL was read. The home page lists the others too."""
    sql = "SELECT id FROM services WHERE kind = 'service' AND wsdl_url LIKE :like"
    return len(of(crawl, name, sql))


@pytest.mark.parametrize("name", [*OUTAGES, "refused"])
def test_outage_costs_no_service_and_few_requests(crawl, name):
    assert services(crawl, name) == SERVICES
    assert 0 < crawl.servers[name].refused < 50  # aiohttp repeats a GET whose connection drops.
    assert of(crawl, name, "SELECT kind FROM gaps WHERE url LIKE :like") == []


def test_rate_limit_costs_no_service(crawl):
    assert services(crawl, "rate limit") == SERVICES


def test_server_that_stays_down_is_given_up_and_is_a_gap(crawl):
    server = crawl.servers["for good"]
    [(kind, count, detail)] = of(
        crawl, "for good", "SELECT kind, count, detail FROM gaps WHERE url LIKE :like"
    )

    # Whether the sitemap was asked for before the outage is a matter of timing.
    sitemaps = "SELECT url FROM urls WHERE url LIKE :like || '.xml' AND reason = 'http-503'"
    unread = SERVICES - services(crawl, "for good") + len(of(crawl, "for good", sitemaps))
    assert (kind, count) == ("unreachable", unread)
    assert "WSDLHUNTER_HOST_PATIENCE" in detail
    assert server.seen[-1].at - server.began >= PATIENCE - 1
    assert server.refused < 35
    assert f"{server.url} has stopped answering (http-503)" in crawl.log


@pytest.mark.parametrize(("name", "bad"), [("one bad", 1), ("many bad", 20)])
def test_bad_urls_of_a_sound_server_get_three_attempts(crawl, name, bad):
    server = crawl.servers[name]

    assert (services(crawl, name), server.refused) == (SERVICES - bad, 3 * bad)
    assert f"{server.url} has stopped" not in crawl.log


def test_server_that_never_answered_gets_three_attempts(crawl):
    assert crawl.servers["never"].targets.count("/") == 3


def test_server_whose_first_page_still_answers_is_not_given_up(crawl):
    asked = set(crawl.servers["all but its home"].targets)

    assert asked >= {f"/S{n}.wsdl" for n in range(SERVICES)}
