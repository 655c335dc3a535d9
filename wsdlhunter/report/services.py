"""The report's list of services, and the list of who calls them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wsdlhunter.catalog.browse import evidence
from wsdlhunter.catalog.browse.conditions import missing_imports
from wsdlhunter.catalog.browse.evidence import Log
from wsdlhunter.catalog.browse.families import Family, drifted_members
from wsdlhunter.catalog.browse.inventory import (
    STATE_NAMES,
    InventoryRow,
    inventory_rows,
    merged_entries,
    stored_wsdls,
)
from wsdlhunter.catalog.inventory.entries import address_id
from wsdlhunter.report.reasons import imports_in_words, in_words, sentence
from wsdlhunter.spreadsheets import Sheet
from wsdlhunter.text import some_of
from wsdlhunter.urls import site_of
from wsdlhunter.wsdl.closure import Missing

_MAX_FACTS = 20  # Columns from seeds sheets.
_MAX_NAMED = 5
_YES_OR_NO = {True: "yes", False: "no", None: None}
_COLUMNS = (
    *("Service", "Owner", "Environment", "Address", "State", "Reason", "Up", "Drift"),
    *("Operations", "Use", "Requests", "Last used", "Callers", "Stack", "Security"),
    *("WSDL", "Copies that differ", "Family", "Id"),
)
_ALERTS = {
    "State": [name for state, name in STATE_NAMES.items() if state not in ("complete", "not-http")],
    "Up": ["no"],
    "Drift": ["drifted"],
}
_USAGE = ("Service", "Environment", "Address", "Caller", "Requests", "Last used", "Source", "Id")


class Services:
    """The inventory's rows, with what logs, sheets and copies say of each."""

    def __init__(self, connection: Any, logs: Sequence[Log]) -> None:
        self._connection = connection
        self._merged = merged_entries(connection)
        self._logged = {site for log in logs for site in log.hosts}
        self.rows = [InventoryRow(*row) for row in inventory_rows(connection)]
        self._by_id = {self._id(row.service_id, row.address): row for row in self.rows}

    def use_of(self, row: InventoryRow) -> str | None:
        """A log is silent about other hosts and ports, and about what does not go over HTTP."""
        if row.requests is not None:
            return "Called"
        if row.address and row.address.startswith("http") and site_of(row.address) in self._logged:
            return "No requests logged"
        return "Not covered by the logs" if self._logged else None

    def sheet(self, families: Iterable[Family]) -> Sheet:
        drift = {row.service_id: verdict for each in families for row, verdict in _verdicts(each)}
        facts, callers = self._facts(), self._callers()
        common = Counter(heading for values in facts.values() for heading in sorted(values))
        headings = [heading for heading, _ in common.most_common(_MAX_FACTS)]
        wsdls: dict[tuple[int, bool], list[str]] = defaultdict(list)
        for id_, url, is_copy in sorted(stored_wsdls(self._connection)):
            wsdls[id_, is_copy].append(url)
        incomplete = (id_ for id_, row in self._by_id.items() if row.state == "incomplete")
        missing = missing_imports(self._connection, incomplete)

        def values(row: InventoryRow) -> tuple[Any, ...]:
            id_ = self._id(row.service_id, row.address)
            lists = row.security, wsdls.get((id_, False)), wsdls.get((id_, True))
            return (
                *(row.name, row.owner, row.environment, row.address, STATE_NAMES[row.state]),
                _reason(row, missing.get(id_, ())),
                *(_YES_OR_NO[row.up], drift.get(row.service_id), row.operations),
                *(self.use_of(row), row.requests, row.last_used, callers.get(id_), row.stack),
                *(some_of(each or (), _MAX_NAMED) or None for each in lists),
                *(row.family, row.service_id, *map(facts.get(id_, {}).get, headings)),
            )

        columns = (*_COLUMNS, *(f"{heading} (seeds)" for heading in headings))
        return Sheet("Services", columns, map(values, self.rows), alerts=_ALERTS)

    def usage_sheet(self) -> Sheet:
        def rows() -> Iterator[tuple[Any, ...]]:
            for id_, _, address, *usage, file, line in evidence.usage_rows(self._connection):
                row = self._by_id.get(self._id(id_, address))
                name, environment = (row.name, row.environment) if row else (None, None)
                source = f"{file}:{line}" if line else file
                yield name, environment, address, *usage, source, row and row.service_id

        return Sheet("Usage", _USAGE, rows())

    def _id(self, service_id: int | None, address: str | None) -> int:
        id_ = service_id or address_id(address or "")
        return self._merged.get(id_, id_)

    def _facts(self) -> dict[int, dict[str, str]]:
        facts: dict[int, dict[str, str]] = defaultdict(dict)
        said = evidence.sheet_facts(self._connection)
        for key in sorted(said, key=str):
            id_ = self._id(key, None) if isinstance(key, int) else self._id(None, key)
            if id_ in self._by_id:
                facts[id_] |= said[key]
        return facts

    def _callers(self) -> dict[int, str]:
        """The busiest first."""
        calls: dict[int, Counter[str]] = defaultdict(Counter)
        for id_, _, address, caller, requests, *_ in evidence.usage_rows(self._connection):
            if caller:
                calls[self._id(id_, address)][caller] += requests or 0
        return {
            id_: some_of([caller for caller, _ in counts.most_common()], _MAX_NAMED)
            for id_, counts in calls.items()
        }


def _reason(row: InventoryRow, missing: Sequence[Missing]) -> str | None:
    said = [sentence(in_words(row.reason))] if row.reason else []
    said += [imports_in_words(missing)] if missing else []
    return " ".join(said) or None


def _verdicts(family: Family) -> Iterator[tuple[InventoryRow, str]]:
    drifted = {each.service_id for members in drifted_members(family) for each in members}
    for each in family.members:
        if each.state != "complete":
            yield each, "not compared"
        elif each is family.baseline:
            yield each, "baseline"
        else:
            yield each, "drifted" if each.service_id in drifted else "as baseline"
