"""Decide which changes fail `diff` and `changes --check`, given a file of accepted ones."""

import json
import tomllib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

import typer

from wsdlhunter.cli import output
from wsdlhunter.errors import UserError
from wsdlhunter.files import write_files
from wsdlhunter.text import counted, decode

Operations = Annotated[
    list[str] | None,
    typer.Option("--operation", help="Judge only this operation. Can be repeated."),
]
FailOn = Annotated[
    Literal["breaking", "warning"] | None,
    typer.Option(help="Exit 1 for a change that is at least this severe."),
]
AcceptedFile = Annotated[
    Path | None, typer.Option("--accepted", help="A TOML file of changes to pass over.")
]
Accept = Annotated[
    bool, typer.Option("--accept", help="Write the changes that fail to the --accepted file.")
]

STYLES = {"breaking": "bold red", "warning": "yellow", "compatible": "green"}

_REQUIRED = {"severity", "path", "description"}
_HEADING = "# Changes that wsdlhunter passes over. Give each a `reason`: --accept keeps those.\n"


@dataclass(frozen=True, slots=True)
class Notice:
    """A change, or an entry of the file."""

    severity: str
    path: str
    description: str
    service: str = ""
    reason: str = ""

    def spellings(self) -> list[tuple[str, str, str]]:
        """`diff` starts a path with the service's name if a WSDL has several."""
        paths = [self.path, f"{self.service}/{self.path}"] if self.service else [self.path]
        return [(self.severity, path, self.description) for path in paths]


class Gate:
    def __init__(self, threshold: str, file: Path | None, accept: bool) -> None:
        if accept and not file:
            raise UserError("--accept needs a file to write: add --accepted FILE.")
        self.failing = list(STYLES)[: list(STYLES).index(threshold) + 1]
        self._file, self._accept = file, accept
        self._entries = _read(file) if file and (file.exists() or not accept) else []

    def passed_over(self, changes: Sequence[Notice]) -> list[bool]:
        """Say of each change whether it is accepted, and report or rewrite the file's entries."""
        if not self._file:
            return [False] * len(changes)
        by_key: dict[tuple[str, str, str], list[Notice]] = {}
        for entry in self._entries:
            for key in entry.spellings():
                by_key.setdefault(key, []).append(entry)
        used: dict[Notice, None] = {}
        accepted = []
        for change in changes:
            entries = [
                entry
                for key in change.spellings()
                for entry in by_key.get(key, ())
                if "" in (entry.service, change.service) or entry.service == change.service
            ]
            if self._accept and not entries and change.severity in self.failing:
                entries = [change]
            entries = entries if _is_one_change(change) else []
            used |= dict.fromkeys(entries)
            accepted.append(bool(entries))
        for entry in self._entries:
            if entry not in used:
                what = "Removed" if self._accept else "Warning:"
                output.note(
                    f"{what} an entry of {self._file} that matches no change: "
                    f"{entry.severity} {entry.spellings()[-1][1]}: {entry.description}"
                )
        if self._accept:
            _write(self._file, used)
        if count := sum(accepted):
            output.note(f"Passed over {counted(count, 'change')} that {self._file} accepts.")
        return accepted


def require_operations(names: Iterable[str], known: Collection[str], where: str) -> None:
    """A misspelt name would match no change, and so pass for ever."""
    for name in names:
        if name not in known:
            guess = get_close_matches(name, known, 1)
            hint = f"Did you mean {guess[0]}?" if guess else "`wsdlhunter inspect` lists the names."
            raise UserError(f"{where} has an operation {name!r}. {hint}")


def _is_one_change(change: Notice) -> bool:
    """A row that stands for changes which were not listed could hide any of them."""
    from wsdlhunter.wsdl.diff.services import LEFT_OUT

    return not change.description.endswith(LEFT_OUT)


def _read(file: Path) -> list[Notice]:
    try:
        document = tomllib.loads(decode(file.read_bytes()))
    except FileNotFoundError:
        raise UserError(f"{file}: no such file. Add --accept to write it.") from None
    except OSError as error:
        raise UserError(f"{file} cannot be read: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{file} is not TOML: {error}. Mend it, or name another file.") from None
    tables = document.pop("accepted", [])
    if document or not isinstance(tables, list):
        raise UserError(
            f"{file} must hold only [[accepted]] tables. Mend it, or name another file."
        )
    for number, table in enumerate(tables, 1):
        keys = set(table) if isinstance(table, dict) else set()
        fits = _REQUIRED <= keys <= {*_REQUIRED, "service", "reason"}
        if not (fits and all(isinstance(value, str) for value in table.values())):
            raise UserError(
                f"{file}: entry {number} needs severity, path and description, and may have "
                "service and reason, each as text in quotes."
            )
    return [Notice(**table) for table in tables]


def _write(file: Path, entries: Iterable[Notice]) -> None:
    text = _HEADING
    for entry in entries:
        text += "\n[[accepted]]\n"
        for key, value in asdict(entry).items():
            if value or key != "service":
                # A JSON string is a TOML one, but for this character.
                quoted = json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
                text += f"{key} = {quoted}\n"
    try:
        write_files(file.parent, {file.name: text.encode()}, last=file.name)
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}.") from None
