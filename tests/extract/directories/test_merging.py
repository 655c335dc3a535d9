"""Pages read one by one, and their claims merged in any order."""

import random
from collections import defaultdict
from types import SimpleNamespace

import pytest

from tests.support.directories import Tree
from wsdlhunter.extract.directories.merging import Directory, location_of
from wsdlhunter.extract.directories.preview import read_alone
from wsdlhunter.items import Claim
from wsdlhunter.urls import url_key

SITE = "http://registry.test"
WSDL = "http://acme.test/quotes?wsdl"


def merged(claims):
    about, mentions = defaultdict(list), defaultdict(list)
    for claim in claims:
        about[url_key(claim.about or "")].append(claim)
        mentions[location_of(claim)].append(claim)
    directory = Directory(about)
    return [m.listing() for at, each in mentions.items() if at for m in directory.merge(each)]


def own(path, address=WSDL, **values):
    return Claim("page", SITE + path, SITE + path, values, address, "wsdl" in address)


def row(path, to=None, address=None, **values):
    return Claim("row", SITE + path, to and SITE + to, values, address, "wsdl" in (address or ""))


def subject(path, depth=1, **values):
    return Claim("subject", SITE + path, SITE + path, values, depth=depth)


@pytest.mark.parametrize("seed", range(3))
def test_provider_country_and_category_come_down_in_any_order(seed):
    web = SimpleNamespace(url=SITE, routes={})
    tree, claims, depths = Tree(web, 30), [], {"/": 0}
    queue = ["/"]
    for path in queue:
        outputs = read_alone(SITE + path, web.routes[path].encode(), "text/html", depths[path])
        claims += [each for each in outputs if isinstance(each, Claim)]
        for link in (each for each in outputs if getattr(each, "kind", "") == "page"):
            if not isinstance(link, Claim) and (to := link.url.removeprefix(SITE)) not in depths:
                depths[to] = depths[path] + link.hops
                queue.append(to)
    random.Random(seed).shuffle(claims)

    found = {e.wsdl_url: tuple(getattr(e, name) for name in tree.fields) for e in merged(claims)}

    assert found == tree.expected


def test_row_and_own_page_are_one_listing_at_the_plainest_url():
    [listing] = merged(
        [
            row("/list", "/s?id=1&from=2", WSDL, name="Quotes", provider="ACME Inc.", tags=["fx"]),
            own("/s?id=1&from=2", name="Quotes", provider="Acme"),
            own("/s?id=1", name="Quotes", provider="Acme"),
        ]
    )
    assert (listing.url, listing.provider, listing.tags) == (SITE + "/s?id=1", "Acme", ["fx"])


def test_one_wsdl_under_two_providers_is_two_listings_and_a_bare_mention_no_third():
    rows = [row("/list", None, WSDL, name="Quotes", provider=each) for each in ("Acme", "Bolt")]
    listings = merged([row("/news", None, WSDL), *rows])
    assert [(each.name, each.provider) for each in listings] == [
        ("Quotes", "Acme"),
        ("Quotes", "Bolt"),
    ]


@pytest.mark.parametrize("endpoint", ["http://acme.test/quotes", "http://gateway.test/q"])
def test_row_with_the_endpoint_joins_the_page_with_the_wsdl(endpoint):
    claims = [row("/list", "/s/1", endpoint, name="Quotes", category="Money"), own("/s/1")]
    assert [(e.name, e.wsdl_url, e.category) for e in merged(claims)] == [("Quotes", WSDL, "Money")]


def test_each_environment_on_a_services_page_is_a_listing_with_a_url_of_its_own():
    test = "http://test.acme.test/quotes?wsdl"
    listings = merged([own("/s/1", environment="Live"), own("/s/1", test, environment="Test")])
    assert [each.environment for each in listings] == ["Live", "Test"]
    assert len({each.url for each in listings}) == 2


def test_article_about_a_service_does_not_outrank_the_table_that_lists_it():
    table = row("/wiki", None, WSDL, name="Quotes", provider="Treasury")
    [listing] = merged([own("/blog/7", name="How we migrated"), table])
    assert (listing.name, listing.provider) == ("Quotes", "Treasury")


def test_hints_pass_through_a_redirect():
    claims = [subject("/v/acme", provider="Acme"), row("/v/acme", "/go/1", description="Rates.")]
    [listing] = merged([*claims, Claim("same", SITE + "/go/1", SITE + "/s/1"), own("/s/1")])
    assert (listing.provider, listing.description) == ("Acme", "Rates.")


def test_arrow_to_the_next_provider_hands_nothing_on():
    claims = [subject("/v/1", provider="Acme", country="Peru"), subject("/v/2", provider="Bolt")]
    claims += [Claim("same", SITE + "/v/1", SITE + "/v/2"), row("/v/2", None, WSDL)]
    [listing] = merged(claims)
    assert (listing.provider, listing.country) == ("Bolt", None)


def test_nameless_listing_takes_the_last_segment_of_its_address():
    [listing] = merged([row("/list", None, "net.tcp://app01:808/Stock%20Feed/")])
    assert listing.name == "Stock Feed"
