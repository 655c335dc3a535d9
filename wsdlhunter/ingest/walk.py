"""List the files under the paths that a user gave, each once."""

import os
import stat
from collections import deque
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from wsdlhunter.extract.documents import claims_to_be_wsdl, is_litter
from wsdlhunter.ingest.events import Problem, failed
from wsdlhunter.ingest.local import absolute


@dataclass(frozen=True, slots=True)
class File:
    path: Path
    given: Path  # The file itself, or the folder that it was found in.


def walk(
    paths: Sequence[Path],
    ignored: Container[Path],
    is_wanted: Callable[[str], bool] = claims_to_be_wsdl,
) -> Iterator[File | Problem]:
    """Links are followed last, so that a file is known by its own name, and a loop ends.

    A link that leads nowhere is a problem only if its name `is_wanted`.
    """
    seen: set[Path] = set()
    queue = deque(File(path, path) for path in map(absolute, paths))
    while queue:
        entry = queue.popleft()
        path, named = entry.path, entry.path == entry.given
        real = Path(os.path.realpath(path))
        if real in seen or (real in ignored and not (named and real.is_dir())):
            continue
        seen.add(real)
        try:
            mode = path.stat().st_mode
            if stat.S_ISDIR(mode):
                inside = [File(each, entry.given) for each in sorted(path.iterdir())]
                inside = [each for each in inside if not is_litter(each.path.name)]
                queue.extendleft(reversed([each for each in inside if not each.path.is_symlink()]))
                queue.extend(each for each in inside if _is_inward_link(each.path, real))
            elif stat.S_ISREG(mode):
                yield entry
            elif named:
                yield Problem("error", str(path), "not a regular file: save it to a file first")
        except OSError as error:
            if named or is_wanted(path.name) or not os.path.islink(path):  # noqa: PTH114
                yield failed(path, error)


def _is_inward_link(path: Path, folder: Path) -> bool:
    """A link to a folder above would bring in all that lies beside the one that was asked for."""
    return path.is_symlink() and not folder.is_relative_to(os.path.realpath(path))
