"""What to do about a run's gaps: a sentence, and a command that is ready to paste."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from ipaddress import ip_network
from typing import get_args

from wsdlhunter.config import MAX_BYTES, PREFIX, Config
from wsdlhunter.items import GapKind, HostGap
from wsdlhunter.scope.gaps import NO_ANSWER, NOT_ALLOWED, domain_of
from wsdlhunter.scope.guard import address_in
from wsdlhunter.shell import command_line
from wsdlhunter.text import counted, printable
from wsdlhunter.urls import host_of, origin_of, without_password

DB, FENCE, CREDENTIALS = "WSDLHUNTER_DB", "WSDLHUNTER_FENCE", "WSDLHUNTER_CREDENTIALS"

# Any other setting may be a secret, or is about one run's output.
_CARRIED = re.compile(
    r"(?!WSDLHUNTER_WEBHOOK)(?:WSDLHUNTER|DOWNLOAD|CONCURRENT|AUTOTHROTTLE|RETRY|REDIRECT"
    r"|ROBOTSTXT)_\w+|(?:DEPTH|URLLENGTH)_LIMIT|USER_AGENT|COOKIES_ENABLED"
)
_RULES = ("exclude", "pace", "delay", "robots", "as_of", "archive")
_LIMIT_NAMES = {"too-large": "DOWNLOAD_MAXSIZE", "too-deep": "WSDLHUNTER_MAX_NESTING"}
_MOST_SHOWN = 3
_MOST_PATTERNS = 12


@dataclass(frozen=True, slots=True)
class Command:
    """How a run was started, as far as that is no secret."""

    run_id: int
    spider: str
    arguments: Mapping[str, str]
    accepts: Sequence[str] = ()
    settings: Mapping[str, str] = field(default_factory=dict)  # From the command line.
    limits: Mapping[str, int] = field(default_factory=dict)  # In force, wherever they were set.
    fence: str = ""
    credentials: str = ""  # Their file, or the name of the setting if that holds them itself.
    own_project: bool = False  # Only `scrapy crawl` knows a user's spiders and settings.

    def takes(self, argument: str) -> bool:
        """A profile says itself which links to follow."""
        return argument in self.accepts and self.arguments.get("profile", "auto") == "auto"

    def given(self, **arguments: str) -> "Command":
        return replace(self, arguments={**self.arguments, **arguments})

    def under(self, **settings: str) -> "Command":
        return replace(self, settings={**self.settings, **settings})

    def at(self, url: str) -> "Command":
        """A crawl of another site, under the same rules."""
        kept = {name: value for name, value in self.arguments.items() if name in _RULES}
        return replace(self, spider="site", arguments={"url": url, **kept})

    def __str__(self) -> str:
        words = ["scrapy", "crawl"] if self.own_project else ["wsdlhunter", "crawl", "--spider"]
        words.append(self.spider)
        for flag, values in (("-a", self.arguments), ("-s", self.settings)):
            # Sorted, since PostgreSQL does not keep the order in which they were given.
            pairs = sorted(values.items(), key=lambda pair: (pair[0] not in ("url", "seeds"), pair))
            words += [word for name, value in pairs for word in (flag, f"{name}={value}")]
        return command_line(words)


@dataclass(frozen=True, slots=True)
class Advice:
    """The gaps of one kind."""

    kind: GapKind
    hosts: int
    urls: int
    examples: list[str]
    remedy: str
    command: str


def carried(settings: Mapping[str, object]) -> dict[str, str]:
    """The settings that a next command repeats."""
    return {
        name: _without_secret(name, value)
        for name, value in settings.items()
        if isinstance(value, str)
        and _CARRIED.fullmatch(name)
        and not (name == CREDENTIALS and "=" in value)  # It may be the TOML itself.
    }


def place_of_credentials(setting: str) -> str:
    return CREDENTIALS if "=" in setting else setting


def limits_of(
    config: Config, depth: int, length: int = 2083, size: int = MAX_BYTES
) -> dict[str, int]:
    """Each limit that can leave a gap, by the name that its gaps give."""
    own = ("max_links", "max_segments", "max_repeats", "max_variants", "max_nesting")
    limits = {PREFIX + name.upper(): getattr(config, name) for name in own}
    return limits | {"depth": depth, "URLLENGTH_LIMIT": length, "DOWNLOAD_MAXSIZE": size}


def advise(gaps: Iterable[HostGap], run: Command) -> list[Advice]:
    by_kind: dict[GapKind, list[HostGap]] = defaultdict(list)
    for gap in sorted(gaps, key=lambda gap: -gap.count):
        by_kind[gap.kind].append(gap)
    return [
        Advice(
            *(kind, len(rows), sum(gap.count for gap in rows)),
            [_example(gap) for gap in rows[:_MOST_SHOWN]],
            *remedy(rows, run),
        )
        for kind in get_args(GapKind)
        if (rows := by_kind.get(kind))
    ]


def advice_lines(advice: Sequence[Advice]) -> list[str]:
    lines = ["Not read, so the list may be short (the view `gaps` has each host):"]
    for each in advice:
        lines.append(f"  {each.kind}: {counted(each.urls, 'URL')} on {counted(each.hosts, 'host')}")
        lines += [f"    {example}" for example in each.examples]
        lines += [f"    {each.remedy}", f"      {each.command}"]
    return [printable(line) for line in lines] if advice else []


def remedy(gaps: Sequence[HostGap], run: Command) -> tuple[str, str]:
    """For gaps of one kind, the weightiest first."""
    kept = {name: value for name, value in run.arguments.items() if name not in ("fresh", "retry")}
    run = replace(run, arguments=kept)
    words, command = _REMEDIES[gaps[0].kind](gaps, run)
    if command:
        return words, str(command)
    query = (
        f"SELECT url, via, detail FROM gaps WHERE run_id = {run.run_id} AND kind = '{gaps[0].kind}'"
    )
    db = " " + command_line(["--db", run.settings[DB]]) if DB in run.settings else ""
    return words, f'wsdlhunter sql "{query}"{db}'


# Without a command, no crawl can close the gaps, and the next step is to list them.
_Remedy = tuple[str, Command | None]


def _out_of_scope(gaps: Sequence[HostGap], run: Command) -> _Remedy:
    if not run.takes("scope"):
        return "Linked, and probably the same owner's. To look there:", run.at(gaps[0].url)
    patterns, which = _patterns(gaps)
    scope = ",".join(filter(None, (run.arguments.get("scope"), *patterns)))
    return f"Linked, and probably yours too. To read {which}:", run.given(scope=scope)


def _login(gaps: Sequence[HostGap], run: Command) -> _Remedy:
    file = run.credentials or "credentials.toml"
    entry = origin_of(gaps[0].url).partition("://")[2]
    words = f'Give each host a login in {file}, such as ["{entry}"] with username and password'
    plain = " (and insecure = true for http)" if gaps[0].url.startswith("http:") else ""
    if "login" in _reasons(gaps):
        plain += """; for a sign-in form, your browser's session as headers = { Cookie = "..." }"""
    return f"{words}{plain}. Then:", run if file == CREDENTIALS else run.under(
        **{CREDENTIALS: file}
    )


