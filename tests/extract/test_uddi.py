"""The walk through a registry, with its calls made in process."""

import json
from collections import deque
from dataclasses import asdict, dataclass, field

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.uddi import SOAP, Binding, Business, Model, Service, Uddi, key_of
from wsdlhunter.extract.uddi.calls import FIND_BUSINESS, Call, envelope, find_all
from wsdlhunter.extract.uddi.narrowing import Doubt
from wsdlhunter.extract.uddi.replies import open_reply
from wsdlhunter.extract.uddi.walk import Walk
from wsdlhunter.items import Link, Listing, Outcome, Provider

AWKWARD = [
    *("Acme", "acme", "ACME Ltd", "Acme 2", "Acme  & Co", "Acme-East", "Acmé", "Acme_1", "Acme_2"),
    *("3M", "7-Eleven", "100% Wool", "1000 Lakes", "(Old) Post", "_test", "[x]", "a\\b", "~z"),
    *("Ökobank", "Österreich", "école", "Łódź", "Ωmega", "Банк", "банка", "Бюро", "Москва"),
    *(f"Branch {number:02}" for number in range(14)),
]
FIRST = find_all(3, FIND_BUSINESS)


@dataclass
class Walked:
    calls: int = 0
    steps: list = field(default_factory=list)

    def of(self, kind):
        return [step for step in self.steps if isinstance(step, kind)]

    @property
    def providers(self):
        return sorted(provider.name for provider in self.of(Provider))


def walk(server):
    result, made, met = Walked(), set(), set()
    walker = Walk("http://r.test/inquiry", lambda key: key not in met and not met.add(key))
    queue = deque([find_all(server.version, FIND_BUSINESS)])
    while queue:
        stored = json.dumps(asdict(queue.popleft()), sort_keys=True)
        if stored in made:
            continue
        made.add(stored)
        call = Call(**json.loads(stored))
        reply = open_reply(call, server.answer(envelope(call))[0].encode(), "text/xml")
        for step in (walker.refused if isinstance(reply, Outcome) else walker.answered)(
            call, reply
        ):
            (queue if isinstance(step, Call) else result.steps).append(step)
        assert len(made) < 20_000, "the walk does not end"
    assert server.invalid == []
    result.calls = len(made)
    return result


def named(names):
    return [Business(name, key=key_of(str(n))) for n, name in enumerate(names)]


def tidied(names):
    return sorted(" ".join(name.split()) for name in names)


def only_listing(*bindings, version=3, models=None, **details):
    server = Uddi([Business("Acme", [Service("S", list(bindings), **details)])], version)
    server.models = models or {}
    [listing] = walk(server).of(Listing)
    return listing


def addresses(listing):
    return [listing.wsdl_url, *listing.fallback_urls]


@pytest.mark.parametrize(
    "quirks",
    [
        {},
        {"order": str.lower},
        {"order": str.upper, "folds_case": False},
        {"folds_case": False, "sql_wildcards": True},
        {"order": str.lower, "sql_wildcards": True},
        {"order": lambda name: [each for each in name.lower() if each.isalnum()]},
        {"version": 3, "pages": False},
    ],
)
def test_narrowing_finds_every_name_once(quirks):
    names = tidied(AWKWARD)
    assert walk(Uddi(named(names), **{"version": 2, "cap": 4, **quirks})).providers == names


def test_narrowing_finds_chinese_names_hidden_between_both_ends():
    names = sorted(["一汽", "万科", "上海电力", "东方航空", "中国天气", "中国银行", "丰田", "乐视"])
    result = walk(Uddi(named(names), 2, cap=2))
    assert (result.providers, result.of(Doubt)) == (names, [])


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.text("aAb1 -_", min_size=1, max_size=4).map(lambda s: " ".join(s.split()))),
    st.sampled_from([str, str.lower]),
    st.booleans(),
)
def test_narrowing_loses_nothing_or_says_so(names, order, folds_case):
    names = sorted(filter(None, names))
    result = walk(Uddi(named(names), 2, cap=3, order=order, folds_case=folds_case))
    assert result.providers == names or result.of(Doubt)


