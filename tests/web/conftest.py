import pytest

from tests.support.documents import Registry, schema, wsdl
from tests.support.hunter import Hunter
from tests.support.serving import visitor
from tests.support.web import Reply, Web, xml

HOSTILE = '<script>alert(1)</script> "><img src=x onerror=alert(2)> [bold]\u202e\x9b31m {{ 7*7 }}'


@pytest.fixture(scope="session")
def stocked(tmp_path_factory, new_database):
    """A catalog with every kind of service, made by a crawl and a later run of the monitor."""
    with Web() as web, Hunter(tmp_path_factory.mktemp("web"), new_database()) as hunter:
        registry, soap = Registry(web), web.url + "/soap"

        def orders(*operations):
            return xml(wsdl("Orders", operations, address=soap, documentation="Tracks parcels."))

        web.routes["/types.xsd"] = xml(schema(["GetStockQuote"]))
        web.routes["/soap"] = "A SOAP endpoint"
        registry.publish("Orders", orders("Place", "Cancel"))
        registry.publish("Quotes", xml(wsdl("Quotes", ["GetStockQuote"], "/types.xsd", soap)))
        registry.publish("Mirror", xml(wsdl("Quotes", ["GetStockQuote"], "/types.xsd", soap)))
        registry.publish("Half", xml(wsdl("Half", schema_at="/lost.xsd", address=soap)))
        registry.publish("Dead", Reply("", 404))
        many, prose = [f"Op{n}" for n in range(45)], "<p>Many.</p><p>Too <b>many</b>.</p>"
        registry.publish("Big", xml(wsdl("Big", many, address=soap, documentation=prose)))
        hostile = wsdl(HOSTILE, address="javascript:alert(3)", documentation="Hostile " + HOSTILE)
        registry.publish("Hostile", xml(hostile), description=HOSTILE)
        for number in range(20):
            registry.publish(f"Unlisted{number}", Reply("", 410))
        web.routes["/providers/acme/Orders"] += (
            "<dl><dt>Country:</dt><dd>Norway</dd><dt>Availability:</dt><dd>12.5%</dd></dl>"
        )
        hunter.crawl("seekda-like", url=registry.url)
        web.routes["/Orders?wsdl"] = orders("Place", "Refund")
        hunter.crawl("monitor")
        listings = hunter.rows("SELECT name, service_id FROM listings")
        hunter.ids, hunter.site, hunter.hostile = dict(listings), web.url, HOSTILE
        yield hunter


@pytest.fixture(scope="session")
def client(stocked):
    with visitor(stocked) as client:
        yield client
