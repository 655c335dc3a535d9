"""Run a Worker for the parent process, over standard input and output."""

import logging
import os
import pickle
import sys
import threading
import time
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO

from wsdlhunter.errors import UserError
from wsdlhunter.gc_tuning import collect_rarely
from wsdlhunter.writer.worker import BEAT_SECONDS, Worker


class _Channel(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A stray print must not reach the pipe.
        source = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
        # On Windows, loading a DLL can hang while a thread is reading standard input.
        os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
        self._sending = threading.Lock()
        self.calls: SimpleQueue[tuple[str, tuple[Any, ...]]] = SimpleQueue()
        threading.Thread(target=self._listen, args=(source,), daemon=True).start()

    def send(self, *message: Any) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._sending:
            try:
                self._replies.write(data)
                self._replies.flush()
            except OSError:
                os._exit(1)

    def emit(self, record: logging.LogRecord) -> None:
        self.send("log", record.levelno, self.format(record))

    def _listen(self, source: BinaryIO) -> None:
        try:
            while True:
                self.calls.put(pickle.load(source))
        finally:
            # The parent is dead. Staying would hold scrapyd's slot; transactions make this safe.
            os._exit(1)


class _Server:
    def __init__(self, channel: _Channel) -> None:
        self._channel = channel
        self._worker: Worker | None = None
        self._busy_since: float | None = None

    def run(self) -> None:
        threading.Thread(target=self._keep_beating, daemon=True).start()
        deferred: Exception | None = None
        while True:
            method, arguments = self._channel.calls.get()
            self._busy_since = time.monotonic()
            if deferred is None:
                try:
                    self._channel.send("result", self._call(method, arguments))
                except Exception as error:
                    self._channel.send("error", _portable(error))
                    continue
                deferred = self._resolve_imports() if method == "exchange" else None
            else:
                self._channel.send("error", deferred)
                deferred = None
            self._busy_since = None

    def _call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        if method == "open":
            self._worker = Worker(*arguments)
            collect_rarely()
            return self._worker.joined
        return getattr(self._worker, method)(*arguments)

    def _resolve_imports(self) -> Exception | None:
        assert self._worker is not None
        try:
            self._worker.resolve_imports(lambda: not self._channel.calls.empty())
        except Exception as error:
            return _portable(error)
        return None

    def _keep_beating(self) -> None:
        while True:
            time.sleep(BEAT_SECONDS)
            since = self._busy_since
            if self._worker and since and time.monotonic() - since > BEAT_SECONDS:
                with suppress(UserError):  # The main thread will meet the same trouble.
                    self._worker.beat()


def serve() -> None:
    channel = _Channel()
    logging.getLogger("wsdlhunter").addHandler(channel)
    logging.getLogger("wsdlhunter").setLevel(logging.INFO)
    _Server(channel).run()


def _portable(error: Exception) -> Exception:
    """The parent need not import what the error was made of."""
    if isinstance(error, UserError):
        return UserError(str(error))
    return RuntimeError("".join(traceback.format_exception(error)))
