"""What our own probes measured, as opposed to what a registry claims."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from statistics import median

from sqlalchemy import Connection, func, select

from wsdlhunter.catalog.browse.paging import Paged, paged
from wsdlhunter.catalog.schema import probe

DAYS = 90


@dataclass(frozen=True, slots=True)
class Check:
    target: str
    url: str
    checked_at: datetime
    up: bool
    milliseconds: int | None
    reason: str | None


@dataclass(frozen=True, slots=True)
class Day:
    day: date
    checks: int
    up: int


@dataclass(frozen=True, slots=True)
class Availability:
    """Of one address, over the 90 days that end with the service's last check."""

    target: str
    url: str
    checks: int
    percent: float
    median_milliseconds: int | None
    last: Check
    days: list[Day]


_CHECKS = select(*probe.c["target", "url", "checked_at", "up", "milliseconds", "reason"])


def list_checks(connection: Connection, service_id: int, limit: int, offset: int) -> Paged[Check]:
    query = _CHECKS.where(probe.c.service_id == service_id)
    newest_first = query.order_by(probe.c.checked_at.desc(), probe.c.id.desc())
    return paged(connection, newest_first, Check, limit, offset)


def availability(connection: Connection, service_id: int) -> list[Availability]:
    mine = probe.c.service_id == service_id
    last = connection.scalar(select(func.max(probe.c.checked_at)).where(mine))
    if last is None:
        return []
    start = datetime.combine(last.date() - timedelta(DAYS - 1), time(), last.tzinfo)
    recent = _CHECKS.where(mine, probe.c.checked_at >= start).order_by(probe.c.checked_at)
    by_address: dict[tuple[bool, str], list[Check]] = defaultdict(list)
    for row in connection.execute(recent):
        by_address[row.target != "wsdl", row.url].append(Check(*row))
    return [_summary(checks) for _, checks in sorted(by_address.items())]


def _summary(checks: list[Check]) -> Availability:
    by_day: dict[date, list[bool]] = defaultdict(list)
    for check in checks:
        by_day[check.checked_at.date()].append(check.up)
    times = [each.milliseconds for each in checks if each.up and each.milliseconds is not None]
    return Availability(
        target=checks[-1].target,
        url=checks[-1].url,
        checks=len(checks),
        percent=round(100 * sum(each.up for each in checks) / len(checks), 2),
        median_milliseconds=round(median(times)) if times else None,
        last=checks[-1],
        days=[Day(day, len(ups), sum(ups)) for day, ups in by_day.items()],
    )
