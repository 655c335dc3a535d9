"""Drive wsdlhunter as a user does: commands in, SQL and files out."""

import json
import os
import signal
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

import psutil
from sqlalchemy import NullPool, create_engine, text

PROJECT = Path(__file__).parents[2]
BIN = Path(sysconfig.get_path("scripts"))
WINDOWS = sys.platform == "win32"
LOOPBACK = "127.0.0.0/8,::1"


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.03)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Job:
    """A command in a process group of its own."""

    def __init__(self, command, cwd, env, log):
        self._log = log
        flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        own_group = {"start_new_session": True, "creationflags": flags}
        with log.open("wb") as file:
            self.process = subprocess.Popen(
                command, cwd=cwd, env=env, stdout=file, stderr=file, **own_group
            )

    @property
    def log(self):
        return self._log.read_text("utf-8", errors="replace")

    def signal(self, number):
        """Windows has one way to ask a group to stop."""
        if self.process.poll() is None and WINDOWS:
            self.process.send_signal(signal.CTRL_BREAK_EVENT)
        elif self.process.poll() is None:
            os.killpg(self.process.pid, number)

    def kill(self):
        """Wait for its children too, since a crawl's writer may die a moment later."""
        family = []
        if self.process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(self.process.pid)
                family = [parent, *parent.children(recursive=True)]
        if not WINDOWS:
            self.signal(signal.SIGKILL)
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.kill()
        self.process.wait()
        wait_until(lambda: not any(map(is_alive, family)))

    def finish(self, status=0):
        """Wait for the end, check the exit status and that there is no traceback; give the log."""
        try:
            self.process.wait(150)
        finally:
            self.kill()
        assert self.process.returncode == status, self.log
        assert "Traceback" not in self.log, self.log
        return self.log


class Hunter:
    """wsdlhunter with a catalog of its own, fenced to loopback."""

    def __init__(self, folder, database=None):
        self.folder, self.files = folder, folder / "wsdl"
        self.db = database or str(folder / "catalog.db")
        self.env = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("WSDLHUNTER_") and not name.lower().endswith("_proxy")
        }
        self.env |= {"WSDLHUNTER_DB": self.db, "WSDLHUNTER_FILES": str(self.files)}
        self.env["WSDLHUNTER_FENCE"] = LOOPBACK
        self._jobs = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for job in self._jobs:
            job.kill()

    def spawn(self, *command, cwd=None):
        log = self.folder / f"job-{len(self._jobs)}.log"
        self._jobs.append(Job(list(map(str, command)), cwd or self.folder, self.env, log))
        return self._jobs[-1]

    def start(self, spider, *options, **arguments):
        """Start `scrapy crawl`, at full pace unless told otherwise."""
        pairs = [f"-a{name}={value}" for name, value in {"pace": "full", **arguments}.items()]
        return self.spawn(BIN / "scrapy", "crawl", spider, *pairs, *options, cwd=PROJECT)

    def crawl(self, spider, *options, status=0, **arguments):
        return self.start(spider, *options, **arguments).finish(status)

    def run(self, *arguments, status=0, input=""):
        """Run `wsdlhunter`, and check its exit status."""
        result = subprocess.run(
            [BIN / "wsdlhunter", *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=150,
        )
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def records(self, *arguments, status=0):
        lines = self.run(*arguments, "--json", status=status).stdout.split("\n")
        return [json.loads(line) for line in lines if line]

    def rows(self, sql, **values):
        url = self.db if "://" in self.db else f"sqlite:///{self.db}"
        with create_engine(url, poolclass=NullPool).begin() as connection:
            result = connection.execute(text(sql), values)
            return result.all() if result.returns_rows else []

    def column(self, sql, **values):
        return [row[0] for row in self.rows(sql, **values)]
