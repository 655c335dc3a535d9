"""A mirror answers for the URLs of a crawl. The catalog keeps the original URLs."""

from dataclasses import dataclass
from typing import Protocol

from wsdlhunter.urls import origin_of

# The sample is served on whichever port is free. Under this name it is the same registry each time.
SAMPLE_ORIGIN = "http://sample.localhost"


class Mirror(Protocol):
    @property
    def is_local(self) -> bool:
        """It is part of this process: it takes the original Host header, and no proxy."""

    def address(self, url: str) -> str:
        """Where to ask for `url`; the URL itself if this server does not answer for it."""


@dataclass(frozen=True, slots=True)
class SampleMirror:
    origin: str
    is_local: bool = True

    def address(self, url: str) -> str:
        is_sample = origin_of(url) == SAMPLE_ORIGIN
        return self.origin + url.removeprefix(SAMPLE_ORIGIN) if is_sample else url
