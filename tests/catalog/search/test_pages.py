from functools import partial

import pytest

from tests.catalog.search.catalogs import add_page, new_catalog, page_key
from wsdlhunter.catalog.search import authority
from wsdlhunter.catalog.search.query import search_pages

MENU = ["home", "about", "contact"]


@pytest.fixture(scope="module")
def catalog(tmp_path_factory, new_database):
    with new_catalog(tmp_path_factory.mktemp("pages"), new_database()) as catalog:
        add = partial(add_page, catalog)
        add("home", "Welcome", [*MENU, "directory"])
        add("about", "We sell billing and more billing", MENU)
        add("contact", "Write to us", [*MENU, "guide"])
        add("orphan", "The SOAP guide", [*MENU, "orphan"])
        add("guide", "The SOAP guide", MENU)
        add("directory", "Services", [*MENU, "guide", "unkept", *(f"s{n}" for n in range(8))])
        for number in range(8):
            add(f"s{number}", "A service, with a guide to it and to SOAP", MENU)
        add("billing", "Billing Billing, 提供天气预报", title="Billing")
        add("elsewhere", "Another site", ["orphan"], source="other.example")
        catalog.write(partial(authority.update, source="site.example"))
        catalog.write(partial(authority.update, source="no-pages.example"))
        yield catalog


def search(catalog, query, **options):
    return catalog.read(lambda connection: search_pages(connection, query, **options))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"soap guide"', ["guide", "orphan"]),  # The same text, but only one is linked to.
        ("billing", ["billing", "about"]),
        ("billing -sell", ["billing"]),
        ("天气", ["billing"]),
    ],
)
def test_pages_rank_by_words_title_and_links(catalog, query, expected):
    assert [hit.url.rpartition("/")[2] for hit in search(catalog, query).hits] == expected


def test_a_rare_word_outweighs_a_common_one(catalog):
    results = search(catalog, "soap another", limit=1)

    [hit] = results.hits
    assert (results.total, hit.snippet, hit.marks) == (11, "Another site", [(0, 7)])


def test_a_page_that_leads_to_many_others_is_lifted_most(catalog):
    keys = {name: page_key(name) for name in ("directory", "s0", "billing", "unkept")}

    lifts = catalog.read(lambda connection: authority.lifts(connection, list(keys.values())))

    assert lifts.pop(keys["directory"]) == 200
    assert lifts.pop(keys["s0"], 0) < 100
    assert not lifts


def test_the_title_is_marked_and_the_snippet_does_not_repeat_it(catalog):
    hit = search(catalog, "billing").hits[0]

    assert (hit.title_marks, hit.snippet) == ([(0, 7)], "Billing, 提供天气预报")
