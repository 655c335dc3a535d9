"""Time a command, and follow the memory and CPU of its whole tree of processes (Linux)."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


@dataclass
class Usage:
    seconds: float
    peak_mb: float  # Resident memory, summed over all processes.
    cpu_seconds: float


def family(pid: int) -> list[int]:
    members = [pid]
    for member in members:
        for task in Path(f"/proc/{member}/task").glob("*/children"):
            with suppress(OSError):
                members += map(int, task.read_text().split())
    return members


def cpu_seconds(pid: int) -> float:
    """Of a process and its descendants, living or ended."""
    return sum(sum(_stat(each)[11:15]) for each in family(pid)) / os.sysconf("SC_CLK_TCK")


def measure(command: list[str | Path], env: dict[str, str]) -> Usage:
    started, peak, spent = time.monotonic(), 0, _spent()
    environment = {**os.environ, "WSDLHUNTER_FENCE": "127.0.0.0/8", **env}
    process = subprocess.Popen(command, cwd=PROJECT, env=environment)
    while True:
        try:
            if process.wait(0.1):
                sys.exit(f"{command} failed")
            peak_mb = peak * os.sysconf("SC_PAGE_SIZE") / 2**20
            return Usage(time.monotonic() - started, peak_mb, _spent() - spent)
        except subprocess.TimeoutExpired:
            with suppress(OSError):
                peak = max(peak, sum(_stat(each)[21] for each in family(process.pid)))


def crawl(spider: str, database: str | Path, *options: str, **arguments: str) -> Usage:
    pairs = [f"-a{name}={value}" for name, value in arguments.items()]
    command = [BIN / "scrapy", "crawl", spider, "-LERROR", *pairs, *options]
    return measure(command, {"WSDLHUNTER_DB": str(database)})


@contextmanager
def sample(services: int) -> Iterator[str]:
    """The start URL of a generated registry, served by a process of its own."""
    command = [sys.executable, "-u", "-m", "wsdlhunter.sample", f"--services={services}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def _spent() -> float:
    """By the children that have ended, and by theirs."""
    return sum(os.times()[2:4])


def _stat(pid: int) -> list[int]:
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return [0] * 22
    return [0, *map(int, fields[1:22])]
