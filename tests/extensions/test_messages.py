import json
import re

import pytest

from wsdlhunter.errors import UserError
from wsdlhunter.extensions.messages import format_for, message

HOSTILE = "<!channel> @everyone <@U1> [a](https://evil.example) <http://x|y> www.evil.com\n# Big"


def notice(service="Quotes", count=1, failure=None):
    changes = [
        {"service_id": n, "service": service, "description": f"GetQuote: {what}"}
        for n in range(count)
        for what in ("was removed", "was renamed")
    ]
    outages = [{"service": "Orders", "target": "wsdl", "reason": "timeout"}]
    return {"text": "run 8", "failure": failure, "breaking_changes": changes, "outages": outages}


@pytest.mark.parametrize(
    ("url", "chosen", "expected"),
    [
        ("https://hooks.slack.com/services/x", "", "json"),
        ("https://discord.com/api/webhooks/1/x", "", "discord"),
        ("https://discord.com/api/webhooks/1/x/slack", "", "json"),
        ("https://notdiscord.com/x", "", "json"),
        ("https://corp.webhook.office.com/webhookb2/x", "", "teams"),
        ("https://prod-1.westus.logic.azure.com:443/workflows/x", "", "flow"),
        ("https://relay.example/x", "Teams", "teams"),
    ],
)
def test_format_follows_the_address_or_the_setting(url, chosen, expected):
    assert format_for(url, chosen) == expected


def test_unknown_format_is_refused():
    with pytest.raises(UserError, match="json, teams, discord"):
        format_for("https://a.example/", "slak")


def test_text_names_the_services_and_the_other_keys_stay():
    assert message(notice(), "json") == notice() | {
        "text": "run 8\nQuotes: GetQuote: was removed (and 1 more)\n"
        "Orders: its WSDL is down (timeout)"
    }


@pytest.mark.parametrize("format_", ["json", "teams", "discord"])
def test_crawled_text_can_neither_mention_nor_link(format_):
    body = message(notice(HOSTILE, failure=HOSTILE), format_)
    shown = json.dumps(body.get("text", body), ensure_ascii=False)
    assert "everyone" in shown
    assert re.findall(r"<[!@h]|@\w|\]\(|://|www\.e|evil\.[ce]|\\n#", shown) == []


def test_discord_gets_content_that_fits_and_pings_nobody():
    body = message(notice("\U0001f600" * 400, 30), "discord")
    assert body.keys() == {"content", "allowed_mentions"}
    assert body["allowed_mentions"] == {"parse": []}
    assert 3000 < len(body["content"].encode("utf-16-le")) <= 4000


def test_teams_gets_a_card_and_a_flow_gets_our_keys_too():
    body = message(notice(), "teams")
    [attachment] = body["attachments"]
    assert (body["type"], attachment["content"]["type"]) == ("message", "AdaptiveCard")
    assert attachment["content"]["body"][1]["inlines"][0]["text"].startswith("Quotes: ")
    assert message(notice(), "flow") == message(notice(), "json") | body
