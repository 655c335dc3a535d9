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
    remedy = "" if first.reason in ("fence", "guard") else " " + _REMEDIES[first.outcome]
    return f"Could not read {which} {first.url}: {first.detail or first.reason}.{remedy}"
