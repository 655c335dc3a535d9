"""What became of a URL in a run, followed through its redirects."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from wsdlhunter.catalog.crawling.frontier import FINISHED
from wsdlhunter.catalog.schema import url
from wsdlhunter.catalog.statements import AnyRow

_BY_KEY = select(url).where(url.c.run_id == bindparam("run"), url.c.key == bindparam("key"))
_REDIRECTS_TO = select(url.c.key, url.c.url).where(
    url.c.run_id == bindparam("run"), url.c.target == bindparam("key")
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
        return reason if self.row.state == "error" or reason.startswith("http-") else otherwise


def result_of(connection: Connection, run_id: int, key: int) -> Result | None:
    """None if the run has no such URL."""
    passed = set()
    while row := connection.execute(_BY_KEY, {"run": run_id, "key": key}).first():
        if row.target is None or row.state != "done":
            return Result(row)
        if key in passed:
            return Result(row, looped=True)
        passed.add(key)
        key = row.target
    return None


def redirects_to(connection: Connection, run_id: int, key: int) -> dict[int, str]:
    """The keys and URLs of all that lead to `key` by redirects."""
    found: dict[int, str] = {}
    pending = [key]
    while pending:
        for row in connection.execute(_REDIRECTS_TO, {"run": run_id, "key": pending.pop()}):
            if row.key != key and row.key not in found:
                found[row.key] = row.url
                pending.append(row.key)
    return found