def test_prefix_that_is_a_word_of_its_own_raises_no_doubt():
    names = sorted(["Bank", "Bank A", "Bank B", "Bank C", "Banka", "Banker", "Banking", "Banks"])
    result = walk(Uddi(named(names), 2, cap=2))
    assert (result.providers, result.of(Doubt)) == (names, [])


def test_list_that_both_ends_cover_is_not_narrowed():
    server = Uddi(named(f"B{n:02}" for n in range(15)), 2, cap=10)
    assert len(walk(server).providers) == 15
    assert server.asked.count("find_business") == 2


def test_registry_that_ignores_the_sort_order_is_searched_through_its_services_too():
    names = ["Alpha", "Beta", "Gamma", "9 Lives", "Ökobank", "中国天气"]
    businesses = [Business(name, [Service(f"S{n}")]) for n, name in enumerate(names)]
    result = walk(Uddi(businesses, 2, cap=3, sorts_descending=False))
    assert sorted(listing.provider for listing in result.of(Listing)) == sorted(names)
    assert result.of(Doubt)


def test_more_businesses_of_one_name_than_a_reply_holds_are_owned_up_to():
    assert Doubt("Test") in walk(Uddi(named(["Test"] * 9), 2, cap=3)).of(Doubt)


@pytest.mark.parametrize("counts", [True, False])
def test_paging_follows_the_rows_that_came_not_those_asked_for(counts):
    server = Uddi(named(f"B{n:02}" for n in range(23)), cap=5, counts=counts)
    assert len(walk(server).providers) == 23
    assert server.asked.count("find_business") == (5 if counts else 6)


@pytest.mark.parametrize("version", [2, 3])
def test_details_are_asked_for_in_batches_and_what_is_cut_off_again(version):
    services = [Service(f"S{n}") for n in range(120)]
    whole, capped = (Uddi([Business("A", services)], version, detail_cap=n) for n in (99, 7))
    assert len(walk(whole).of(Listing)) == len(walk(capped).of(Listing)) == 120
    assert whole.asked.count("get_serviceDetail") == 3


def test_services_are_found_when_neither_list_nor_business_names_them():
    businesses = [Business("A", [Service(f"S{n}") for n in range(7)])]
    faults = {"get_businessDetail": ("E_unsupported", "No.")}
    result = walk(Uddi(businesses, cap=3, lists_services=False, faults=faults))
    assert [listing.provider for listing in result.of(Listing)] == ["A"] * 7
    assert not any(outcome.failed for outcome in result.of(Outcome))


def test_one_stale_tmodel_key_costs_no_other_its_wsdl():
    models = {f"uuid:m{n}": Model(f"M{n}", f"http://a.test/{n}.wsdl") for n in range(9) if n != 4}
    services = [Service(f"S{n}", [Binding("jms:q", models=[f"uuid:m{n}"])]) for n in range(9)]
    listings = walk(Uddi([Business("A", services)], models=models)).of(Listing)
    assert [listing.name for listing in listings if not listing.wsdl_url] == ["S4"]
    assert len(listings) == 9


def test_addresses_are_tried_from_the_surest_to_the_merest_guess():
    models = {
        "uuid:type": Model("Type", "http://a.test/type.wsdl", ("portType",)),
        "uuid:binding": Model("Binding", "http://a.test/contract#xmlns(w=x)xpointer(/a)"),
        "uuid:manual": Model("Manual", "http://a.test/manual.html", ()),
        "uuid:standard": Model("HTTP", "http://www.w3.org/TR/wsdl", ()),
        "uuid:other": Model("Other", "http://a.test/other", ()),
    }
    endpoint = Binding("http://a.test/soap.php?s=1", models=list(models))
    listing = only_listing(endpoint, Binding("http://a.test/d", "wsdlDeployment"), models=models)
    assert [url.removeprefix("http://a.test/") for url in addresses(listing)] == [
        *("d", "contract", "type.wsdl", "soap.php?s=1&wsdl", "other")
    ]


