"""Where commands put their results: a file that appears whole, or standard output."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from rich.progress import Progress

from wsdlhunter import spreadsheets
from wsdlhunter.cli import output
from wsdlhunter.errors import UserError
from wsdlhunter.spreadsheets import Table, Written
from wsdlhunter.text import counted

_ALIASES = {"ndjson": "jsonl"}


def _write_jsonl(target: IO[bytes], columns: Sequence[str], rows: Table) -> Written:
    written = Written()
    for row in rows:
        target.write(f"{output.as_json(dict(zip(columns, row, strict=True)))}\n".encode())
        written.rows += 1
    return written


_WRITERS = {"csv": spreadsheets.write_csv, "jsonl": _write_jsonl, "xlsx": spreadsheets.write_xlsx}


@dataclass(frozen=True)
class Destination:
    path: Path | None  # None for standard output.
    format: str

    @classmethod
    def choose(
        cls, path: Path | None, wanted: str | None, known: Sequence[str] = tuple(_WRITERS)
    ) -> Self:
        """The format is the one asked for, else the file's, else the first that is known."""
        path = None if str(path) == "-" else path
        name = (wanted or (path.suffix[1:] if path else known[0])).lower()
        if (name := _ALIASES.get(name, name)) not in known:
            cause = (
                f"Cannot write this as {wanted}" if wanted else f"Cannot tell how to write {path}"
            )
            raise UserError(
                f"{cause}. End the file's name in .{', .'.join(known)}, or give one with --format."
            )
        if path is None and name in ("xlsx", "zip") and sys.stdout.isatty():
            raise UserError(f"A terminal cannot show {name}. Name a file, such as out.{name}.")
        return cls(path, name)

    @classmethod
    def if_asked(cls, path: Path | None, wanted: str | None, as_json: bool = False) -> Self | None:
        """For a command that otherwise prints a table."""
        wanted = "jsonl" if as_json else wanted
        return cls.choose(path, wanted) if path or wanted else None

    @contextmanager
    def open(self, catalog: Path | None) -> Iterator[IO[bytes]]:
        try:
            if self.path is None:
                yield sys.stdout.buffer
                sys.stdout.buffer.flush()
            elif catalog and self.path.exists() and self.path.samefile(catalog):
                raise UserError(f"{self.path} is the catalog itself. Name another file.")
            else:
                with _replacing(self.path) as file:
                    yield file
        except BrokenPipeError:
            raise  # The reader has had enough; Typer ends quietly.
        except OSError as error:
            raise UserError(
                f"Cannot write {self.path or 'the output'}: {error.strerror or error}. Check that "
                "its folder exists and has room, and that no other program has the file open."
            ) from error

    def progress(self) -> Progress:
        bar = output.progress()
        bar.disable |= self.path is None and sys.stdout.isatty()  # It would mix with the rows.
        return bar

    def save(
        self, columns: Sequence[str], rows: Table, total: int | None, catalog: Path | None
    ) -> None:
        with self.open(catalog) as file, self.progress() as bar:
            rows = bar.track(rows, total, description="Rows")
            written = _WRITERS[self.format](file, columns, rows)
        self.report(counted(written.rows, "row"))
        if written.sheets > 1:
            output.note(f"They are on {written.sheets} sheets, as one cannot hold them all.")
        if written.cut_cells:
            output.note(
                f"Cut {counted(written.cut_cells, 'cell')} to Excel's {spreadsheets.MAX_CELL:,} "
                "characters. CSV and JSON Lines keep them whole."
            )

    def report(self, what: str) -> None:
        if self.path:
            output.note(f"Wrote {what} to {self.path}.")


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """The old file stays as it is until the new one is complete."""
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name[:50]}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            with suppress(OSError):
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
