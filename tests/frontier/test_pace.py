"""Gaps are checked from below only, which no load on the machine can break."""

import pytest

from tests.support.documents import wsdl
from tests.support.web import Reply, Web, xml
from wsdlhunter.frontier.pace import Pace, Timing, retry_after_seconds
from wsdlhunter.items import Task


def span(web):
    return web.seen[-1].at - web.seen[0].at


def test_polite_pace_obeys_crawl_delay_and_retry_after(hunter, registry, web):
    web.routes["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.5"
    with Web("127.0.0.2") as busy, Web("127.0.0.3") as away:
        busy.routes["/a?wsdl"] = [Reply(status=429, headers={"Retry-After": "2"}), xml(wsdl("A"))]
        away.fallback = Reply(status=503, headers={"Retry-After": "86400"})
        registry.publish("A", at=f"{busy.url}/a?wsdl")
        registry.publish("B", at=f"{away.url}/b?wsdl")

        hunter.crawl(
            "seekda-like", "-sWSDLHUNTER_POLITE_DELAY=0.1", url=registry.url, pace="polite"
        )

    assert len(web.seen) == 5
    assert span(web) > 4 * 0.5 - 0.2
    assert busy.seen[-1].at - busy.seen[-2].at >= 2
    assert away.targets == ["/robots.txt"]
    assert dict(hunter.rows("SELECT name, wsdl_error FROM listings")) == {
        "A": None,
        "B": "retry-after",
    }
    assert all(each.headers["User-Agent"].startswith("wsdlhunter/") for each in web.seen)


def task(host):
    return Task(1, 1, f"http://{host}/", host, "page", 0, 0, 0, "public", None, {}, 0)


@pytest.mark.parametrize(
    ("full", "delay", "host", "timing", "gap"),
    [
        (False, None, "start.example", Timing(), 1),
        (False, None, "start.example", Timing(latency=2), 6),
        (False, None, "start.example", Timing(crawl_delay=10), 10),
        (False, 0.2, "start.example", Timing(crawl_delay=10), 10),
        (False, 0.2, "start.example", Timing(), 0.2),
        (True, None, "www.start.example", Timing(host_zone="public"), 0),
        (True, None, "intranet", Timing(host_zone="private"), 0),
        (True, None, "stranger.example", Timing(host_zone="public"), 1),
    ],
)
def test_gap_between_requests(full, delay, host, timing, gap):
    pace = Pace(full, delay, 1.0, frozenset({"start.example"}))

    assert pace.gap(task(host), timing) == pytest.approx(gap, abs=0.01)
    assert pace.is_open(task(host), timing) == (gap == 0)


def test_retry_after_may_be_a_date_or_nonsense():
    assert retry_after_seconds("Fri, 31 Dec 2999 23:59:59 GMT") > 86400
    assert retry_after_seconds("Fri, 31 Dec 1999 23:59:59 GMT") == 0
    assert retry_after_seconds("soon") == 0
    assert retry_after_seconds(f"Mon, 1 Jan {'9' * 20} 00:00:00 GMT") == 0
