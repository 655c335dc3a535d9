"""Crawls that the form starts, each a `wsdlhunter crawl` process of its own."""

import os
import re
import secrets
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from wsdlhunter.catalog.frontier.leases import ask_to_stop
from wsdlhunter.config import PREFIX, Config
from wsdlhunter.errors import UserError
from wsdlhunter.web.catalog_handle import CatalogHandle

MAX_RUNNING = 3
TOKEN_VARIABLE = "WSDLHUNTER_TOKEN"

_REMEMBERED = 50
_LOG_BYTES = 64 * 1024
_STOP_SECONDS = 15
_INTERRUPTED = 130
_RUN = re.compile(r"^INFO: (?:Starting|Resuming) run (\d+) ", re.M)
_ERROR = re.compile(r"^(?:ERROR|Error): (.+)", re.M)


class TooManyCrawls(UserError):
    """As many are running as the server allows."""


@dataclass(slots=True)
class Crawl:
    id: str
    spider: str
    arguments: dict[str, str]
    process: "subprocess.Popen[bytes]" = field(repr=False)
    log: Path
    stopping: bool = False

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    @property
    def run_id(self) -> int | None:
        """The process says in its opening line which run it has joined."""
        with self.log.open("rb") as file:
            found = _RUN.search(file.read(_LOG_BYTES).decode(errors="replace"))
        return int(found[1]) if found else None

    @property
    def error(self) -> str | None:
        if self.running or self.stopping or self.process.returncode in (0, _INTERRUPTED):
            return None
        with self.log.open("rb") as file:
            file.seek(max(0, self.log.stat().st_size - _LOG_BYTES))
            errors: list[str] = _ERROR.findall(file.read().decode(errors="replace"))
        ended = f"Its process ended with status {self.process.returncode}. Start it again."
        return errors[-1] if errors else ended


class Crawls:
    def __init__(self, catalogs: CatalogHandle) -> None:
        self._catalogs, self._environment = catalogs, _environment(catalogs.config)
        self._logs = TemporaryDirectory(prefix="wsdlhunter-crawls-", ignore_cleanup_errors=True)
        self._known: dict[str, Crawl] = {}
        self._lock = threading.Lock()

    def get(self, crawl_id: str) -> Crawl | None:
        return self._known.get(crawl_id)

    def running(self) -> list[Crawl]:
        return [crawl for crawl in list(self._known.values()) if crawl.running]

    def start(
        self, spider: str, arguments: dict[str, str], settings: dict[str, str] | None = None
    ) -> Crawl:
        """A form that is sent twice gives one crawl."""
        with self._lock:
            running = self.running()
            for each in running:
                if (each.spider, each.arguments) == (spider, arguments) and not each.stopping:
                    return each
            if len(running) >= MAX_RUNNING:
                raise TooManyCrawls(
                    f"{MAX_RUNNING} crawls are running already. Wait for one to end, or stop it."
                )
            for old in [c for c in self._known.values() if not c.running][:-_REMEMBERED]:
                self._known.pop(old.id).log.unlink(missing_ok=True)
            crawl = self._spawn(spider, arguments, settings or {})
            self._known[crawl.id] = crawl
            return crawl

    def stop(self, crawl: Crawl) -> None:
        if crawl.running and (run_id := crawl.run_id):
            self.stop_run(run_id)
        elif crawl.running:
            crawl.stopping = True
            crawl.process.kill()  # It has fetched nothing yet.

    def stop_run(self, run_id: int) -> None:
        """Whoever started them, its workers commit what they hold, so that it can be resumed."""
        self._catalogs.catalog().write(partial(ask_to_stop, run_id=run_id))
        for crawl in self.running():
            crawl.stopping |= crawl.run_id == run_id

    def close(self) -> None:
        for crawl in (running := self.running()):
            with suppress(UserError):  # Without a catalog, it is killed below.
                self.stop(crawl)
        for crawl in running:
            try:
                crawl.process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                crawl.process.kill()
        self._logs.cleanup()

    def _spawn(self, spider: str, arguments: dict[str, str], settings: dict[str, str]) -> Crawl:
        command = [sys.executable, "-m", "wsdlhunter", "crawl", f"--spider={spider}"]
        command += ["-s", "LOG_FORMAT=%(levelname)s: %(message)s"]
        for flag, values in (("-a", arguments), ("-s", settings)):
            for name, value in values.items():
                # Behind our own NAME=, whatever was typed is one value and never a flag.
                command += [flag, f"{name}={value}"]
        log = Path(self._logs.name, crawl_id := secrets.token_hex(8))
        try:
            with log.open("wb") as file:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=file,
                    env=self._environment,
                    # The server's Ctrl-C is not for it: `close` stops it in good order.
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
        except (OSError, ValueError) as error:
            raise UserError(f"Cannot start a process for the crawl: {error}.") from error
        return Crawl(crawl_id, spider, arguments, process, log)


def _environment(config: Config) -> dict[str, str]:
    """Settings travel here, since anyone on the machine can read a command line."""
    values = {PREFIX + spec.name.upper(): getattr(config, spec.name) for spec in fields(config)}
    inherited = {name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE}
    return inherited | {name: str(value) for name, value in values.items() if value is not None}
