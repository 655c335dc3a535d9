"""The WSDLHUNTER_* settings. Each is an environment variable and a Scrapy setting."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from wsdlhunter import __version__
from wsdlhunter.errors import UserError

PREFIX = "WSDLHUNTER_"
MIB = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Config:
    db: str = field(default="catalog.db", repr=False)
    db_patience: float = 60.0
    files: str | None = None
    fence: str = ""
    credentials: str = field(default="", repr=False)
    ca_file: str = ""
    warc: str = ""
    warc_size: int = 1024 * MIB
    webhook: str = field(default="", repr=False)
    webhook_format: str = ""
    keep_days: float = 30.0

    polite_delay: float = 1.0
    max_crawl_delay: float = 300.0
    max_retry_after: float = 900.0
    host_patience: float = 300.0
    connect_timeout: float = 15.0

    max_document_bytes: int = 32 * MIB
    max_nesting: int = 256
    max_import_depth: int = 30
    max_imports: int = 2000
    max_closure_bytes: int = 256 * MIB
    max_fields: int = 1_000_000

    max_segments: int = 20
    max_repeats: int = 3
    max_links: int = 6000
    max_variants: int = 50

    max_zip_members: int = 10_000
    max_zip_bytes: int = 256 * MIB

    @classmethod
    def load(cls, setting: Callable[[str], Any] = lambda name: None) -> Self:
        """Read each value from `setting`, else from the environment."""
        values = {}
        for spec in fields(cls):
            name = PREFIX + spec.name.upper()
            value = os.environ.get(name) if setting(name) is None else setting(name)
            # Only for WSDLHUNTER_FILES does an empty value mean something: off.
            if value is not None and (str(value).strip() or spec.name == "files"):
                values[spec.name] = _convert(name, value, spec.default)
        return cls(**values)

    @classmethod
    def names(cls) -> list[str]:
        return [PREFIX + spec.name.upper() for spec in fields(cls)]

    @property
    def sqlite_path(self) -> Path | None:
        if "://" in self.db and not self.db.startswith("sqlite"):
            return None
        path = self.db.partition(":///")[2].partition("?")[0] if "://" in self.db else self.db
        return Path(path).expanduser().absolute()

    @property
    def files_folder(self) -> Path | None:
        if self.files is not None:
            return Path(self.files).expanduser().absolute() if self.files else None
        return self.sqlite_path and self.sqlite_path.parent / "wsdl"


def _convert(name: str, value: Any, default: Any) -> Any:
    if not isinstance(default, int | float):
        return ",".join(value) if isinstance(value, list | tuple) else str(value).strip()
    try:
        number = type(default)(value)
    except ValueError:
        number = -1
    if number < 0 or not math.isfinite(number):
        raise UserError(f"{name} must be a number from 0 up, such as {default}; it is {value!r}.")
    return number


USER_AGENT = f"wsdlhunter/{__version__} (a crawler that looks for SOAP service descriptions)"
MAX_BYTES = 32 * 1024 * 1024
TIMEOUT = 60.0
