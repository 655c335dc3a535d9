from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import delete, update

from tests.catalog.search.catalogs import add_page, add_service, new_catalog
from wsdlhunter.catalog import migrate, reindex, schema
from wsdlhunter.catalog.columns import now
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.search import bitsets, index
from wsdlhunter.catalog.search.query import (
    Filters,
    facet_values,
    facets,
    prepare,
    search_pages,
    search_services,
)

FILLER = "Nothing of note is said here. " * 20


@pytest.fixture(scope="module")
def catalog(tmp_path_factory, new_database):
    with new_catalog(tmp_path_factory.mktemp("search"), new_database()) as catalog:
        add = partial(add_service, catalog)
        acme = {"provider": "Acme", "country": "Österreich", "tags": ["money", "live data"]}
        add(
            "Market",
            ["GetStockQuote"],
            acme | {"category": "Finance"},
            ["soap11", "soap12"],
            [(1, "endpoint", False), (2, "endpoint", True), (2, "endpoint", False)],
            stack="ASMX",
            fields="tickerSymbol",
        )
        add("Warehouse", ["CountStock", "QuotePrice"], protocols=["soap11"], stack="WCF")
        add("Stock", ["Stock", "StockStock"], documentation="Stock, stock and stock.")
        add("Tianqi", documentation="本服务提供天气预报。支持SOAP接口", host="tianqi.example")
        add("Skies", documentation="天空与空气")
        add("Meteo", documentation=f"{FILLER}Prévisions pour la météo. {FILLER}")
        add("Lost", listing={"description": "Sends faxes.", "tags": ["money"]}, kind="listing")
        add("globalweather", probes=[(1, "endpoint", True), (2, "endpoint", False)])
        add("Weather", ["ByZipCode", "Global"], probes=[(3, "wsdl", True)])
        add("Service1", wsdl_url="http://x.example/api/Invoice%20Export.asmx?WSDL")
        for host, gone_at in (("a", now()), ("b", None), ("c", None)):
            add("Parcels", host=f"{host}.example", copy_key=-7, stack="WCF", gone_at=gone_at)
        add("Courier", documentation="Sold on eBay, by FedEx.", fields="listOfSKUs shipToLine2Id")
        add_page(catalog, "a", "Stock quotes and 天气")
        yield catalog


@pytest.fixture
def empty(tmp_path, new_database):
    with new_catalog(tmp_path, new_database()) as catalog:
        yield catalog


def search(catalog, query="", *arguments, **options):
    return catalog.read(lambda c: search_services(c, query, *arguments, **options))


def names(catalog, query="", **filters):
    return [hit.name for hit in search(catalog, query, Filters(**filters)).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("stock quote", ["Market", "Warehouse", "Stock"]),
        ("getstockquote", ["Market"]),
        ('"stock quote"', ["Market"]),  # Not Warehouse, whose two operations only adjoin.
        ("“stock quotes” warehouse", ["Market"]),
        ("stock -quote", ["Stock"]),
        ('quote -"count stock"', ["Market"]),
        ("quote -CountStock", ["Market"]),
        ('fax "', ["Lost"]),
        ("fax NOT (unheard*", ["Lost"]),
        ("ticker", ["Market"]),
        ("acme", ["Market"]),
        ("finance", ["Market"]),
        ("live", ["Market"]),
        ("invoices", ["Service1"]),
        ("PREVISION", ["Meteo"]),
        ("天气", ["Tianqi"]),
        ("明天天气预报", ["Tianqi"]),
        ('"供天气"', ["Tianqi"]),
        ('"支持SOAP接"', ["Tianqi"]),
        ('"天气报"', []),
        ("报", ["Tianqi"]),
        ("天 -空", ["Tianqi"]),
        ("weather", ["Weather", "globalweather"]),
        ("zipcode", ["Weather"]),
        ("?!", []),
    ],
)
def test_a_query_finds_services_best_first(catalog, query, expected):
    assert names(catalog, query) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("FedEx", {"Courier"}),
        ("eBay", {"Courier"}),
        ("SKUs", {"Courier"}),
        ("listOfSKUs", {"Courier"}),
        ("shipToLine2Id", {"Courier"}),
        ('"by FedEx"', {"Courier"}),
        ('"FedEx by"', set()),
        ("sold -FedEx", set()),
        ("StockQuote", {"Market"}),
        ("FaxTicker", {"Lost", "Market"}),  # Nothing has it whole.
    ],
)
def test_the_case_of_a_query_never_counts(catalog, query, expected):
    assert set(names(catalog, query)) == expected
    assert search(catalog, query) == search(catalog, query.lower())
    assert search(catalog, query) == search(catalog, query.upper())


