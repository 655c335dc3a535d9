"""Policies in normal form (WS-Policy 1.5, 4.1): the alternatives that a client may choose from.

An assertion is a path of local names, such as `SupportingTokens/UsernameToken`. What is nested
in an assertion gives assertions of its own, so asking for less is being a subset.
"""

import hashlib
from collections.abc import Iterable
from functools import lru_cache

Alternative = frozenset[str]
Policy = frozenset[Alternative]

NO_POLICY: Policy = frozenset({frozenset()})
UNDEFINED = "the undefined policy "
"""Begins the assertion that stands for a reference which leads nowhere."""

ADDRESSING_2005 = "WS-Addressing 1.0"
ADDRESSING_2004 = "WS-Addressing 2004"
ADDRESSING_NAMESPACES = {
    ADDRESSING_2005: "http://www.w3.org/2005/08/addressing",
    ADDRESSING_2004: "http://schemas.xmlsoap.org/ws/2004/08/addressing",
}

_MAX_SIZE = 20_000  # Alternatives times their assertions. Each optional one doubles a policy.


def requiring(*assertions: str) -> Policy:
    return frozenset({frozenset(assertions)})


def all_of(policies: Iterable[Policy]) -> Policy:
    merged = NO_POLICY
    for policy in policies:
        merged = _both(merged, policy)
    return merged


def one_of(policies: Iterable[Policy]) -> Policy:
    return frozenset[Alternative]().union(*policies)


@lru_cache(maxsize=256)
def fingerprint(policy: Policy) -> str:
    return hashlib.sha256(repr(sorted(map(sorted, policy))).encode()).hexdigest()


@lru_cache(maxsize=256)
def _both(first: Policy, second: Policy) -> Policy:
    if NO_POLICY in (first, second):
        return second if first == NO_POLICY else first
    size = len(first) * sum(map(len, second)) + len(second) * sum(map(len, first))
    if size > _MAX_SIZE:
        # It can then only be told whether it changes, and any change counts as a new demand.
        return requiring(f"a policy too large to expand ({fingerprint(first | second)[:16]})")
    return frozenset(one | other for one in first for other in second)
