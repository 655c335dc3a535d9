import pytest

from tests.support.documents import schema, wsdl
from tests.support.mex import metadata
from tests.support.web import Reply, redirect, xml

HELP = "<title>Service</title>Metadata publishing for this service is currently disabled."


@pytest.mark.slow
def test_metadata_is_asked_for_last_and_fetched_again(web, hunter_on_each_database):
    hunter, operations = hunter_on_each_database, ["Get", "List"]

    def answer(name, content_type):
        def respond(handler):
            if not handler.headers.get("Content-Type", "").startswith(content_type):
                return Reply(status=415)
            root = wsdl(name, operations, schema_at="@", address=f"{web.url}/{name}.svc")
            return xml(metadata(schema(operations), root.replace("@", "")))

        return respond

    def posts():
        found = sorted(each.target for each in web.seen if each.method == "POST")
        assert all(b"transfer/Get" in each.body for each in web.seen if each.method == "POST")
        web.seen.clear()
        return found

    endpoints = ("/New.svc", "/Old.svc", "/Open.svc", "/Moved.svc")
    web.routes = dict.fromkeys(endpoints, HELP) | {
        "/": "".join(f'<a href="{each}">a</a>' for each in (*endpoints, "/form")),
        "/form": Reply(status=405),
        "/New.svc/mex": answer("New", "application/soap+xml"),
        "/Old.svc/mex": answer("Old", "text/xml"),
        "/Open.svc?singleWsdl": xml(wsdl("Open", address=f"{web.url}/Open.svc")),
        "/Moved.svc/mex": redirect("/elsewhere", 307),
    }
    hunter.crawl("site", url=web.url)
    assert posts() == []

    hunter.crawl("site", url=web.url, mex=1)
    assert posts() == ["/Moved.svc/mex", "/New.svc/mex", "/Old.svc/mex", "/Old.svc/mex"]
    rows = hunter.rows("SELECT name, wsdl_url FROM services WHERE complete ORDER BY name")
    assert [tuple(row) for row in rows[:2]] == [
        (name, f"{web.url}/{name}.svc/mex") for name in ("New", "Old")
    ]
    assert len(hunter.rows("SELECT id FROM services")) == 4  # No bare endpoint is left beside them.
    gaps = hunter.rows("SELECT url, count FROM gaps WHERE run_id = 2")
    assert [tuple(gap) for gap in gaps] == [(f"{web.url}/Moved.svc", 2)]  # With /form.

    operations.pop()
    hunter.crawl("monitor")
    assert posts() == ["/New.svc/mex", "/Old.svc/mex"]
    broken = hunter.column("SELECT DISTINCT service_id FROM changes WHERE severity = 'breaking'")
    assert len(broken) == 2
