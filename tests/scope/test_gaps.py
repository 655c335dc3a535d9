"""Whose a linked host is, and the commands that are offered for gaps."""

import shlex
from ipaddress import ip_address

import pytest

from wsdlhunter.errors import UserError
from wsdlhunter.items import HostGap
from wsdlhunter.scope.gaps import is_sibling
from wsdlhunter.scope.remedies import Command, advice_lines, advise, carried, place_of_credentials
from wsdlhunter.scope.sites import Scope

HOME = "https://intranet.acme.co.uk/"


def gap(kind, url, *reasons):
    return HostGap(kind, url, HOME, 1, list(reasons or [kind]), None)


def given(command, flag):
    words = shlex.split(command)
    return dict(words[n + 1].split("=", 1) for n, word in enumerate(words) if word == flag)


@pytest.mark.parametrize(
    ("host", "zone", "expected"),
    [
        ("erp.acme.co.uk", "public", True),
        ("intranet.acme.co.uk:8443", "public", True),
        ("rival.co.uk", "private", False),
        ("erp01", "public", True),
        ("erp.acme.local", "private", True),
        ("10.1.2.3", "private", True),
        ("10.1.2.3", "public", False),
        ("8.8.8.8", "private", False),
        ("localhost:8080", "private", False),
        ("169.254.1.1", "private", False),
    ],
)
def test_a_sibling_is_told_by_its_domain_name_or_address(host, zone, expected):
    assert is_sibling(f"http://{host}/", HOME, zone) is expected


def test_a_name_of_another_domain_is_a_sibling_if_it_is_on_the_private_network():
    assert is_sibling("http://erp.old.com/", HOME, "private", [ip_address("10.0.0.7")])
    assert not is_sibling("http://b.github.io/", "https://a.github.io/", "public")


def test_a_cidr_holds_addresses_and_the_names_that_resolve_to_them():
    scope = Scope([HOME], "10.0.0.0/8, 192.168.1.0/24:8080, fd00::/8")
    scope.learn("erp", [ip_address("10.0.0.7")])
    inside = ["10.9.9.9", "erp:81", "192.168.1.5:8080", "[fd00::1]"]
    hosts = [*inside, "11.0.0.1", "hr", "192.168.1.5"]
    assert [host for host in hosts if scope.holds(f"http://{host}/")] == inside
    with pytest.raises(UserError, match="CIDRs"):
        Scope([HOME], "10.0.0.0/33")


def test_ten_thousand_hosts_give_a_short_list_whose_scope_covers_them():
    urls = [f"http://h{n}.acme.co.uk/" for n in range(5000)]
    urls += [f"http://10.1.{n // 250}.{n % 250}/" for n in range(5000)] + ["http://[fd00::1]/"]
    run = Command(1, "site", {"url": HOME, "scope": "erp", "fresh": "1"}, ("scope", "depth"))
    advice = advise([gap("out-of-scope", url) for url in urls], run)
    assert len("".join(advice_lines(advice))) < 600
    arguments = given(advice[0].command, "-a")
    assert arguments.keys() == {"url", "scope"}
    assert all(map(Scope([], arguments["scope"]).holds, [*urls, "http://erp/"]))


def test_crawled_text_stays_one_word_of_the_command():
    url = "http://a.example/$(reboot)';x"
    [advice] = advise([gap("script", url)], Command(1, "mine", {"pace": "full", "size": "3"}))
    assert shlex.split(advice.command)[:4] == ["wsdlhunter", "crawl", "--spider", "site"]
    assert given(advice.command, "-a") == {"url": url, "pace": "full", "render": "1"}


def test_a_command_carries_settings_but_no_secret():
    settings = {
        "WSDLHUNTER_DB": "postgresql://ann:s3cret@db/cat?sslmode=require&password=s3cret",
        "WSDLHUNTER_CREDENTIALS": '"a" = { token = "s3cret" }',
        "WSDLHUNTER_WEBHOOK": "https://hooks.example/s3cret",
        "AWS_SECRET_ACCESS_KEY": "s3cret",
        "WSDLHUNTER_FENCE": "*.acme.co.uk",
    }
    assert carried(settings) == {
        "WSDLHUNTER_DB": "postgresql://ann@db/cat?sslmode=require",
        "WSDLHUNTER_FENCE": "*.acme.co.uk",
    }


@pytest.mark.parametrize(
    ("setting", "named"),
    [("", "credentials.toml"), ("/etc/mine.toml", "/etc/mine.toml"), ("a = { token = 't' }", None)],
)
def test_a_login_is_added_to_the_credentials_that_the_run_had(setting, named):
    run = Command(
        1, "site", {"url": HOME}, ("scope", "depth"), credentials=place_of_credentials(setting)
    )
    [advice] = advise([gap("login", HOME)], run)
    assert given(advice.command, "-s").get("WSDLHUNTER_CREDENTIALS") == named


def test_the_fence_is_widened_and_each_limit_is_raised():
    limits = {"depth": 10, "WSDLHUNTER_MAX_LINKS": 50}
    run = Command(1, "site", {"url": HOME}, ("scope", "depth"), limits=limits, fence="a.example")
    gaps = [gap("unreachable", "http://b.example:81/", "fence"), gap("limit", HOME, *limits)]
    fence, limit = (each.command for each in advise(gaps, run))
    assert given(fence, "-s") == {"WSDLHUNTER_FENCE": "a.example,b.example:81"}
    assert given(limit, "-a")["depth"] == "20"
    assert given(limit, "-s") == {"WSDLHUNTER_MAX_LINKS": "100"}
