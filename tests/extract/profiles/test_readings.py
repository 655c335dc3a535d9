"""What a profile made of a page, as it is kept for the next run."""

from dataclasses import astuple
from datetime import date

import pytest

from wsdlhunter.extract.profiles import readings
from wsdlhunter.extract.profiles.loading import load_profile
from wsdlhunter.extract.registry import RegistryLink, RegistryPage
from wsdlhunter.items import Listing, Provider

LISTING = Listing(
    *("http://r.test/a", "天气\0\ud800", "Acme", "Peru", "Fares", ["a", "b"], "Travel"),
    *("http://s.test/?wsdl", 99.5, date(2008, 2, 29), {"Server": "IIS"}, ["http://t.test/"], "QA"),
)
PAGE = RegistryPage(
    "service",
    [RegistryLink("http://r.test/b", "provider", True, {"paged": {"total": None}})],
    [LISTING, Listing("http://r.test/c", "Bare")],
    [Provider("Acme", "Peru", "http://r.test/acme")],
    ["wsdl_url: no address found"],
    "quota",
)


def test_every_field_comes_back_from_text_that_any_database_takes():
    text = readings.dump(PAGE, "digest")

    assert all(astuple(PAGE))
    assert all(astuple(LISTING))
    assert readings.load(text, "digest") == PAGE
    assert text.isascii()
    assert text.isprintable()


def test_another_digest_is_a_miss():
    assert readings.load(readings.dump(PAGE, "one"), "two") is None


@pytest.mark.parametrize(
    "changed", [(b"<p>b", "u", {}), (b"<p>a", "v", {}), (b"<p>a", "u", {"k": 1})]
)
def test_digest_depends_on_each_argument(changed):
    profile = load_profile("seekda")

    assert readings.digest_of(profile, *changed) != readings.digest_of(profile, b"<p>a", "u", {})


def test_digest_depends_on_the_readers_source(monkeypatch):
    profile = load_profile("seekda")
    before = readings.digest_of(profile, b"")
    monkeypatch.setattr(readings, "_code_digest", readings._code_digest.__wrapped__)
    assert readings.digest_of(profile, b"") == before

    monkeypatch.setattr(readings, "_READERS", readings._READERS[1:])
    assert readings.digest_of(profile, b"") != before


@pytest.mark.parametrize("password", ["hunter2", "pässword"])
def test_page_that_shows_a_password_is_not_kept(password):
    listing = Listing("http://r.test/a", "A", description=f"Use http://bob:{password}@s.test/")

    assert readings.dump(RegistryPage("service", listings=[listing]), "digest") is None
