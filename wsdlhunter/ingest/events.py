"""What an import tells the command that runs it, as it goes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Union

if TYPE_CHECKING:
    from wsdlhunter.ingest.recording import Imported


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    total: int


@dataclass(frozen=True, slots=True)
class Advance:
    steps: int = 1


@dataclass(frozen=True, slots=True)
class Problem:
    """An error is a file that was left out; a warning is damage within what was imported."""

    severity: Literal["error", "warning"]
    source: str
    message: str


@dataclass(frozen=True, slots=True)
class Tally:
    what: Literal["wsdls", "schemas", "zips", "warcs", "warcs_skipped", "records", "other_files"]
    number: int = 1


Event = Union[Stage, Advance, Problem, Tally, "Imported"]


def failed(source: object, error: Exception) -> Problem:
    cause = error.strerror if isinstance(error, OSError) else None
    return Problem("error", str(source), cause or str(error))
