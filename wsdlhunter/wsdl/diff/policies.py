"""Compare policies by their alternatives. A client keeps to one, and breaks if that one goes."""

from collections.abc import Iterable
from functools import lru_cache

from wsdlhunter.wsdl.diff.verdicts import Severity, listed
from wsdlhunter.wsdl.policy import UNDEFINED, Alternative, Policy
from wsdlhunter.wsdl.reading.policy import security_slug


@lru_cache(maxsize=64)
def compare_policies(old: Policy, new: Policy) -> list[tuple[Severity, str]]:
    if old == new:
        return []
    before, after = _mentioned(old), _mentioned(new)
    if unknown := sorted(each for each in before ^ after if each.startswith(UNDEFINED)):
        if any(each.startswith(UNDEFINED) for each in before - after):
            return [("warning", f"policy cannot be compared, because of {listed(unknown)}")]
        defined = frozenset(each.difference(unknown) for each in new)
        return [
            ("warning", f"policy now refers to {listed(unknown)}"),
            *compare_policies(old, defined),
        ]
    demanded: set[str] = set()
    dropped: set[str] = set()
    withdrawn: set[str] = set()
    for lost in old - new:
        nearest = _nearest(lost, new)
        demanded |= nearest - lost
        dropped |= lost - nearest
        withdrawn |= lost - nearest if nearest in old else set()
    found: list[tuple[Severity, str]] = []
    if demanded:
        instead = f" instead of {_named(dropped)}" if dropped else ""
        found.append(("breaking", f"{_noun(demanded)} now asks for {_named(demanded)}{instead}"))
    elif withdrawn:
        found.append(("breaking", f"{_noun(withdrawn)} no longer allows {_named(withdrawn)}"))
    elif dropped:  # A server that stops asking for something is likely to ignore it.
        found.append(("warning", f"{_noun(dropped)} no longer asks for {_named(dropped)}"))
    if offered := after - before - demanded:
        found.append(("compatible", f"{_noun(offered)} now also allows {_named(offered)}"))
    elif not found:
        optional = frozenset.intersection(*old) - frozenset.intersection(*new)
        what = f"makes {_named(optional)} optional" if optional else "allows further combinations"
        found.append(("compatible", f"policy now {what}"))
    return found


def _nearest(lost: Alternative, policy: Policy) -> Alternative:
    return min(policy, key=lambda other: (len(other - lost), len(lost - other), sorted(other)))


def _mentioned(policy: Policy) -> Alternative:
    return frozenset[str]().union(*policy)


def _noun(assertions: Iterable[str]) -> str:
    return "security policy" if any(map(security_slug, assertions)) else "policy"


def _named(assertions: Iterable[str]) -> str:
    """Name each by its slug, or else by its path unless a longer one says the same."""
    paths = set(assertions)
    parents = {path.rpartition("/")[0] for path in paths}
    return listed(
        sorted({security_slug(p) or p for p in paths if security_slug(p) or p not in parents})
    )
