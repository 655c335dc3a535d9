"""A server that answers for every URL of a crawl. The catalog keeps the original URLs."""

from dataclasses import dataclass
from typing import Protocol

from wsdlhunter.urls import origin_of

# The sample is served on whichever port is free. Under this name it is the same registry each time.
SAMPLE_ORIGIN = "http://sample.localhost"


class StandIn(Protocol):
    @property
    def is_local(self) -> bool:
        """It is part of this process: it takes the original Host header, and no proxy."""

    def address(self, url: str) -> str: ...


@dataclass(frozen=True, slots=True)
class SampleStandIn:
    origin: str
    is_local: bool = True

    def address(self, url: str) -> str:
        return self.origin + url.removeprefix(origin_of(url))
