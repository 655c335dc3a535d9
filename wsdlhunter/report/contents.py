"""What a report says, whichever format it is written in."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from wsdlhunter.catalog.browse import evidence
from wsdlhunter.catalog.browse.evidence import LatestRun, Log
from wsdlhunter.catalog.browse.families import list_families
from wsdlhunter.catalog.browse.gaps import GapRow, list_gaps
from wsdlhunter.catalog.browse.inventory import STATE_NAMES, Counts, inventory_counts, tally
from wsdlhunter.catalog.browse.overview import overview
from wsdlhunter.catalog.browse.paging import MAX_ID
from wsdlhunter.report.drift import drift_rows
from wsdlhunter.report.reasons import all_in_words, sentence
from wsdlhunter.report.services import Services
from wsdlhunter.spreadsheets import Sheet
from wsdlhunter.text import counted, without_markup

NOT_KNOWN = "Not known"
ABOUT = {
    "Services": "Every service once, whichever pages, logs and files told of it.",
    "Operations": "What each service offers, where its WSDL could be read.",
    "Drift": "How a service differs from its baseline, which is the same service in production "
    "where that is known. A breaking difference would stop a client of the baseline.",
    "Usage": "Who has called each address, and which files name it.",
    "Gaps": "What the latest run of each job could not read. Services may be hidden there.",
    "Logs": "The period and the hosts that each access log covers.",
    "Runs": "How each job ended when it was last run.",
}

_OPERATIONS = ("Service", "Environment", "Operation", "Documentation", "Id")
_DRIFT = (
    *("Service", "Environment", "Address", "Severity", "Where", "Difference"),
    *("Baseline's environment", "Baseline's address", "Family"),
)
_GAPS = ("What was not read", "Host", "URLs", "Remedy", "Address", "Reason", "Linked from", "Run")
_GAP_NAMES = {
    "out-of-scope": "A host outside the scope",
    "login": "Behind a login",
    "script": "A page that scripts fill",
    "no-metadata": "An endpoint's WSDL",
    "unreachable": "A host that gave no answer",
    "robots": "Forbidden by robots.txt",
    "limit": "Beyond a limit",
}
_LOGS = ("File", "First request", "Last request", "Hosts", "Requests", "Unreadable lines")
_RUNS = ("Run", "Started", "Spider", "Arguments", "Outcome", "Note")
_UNFINISHED = ("failed", "interrupted", "abandoned")


@dataclass(frozen=True)
class Report:
    made_at: datetime
    figures: dict[str, int]
    notes: list[tuple[str, str]]  # What the reader must know, by topic.
    charts: dict[str, list[tuple[str, int]]]
    sheets: list[Sheet]  # Their rows can be read once, while the connection is open.


def gather(connection: Any) -> Report:
    logs, runs = evidence.logs(connection), evidence.latest_runs(connection)
    services = Services(connection, logs)
    families = list_families(connection, MAX_ID, 0).items
    drifted = [each for each in families if each.drifted]
    gaps = list_gaps(connection, MAX_ID, 0).items
    figures = {
        "Services": len(services.rows),
        "Operations": sum(each.operations or 0 for each in services.rows),
        "Without a WSDL": sum(each.contract is None for each in services.rows),
        "Without an owner": sum(each.owner is None for each in services.rows),
        "Not answering": sum(each.up is False for each in services.rows),
        "Drifted families": len(drifted),
        "Gaps": len(gaps),
    }
    operations = (
        (*names, _in_one_line(documentation), id_)
        for id_, *names, documentation in evidence.operation_rows(connection)
    )
    differences = drift_rows(connection, drifted)
    sheets = [
        services.sheet(families),
        Sheet("Operations", _OPERATIONS, operations),
        Sheet("Drift", _DRIFT, differences, ["Difference"], {"Severity": ["breaking"]}),
        services.usage_sheet(),
        Sheet("Gaps", _GAPS, map(_gap_row, gaps), ["Remedy"]),
        Sheet("Logs", _LOGS, map(_log_row, logs)),
        Sheet("Runs", _RUNS, map(_run_row, runs), ["Arguments", "Note"], {"Outcome": _UNFINISHED}),
    ]
    notes = [("Usage", _coverage(logs)), *(("Gaps", each) for each in _caveats(runs, len(gaps)))]
    return Report(datetime.now(UTC), figures, notes, _charts(connection, services), sheets)


def _charts(connection: Any, services: Services) -> dict[str, list[tuple[str, int]]]:
    """Owners come last, as they can be thousands."""
    counts = inventory_counts(connection)
    charts: dict[str, Counts] = {
        "state": [(STATE_NAMES[state or ""], number) for state, number in counts["state"]],
        "environment": counts["environment"],
        "use": tally([(services.use_of(each), 1) for each in services.rows]),
        "stack": tally([(each.stack, 1) for each in services.rows]),
        "country": [(each.name, each.services) for each in overview(connection).countries],
        "owner": counts["owner"],
    }
    return {
        f"By {name}": [(value or NOT_KNOWN, number) for value, number in shares]
        for name, shares in charts.items()
        if any(value for value, _ in shares)
    }


def _coverage(logs: list[Log]) -> str:
    times = [each for log in logs for each in (log.first_request, log.last_request) if each]
    if not times:
        return "The catalog holds no access log, so nothing here says whether a service is used."
    hosts = {host for log in logs for host in log.hosts}
    return (
        f"The logs cover {min(times):%Y-%m-%d %H:%M} to {max(times):%Y-%m-%d %H:%M} UTC, in "
        f"{counted(len(logs), 'file')} from {counted(len(hosts), 'host')}. A service without "
        "requests may still be in use: it may have been called at another time, or on a host whose "
        "log was not read. The table “Logs” gives the period and the hosts of each file."
    )


def _caveats(runs: list[LatestRun], gaps: int) -> Iterator[str]:
    if gaps:
        yield (
            f"The latest runs left {counted(gaps, 'gap')}, so services may be missing. "
            "The table “Gaps” gives a remedy for each."
        )
    elif not runs:
        yield "No crawl has ended, so only what was imported or has been found so far is here."
    if unfinished := sum(each.outcome != "finished" for each in runs):
        yield f"{counted(unfinished, 'job')} did not finish when last run; see the table “Runs”."
    if pruned := sum(each.is_pruned for each in runs):
        yield f"The gaps of {counted(pruned, 'job')} are too old to be kept; see the table “Runs”."
    if runs and not (gaps or unfinished or pruned):
        yield "The latest runs left no gaps. What no page, log or file names cannot be found."


def _in_one_line(documentation: str | None) -> str | None:
    return " ".join(without_markup(documentation).split()) if documentation else None


def _gap_row(gap: GapRow) -> tuple[Any, ...]:
    kind = _GAP_NAMES.get(gap.kind, gap.kind)
    reason = sentence(all_in_words(gap.reason))
    return kind, gap.host, gap.count, gap.remedy, gap.url, reason, gap.via, gap.run_id


def _log_row(log: Log) -> tuple[Any, ...]:
    hosts = ", ".join(log.hosts)
    return log.file, log.first_request, log.last_request, hosts, log.requests, log.unreadable


def _run_row(run: LatestRun) -> tuple[Any, ...]:
    arguments = " ".join(f"{name}={value}" for name, value in sorted(run.arguments.items()))
    notes = run.message, "Its gaps are no longer kept: run it again." if run.is_pruned else None
    note = " ".join(filter(None, notes)) or None
    return run.id, run.started_at, run.spider, arguments, run.outcome, note