def test_a_hyphen_inside_a_word_excludes_nothing(catalog):
    assert names(catalog, "stock-quote") == names(catalog, "stock quote")


def test_only_exclusions_list_the_rest(catalog):
    assert set(names(catalog)) - set(names(catalog, "-stock")) == {"Market", "Warehouse", "Stock"}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"provider": "ACME"}, ["Market"]),
        ({"country": "osterreich"}, ["Market"]),
        ({"host": "tianqi.example"}, ["Tianqi"]),
        ({"tag": "money"}, ["Market", "Lost"]),
        ({"tag": "live"}, []),
        ({"protocol": "soap11", "stack": "wcf"}, ["Warehouse"]),
        ({"has_wsdl": False}, ["Lost"]),
        ({"up": True}, ["Market"]),
        ({"up": False}, ["globalweather"]),
        ({"provider": "\0'%"}, []),
        ({"provider": " ", "tag": "live  data"}, ["Market"]),
    ],
)
def test_filters(catalog, filters, expected):
    assert names(catalog, **filters) == expected


def test_copies_are_one_hit_unless_asked_for(catalog):
    once, each = search(catalog, "parcel"), search(catalog, "parcel", copies=True)
    on_c = search(catalog, "parcel", Filters(host="c.example"))

    assert (once.total, [hit.copies for hit in once.hits]) == (1, [2])
    assert (each.total, len(each.hits)) == (3, 3)
    assert [hit.host for hit in on_c.hits] == ["c.example"]


def test_a_live_copy_stands_for_one_that_has_gone(catalog):
    assert [hit.host for hit in search(catalog, "parcel").hits] == ["b.example"]
    assert [hit.gone for hit in search(catalog, "parcel", copies=True).hits] == [False, False, True]


@pytest.mark.parametrize("query", ["", "stock parcel"])
def test_a_facet_counts_the_hits_that_choosing_it_gives(catalog, query):
    found = catalog.read(lambda connection: facets(connection, query, Filters()))

    assert found["stack"] == [("WCF", 2), ("ASMX", 1)]
    assert found["protocol"] == [("soap11", 2), ("soap12", 1)]
    for name, values in found.items():
        for value, number in values:
            chosen = {"true": True, "false": False}.get(value, value)
            assert search(catalog, query, Filters(**{name: chosen})).total == number


@pytest.mark.parametrize("copies", [False, True])
def test_spellings_of_a_value_are_counted_as_the_filter_takes_them(empty, copies):
    for number, tags in enumerate([["Météo"], ["meteo", "METEO"], ["meteo"], []]):
        add_service(empty, f"S{number}", listing={"tags": tags}, copy_key=1 + number // 2)
        empty.read(partial(facets, query="", copies=copies))
    total = search(empty, "", Filters(tag="meteo"), copies=copies).total

    assert total == (3 if copies else 2)
    assert empty.read(partial(facets, query="", copies=copies))["tag"] == [("Météo", total)]
    assert empty.read(lambda c: facet_values(c, "tag", "", Filters(), copies)) == [("Météo", total)]
    assert names(empty, "", tag="-") == ["S3"]


def test_a_snippet_has_no_html(empty):
    add_service(empty, "Doors", documentation="Opens <b>doors</b>.</p><p>Fails if locked.")
    assert search(empty, "locked").hits[0].snippet == "Opens doors. Fails if locked."


def test_pages_of_results_join_up(catalog):
    parts = [search(catalog, limit=4, offset=offset) for offset in (0, 4, 8, 10**30)]

    assert [hit for part in parts for hit in part.hits] == search(catalog).hits
    assert {part.total for part in parts} == {12}


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("stock quotes", ["StockQuote"]),
        ("prevision", ["Prévisions"]),
        ("天气预报", ["天气预报"]),
        ("供", ["供"]),
    ],
)
def test_the_snippet_shows_the_match(catalog, query, marked):
    hit = search(catalog, query).hits[0]

    assert [hit.snippet[start:end] for start, end in hit.marks] == marked
    assert len(hit.snippet) <= 202