@pytest.mark.parametrize(
    "binding",
    [
        Binding("mailto:orders@a.test"),
        Binding("+1 555 0100", "other"),
        Binding("${base}/services/inquiry?wsdl", "wsdlDeployment"),
        Binding("file:///srv/a.wsdl", "wsdlDeployment"),
        Binding("http://a.test/api", models=["uddi:uddi.org:protocol:rest"]),
        Binding("http://other.test/inquiry", "hostingRedirector"),
        Binding(points_to="loop", key="loop"),
        Binding(points_to="gone"),
    ],
)
def test_binding_that_leads_to_no_soap_gives_a_listing_without_an_address(binding):
    assert addresses(only_listing(binding)) == [None]


def test_second_deployment_is_fetched_too_unless_it_is_a_mirror():
    urls = ["http://a.test/v1?wsdl", "https://b.test/v1?wsdl", "http://a.test/v2?wsdl"]
    service = Service("S", [Binding(url, "wsdlDeployment") for url in urls])
    assert [link.url for link in walk(Uddi([Business("A", [service])])).of(Link)] == urls[::2]


def test_categories_are_told_from_codes_countries_and_wsdl_details():
    listing = only_listing(
        categories=[
            ("uddi:uddi.org:wsdl:types", "uddi-org:wsdl:types", "service"),
            ("uddi:uddi.org:ubr:categorization:naics:2002", "Insurance", "5241"),
            ("uddi:uddi.org:categorization:general_keywords", "line", "claims"),
            ("uddi:uddi.org:ubr:categorization:iso3166", "Bavaria", "DE-BY"),
        ]
    )
    assert (listing.category, listing.country) == ("Insurance", "DE")
    assert listing.tags == ["Insurance", "claims"]
    assert listing.facts["Category: Insurance"] == "5241"


def reply(content, prolog=""):
    return f'{prolog}<s:Envelope xmlns:s="{SOAP}"><s:Body>{content}</s:Body></s:Envelope>'


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (reply("<s:Fault><faultstring>Zugriff verwehrt</faultstring></s:Fault>"), "verwehrt"),
        (reply("<s:Fault><s:Reason><s:Text>Not today</s:Text></s:Reason></s:Fault>"), "Not today"),
        (reply(""), "not a SOAP message"),
        (reply("<pong/>"), "is <pong>"),
        (reply("<businessList>")[:-20], "not SOAP"),
        ("<html><body>Sign in</body></html>", "a web page"),
        ("", "not XML"),
    ],
)
def test_refusal_says_what_came(body, words):
    assert words in open_reply(FIRST, body.encode("utf-16"), "text/xml").detail


def test_entities_in_a_reply_are_never_expanded(tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    prolog = f'<!DOCTYPE e [<!ENTITY a SYSTEM "{(tmp_path / "secret").as_uri()}"><!ENTITY b "B">]>'
    body = reply("<s:Fault><faultstring>&a; &b;</faultstring></s:Fault>", prolog)
    assert open_reply(FIRST, body.encode(), "text/xml").detail.endswith("&a; &b;")


@pytest.mark.parametrize(("count", "cap"), [(250, 200), (90, 7), (21, 20), (20, 20), (5, 200)])
def test_cap_that_the_registry_does_not_admit_loses_nothing(count, cap):
    names = sorted(f"{'ABCDE'[n % 5]}{n:03}" for n in range(count))
    server = Uddi(named(names), 2, cap=cap, admits_cap=False)
    result = walk(server)
    assert (result.providers, result.of(Doubt)) == (names, [])
    assert count >= 2 * cap or server.asked.count("find_business") == 2


@pytest.mark.parametrize(("count", "doubted"), [(7, False), (25, True)])
def test_silent_cap_without_a_sort_order_is_suspected_at_a_round_number(count, doubted):
    names = sorted(f"{'ABCDE'[n % 5]}{n:03}" for n in range(count))
    result = walk(Uddi(named(names), 2, cap=20, admits_cap=False, sorts_descending=False))
    assert (result.providers, bool(result.of(Doubt))) == (names, doubted)
