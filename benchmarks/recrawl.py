"""A second crawl of a registry in which nothing has changed, beside the first."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks._measure import crawl, sample

CASES = (("seekda-like", 2_000, 3), ("seekda-like", 20_000, 1), ("site", 2_000, 3))


def share(spider: str, url: str) -> float:
    with TemporaryDirectory() as folder:
        first, second = (crawl(spider, Path(folder, "a.db"), url=url, pace="full") for _ in "12")
    return second.cpu_seconds / first.cpu_seconds


def main() -> None:
    for spider, services, rounds in CASES:
        with sample(services) as url:
            shares = [share(spider, url) for _ in range(rounds)]
        print(
            f"{spider}, {services:,} listings: {median(shares):.2f} of the first crawl's CPU time"
        )
