"""Finding and loading registry profiles."""

import json
import re
import tomllib
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from wsdlhunter.errors import UserError
from wsdlhunter.extract.profiles.overrides import Overrides, load_overrides
from wsdlhunter.extract.profiles.rules import Profile, target_of
from wsdlhunter.extract.profiles.schema import compile_entry, compile_imports, compile_pages
from wsdlhunter.extract.profiles.table import PROFILE_KEYS, Table, suggest
from wsdlhunter.extract.values import DATE_ORDERS
from wsdlhunter.text import decode

__all__ = ["AUTO", "Profile", "builtin_profiles", "load_profile", "matching_profile"]

AUTO = "auto"  # In place of a profile: the general page reader.
_BUILT_IN = "wsdlhunter.profiles"


@dataclass(frozen=True, slots=True)
class _File:
    folder: Traversable
    name: str
    origin: str


def builtin_profiles() -> list[str]:
    names = (entry.name for entry in files(_BUILT_IN).iterdir())
    return sorted(name.removesuffix(".toml") for name in names if name.endswith(".toml"))


def matching_profile(url: str) -> str | None:
    """The built-in profile that claims this URL as a start page."""
    for name in builtin_profiles():
        claims = _read(_locate(name, Path())).url_regex("claims")
        if claims and claims.search(target_of(url)):
            return name
    return None


def load_profile(name_or_path: str) -> Profile:
    """Load a built-in profile or a TOML file. Raises UserError, naming the key at fault."""
    file = _locate(name_or_path.strip(), Path())
    data, script = _inherit(file, ())
    table = Table(file.origin, "", data, PROFILE_KEYS)
    start = table.choice("start", table.table("pages", None).data)
    pages, hints = compile_pages(table, start), table.table("hints", None)
    code = _bytes(script) if script else b""
    # Hash what the file means, so that a new comment or line ending does not restart a crawl.
    content = json.dumps(data, default=str).encode() + code.replace(b"\r\n", b"\n")
    return Profile(
        name=table.text("name") or Path(file.name).stem,
        description=table.text("description") or "",
        fingerprint=sha256(content).hexdigest(),
        claims=table.url_regex("claims"),
        date_order=table.choice("date_order", DATE_ORDERS),
        start=start,
        pages=pages,
        entry=compile_entry(table),
        imports=compile_imports(table),
        hints={reason: hints.text(reason) or "" for reason in hints.data},
        overrides=load_overrides(code, script.origin) if script else Overrides(),
    )


def _locate(name: str, beside: Traversable) -> _File:
    built_in = builtin_profiles()
    if name.lower() in built_in:
        return _File(files(_BUILT_IN), f"{name.lower()}.toml", f"built-in profile {name}")
    if isinstance(beside, Path):
        try:
            for path in (beside / Path(each).expanduser() for each in (name, f"{name}.toml")):
                if path.is_file():
                    return _File(path.parent, path.name, str(path))
        except (OSError, RuntimeError) as error:
            raise UserError(f'The profile "{name}" cannot be read: {error}.') from None
    raise UserError(
        f'"{name}" is neither a profile file nor a built-in profile. '
        f"{suggest(name, built_in)} Or give the path of a TOML file."
    )


def _inherit(file: _File, heirs: tuple[str, ...]) -> tuple[dict[str, Any], _File | None]:
    """A profile's keys laid over those of the one it extends, and the Python file in force."""
    table = _read(file)
    data, script = table.data, None
    if parent := table.text("extends"):
        if file.origin in heirs or len(heirs) > 10:
            table.fail("extends", "leads back to this file. Name another profile.")
        try:
            located = _locate(parent, file.folder)
        except UserError as error:
            table.fail("extends", f"cannot be followed: {error}")
        inherited, script = _inherit(located, (*heirs, file.origin))
        inherited.pop("name", None)
        data = _merge(inherited, data, depth=3)
    if name := table.text("python"):
        script = _File(file.folder, name, str(file.folder / name))
        if not (file.folder / name).is_file():
            table.fail("python", f"names {script.origin}, which is not a file. Correct the path.")
    return data, script


def _merge(old: dict[str, Any], new: dict[str, Any], depth: int) -> dict[str, Any]:
    """Merge as deep as pages.<type>.fields; a field itself is replaced whole."""
    merged = dict(old)
    for key, value in new.items():
        both = isinstance(value, dict) and isinstance(old.get(key), dict)
        merged[key] = _merge(old[key], value, depth - 1) if both and depth else value
    return merged


def _bytes(file: _File) -> bytes:
    try:
        return (file.folder / file.name).read_bytes()
    except OSError as error:
        raise UserError(f"{file.origin} cannot be read: {error.strerror}.") from None


def _read(file: _File) -> Table:
    text = re.sub(r"\r+\n?", "\n", decode(_bytes(file))).lstrip("\ufeff").rstrip("\x1a")
    # Indentation pasted from a web page is made of no-break spaces.
    text = text.replace("\u00a0", " ")
    try:
        return Table(file.origin, "", tomllib.loads(text), PROFILE_KEYS)
    except tomllib.TOMLDecodeError as error:
        remedy = _remedy(text, str(error))
        raise UserError(f"{file.origin} is not valid TOML: {error}. {remedy}") from None


def _remedy(text: str, complaint: str) -> str:
    place = re.search(r"line (\d+)", complaint)
    line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
    if re.search("[“”‘’]", line):
        return f"Use straight quotes in: {line}"
    if "\\" in line and '"' in line:
        return f"Put a pattern that has backslashes in 'single quotes': {line}"
    return f"Correct this line: {line[:200]}" if line else "Close the last quote or bracket."
