import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import zeep

from wsdlhunter.extract.profiles.loading import load_profile
from wsdlhunter.extract.registry import read_page
from wsdlhunter.sample.generated import generated_registry
from wsdlhunter.sample.model import DOCUMENTS, FAULTS
from wsdlhunter.sample.server import serve
from wsdlhunter.sample.site import DECOYS

ORIGIN = "http://sample.localhost"


class Client(zeep.Transport):
    """Reaches the sample server and nothing else."""

    def __init__(self, server):
        super().__init__()
        self.server = server
        self.connection = HTTPConnection("127.0.0.1", server.port, timeout=10)

    def ask(self, target, method="GET", **headers):
        self.connection.request(method, target, headers={"Host": "sample.localhost", **headers})
        response = self.connection.getresponse()
        return response, response.read()

    def load(self, url):
        assert url.startswith(f"{ORIGIN}/")
        response, body = self.ask(url.removeprefix(ORIGIN))
        assert response.status == 200
        return body


@pytest.fixture(params=[None, 70], ids=["shipped", "generated"])
def client(request):
    with serve(request.param) as server:
        client = Client(server)
        with closing(client.connection):
            yield client


def test_seekda_profile_reads_back_the_whole_model(client):
    profile, listings, countries = load_profile("seekda"), [], {}
    queue = [(f"{ORIGIN}/", None, None)]
    for url, context, page_type in queue:
        page = read_page(profile, url, client.load(url), "", context, page_type)
        assert not page.warnings
        queue += [(link.url, link.context, link.page_type) for link in page.links]
        listings += page.listings
        countries.update({each.name: each.country for each in page.providers})

    registry, requests = client.server.registry, client.server.requests
    found = {each.url: each for each in listings}
    assert len(listings) == len(registry.services)
    for service in registry.services:
        listing = found[ORIGIN + service.path]
        for field in ("name", "description", "availability", "monitored_since"):
            assert getattr(listing, field) == getattr(service, field)
        assert (listing.provider, tuple(listing.tags)) == (service.provider.name, service.tags)
        assert listing.wsdl_url == ORIGIN + service.wsdl_path
    assert countries == {each.name: each.country for each in registry.providers}
    assert any("tab=servicelist" in target for target in requests)
    assert not any(target.startswith(DECOYS) for target in requests)
    assert set(requests.values()) == {1}


def test_live_wsdls_load_in_zeep_with_all_their_imports(client):
    live = [service for service in client.server.registry.services if not service.fault]
    for service in live:
        ports = zeep.Client(ORIGIN + service.wsdl_path, transport=client).wsdl.services
        assert ports[service.name].ports
        for port in ports[service.name].ports.values():
            assert port.binding_options["address"] == service.address
            assert list(port.binding.all()) == [each.name for each in service.operations]
    assert set(client.server.requests) == {path for each in live for path in each.document_paths}
    assert {service.stack for service in live} == set(DOCUMENTS)


def test_dead_services_fail_as_the_model_says(client):
    dead = [service for service in client.server.registry.services if service.fault]
    for service in dead:
        response, body = client.ask(service.wsdl_path)
        assert str(response.status) == service.fault.replace("parked", "200")
        assert b"definitions" not in body
    assert {service.fault for service in dead} == set(FAULTS)


def test_unchanged_page_is_not_sent_again(client):
    response, _ = client.ask("/providers", "HEAD")
    again, body = client.ask("/providers", **{"If-None-Match": response.headers["ETag"]})
    assert (again.status, body) == (304, b"")


def test_unknown_addresses_are_not_found(client):
    for target in ("/x", "/providers/x-999.example", "/providers/a/B_1", "/hosts/a/B_1.asmx?wsdl"):
        assert client.ask(target)[0].status == 404
    assert client.ask("/providers", "POST")[0].status == 405


def test_kept_alive_connection_ends_with_the_server():
    with serve() as server:
        client = Client(server)
        client.ask("/")
    with closing(client.connection), pytest.raises(ConnectionError):
        client.ask("/")


@pytest.mark.parametrize("size", [0, 1, 3, 66, 200_000])
def test_providers_share_out_exactly_the_services_asked_for(size):
    registry = generated_registry(size)
    assert len(registry.services) == size
    assert [each.service_numbers.stop for each in registry.providers[-1:]] == [size][:size]
    for service in registry.services[-5:]:
        assert registry.find_service(service.provider.name, service.name) == service


def test_seed_decides_the_generated_services():
    first, same, other = (list(generated_registry(9, seed).services) for seed in (1, 1, 2))
    assert first == same != other


def test_module_serves_and_prints_its_address():
    command = [sys.executable, "-m", "wsdlhunter.sample", "--services", "3"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = urlsplit(process.stdout.readline().strip())
            with closing(HTTPConnection(url.netloc, timeout=10)) as connection:
                connection.request("GET", url.path)
                assert b".example" in connection.getresponse().read()
        finally:
            process.terminate()
