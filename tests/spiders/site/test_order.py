"""The crawl learns where the services are, and that changes nothing but the order."""

from collections import Counter

import pytest

from tests.spiders.site.awkward import links
from tests.support import shaped_sites as sites
from tests.support.documents import wsdl
from tests.support.hunter import wait_until
from tests.support.web import redirect, xml

ONE_AT_A_TIME = {"delay": 0.001}
OWN_ACCORD = ("/robots.txt", "/sitemap.xml")


def ratio_to_breadth_first(hunter, web, site):
    hunter.start("site", url=web.url, **ONE_AT_A_TIME)
    ours = wait_until(lambda: sites.requests_needed(site, web.targets))
    return ours / sites.requests_needed(site, sites.breadth_first(site))


@pytest.mark.parametrize(
    "shape",
    ["places", *(pytest.param(each, marks=pytest.mark.slow) for each in ("slugs", "queries"))],
)
def test_services_are_found_early_where_no_word_hints_at_them(hunter, web, shape):
    sites.serve(web, site := getattr(sites, shape)(3000))
    assert ratio_to_breadth_first(hunter, web, site) < 0.4


@pytest.mark.slow
def test_a_link_that_redirects_keeps_its_turn(hunter, web):
    sites.serve(web, site := sites.places(3000))
    answer = web.fallback

    def add_slash(handler):
        if handler.path.startswith("/node/") and "?" not in handler.path:
            if not handler.path.endswith("/"):
                return redirect(handler.path + "/")
            handler.path = handler.path.rstrip("/")
        return answer(handler)

    web.fallback = add_slash
    assert ratio_to_breadth_first(hunter, web, site) < 2 * 0.4


@pytest.mark.slow
def test_two_workers_and_a_kill_still_read_every_page(hunter_on_each_database, web):
    hunter = hunter_on_each_database
    sites.serve(web, site := sites.slugs(1500))
    killed = hunter.start("site", url=web.url)
    wait_until(lambda: len(web.targets) > 300)
    other = hunter.start("site", url=web.url)
    wait_until(lambda: "run 1" in other.log)
    killed.kill()
    other.finish()

    assert set(web.targets) - set(OWN_ACCORD) == set(sites.breadth_first(site))
    assert hunter.column("SELECT count(*) FROM services") == [site.wsdls]
    assert hunter.rows("SELECT * FROM wh_pattern") == hunter.rows("SELECT * FROM wh_outlinks") == []


def test_depth_is_by_the_shortest_way_even_if_that_is_found_last(hunter_on_each_database, web):
    hunter = hunter_on_each_database
    web.routes = {
        "/": links("/api", "/news"),
        "/api": links("/api-1"),
        "/api-1": links("/api-2"),
        "/api-2": links("/api-3"),
        "/api-3": links("/list"),
        "/news": links("/api-2"),  # The way to the list is one step shorter from here.
        "/list": links("/s?wsdl", "/beyond"),
        "/s?wsdl": xml(wsdl("S")),
    }

    hunter.crawl("site", url=web.url, depth=4, **ONE_AT_A_TIME)

    assert web.targets.index("/api-3") < web.targets.index("/news")
    assert hunter.column("SELECT name FROM services") == ["S"]
    assert hunter.rows("SELECT url, count FROM gaps") == [(web.url + "/beyond", 1)]
    assert [path for path, times in Counter(web.targets).items() if times > 1] == ["/api-3"]


def test_depth_limit_keeps_the_pages_that_breadth_first_would(hunter, web):
    site = sites.Site(1)
    paths = [f"/{site.word()}/{n}" for n in range(600)]
    site |= {path: [] for path in paths}
    for page in site:
        for text in ("Integration API", "Developers", "Company", "News archive"):
            site.add(page, site.chance.choice(paths), text=text)
    sites.serve(web, site)
    level = within = {"/"}
    for _ in range(4):
        level = {href for path in level for href, *_ in site[path] if href in site} - within
        within = within | level

    hunter.crawl("site", url=web.url, depth=4, **ONE_AT_A_TIME)

    assert {path for path in web.targets if path in site} == within
