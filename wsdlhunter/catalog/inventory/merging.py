"""Merge the entries that tell of one service, and group services into families. It is pure."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from wsdlhunter.catalog.search.tokens import fold
from wsdlhunter.urls import host_of, text_key

MAX_INDEXED = 200  # Characters of a value. PostgreSQL limits the size of an index entry.

_DEFAULT_NAME = re.compile(
    r"(?:my|default|test)?(?:web|soap|wcf)?_?(?:service|server|application|api|ws)\d*"
    r"(?:impl)?(?:service)?|(?:new)?webservice|newwsdlfile\d*|hello(?:world)?(?:impl)?(?:service)?",
    re.I,
)
_DEFAULT_NAMESPACE = re.compile(
    r"^$|tempuri\.|DefaultNamespace|//(?:www\.)?example\.\w+/?$|//localhost\b"
    r"|//ws\.apache\.org/axis2|^urn:(?:server|wsdl|washout|actionwebservice)$|^tns$",
    re.I,
)
# Templates come with these, or any service may have them.
_COMMON_OPERATIONS = frozenset(
    {"helloworld", "hello", "getdata", "getdatausingdatacontract", "dowork", "ping", "getversion"}
)
# What the first member that knows it says, holds for the whole service.
_SHARED = ("owner", "environment", "up")


@dataclass(slots=True)
class Entry:
    """What one service of the catalog, or one address from a file, says by itself."""

    id: int
    name: str
    state: str
    address: str | None = None
    places: list[int] = field(default_factory=list)  # Keys of its addresses, `address` first.
    is_named: bool = True  # Otherwise the name was taken from the address.
    reason: str | None = None
    owner: str | None = None
    environment: str | None = None
    up: bool | None = None
    requests: int | None = None
    last_used: str | None = None  # In ISO 8601.
    # The rest is known only from a WSDL.
    contract: str | None = None
    namespace: str = ""
    stack: str | None = None
    security: list[str] | None = None
    operations: int | None = None
    is_generated: bool = False  # A running service gave the WSDL, so it cannot be out of date.
    kin: list[str] | None = None  # Its operations, if its name and namespace prove no family.

    def found_by(self) -> set[int]:
        """The keys under which others find it."""
        if not self.contract:
            return set(self.places)
        return self._alike() | {~place for place in self.places}

    def sought(self) -> set[int]:
        """The keys of the entries that bear on its row. Many WSDLs may name one gateway."""
        others = self._alike() if self.contract else {~place for place in self.places}
        return others | set(self.places)

    def _alike(self) -> set[int]:
        name = text_key(f"{self.name} {self.namespace}")
        return {name ^ each for each in (*self.places, *map(text_key, self.kin or ()))}


def kin_of(name: str, namespace: str, operations: Iterable[str]) -> list[str] | None:
    if not (_DEFAULT_NAME.fullmatch(name) or _DEFAULT_NAMESPACE.search(namespace)):
        return None
    names = {each.lower() for each in operations}
    return sorted(names - _COMMON_OPERATIONS or names)


def rows_of(entries: Iterable[Entry]) -> Iterator[dict[str, Any]]:
    """A row for each entry. With each entry must come all that it seeks."""
    ranked = sorted(entries, key=_rank)
    families = _families([each for each in ranked if each.contract])
    for members in _services(ranked):
        first = members[0]
        shared = {name: _first(getattr(each, name) for each in members) for name in _SHARED}
        if first.is_generated:
            shared["up"] = first.up  # The others may have been refused long before it answered.
        requests = [each.requests for each in members if each.requests is not None]
        times = [datetime.fromisoformat(each.last_used) for each in members if each.last_used]
        shared["requests"] = sum(requests) if requests else None
        shared["last_used"] = max(times, default=None)
        name = next((each.name for each in members if each.is_named), first.name)
        for each in members:
            yield shared | {
                "id": each.id,
                "merged_into": None if each is first else first.id,
                "service_id": each.id if each.id > 0 else None,
                "name": name,
                "address": each.address,
                "host": host_of(each.address or "") or None,
                "stack": each.stack,
                "security": each.security,
                "state": each.state,
                "reason": each.reason,
                "operations": each.operations,
                "family": families.get(each.id),
                "contract": each.contract,
                "label": fold(f"{name[:MAX_INDEXED]} {each.address or ''}")[: 3 * MAX_INDEXED],
            }


def _rank(entry: Entry) -> tuple[Any, ...]:
    """The entry that knows most comes first, and stands for the others."""
    return (
        not entry.contract,
        entry.state == "gone",
        not entry.is_generated,
        entry.state not in ("complete", "unpublished"),
        entry.id < 0,
        entry.state in ("unavailable", "not-http"),
        entry.id,
    )


def _services(ranked: Sequence[Entry]) -> list[list[Entry]]:
    services: list[list[Entry]] = []
    at: dict[tuple[Any, ...], list[list[Entry]]] = defaultdict(list)
    for entry in ranked:
        place = entry.places[0] if entry.places else None
        if entry.contract:
            copies = at[place, entry.name, entry.namespace]
            members = next((each for each in copies if _may_join(each, entry)), None)
        else:
            # Of the services at one gateway, it is the one of its name, else the first.
            members = _first([*at[place, fold(entry.name)][:1], *at[place,][:1]])
        if members is None:
            services.append(members := [])
            for each in entry.places:
                for key in ((), (fold(entry.name),), (entry.name, entry.namespace)):
                    at[each, *key].append(members)
        members.append(entry)
    return services


def _may_join(members: list[Entry], copy: Entry) -> bool:
    """Test and production often give out WSDLs that name the same endpoint."""
    first = members[0]
    if copy.state == "gone":
        return True
    both_run = first.is_generated and copy.is_generated and copy.state == first.state == "complete"
    if both_run and first.contract != copy.contract:
        return False
    environment = _first(each.environment for each in members)
    return not (environment and copy.environment) or fold(environment) == fold(copy.environment)


def _families(described: Sequence[Entry]) -> dict[int, str]:
    alike: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in sorted(described, key=lambda each: each.id):
        alike[entry.name, entry.namespace].append(entry)
    families = {}
    for (name, namespace), entries in alike.items():
        eldest = _eldest_kin([frozenset(each.kin or ()) for each in entries])
        for entry in entries:
            operations = sorted(eldest[frozenset(entry.kin or ())])
            key = text_key(" ".join([name, namespace, *operations]))
            families[entry.id] = f"{name[:MAX_INDEXED]}-{key % 2**32:08x}"
    return families


def _eldest_kin(offers: Sequence[frozenset[str]]) -> dict[frozenset[str], frozenset[str]]:
    """For each set of operations, the first set that shares half of the smaller one's with it."""
    eldest: dict[frozenset[str], frozenset[str]] = {}
    founders: dict[str, list[tuple[int, frozenset[str]]]] = defaultdict(list)
    for number, offer in enumerate(dict.fromkeys(offers)):
        near = sorted({founder for name in offer for founder in founders[name]})
        kin = (each for _, each in near if 2 * len(each & offer) >= min(len(each), len(offer)))
        eldest[offer] = next(kin, offer)
        if eldest[offer] is offer:
            for name in offer:
                founders[name].append((number, offer))
    return eldest


def _first(values: Iterable[Any]) -> Any:
    return next((each for each in values if each is not None), None)
