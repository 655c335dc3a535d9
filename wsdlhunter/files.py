"""Write a folder of files so that an interruption never leaves half of one."""

from collections.abc import Mapping
from pathlib import Path


def write_files(folder: Path, files: Mapping[str, bytes], last: str) -> None:
    """Write each file by rename, and `last` after the others: a folder that has it is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in sorted(files, key=lambda name: name == last):
        draft = folder / f".{name}.part"
        try:
            draft.write_bytes(files[name])
            draft.replace(folder / name)
        except FileNotFoundError:
            # Another run was writing the same files, and has moved the draft into place.
            if not (folder / name).exists():
                raise
        except OSError:
            draft.unlink(missing_ok=True)
            raise
