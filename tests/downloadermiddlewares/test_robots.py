"""Which group of a robots.txt applies, and which errors hold a host back."""

import pytest

from tests.support.documents import wsdl
from tests.support.web import Reply, xml
from wsdlhunter.config import USER_AGENT
from wsdlhunter.downloadermiddlewares.robots import product_token, rules_for


@pytest.mark.parametrize(
    ("agent", "group", "applies"),
    [
        (USER_AGENT, "wsdlhunter", True),
        (USER_AGENT, "WSDLhunter/0.1 # ours", True),
        (USER_AGENT, "crawler", False),
        (USER_AGENT, "SOAP", False),
        (USER_AGENT, "wsdl", False),
        ("Mozilla/5.0 (compatible; Foobot/1.0)", "foobot", True),
        ("Mozilla/5.0 (compatible; Foobot/1.0)", "Mozilla", False),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_group_applies_by_product_token(agent, group, applies, end):
    text = end.join(["User-agent: *", "Disallow: /", "", f"User-agent: {group}", "Allow: /"])
    token = product_token(agent)
    assert rules_for(token, text).can_fetch("http://a.example/b", token) is applies


@pytest.mark.slow
@pytest.mark.parametrize(("status", "is_read"), [(500, True), (502, False), (504, False)])
def test_a_gateway_error_holds_the_host_back(hunter, web, status, is_read):
    web.routes |= {"/robots.txt": Reply(status=status), "/": xml(wsdl("A"))}
    hunter.crawl("site", url=web.url, status=0 if is_read else 2)
    assert ("/" in web.targets) is is_read
