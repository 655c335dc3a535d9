"""Outages, as `changes` and `status` print them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from wsdlhunter.cli import output

if TYPE_CHECKING:
    from wsdlhunter.catalog.recording.outages import Outage

_MOST = 20


def show(outages: Sequence["Outage"], whole: bool = False) -> None:
    if not outages:
        return
    down = len({each.service_id for each in outages if each.back_at is None})
    shown = sorted(outages, key=lambda each: each.back_at is not None)[: None if whole else _MOST]
    output.table(
        ("Id", "Service", "What", "Down since (UTC)", "Now"),
        (
            (
                *(each.service_id, each.service, each.target.replace("wsdl", "WSDL")),
                f"{each.down_at:%Y-%m-%d %H:%M}",
                f"back since {each.back_at:%Y-%m-%d %H:%M}"
                if each.back_at
                else output.plain(f"down ({each.reason})", "bold red"),
            )
            for each in shown
        ),
        f"Outages: {down:,} down now",
    )
    if more := len(outages) - len(shown):
        output.say(f"And {more:,} more; `wsdlhunter changes --outages` lists them all.")
