"""The closing summary of a run, and why it could not look where it was told to."""

from collections import Counter
from collections.abc import Mapping, Sequence

from wsdlhunter.extract.seeds.start_urls import SkippedRow
from wsdlhunter.jobs import Job, Joined, SeedResult, Summary
from wsdlhunter.scope.remedies import Command, advice_lines, advise
from wsdlhunter.text import counted

_MOST_LISTED = 10


def closing_lines(summary: Summary, joined: Joined, extra: list[str]) -> list[str]:
    finished = summary.outcome == "finished"
    found = f"{counted(summary.services, 'service')}, {counted(summary.wsdls, 'WSDL')}"
    fetched = counted(summary.queues["done"] + summary.queues["error"], "URL")
    lines = [f"Run {summary.run_id} {'finished' if finished else 'stopped'}: {found}, {fetched}."]
    if summary.listings:
        lines.append(f"Listings: {summary.listings:,}, {summary.dead_listings:,} without a WSDL")
    if summary.endpoints:
        lines.append(f"Endpoints that publish no WSDL: {summary.endpoints:,}")
    if len(summary.seeds) > 1:
        lines += _seed_lines(summary)
    elif summary.seeds and finished and not summary.services:
        lines.append(f"{summary.seeds[0].url}: {in_words(summary.seeds[0], remedy=True)}")
    for title, counts in (
        ("Failures", summary.failures),
        ("Links cut by a limit", summary.cuts),
        ("Changes", summary.changes),
    ):
        if counts:
            lines.append(f"{title}: {_tally(counts)}")
    lines += extra
    if summary.loss:
        lines.append(f"Needs attention: {summary.loss}")
    lines.append(f"Catalog: {joined.catalog}")
    if joined.files:
        lines.append(f"Bundles: {joined.files}")
    return [*lines, f"Next: {_advice(summary)}"]


def gap_lines(summary: Summary, job: Job) -> list[str]:
    command = Command(summary.run_id, job.spider, job.arguments, **job.command or {})
    return advice_lines(advise(summary.gaps, command))


def skipped_line(rows: Sequence[SkippedRow]) -> str:
    more = f" and {len(rows) - _MOST_LISTED:,} more" if len(rows) > _MOST_LISTED else ""
    return f"Rows without an address: {', '.join(map(str, rows[:_MOST_LISTED]))}{more}"


def page_lines(summary: Summary, keyword: str) -> list[str]:
    lines = [f"Pages that hold {keyword!r}: {summary.hit_count:,}"]
    lines += [f"  {n}. {url} {title}".rstrip() for n, (url, title) in enumerate(summary.hits, 1)]
    if more := summary.hit_count - len(summary.hits):
        lines.append(f"  and {more:,} more, in the view `pages`")
    return lines


def _seed_lines(summary: Summary) -> list[str]:
    unread = [seed for seed in summary.seeds if seed.outcome not in ("found", "none")]
    lines = [f"Start URLs: {_seeds(summary)}"]
    lines += [f"  row {seed.row}, {seed.url}: {in_words(seed)}" for seed in unread[:_MOST_LISTED]]
    if len(unread) > _MOST_LISTED:
        lines.append(f"  and {len(unread) - _MOST_LISTED:,} more, in the view `seeds`")
    return lines


def _tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _seeds(summary: Summary) -> str:
    outcomes = Counter(seed.outcome for seed in summary.seeds)
    blocked = {name: outcomes[name] for name in BLOCKED if outcomes[name]}
    parts = [f"{outcomes['found']:,} with services", f"{outcomes['none']:,} with no services"]
    if outcomes["cut-short"]:
        parts.append(f"{outcomes['cut-short']:,} cut short")
    if blocked:
        parts.append(f"could not look at {sum(blocked.values()):,} ({_tally(blocked)})")
    return ", ".join(parts)


def _advice(summary: Summary) -> str:
    if summary.outcome == "abandoned":
        return "nothing; another process started this job afresh."
    if summary.outcome != "finished":
        left = summary.queues["waiting"] + summary.queues["processing"]
        return f"the same command resumes it, with {counted(left, 'URL')} to go."
    tips = ["changes"] if summary.changes else []
    if summary.services:
        tips += ["inventory", "search WORDS", "serve"]
    advice = ", ".join(f"`wsdlhunter {tip}`" for tip in tips or ["status"]) + "."
    return advice + (" To try the failures again, add `-a retry=1`." if summary.failures else "")


BLOCKED = ("login", "robots", "unreachable")

_REMEDIES = {
    "robots": "If the site is yours or you have its owner's leave, add robots=ignore.",
    "login": "Give credentials for the host in WSDLHUNTER_CREDENTIALS.",
    "unreachable": "Check the address, and that it can be reached from this machine.",
}


def could_not_look(seeds: Sequence[SeedResult]) -> str | None:
    """A message if every start URL failed."""
    if not seeds or any(seed.outcome not in BLOCKED for seed in seeds):
        return None
    first = seeds[0]
    which = "the start URL" if len(seeds) == 1 else f"any of the {len(seeds):,} start URLs, such as"
    return f"Could not read {which} {first.url}: {first.detail or first.reason}.{_remedy(first)}"


def in_words(seed: SeedResult, remedy: bool = False) -> str:
    """The outcome of a start URL that gave no service."""
    if seed.outcome == "none":
        return f"no services here: {seed.detail}." if seed.detail else "no services here."
    verdict = "could not look" if seed.outcome in BLOCKED else "cut short"
    return f"{verdict}: {seed.detail or seed.reason}.{_remedy(seed) if remedy else ''}"


def _remedy(seed: SeedResult) -> str:
    remedy = _REMEDIES.get(seed.outcome)
    return f" {remedy}" if remedy and seed.reason not in ("fence", "guard") else ""
