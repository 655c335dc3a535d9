import threading
from pathlib import Path

import pytest

from tests.support.documents import wsdl
from tests.support.hunter import wait_until
from tests.support.serving import follow, page, submit, texts, visitor
from tests.support.web import Web, xml
from wsdlhunter.config import Config
from wsdlhunter.web import crawls
from wsdlhunter.web.access import access_for
from wsdlhunter.web.catalog_handle import CatalogHandle


@pytest.fixture
def client(hunter):
    with visitor(hunter, allow_crawl=True) as client:
        yield client


def test_a_missing_catalog_invites_a_crawl_and_is_not_created(client, hunter):
    for path in ("/", "/search?q=x", "/services/1", "/runs"):
        assert texts(page(client, path), "main a[href='/crawl']") == ["Start your first crawl"]
    assert "no catalog" in client.get("/api/v1/services").json()["detail"]
    assert not Path(hunter.db).exists()


def test_the_first_crawl_ends_at_its_numbered_pages_and_services(hunter_on_each_database, web):
    hunter, keyword = hunter_on_each_database, "--db=other.db $(x)"
    web.routes["/"] = '<a href="/a">a</a><a href="/b">b</a><a href="/Quotes?wsdl">WSDL</a>'
    web.routes["/a"] = f'<title>&lt;b&gt;A</title><p>walrus {keyword}</p> <a href="/deep">.</a>'
    web.routes["/b"] = "<title>B</title>Nothing"
    web.routes["/Quotes?wsdl"] = xml(wsdl())
    with visitor(hunter, allow_crawl=True) as client:
        started = submit(client, url=web.url, keyword=keyword, depth="1", index_pages="on")
        results = follow(client, started)
        assert texts(results, "ol.numbered li a") == ["<b>A"]
        assert texts(page(client, "/runs/1?tab=services"), "td a") == ["Quotes"]
        assert texts(page(client, "/search?tab=pages&q=walrus"), "mark") == ["walrus"]
        assert client.get("/api/v1/runs/1").json()["arguments"]["keyword"] == keyword
    assert "/deep" not in web.targets


@pytest.mark.slow
def test_the_servers_fence_holds_and_the_form_keeps_what_was_typed(hunter, web):
    with Web() as outside, visitor(hunter, None, True, fence=web.url[7:]) as client:
        failed = follow(client, submit(client, url=outside.url, keyword="a & b", depth="3"))
        assert "WSDLHUNTER_FENCE" in texts(failed, "[role=alert]")[0]
        assert outside.seen == []

        form = page(client, failed.xpath("//a[. = 'Back to the form']/@href").get())
        typed = form.css("[name=url], [name=keyword], [name=depth]").xpath("@value").getall()
        assert typed == [outside.url, "a & b", "3"]
        assert form.css("[checked]::attr(name)").getall() == ["full_pace"]


@pytest.mark.slow
def test_a_running_crawl_is_followed_bounded_and_stopped(client, web, monkeypatch):
    monkeypatch.setattr(crawls, "MAX_RUNNING", 1)
    release = threading.Event()
    web.routes["/"] = "".join(f'<a href="/{n}">.</a>' for n in range(500))
    web.fallback = lambda handler: (handler.path == "/robots.txt" or release.wait(90)) and "."
    started = submit(client, url=web.url)
    progress = started.headers["location"]
    wait_until(lambda: sum(map(int, texts(page(client, progress), ".figures dd"))) > 500)
    assert page(client, "/runs").css("[data-live] .meter")
    assert submit(client, url=web.url).headers["location"] == progress
    assert submit(client, url=web.url + "/1").status_code == 429
    submit(client, progress + "/stop")
    release.set()
    assert "Interrupted" in texts(follow(client, started), "header .badge")


@pytest.mark.slow
def test_an_address_without_a_scheme_is_tried_with_both(client, web):
    web.routes["/"] = '<a href="/Quotes?wsdl">WSDL</a>'
    web.routes["/Quotes?wsdl"] = xml(wsdl())

    results = follow(client, submit(client, url=web.url.removeprefix("http://")))

    assert texts(results, "td a") == ["Quotes"]
    assert results.css("header .badge.good")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ("", "The spider seekda-like reads a directory"),
        ("&depth=2", "fits this address, but is not used with depth"),
        ("&spider=site", "Only seekda-like uses it"),
    ],
)
def test_the_form_says_which_spider_would_run(client, registry, fields, words):
    assert words in texts(page(client, f"/crawl?url={registry.url}{fields}"), "#spider")[0]


