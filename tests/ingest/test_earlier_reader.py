"""A catalog that an earlier reader filled gets no change or version that did not happen."""

from dataclasses import replace

import pytest

from tests.support.archives import packed, response
from tests.support.documents import schema, wsdl
from tests.support.web import xml
from wsdlhunter.catalog import migrate
from wsdlhunter.catalog.database import Catalog
from wsdlhunter.catalog.recording import readings
from wsdlhunter.config import Config

H = "http://h.test"
VERSIONS = "SELECT service_id, id, captured_at, contract FROM versions ORDER BY id"
CHANGES = "SELECT version_id, description FROM changes ORDER BY 1, 2"
SPARE = '<soap:address location="http://spare.example/"/></port>'


@pytest.fixture
def earlier(monkeypatch):
    """Import as a reader whose hashes are all different, and that keeps a port's first address."""

    def take(desk, *names):
        parse = readings._parse_service

        def parse_as_before(service, url):
            found = parse(replace(service, endpoints=service.endpoints[:1]), url)
            return replace(found, contract=found.contract[::-1])

        with monkeypatch.context() as patch:
            patch.setattr(readings, "READER", 1)
            patch.setattr(readings, "_parse_service", parse_as_before)
            desk.take(*names)

    return take


@pytest.mark.parametrize("ending", ["", "<!-- regenerated -->"])
def test_same_contract_keeps_its_version_and_is_read_better(desk, earlier, ending):
    text = wsdl().replace("</port>", SPARE)
    desk.write({"a.wsdl": text})
    earlier(desk, "a.wsdl")
    versions = desk.rows(VERSIONS)
    desk.write({"a.wsdl": text + ending})
    desk.take("a.wsdl")
    assert (desk.rows(VERSIONS), desk.rows(CHANGES)) == (versions, [])
    assert len(desk.rows("SELECT address FROM endpoints")) == 2

    desk.write({"a.wsdl": text.replace("urn:Get", "urn:Fetch")})
    desk.take("a.wsdl")
    assert desk.rows(VERSIONS)[:-1] == versions
    assert [row[1] for row in desk.rows(CHANGES)] == [
        "Get: SOAP action changed from urn:Get to urn:Fetch"
    ]


def test_archive_keeps_its_history(desk, earlier):
    root = wsdl(schema_at="a.xsd")
    records = [response(f"{H}/q", root, year) for year in (2008, 2009, 2012)]
    records += [response(f"{H}/a.xsd", schema(), 2007)]
    records += [response(f"{H}/a.xsd", schema(field_type="int"), 2013)]
    more = [response(f"{H}/a.xsd", schema(), 2008), response(f"{H}/q", root, 2009)]
    desk.write({"a.warc.gz": packed(records), "b.warc.gz": packed(more)})
    earlier(desk, "a.warc.gz")
    before = desk.rows(VERSIONS), desk.rows(CHANGES)
    assert [len(rows) for rows in before] == [2, 1]
    for names, fresh in ((["b.warc.gz"], False), (["a.warc.gz"], True)):
        desk.take(*names, fresh=fresh)
        assert (desk.rows(VERSIONS), desk.rows(CHANGES)) == before


def test_upgrade_lets_a_new_copy_match_an_old_service(desk_on_each_database, earlier, monkeypatch):
    desk = desk_on_each_database
    desk.write({"a.wsdl": wsdl(), "b.wsdl": wsdl()})
    earlier(desk, "a.wsdl")
    versions = desk.rows(VERSIONS)
    monkeypatch.setattr(migrate, "_FIRST_WITH_INVENTORY", "9999")
    with Catalog.open(Config(desk.db)) as catalog:
        catalog.write(migrate.upgrade)
    desk.take("b.wsdl")
    assert desk.column("SELECT copy_of FROM services") == [versions[0].service_id] * 2
    assert desk.rows(VERSIONS)[:1] == versions


@pytest.mark.slow
def test_crawl_of_unchanged_and_regenerated_wsdls_invents_nothing(hunter, registry):
    registry.publish("Steady", xml(wsdl("Steady"), ETag='"1"'))
    registry.publish("Regenerated")
    hunter.crawl("seekda-like", url=registry.url)
    hunter.rows("UPDATE wh_version SET contract = 'earlier', addresses = 1")
    hunter.rows("UPDATE wh_root SET fingerprint = 1")
    versions = hunter.rows(VERSIONS)
    registry.publish("Regenerated", xml(wsdl("Regenerated", documentation="New")))
    hunter.crawl("seekda-like", url=registry.url)
    assert (hunter.rows(VERSIONS), hunter.rows(CHANGES)) == (versions, [])
    assert 1 not in hunter.column("SELECT fingerprint FROM wh_root")
