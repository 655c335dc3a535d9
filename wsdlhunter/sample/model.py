"""What the sample registry holds. Tests compute their expectations from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote

# Where each SOAP stack puts an endpoint, and what it calls the documents behind it, root first.
ENDPOINTS = {
    "asmx": "/{}.asmx",
    "wcf": "/{}.svc",
    "axis": "/axis/services/{}",
    "cxf": "/services/{}",
    "metro": "/ws/{}",
}
DOCUMENTS = {
    "asmx": ("WSDL",),
    "wcf": ("wsdl", "wsdl=wsdl0", "xsd=xsd0", "xsd=xsd1"),
    "axis": ("wsdl",),
    "cxf": ("wsdl",),
    "metro": ("wsdl", "xsd=1"),
}
FAULTS = ("404", "500", "parked")


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    type: str
    optional: bool = False
    repeated: bool = False


@dataclass(frozen=True, slots=True)
class Operation:
    name: str
    documentation: str
    inputs: tuple[Field, ...]
    output: Field


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    country: str
    service_numbers: range

    @property
    def path(self) -> str:
        return f"/providers/{self.name}"


@dataclass(frozen=True, slots=True)
class Service:
    """`fault` is one of FAULTS when the WSDL cannot be had."""

    name: str
    provider: Provider
    description: str
    tags: tuple[str, ...]
    availability: float | None
    monitored_since: date | None
    stack: str
    encoding: str
    fault: str | None
    operations: tuple[Operation, ...]
    records: Mapping[str, tuple[Field, ...]]
    enumerations: Mapping[str, tuple[str, ...]]
    has_own_host: bool = False
    namespace: str = ""  # By default, one under its provider's name.

    @property
    def path(self) -> str:
        return f"{self.provider.path}/{quote(self.name)}"

    @property
    def address(self) -> str:
        """The SOAP endpoint, on a host that cannot exist."""
        return f"http://{self.provider.name}{ENDPOINTS[self.stack].format(self.name)}"

    @property
    def endpoint_path(self) -> str:
        """Without a host of its own, the registry's server stands in for the provider's."""
        path = ENDPOINTS[self.stack].format(self.name)
        return path if self.has_own_host else f"/hosts/{self.provider.name}{path}"

    @property
    def document_paths(self) -> tuple[str, ...]:
        """The root WSDL, then everything that it imports."""
        return tuple(f"{self.endpoint_path}?{query}" for query in DOCUMENTS[self.stack])

    @property
    def wsdl_path(self) -> str:
        return self.document_paths[0]


@dataclass(frozen=True, slots=True)
class Registry:
    """`find_provider` takes a provider's name, and `find_service` that and a service's name."""

    providers: Sequence[Provider]
    services: Sequence[Service]
    find_provider: Callable[[str], Provider | None]
    find_service: Callable[[str, str], Service | None]
