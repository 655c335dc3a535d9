"""Profiles for JSON and XML: rows, paging, entry and errors."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.catalogs import dataset, split
from wsdlhunter.errors import UserError
from wsdlhunter.extract.profiles.apis import entry_urls
from wsdlhunter.extract.profiles.loading import load_profile, matching_profile
from wsdlhunter.extract.registry import read_page

DOCS = (Path(__file__).parents[3] / "docs/profiles.md").read_text("utf-8")
API = re.findall(r"```toml\n(.*?)```", DOCS, re.DOTALL)[-1]
PAGING = 'paging = { offset = "skip", total = "total" }'
START = "http://r.test/api/services?limit=100"
SEARCH = "http://r.test/api/3/action/package_search"
CKAN, APICURIO = load_profile("ckan"), load_profile("apicurio")
FEED = """start = "feed"
[pages.feed]
format = "xml"
record = "listing"
rows = "//soapService"
next = "//link[@rel = 'next']"
fields = { name = "title", wsdl_url = "details/wsdlLocation", endpoint = "@at" }
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "api.toml").write_text(text)
        return load_profile(str(tmp_path / "api.toml"))

    return load


def items(numbers):
    return [{"id": n, "title": f"S{n}", "protocol": "SOAP"} for n in numbers]


def page_through(profile, answer):
    """The names found, the number of requests, and the warnings."""
    names, warnings, url, context = [], [], START, None
    for count in range(1, 30):
        page = read_page(profile, url, json.dumps(answer(split(url)[1])).encode(), "", context)
        names += [listing.name for listing in page.listings]
        warnings += page.warnings
        if not page.links:
            return names, count, warnings
        [link] = page.links
        url, context = link.url, json.loads(json.dumps(link.context))
    raise AssertionError("paging does not end")


def by_offset(query):
    return items(range(7)[int(query.get("skip", 0)) :][:3])


def by_page(first):
    return lambda query: items(range(7)[(int(query.get("p", first)) - first) * 3 :][:3])


@pytest.mark.parametrize(
    ("paging", "rows", "total", "requests"),
    [
        (PAGING, by_offset, 7, 3),
        (PAGING, by_offset, "7", 3),
        (PAGING, by_offset, None, 4),
        (PAGING, by_offset, 0, 4),
        ('paging = { page = "p", total = "total" }', by_page(1), 7, 3),
        ('paging = { page = "p", first = 0 }', by_page(0), None, 4),
        (
            'paging = { page = "p" }',
            lambda q: by_page(1)({"p": min(3, int(q.get("p", 1)))}),
            None,
            4,
        ),
    ],
)
def test_paging_reads_every_row_under_a_cap_and_ends(load, paging, rows, total, requests):
    profile = load(API.replace(PAGING, paging))
    names, count, warnings = page_through(profile, lambda q: {"items": rows(q), "total": total})
    assert (sorted(set(names)), count, warnings) == ([f"S{n}" for n in range(7)], requests, [])


def test_next_link_is_followed(load):
    def answer(query):
        at = int(query.get("cursor", 0))
        return {"items": items([at]), "links": {"next": f"?cursor={at + 1}" if at < 2 else None}}

    profile = load(API.replace(PAGING, 'next = "links.next"'))
    assert page_through(profile, answer) == (["S0", "S1", "S2"], 3, [])


@pytest.mark.parametrize(
    ("answer", "warning"),
    [
        (lambda query: {"items": items([1])}, "is it paged by skip?"),
        (lambda query: {"items": by_offset(query), "total": 50}, "ended at 7 of 50"),
    ],
)
def test_list_that_cannot_be_read_to_its_end_says_so(load, answer, warning):
    [said] = page_through(load(API), answer)[2]
    assert warning in said


def test_page_whose_rows_are_all_passed_over_does_not_end_the_list(load):
    body = json.dumps({"items": [{"id": 1, "protocol": "REST"}], "total": 2}).encode()
    page = read_page(load(API), START, body)
    assert (page.listings, [link.url for link in page.links]) == ([], [f"{START}&skip=1"])


