"""What the pages say of how a run went, and Stop and Resume."""

import threading
import time

import pytest

from tests.support.documents import wsdl
from tests.support.hunter import wait_until
from tests.support.serving import follow, page, submit, texts, visitor
from tests.support.web import Reply, Web, xml

pytestmark = pytest.mark.slow


@pytest.fixture
def client(hunter):
    with visitor(hunter, allow_crawl=True) as client:
        yield client


@pytest.fixture
def held(web):
    """Many pages, which answer only once the event is set, and then slowly."""
    release = threading.Event()

    def answer(handler):
        if handler.path != "/robots.txt":
            release.wait(90)
            time.sleep(0.3)
        return "."

    web.routes["/"] = "".join(f'<a href="/{n}">.</a>' for n in range(300))
    web.routes["/299"] = xml(wsdl())
    web.fallback = answer
    yield release
    release.set()


def buttons(shown):
    return texts(shown, "main form button")


def test_a_sign_in_page_is_not_finished_in_green(client, web):
    web.routes["/"] = '<form method="post"><input name="user"><input type="password"></form>'

    ended = follow(client, submit(client, url=web.url))

    assert "credentials.toml" in texts(ended, "#next")[0]
    for path in ("/runs/1", "/runs", "/"):
        shown = page(client, path)
        assert "Needs a login" in texts(shown, ".badge") and not shown.css(".badge.good"), path


def test_a_crawl_that_was_cut_short_offers_a_deeper_one(client, web):
    web.routes["/"], web.routes["/a"] = '<a href="/a">.</a>', '<a href="/b">.</a>'
    web.routes["/b"], web.routes["/Quotes?wsdl"] = '<a href="/Quotes?wsdl">.</a>', xml(wsdl())

    ended = follow(client, submit(client, url=web.url, depth="1"))
    assert texts(ended, "header .badge.warn") == ["Cut short"] and not ended.css(".good")
    assert "deeper than the depth allows" in texts(ended, "#next")[0]

    form = page(client, ended.xpath("//a[. = 'Crawl deeper']/@href").get())
    typed = {name: form.css(f"[name={name}]").attrib["value"] for name in ("url", "depth")}
    assert texts(follow(client, submit(client, **typed)), "td a") == ["Quotes"]
    assert client.get("/api/v1/gaps").json()["total"] == 0


def test_an_outage_is_shown_until_the_server_is_back(hunter_on_each_database):
    hunter = hunter_on_each_database
    with Web() as web:
        web.routes["/Quotes?wsdl"] = xml(wsdl(address=web.url + "/Quotes"))
        web.routes["/Quotes"] = Reply(status=405)
        hunter.crawl("site", url=web.url + "/Quotes?wsdl")
    hunter.crawl("monitor", "-sRETRY_TIMES=0")

    with visitor(hunter) as client:
        for path in ("/", "/changes"):
            [down] = texts(page(client, path), "#down")
            assert "1 service is down" in down and "Quotes WSDL down since 20" in down
            assert "The server refused the connection." in down
        assert "Down since 20" in texts(page(client, "/inventory"), ".cause")[0]
        assert texts(page(client, "/runs/2"), "header .badge.bad") == ["Found outages"]

        with Web(port=web.server_port) as again:
            again.routes = web.routes
            hunter.crawl("monitor")
        assert not page(client, "/").css("#down")
        assert "WSDL was down" in texts(page(client, "/changes/outages"), ".badge")


def test_an_earlier_run_lists_what_it_counts_and_admits_what_was_pruned(
    hunter_on_each_database, registry
):
    hunter = hunter_on_each_database
    registry.publish("Quotes")
    registry.publish("Dead", Reply("", 404))
    for _ in range(2):
        hunter.crawl("seekda-like", url=registry.url)

    with visitor(hunter) as client:
        first = page(client, "/runs/1")
        assert texts(first, ".figures dd")[0] == "2"
        assert sorted(texts(first, "td a")) == ["Dead", "Quotes"]

        hunter.crawl("seekda-like", "-sWSDLHUNTER_KEEP_DAYS=0", url=registry.url)
        [failures] = texts(page(client, "/runs/1?tab=failures"), ".empty")
        assert "no longer kept" in failures and "The run had 1 error" in failures
        [services] = texts(page(client, "/runs/1"), ".empty")
        assert "no longer kept" in services and "The run found 2 services" in services


def test_a_run_from_a_terminal_is_stopped_and_resumed(hunter_on_each_database, web, held):
    hunter = hunter_on_each_database
    hunter.start("site", url=web.url)
    wait_until(lambda: "/0" in web.targets)
    with visitor(hunter, allow_crawl=True) as client, visitor(hunter) as reader:
        assert buttons(page(client, "/runs/1")) == ["Stop"]
        assert buttons(page(reader, "/runs/1")) == []
        assert client.post("/runs/1/stop").status_code == 403

        stopping = submit(client, "/runs/1/stop")
        held.set()
        stopped = follow(client, stopping)
        assert "Interrupted" in texts(stopped, "header .badge") and buttons(stopped) == ["Resume"]
        assert texts(page(reader, "/runs/1"), ".command pre")[0].startswith("wsdlhunter crawl ")

        resumed = follow(client, submit(client, "/runs/1/resume"))
        assert texts(resumed, "h1") == ["Run 1"] and texts(resumed, "td a") == ["Quotes"]
    assert web.targets.count("/0") == 1


def test_a_server_that_ends_leaves_its_crawl_ready_to_resume(hunter, web):
    web.routes["/"] = "".join(f'<a href="/{n}">.</a>' for n in range(300))
    with visitor(hunter, allow_crawl=True) as client:
        submit(client, url=web.url, full_pace="")
        wait_until(lambda: web.seen)

    assert hunter.column("SELECT outcome FROM runs") == ["interrupted"]


def test_a_run_whose_seeds_the_server_lacks_is_resumed_in_a_terminal(hunter, client, web, held):
    (seeds := hunter.folder / "seeds.txt").write_text(web.url)
    job = hunter.start("site", seeds=seeds)
    wait_until(lambda: "/0" in web.targets)
    job.kill()
    seeds.unlink()

    stalled = page(client, "/runs/1")

    assert buttons(stalled) == [] and "cannot find" in texts(stalled, ".notice.warn")[0]
    assert submit(client, "/runs/1/resume").status_code == 409
