"""The polite pace over many hosts, as a share of the rate that it allows."""

import asyncio
import threading
import time
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks._measure import crawl

HOSTS = [f"127.0.3.{number}" for number in range(1, 201)]
SLOW, SILENT, CLOSED = "127.0.4.1", "127.0.4.2", "127.0.4.3"
LATENCY = {SLOW: 5.0, SILENT: 3600.0}
PAGES, SECONDS = 60, 30

HOME = "".join(f'<a href="/{chr(97 + n // 26)}{chr(97 + n % 26)}">.</a>' for n in range(PAGES))


class Hosts:
    def __init__(self) -> None:
        self.arrivals: dict[str, list[float]] = defaultdict(list)
        self._loop = asyncio.new_event_loop()
        first = self._loop.run_until_complete(asyncio.start_server(self._serve, HOSTS[0], 0))
        self.port = first.sockets[0].getsockname()[1]
        others = asyncio.start_server(self._serve, [*HOSTS[1:], SLOW, SILENT], self.port)
        self._loop.run_until_complete(others)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = writer.get_extra_info("sockname")[0]
        with suppress(OSError, asyncio.IncompleteReadError):
            while head := await reader.readuntil(b"\r\n\r\n"):
                self.arrivals[host].append(time.monotonic())
                await asyncio.sleep(LATENCY.get(host, 0.2))
                body = HOME if head.startswith(b"GET / ") else "<p>A page.</p>"
                headers = f"Content-Type: text/html\r\nContent-Length: {len(body)}"
                writer.write(f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{body}".encode())


def main() -> None:
    hosts = Hosts()
    with TemporaryDirectory() as folder:
        seeds = Path(folder, "seeds.txt")
        seeds.write_text(
            "".join(f"http://{h}:{hosts.port}/\n" for h in (SLOW, SILENT, CLOSED, *HOSTS))
        )
        limits = f"-sCLOSESPIDER_TIMEOUT={SECONDS}", "-sDOWNLOAD_TIMEOUT=12"
        crawl("site", Path(folder, "catalog.db"), *limits, seeds=str(seeds))
    start = min(times[0] for times in hosts.arrivals.values())
    window = SECONDS - 3
    made = sum(moment < start + window for host in HOSTS for moment in hosts.arrivals[host])
    gaps = [b - a for host in HOSTS for a, b in pairwise(hosts.arrivals[host])]
    print(
        f"{len(HOSTS)} hosts at 200 ms, plus three that misbehave: {made:,} "
        f"requests in the first {window} s, {made / (len(HOSTS) * window):.1%} of the rate; "
        f"shortest gap {min(gaps):.3f} s"
    )