@pytest.mark.parametrize("reply", [{"items": [], "total": 0}, {"items": None}, {}, [], None])
def test_empty_reply_gives_nothing(load, reply):
    assert page_through(load(API), lambda query: reply) == ([], 1, [])


@pytest.mark.parametrize(
    ("body", "reason"),
    [(b"", "empty"), (b"<html>", "web page"), (b'{"a": [', "not JSON"), (b"[" * 9999, "not JSON")],
)
def test_reply_that_is_not_json_says_what_it_is(load, body, reason):
    [warning] = read_page(load(API), START, body).warnings
    assert reason in warning


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_json_row_gives_fields_and_facts_in_any_encoding(load, encoding):
    row = {"id": "a/b ü", "title": {"de": "Größe", "en": "Size"}, "protocol": "soap"}
    row |= {"keywords": ["x", "y"], "free": True}
    body = json.dumps({"items": [row]}, ensure_ascii=False).encode(encoding)
    [found] = read_page(load(API), START, body).listings
    assert (found.name, found.tags) == ("Size", ["x", "y"])
    assert found.wsdl_url == "http://r.test/api/services/a%2Fb%20%C3%BC/wsdl"
    assert (found.facts["title.de"], found.facts["free"]) == ("Größe", "true")


def test_row_keeps_its_identity_when_it_moves_to_another_page(load):
    body = json.dumps({"items": items([1])}).encode()
    one, other = (read_page(load(API), url, body).listings for url in (START, f"{START}&skip=9"))
    assert one == other


def test_json_links_are_built_from_a_template(load):
    links = 'links = [{ select = "children", template = "services?in={id}", to = "list" }]'
    page = read_page(load(API.replace(PAGING, links)), START, b'{"children": [{"id": 4}, {}]}')
    assert [link.url for link in page.links] == ["http://r.test/api/services?in=4"]


def test_xml_is_read_without_namespaces_and_with_its_case(load):
    body = """<?xml version="1.0" encoding="GB2312"?>
    <!DOCTYPE feed [<!ENTITY e "expanded">]>
    <feed xmlns="urn:feed" xmlns:dc="urn:dc" xmlns:x="http://www.w3.org/1999/xlink">
    <link rel="next" x:href="?page=2"/>
    <soapService at="http://a.test/soap"><dc:title>天气 <!-- old -->&e;</dc:title>
    <details><wsdlLocation> a.wsdl </wsdlLocation></details></soapService></feed>"""
    page = read_page(load(FEED), "http://r.test/feed", body.encode("gb2312"))
    [found], [link] = page.listings, page.links
    assert (found.name, found.wsdl_url) == ("天气 &e;", "http://r.test/a.wsdl")
    assert (found.fallback_urls, link.url) == (
        ["http://a.test/soap?wsdl"],
        "http://r.test/feed?page=2",
    )
    assert found.facts["wsdlLocation"] == "a.wsdl"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"json"', '"jsno"', 'pages.list.format cannot be "jsno". Did you mean "json"?'),
        ('"items"', '"//item"', "pages.list.rows is not valid JMESPath"),
        ('"title"', '"upper(title)"', "fields.name.select is not valid JMESPath"),
        ('"title"', '{ label = "Title" }', "name.label is for HTML"),
        ("{id}", "{id", "template has a brace without its partner"),
        ('offset = "skip"', 'ofset = "skip"', 'Did you mean "offset"?'),
        ('offset = "skip"', 'offset = "skip", page = "p"', "must name one parameter"),
        ('offset = "skip"', 'offset = "skip", first = "1"', "first must be a whole number"),
        (PAGING, f'{PAGING}\nnext = "next"', "cannot go with next"),
        (PAGING, 'links = [{ to = "list" }]', "links[1].select is missing"),
        ('paths = ["api/services?limit=100"], ', "", "entry.paths is missing"),
        ("start =", 'imports = { list = "refs" }\nstart =', "imports needs list, name and"),
    ],
)
def test_mistake_is_reported_with_its_key(load, old, new, message):
    with pytest.raises(UserError) as caught:
        load(API.replace(old, new))
    assert message in str(caught.value)


