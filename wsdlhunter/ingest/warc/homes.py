"""Tell which root an archived WSDL is a capture of, by the rules that a crawl has for redirects.

A permanent redirect moves a root. A temporary one leaves it where it is, and lends it the bytes.
Each function adds the keys that it looks up to `passed`: a new entry there may change its answer.
"""

from datetime import timedelta

from sqlalchemy import Connection, bindparam, func, select

from wsdlhunter.catalog.recording.archived import REDIRECTS
from wsdlhunter.catalog.schema import archived, root
from wsdlhunter.catalog.statements import AnyRow
from wsdlhunter.urls import location_key, url_key

ONE_VISIT = timedelta(days=1)
_MAX_PASSED = 50

_TIME = archived.c.captured_at
_AT = select(archived).where(archived.c.key == bindparam("key"))
_LAST = (
    _AT.where(archived.c.kind.not_in(("revisit", "temporary")))
    .order_by(_TIME.desc(), archived.c.id.desc())
    .limit(1)
)
_WSDLS = _AT.where(archived.c.kind == "wsdl")
_FIRST = _WSDLS.order_by(_TIME, archived.c.id).limit(1)
_LATEST = _WSDLS.with_only_columns(func.max(_TIME))
_LEADING_TO = (
    select(archived.c.key, archived.c.url, archived.c.kind)
    .where(archived.c.target == bindparam("key"), archived.c.kind.in_(REDIRECTS))
    .where(_TIME.between(bindparam("since"), bindparam("until")))
    .order_by(archived.c.url)
    .limit(_MAX_PASSED)
)
_CRAWLED = select(root.c.id).where(root.c.location == bindparam("at"), root.c.run_id.is_not(None))


def home_of(connection: Connection, row: AnyRow) -> tuple[int, set[int]]:
    """The location of a WSDL's root, and the keys that decide it."""
    passed: set[int] = {row.key}
    address = stands_in_for(connection, row, passed) or row.url
    return location_key(_moved_to(connection, address, passed)), passed


def stands_in_for(connection: Connection, row: AnyRow, passed: set[int]) -> str | None:
    """The address of the known WSDL that a temporary redirect sent to this one, if any.

    A WSDL that was also captured before any such redirect, or has been crawled, is its own root.
    """
    address = _sender(connection, row, passed)
    if address is None or _is_crawled(connection, row.url):
        return None
    first = connection.execute(_FIRST, {"key": row.key}).one()
    return address if _sender(connection, first, passed) else None


def _sender(connection: Connection, capture: AnyRow, passed: set[int]) -> str | None:
    """Walk back along the redirects that were captured together with `capture`."""
    visit = {"since": capture.captured_at - ONE_VISIT, "until": capture.captured_at + ONE_VISIT}
    steps, seen = [(capture.key, False)], {capture.key}
    for target, is_temporary in steps:  # Grows as redirects are met.
        for each in connection.execute(_LEADING_TO, {"key": target, **visit}).all():
            if each.key in seen or len(seen) > _MAX_PASSED:
                continue
            seen.add(each.key)
            passed.add(each.key)
            lends = is_temporary or each.kind == "temporary"
            is_archived = connection.scalar(_LATEST, {"key": each.key})
            if lends and (is_archived or _is_crawled(connection, each.url)):
                return str(each.url)
            steps.append((each.key, lends))
    return None


def _is_crawled(connection: Connection, address: str) -> bool:
    return connection.scalar(_CRAWLED, {"at": location_key(address)}) is not None


def _moved_to(connection: Connection, address: str, passed: set[int]) -> str:
    """Follow the redirects that are now permanent, as long as each WSDL that they reach is new."""
    seen = [url_key(address)]
    left = connection.scalar(_LATEST, {"key": seen[0]})
    while left and (last := connection.execute(_LAST, {"key": seen[-1]}).first()) and last.target:
        if last.target in seen or len(seen) > _MAX_PASSED:
            break
        seen.append(last.target)
        passed.add(last.target)
        if first := connection.execute(_FIRST, {"key": last.target}).first():
            if first.captured_at <= left:
                break
            address, left = first.url, connection.scalar(_LATEST, {"key": first.key})
    return address
