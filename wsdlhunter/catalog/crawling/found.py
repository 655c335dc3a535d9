"""A finding together with where it came from."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from wsdlhunter.items import Visit

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Found(Generic[T]):
    item: T
    visit: Visit
    source: str  # The registry or site of its start URL.
