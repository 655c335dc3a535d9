"""What a URL costs the PostgreSQL server, beside what it costs the worker that fetches it."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._measure import cpu_seconds, crawl, sample
from tests.support.hunter import Hunter
from tests.support.postgres import Postgres, find_binaries

SERVICES = 5_000


def main() -> None:
    if not (binaries := find_binaries()):
        print("Skipped: PostgreSQL (initdb) is not installed.")
        return
    with (
        Postgres(binaries, durable=True) as server,
        sample(SERVICES) as url,
        TemporaryDirectory() as folder,
    ):
        database = server.new_database()
        before = cpu_seconds(server.pid)
        usage = crawl("seekda-like", database, url=url, pace="full")
        spent, worker = cpu_seconds(server.pid) - before, usage.cpu_seconds
        [urls] = Hunter(Path(folder), database).column("SELECT urls FROM runs")
    print(
        f"{urls:,} URLs in {usage.seconds:.1f} s ({urls / usage.seconds:.0f} a second). "
        f"CPU for each: server {1000 * spent / urls:.2f} ms, "
        f"worker {1000 * worker / urls:.2f} ms. "
        f"One core of the server feeds {urls / spent:,.0f} URLs a second, "
        f"or {usage.seconds / spent:.1f} such workers."
    )
