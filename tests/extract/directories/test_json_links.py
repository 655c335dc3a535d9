import pytest

from wsdlhunter.extract.directories.json_links import json_anchors

URL = "http://registry.test/api"
TWO = [{"name": "A"}, {"name": "B"}]


@pytest.mark.parametrize(
    ("query", "data", "following"),
    [
        ("", {"results": TWO, "next": "/api?p=2"}, "/api?p=2"),
        ("", {"_links": {"next": {"href": "?p=2"}}}, "?p=2"),
        ("", {"links": [{"rel": "next", "href": "/api?p=2"}]}, "/api?p=2"),
        ("?q=x", {"items": TWO, "offset": 0, "total": 3}, URL + "?q=x&offset=2"),
        ("?skip=2", {"items": TWO, "offset": 2, "count": 2}, URL + "?skip=4"),
        ("?offset=2", {"items": TWO, "offset": 2, "total": 4}, None),
        ("", {"data": TWO, "meta": {"current_page": 1, "last_page": 3}}, URL + "?page=2"),
        ("", {"data": TWO, "page": 1, "pages": 1}, None),
        ("?page=9", {"data": [], "page": 9}, None),
        ("", {"items": TWO, "nextPageToken": "a b"}, URL + "?pageToken=a+b"),
        ("", {"items": TWO, "next_cursor": None}, None),
    ],
)
def test_next_page(query, data, following):
    anchors = json_anchors(URL + query, data)
    assert next((href for href, element in anchors if element.text == "next"), None) == following


def test_link_goes_by_its_objects_name():
    [(href, element)] = json_anchors(URL, [{"name": "Nextcloud\0", "url": "services/7"}])
    assert (href, element.text) == ("services/7", "Nextcloud")
