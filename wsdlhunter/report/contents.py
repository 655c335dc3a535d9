"""What a report says, whichever format it is written in."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from wsdlhunter.catalog.browse import evidence
from wsdlhunter.catalog.browse.evidence import LatestRun, Log
from wsdlhunter.catalog.browse.families import Family, drifted_members, list_families
from wsdlhunter.catalog.browse.gaps import list_gaps
from wsdlhunter.catalog.browse.inventory import (
    STATE_NAMES,
    InventoryRow,
    inventory_counts,
    inventory_rows,
    tally,
)
from wsdlhunter.catalog.browse.overview import overview
from wsdlhunter.catalog.browse.paging import MAX_ID
from wsdlhunter.report.drift import drift_rows
from wsdlhunter.scope.addresses import endpoint_of
from wsdlhunter.spreadsheets import Sheet
from wsdlhunter.text import counted
from wsdlhunter.urls import host_of

NOT_KNOWN = "Not known"

_MAX_FACTS = 20  # Columns from seeds sheets.
_YES_OR_NO = {True: "yes", False: "no", None: None}
_SERVICES = (
    *("Service", "Address", "Owner", "Environment", "State", "Reason", "Up", "Operations"),
    *("Drift", "Requests", "Last used", "Host is in the logs", "Stack", "Security", "Family", "Id"),
)
_DRIFT = (
    *("Service", "Environment", "Address", "Severity", "Where", "Difference"),
    *("Baseline's environment", "Baseline's address", "Family"),
)


@dataclass(frozen=True)
class Report:
    made_at: datetime
    figures: dict[str, int]
    notes: list[tuple[str, str]]  # What the reader must know, by topic.
    charts: dict[str, list[tuple[str, int]]]
    sheets: list[Sheet]  # Their rows can be read once, while the connection is open.


def gather(connection: Any) -> Report:
    services = [InventoryRow(*row) for row in inventory_rows(connection)]
    families = list_families(connection, MAX_ID, 0).items
    drifted = [each for each in families if each.drifted]
    gaps = list_gaps(connection, MAX_ID, 0).items
    logs, runs = evidence.logs(connection), evidence.latest_runs(connection)
    figures = {
        "Services": len(services),
        "Without a WSDL": sum(each.contract is None for each in services),
        "Without an owner": sum(each.owner is None for each in services),
        "Operations": sum(each.operations or 0 for each in services),
        "Drifted families": len(drifted),
        "Gaps": len(gaps),
    }
    operations = ((*row[1:], row[0]) for row in evidence.operation_rows(connection))
    usages = (
        (name, *usage, f"{file}:{line}" if line else file, id_)
        for id_, name, *usage, file, line in evidence.usage_rows(connection)
    )
    sheets = [
        _services(connection, services, families, logs),
        Sheet(
            "Operations", ("Service", "Environment", "Operation", "Documentation", "Id"), operations
        ),
        Sheet("Drift", _DRIFT, drift_rows(connection, drifted), wraps=["Difference"]),
        Sheet(
            "Usage",
            ("Service", "Address", "Caller", "Requests", "Last used", "Source", "Id"),
            usages,
        ),
        Sheet(
            "Gaps",
            ("Kind", "Host", "URLs", "Reason", "Remedy", "Address", "Linked from", "Run"),
            ((g.kind, g.host, g.count, g.reason, g.remedy, g.url, g.via, g.run_id) for g in gaps),
            wraps=["Remedy"],
        ),
        Sheet(
            "Logs",
            ("File", "First request", "Last request", "Hosts", "Requests", "Unreadable lines"),
            map(_log_row, logs),
        ),
        Sheet(
            "Runs",
            ("Run", "Started", "Spider", "Arguments", "Outcome", "Note"),
            map(_run_row, runs),
            wraps=["Arguments", "Note"],
        ),
    ]
    notes = [("Usage", _coverage(logs)), *(("Gaps", each) for each in _caveats(runs, len(gaps)))]
    return Report(datetime.now(UTC), figures, notes, _charts(connection, services), sheets)


def _charts(connection: Any, services: list[InventoryRow]) -> dict[str, list[tuple[str, int]]]:
    counts = inventory_counts(connection)
    counts["state"] = [(STATE_NAMES[state or ""], number) for state, number in counts["state"]]
    counts["stack"] = tally([(each.stack, 1) for each in services])
    counts["country"] = [(each.name, each.services) for each in overview(connection).countries]
    return {
        f"By {name}": [(value or NOT_KNOWN, number) for value, number in shares]
        for name, shares in counts.items()
        if any(value for value, _ in shares)
    }


def _services(
    connection: Any, services: list[InventoryRow], families: list[Family], logs: list[Log]
) -> Sheet:
    drift = {each.service_id: verdict for family in families for each, verdict in _verdicts(family)}
    logged = {host_of(f"//{host}") for log in logs for host in log.hosts}
    facts = {
        key if isinstance(key, int) else endpoint_of(key): values
        for key, values in evidence.sheet_facts(connection).items()
    }
    common = Counter(heading for values in facts.values() for heading in sorted(values))
    headings = [heading for heading, _ in common.most_common(_MAX_FACTS)]

    def row(each: InventoryRow) -> tuple[Any, ...]:
        said = facts.get(each.service_id or 0) or facts.get(each.address or "", {})
        is_logged = each.requests is not None or each.host in logged
        return (
            *(each.name, each.address, each.owner, each.environment, STATE_NAMES[each.state]),
            *(each.reason, _YES_OR_NO[each.up], each.operations, drift.get(each.service_id)),
            *(each.requests, each.last_used, _YES_OR_NO[is_logged], each.stack),
            *(", ".join(each.security or ()) or None, each.family, each.service_id),
            *map(said.get, headings),
        )

    extra = (f"{heading} (seeds)" for heading in headings)
    return Sheet("Services", (*_SERVICES, *extra), map(row, services))


def _verdicts(family: Family) -> Iterator[tuple[InventoryRow, str]]:
    drifted = {each.service_id for members in drifted_members(family) for each in members}
    for each in family.members:
        if each.state != "complete":
            yield each, "not compared"
        elif each is family.baseline:
            yield each, "baseline"
        else:
            yield each, "drifted" if each.service_id in drifted else "as baseline"


def _coverage(logs: list[Log]) -> str:
    times = [each for log in logs for each in (log.first_request, log.last_request) if each]
    if not times:
        return "No access log has been read, so nothing here says whether a service is used."
    hosts = {host for log in logs for host in log.hosts}
    return (
        f"The logs cover {min(times):%Y-%m-%d %H:%M} to {max(times):%Y-%m-%d %H:%M} UTC, in "
        f"{counted(len(logs), 'file')} from {counted(len(hosts), 'host')}. No requests does not "
        "mean unused: a service may have been called at another time, or on a host whose log was "
        "not read. Logs gives the period and the hosts of each file."
    )


def _caveats(runs: list[LatestRun], gaps: int) -> Iterator[str]:
    if gaps:
        yield (
            f"The latest runs left {counted(gaps, 'gap')}, so services may be missing here. "
            "Gaps gives a remedy for each."
        )
    elif not runs:
        yield "No crawl has ended, so only what was imported or has been found so far is here."
    if unfinished := sum(each.outcome != "finished" for each in runs):
        yield f"{counted(unfinished, 'job')} did not finish when last run; see Runs."
    if pruned := sum(each.is_pruned for each in runs):
        yield f"The gaps of {counted(pruned, 'job')} are too old to be kept; see Runs."
    if runs and not (gaps or unfinished or pruned):
        yield "The latest runs left no gaps. What no page, log or file names cannot be found."


def _log_row(log: Log) -> tuple[Any, ...]:
    hosts = ", ".join(log.hosts)
    return log.file, log.first_request, log.last_request, hosts, log.requests, log.unreadable


def _run_row(run: LatestRun) -> tuple[Any, ...]:
    arguments = " ".join(f"{name}={value}" for name, value in sorted(run.arguments.items()))
    notes = run.message, "Its gaps are no longer kept: run it again." if run.is_pruned else None
    return run.id, run.started_at, run.spider, arguments, run.outcome, " ".join(filter(None, notes))
