"""A later run reuses what it can of the last, and still ends as a first run would."""

from hashlib import sha256

import pytest

from tests.support.documents import Registry, wsdl
from tests.support.hunter import Hunter
from tests.support.visits import check_index
from tests.support.web import Reply, Web, xml
from wsdlhunter.config import Config

NAMES = ("Steady", "Reworded", "Failing")
PROFILE = 'extends = "seekda"\n[pages.service.fields]\ncategory = { label = "Description" }\n'
OVERRIDE = """\
import os

def listings(page, listings):
    for each in listings:
        each.category = os.environ["CATEGORY"]
    return listings
"""


def with_etags(web):
    for target, reply in web.routes.items():
        reply = web.routes[target] = reply if isinstance(reply, Reply) else Reply(reply)
        reply.headers["ETag"] = f'"{sha256(repr(reply.body).encode()).hexdigest()}"'


def listed(hunter, column):
    return dict(hunter.rows(f"SELECT name, {column} FROM listings"))


@pytest.fixture(scope="module")
def recrawled(tmp_path_factory, new_database):
    with Web() as web, Hunter(tmp_path_factory.mktemp("recrawl"), new_database()) as hunter:
        registry = Registry(web)
        for name in NAMES:
            registry.publish(name)
        with_etags(web)
        hunter.crawl("seekda-like", url=registry.url)
        # A mark in the kept reading shows whether the next run uses it.
        hunter.rows("UPDATE wh_capture SET reading = replace(reading, 'A service.', 'Kept.')")
        registry.publish("Reworded", xml(wsdl("Reworded")), description="Zeppelin fares.")
        web.routes["/Failing?wsdl"] = Reply(status=403)
        with_etags(web)
        hunter.crawl("seekda-like", url=registry.url)
        hunter.registry = registry
        yield hunter


def test_unchanged_page_is_not_read_again_and_a_changed_one_is(recrawled):
    expected = {"Steady": "Kept.", "Failing": "Kept.", "Reworded": "Zeppelin fares."}
    assert listed(recrawled, "description") == expected
    assert listed(recrawled, "wsdl_error")["Failing"] == "http-403"


def test_new_words_of_a_listing_are_found_though_its_wsdl_is_the_same(recrawled):
    assert [each["name"] for each in recrawled.records("search", "zeppelin")] == ["Reworded"]


def test_index_and_inventory_are_as_if_built_anew(recrawled):
    check_index(Config(db=recrawled.db))


@pytest.mark.slow
def test_unchanged_page_gets_what_a_changed_page_above_hands_down(hunter, registry, web):
    registry.publish("Steady")
    provider_page = web.routes["/providers/acme"]
    for country in ("Peru", "Chile"):
        web.routes["/providers/acme"] = (
            f"{provider_page}<dl><dt>Country:</dt><dd>{country}</dd></dl>"
        )
        with_etags(web)
        hunter.crawl("seekda-like", url=registry.url)

    assert listed(hunter, "country") == {"Steady": "Chile"}


def test_another_profile_reads_an_unchanged_page_anew(hunter, registry, web, tmp_path):
    registry.publish("Steady")
    with_etags(web)
    hunter.crawl("seekda-like", url=registry.url)
    (tmp_path / "own.toml").write_text(PROFILE)
    hunter.crawl("seekda-like", url=registry.url, profile=tmp_path / "own.toml")

    assert web.seen[-2].headers["If-None-Match"]
    assert listed(hunter, "category") == {"Steady": "A service."}


def test_profile_with_python_reads_every_page(hunter, registry, web, tmp_path):
    registry.publish("Steady")
    with_etags(web)
    (tmp_path / "own.toml").write_text('extends = "seekda"\npython = "own.py"\n')
    (tmp_path / "own.py").write_text(OVERRIDE)
    for hunter.env["CATEGORY"] in ("first", "second"):
        hunter.crawl("seekda-like", url=registry.url, profile=tmp_path / "own.toml")

    assert listed(hunter, "category") == {"Steady": "second"}
