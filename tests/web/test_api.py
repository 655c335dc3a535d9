import csv
from io import BytesIO, StringIO

import pytest
from openpyxl import load_workbook

from tests.support.hunter import PROJECT


@pytest.fixture
def get(client):
    def get(path, status=200, **query):
        response = client.get("/api/v1" + path, params=query)
        assert response.status_code == status, response.text
        return response.json()

    return get


def _parameters(operation):
    return [each["name"] for each in operation.get("parameters", ())]


def _filled(route, stocked, service):
    [digest] = stocked.column("SELECT min(sha256) FROM documents")
    identity = 1 if "/runs/" in route else stocked.ids[service]
    return route.format(id=identity, sha256=digest, name="owner").removeprefix("/api/v1")


def test_paging_gives_each_service_once(get, stocked):
    pages = [get("/services", limit=10, offset=offset) for offset in (0, 10, 20, 30)]
    assert {each["total"] for each in pages} == {27}
    ids = [item["id"] for each in pages for item in each["items"]]
    assert ids == sorted(stocked.ids.values())


def test_search_with_filters_and_facets(get, stocked):
    [hit] = get("/search", q="parcel", country="Norway")["items"]
    assert hit["id"] == stocked.ids["Orders"]
    assert [hit["snippet"][start:end] for start, end in hit["marks"]] == ["parcels"]
    assert get("/search/facets", q="parcel")["country"] == [{"value": "Norway", "services": 1}]


def test_a_service_and_its_parts(get, stocked):
    path = f"/services/{stocked.ids['Orders']}"
    service = get(path)
    assert (service["state"], service["operation_count"]) == ("complete", 2)
    assert service["listings"][0]["availability"] == 12.5
    assert [each["percent"] for each in service["availability"]] == [100, 100]
    [refund] = get(path + "/operations", name="ref")["items"]
    assert refund["input"][0]["children"][0]["name"] == "key"
    assert stocked.site + "/soap" in refund["sample_request"]["curl"]
    newer, older = get(path + "/versions")["items"]
    assert [each["severity"] for each in newer["changes"]] == ["breaking", "compatible"]
    assert (older["number"], older["changes"]) == (1, [])
    assert sorted(each["target"] for each in get(path + "/probes")["items"]) == ["endpoint", "wsdl"]


def test_runs_and_what_they_found(get):
    assert [run["spider"] for run in get("/runs")["items"]] == ["monitor", "seekda-like"]
    assert get("/runs/1")["failures"]["http-410"] == 20
    assert get("/runs/1/services")["total"] == 27
    assert get("/runs/1/failures", reason="http-410")["total"] == 20


def test_every_list_can_be_saved_with_all_its_rows(get, client, stocked):
    routes = get("/openapi.json")["paths"]
    lists = [path for path, methods in routes.items() if "format" in _parameters(methods["get"])]
    assert len(lists) > 20
    for route in lists:
        path = _filled(route, stocked, "Orders")
        total = get(path)["total"]
        text = client.get(f"/api/v1{path}?format=csv").content.decode("utf-8-sig")
        book = load_workbook(BytesIO(client.get(f"/api/v1{path}?format=xlsx").content))
        assert len(list(csv.reader(StringIO(text)))) == book.active.max_row == total + 1, path


def test_changes_since_a_time(get):
    assert get("/changes", since="2001-01-01", breaking=True)["total"] == 1
    assert get("/changes", since="2999-01-01T00:00:00+02:00")["total"] == 0


@pytest.mark.parametrize(
    ("path", "query", "status"),
    [
        ("/services/999/operations", {}, 404),
        ("/services/1/bundle.zip", {"version": 999}, 404),
        ("/runs/999/pages", {}, 404),
        ("/documents/" + "0" * 64, {}, 404),
        ("/nothing", {}, 404),
        ("/services", {"limit": 201}, 400),
        ("/inventory", {"format": "pdf"}, 400),
        ("/services", {"offset": 10**30}, 400),
        ("/changes", {"since": "soon"}, 400),
        ("/changes", {"since": "0001-01-01T00:00:00+05:00"}, 400),
    ],
)
def test_a_bad_request_gets_one_sentence_of_json(get, path, query, status):
    assert get(path, status, **query)["detail"].endswith(".")


def test_every_route_is_described_documented_and_answers(get, client, stocked):
    manual = (PROJECT / "docs" / "web.md").read_text("utf-8")
    for route, methods in get("/openapi.json")["paths"].items():
        assert list(methods) == ["get"] and methods["get"]["description"]
        assert f"`{route.removeprefix('/api/v1')}`" in manual
        path = _filled(route, stocked, "Hostile")
        for offset in (0, 2**62 - 1):
            assert client.get(f"/api/v1{path}?offset={offset}").status_code == 200, path
