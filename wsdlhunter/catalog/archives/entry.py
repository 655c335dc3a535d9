"""What the catalog keeps of a WARC record. Scanning processes need no database library for it."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(slots=True)
class Entry:
    kind: str  # "wsdl", "xsd", "redirect" or "revisit"
    url: str
    captured_at: datetime
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    sha256: str | None = None
    serves: bool = False  # It is a WSDL with a service of its own.
    digest: int | None = None  # The key by which a revisit names its original.
    target: str | None = None  # Where a redirect leads, or what a revisit repeats.
