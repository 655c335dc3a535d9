"""Crawls that the form starts, each a `wsdlhunter crawl` process of its own."""

import os
import re
import secrets
import subprocess
import sys
import threading
from dataclasses import dataclass, field, fields
from pathlib import Path
from tempfile import TemporaryDirectory

from wsdlhunter.config import PREFIX, Config
from wsdlhunter.errors import UserError
from wsdlhunter.text import printable
from wsdlhunter.urls import start_url, without_password

MAX_RUNNING = 3
MAX_DEPTH = 100
TOKEN_VARIABLE = "WSDLHUNTER_TOKEN"

_REMEMBERED = 50
_LOG_BYTES = 64 * 1024
_STOP_SECONDS = 15
_RUN = re.compile(r"^INFO: (?:Starting|Resuming) run (\d+) ", re.M)
_ERROR = re.compile(r"^(?:ERROR|Error): (.+)", re.M)


class TooManyCrawls(UserError):
    """As many are running as the server allows."""


@dataclass(frozen=True, slots=True)
class CrawlForm:
    """The form's fields, as they were typed."""

    url: str = ""
    keyword: str = ""
    depth: str = ""
    index_pages: bool = False
    full_pace: bool = False

    def arguments(self) -> dict[str, str]:
        url, keyword, depth = self.url.strip(), " ".join(self.keyword.split()), self.depth.strip()
        if not url:
            raise UserError("Give the address to start from, such as https://example.org/.")
        if without_password(url) != url:
            raise UserError(
                "Leave the user name and password out of the address: other programs could read "
                "them. Start the server with WSDLHUNTER_CREDENTIALS instead."
            )
        if printable(url + keyword) != url + keyword:
            raise UserError("The address and the keyword cannot hold control characters.")
        if depth and not (re.fullmatch("[0-9]{1,3}", depth) and int(depth) <= MAX_DEPTH):
            raise UserError(f"The depth must be a whole number from 0 to {MAX_DEPTH}, or empty.")
        arguments = {"url": start_url(url), "keyword": keyword, "depth": depth}
        arguments |= {"index_pages": "1" * self.index_pages, "pace": "full" * self.full_pace}
        return {name: value for name, value in arguments.items() if value}


@dataclass(slots=True)
class Crawl:
    id: str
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
        if self.running or self.stopping or not self.process.returncode:
            return None
        with self.log.open("rb") as file:
            file.seek(max(0, self.log.stat().st_size - _LOG_BYTES))
            errors: list[str] = _ERROR.findall(file.read().decode(errors="replace"))
        ended = f"Its process ended with status {self.process.returncode}. Start it again."
        return errors[-1] if errors else ended

    def stop(self) -> None:
        """One signal lets it commit what it has, so that the run can be resumed."""
        if not self.stopping:
            self.stopping = True
            self.process.terminate()


class Crawls:
    def __init__(self, config: Config) -> None:
        self._environment = _environment(config)
        self._logs = TemporaryDirectory(prefix="wsdlhunter-crawls-", ignore_cleanup_errors=True)
        self._known: dict[str, Crawl] = {}
        self._lock = threading.Lock()

    def get(self, crawl_id: str) -> Crawl | None:
        return self._known.get(crawl_id)

    def running(self) -> list[Crawl]:
        return [crawl for crawl in list(self._known.values()) if crawl.running]

    def start(self, arguments: dict[str, str]) -> Crawl:
        """A form that is sent twice gives one crawl."""
        with self._lock:
            running = self.running()
            if same := [c for c in running if c.arguments == arguments and not c.stopping]:
                return same[0]
            if len(running) >= MAX_RUNNING:
                raise TooManyCrawls(
                    f"{MAX_RUNNING} crawls are running already. Wait for one to end, or stop it."
                )
            for old in [c for c in self._known.values() if not c.running][:-_REMEMBERED]:
                self._known.pop(old.id).log.unlink(missing_ok=True)
            crawl = self._spawn(arguments)
            self._known[crawl.id] = crawl
            return crawl

    def close(self) -> None:
        for crawl in (running := self.running()):
            crawl.stop()
        for crawl in running:
            try:
                crawl.process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                crawl.process.kill()
        self._logs.cleanup()

    def _spawn(self, arguments: dict[str, str]) -> Crawl:
        command = [sys.executable, "-m", "wsdlhunter", "crawl"]
        command += ["-s", "LOG_FORMAT=%(levelname)s: %(message)s"]
        for name, value in arguments.items():
            # Behind our own NAME=, whatever was typed is one value and never a flag.
            command += ["-a", f"{name}={value}"]
        log = Path(self._logs.name, crawl_id := secrets.token_hex(8))
        try:
            with log.open("wb") as file:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=file,
                    stderr=file,
                    env=self._environment,
                    # Ctrl-C and our own signal would make two, and the second one forces a stop.
                    start_new_session=True,
                )
        except (OSError, ValueError) as error:
            raise UserError(f"Cannot start a process for the crawl: {error}.") from error
        return Crawl(crawl_id, arguments, process, log)


def _environment(config: Config) -> dict[str, str]:
    """Settings travel here, since anyone on the machine can read a command line."""
    values = {PREFIX + spec.name.upper(): getattr(config, spec.name) for spec in fields(config)}
    inherited = {name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE}
    return inherited | {name: str(value) for name, value in values.items() if value is not None}