def _script(gaps: Sequence[HostGap], run: Command) -> _Remedy:
    if _is_on(run, "render"):
        return "Its scripts gave nothing. Look at it in a browser. To list all such places:", None
    run = run if run.takes("render") else run.at(gaps[0].url)
    return "Only scripts fill it. To run them in Chromium:", run.given(render="1")


def _no_metadata(gaps: Sequence[HostGap], run: Command) -> _Remedy:
    live = [gap for gap in gaps if {"endpoint", "no-wsdl"} & set(gap.reasons)]
    if not live or _is_on(run, "mex") or "as_of" in run.arguments:
        return "Ask its owner for the WSDL, and `wsdlhunter import` it. To list all such:", None
    run = run if run.takes("mex") else run.at(live[0].url)
    return "No WSDL was had. To ask for WS-MetadataExchange:", run.given(mex="1")


def _unreachable(gaps: Sequence[HostGap], run: Command) -> _Remedy:
    barred = [gap for gap in gaps if set(gap.reasons) & set(NOT_ALLOWED)]
    if barred and run.fence:
        places = [origin_of(gap.url).partition("://")[2] for gap in barred[:_MOST_PATTERNS]]
        wider = run.under(**{FENCE: ",".join((run.fence, *places))})
        return "The fence kept the crawl out. If it may go there:", wider
    if len(barred) == len(gaps):
        words = "The address guard kept the crawl out. If it may go there, start there:"
        return words, run.at(gaps[0].url)
    if _reasons(gaps) == {"maintenance"}:  # It did not end as an error, so there is none to retry.
        return "It says that it is out of service. To ask again:", run
    if "tls" in _reasons(gaps):
        words = "For a certificate of your own CA, set WSDLHUNTER_CA_FILE. To ask again:"
    elif _reasons(gaps) & set(NO_ANSWER):
        words = "Check that it is up, and can be reached from here. To ask again:"
    else:
        words = "It answered with an error. To ask again:"
    return words, run.given(retry="1")


