"""The sample that ships in the package, read from services.toml."""

import re
import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from wsdlhunter.sample.model import Field, Operation, Provider, Registry, Service


def data_of(name: str) -> dict[str, Any]:
    return tomllib.loads((files("wsdlhunter.sample") / name).read_text("utf-8"))


@cache
def shipped_registry() -> Registry:
    data = data_of("services.toml")
    providers: dict[str, Provider] = {}
    services: list[Service] = []
    for name, country in data["providers"].items():
        entries = [entry for entry in data["service"] if entry["provider"] == name]
        numbers = range(len(services), len(services) + len(entries))
        providers[name] = Provider(name, country, numbers)
        services += [service_of(entry, providers[name]) for entry in entries]
    by_name = {(service.provider.name, service.name): service for service in services}
    return Registry(
        tuple(providers.values()),
        tuple(services),
        providers.get,
        lambda provider, name: by_name.get((provider, name)),
    )


def service_of(entry: dict[str, Any], provider: Provider) -> Service:
    types = entry.get("types", {})
    return Service(
        name=entry["name"],
        provider=provider,
        description=entry["description"],
        tags=tuple(entry.get("tags", ())),
        availability=entry.get("availability"),
        monitored_since=entry.get("since"),
        stack=entry["stack"],
        encoding=entry.get("encoding", "utf-8"),
        fault=entry.get("fault"),
        operations=tuple(_operation(*pair) for pair in entry.get("operations", ())),
        records={name: _fields(text) for name, text in types.items() if isinstance(text, str)},
        enumerations={name: tuple(each) for name, each in types.items() if isinstance(each, list)},
    )


def on_own_host(entry: dict[str, Any]) -> Service:
    service = service_of(entry, Provider(entry["provider"], "", range(0)))
    return replace(service, has_own_host=True, namespace=entry.get("namespace", ""))


def _operation(signature: str, documentation: str) -> Operation:
    name, inputs, output = re.split(r"\(|\) -> ", signature)
    return Operation(name, documentation, _fields(inputs), _field(f"return: {output}"))


def _fields(text: str) -> tuple[Field, ...]:
    return tuple(_field(each) for each in text.split(", ") if each)


def _field(text: str) -> Field:
    name, _, kind = text.partition(": ")
    return Field(name.rstrip("?[]"), kind.rstrip("?[]") or "string", "?" in text, "[]" in text)
