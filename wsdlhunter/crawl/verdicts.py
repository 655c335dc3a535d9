"""Put into words why a run could not look where it was told to."""

from collections.abc import Sequence

from wsdlhunter.jobs import SeedResult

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