@pytest.mark.parametrize("home", ["", "/data"])
@pytest.mark.parametrize(
    "path",
    ["", "/", "/dataset/a?x=1", "/api", "/api/3/", "/api/3/action", "/api/action/package_search"],
)
def test_any_address_of_a_ckan_portal_leads_to_its_search(home, path):
    first, second = entry_urls(CKAN, f"http://r.test{home}{path}")
    assert split(first)[0] == split(second)[0] == f"http://r.test{home}/api/3/action/package_search"
    assert "res_format:(WSDL OR " in split(first)[1]["fq"]


def test_users_own_query_is_kept():
    query = split(entry_urls(CKAN, f"{SEARCH}?q=tax+rates&rows=5")[0])[1]
    assert (query["q"], query["rows"], "fq" in query) == ("tax rates", "5", True)


@pytest.mark.parametrize(
    "path", ["", "/ui/", "/apis/registry/v3", "/apis/registry/v3/search/artifacts"]
)
def test_any_address_of_an_apicurio_server_leads_to_its_search(path):
    [url] = entry_urls(APICURIO, f"http://r.test{path}")
    assert url.startswith("http://r.test/apis/registry/v3/search/artifacts?artifactType=WSDL")


def test_api_addresses_choose_their_profile():
    paths = ("/x/api/3/action/package_search?q=a", "/apis/registry/v3", "/api/3/orders", "/api")
    found = [matching_profile(f"http://r.test{path}") for path in paths]
    assert found == ["ckan", "apicurio", None, None]


@pytest.mark.parametrize(
    ("resource", "is_listed"),
    [
        ({"format": ".wsdl"}, True),
        ({"format": "Web service (Soap)"}, True),
        ({"mimetype": "application/wsdl+xml"}, True),
        ({"url": "http://a.test/S.svc?singleWsdl"}, True),
        ({"url": "http://a.test/s.asmx?WSDL", "format": "API"}, True),
        ({"url": "http://a.test/how-to-read-a-wsdl.pdf", "format": "PDF"}, False),
        ({"format": "WMS"}, False),
    ],
)
def test_ckan_resource_is_told_by_format_or_address(resource, is_listed):
    entry = dataset("a", {"url": "http://a.test/x", **resource})
    body = json.dumps({"result": {"count": 1, "results": [entry]}}).encode()
    assert len(read_page(CKAN, SEARCH, body).listings) == is_listed


def test_error_in_a_successful_reply_is_the_apis_own():
    body = b'{"success": false, "error": {"rows": ["Must be a number"], "__type": "Invalid"}}'
    assert read_page(CKAN, SEARCH, body).error == "Must be a number; Invalid"


_NAMES = (
    "result",
    "results",
    "resources",
    "count",
    "url",
    "format",
    "name",
    "id",
    "tags",
    "groups",
)
_NAMES += ("artifacts", "artifactId", "groupId", "labels", "error")
_VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["wsdl", "\ud800", "http://[", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(_NAMES), inner),
    max_leaves=8,
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.dictionaries(st.sampled_from(_NAMES), _VALUES))
def test_values_of_any_type_give_listings_of_text(row):
    reply = {"result": {"results": [{**row, "resources": [{**row, "format": "wsdl"}]}]}}
    body = json.dumps({**reply, "artifacts": [row]}).encode()
    for profile in (CKAN, APICURIO):
        for found in read_page(profile, entry_urls(profile, "http://r.test/")[0], body).listings:
            assert all(isinstance(each, str) for each in (found.name, found.url, *found.tags))
