"""The child process that keeps the catalog, so that parsing and commits use another core."""

import asyncio
import logging
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from wsdlhunter.errors import UserError

logger = logging.getLogger("wsdlhunter.catalog")

# Ctrl-C reaches the whole process group; the child must live to commit what is in flight.
# It gets the parent's path, because under scrapyd the package is in an egg.
_BOOT = """\
import gc, signal, sys
gc.disable()
for name in {"SIGINT", "SIGTERM", "SIGBREAK"}.intersection(dir(signal)):
    signal.signal(getattr(signal, name), signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from wsdlhunter.writer.server import serve
serve()
"""


_started_early: list[subprocess.Popen[bytes]] = []


def start_early() -> None:
    """Let the child import its modules while this process imports its own."""
    _started_early.append(_start())


def _start() -> subprocess.Popen[bytes]:
    command = [sys.executable, "-c", _BOOT, *sys.path]
    with _interrupts_held():
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A child inherits this, which covers the moment before it can ignore Ctrl-C itself."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class WriterProcess:
    def __init__(self) -> None:
        self._process = _started_early.pop() if _started_early else _start()
        self._thread = ThreadPoolExecutor(1, "recorder")
        self.calls_pending = 0

    async def call(self, method: str, *arguments: Any) -> Any:
        """Call a method of the child's Worker. The first call must be `open`."""
        message = pickle.dumps((method, arguments), pickle.HIGHEST_PROTOCOL)
        loop = asyncio.get_running_loop()
        self.calls_pending += 1
        try:
            return await loop.run_in_executor(self._thread, self._call, message)
        finally:
            self.calls_pending -= 1

    def close(self) -> None:
        assert self._process.stdin and self._process.stdout
        self._process.kill()  # All that matters is committed; this also ends a call in progress.
        self._process.wait()
        self._thread.shutdown()
        with suppress(OSError):
            self._process.stdin.close()
        self._process.stdout.close()

    def _call(self, message: bytes) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(message)
            self._process.stdin.flush()
            while (reply := pickle.load(self._process.stdout))[0] == "log":
                logger.log(reply[1], "%s", reply[2])
        except (OSError, EOFError, pickle.UnpicklingError):
            raise UserError(
                f"The process that writes the catalog died (status {self._process.wait()}), "
                "perhaps for lack of memory."
            ) from None
        if reply[0] == "error":
            raise reply[1]
        return reply[1]
