"""A crawl that cannot work gives one clear message and a failing exit status."""

import sqlite3

import pytest
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from tests.support.hunter import BIN, PROJECT
from tests.support.postgres import free_port
from tests.support.web import redirect
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.cli.options import open_catalog
from wsdlhunter.config import Config
from wsdlhunter.crawl.arguments import Arguments
from wsdlhunter.downloadermiddlewares.conditional import ConditionalMiddleware
from wsdlhunter.errors import UserError


def message_of(log):
    [line] = [line for line in log.splitlines() if "ERROR" in line]
    return line


def test_misspelt_argument_never_crawls_the_sample(hunter):
    log = hunter.crawl("seekda-like", ulr="http://127.0.0.1:1/", status=2)

    assert "Did you mean `url`?" in message_of(log)
    assert not (hunter.folder / "catalog.db").exists()


def test_unreachable_start_url_fails_the_run_and_the_status_check(hunter):
    log = hunter.crawl("seekda-like", url=f"http://127.0.0.1:{free_port()}/providers", status=2)

    assert "refused the connection" in message_of(log)
    assert hunter.column("SELECT outcome FROM seeds") == ["unreachable"]
    assert "has failed" in hunter.run("status", "--check", status=1).stderr


def test_start_url_that_robots_forbids_is_not_fetched(hunter, registry, web):
    web.routes["/robots.txt"] = "User-agent: wsdlhunter\nDisallow: /providers"

    assert "robots=ignore" in message_of(hunter.crawl("seekda-like", url=registry.url, status=2))
    assert web.targets == ["/robots.txt"]


def test_profile_that_matches_nothing_is_no_success(hunter, web):
    web.routes["/"] = "<p>Welcome</p>"

    assert "profile check" in message_of(hunter.crawl("seekda-like", url=web.url, status=2))


def test_file_that_is_no_database_is_left_alone(hunter):
    path = hunter.folder / "catalog.db"
    path.write_text("my notes " * 50)

    assert "not a database" in message_of(hunter.crawl("seekda-like", status=2))
    assert path.read_text() == "my notes " * 50


@pytest.mark.parametrize(
    ("name", "value", "read", "expected"),
    [
        ("pace", "fast", lambda a: a.choice("pace", "polite", "full"), "polite or full"),
        ("delay", "-1", lambda a: a.seconds("delay"), "seconds"),
        ("delay", "nan", lambda a: a.seconds("delay"), "seconds"),
        ("fresh", "maybe", lambda a: a.flag("fresh"), "1 or 0"),
        ("depth", "2.5", lambda a: a.count("depth"), "whole number"),
        ("depth", " ", None, "empty"),
    ],
)
def test_bad_argument_says_what_it_takes(name, value, read, expected):
    with pytest.raises(UserError, match=f"`{name}`.*{expected}"):
        read(Arguments("site", {name: value}, ["depth"]))


def test_arguments_from_a_script_or_a_shell_in_another_charset_can_be_stored():
    arguments = Arguments("site", {"seeds": "caf\udce9.txt", "delay": None}, ["seeds"])

    assert (arguments.shown(), arguments.text("seeds")) == ({"seeds": "caf.txt"}, "caf\udce9.txt")


def test_scrapy_shell_follows_redirects_within_the_fence_and_makes_no_catalog(hunter, web):
    web.routes |= {
        "/": redirect("/a"),
        "/a": "<h1>Tides</h1>",
        "/b": redirect("http://127.0.0.2:1"),
    }
    hunter.env["WSDLHUNTER_FENCE"] = "127.0.0.1"
    code = f"response.css('h1::text').get(), fetch('{web.url}/b')"

    log = hunter.spawn(BIN / "scrapy", "shell", web.url, "-c", code, cwd=PROJECT).finish()

    assert "('Tides', None)" in log
    assert "outside WSDLHUNTER_FENCE" in log
    assert not list(hunter.folder.glob("catalog*"))


def test_http_cache_is_never_given_a_304_to_keep():
    with pytest.raises(NotConfigured):
        ConditionalMiddleware.from_crawler(Crawler(Spider, {"HTTPCACHE_ENABLED": True}))


def test_bad_setting_is_named_and_a_scrapy_setting_beats_the_environment(monkeypatch):
    monkeypatch.setenv("WSDLHUNTER_MAX_LINKS", "many")

    assert Config.load({"WSDLHUNTER_MAX_LINKS": "7"}.get).max_links == 7
    with pytest.raises(UserError, match="WSDLHUNTER_MAX_LINKS must be a number"):
        Config.load()


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("mysql://me:secret@127.0.0.1/x", "PostgreSQL URL"),
        ("postgresql://me:secret@127.0.0.1:{port}/x", "server is running"),
        ("{folder}", "SQLite file"),
        ("{folder}/file/catalog.db", "Cannot make the folder"),
    ],
)
def test_unusable_database_is_explained_without_its_password(tmp_path, address, expected):
    (tmp_path / "file").touch()

    with pytest.raises(UserError, match=expected) as raised:
        Catalog.open(Config(db=address.format(port=free_port(), folder=tmp_path)), create=True)
    assert "secret" not in str(raised.value)


def test_someone_elses_database_is_refused(tmp_path):
    path = tmp_path / "theirs.db"
    with sqlite3.connect(path) as connection:
        connection.execute("CREATE TABLE services (name)")
    before = path.read_bytes()

    with pytest.raises(UserError, match="not a wsdlhunter catalog"):
        Catalog.open(Config(db=str(path)), create=True)
    assert path.read_bytes() == before


def test_reading_does_not_create_a_catalog(hunter):
    with pytest.raises(UserError, match="There is no catalog"):
        open_catalog(hunter.db)
    assert not list(hunter.folder.glob("catalog*"))
