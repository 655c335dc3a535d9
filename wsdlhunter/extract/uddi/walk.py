"""The way through a registry: list businesses, then get details in batches, level by level."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wsdlhunter.extract.html import Element
from wsdlhunter.extract.uddi.calls import (
    BATCH,
    FIND_BUSINESS,
    FIND_SERVICE,
    GET_BUSINESS,
    GET_SERVICE,
    Call,
    find_all,
)
from wsdlhunter.extract.uddi.entities import Business, read_business, read_service
from wsdlhunter.extract.uddi.listings import provider_of
from wsdlhunter.extract.uddi.lookups import Lookups
from wsdlhunter.extract.uddi.narrowing import (
    Doubt,
    from_other_end,
    narrow,
    one_by_one,
    rest_of_sweep,
)
from wsdlhunter.extract.uddi.replies import (
    FAULT,
    Found,
    ListedEntity,
    attribute,
    is_too_large,
    may_split,
    names_a_bad_key,
    read_list,
)
from wsdlhunter.items import Link, Listing, Outcome, Provider

Step = Call | Doubt | Link | Listing | Outcome | Provider

_BUSINESS_BATCH = 20  # Each comes with all of its services.


@dataclass(frozen=True, slots=True)
class Walk:
    """`is_new` only saves work where lists overlap: it may say yes to a key twice."""

    registry: str
    is_new: Callable[[str], bool]

    def answered(self, call: Call, reply: Element) -> Iterator[Step]:
        if call.finds:
            yield from self._listed(call, read_list(call, reply))
        elif call.operation == GET_BUSINESS:
            entities = map(read_business, reply.iterfind("businessEntity"))
            yield from self._businesses(call, {each["key"].lower(): each for each in entities})
        elif call.operation == GET_SERVICE:
            yield from self._services(call, reply)
        else:
            lookups = Lookups(**call.notes)
            lookups.take(call, reply)
            yield from lookups.go_on(self.registry, call.version)

    def refused(self, call: Call, refusal: Outcome) -> Iterator[Step]:
        """Save what can be saved of a call that failed for good."""
        if call.finds:
            yield from self._not_listed(call, refusal)
        elif call.operation not in (GET_BUSINESS, GET_SERVICE):
            lookups = Lookups(**call.notes)
            yield lookups.excuse(call, refusal)
            yield from lookups.go_on(self.registry, call.version)
        elif len(call.keys) > 1 and _is_worth_splitting(call, refusal):
            yield Outcome("split", refusal.detail)
            yield from _halves(call)
        elif call.operation == GET_BUSINESS:
            # The list has already given all that a listing cannot do without.
            yield Outcome(refusal.reason, refusal.detail)
            yield from self._businesses(call, {})
        else:
            yield refusal

    def _listed(self, call: Call, found: Found) -> Iterator[Step]:
        yield from self._details(call, found.entries)
        yield from rest_of_sweep(call)
        first = found.entries[0].key if found.entries else None
        if call.head is None:
            if found.more or call.descending:
                yield from self._narrowed(call, found.entries)
            elif call.prefixes == [""] and len(found.entries) > 1:
                yield from_other_end(call, found.entries)
        elif found.more and first in (None, call.notes.get("first")):
            # There is more, but listHead does not reach it.
            yield replace(call, head=None, notes={})
        elif found.more:
            # By what came, not by what was asked for: registries cap maxRows.
            yield replace(call, head=call.head + len(found.entries), notes={"first": first})

    def _not_listed(self, call: Call, refusal: Outcome) -> Iterator[Step]:
        if is_too_large(refusal) and call.rows > 1:
            yield Outcome("split", refusal.detail)
            yield replace(call, rows=call.rows // 2)
            return
        yield from rest_of_sweep(call)
        if refusal.reason == FAULT and call.descending:
            yield from self._narrowed(call, [])
        elif len(call.prefixes) > 1 and may_split(refusal):
            yield Outcome("split", refusal.detail)
            yield from one_by_one(call)
        else:
            yield refusal

    def _narrowed(self, call: Call, entries: list[ListedEntity]) -> Iterator[Step]:
        for step in narrow(call, entries):
            yield step
            if isinstance(step, Doubt) and call.operation == FIND_BUSINESS:
                # A business that its own name hides may still be found by a service's.
                yield find_all(call.version, FIND_SERVICE)

    def _details(self, call: Call, entries: list[ListedEntity]) -> Iterator[Call]:
        if call.business:
            keys = [entry.key for entry in entries if self.is_new(f"service {entry.key}")]
            yield from _get(call, GET_SERVICE, dict.fromkeys(keys, call.business), BATCH)
            return
        businesses = {}
        for entry in entries:
            business = read_business(entry.element)
            if call.operation == FIND_SERVICE:
                business["name"] = None
            if business["key"] and self.is_new(f"business {business['key']}"):
                businesses[business["key"]] = business
        yield from _get(call, GET_BUSINESS, businesses, _BUSINESS_BATCH)

    def _businesses(self, call: Call, entities: dict[str, Business]) -> Iterator[Step]:
        answered = [key for key in call.keys if key.lower() in entities]
        if answered and (rest := [key for key in call.keys if key not in answered]):
            yield _only(call, rest)
        owners: dict[str, Business] = {}
        for key in answered or call.keys:
            listed: Business = call.notes[key]
            entity = entities.get(key.lower(), listed)
            owner: Business = {**entity, "name": entity["name"] or listed["name"], "services": []}
            yield provider_of(self.registry, owner)
            services = {each.lower(): each for each in entity["services"] + listed["services"]}
            owners |= dict.fromkeys(services.values(), owner)
            if not (services or answered):
                yield find_all(call.version, FIND_SERVICE, dict(owner))
        yield from _get(call, GET_SERVICE, owners, BATCH)

    def _services(self, call: Call, reply: Element) -> Iterator[Step]:
        given = {
            attribute(node, "serviceKey").lower(): node
            for node in reply.iterfind("businessService")
        }
        services = [
            read_service(given[key.lower()], call.notes[key])
            for key in call.keys
            if key.lower() in given
        ]
        rest = [key for key in call.keys if key.lower() not in given]
        if services and rest:
            yield _only(call, rest)
        elif rest:
            detail = f"{call.operation} gave nothing for {rest[0]}"
            yield Outcome("no-details", detail, failed=True)
        yield from Lookups(services).go_on(self.registry, call.version)


def _is_worth_splitting(call: Call, refusal: Outcome) -> bool:
    if call.operation == GET_BUSINESS:
        return names_a_bad_key(refusal) or is_too_large(refusal)
    return may_split(refusal)


def _get(call: Call, operation: str, notes: dict[str, Any], size: int) -> Iterator[Call]:
    """Calls for the keys of `notes`, each with what is known of its own."""
    whole = Call(call.version, operation, notes=notes)
    return (_only(whole, keys) for keys in _pieces(list(notes), size))


def _halves(call: Call) -> Iterator[Call]:
    return (_only(call, keys) for keys in _pieces(call.keys, (len(call.keys) + 1) // 2))


def _only(call: Call, keys: Sequence[str]) -> Call:
    return replace(call, keys=list(keys), notes={key: call.notes[key] for key in keys})


def _pieces(keys: Sequence[str], size: int) -> Iterator[Sequence[str]]:
    return (keys[start : start + size] for start in range(0, len(keys), size))
