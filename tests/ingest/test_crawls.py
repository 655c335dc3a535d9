import pytest

from tests.ingest.conftest import Desk
from tests.support.archives import importing, zipped
from tests.support.documents import schema, wsdl
from tests.support.web import Reply, Web, redirect, xml

SERVICES = """SELECT s.name, s.kind, s.wsdl_url, s.complete, s.stack, o.name FROM services s
    LEFT JOIN operations o ON o.service_id = s.id WHERE s.kind != 'listing' ORDER BY 3, 1, 6"""


def imported_from(crawled, **settings):
    desk = Desk(crawled.folder / "again")
    desk.take(crawled.folder / "warc", **settings)
    return desk.rows(SERVICES)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory, new_database):
    kit = {
        "wsdl\\a.wsdl": wsdl("Kit", schema_at="../XSD/My Types.xsd"),
        "xsd/my types.xsd": schema(),
        "root.wsdl": importing("part.wsdl", service="Root"),
        "part.wsdl": importing(),
        "leaving.wsdl": wsdl("Leaving", schema_at="../outside.xsd"),
        "cut.wsdl": wsdl()[:300],
    }
    zips = {
        "/kit.zip": zipped(kit),
        "/cut.zip": zipped(kit)[:-50],
        "/many.zip": zipped({f"{number}.wsdl": wsdl() for number in range(21)}),
    }
    with Web() as web, Desk(tmp_path_factory.mktemp("zips"), new_database()) as desk:
        web.routes |= {at: Reply(body, content_type="application/zip") for at, body in zips.items()}
        web.routes |= {
            "/": "".join(f'<a href="{at}">WSDL</a>' for at in [*zips, "/b?wsdl"]),
            "/b?wsdl": xml(wsdl("Proxied", schema_at="http://127.0.0.1:1/b?xsd=1")),
            "/b?xsd=1": redirect("/types"),
            "/types": xml(schema()),
        }
        desk.env["WSDLHUNTER_FENCE"] = f"127.0.0.1:{web.server_port}"
        desk.env |= {
            "WSDLHUNTER_MAX_ZIP_MEMBERS": "20",
            "WSDLHUNTER_WARC": str(desk.folder / "warc"),
        }
        desk.crawl("site", url=web.url)
        desk.web = web
        yield desk


def test_the_roots_in_a_crawled_zip_are_services(crawled):
    assert crawled.services() == {"Kit": True, "Root": True, "Leaving": False, "Proxied": True}
    urls = crawled.column("SELECT wsdl_url FROM services WHERE name = 'Kit'")
    assert urls == [crawled.web.url + "/kit.zip!/wsdl/a.wsdl"]


def test_nothing_is_fetched_for_a_member(crawled):
    assert not [each for each in crawled.web.targets if "!" in each or "outside" in each]


def test_a_bad_zip_or_member_leaves_its_reason(crawled):
    rows = crawled.rows("SELECT url, reason FROM urls WHERE state = 'error' AND url LIKE '%.zip%'")

    assert {url.removeprefix(crawled.web.url): reason for url, reason in rows} == {
        "/cut.zip": "bad-zip",
        "/many.zip": "zip-too-large",
        "/kit.zip!/cut.wsdl": "truncated",
    }


def test_a_site_crawls_warc_gives_the_same_services(crawled):
    assert imported_from(crawled, max_zip_members=20) == crawled.rows(SERVICES)


@pytest.mark.slow
def test_the_sample_crawls_warc_gives_the_same_services(desk):
    desk.env["WSDLHUNTER_WARC"] = str(desk.folder / "warc")
    desk.crawl("seekda-like")

    assert imported_from(desk) == desk.rows(SERVICES) != []