def _robots(gaps: Sequence[HostGap], run: Command) -> _Remedy:
    return "If the site is yours or you have its owner's leave:", run.given(robots="ignore")


def _limit(gaps: Sequence[HostGap], run: Command) -> _Remedy:
    names = {_LIMIT_NAMES.get(reason, reason) for reason in _reasons(gaps)}
    if "unfinished" in names:
        return "The run has not ended. To resume it:", run
    raised = {name: str(2 * run.limits[name] or 1) for name in sorted(names & run.limits.keys())}
    if not (raised or "repeat" in names):
        words = "No crawl can read it. Open it yourself, and give the addresses in it as seeds."
        if "welcome-page" in names:
            words = "No link shows what runs on that server. Give its access log as seeds."
            if run.takes("probe") and not _is_on(run, "probe"):
                return f"{words} To try the usual paths of service lists:", run.given(probe="1")
        return f"{words} To list all such places:", None
    if depth := raised.pop("depth", None):
        run = run.given(depth=depth) if run.takes("depth") else run.under(DEPTH_LIMIT=depth)
    if "repeat" in names:
        words = "Links like ones that showed nothing new were left out. To fetch them too:"
        return words, run.given(every_page="1").under(**raised)
    return "Unless it is endless, as a calendar is, raise the limit:", run.under(**raised)


_REMEDIES = {
    "out-of-scope": _out_of_scope,
    "login": _login,
    "script": _script,
    "no-metadata": _no_metadata,
    "unreachable": _unreachable,
    "robots": _robots,
    "limit": _limit,
}


def _example(gap: HostGap) -> str:
    reasons = ", ".join(reason for reason in gap.reasons if reason != gap.kind)
    return f"{gap.url} ({reasons})" if reasons else gap.url


def _reasons(gaps: Iterable[HostGap]) -> set[str]:
    return {reason for gap in gaps for reason in gap.reasons}


def _is_on(run: Command, flag: str) -> bool:
    return run.arguments.get(flag, "0").lower() in ("1", "true", "yes", "on")


def _patterns(gaps: Sequence[HostGap]) -> tuple[list[str], str]:
    """A short list that covers the hosts, and words for how many of them it does."""
    hosts = [host_of(gap.url) for gap in gaps]
    patterns = [f"[{host}]" if ":" in host else host for host in hosts]
    if len(hosts) > _MOST_PATTERNS:
        groups = [_group_of(host) for host in hosts]
        sizes = Counter(groups)
        patterns = [g if sizes[g] > 1 else p for g, p in zip(groups, patterns, strict=True)]
    ranked = Counter(patterns).most_common(_MOST_PATTERNS)
    covered = sum(count for _, count in ranked)
    which = "it" if len(hosts) == 1 else "them" if covered == len(hosts) else f"{covered:,} of them"
    return [pattern for pattern, _ in ranked], which


def _group_of(host: str) -> str:
    if address := address_in(host):
        return str(ip_network((address, 16 if address.version == 4 else 64), strict=False))
    return f"*.{domain_of(host)}" if "." in host else host


def _without_secret(name: str, value: str) -> str:
    if name == DB and "://" in value:
        value = re.sub(r"(?<=[?&])\w*password=[^&]*&?", "", value).rstrip("?&")
        return re.sub(r"(?<=://)([^:/@]*):.*@", r"\1@", value)
    return without_password(value)
