"""The whole registry job beside plain Scrapy, without its profile, and at ten times the size."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks._measure import Usage, crawl, measure, sample

SMALL, LARGE, PAIRS = 2_000, 20_000, 3


def ours(url: str, services: int, **arguments: str) -> Usage:
    with TemporaryDirectory() as folder:
        usage = crawl("seekda-like", Path(folder, "catalog.db"), url=url, pace="full", **arguments)
        assert rows(Path(folder, "catalog.db")) == services
    return usage


def plain(url: str, services: int) -> Usage:
    with TemporaryDirectory() as folder:
        usage = measure([sys.executable, "-m", "benchmarks._plain_spider", url, folder], {})
        assert rows(Path(folder, "plain.db")) == services
    return usage


def rows(database: Path) -> int:
    with closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT count(*) FROM listings").fetchone()[0]


def main() -> None:
    with sample(SMALL) as url:
        pairs, slowdowns = [], []
        for _ in range(PAIRS):
            pairs.append((plain(url, SMALL), usage := ours(url, SMALL)))
            slowdowns.append(ours(url, SMALL, profile="auto").seconds / usage.seconds)
    seconds, memory = median(b.seconds for _, b in pairs), median(b.peak_mb for _, b in pairs)
    ratio = median(a.seconds / b.seconds for a, b in pairs)
    print(
        f"{SMALL:,} listings: {seconds:.1f} s, {memory:.0f} MB; {ratio:.2f}x plain Scrapy's speed"
    )
    print(f"Without a profile: {median(slowdowns):.2f}x the time")
    with sample(LARGE) as url:
        large = ours(url, LARGE)
    print(
        f"{LARGE:,} listings: {large.seconds:.1f} s, {large.peak_mb:.0f} MB; "
        f"{large.seconds / seconds:.1f}x the time, {large.peak_mb / memory:.2f}x the memory"
    )
