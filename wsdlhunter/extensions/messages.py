"""The body of a webhook's message, in the shape that its receiver takes."""

import re
from html import escape
from typing import Any
from urllib.parse import urlsplit

from wsdlhunter.errors import UserError
from wsdlhunter.text import printable

Message = dict[str, Any]

_FORMATS = ("json", "teams", "discord")
_TEAMS = (".webhook.office.com", ".outlook.office.com", ".outlook.office365.com")
# A Teams workflow lives at these, and so does any other flow, which may read our own keys.
_FLOWS = (".logic.azure.com", ".logic.azure.us", ".powerplatform.com", ".powerautomate.com")
_DISCORD = (".discord.com", ".discordapp.com")

_TARGETS = {"wsdl": "WSDL", "endpoint": "endpoint"}
_MOST_LINES, _LONGEST_LINE = 10, 300
_DISCORD_LIMIT = 2000  # In UTF-16 units.
# After each of these a zero-width space ends a mention, a channel, a link or a bare domain name.
_TRIGGERS = re.compile(r"[@#<\]]|:(?=//)|\.(?=[^\W\d_]{2})")
_MARKDOWN = re.compile(r"[\\*_~`|>\[]")


def format_for(url: str, chosen: str) -> str:
    if chosen:
        if chosen.lower() not in _FORMATS:
            raise UserError(f"WSDLHUNTER_WEBHOOK_FORMAT must be one of: {', '.join(_FORMATS)}.")
        return chosen.lower()
    parts = urlsplit(url)
    host = f".{parts.hostname}"
    if host.endswith(_DISCORD) and not parts.path.rstrip("/").endswith("/slack"):
        return "discord"
    return "teams" if host.endswith(_TEAMS) else "flow" if host.endswith(_FLOWS) else "json"


def message(notice: Message, format_: str) -> Message:
    headline, *lines = notice["text"], *map(_inert, _details(notice))
    if format_ == "discord":
        return _for_discord([headline, *(_MARKDOWN.sub(r"\\\g<0>", line) for line in lines)])
    if format_ == "teams":
        return _for_teams([headline, *lines])
    # Slack's three escapes, which Markdown renderers also read.
    plain = notice | {"text": "\n".join([headline, *(escape(line, False) for line in lines)])}
    return plain | _for_teams([headline, *lines]) if format_ == "flow" else plain


def _details(notice: Message) -> list[str]:
    """One line for each service, so that a hundred changes to one do not hide another."""
    breaks: dict[int, list[Message]] = {}
    for change in notice["breaking_changes"]:
        breaks.setdefault(change["service_id"], []).append(change)
    lines = [
        f"{first['service']}: {first['description']}" + (f" (and {len(more)} more)" if more else "")
        for first, *more in breaks.values()
    ]
    lines += (
        f"{each['service']}: its {_TARGETS[each['target']]} is down ({each['reason']})"
        for each in notice["outages"]
    )
    lines = [line[:_LONGEST_LINE] for line in lines]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = ["There are more; run: wsdlhunter changes"]
    return [notice["failure"][:1000], *lines] if notice["failure"] else lines


def _inert(text: str) -> str:
    return _TRIGGERS.sub("\\g<0>\u200b", " ".join(printable(text).split()))


def _for_discord(lines: list[str]) -> Message:
    content = "\n".join(lines).encode("utf-16-le")[: 2 * _DISCORD_LIMIT]
    return {"content": content.decode("utf-16-le", "ignore"), "allowed_mentions": {"parse": []}}


def _for_teams(lines: list[str]) -> Message:
    """An Adaptive Card. Unlike a TextBlock, a TextRun is not read as Markdown."""
    body = [
        {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]} for line in lines
    ]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": body}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}