def test_the_snippet_says_what_a_service_does_when_only_its_name_matches(catalog):
    [hit] = search(catalog, "lost").hits

    assert (hit.snippet, hit.marks, hit.name_marks) == ("Sends faxes.", [], [(0, 4)])


def test_a_tag_that_matches_is_shown_with_the_description(catalog):
    assert search(catalog, "money -stock").hits[0].snippet == "money · Sends faxes."


SYNTAX = ["stock", "天", "气", "é", *"\"'-*:&|!()^\\%_¦\0\ud800 ", "AND", "NEAR(", "<->", "ﷺ"]


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.text() | st.lists(st.sampled_from(SYNTAX), max_size=12).map("".join))
@example("x" * 100_000)
@example(" ".join(f'w{n} -n{n} "a {n}"' for n in range(5000)))
@example("天" + "\u0301" * 1900)
def test_any_string_searches(catalog, query):
    with catalog.reading() as connection:
        results = search_services(connection, query), search_pages(connection, query)
        counts = facets(connection, query)

    assert sum(number for _, number in counts["has_wsdl"]) == results[0].total
    for result in results:
        assert len(result.hits) == result.total
        assert all(0 <= a < b <= len(hit.snippet) for hit in result.hits for a, b in hit.marks)


def test_the_index_follows_each_commit(empty):
    def commit(statement, number):
        where = statement.where(schema.service.c.id == number)
        empty.write(lambda c: (c.execute(where), reindex.services(c, [number])))

    empty.read(prepare)
    first = add_service(empty, "FaxOut", stack="WCF", copy_key=5000)
    empty.read(prepare)
    assert names(empty, "fax") == ["FaxOut"]
    second = add_service(empty, "FaxIn", copy_key=6000)
    assert names(empty, "fax") == ["FaxOut", "FaxIn"]
    commit(update(schema.service).values(name="Telex", stack="Axis"), first)
    assert (names(empty, "fax"), names(empty, "telex", stack="Axis")) == (["FaxIn"], ["Telex"])
    commit(update(schema.service).values(stack="Axis"), second)
    assert names(empty, stack="Axis") == ["Telex", "FaxIn"]
    commit(update(schema.service).values(copy_key=5000), second)
    assert search(empty).total == 1
    assert empty.read(partial(facets, query=""))["stack"] == [("Axis", 1)]
    commit(delete(schema.service), first)
    assert (names(empty), search(empty, "telex").total) == (["FaxIn"], 0)


@pytest.mark.parametrize("numbers", [[], [0, 9, 70_001], range(3, 500, 5)])
def test_few_and_many_rows_become_the_same_sets(numbers):
    sets = enumerate(bitsets.dealt(numbers, 8))

    assert {each * 8 + way for way, ids in sets for each in bitsets.members(ids)} == set(numbers)


def test_writers_and_searchers_at_once_miss_nothing(empty):
    def work(number):
        add_service(empty, f"Fax{number}")
        return f"Fax{number}" in names(empty, "fax")

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(20)))


def test_a_huge_text_is_found_by_its_beginning(empty):
    ideographs = (chr(0x4E00 + n // 400) + chr(0x6000 + n % 400) for n in range(60_000))
    add_service(empty, "Big", documentation=f"opening words {'z' * 9000} {''.join(ideographs)}")

    assert names(empty, '"opening words"') == ["Big"]


def test_rebuilding_gives_the_same_results(catalog):
    before = search(catalog, "stock 天气 parcels")

    catalog.write(index.rebuild)

    assert search(catalog, "stock 天气 parcels") == before
    assert catalog.read(lambda connection: search_pages(connection, "stock")).total == 1


def test_a_catalog_from_before_the_index_is_indexed_when_opened(tmp_path, new_database, catalog):
    config = replace(catalog.config, db=new_database() or str(tmp_path / "old.db"))
    row = {"location": 1, "name": "OldFax", "kind": "listing", "complete": False}
    with Catalog(config) as old:
        old.write(partial(migrate.upgrade, target="0001"))
        statement = schema.service.insert().values(first_seen=now(), last_seen=now(), **row)
        old.write(lambda connection: connection.execute(statement))

    with Catalog.open(config) as opened:
        assert names(opened, "fax") == ["OldFax"]
