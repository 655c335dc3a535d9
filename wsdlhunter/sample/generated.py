"""A registry of any size. Each entry is computed from its number, so none is kept in memory."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache
from itertools import accumulate
from random import Random
from typing import TypeVar, overload

from wsdlhunter.sample.model import FAULTS, Provider, Registry, Service
from wsdlhunter.sample.shipped import shipped_registry

T = TypeVar("T")

# Providers' sizes repeat in this pattern. As at seekda, the mean is near 2.8 and most have one.
_SIZES = (2, 1, 12, 1, 1, 3, 1, 1, 1, 4, 1, 2, 1, 1, 1, 1, 1, 23, 1, 1, 2, 1, 1, 1)
_STARTS = (0, *accumulate(_SIZES))
_DEAD_SHARE = 0.19
_STACKS = ("asmx",) * 11 + ("axis",) * 3 + ("cxf",) * 2 + ("metro",) * 3 + ("wcf",)
_NUMBER = re.compile(r"([0-9]{1,12})(?:\.example)?$")


class _Computed(Sequence[T]):
    def __init__(self, length: int, compute: Callable[[int], T]) -> None:
        self._numbers = range(length)
        self._compute = lru_cache(maxsize=512)(compute)

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[T]: ...
    def __getitem__(self, index: int | slice) -> T | Sequence[T]:
        if isinstance(index, slice):
            return [self._compute(number) for number in self._numbers[index]]
        return self._compute(self._numbers[index])

    def named(self, name: str) -> T | None:
        """The entry whose number ends this name."""
        match = _NUMBER.search(name)
        return self[int(match[1])] if match and int(match[1]) < len(self) else None


def generated_registry(size: int, seed: int = 1) -> Registry:
    """`size` services, each a variation on the shipped ones. The seed decides everything."""
    shipped = shipped_registry()
    models = [service for service in shipped.services if service.operations]

    def provider(number: int) -> Provider:
        model = Random(f"{seed} provider {number}").choice(shipped.providers)
        cycle, place = divmod(number, len(_SIZES))
        first = cycle * _STARTS[-1] + _STARTS[place]
        name = model.name.replace(".example", f"-{number}.example")
        return Provider(name, model.country, range(first, min(first + _SIZES[place], size)))

    def service(number: int) -> Service:
        chance = Random(f"{seed} service {number}")
        return _variation(chance, models, number, providers[_provider_number(number)])

    def find_provider(name: str) -> Provider | None:
        found = providers.named(name)
        return found if found and found.name == name else None

    def find_service(owner: str, name: str) -> Service | None:
        found = services.named(name)
        return found if found and (found.provider.name, found.name) == (owner, name) else None

    providers = _Computed(_provider_number(size - 1) + 1, provider)
    services = _Computed(size, service)
    return Registry(providers, services, find_provider, find_service)


def _provider_number(service_number: int) -> int:
    cycle, offset = divmod(service_number, _STARTS[-1])
    return cycle * len(_SIZES) + bisect_right(_STARTS, offset) - 1


def _variation(chance: Random, models: list[Service], number: int, provider: Provider) -> Service:
    # Operations borrowed from other services make nearly every contract different.
    parents = chance.sample(models, chance.randint(2, 4))
    model = parents[0]
    borrowed = [each for other in parents[1:] for each in other.operations if chance.random() < 0.7]
    operations = {each.name: each for each in (*model.operations, *borrowed)}
    since = date(2006, 10, 1) + timedelta(days=chance.randrange(1500))
    return replace(
        model,
        name=f"{model.name}_{number}",
        provider=provider,
        availability=round(chance.uniform(40, 100), 2) if chance.random() < 0.9 else None,
        monitored_since=since if chance.random() < 0.9 else None,
        stack=chance.choice(_STACKS),
        encoding="utf-8",
        fault=chance.choice(FAULTS) if chance.random() < _DEAD_SHARE else None,
        operations=tuple(operations.values()),
        records={name: fields for each in parents for name, fields in each.records.items()},
        enumerations={name: all_ for each in parents for name, all_ in each.enumerations.items()},
    )
