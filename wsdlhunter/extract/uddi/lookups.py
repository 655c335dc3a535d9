"""Fetch the bindings and tModels that a batch of services points to, then list the services."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from wsdlhunter.extract.html import Element
from wsdlhunter.extract.uddi.addresses import other_deployments
from wsdlhunter.extract.uddi.calls import BATCH, GET_BINDING, GET_MODEL, Call
from wsdlhunter.extract.uddi.entities import Binding, Model, Service, read_binding, read_model
from wsdlhunter.extract.uddi.listings import listing_of
from wsdlhunter.extract.uddi.replies import attribute, may_split, names_a_bad_key
from wsdlhunter.items import WSDL, WSDL_PRIORITY, Link, Listing, Outcome

_MOST_POINTERS = 5
_STANDARD_MODELS = "uddi:uddi.org:"


@dataclass(slots=True)
class Lookups:
    """One call follows another, with this as its notes. A key that has nothing maps to None."""

    services: list[Service]
    bindings: dict[str, Binding | None] = field(default_factory=dict)
    models: dict[str, Model | None] = field(default_factory=dict)
    batch: int = BATCH

    def take(self, call: Call, reply: Element) -> None:
        for node in reply.iterfind("bindingTemplate"):
            self.bindings[attribute(node, "bindingKey").lower()] = read_binding(node)
        for node in reply.iterfind("tModel"):
            self.models[attribute(node, "tModelKey").lower()] = read_model(node)
        known = self.bindings if call.operation == GET_BINDING else self.models
        # What a truncated reply left out is asked for again, as long as each brings something.
        if not any(key.lower() in known for key in call.keys):
            self._give_up(call, call.keys)
        self.batch = min(BATCH, self.batch * 2)

    def excuse(self, call: Call, refusal: Outcome) -> Outcome:
        """One stale key fails a whole call, so it is sought out. Says how the call counts."""
        if not may_split(refusal):
            self._give_up(call, self._wanted(call.operation))
            return refusal
        if len(call.keys) > 1:
            self.batch = len(call.keys) // 2
            return Outcome("split", refusal.detail)
        self._give_up(call, call.keys)
        return Outcome("stale-key", refusal.detail) if names_a_bad_key(refusal) else refusal

    def go_on(self, registry: str, version: int) -> Iterator[Call | Listing | Link]:
        for operation in (GET_BINDING, GET_MODEL):
            if keys := self._wanted(operation):
                yield Call(version, operation, keys[: self.batch], notes=asdict(self))
                return
        for service in self.services:
            bindings = self._bindings_of(service)
            listing = listing_of(registry, service, bindings, self.models)
            yield listing
            for url in filter(None, (listing.wsdl_url, *other_deployments(bindings))):
                yield Link(url, WSDL, WSDL_PRIORITY, hops=0)

    def _give_up(self, call: Call, keys: list[str]) -> None:
        known = self.bindings if call.operation == GET_BINDING else self.models
        for key in keys:
            known.setdefault(key.lower(), None)

    def _wanted(self, operation: str) -> list[str]:
        bindings = [each for service in self.services for each in self._bindings_of(service)]
        if operation == GET_BINDING:
            keys = [key for each in bindings if (key := each["points_to"])]
            return list({k.lower(): k for k in keys if k.lower() not in self.bindings}.values())
        named = {key.lower(): key for each in bindings for key in each["models"]}
        return [
            key
            for lower, key in named.items()
            if lower not in self.models and not lower.startswith(_STANDARD_MODELS)
        ]

    def _bindings_of(self, service: Service) -> list[Binding]:
        found = []
        for own in service["bindings"]:
            binding: Binding | None = own
            for _ in range(_MOST_POINTERS):
                if binding:
                    found.append(binding)
                    binding = self.bindings.get((binding["points_to"] or "").lower())
        return found
