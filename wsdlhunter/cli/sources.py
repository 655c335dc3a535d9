"""Read a SOURCE, which is a file, a URL or a catalog id, with all that it imports."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from wsdlhunter.cli.options import config_for, open_catalog
from wsdlhunter.errors import UserError
from wsdlhunter.ingest.local import find_file, locate, read_file
from wsdlhunter.urls import start_url, without_password
from wsdlhunter.wsdl.closure import Closure, is_local
from wsdlhunter.wsdl.document import Unreadable
from wsdlhunter.wsdl.limits import limits_of
from wsdlhunter.wsdl.loading import ClosureBuilder, Original
from wsdlhunter.wsdl.model import Description, Service
from wsdlhunter.wsdl.reading.describe import describe

if TYPE_CHECKING:
    from wsdlhunter.catalog.database import Catalog
    from wsdlhunter.cli.downloads import Downloads

_ID = re.compile(r"[0-9]{1,18}")
_URL = re.compile(r"\s*[A-Za-z][A-Za-z0-9+.-]+://")


@dataclass(frozen=True, slots=True)
class Source:
    closure: Closure
    description: Description
    service: str | None = None
    """The name of the one service that a catalog id stands for."""

    def only(self, service: Service) -> "Source":
        whole = self.description
        if len(whole.offers) > 1:
            operations = tuple(each for each in service.operations if each.declared)
            operations += service.unoffered.operations
            whole = replace(whole, services=(service,), offers=(service,), operations=operations)
        return Source(self.closure, whole, service.name)


def label(source: str) -> str:
    """The source as it was given, but for a password."""
    return without_password(source) if _URL.match(source) else source


class Sources(ExitStack):
    """The network and the catalog are slow to import, and are opened only for a source in them."""

    def __init__(self, db: str | None, online: bool) -> None:
        super().__init__()
        self._db, self._online = db, online
        self._config = config_for(db)
        self._builder = ClosureBuilder(limits_of(self._config))

    def __enter__(self) -> Self:
        return self

    def read(self, source: str) -> Source:
        """Raise a `UserError` that gives the cause, but not the source."""
        if is_id(source):
            return self._restore(self._history(source)[-1])
        headers: dict[str, str] = {}
        remote = bool(_URL.match(source)) and not source.lower().startswith("file:")
        try:
            if remote:
                start_url(source)
                root, headers = self._downloads.read(source.strip())
            else:
                root = self._read_file(source)
            kind = self._builder.parse(root).kind
        except Unreadable as error:
            raise UserError(error.message) from None
        if kind != "wsdl":
            raise UserError("a schema, not a WSDL; give the WSDL that imports it")
        web = remote or self._online

        def find(location: str) -> Original | str:
            if web and not is_local(location):
                return self._downloads.find(location)
            return find_file(location, root.url, self._config.max_document_bytes)

        closure = self._builder.build(root, find, web)
        description = describe(closure, headers)
        problems = (*closure.notes, *description.problems)
        return Source(closure, replace(description, problems=problems))

    def last_versions(self, source: str) -> list[Source]:
        """A service's last two versions, passing over those that lack an import if it can."""
        versions = self._history(source)
        complete = [version for version in versions if version.complete]
        return [self._restore(each) for each in (complete if len(complete) > 1 else versions)[-2:]]

    def _read_file(self, source: str) -> Original:
        try:
            path = locate(source) if source.lower().startswith("file:") else None
            return read_file(path or Path(source), self._config.max_document_bytes)
        except FileNotFoundError:
            raise UserError(
                "no such file; give a file, a URL that starts with http:// or https://, "
                "or a catalog id"
            ) from None
        except IsADirectoryError:
            raise UserError("a folder; name a WSDL in it, or use `wsdlhunter import`") from None
        except OSError as error:
            raise UserError(f"cannot be read: {error.strerror}") from None

    def _history(self, source: str) -> list[Any]:
        from wsdlhunter.catalog.recording.versions import history

        with self._catalog.reading() as connection:
            if versions := history(connection, int(source)):
                return versions
        raise UserError(
            f"no service of {self._catalog.name} has this id and a WSDL; "
            "find one with `wsdlhunter search`"
        )

    def _restore(self, version: Any) -> Source:
        from wsdlhunter.catalog.recording.readings import restore

        with self._catalog.reading() as connection:
            reading = restore(connection, version, max_fields=self._config.max_fields)
        return Source(reading.closure, reading.description).only(
            reading.named(version.name).service
        )

    @cached_property
    def _catalog(self) -> "Catalog":
        return self.enter_context(open_catalog(self._db))

    @cached_property
    def _downloads(self) -> "Downloads":
        from wsdlhunter.cli.downloads import Downloads
        from wsdlhunter.net.fetcher import fetcher

        return Downloads(self.enter_context(fetcher(self._config)), self._builder)


def is_id(source: str) -> bool:
    return bool(_ID.fullmatch(source)) and not Path(source).is_file()


def read_or_stop(sources: Sources, source: str) -> Source:
    try:
        return sources.read(source)
    except UserError as error:
        raise UserError(f"{label(source)}: {error}") from None


def describe_missing(closure: Closure) -> str:
    """Name the first few missing imports, and the remedy if there is one."""
    missing = closure.missing
    text = ", ".join(f"{each.location} ({each.reason})" for each in missing[:3])
    text += f" and {len(missing) - 3} more" if len(missing) > 3 else ""
    unfetched = any(each.reason == "not-fetched" for each in missing)
    return text + (". Add --online to download imports." if unfetched else ".")
