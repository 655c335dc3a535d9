"""What became of a URL in a run, followed through its redirects."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from wsdlhunter.catalog.frontier.queue import FINISHED
from wsdlhunter.catalog.schema import url
from wsdlhunter.catalog.statements import AMONG, AnyRow, fetch_among, fetch_first
from wsdlhunter.items import IMPORT

# In an import's context: it is a standard's schema, which is supplied if it cannot be had.
STANDARD = "standard"

_BY_KEY = select(url).where(url.c.run_id == bindparam("run"), url.c.key == bindparam("key"))
_REDIRECTS_TO = select(url.c.key, url.c.url, url.c.target).where(
    url.c.run_id == bindparam("run"), url.c.target.in_(AMONG)
)


@dataclass(frozen=True, slots=True)
class Result:
    row: AnyRow
    looped: bool = False

    @property
    def pending(self) -> bool:
        return self.row.state not in FINISHED

    def failure(self, otherwise: str) -> str:
        """Why it gave no document."""
        if self.looped:
            return "redirect-loop"
        reason = self.row.reason or ""
        is_told = self.row.state == "error" or self.row.kind == IMPORT or reason == "login"
        return reason if reason and (is_told or reason.startswith("http-")) else otherwise


def result_of(
    connection: Connection, run_id: int, key: int, permanent: bool = False
) -> Result | None:
    """None if the run has no such URL. With `permanent`, a temporary redirect is not followed."""
    passed = set()
    while row := fetch_first(connection, _BY_KEY, run=run_id, key=key):
        if row.target is None or row.state != "done" or (permanent and row.temporary):
            return Result(row)
        if key in passed:
            return Result(row, looped=True)
        passed.add(key)
        key = row.target
    return None


def redirects_to(connection: Connection, run_id: int, keys: list[int]) -> dict[int, dict[int, str]]:
    """For each of `keys`, the keys and URLs of all that lead to it by redirects."""
    found: dict[int, dict[int, str]] = {key: {} for key in keys}
    ends = {key: key for key in keys}  # A URL redirects to one place, so it leads to one end.
    while keys:
        rows = fetch_among(connection, _REDIRECTS_TO, keys, run=run_id)
        keys = [row.key for row in rows if row.key not in ends]
        for row in rows:
            if row.key not in ends:
                ends[row.key] = ends[row.target]
                found[ends[row.key]][row.key] = row.url
    return found
