"""Read access logs of 100 MB and 1 GB, to see that memory does not grow with them."""

import os
import random
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._measure import crawl

BROWSER = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0 Safari/537.36"


def write_log(path: Path, megabytes: int) -> int:
    """A fifth are calls to 50 services. Most other paths, and most clients, never come again."""
    chance, lines, start = random.Random(1), 0, datetime(2026, 3, 1)
    with path.open("w") as log:
        while log.tell() < megabytes * 10**6:
            time = f"{start + timedelta(seconds=lines // 20):%d/%b/%Y:%H:%M:%S} +0000"
            for _ in range(20):
                lines += 1
                client = ".".join(str(part) for part in (10, *chance.randbytes(3)))
                request, agent = f"GET /articles/{lines}?from=front-page", BROWSER
                if lines % 5 == 0:
                    request, agent = f"POST /ws/Service{chance.randrange(50)}", "Apache-CXF/3.5.5"
                elif lines % 10 == 1:
                    request, agent = f"POST /api/orders/{lines}", "okhttp/4.12"
                # Nothing is asked of localhost, so that only reading and storing are measured.
                log.write(
                    f'localhost:80 {client} - - [{time}] "{request} HTTP/1.1" 200 512 '
                    f'"https://intranet.example/" "{agent}"\n'
                )
    return lines


def main() -> None:
    for megabytes in (100, 1000):
        with TemporaryDirectory() as folder:
            lines = write_log(log := Path(folder, "access.log"), megabytes)
            before = sum(os.times()[2:4])
            usage = crawl("site", Path(folder, "catalog.db"), seeds=str(log))
            cpu = sum(os.times()[2:4]) - before
            print(f"{megabytes} MB, {lines:,} lines: {cpu:.0f} s of CPU, {usage.peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
