import pytest

from tests.support.web import redirect
from wsdlhunter.errors import UserError
from wsdlhunter.scope.guard import Guard, address_in, zone_of

INSIDE = ["10.1.2.3", "192.168.0.1", "100.64.0.1", "127.0.0.1", "0.0.0.0", "224.0.0.1", "::1"]
INSIDE += ["::ffff:10.0.0.1", "64:ff9b::7f00:1", "fd00::1", "fec0::1", "2002:a00:1::", "::a00:1"]
LINK_LOCAL = ["169.254.7.7", "fe80::1", "::ffff:169.254.7.7"]
OLD_SPELLINGS = ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "127.0.0.1.", "a.localhost"]


def url_of(host):
    return f"http://[{host}]/" if ":" in host else f"http://{host}/"


def test_the_harness_sees_and_stops_a_connection_to_anything_else(network):
    assert network.user().failure("http://127.0.0.9:9/").reason == "refused"
    assert network.attempts == [("127.0.0.9", 9)]


@pytest.mark.parametrize("host", INSIDE + LINK_LOCAL + OLD_SPELLINGS)
def test_a_public_page_cannot_lead_inside(network, host):
    assert network.user(fence="").failure(url_of(host), zone="public").reason == "guard"
    assert (network.attempts, network.looked_up) == ([], [])


@pytest.mark.parametrize("address", INSIDE + LINK_LOCAL)
def test_nor_can_a_name_that_dns_points_inside(network, address):
    network.names["bait.example"] = [address]
    assert network.user(fence="").failure("https://bait.example/", zone="public").reason == "guard"
    assert network.attempts == []


@pytest.mark.parametrize("host", LINK_LOCAL)
def test_link_local_is_refused_even_if_typed_and_fenced_in(network, host):
    assert network.user(fence="0.0.0.0/0,::/0").failure(url_of(host)).reason == "guard"
    assert network.attempts == []


def test_only_the_allowed_addresses_of_a_name_are_tried(network):
    web = network.serve()
    network.names["mixed.example"] = ["10.0.0.1", "169.254.7.7", "127.0.0.1"]
    network.user(fence="").fetch(f"http://mixed.example:{web.server_port}/", zone="loopback")
    assert network.attempts == [("127.0.0.1", web.server_port)]


def test_dns_that_changes_its_answer_after_the_check_gains_nothing(network, monkeypatch):
    monkeypatch.setattr("wsdlhunter.net.resolver._KEEP_SECONDS", -1)
    user, answers = network.user(fence=""), [["10.0.0.1"], ["127.0.0.9"]]

    async def look_up(host):
        return answers.pop()

    user.client.directory.look_up = look_up
    assert user.failure("http://fickle.example/", zone="loopback").reason == "guard"
    assert (answers, network.attempts) == ([], [])


def test_an_open_connection_is_not_lent_to_a_url_of_another_class(network):
    web, user = network.serve(), network.user(fence="")
    user.fetch(web.url + "/")
    assert user.failure(web.url + "/again", zone="public").reason == "guard"
    assert web.targets == ["/"]


@pytest.mark.parametrize(
    ("location", "reason"),
    [
        ("http://10.0.0.1/", "guard"),
        ("//169.254.7.7/", "guard"),
        ("http://bait.example/", "guard"),
        ("file:///nowhere/a.wsdl", "bad-url"),
        ("ftp://10.0.0.1/", "bad-url"),
        ("http://[::1/", "bad-url"),
        ("/", "redirect-loop"),
    ],
)
def test_a_redirect_is_held_to_the_start_urls_class(network, location, reason):
    web = network.serve()
    web.routes["/"], network.names["bait.example"] = redirect(location), ["192.168.0.1"]
    assert network.user(fence="").failure(web.url, follow=True).reason == reason
    assert set(network.attempts) == {("127.0.0.1", web.server_port)}


@pytest.mark.parametrize("answer", [None, [], ["nonsense"]])
def test_a_name_without_an_address_is_a_dns_failure(network, answer):
    network.names |= {} if answer is None else {"void.example": answer}
    assert network.user(fence="").failure("http://void.example/").reason == "dns"


def test_a_name_outside_the_fence_is_not_even_looked_up(network):
    outcome = network.user(fence="*.corp.example,10.0.0.0/8").failure("http://other.example/")
    assert (outcome.reason, network.looked_up) == ("fence", [])
    assert "other.example:80" in outcome.detail


@pytest.mark.parametrize(
    ("fence", "host", "port", "admitted"),
    [
        ("Wiki.Example.", "wiki.example", 8080, True),
        ("wiki.example", "a.wiki.example", 80, False),
        ("wiki.example:8080", "wiki.example", 80, False),
        ("*.corp.example", "a.b.corp.example", 80, True),
        ("*.corp.example", "evilcorp.example", 80, False),
        ("*.corp.example", "corp.example", 80, False),
        ("a.example, *.corp.example:443,", "a.corp.example", 443, True),
        ("bücher.example", "xn--bcher-kva.example", 80, True),
        ("10.0.0.0/8", "10.9.9.9", 80, True),
        ("10.0.0.0/8", "::ffff:10.9.9.9", 80, True),
        ("10.0.0.0/8", "11.0.0.1", 80, False),
        ("10.0.0.0/8:8080", "10.0.0.1", 80, False),
        ("10.0.0.1:8080", "10.0.0.1", 8080, True),
        ("::1", "::1", 80, True),
        ("[::1]:81", "::1", 80, False),
        ("fd00::/8:81", "fd00::5", 81, True),
    ],
)
def test_fence_forms(fence, host, port, admitted):
    guard, address = Guard(fence), address_in(host) or address_in("172.16.0.1")
    refusal = guard.check_name(host, port) or guard.check_address(host, address, port, "public")
    assert (refusal is None) == admitted


@pytest.mark.parametrize("entry", ["http://a.example", "a b", "*", "10.0.0.0/33", "a:99999", "1.2"])
def test_a_bad_fence_is_refused_by_name(entry):
    with pytest.raises(UserError, match="WSDLHUNTER_FENCE cannot use"):
        Guard(f"ok.example,{entry}")


def test_global_addresses_are_public():
    hosts = ["93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
    assert {zone_of(address_in(host)) for host in hosts} == {"public"}