@pytest.mark.slow
@pytest.mark.parametrize(("depth", "spider"), [("", "seekda-like"), ("4", "site")])
def test_the_spider_that_was_announced_runs(client, registry, depth, spider):
    registry.publish("Quotes")
    announced = texts(page(client, f"/crawl?url={registry.url}&depth={depth}"), "#spider")

    results = follow(client, submit(client, url=registry.url, depth=depth))

    assert texts(results, "#spider") == announced and f"The spider {spider} " in announced[0]
    assert client.get("/api/v1/runs/1").json()["spider"] == spider


def test_a_crawl_that_has_joined_no_run_is_ended_at_once(client, web, monkeypatch):
    monkeypatch.setattr(crawls.Crawl, "run_id", None)
    started = submit(client, url=web.url)

    submit(client, started.headers["location"] + "/stop")

    assert texts(follow(client, started), "h1") == ["The crawl was stopped"]


def test_a_database_password_stays_off_the_command_line(hunter, monkeypatch):
    monkeypatch.setenv("WSDLHUNTER_TOKEN", "open sesame")
    calls = []
    monkeypatch.setattr(
        crawls.subprocess, "Popen", lambda *a, **options: calls.append((a, options))
    )
    database = "postgresql://user:s3cret@127.0.0.1/catalog"
    crawls.Crawls(CatalogHandle(Config(db=database))).start("site", {"url": "http://127.0.0.1/"})
    [(command, options)] = calls
    assert "s3cret" not in str(command)
    assert options["env"]["WSDLHUNTER_DB"] == database
    assert "WSDLHUNTER_TOKEN" not in options["env"]


def test_a_crawl_gets_a_process_group_of_its_own_on_windows_too(hunter, monkeypatch):
    calls = []
    monkeypatch.setattr(crawls.subprocess, "Popen", lambda *_, **options: calls.append(options))
    monkeypatch.setattr(crawls.subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    crawls.Crawls(CatalogHandle(Config(db=hunter.db))).start("seekda-like", {})
    assert [(each["start_new_session"], each["creationflags"]) for each in calls] == [(True, 0x200)]


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"url": " "}, "Give the address"),
        ({"url": "--seeds=list.txt"}, "not a web address"),
        ({"url": "ftp://127.0.0.1/"}, "not a web address"),
        ({"url": "http://me:pw@127.0.0.1/"}, "WSDLHUNTER_CREDENTIALS"),
        ({"depth": "-1"}, "whole number"),
        ({"depth": "²"}, "whole number"),
        ({"keyword": "a\0b"}, "control characters"),
    ],
)
def test_a_bad_field_comes_back_with_advice(client, web, fields, advice):
    response = submit(client, **{"url": web.url, **fields})
    assert response.status_code == 400 and advice in response.text


@pytest.mark.parametrize(
    "forgery",
    [
        {"form_key": ""},
        {"form_key": "güess"},
        {"headers": {"Origin": "http://other.example"}},
        {"headers": {"Origin": "http://127.0.0.1:9"}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Sec-Fetch-Site": "same-site"}},
    ],
)
def test_a_form_from_another_site_is_refused(client, web, forgery):
    assert submit(client, url=web.url, **forgery).status_code == 403
    assert "Running now" not in client.get("/crawl").text


def test_an_oversized_form_is_refused(client, web):
    assert submit(client, url=web.url, keyword="x" * 40_000).status_code == 413


def test_without_allow_crawl_the_form_does_nothing(stocked, web):
    response = visitor(stocked).post("/crawl", data={"url": web.url})
    assert response.status_code == 403 and "--allow-crawl" in response.text


def test_off_loopback_the_form_needs_the_token(hunter):
    access = access_for("0.0.0.0", False, [], None)
    with visitor(hunter, access, allow_crawl=True) as client:
        assert access.token not in client.get("/crawl").text
        assert [submit(client, token=token).status_code for token in ("", "ñ")] == [403, 403]
        assert "Give the address" in submit(client, token=access.token).text


@pytest.mark.parametrize("path", ["/", "/crawl", "/api/v1/openapi.json", "/static/app.js"])
def test_only_our_own_host_names_are_answered(hunter, path):
    client = visitor(hunter, access_for("127.0.0.1", True, ["Catalog.example:443"], None), True)
    for host in ("localhost:1", "[::1]:8000", "127.0.0.1", "catalog.example"):
        assert client.get(path, headers={"Host": host}).status_code == 200, host
    for host in ("rebound.example", "127.0.0.1.rebound.example", "localhost.example", "", "["):
        assert client.get(path, headers={"Host": host}).status_code == 400, host
